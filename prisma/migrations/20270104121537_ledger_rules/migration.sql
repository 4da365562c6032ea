CREATE FUNCTION sums_to_zero(amounts bigint[]) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  amount bigint;
  total bigint := 0;
BEGIN
  FOREACH amount IN ARRAY amounts LOOP
    total := total + amount;
  END LOOP;
  RETURN total IS NOT DISTINCT FROM 0;
END
$$;

ALTER TABLE journals ADD CONSTRAINT journals_balance
  CHECK (sums_to_zero(amounts) AND cardinality(accounts) = cardinality(amounts));

CREATE TRIGGER no_change BEFORE UPDATE ON journals FOR EACH ROW EXECUTE FUNCTION allow_only_erasure('');
CREATE TRIGGER no_removal BEFORE DELETE OR TRUNCATE ON journals FOR EACH STATEMENT EXECUTE FUNCTION allow_only_erasure();
CREATE TRIGGER no_change BEFORE UPDATE ON closed_months FOR EACH ROW EXECUTE FUNCTION allow_only_erasure('');
CREATE TRIGGER no_removal BEFORE DELETE OR TRUNCATE ON closed_months FOR EACH STATEMENT EXECUTE FUNCTION allow_only_erasure();
