CREATE TRIGGER no_change BEFORE UPDATE ON partner_statements FOR EACH ROW EXECUTE FUNCTION allow_only_erasure('');
CREATE TRIGGER no_removal BEFORE DELETE OR TRUNCATE ON partner_statements FOR EACH STATEMENT EXECUTE FUNCTION allow_only_erasure();

-- Checkouts on account that are under way. Each of those has a due time.
INSERT INTO reservations (order_id, partner_id, currency, amount)
SELECT id, partner_id, currency, amount FROM orders
WHERE due_at IS NOT NULL AND CASE WHEN terms ->> 'card' IS NULL AND terms ->> 'atHotel' IS NULL AND state <> 'watched' THEN
  progress #>> '{payment,status}' = 'held'
  OR (progress ->> 'payment' IS NULL AND progress ->> 'ending' IS NULL AND state IN ('created', 'pending_reconciliation')) END;
