import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { createClient, type Result } from "../../../lib/client/index";
import { createHttpSupplier } from "../../../lib/connectors/http/index";
import { createModulePayments } from "../../../lib/connectors/module/payments";
import { createModuleSupplier } from "../../../lib/connectors/module/supplier";
import { readAccounts } from "../../../lib/engine/store/accounts";
import { SAMPLE_CHECKOUT } from "../../../lib/orders/requests";
import { placesHolding } from "../../support/everywhere";
import { forward, serveLoopback } from "../../support/loopback";
import { rapidCheckout } from "../../support/rapid";
import { createRig, HOUR, MINUTE, NOTHING, ONLY_HELD, PAID_ONCE, type RigOptions } from "../../support/rig";
import { createInn, STAY } from "../suppliers/support";
import { serveTill } from "../suppliers/till";
import { euros, later } from "./support";

const AT_HOTEL = { settlement: "hotel", paymentMethod: null } as const;
const once = (more = {}) => ({ key: randomUUID(), ...more });
const bookingOf = (result: Result) =>
  result.outcome === "done" ? result.booking : expect.fail(JSON.stringify(result));

async function storefront(options: RigOptions = {}, usual = {}) {
  const rig = await createRig({ mayRefund: true, ...options });
  const client = createClient({ baseUrl: rig.url, apiKey: rig.partner.apiKey, retryForMs: 0 });
  const book = (more = {}, waiting = {}) =>
    client.book({ ...SAMPLE_CHECKOUT, price: euros(210), ...usual, ...more }, once(waiting));
  return {
    rig,
    client,
    book,
    async onRequest(more = {}) {
      const { request, bookingId } = await book(more, { waitSeconds: 0 });
      const order = await rig.parked(bookingId);
      expect([order.state, await rig.openCases(order)]).toEqual(["supplier_pending", []]);
      return { ...order, answer: () => client.resume(request, { waitSeconds: 0 }) };
    },
    /** By Stripe's books, once every call has ended. */
    async money({ id, reference }) {
      await rig.engine.idle();
      expect(await rig.openCases({ id })).toEqual([]);
      const { held = 0, captured = 0, refunded = 0 } = (await rig.control.books(reference)).totals.money.EUR ?? {};
      return { held: held / 100, kept: (captured - refunded) / 100 };
    },
  };
}

test("Rapid books a moved price and drops a room, and refuses what it cannot do before any money moves", async () => {
  const { rig, client, book, money } = await storefront();
  const moved = bookingOf(await book(rapidCheckout("price-change")));
  expect([moved.cost.amount, await rig.books(moved)]).toEqual([17_480, PAID_ONCE]);
  expect(await book(rapidCheckout("price-jump"))).toMatchObject({ problem: { currentCost: { amount: 24_320 } } });
  expect(await book({ ...rapidCheckout("pay-at-hotel"), ...AT_HOTEL })).toMatchObject({ outcome: "refused" });

  const dearer = { checkOut: later(moved.checkOut, 1), price: euros(300) };
  expect(await client.modify(moved.id, dearer, once())).toMatchObject({ problem: { code: "not_possible" } });
  expect(await money(moved)).toEqual({ held: 0, kept: 210 });

  const { rateId, ...rapid } = rapidCheckout("two-rooms");
  const rooms = [{ rateId: `${rateId}&occupancy=2&occupancy=2` }];
  const due = { deposit: euros(100), balanceDueAt: new Date(rig.engine.now() + HOUR).toISOString() };
  const two = bookingOf(await book({ ...rapid, rateId: null, rooms, price: euros(420), ...due }));
  const one = bookingOf(await client.modify(two.id, { dropRoom: 1, price: euros(210) }, once()));
  expect(one).toMatchObject({ cost: euros(152), cancelledRooms: 1, balance: euros(110) });
  await rig.pass(two, HOUR);
  expect(await money(two)).toEqual({ held: 0, kept: 210 });
  bookingOf(await client.cancel(two.id, {}, once()));
  expect(await money(two)).toEqual({ held: 0, kept: 0 });
});

test("a request at Rapid is confirmed, turned down or withdrawn", async () => {
  const { rig, client, onRequest } = await storefront();
  const [yes, no, left] = await Promise.all(
    (["on-request", "on-request-declined", "on-request-unanswered"] as const).map((name) =>
      onRequest(rapidCheckout(name)),
    ),
  );
  expect(await client.cancel(left.id, {}, once())).toMatchObject({ booking: { state: "voided" } });
  for (const order of [yes, no]) await rig.pass(order, 2 * MINUTE);
  expect([(await yes.answer()).outcome, (await no.answer()).outcome]).toEqual(["done", "refused"]);
  expect(await Promise.all([yes, no, left].map(rig.books))).toEqual([PAID_ONCE, NOTHING, NOTHING]);
});

test("a supplier's module prices again, answers on request, is paid at the hotel, and takes dearer and cheaper changes", async () => {
  const inn = createInn();
  const { books } = inn;
  const costs = [euros(152), euros(175)];
  const changed = ({ changes, cost }) => euros(cost.amount / 100 + (changes.checkOut ? 76 : -114));
  const module = {
    ...inn.module,
    dropsRooms: true,
    price: ({ rooms: [{ rateId }] }) => ({
      cost: rateId === "moves" ? costs[0] : euros(152),
      stay: STAY,
      payAtHotel: rateId === "hotel",
    }),
    book(request) {
      const [{ rateId }] = request.rooms;
      if (rateId === "moves" && costs.length > 1 && costs.shift()) return { refused: "price_changed" };
      const booked = inn.module.book(request);
      const status = rateId === "request" ? "pending" : "confirmed";
      Object.assign(books.at(-1), { status, rooms: { all: request.rooms.length, live: request.rooms.length } });
      return { ...booked, status };
    },
    quoteModification: (request) => ({ cost: changed(request) }),
    modify(request) {
      const { checkOut, dropRoom } = request.changes;
      const booking = books.find((one) => one.supplierReference === request.supplierReference);
      if (checkOut) booking.stay = { ...STAY, checkOut };
      if (dropRoom !== undefined) booking.rooms = { all: 2, live: 1 };
      booking.cost = changed(request);
      return { cost: booking.cost, rooms: booking.rooms };
    },
  };
  const { rig, client, book, onRequest, money } = await storefront({
    supplier: () => createModuleSupplier(module, { name: "inn" }),
  });
  expect(bookingOf(await book({ rateId: "moves" })).cost).toEqual(euros(175));
  expect(await money(bookingOf(await book({ rateId: "hotel", ...AT_HOTEL })))).toEqual({ held: 0, kept: 0 });

  for (const [status, kept] of [
    ["confirmed", 210],
    ["rejected", 0],
  ] as const) {
    const order = await onRequest({ rateId: "request" });
    books.at(-1).status = status;
    await rig.pass(order, MINUTE);
    expect(await money(order)).toEqual({ held: 0, kept });
  }

  const two = bookingOf(await book({ rateId: null, rooms: [{ rateId: "ok" }, { rateId: "ok" }] }));
  const checkOut = later(STAY.checkOut, 1);
  expect(await client.quoteModification(two.id, { checkOut })).toMatchObject({ difference: euros(76) });
  bookingOf(await client.modify(two.id, { checkOut, price: euros(300) }, once()));
  expect(await money(two)).toEqual({ held: 0, kept: 300 });
  bookingOf(await client.modify(two.id, { dropRoom: 0, price: euros(150) }, once()));
  await rig.act(two, { action: "check" });
  expect(await money(two)).toEqual({ held: 0, kept: 150 });
});

test.each([{ replays: true }, { replays: false }])(
  "a payment module takes each further payment once (%o)",
  async ({ replays }) => {
    const till = await serveTill({ replays });
    const payments = createModulePayments({ ...till.module, find: replays ? undefined : till.find }, { name: "till" });
    const { rig, client, book, onRequest } = await storefront(
      { payments },
      { paymentProvider: "till", paymentMethod: "visa" },
    );
    const due = () => ({ deposit: euros(60), balanceDueAt: new Date(rig.engine.now() + HOUR).toISOString() });
    const sale = bookingOf(await book(due()));
    expect(await client.collect(sale.id, { paymentMethod: "declined" }, once())).toMatchObject({
      problem: { status: 402 },
    });
    await client.collect(sale.id, { paymentMethod: "declined", browserInfo: { userAgent: "Quillbrowser" } }, once());
    expect(await placesHolding(rig.db, ["Quillbrowser"])).toEqual([]);
    for (const path of ["/holds", "/captures"]) till.troubles[path] = ["lose answer"];
    await rig.pass(sale, HOUR);
    await rig.pass(sale, 3 * MINUTE, 3);
    const dearer = { checkOut: later(sale.checkOut, 1), price: euros(300) };
    bookingOf(await client.modify(sale.id, dearer, once()));
    bookingOf(await client.refund(sale.id, { amount: euros(100) }, once()));

    const fixed = bookingOf(await book({ rateId: "sandbox-change-refused" }));
    expect(await client.modify(fixed.id, dearer, once())).toMatchObject({ outcome: "refused" });
    bookingOf(await client.cancel((await onRequest({ rateId: "sandbox-on-request-unanswered" })).id, {}, once()));
    await rig.engine.idle();
    expect(till.holds.map(({ amount }, index) => [amount, ...till.books()[index]])).toEqual([
      [6000, "taken", 0],
      [15_000, "taken", 1000],
      [9000, "taken", 9000],
      [21_000, "taken", 0],
      [9000, "free", 0],
      [21_000, "free", 0],
    ]);
    expect(await rig.db.prisma.case.count({ where: { closedAt: null } })).toBe(0);
  },
);

async function retailer() {
  const upstream = await createRig();
  await upstream.db.prisma.partner.updateMany({ data: { mayUseAccount: true } });
  // A booking on request gets its 202 without the wait that the connector asks for.
  const wire = await serveLoopback(async (request) => {
    if (!request.body.includes("on-request")) return forward(upstream.url, request);
    const hurried = { ...request, headers: { ...request.headers, prefer: request.headers.prefer && "wait=0" } };
    await forward(upstream.url, hurried);
    await upstream.engine.idle();
    return forward(upstream.url, hurried);
  });
  const settings = { name: "wholesale", baseUrl: wire.url, apiKey: upstream.partner.apiKey };
  const shop = await storefront({ supplier: () => createHttpSupplier(settings) }, { maxCost: euros(180) });
  const account = async () => (await readAccounts(upstream.db.pool, [upstream.partner.id]))[0];
  return { ...shop, upstream, account };
}

test("another Onceover supplies a moved price, a dearer change and a dropped room, and its account follows", async () => {
  const { client, book, money, account, rig } = await retailer();
  expect(await client.quote({ rateId: "sandbox-ok" })).toMatchObject({ cost: euros(152) });
  expect(await book({ rateId: "sandbox-price-jump" })).toMatchObject({
    problem: { code: "price_changed", currentCost: { amount: 24_320 } },
  });
  const sale = bookingOf(await book({ rateId: "sandbox-price-change" }));

  const checkOut = later(sale.checkOut, 1);
  const { cost } = await client.quoteModification(sale.id, { checkOut });
  expect(bookingOf(await client.modify(sale.id, { checkOut, price: euros(330) }, once()))).toMatchObject({ cost });
  expect(await money(sale)).toEqual({ held: 0, kept: 330 });
  expect(await account()).toMatchObject({ reserved: 0, charged: cost.amount, refunded: 0 });

  const rooms = [{ rateId: "sandbox-ok" }, { rateId: "sandbox-ok" }];
  const two = bookingOf(await book({ rateId: null, rooms, price: euros(420), maxCost: euros(340) }));
  const one = bookingOf(await client.modify(two.id, { dropRoom: 0, price: euros(210) }, once()));
  expect(one).toMatchObject({ cancelledRooms: 1, cost: euros(188) });
  for (const order of [sale, two]) await rig.act(order, { action: "check" });
  expect(await money(two)).toEqual({ held: 0, kept: 210 });
  expect(await account()).toMatchObject({ charged: cost.amount + 34_000, refunded: 15_200 });

  for (const order of [sale, two]) {
    bookingOf(await client.cancel(order.id, {}, once()));
    expect(await money(order)).toEqual({ held: 0, kept: 0 });
  }
  const { charged, refunded } = await account();
  expect(refunded).toBe(charged);
});

test("another Onceover supplies a stay that is paid at the hotel, and one on request", async () => {
  const { rig, client, book, onRequest, money, upstream, account } = await retailer();
  const atHotel = { rateId: "sandbox-pay-at-hotel" };
  const stay = bookingOf(await book({ ...atHotel, ...AT_HOTEL }));
  bookingOf(await client.modify(stay.id, { checkOut: later(stay.checkOut, 1), price: euros(300) }, once()));
  await rig.act(stay, { action: "check" });
  expect(await client.quoteCancellation(stay.id)).toEqual({ fee: euros(0), refund: euros(0) });
  expect(bookingOf(await client.cancel(stay.id, {}, once()))).toMatchObject({ state: "cancelled", cost: euros(0) });
  expect([await money(stay), await account()]).toEqual([{ held: 0, kept: 0 }, undefined]);
  for (const body of [atHotel, AT_HOTEL]) expect(await book(body)).toMatchObject({ outcome: "refused" });

  const [yes, no, left] = await Promise.all(
    ["", "-declined", "-unanswered"].map((end) => onRequest({ rateId: `sandbox-on-request${end}` })),
  );
  expect(await rig.books(yes)).toEqual(ONLY_HELD);
  expect(await client.cancel(left.id, {}, once())).toMatchObject({ booking: { state: "voided" } });
  for (const order of [yes, no]) {
    await upstream.pass({ id: order.seen.booking.supplierReference }, 2 * MINUTE);
    await rig.pass(order, 2 * MINUTE);
  }
  expect((await Promise.all([yes, no, left].map(money))).map(({ held, kept }) => held + kept)).toEqual([210, 0, 0]);
  expect((await upstream.control.books()).totals.liveBookings).toBe(1);
});
