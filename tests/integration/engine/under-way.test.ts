import { expect, test } from "vitest";
import { tidyUnderWay } from "../../../lib/engine/store/under-way";
import { overdueOrders, WAITING_ORDERS_BESIDE_CHECKOUTS } from "../../../lib/engine/sweep";
import { countByState } from "../../../lib/features/orders/totals";
import { createRig, PAID_ONCE } from "../../support/rig";

type Rig = Awaited<ReturnType<typeof createRig>>;

async function tablesOf({ db }: Rig) {
  return (await db.pool.query("SELECT tableoid::regclass::text AS name FROM orders")).rows.map(({ name }) => name);
}

async function holdAtBooking(rig: Rig) {
  await rig.control.setFault({ operation: "book", kind: "hang_before", times: 1 });
  const { id } = await (await rig.book({ key: "held", headers: { prefer: "respond-async" } })).json();
  await rig.control.waitForHeld({ operation: "book" });
  return id as string;
}

test("a checkout under way is listed, counted and found by its payment, and moves once as it ends", async () => {
  const rig = await createRig();
  const id = await holdAtBooking(rig);
  const paymentId = (await rig.order(id)).seen.payment?.id;

  expect(await tablesOf(rig)).toEqual(["orders_under_way"]);
  const { data } = await (await rig.request("GET", "/v1/bookings?state=payment_authorised")).json();
  expect(data).toMatchObject([{ id, payment: { id: paymentId, status: "held" } }]);
  expect(await countByState(rig.db)).toMatchObject({ created: 0, payment_authorised: 1 });
  expect(await rig.db.prisma.order.count({ where: { paymentId } })).toBe(1);

  await rig.control.releaseHeld();
  expect((await rig.book({ key: "held" })).status).toBe(201);
  expect(await tablesOf(rig)).toEqual(["orders"]);
  expect(await countByState(rig.db)).toMatchObject({ payment_authorised: 0, confirmed: 1 });
});

test("one that is changed in the middle of a call keeps the change, and still books once", async () => {
  const rig = await createRig();
  const id = await holdAtBooking(rig);

  expect((await rig.request("PATCH", `/v1/bookings/${id}`, { body: { metadata: { desk: "7" } } })).status).toBe(200);
  await rig.control.releaseHeld();

  const booking = await (await rig.book({ key: "held" })).json();
  expect([booking.metadata, await tablesOf(rig)]).toEqual([{ desk: "7" }, ["orders"]]);
  expect(await rig.books(booking)).toMatchObject(PAID_ONCE);
});

test("the room that a rush took is given back", async () => {
  const rig = await createRig();
  const { pool } = rig.db;
  const size = async () => (await pool.query("SELECT pg_relation_size('orders_under_way')::int AS n")).rows[0].n;
  await holdAtBooking(rig);
  await pool.query(`
    INSERT INTO orders_under_way SELECT (json_populate_record(o, json_build_object('id', n, 'reference', n))).*
    FROM orders_under_way o, generate_series(1, 400) AS n`);
  await pool.query("DELETE FROM orders_under_way WHERE id NOT LIKE 'ord%'");
  expect(await size()).toBeGreaterThan(1_000_000);

  // A transaction in any database of the server can keep the rows for a moment.
  await expect.poll(() => tidyUnderWay(rig.db).then(size)).toBeLessThan(300_000);
  await rig.control.releaseHeld();
});

test("one supplier's backlog holds up no other's orders and no checkout, and gives way to a sale", async () => {
  const rig = await createRig();
  await rig.place();
  const copy = (name: string, count: number, fields: object) =>
    rig.db.pool.query(
      `INSERT INTO orders SELECT (json_populate_record(json_populate_record(o, $3),
        json_build_object('id', $1 || n, 'reference', $1 || n))).*
      FROM orders o, generate_series(1, $2) AS n WHERE id LIKE 'ord%'`,
      [name, count, fields],
    );
  await copy("stuck", 1200, { state: "pending_reconciliation", due_at: new Date(1000) });
  await copy("other", 1, { state: "pending_reconciliation", due_at: new Date(2000), supplier: "rapid" });
  await copy("retry", 1, { state: "priced", due_at: new Date(2000) });

  const [idle, selling] = [await overdueOrders(rig.db, 3000, false), await overdueOrders(rig.db, 3000, true)];

  expect([idle.length, selling.length]).toEqual([1000, WAITING_ORDERS_BESIDE_CHECKOUTS + 2]);
  for (const due of [idle, selling])
    expect(due.slice(0, 3)).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ id: "other1", priority: 1 }),
        expect.objectContaining({ id: "retry1", priority: 0 }),
      ]),
    );
});
