-- The commit now writes the tallies, the search copies and the cases' owners. The only triggers left guard history.
DROP FUNCTION enter_unusual_state, leave_unusual_state, shadow_cases, tally_case_change, inherit_case_owner,
  copy_text_to_case, copy_changed_text CASCADE;
DROP PROCEDURE recount_tallies;
DROP FUNCTION tally_order, holds_of, is_shadowed, tally_case, case_text;

-- One tally for every order that is not just passing through a checkout. The currency is null where nothing is on hold.
ALTER TABLE tallies ADD COLUMN hold_currency text, ADD COLUMN hold_amount bigint NOT NULL DEFAULT 0;
INSERT INTO tallies (hour, state, orders, hold_currency, hold_amount)
SELECT hour, state, orders, CASE WHEN held THEN currency END, amount * held::int FROM detour_tallies;
DROP TABLE detour_tallies, hold_tallies;

-- An open case carries its order's hold, so that the cases' tally can sum holds too.
ALTER TABLE cases ADD COLUMN hold_currency text, ADD COLUMN hold_amount bigint NOT NULL DEFAULT 0;
UPDATE cases SET hold_currency = orders.currency, hold_amount = orders.amount FROM orders
WHERE orders.id = order_id AND closed_at IS NULL AND held
  AND state NOT IN ('confirmed', 'price_failed', 'payment_failed', 'voided', 'cancelled');

TRUNCATE case_tallies;
ALTER TABLE case_tallies DROP COLUMN owner_id, DROP COLUMN waiting_for,
  ADD COLUMN hold_currency text, ADD COLUMN hold_amount bigint NOT NULL;
INSERT INTO case_tallies (cause, provider, shadowed, needs_person, currency, hold_currency, cases, amount, hold_amount)
SELECT cause, provider, shadowed, needs_person, currency, hold_currency, count(*), sum(amount), sum(hold_amount)
FROM cases WHERE closed_at IS NULL GROUP BY 1, 2, 3, 4, 5, 6;

-- The cases that people have taken are counted from this index alone.
CREATE INDEX cases_taken ON cases (owner_id, waiting_for, needs_person, cause, provider, shadowed)
  WHERE closed_at IS NULL AND (owner_id IS NOT NULL OR waiting_for IS NOT NULL);

-- Set as `isRoutine` says, and no part of an entry's hash. It is read only of transitions. Most are routine, and a
-- default is stored once for all rows, so only the others are written.
DROP INDEX history_detour_idx, history_unusual_actor_idx;
ALTER TABLE history ADD COLUMN routine boolean DEFAULT true;
ALTER TABLE history ALTER COLUMN routine DROP DEFAULT, DISABLE TRIGGER erasure_only;
UPDATE history SET routine = false WHERE to_state IS NOT NULL AND NOT (
  to_state IN ('created', 'priced', 'payment_authorised', 'supplier_booked', 'payment_captured', 'confirmed')
  AND (actor = 'system') <> (to_state = 'created'));
ALTER TABLE history ENABLE TRIGGER erasure_only;
CREATE INDEX history_state_idx ON history (to_state, at) WHERE to_state IS NOT NULL AND routine IS NOT TRUE;
CREATE INDEX history_actor_state_idx ON history (actor, to_state, at) WHERE to_state IS NOT NULL AND routine IS NOT TRUE;

ANALYZE cases, history (routine);
