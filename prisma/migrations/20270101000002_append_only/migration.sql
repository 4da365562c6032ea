-- Refuses every change to a table but one: setting to NULL the columns named in the trigger's arguments.
-- It compares whole rows, so columns added later are covered too.
CREATE FUNCTION allow_only_erasure() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP = 'UPDATE' AND NOT EXISTS (
    SELECT FROM jsonb_each(to_jsonb(NEW)) AS changed
    WHERE changed.value <> to_jsonb(OLD) -> changed.key
      AND NOT (changed.key = ANY (TG_ARGV) AND changed.value = 'null')
  ) THEN
    RETURN NEW;
  END IF;
  RAISE EXCEPTION '% is append-only', TG_TABLE_NAME USING ERRCODE = 'restrict_violation';
END
$$;

CREATE TRIGGER erasure_only BEFORE UPDATE ON history
  FOR EACH ROW EXECUTE FUNCTION allow_only_erasure('text', 'salt');
CREATE TRIGGER no_removal BEFORE DELETE OR TRUNCATE ON history
  FOR EACH STATEMENT EXECUTE FUNCTION allow_only_erasure();

CREATE TRIGGER erasure_only BEFORE UPDATE ON calls
  FOR EACH ROW EXECUTE FUNCTION allow_only_erasure('request', 'answer', 'salt');
CREATE TRIGGER no_removal BEFORE DELETE OR TRUNCATE ON calls
  FOR EACH STATEMENT EXECUTE FUNCTION allow_only_erasure();
