-- A case that joins or replaces one of its order's cases goes to the same owner. It starts awake.
CREATE FUNCTION inherit_case_owner() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  SELECT owner_id, owned_at INTO NEW.owner_id, NEW.owned_at FROM cases
  WHERE order_id = NEW.order_id AND owner_id IS NOT NULL AND (closed_at IS NULL OR closed_at = NEW.opened_at)
  LIMIT 1;
  RETURN NEW;
END $$;

CREATE TRIGGER inherit_case_owner BEFORE INSERT ON cases
  FOR EACH ROW WHEN (NEW.owner_id IS NULL) EXECUTE FUNCTION inherit_case_owner();
