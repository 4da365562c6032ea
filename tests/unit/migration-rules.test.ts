import { expect, test } from "vitest";
import { unmarkedHazards } from "../../lib/cli/migration/compatibility";
import { stepsOf } from "../../lib/platform/database/upgrade/migration";

const hazards = (sql: string) => unmarkedHazards({ name: "20280101000000_later", sql });

test.each([
  'ALTER TABLE "orders" ADD COLUMN "a" TEXT,\nADD COLUMN "b" DECIMAL(9, 2) NOT NULL DEFAULT 0',
  "ALTER TABLE orders ADD COLUMN a timestamptz(3) NOT NULL DEFAULT now(), ADD b text[] DEFAULT ARRAY[]::text[]",
  "ALTER TABLE orders ALTER COLUMN a SET DEFAULT 'x; DROP TABLE orders' -- ; DROP TABLE orders",
  "CREATE TABLE a (id int NOT NULL); CREATE UNIQUE INDEX a_key ON a (id); INSERT INTO a VALUES (1)",
  "CREATE INDEX CONCURRENTLY IF NOT EXISTS a_idx ON orders (a); DROP INDEX CONCURRENTLY IF EXISTS b_idx",
  "CREATE FUNCTION f() RETURNS void LANGUAGE sql AS $body$ SELECT 1; DELETE FROM a $body$",
  "-- Breaking: nothing reads it\nDROP TABLE orders",
])("may be applied: %s", (sql) => expect(hazards(sql)).toEqual([]));

test.each([
  ["DROP TABLE orders", "drops"],
  ["-- Breaking:\nDROP TABLE orders", "drops"],
  ['ALTER TABLE "orders" ADD COLUMN "a" TEXT,\nDROP COLUMN "b"', "drops"],
  ["alter table orders alter column a drop default", "drops"],
  ["ALTER TABLE orders RENAME COLUMN a TO b", "renames"],
  ["ALTER TABLE orders ALTER COLUMN a SET DATA TYPE bigint", "changes a type"],
  ["ALTER TABLE orders ADD COLUMN a text DEFAULT '', ADD COLUMN b text NOT NULL", "required"],
  ["ALTER TABLE orders ALTER COLUMN a SET NOT NULL", "required"],
  ["ALTER TABLE orders ADD COLUMN a uuid DEFAULT gen_random_uuid()", "rewrites"],
  ["ALTER TABLE orders ADD COLUMN a bigserial", "reads every row"],
  ["ALTER TABLE orders ADD CONSTRAINT a CHECK (b > 0) NOT VALID", "refuse a row"],
  ["CREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS a ON orders (a)", "refuse a row"],
  ["CREATE INDEX a ON orders (a)", "needs CONCURRENTLY"],
  ['DROP INDEX CONCURRENTLY IF EXISTS "orders_reference_key"', "unique index"],
  ["UPDATE orders SET a = 1", "as long as the rows take"],
  ["CREATE TABLE a (id text); INSERT INTO a SELECT id FROM orders", "as long as the rows take"],
  ["DO $$ BEGIN DROP TABLE orders; END $$", "not known to be safe"],
  ["LOCK orders", "not known to be safe"],
])("is refused: %s", (sql, hazard) => expect(hazards(sql)).toEqual([expect.stringContaining(hazard)]));

test("a concurrent statement is a step of its own", () => {
  const sql = "SELECT E'\\';'; SELECT 2; DROP INDEX CONCURRENTLY a; /* ; */ SELECT 3 -- end";
  expect(stepsOf({ name: "z", sql }).map((step) => step.length)).toEqual([2, 1, 1]);
});
