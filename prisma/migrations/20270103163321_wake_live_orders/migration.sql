-- An order at rest used to be left alone. Those that something can still happen to are each looked at once, which sets
-- their own due time and files their cases under today's causes. They go 100 a second, nearest stay first, so that
-- checkouts do not wait behind them.
WITH waking AS (
  SELECT id, row_number() OVER (ORDER BY progress #>> '{quote,stay,checkIn}') AS place FROM orders
  WHERE due_at IS NULL AND (
    (state = 'confirmed' AND progress #>> '{quote,stay,checkOut}' >= to_char(now() - interval '2 days', 'YYYY-MM-DD'))
    OR (progress::text LIKE '%"disputed"%' AND progress #>> '{payment,disputed}' = 'true')
    OR id IN (SELECT order_id FROM cases WHERE closed_at IS NULL))
)
UPDATE orders SET due_at = now() + place * interval '10 ms' FROM waking WHERE orders.id = waking.id;
