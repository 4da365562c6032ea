import { randomUUID } from "node:crypto";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import type { Supplier } from "@/lib/connectors/contract";
import { createHotelbeds } from "@/lib/connectors/hotelbeds/index";
import { createHttpSupplier } from "@/lib/connectors/http/index";
import { createModuleSupplier } from "@/lib/connectors/module/supplier";
import { createRapid } from "@/lib/connectors/rapid/index";
import { dateOf } from "@/lib/sandbox/catalogue";
import { serveLoopback, variants } from "../../support/loopback";
import { RAPID_GUEST } from "../../support/rapid";
import { DAY, eur, newReference, sandboxed, succeeded } from "./support";

const STAY = { hotel: "Inn", checkIn: "2031-05-01", checkOut: "2031-05-03" };
const maxCost = eur(99_000);
const { email, ip } = RAPID_GUEST;

/** One order's calls to a supplier. */
function orderAt({ operations }: Supplier, ...rateIds: string[]) {
  const reference = newReference();
  const call = (step: string, request: object) => operations[step](request, { key: randomUUID(), maySend: () => true });
  const roomsOf = (ids: string[]) => ids.map((rateId) => ({ rateId, guests: [] }));
  const price = () => call("price", { rooms: roomsOf(rateIds), maxCost });
  return {
    reference,
    price,
    async book() {
      const quote = succeeded(await price());
      return call("book", { ...quote, reference, guest: RAPID_GUEST, rooms: roomsOf(quote.rateIds) });
    },
    async find({ supplierReference }) {
      const period = { since: Date.now(), until: Date.now() };
      return succeeded(await call("find", { reference, email, ip, supplierReference, ...period }))[0];
    },
    change: (step: string, { supplierReference, cost }, changes: object, more = {}) =>
      call(step, { supplierReference, cost, email, ip, maxCost, changes, ...more }),
  };
}

async function sandboxSuppliers() {
  const { sandbox, control } = await sandboxed();
  const rapidRate = (name: string) => `/v3/properties/1001/rooms/double/rates/${name}?token=sandbox`;
  const [hotelbeds, rapid] = [createHotelbeds(sandbox.hotelbeds), createRapid(sandbox.rapid)];
  return {
    control,
    hotelbeds: (name: string, rooms = 1) => orderAt(hotelbeds, ...Array(rooms).fill(`sandbox-${name}`)),
    rapid: (name: string, rooms = 1) =>
      orderAt(rapid, rooms > 1 ? `${rapidRate("two-rooms")}&occupancy=2&occupancy=2` : rapidRate(name)),
  };
}

describe.each(["hotelbeds", "rapid"] as const)("at %s", (name) => {
  test("a cost that rose is given by the next check, whose token books, and each order meets the rise", async () => {
    const at = await sandboxSuppliers();
    for (const order of [at[name]("price-change"), at[name]("price-change")]) {
      const said = name === "rapid" && { currentCost: eur(17_480) };
      expect(await order.book()).toMatchObject({ outcome: "refused", reason: "price_changed", ...said });
      expect(succeeded(await order.book()).cost).toEqual(eur(17_480));
      expect((await at.control.books(order.reference)).totals.bookings).toBe(1);
    }
  });

  test.each([
    ["on-request", "confirmed", 15_200],
    ["on-request-declined", "cancelled", 0],
    ["on-request-unanswered", "pending", 15_200],
  ])("%s is pending, and a minute later %s at a cost of %i", async (rate, status, cost) => {
    const at = await sandboxSuppliers();
    const order = at[name](rate);
    const booking = succeeded(await order.book());
    expect(booking.status).toBe("pending");
    await at.control.advanceClock(60_000);
    const found = await order.find(booking);
    expect([found.status, found.cost, found.feeUnknown]).toEqual([status, eur(cost), undefined]);
  });

  test.each([
    ["free", 0, 15_200],
    ["for a night's fee", 1, 22_800],
  ])("the first of two rooms is dropped %s, as quoted, and no other can be", async (_, isLate, amount) => {
    const at = await sandboxSuppliers();
    const order = at[name]("ok", 2);
    const booking = succeeded(await order.book());
    await at.control.advanceClock(isLate * (Date.parse(booking.stay.checkIn) - DAY - Date.now()));
    const cost = eur(amount);
    expect(succeeded(await order.change("quote_modification", booking, { dropRoom: 0 }))).toEqual({ cost });
    expect((await order.find(booking)).rooms.live).toBe(2);
    expect(succeeded(await order.change("modify", booking, { dropRoom: 0 }))).toMatchObject({
      status: "confirmed",
      cost,
      rooms: { all: 2, live: 1 },
      voucher: { rooms: [{ cancelled: true }, { cancelled: false }] },
    });
    for (const dropRoom of [0, 1, 2]) {
      expect(await order.change("modify", booking, { dropRoom })).toMatchObject({ outcome: "refused" });
    }
    expect((await at.control.books(order.reference)).bookings).toMatchObject([{ cost, cancelledRooms: 1 }]);
  });
});

test("a rate that is paid at the hotel is marked at Hotelbeds, and refused at Rapid's check", async () => {
  const at = await sandboxSuppliers();
  expect(succeeded(await at.hotelbeds("pay-at-hotel").price()).payAtHotel).toBe(true);
  expect(succeeded(await at.hotelbeds("ok").price()).payAtHotel).toBeUndefined();
  expect(await at.rapid("pay-at-hotel").price()).toMatchObject({
    outcome: "refused",
    detail: expect.stringContaining("paid at the hotel"),
  });
});

test("Hotelbeds gives the terms of new dates, and a drop that it ignores is no success", async () => {
  const { hotelbeds, control } = await sandboxSuppliers();
  const order = hotelbeds("ok", 2);
  const booking = succeeded(await order.book());
  const checkIn = dateOf(Date.parse(booking.stay.checkIn) - DAY);
  const freeCancellationUntil = booking.freeCancellationUntil - DAY;
  const penalties = [{ from: freeCancellationUntil, amount: eur(15_200) }];
  const moved = { cost: eur(45_600), freeCancellationUntil, voucher: { penalties } };
  expect(succeeded(await order.change("modify", booking, { checkIn }))).toMatchObject(moved);
  expect(await order.find(booking)).toMatchObject(moved);
  await control.setFault({ operation: "modify", kind: "ignore" });
  expect(await order.change("modify", booking, { dropRoom: 0 })).toMatchObject({ outcome: "unknown" });
});

test("a change of sandbox-change-refused is quoted and then refused", async () => {
  const order = (await sandboxSuppliers()).hotelbeds("change-refused");
  const booking = succeeded(await order.book());
  const checkOut = dateOf(Date.parse(booking.stay.checkOut) + DAY);
  expect(succeeded(await order.change("quote_modification", booking, { checkOut })).cost).toEqual(eur(22_800));
  expect(await order.change("modify", booking, { checkOut })).toMatchObject({ outcome: "refused" });
});

test("a module can answer on request, be turned down, and drop a room only if it says that it can", async () => {
  const answers = [
    { refused: "price_changed", currentCost: eur(175) },
    { supplierReference: "I-1", status: "pending" },
  ];
  const module = {
    price: () => ({ cost: eur(152), stay: STAY, payAtHotel: true }),
    book: () => answers.shift(),
    find: ({ reference }) => [{ supplierReference: "I-1", reference, status: "rejected", cost: eur(152) }],
    modify: ({ changes }) => ({ cost: eur(76), rooms: changes.dropRoom === 0 ? { all: 2, live: 1 } : undefined }),
  };
  const supplier = createModuleSupplier({ ...module, dropsRooms: true }, { name: "inn" });
  const order = orderAt(supplier, "any");
  expect(succeeded(await order.price()).payAtHotel).toBe(true);
  expect(await order.book()).toMatchObject({ reason: "price_changed", currentCost: eur(175) });
  const booking = succeeded(await order.book());
  expect([booking.status, await order.find(booking)]).toMatchObject(["pending", { status: "cancelled", cost: eur(0) }]);
  expect(succeeded(await order.change("modify", booking, { dropRoom: 0 })).rooms).toEqual({ all: 2, live: 1 });
  expect((await order.change("modify", booking, { dropRoom: 1 })).outcome).toBe("unknown");
  expect(supplier.changeProblem({ dropRoom: 0 })).toBeNull();
  expect(createModuleSupplier(module, { name: "inn" }).changeProblem({ dropRoom: 0 })).toMatch("cannot give up");
});

test("an HTTP supplier's moved price, currency, request and dearer change are understood", async () => {
  const answers = [];
  const wire = await serveLoopback(() => answers.shift());
  const order = orderAt(createHttpSupplier({ name: "other", baseUrl: wire.url, apiKey: "secret-key" }), "any");
  const remote = { id: "b1", price: eur(152), clientReference: order.reference };
  const lastSent = () => JSON.parse(wire.received.at(-1).body);
  answers.push(
    { status: 422, body: { code: "price_changed", currentCost: eur(175) } },
    { status: 422, body: { code: "currency_mismatch" } },
    { status: 202, body: { ...remote, state: "supplier_pending" } },
    { status: 200, body: { data: [{ ...remote, state: "voided", override: false }] } },
    { status: 200, body: { cost: eur(228), difference: eur(76) } },
    { status: 200, body: { ...remote, state: "confirmed", roomCount: 2, cancelledRooms: 1 } },
  );
  expect(await order.book()).toMatchObject({ reason: "price_changed", currentCost: eur(175) });
  expect(await order.book()).toMatchObject({ reason: "wrong_currency" });
  const booking = succeeded(await order.book());
  expect([booking.status, lastSent().settlement]).toEqual(["pending", "partner"]);
  expect(await order.find(booking)).toMatchObject({ status: "cancelled", cost: eur(0) });
  const { cost: quoted } = succeeded(await order.change("quote_modification", booking, { dropRoom: 1 }));
  expect(succeeded(await order.change("modify", booking, { dropRoom: 1 }, { quoted })).rooms.live).toBe(1);
  expect(lastSent()).toEqual({ dropRoom: 1, price: eur(228) });
});

test("an HTTP supplier that is slow to book is waited for in short turns, until it shows a request", async () => {
  const answers = [];
  let waitedMs = 0;
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now() + waitedMs);
  onTestFinished(() => clock.mockRestore());
  const wire = await serveLoopback(({ headers }) => {
    waitedMs += 1000 * Number(headers.prefer?.toString().replace("wait=", "") ?? 0);
    return answers.shift();
  });
  const order = orderAt(createHttpSupplier({ name: "other", baseUrl: wire.url, apiKey: "secret-key" }), "any");
  const at = (state: string) => ({
    status: 202,
    body: { id: "b1", state, price: eur(152), clientReference: order.reference },
  });
  answers.push(at("priced"), at("payment_authorised"), at("supplier_pending"));
  expect([succeeded(await order.book()).status, variants(wire.received)]).toEqual(["pending", 1]);
  for (const status of [429, 401]) {
    answers.push(at("priced"), { status });
    expect([(await order.book()).outcome, answers]).toEqual(["unknown", []]);
  }
});
