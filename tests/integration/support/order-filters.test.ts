import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { markOldOrders, markOrders } from "../../../lib/features/casework/duplicates";
import { downloadOf } from "../../../lib/features/export";
import { ordersExport } from "../../../lib/features/orders/list-export";
import { type FoundOrder, orders, ordersCount } from "../../../lib/features/orders/list-view";
import { removeView, saveView } from "../../../lib/features/orders/saved-views";
import { runErasure } from "../../../lib/features/privacy/erasure";
import { queue } from "../../../lib/features/queue/views";
import { SORTS } from "../../../lib/features/search/shared";
import { search } from "../../../lib/features/search/views";
import type { Role } from "../../../lib/orders/roles";
import { DAY_MS, dateOf, HOTELS, rateId } from "../../../lib/sandbox/catalogue";
import { multiply } from "../../support/multiply";
import { createRig, OLIVE, type Rig } from "../../support/rig";
import { attemptAs, readAs } from "./desk";

const list = (rig: Rig, params: object, role: Role = "ops") => readAs(rig, role, orders, params);
const ids = async (...given: Parameters<typeof list>) => (await list(...given)).rows.map(({ id }) => id);
const named = (firstName: string, lastName: string) => ({ firstName, lastName, email: `${randomUUID()}@example.org` });

/** Copies of one order that differ in all that a list goes by, with many ties. They are listed as after an upgrade. */
async function varied(rig: Rig, copies: number, alsoSql = "SELECT") {
  await multiply(rig, await rig.place({ guest: named("Maya", "Garcia"), metadata: { channel: "Web" } }), copies);
  const { rows } = await rig.db.pool.query(
    "SELECT id, terms, progress::text FROM orders WHERE reference = id ORDER BY id",
  );
  const { stay } = (await list(rig, {})).rows[0] as FoundOrder;
  const changed = rows.map(({ id, terms, progress }, at) => ({
    id,
    terms: {
      ...terms,
      supplier: ["hotelbeds", "rapid"][at % 2],
      card: [terms.card, { ...terms.card, provider: "adyen" }, null][at % 3],
      price: { amount: 10_000 + (at % 7) * 1000, currency: ["EUR", "EUR", "JPY", "EUR", "GBP"][at % 5] },
    },
    progress: JSON.parse(
      progress
        .replaceAll(stay?.hotel, ["Zur Post", "Éden Roc", "Alba", "alba mar"][Math.floor(at / 3) % 4])
        .replaceAll(stay?.checkIn, `2031-01-0${1 + (Math.floor(at / 2) % 9)}`),
    ),
  }));
  await rig.db.pool.query(
    `UPDATE orders SET terms = given.terms, progress = given.progress
    FROM json_to_recordset($1) AS given (id text, terms json, progress json) WHERE orders.id = given.id`,
    [JSON.stringify(changed)],
  );
  await rig.db.pool.query(alsoSql);
  await rig.db.pool.query("UPDATE order_marking SET next_old_id = (SELECT max(id) FROM orders)");
  expect((await list(rig, { sort: "hotel" })).lag).toBe("upgrading");
  while (await markOldOrders(rig.db));
}

async function pagesOf(rig: Rig, params: object) {
  const pages = [await list(rig, params)];
  for (let after = pages[0]?.next; after; after = pages.at(-1)?.next) pages.push(await list(rig, { ...params, after }));
  return pages;
}

const folded = (text = "") => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const compare = <Value>(left: Value, right: Value) => Number(left > right) - Number(left < right);

function inOrder(rows: FoundOrder[], sort: string) {
  const sign = sort.startsWith("-") ? -1 : 1;
  const byValue = (value: (row: FoundOrder) => unknown) => (left: FoundOrder, right: FoundOrder) =>
    sign * (compare(value(left), value(right)) || compare(left.id, right.id));
  const byName = (name: (row: FoundOrder) => string) => (left: FoundOrder, right: FoundOrder) =>
    sign * compare(name(left), name(right)) || compare(right.id, left.id);
  const byAmount = byValue((row) => row.price?.amount);
  const ways: Record<string, typeof byAmount> = {
    placed: byValue(() => 0),
    checkIn: byValue((row) => row.stay?.checkIn),
    amount: (left, right) => compare(left.price?.currency, right.price?.currency) || byAmount(left, right),
    hotel: byName((row) => folded(row.stay?.hotel)),
    supplier: byName((row) => row.supplier),
    payments: byName((row) => row.payments[0] ?? "~"),
  };
  return rows.toSorted(ways[sort.replace("-", "")]).map(({ id }) => id);
}

test("every sort pages through every order both ways, and filters, counts and the export agree with the rows", async () => {
  const rig = await createRig();
  await varied(rig, 104);
  const all = (await pagesOf(rig, {})).flatMap(({ rows }) => rows);
  expect(new Set(all.map(({ stay }) => stay?.hotel)).size).toBe(5);

  for (const sort of SORTS) {
    const pages = await pagesOf(rig, { sort });
    const found = pages.map(({ rows }) => rows.map(({ id }) => id));
    expect(found.flat(), sort).toEqual(inOrder(all, sort));
    expect(await ids(rig, { sort, before: pages[2]?.previous }), sort).toEqual(found[1]);
  }

  const filters: [object, (row: FoundOrder) => unknown][] = [
    [{ supplier: "rapid", state: "confirmed" }, (row) => row.supplier === "rapid"],
    [{ payments: "none", q: "garcia" }, (row) => row.payments.length === 0],
    [{ payments: "adyen", hotel: "EDEN" }, (row) => row.payments[0] === "adyen" && row.stay?.hotel === "Éden Roc"],
    [{ hotel: "alba" }, (row) => row.stay?.hotel === "Alba"],
    [{ hotel: "alb" }, (row) => /^alba/i.test(row.stay?.hotel ?? "")],
    [{ checkInFrom: "2031-01-03", checkInTo: "2031-01-04" }, (row) => /^2031-01-0[34]/.test(row.stay?.checkIn ?? "")],
    [
      { currency: "EUR", min: "120", max: "130.00" },
      ({ price }) => /^1[23]000 EUR/.test(`${price?.amount} ${price?.currency}`),
    ],
    [{ currency: "JPY", min: "16,000", q: "web" }, ({ price }) => price?.currency === "JPY" && price.amount === 16_000],
    [{ supplier: "rapid", state: "voided" }, () => false],
  ];
  for (const [index, [params, passes]] of filters.entries()) {
    const wanted = all.filter(passes);
    for (const sort of ["-placed", ["hotel", "-amount", "checkIn"][index % 3] as string]) {
      const found = (await pagesOf(rig, { ...params, sort })).flatMap(({ rows }) => rows.map(({ id }) => id));
      expect(found, JSON.stringify({ params, sort })).toEqual(inOrder(wanted, sort));
    }
    expect((await readAs(rig, "ops", ordersCount, params)).count).toBe(wanted.length);
  }

  const { body } = await readAs(rig, "ops", downloadOf("orders", ordersExport), { supplier: "rapid", sort: "-amount" });
  const exported = (await new Response(body).text()).match(/^ord_\w+/gm);
  expect(exported).toEqual(
    inOrder(
      all.filter(({ supplier }) => supplier === "rapid"),
      "-amount",
    ),
  );

  expect(await list(rig, { hotel: "alba" })).toMatchObject({ hotels: ["Alba"], alike: ["alba mar"] });
  expect((await readAs(rig, "ops", search, { q: "alba" })).hotels).toEqual(["Alba", "alba mar"]);

  // Too many orders have this value for the search to name them.
  const open = { cause: "disputed", provider: "stripe", amount: 1, currency: "EUR", needsPerson: true };
  await rig.db.prisma.case.createMany({
    data: [all[1]?.id, "ord_other"].map((id) => ({ ...open, id, orderId: id, openedAt: new Date() })) as never,
  });
  expect((await readAs(rig, "ops", queue, { q: "web" })).matching.cases).toBe(1);

  for (const params of [
    { min: "100" },
    { currency: "JPY", max: "1.5" },
    { currency: "EUR", min: "500", max: "100" },
    { arrives: "today", checkInFrom: "2099-01-01" },
  ]) {
    expect(await list(rig, params)).toMatchObject({
      rows: [],
      problem: expect.stringMatching(/currency|JPY|lowest|No day/),
    });
    expect(await attemptAs(rig, "ops", ordersExport, params)).toMatchObject({ problem: "invalid" });
  }
  expect(await attemptAs(rig, "ops", orders, { sort: "amount", after: "x.y" })).toMatchObject({ problem: "invalid" });
});

test("orders with a card on hold page by hotel, past those that have none", async () => {
  const rig = await createRig();
  await varied(
    rig,
    104,
    "UPDATE orders SET state = 'supplier_pending', held = terms #>> '{price,amount}' NOT IN ('12000', '15000') WHERE reference = id",
  );
  const rowsOf = async (params: object) => (await pagesOf(rig, params)).flatMap(({ rows }) => rows);
  const held = await rowsOf({ state: "held" });
  expect([held.length, (await rowsOf({ state: "open" })).length]).toEqual([74, 104]);
  for (const sort of ["hotel", "-hotel"])
    expect((await rowsOf({ state: "held", sort })).map(({ id }) => id)).toEqual(inOrder(held, sort));
});

test("tomorrow's arrivals at a hotel leave out other days and lost rooms, and a hotel never buries a guest", async () => {
  const rig = await createRig();
  const [hotel, other] = HOTELS.filter(({ name }) => /Traboule|Notenblatt/.test(name)) as [never, never];
  const zone = "Pacific/Kiritimati";
  const stay = (at: never, ahead: number) => rateId(at, dateOf(Date.now() + (ahead + 14 / 24) * DAY_MS), 1);
  const price = { amount: 90_000, currency: "EUR" };
  const place = (rateId: string, more = {}) => rig.place({ rateId, price, guest: named("Ann", "Lee"), ...more });
  const arriving = await place(stay(hotel, 1), { clientReference: "WEB-7 Lee" });
  const later = await place(stay(hotel, 2));
  const cancelled = await place(stay(hotel, 1));
  await rig.act(cancelled, { action: "cancel", refund: { amount: 0, currency: "EUR" } });
  await place(stay(hotel, 1), { paymentMethod: "pm_card_chargeDeclined" });
  await markOrders(rig.db);

  expect((await readAs(rig, "auditor", search, { q: "traboule" })).hotels).toEqual(["Maison Traboule"]);
  const tomorrow = { hotel: "Maison Traboule", arrives: "tomorrow", zone };
  expect((await list(rig, tomorrow, "auditor")).rows).toMatchObject([
    { id: arriving.id, clientReference: "WEB-7 L•••" },
  ]);
  expect(await ids(rig, { ...tomorrow, arrives: "week" })).toEqual([later.id, arriving.id]);
  expect(await ids(rig, { q: "maison trab" })).toHaveLength(4);

  const namesake = await place(stay(other, 1), { guest: named("Jean", "Traboule") });
  expect(await list(rig, { q: "traboule" })).toMatchObject({
    rows: [{ id: namesake.id }],
    hotels: ["Maison Traboule"],
  });
});

test("a metadata value finds its order until it is replaced or erased, but not for a role that could never see it", async () => {
  const rig = await createRig();
  const order = await rig.place({ guest: named("Ann", "Quimby"), metadata: { basket: "B_1042" } });
  await markOrders(rig.db);
  expect((await list(rig, { q: " “b_1042” " }, "support")).rows).toMatchObject([{ id: order.id, match: "metadata" }]);
  expect(await ids(rig, { q: "B_104" })).toEqual([]);
  for (const role of ["auditor", "finance"] as const) expect(await ids(rig, { q: "B_1042" }, role)).toEqual([]);

  await rig.request("PATCH", `/v1/bookings/${order.id}`, { body: { metadata: { member: "Gold 77" } } });
  expect(await ids(rig, { q: "B_1042" })).toEqual([]);
  await markOrders(rig.db);
  expect(await ids(rig, { q: "gold 77" })).toEqual([order.id]);

  const save = (name: string, params: object) => readAs(rig, "ops", saveView, { key: randomUUID(), name, params });
  await save("Hers", { q: "Ann Quimby" });
  await save("Dear", { sort: "-amount" });
  await rig.pass(order, 400 * DAY_MS);
  await runErasure(rig.db, rig.engine, { orderIds: [order.id], entry: { actor: OLIVE }, receipt: null }, () => {});
  expect(await list(rig, { q: "gold 77" })).toMatchObject({ rows: [], views: [{ name: "Dear" }] });
  expect((await rig.db.pool.query("SELECT metadata FROM order_listings")).rows).toEqual([{ metadata: null }]);
});

test("a saved view keeps its filters and no page, and is its owner's alone", async () => {
  const rig = await createRig();
  const save = (params: object) => attemptAs(rig, "support", saveView, { key: randomUUID(), name: "Mine", params });
  await save({ supplier: "rapid" });
  await save({ arrives: "today", zone: "Asia/Tokyo", after: "ord_1", other: "x" });
  expect(await save({ sort: "guest" })).toMatchObject({ problem: "invalid" });
  const { views } = await list(rig, {}, "support");
  expect(views).toEqual([{ id: expect.any(String), name: "Mine", params: { arrives: "today", zone: "Asia/Tokyo" } }]);
  expect((await list(rig, {}, "admin")).views).toEqual([]);

  for (const [role, left] of [
    ["admin", 1],
    ["support", 0],
  ] as const) {
    await readAs(rig, role, removeView, { key: randomUUID(), id: views[0]?.id });
    expect((await list(rig, {}, "support")).views).toHaveLength(left);
  }
});
