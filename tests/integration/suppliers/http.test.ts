import { describe, expect, test } from "vitest";
import { createModuleSupplier } from "../../../lib/connectors/module/supplier";
import { verdict } from "../../../lib/orders/verdict";
import { posts, variants } from "../../support/loopback";
import { createRig, HOUR, MINUTE, NOTHING, ONLY_HELD } from "../../support/rig";
import { succeeded } from "../connectors/support";
import { createInn, createUpstream, eur, loseAnswer, loseRequest } from "./support";

const CHARGED = { ...NOTHING, captures: 1 };

async function createChain(options = {}) {
  const upstream = await createUpstream(options);
  const rig = await createRig({ supplier: () => upstream.supplier });
  const rooms = async () => (await upstream.rig.control.books()).totals.liveBookings;
  const theirOrder = async () => upstream.rig.order((await upstream.rig.db.prisma.order.findFirstOrThrow()).id);
  const amend = async ({ id }: { id: string }, action: string, body = {}) => {
    await rig.request("POST", `/v1/hotels/bookings/${id}/${action}`, { body, headers: { prefer: "respond-async" } });
    return rig.parked(id);
  };
  return { ...upstream, upstream: upstream.rig, rig, rooms, theirOrder, amend };
}

test("offers the order's limit on account", async () => {
  const { rig, wire, rooms } = await createChain();
  const booking = await (await rig.book({ body: { maxCost: eur(16_000) } })).json();

  expect(booking).toMatchObject({ state: "confirmed", cost: eur(16_000) });
  expect(wire.received.map(({ body }) => JSON.parse(body))).toMatchObject([
    { settlement: "partner", price: eur(16_000), clientReference: booking.reference },
  ]);
  expect([await rooms(), await rig.books(booking)]).toEqual([1, CHARGED]);
});

test.each([false, true])("reports rooms and free cancellation only if the server does (bare: %s)", async (bare) => {
  const { rig, supplier, theirOrder } = await createChain({ bare });
  const { reference } = await rig.place();
  const answer = await supplier.operations.find?.({ reference } as never, { key: "k", maySend: () => true });
  const [{ rooms, freeCancellationUntil }] = succeeded(answer);
  const theirs = [{ all: 1, live: 1 }, (await theirOrder()).agreed.booking?.freeCancellationUntil];
  expect([rooms, freeCancellationUntil]).toEqual(bare ? [undefined, undefined] : theirs);
});

test.each([
  ["none", []],
  ["some", [{ firstName: "Ana", lastName: "Sousa", age: 9 }]],
])("books every room when %s of them name their guests", async (_, guests) => {
  const { rig, theirOrder } = await createChain();
  const rooms = [{ rateId: "sandbox-ok", ...(guests.length > 0 && { guests }) }, { rateId: "sandbox-ok" }];
  const order = await rig.place({ rateId: undefined, rooms, price: eur(40_000) });

  expect(order.state).toBe("confirmed");
  expect((await theirOrder()).terms.rooms.map((room) => room.guests)).toEqual([guests, []]);
});

test.each([
  ["rate_unavailable", { rateId: "sandbox-sold-out" }],
  ["price_changed", { maxCost: eur(100) }],
])("passes on the refusal %s and releases the hold", async (code, body) => {
  const { rig, rooms } = await createChain();
  const order = await rig.place(body);
  expect([order.progress.ending?.code, await rooms(), await rig.books(order)]).toEqual([code, 0, NOTHING]);
});

describe.each([false, true])("with only the required fields: %s", (bare) => {
  test("reads a lost answer back, and sends nothing more", async () => {
    const { rig, wire, rooms, onNextPosts } = await createChain({ bare });
    onNextPosts(loseAnswer);
    const order = await rig.place();
    expect([order.state, posts(wire).length, await rooms(), await rig.books(order)]).toEqual([
      "confirmed",
      1,
      1,
      CHARGED,
    ]);
  });

  test("retries 429, 5xx and lost calls with one key and one body", async () => {
    const { rig, wire, rooms, state, onNextPosts } = await createChain({ bare });
    state.readable = false;
    onNextPosts(
      () => ({ status: 429 }),
      () => ({ status: 500 }),
      loseRequest,
      loseAnswer,
    );
    const order = await rig.pass(await rig.place(), 4 * MINUTE, 4);
    expect([posts(wire).length, variants(posts(wire)), await rooms()]).toEqual([5, 1, 1]);

    state.readable = true;
    expect([(await rig.pass(order, MINUTE)).state, await rig.books(order)]).toEqual(["confirmed", CHARGED]);
  });

  test("waits while the supplier is itself unsure, then follows its outcome", async () => {
    const { rig, upstream, theirOrder, rooms } = await createChain({ bare });
    const order = await rig.place({ rateId: "sandbox-lookup-down" });
    expect([order.state, await rig.books(order)]).toEqual(["pending_reconciliation", ONLY_HELD]);

    await upstream.control.heal();
    await upstream.pass(await theirOrder(), HOUR);
    expect([(await rig.pass(order, MINUTE)).state, await rooms(), await rig.books(order)]).toEqual([
      "confirmed",
      1,
      CHARGED,
    ]);
  });

  test("takes a void by override as unknown, and leaves the order to a person", async () => {
    const { rig, upstream, theirOrder } = await createChain({ bare });
    const order = await rig.place({ rateId: "sandbox-lookup-down" });
    await upstream.act(await upstream.pass(await theirOrder(), MINUTE), { action: "void" });

    expect((await rig.pass(order, HOUR, 3)).state).toBe("pending_reconciliation");
    expect([await rig.openCases(order), await rig.books(order)]).toEqual([
      [{ cause: "booking_unknown", needsPerson: true }],
      ONLY_HELD,
    ]);
  });

  test.each([
    ["sandbox-ok", 18_400],
    ["sandbox-non-refundable", 0],
  ])("cancels %s once when the answer is lost, and refunds %i", async (rateId, refunded) => {
    const { rig, wire, rooms, amend, onNextPosts } = await createChain({ bare });
    const order = await rig.place({ rateId, maxCost: eur(16_000) });
    onNextPosts(loseAnswer);

    expect([(await amend(order, "cancel")).state, posts(wire).length, await rooms()]).toEqual(["cancelled", 2, 0]);
    expect((await rig.control.books()).totals.money.EUR?.refunded).toBe(refunded);
  });

  test("makes a change once when the answer is lost", async () => {
    const { rig, upstream, amend, onNextPosts } = await createChain({ bare });
    const order = await rig.place();
    onNextPosts(loseAnswer);
    await amend(order, "modify", { guest: { firstName: "New", lastName: "Name" } });

    expect(await rig.pass(order, MINUTE)).toMatchObject({ state: "confirmed", terms: { guest: { firstName: "New" } } });
    expect(await upstream.control.requests({ operation: "modify" })).toHaveLength(1);
  });
});

test.each([
  [400, "invalid_request"],
  [401, undefined],
  [403, undefined],
  [404, "not_found"],
  [413, undefined],
])("does not retry %i %s, and fails a checkout that was only turned away", async (status, code) => {
  const { rig, wire, onNextPosts } = await createChain();
  onNextPosts(() => ({ status, body: { code } }));
  const order = await rig.pass(await rig.place(), HOUR, 3);
  expect([order.state, posts(wire).length, await rig.books(order)]).toEqual(["voided", 1, NOTHING]);
});

test.each([
  [400, undefined],
  [404, "voucher_missing"],
  [422, undefined],
  [422, "something_new"],
])("reads back a booking that was made and then answered with %i %s", async (status, code) => {
  const { rig, wire, rooms, onNextPosts } = await createChain();
  onNextPosts((_, pass) => pass().then(() => ({ status, body: { code } })));
  const order = await rig.pass(await rig.place(), MINUTE);
  expect([order.state, posts(wire).length, await rooms()]).toEqual(["confirmed", 1, 1]);
  expect(await rig.books(order)).toEqual(CHARGED);
});

test("does not take a resend that was turned away as the first attempt's refusal", async () => {
  const { rig, state, rooms, onNextPosts } = await createChain();
  state.readable = false;
  onNextPosts(loseAnswer, () => ({ status: 401, body: { code: "unauthorised" } }));
  const order = await rig.pass(await rig.place(), HOUR, 3);
  expect([order.state, await rig.books(order)]).toEqual(["pending_reconciliation", ONLY_HELD]);

  state.readable = true;
  expect([(await rig.pass(order, HOUR)).state, await rooms(), await rig.books(order)]).toEqual([
    "confirmed",
    1,
    CHARGED,
  ]);
});

test.each([409, 408, 302])("neither retries %i nor takes it as a refusal", async (status) => {
  const { rig, wire, onNextPosts } = await createChain();
  onNextPosts(() => ({ status, body: { code: "idempotency_key_reused" } }));
  const order = await rig.pass(await rig.place(), HOUR, 3);

  expect([posts(wire).length, await rig.books(order)]).toEqual([1, ONLY_HELD]);
  expect(await rig.openCases(order)).toEqual([{ cause: "booking_unknown", needsPerson: true }]);
});

test.each([
  ["cancel", {}],
  ["modify", { remark: "Late arrival" }],
])("does not resend a %s that got 409, or call that a replay", async (action, body) => {
  const { rig, wire, amend, onNextPosts } = await createChain();
  const placed = await rig.place();
  onNextPosts(() => ({ status: 409, body: { code: "idempotency_key_reused" } }));
  const order = await amend(placed, action, body);
  expect(verdict(order, rig.engine.contextOf(order))).not.toContain("replay");

  await rig.pass(order, HOUR, 3);
  expect(posts(wire)).toHaveLength(2);
  expect(await rig.openCases(order)).toEqual([{ cause: "change_unknown", needsPerson: true }]);
});

test("does not take a fee that the supplier does not know itself as the whole price", async () => {
  const module = { ...createInn().module, cancel: () => ({ fee: null }) };
  const { rig, amend } = await createChain({ supplier: () => createModuleSupplier(module, { name: "inn" }) });
  const order = await amend(await rig.place(), "cancel");

  expect(await (await rig.request("GET", `/v1/bookings/${order.id}`)).json()).toMatchObject({
    state: "cancelled",
    cost: null,
  });
  expect(await rig.openCases(order)).toEqual([{ cause: "fee_unknown", needsPerson: true }]);
});

test("takes a 202 as neither booked nor refused", async () => {
  const { rig, rooms, onNextPosts } = await createChain();
  let settled = false;
  const accept = ({ body }, pass) =>
    settled ? pass() : { status: 202, body: { ...JSON.parse(body), id: "b1", state: "confirmed" } };
  // On a slow machine the pause before a resend is over before the order has parked.
  onNextPosts(...Array(10).fill(accept));
  const order = await rig.place();
  expect(await rig.books(order)).toEqual(ONLY_HELD);
  settled = true;
  expect([(await rig.pass(order, MINUTE)).state, await rooms()]).toEqual(["confirmed", 1]);
});

test.each([429, 503])("waits as long as a %i asks, if that is seconds", async (status) => {
  const { rig, onNextPosts } = await createChain();
  onNextPosts(() => ({ status, headers: { "retry-after": "5" } }));
  const order = await rig.pass(await rig.place(), 12_000, 4);
  const calls = await rig.db.prisma.call.findMany({ where: { step: "book" }, orderBy: { seq: "asc" } });
  expect(Number(calls[1]?.sentAt) - Number(calls[0]?.endedAt)).toBeGreaterThanOrEqual(5000);
  expect(order.state).toBe("confirmed");
});

test("goes on looking after a void, though it knows no check-in, and reports the booking that appears", async () => {
  const { rig, state, onNextPosts } = await createChain();
  state.readable = false;
  onNextPosts(loseAnswer, loseRequest);
  const order = await rig.pass(await rig.place(), MINUTE);
  await rig.act(order, { action: "void" }, { waitMs: 0 });
  await rig.parked(order.id);
  expect((await rig.pass(order, HOUR)).state).toBe("voided");

  state.readable = true;
  await rig.pass(order, 7 * HOUR);
  expect(await rig.openCases(order)).toEqual([{ cause: "booked_after_void", needsPerson: true }]);
});

test.each([
  [false, 18_400, []],
  [true, 0, [{ cause: "fee_unknown", needsPerson: true }]],
])("cancels what the supplier had already cancelled (fee hidden: %s)", async (bare, refunded, cases) => {
  const { rig, upstream, theirOrder, amend } = await createChain({ bare });
  const order = await rig.place();
  await upstream.act(await theirOrder(), { action: "cancel" });

  expect((await amend(order, "cancel")).state).toBe("cancelled");
  expect([(await rig.control.books()).totals.money.EUR?.refunded, await rig.openCases(order)]).toEqual([
    refunded,
    cases,
  ]);
});

test("sends a key that the API accepts, however long the engine's is", async () => {
  const { rig, supplier, rooms } = await createChain();
  const { booking } = (await rig.place()).seen;
  const context = { key: "K".repeat(300), maySend: () => true, signal: new AbortController().signal };

  expect(await supplier.operations.cancel?.(booking as never, context)).toMatchObject({ outcome: "succeeded" });
  expect(await rooms()).toBe(0);
});
