-- A guest's orders, by the email in the folded search text. That row is written once, unlike the order's own.
CREATE INDEX order_search_email_idx ON order_search (substring(text FROM '[^ ]+@[^ ]+'), order_id);

-- Finds a key in any letter case, and without the marks at its ends that search takes off pasted text.
CREATE INDEX idempotency_keys_bare_key_idx ON idempotency_keys (lower(btrim(key, ' "''`<>()#,;.')));
