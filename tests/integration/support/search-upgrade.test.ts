import { expect, test } from "vitest";
import { markOrders } from "../../../lib/features/casework/duplicates";
import { orders as orderList } from "../../../lib/features/orders/list-view";
import { search } from "../../../lib/features/search/views";
import { openSession } from "../../../lib/platform/database/database";
import { migrate, readMigrations } from "../../../lib/platform/database/migrate";
import { MIGRATIONS_FOLDER } from "../../../lib/server/paths";
import { createDatabase } from "../../support/database";
import { createRig } from "../../support/rig";
import { readAllSaved } from "../saved/saved";
import { readAs } from "./desk";

const FORMER = [
  "Łucja Østergård",
  "Jürgen  Straße",
  "Đặng O’Neil",
  "Νίκος ΠΑΠΑΣ",
  "Йован Ёлкин",
  "がく ｻﾄｳ",
  "किरण शर्मा",
];

test("an order that 0.1.0 stored is found by its phone number and its former names, and by the list's filters", async () => {
  const { sql, orders } = new Map(readAllSaved()).get("0.1.0") ?? expect.fail();
  const { id } = orders.find(({ state }) => state === "confirmed") ?? expect.fail();
  const db = await createDatabase({ empty: true });
  const session = await openSession(db.url);
  await session.query(sql);
  // As 0.1.0 leaves an order whose guest gave a number and was renamed: its search text has neither.
  const holders = FORMER.map((name) => name.split(/ (.*)/)).map(([firstName, lastName]) => ({ firstName, lastName }));
  await session.query(
    `UPDATE public.orders SET terms = (jsonb_set(terms::jsonb, '{guest,phone}', $2) || $3)::json WHERE id = $1`,
    [id, '"+44 (0)7700 900123"', { variants: { holders, companions: [], remarks: ["Late"] } }],
  );
  await session.end();
  await migrate(db.url, readMigrations(MIGRATIONS_FOLDER));

  const rig = await createRig({ given: { db } });
  const matches = async (q: string) =>
    (await readAs(rig, "support", search, { q })).orders.map((one) => [one.id, one.match]);
  expect(await matches("07700 900123")).toEqual([[id, "exact"]]);
  for (const name of FORMER) expect(await matches(name), name).toEqual([[id, "former_name"]]);

  await markOrders(db);
  const listed = await readAs(rig, "support", orderList, { supplier: "hotelbeds", sort: "checkIn" });
  expect([listed.lag, listed.rows.length]).toEqual([null, Math.min(50, await db.prisma.order.count())]);
});
