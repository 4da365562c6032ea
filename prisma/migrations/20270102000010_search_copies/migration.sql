-- Copies of the search text beside what a list filters and sorts by, so that a search need not look up each order's.
-- A checkout that goes well writes none of them.

-- The orders whose state is not on the happy path.
CREATE TABLE unusual_search (
  order_id text PRIMARY KEY, state text NOT NULL, held boolean NOT NULL, partner_id text NOT NULL, text text NOT NULL
);

CREATE FUNCTION tally_order(one orders, other orders, sign int) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF one.state <> ALL ('{payment_action_required,supplier_failed,pending_reconciliation,voiding,modifying,cancelling}') THEN
    RETURN;
  END IF;
  IF (one.state, one.held) IS DISTINCT FROM (other.state, other.held) THEN
    INSERT INTO detour_tallies (hour, state, held, currency, orders, amount)
    VALUES (date_trunc('hour', one.created_at, 'UTC'), one.state, one.held, one.currency, sign, sign * one.amount);
  END IF;
  IF one.held THEN
    INSERT INTO hold_tallies (cause, provider, currency, orders, amount)
    SELECT cause, provider, one.currency, sign, sign * one.amount
    FROM (SELECT * FROM holds_of(one) EXCEPT SELECT * FROM holds_of(other)) AS changed;
  END IF;
END $$;

CREATE FUNCTION enter_unusual_state() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM tally_order(NEW, OLD, 1);
  IF (OLD.state, OLD.held) IS DISTINCT FROM (NEW.state, NEW.held) THEN
    INSERT INTO unusual_search SELECT NEW.id, NEW.state, NEW.held, NEW.partner_id, text FROM order_search
    WHERE order_id = NEW.id ON CONFLICT (order_id) DO UPDATE SET state = NEW.state, held = NEW.held;
  END IF;
  RETURN NULL;
END $$;

CREATE FUNCTION leave_unusual_state() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM tally_order(OLD, NEW, -1);
  IF NEW.state = ANY ('{created,priced,payment_authorised,supplier_booked,payment_captured,confirmed}') THEN
    DELETE FROM unusual_search WHERE order_id = NEW.id;
  END IF;
  RETURN NULL;
END $$;

-- Every write to an order tests each trigger's condition, so the tallies and the copies share these two.
DROP FUNCTION tally_detour CASCADE;
CREATE TRIGGER entered_unusual_state AFTER INSERT OR UPDATE ON orders FOR EACH ROW
  WHEN (NEW.state <> ALL ('{created,priced,payment_authorised,supplier_booked,payment_captured,confirmed}'))
  EXECUTE FUNCTION enter_unusual_state();
CREATE TRIGGER left_unusual_state AFTER UPDATE ON orders FOR EACH ROW
  WHEN (OLD.state <> ALL ('{created,priced,payment_authorised,supplier_booked,payment_captured,confirmed}'))
  EXECUTE FUNCTION leave_unusual_state();

-- A case has its order's search text while it is open.
CREATE FUNCTION case_text(id text, closed_at timestamptz) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN (SELECT text FROM order_search WHERE order_id = id AND closed_at IS NULL);
END $$;

-- A rewrite, unlike an update, fires no trigger and leaves no dead rows.
ALTER TABLE cases ADD COLUMN text text;
ALTER TABLE cases ALTER COLUMN text TYPE text USING case_text(order_id, closed_at);

CREATE FUNCTION copy_text_to_case() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.text := case_text(NEW.order_id, NEW.closed_at);
  RETURN NEW;
END $$;

CREATE TRIGGER copy_text BEFORE INSERT OR UPDATE OF closed_at ON cases
  FOR EACH ROW EXECUTE FUNCTION copy_text_to_case();

-- A change of guest, and an erasure, reach both copies in the same commit.
CREATE FUNCTION copy_changed_text() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE unusual_search SET text = NEW.text WHERE order_id = NEW.order_id AND text <> NEW.text;
  UPDATE cases SET text = NEW.text WHERE order_id = NEW.order_id AND text <> NEW.text;
  RETURN NULL;
END $$;

CREATE TRIGGER copy_text AFTER UPDATE ON order_search FOR EACH ROW EXECUTE FUNCTION copy_changed_text();

INSERT INTO unusual_search SELECT id, state, held, partner_id, text FROM orders JOIN order_search ON order_id = id
WHERE state <> ALL ('{created,priced,payment_authorised,supplier_booked,payment_captured,confirmed}') ORDER BY id;

CREATE INDEX unusual_search_state ON unusual_search (state, order_id);
CREATE INDEX unusual_search_partner ON unusual_search (partner_id, state, order_id);

-- Every search reads all of an index's pending list, so it is kept short.
CREATE INDEX unusual_search_text ON unusual_search USING gin (text gin_trgm_ops) WITH (gin_pending_list_limit = 256);
CREATE INDEX cases_open_text ON cases USING gin (text gin_trgm_ops) WITH (gin_pending_list_limit = 256)
  WHERE closed_at IS NULL;

ANALYZE unusual_search, cases;
