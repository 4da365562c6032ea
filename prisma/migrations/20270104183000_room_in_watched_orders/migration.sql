-- A scan writes little more than an order's key, and the shop's file then nearly trebles the row. With room on its page,
-- that update touches no index and takes half the time. It also lets each later file rewrite the row in place.
ALTER TABLE watched_orders SET (fillfactor = 25);
