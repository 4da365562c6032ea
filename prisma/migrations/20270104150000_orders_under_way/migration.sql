-- A child of `orders`, so a query of `orders` reads both. No index names a column that a step changes, and each page keeps
-- room, so a step updates its row in place. The fixed columns come first, since the log then leaves them out.
CREATE TABLE orders_under_way (
  id text PRIMARY KEY,
  partner_id text NOT NULL,
  reference text NOT NULL UNIQUE,
  key_id text NOT NULL,
  created_at timestamptz(3) NOT NULL,
  supplier text NOT NULL,
  client_reference text,
  amount bigint NOT NULL,
  currency text NOT NULL,
  terms json NOT NULL,
  metadata json NOT NULL,
  state text NOT NULL,
  version integer NOT NULL,
  revision text NOT NULL,
  owner text,
  due_at timestamptz(3),
  changed_at timestamptz(3) NOT NULL,
  supplier_reference text,
  payment_id text,
  held boolean NOT NULL,
  progress json NOT NULL,
  history_seq integer NOT NULL,
  history_hash text NOT NULL
) WITH (fillfactor = 30, toast_tuple_target = 4000, vacuum_truncate = false);

ALTER TABLE orders_under_way INHERIT orders;
