-- The database fills these two, so no writer knows of them. Neither is part of an entry's hash.
ALTER TABLE history ADD COLUMN position bigserial, ADD COLUMN recorded_at timestamptz(3) NOT NULL DEFAULT now();
CREATE INDEX history_position_idx ON history (position);
CREATE INDEX history_actor_idx ON history (actor, at) WHERE actor <> 'system';

-- A checkout that goes well adds nothing to the indexes below.
CREATE INDEX history_kind_idx ON history (kind, at) WHERE kind <> 'transition';
CREATE INDEX history_detour_idx ON history (to_state, at)
  WHERE to_state NOT IN ('created', 'priced', 'payment_authorised', 'supplier_booked', 'payment_captured', 'confirmed');
CREATE INDEX history_text_idx ON history (position) WHERE text IS NOT NULL;
CREATE INDEX key_attempts_refused_idx ON key_attempts (id) WHERE request IS NOT NULL;
CREATE INDEX idempotency_keys_other_idx ON idempotency_keys (id) WHERE route <> 'POST /v1/hotels/bookings';

CREATE TRIGGER no_change BEFORE UPDATE ON checkpoints FOR EACH ROW EXECUTE FUNCTION allow_only_erasure('');
CREATE TRIGGER no_removal BEFORE DELETE OR TRUNCATE ON checkpoints FOR EACH STATEMENT EXECUTE FUNCTION allow_only_erasure();
CREATE TRIGGER no_change BEFORE UPDATE ON seals FOR EACH ROW EXECUTE FUNCTION allow_only_erasure('');
CREATE TRIGGER no_removal BEFORE DELETE OR TRUNCATE ON seals FOR EACH STATEMENT EXECUTE FUNCTION allow_only_erasure();
