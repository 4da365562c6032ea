-- A checkout reaches rest once, so it pays for this once. Matching then reads a narrow row instead of the order's JSON.
CREATE FUNCTION keep_booking_figures() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  progress jsonb := NEW.progress::jsonb;
  booking jsonb := progress -> 'booking';
BEGIN
  INSERT INTO booking_figures (order_id, supplier, reference, their_id, status, amount, currency, quoted, extra_fees,
    unquoted, check_in, check_out, attested, settled, made_at, changed_at)
  VALUES (NEW.id, NEW.supplier, NEW.reference, booking ->> 'supplierReference', booking ->> 'status',
    (booking #>> '{cost,amount}')::bigint, booking #>> '{cost,currency}', (progress #>> '{quote,cost,amount}')::bigint,
    (SELECT coalesce(sum((other #>> '{cost,amount}')::bigint), 0)
      FROM jsonb_array_elements(progress -> 'others') other WHERE other ->> 'status' = 'cancelled'),
    (SELECT array_agg(upper(one ->> 'supplierReference'))
      FROM jsonb_array_elements(progress -> 'others' || booking) one WHERE one ? 'feeUnknown'),
    booking #>> '{stay,checkIn}', booking #>> '{stay,checkOut}',
    booking ->> 'attested' IS NOT NULL, progress #>> '{task,step}' IS DISTINCT FROM 'cancel',
    NEW.created_at, NEW.changed_at)
  ON CONFLICT (order_id) DO UPDATE SET (their_id, status, amount, currency, quoted, extra_fees, unquoted, check_in,
    check_out, attested, settled, changed_at) = (excluded.their_id, excluded.status, excluded.amount, excluded.currency,
    excluded.quoted, excluded.extra_fees, excluded.unquoted, excluded.check_in, excluded.check_out, excluded.attested,
    excluded.settled, excluded.changed_at);
  RETURN NULL;
END $$;

CREATE FUNCTION drop_booking_figures() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM booking_figures WHERE order_id = OLD.id;
  RETURN NULL;
END $$;

CREATE TRIGGER at_rest AFTER INSERT OR UPDATE ON orders FOR EACH ROW
  WHEN (NEW.state IN ('confirmed', 'price_failed', 'payment_failed', 'voided', 'cancelled'))
  EXECUTE FUNCTION keep_booking_figures();

-- Only a confirmed order can move again.
CREATE TRIGGER left_rest AFTER UPDATE ON orders FOR EACH ROW
  WHEN (OLD.state = 'confirmed' AND NEW.state NOT IN ('confirmed', 'cancelled'))
  EXECUTE FUNCTION drop_booking_figures();
