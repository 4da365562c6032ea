-- A table with a child has statistics of its own for the two together. Without them, the planner expects a join on an id to
-- give thousands of orders for each row. An empty table is left alone, since plans made for one would outlive its emptiness.
DO $$ BEGIN IF EXISTS (SELECT FROM orders) THEN ANALYZE orders; END IF; END $$;
