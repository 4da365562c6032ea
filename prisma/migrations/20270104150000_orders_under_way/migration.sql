-- A child of `orders`, so a query of `orders` reads both. No index names a column that a step changes, and each page keeps
-- room, so a step updates its row in place.
CREATE TABLE orders_under_way (PRIMARY KEY (id), UNIQUE (reference)) INHERITS (orders)
WITH (fillfactor = 30, toast_tuple_target = 4000, vacuum_truncate = false);
