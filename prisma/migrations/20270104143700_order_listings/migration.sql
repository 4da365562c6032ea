-- What the list of orders filters and sorts by. A worker writes all three tables, and no checkout does.

-- Each combination that an order has had of the things with few values. Its id is a digest of the rest.
CREATE TABLE order_facets (
  id bigint PRIMARY KEY,
  partner_id text NOT NULL,
  state text NOT NULL,
  supplier text NOT NULL,
  payments text[] NOT NULL,
  currency text NOT NULL,
  has_stay boolean NOT NULL,
  arrives boolean NOT NULL
);

-- `text` is the folded name, and the id is its digest.
CREATE TABLE hotels (id bigint PRIMARY KEY, name text NOT NULL, text text COLLATE "C" NOT NULL);

CREATE INDEX hotels_in_order ON hotels (text);
CREATE INDEX hotels_text ON hotels USING gin (text gin_trgm_ops) WITH (fastupdate = off);

CREATE TABLE order_listings (
  facets_id bigint NOT NULL,
  hotel_id bigint NOT NULL,
  amount bigint NOT NULL,
  -- As the number 20270131, or 0.
  check_in int NOT NULL,
  order_id text PRIMARY KEY,
  -- Digests of the values.
  metadata bigint[]
);

-- One index for each order of the list. Each ends in the other columns, so that any filter is tested inside it.
-- The collation keeps the planner from walking the primary key in their place.
CREATE INDEX order_listings_placed ON order_listings (facets_id, order_id COLLATE "C", check_in, amount, hotel_id);
CREATE INDEX order_listings_check_in ON order_listings (facets_id, check_in, order_id COLLATE "C", amount, hotel_id);
CREATE INDEX order_listings_amount ON order_listings (facets_id, amount, order_id COLLATE "C", check_in, hotel_id);
CREATE INDEX order_listings_hotel ON order_listings (hotel_id, order_id COLLATE "C", check_in, amount, facets_id);
CREATE INDEX order_listings_metadata ON order_listings USING gin (metadata) WITH (gin_pending_list_limit = 256)
  WHERE metadata IS NOT NULL;

-- The worker goes through the orders that are here already.
UPDATE order_marking SET next_old_id = (SELECT max(id) FROM orders);
