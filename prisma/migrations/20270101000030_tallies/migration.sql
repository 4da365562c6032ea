-- Running sums, so that no page counts a long queue row by row. Writers only append, and a job folds the rows.
-- A checkout that goes well writes none of them.

-- Orders that have left the usual path and are not at rest, by the hour that they were created in.
CREATE TABLE detour_tallies (
  id bigserial PRIMARY KEY, hour timestamptz NOT NULL, state text NOT NULL, held boolean NOT NULL,
  currency text NOT NULL, orders int NOT NULL, amount bigint NOT NULL
);

-- The holds of orders on a detour, once for each cause and provider among an order's open cases.
CREATE TABLE hold_tallies (
  id bigserial PRIMARY KEY, cause text NOT NULL, provider text NOT NULL, currency text NOT NULL, orders int NOT NULL,
  amount bigint NOT NULL
);

CREATE FUNCTION holds_of(one orders) RETURNS TABLE (cause text, provider text) LANGUAGE sql IMMUTABLE AS $$
  SELECT DISTINCT open ->> 'cause', open ->> 'provider' FROM json_array_elements(one.progress -> 'cases') AS open
  WHERE one.held
    AND one.state = ANY ('{payment_action_required,supplier_failed,pending_reconciliation,voiding,modifying,cancelling}')
$$;

CREATE FUNCTION tally_detour() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  sign int := TG_ARGV[0];
  one orders := CASE WHEN sign > 0 THEN NEW ELSE OLD END;
  other orders := CASE WHEN sign > 0 THEN OLD ELSE NEW END;
BEGIN
  IF (OLD.state, OLD.held) IS DISTINCT FROM (NEW.state, NEW.held) THEN
    INSERT INTO detour_tallies (hour, state, held, currency, orders, amount)
    VALUES (date_trunc('hour', one.created_at, 'UTC'), one.state, one.held, one.currency, sign, sign * one.amount);
  END IF;
  IF one.held THEN
    INSERT INTO hold_tallies (cause, provider, currency, orders, amount)
    SELECT cause, provider, one.currency, sign, sign * one.amount
    FROM (SELECT * FROM holds_of(one) EXCEPT SELECT * FROM holds_of(other)) AS changed;
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER entered_detour AFTER INSERT OR UPDATE ON orders FOR EACH ROW
  WHEN (NEW.state = ANY ('{payment_action_required,supplier_failed,pending_reconciliation,voiding,modifying,cancelling}'))
  EXECUTE FUNCTION tally_detour(1);
CREATE TRIGGER left_detour AFTER UPDATE ON orders FOR EACH ROW
  WHEN (OLD.state = ANY ('{payment_action_required,supplier_failed,pending_reconciliation,voiding,modifying,cancelling}'))
  EXECUTE FUNCTION tally_detour('-1');

-- Of an order's open cases, all but the largest are shadowed, so that sums can count each order once.
ALTER TABLE cases ADD COLUMN shadowed boolean NOT NULL DEFAULT false;

-- With `closed_at IS NULL`, a plan made while the queue was short would read all of it by one of its partial indexes.
CREATE FUNCTION is_shadowed(one cases) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN EXISTS (
    SELECT FROM cases WHERE order_id = one.order_id AND num_nulls(closed_at) = 1 AND (amount, id) > (one.amount, one.id));
END $$;

CREATE FUNCTION shadow_cases() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE cases SET shadowed = NOT shadowed
  WHERE order_id = NEW.order_id AND num_nulls(closed_at) = 1 AND shadowed <> is_shadowed(cases);
  RETURN NULL;
END $$;

-- Only a commit sets these columns, and it holds the order's row, so two never race.
CREATE TRIGGER shadow_cases AFTER INSERT OR UPDATE OF amount, closed_at ON cases
  FOR EACH ROW EXECUTE FUNCTION shadow_cases();

CREATE TABLE case_tallies (
  id bigserial PRIMARY KEY, cause text NOT NULL, provider text NOT NULL, shadowed boolean NOT NULL,
  needs_person boolean NOT NULL, owner_id text, waiting_for text, currency text NOT NULL, cases int NOT NULL,
  amount bigint NOT NULL
);

-- Open cases again, by the hour of their deadline.
CREATE TABLE deadline_tallies (
  id bigserial PRIMARY KEY, cause text NOT NULL, provider text NOT NULL, shadowed boolean NOT NULL, hour timestamptz,
  cases int NOT NULL
);

CREATE FUNCTION tally_case(one cases, sign int) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF one.id IS NULL OR one.closed_at IS NOT NULL THEN RETURN; END IF;
  INSERT INTO case_tallies (cause, provider, shadowed, needs_person, owner_id, waiting_for, currency, cases, amount)
  VALUES (one.cause, one.provider, one.shadowed, one.needs_person, one.owner_id, one.waiting_for, one.currency, sign,
    sign * one.amount);
  INSERT INTO deadline_tallies (cause, provider, shadowed, hour, cases)
  VALUES (one.cause, one.provider, one.shadowed, date_trunc('hour', one.deadline, 'UTC'), sign);
END $$;

CREATE FUNCTION tally_case_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF OLD IS DISTINCT FROM NEW THEN PERFORM tally_case(OLD, -1), tally_case(NEW, 1); END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER tally_case AFTER INSERT OR UPDATE OR DELETE ON cases FOR EACH ROW EXECUTE FUNCTION tally_case_change();

-- For rows that were loaded with triggers off.
CREATE PROCEDURE recount_tallies() LANGUAGE sql AS $$
  UPDATE cases SET shadowed = NOT shadowed WHERE closed_at IS NULL AND shadowed <> is_shadowed(cases);
  TRUNCATE detour_tallies, hold_tallies, case_tallies, deadline_tallies;
  SELECT tally_case(cases, 1) FROM cases WHERE closed_at IS NULL;
  INSERT INTO detour_tallies (hour, state, held, currency, orders, amount)
  SELECT date_trunc('hour', created_at, 'UTC'), state, held, currency, count(*), sum(amount) FROM orders
  WHERE state = ANY ('{payment_action_required,supplier_failed,pending_reconciliation,voiding,modifying,cancelling}')
  GROUP BY 1, 2, 3, 4;
  INSERT INTO hold_tallies (cause, provider, currency, orders, amount)
  SELECT cause, provider, currency, count(*), sum(amount) FROM orders, holds_of(orders) WHERE held GROUP BY 1, 2, 3;
$$;

-- The queue's order within one incident, and within one person's cases.
CREATE INDEX cases_origin_order
  ON cases (cause, provider, (NOT needs_person), coalesce(deadline, 'infinity'), (-amount), id) WHERE closed_at IS NULL;
CREATE INDEX cases_owner_order ON cases (owner_id, (NOT needs_person), coalesce(deadline, 'infinity'), (-amount), id)
  WHERE closed_at IS NULL AND owner_id IS NOT NULL;
CREATE INDEX cases_origin_age ON cases (cause, provider, opened_at) WHERE closed_at IS NULL;
CREATE INDEX cases_open_deadline ON cases (deadline) WHERE closed_at IS NULL;
CREATE INDEX cases_shadowed ON cases (order_id) WHERE closed_at IS NULL AND shadowed;
