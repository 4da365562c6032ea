-- A checkout that goes well writes nothing to any of this.

CREATE INDEX history_command_idx ON history (substring(facts FROM '"action":"(\w+)"'), at) WHERE kind <> 'transition';

-- As a rule a partner creates an order and the system moves it on. These are the exceptions.
CREATE INDEX history_unusual_actor_idx ON history (actor, to_state, at) WHERE (actor = 'system') = (to_state = 'created');

CREATE INDEX cases_open_order ON cases (order_id) WHERE closed_at IS NULL;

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

CREATE OR REPLACE FUNCTION tally_detour() RETURNS trigger LANGUAGE plpgsql AS $$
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

-- For rows that were loaded with triggers off.
CREATE PROCEDURE recount_holds() LANGUAGE sql AS $$
  TRUNCATE hold_tallies;
  INSERT INTO hold_tallies (cause, provider, currency, orders, amount)
  SELECT cause, provider, currency, count(*), sum(amount) FROM orders, holds_of(orders) WHERE held GROUP BY 1, 2, 3;
$$;
CALL recount_holds();
