import { describe, expect, test } from "vitest";
import { HOTELS, rateId } from "../../../lib/sandbox/catalogue";
import { createRig, HOUR, MINUTE, NOTHING, PAID_ONCE, type RigOptions } from "../../support/rig";

const eur = (amount: number) => ({ amount, currency: "EUR" });
const NON_REFUNDABLE = { rateId: "sandbox-non-refundable" };
const UNDONE = { ...NOTHING, captures: 1, refunds: 1 };
const NEW_NAME = { guest: { firstName: "Zoë", lastName: "O'Neill" } };

async function booked(body = {}, options: RigOptions = {}) {
  const rig = await createRig(options);
  const order = await rig.place(body);
  const path = `/v1/hotels/bookings/${order.id}`;
  const post = (action: string, body = {}, more = {}) => rig.request("POST", `${path}/${action}`, { body, ...more });
  return {
    rig,
    order,
    post,
    answer: async (action: string, body = {}, more = {}) => (await post(action, body, more)).json(),
    quote: async () => (await rig.request("GET", `${path}/cancellation`)).json(),
    /** Sends it, and gives the order once it has gone as far as it can. */
    begin: (action: string, body = {}) =>
      post(action, body, { key: "k", headers: { prefer: "respond-async" } }).then(() => rig.parked(order.id)),
    money: () => rig.engine.idle().then(async () => (await rig.control.books()).totals.money.EUR),
    room: async () => (await rig.control.books()).bookings[0],
  };
}

describe("cancelling", () => {
  test.each([
    ["sandbox-ok", 0, 18_400],
    ["sandbox-non-refundable", 15_200, 0],
  ])("%s costs %i and refunds %i, as its quote said without cancelling", async (rateId, fee, refund) => {
    const { rig, order, quote, answer, money } = await booked({ rateId });
    expect([await quote(), await rig.books(order)]).toEqual([{ fee: eur(fee), refund: eur(refund) }, PAID_ONCE]);

    expect(await answer("cancel")).toMatchObject({ state: "cancelled", cost: eur(fee) });
    expect(await money()).toEqual({ held: 0, captured: 18_400, refunded: refund, billed: fee });
  });

  test("late refunds the price in the share that the supplier gives back", async () => {
    const tomorrow = new Date(Date.now() + 24 * HOUR).toISOString().slice(0, 10);
    const { answer, money } = await booked({ rateId: rateId(HOTELS[0], tomorrow, 2) });
    await answer("cancel");
    expect(await money()).toMatchObject({ billed: 7600, refunded: 9200 });
  });

  test("leaves the booking alone if the fee is over maxFee", async () => {
    const { rig, order, answer } = await booked(NON_REFUNDABLE);
    expect(await answer("cancel", { maxFee: eur(15_199) })).toMatchObject({ status: 422, code: "fee_too_high" });
    expect(await rig.books(order)).toEqual(PAID_ONCE);
    expect(await answer("cancel", { maxFee: eur(15_200) })).toMatchObject({ state: "cancelled" });
  });

  test("refunds what is asked, if it is no more than was paid and in its currency", async () => {
    const { rig, order, answer, money } = await booked(NON_REFUNDABLE, { mayRefund: true });
    expect(await answer("cancel", { refund: eur(18_401) })).toMatchObject({ code: "not_possible" });
    expect(await answer("cancel", { refund: { amount: 1, currency: "USD" } })).toMatchObject({
      code: "invalid_request",
    });
    expect(await rig.books(order)).toEqual(PAID_ONCE);

    await answer("cancel", { refund: eur(5000) });
    expect(await money()).toMatchObject({ refunded: 5000 });
  });

  test("counts an earlier refund towards its own", async () => {
    const { rig, order, answer, money } = await booked();
    await rig.act(order, { action: "refund", amount: eur(400) });
    expect((await answer("cancel")).refunds).toMatchObject([{ amount: eur(400) }, { amount: eur(18_000) }]);
    expect(await money()).toMatchObject({ refunded: 18_400 });
  });

  test("has one effect from repeats and from rival keys", async () => {
    const { rig, order, post, money } = await booked();
    const responses = await Promise.all(["a", "a", "b", "c"].map((key) => post("cancel", {}, { key })));
    const [first, repeat] = await Promise.all(responses.map((response) => response.text()));

    expect(repeat).toBe(first);
    expect(
      responses
        .slice(1)
        .map(({ status }) => status)
        .sort(),
    ).toEqual([200, 422, 422]);
    expect([(await money())?.refunded, await rig.books(order)]).toEqual([18_400, UNDONE]);
  });

  test.each([
    ["cancel", "drop_response", 1],
    ["cancel", "error_after", 1],
    ["cancel", "drop_request", 2],
    ["refund", "drop_response", 1],
    ["refund", "drop_request", 2],
  ] as const)("ends the same when %s suffers %s", async (operation, kind, sends) => {
    const { rig, order, begin, post, money } = await booked();
    await rig.control.setFault({ operation, kind, times: 1 });
    await rig.pass(await begin("cancel"), 4 * MINUTE, 4);

    expect((await post("cancel", {}, { key: "k" })).status).toBe(200);
    expect([(await money())?.refunded, await rig.books(order), await rig.openCases(order)]).toEqual([
      18_400,
      UNDONE,
      [],
    ]);
    expect(await rig.control.requests({ operation })).toHaveLength(sends);
  });

  test("refunds nothing while it is not known whether the room was given up", async () => {
    const { rig, order, begin } = await booked();
    await rig.control.setFault({ operation: "cancel", kind: "drop_request" });
    await rig.control.setFault({ operation: "find", kind: "down" });
    await rig.pass(await begin("cancel"), HOUR, 3);
    expect([await rig.books(order), await rig.openCases(order)]).toEqual([
      PAID_ONCE,
      [{ cause: "change_unknown", needsPerson: true }],
    ]);
  });

  test("quotes what the hotel has cancelled unseen, and gives no final answer while that cannot be checked", async () => {
    const { rig, order, quote } = await booked(NON_REFUNDABLE);
    await rig.control.cancelByHotel(order.reference);
    await rig.control.setFault({ operation: "find", kind: "down" });
    expect(await quote()).toMatchObject({ status: 503, code: "unavailable" });

    await rig.control.clearFaults();
    expect(await quote()).toEqual({ fee: eur(0), refund: eur(18_400) });
  });

  test("what the hotel has already cancelled still refunds the guest", async () => {
    const { rig, order, answer, money } = await booked(NON_REFUNDABLE);
    await rig.control.cancelByHotel(order.reference);
    expect(await answer("cancel")).toMatchObject({ state: "cancelled" });
    expect(await money()).toMatchObject({ billed: 0, refunded: 18_400 });
  });
});

describe("modifying", () => {
  test("changes guests, remark and dates at the supplier once, and charges nothing more", async () => {
    const { rig, order, answer, room, money } = await booked({ price: eur(25_000) });
    const checkOut = new Date(Date.parse((await room()).checkOut) + 24 * HOUR).toISOString().slice(0, 10);
    const changes = { ...NEW_NAME, remark: "Late arrival", checkOut };
    for (const _ of ["first", "replayed"]) {
      expect(await answer("modify", changes, { key: "k" })).toMatchObject({
        ...changes,
        price: eur(25_000),
        cost: eur(22_800),
      });
    }
    expect(await room()).toMatchObject({ modifications: 1, holder: { name: "ZOË" }, remark: "Late arrival", checkOut });
    expect([(await money())?.captured, await rig.books(order)]).toEqual([25_000, PAID_ONCE]);
  });

  test("is refused if it would cost more than the order allows", async () => {
    const { answer, room } = await booked();
    const checkOut = new Date(Date.parse((await room()).checkOut) + 24 * HOUR).toISOString().slice(0, 10);
    expect(await answer("modify", { checkOut })).toMatchObject({ status: 422, code: "price_changed" });
    expect(await room()).toMatchObject({ modifications: 0 });
  });

  test.each([
    ["drop_response", undefined, 1, "confirmed", []],
    ["drop_request", MINUTE, 0, "confirmed", []],
    ["drop_request", undefined, 0, "pending_reconciliation", [{ cause: "change_unknown", needsPerson: true }]],
  ] as const)("is never resent after %s (window: %s)", async (kind, visibilityMs, modifications, state, cases) => {
    const { rig, order, begin, room } = await booked({}, { visibilityMs });
    await rig.control.setFault({ operation: "modify", kind, times: 1 });
    const after = await rig.pass(await begin("modify", NEW_NAME), HOUR, 4);

    expect([after.state, after.terms.guest.firstName, await rig.openCases(order)]).toEqual([
      state,
      modifications ? "Zoë" : "Test",
      cases,
    ]);
    expect([(await room()).modifications, (await rig.control.requests({ operation: "modify" })).length]).toEqual([
      modifications,
      1,
    ]);
  });
});

test.each(["sandbox-sold-out", "sandbox-lookup-down"])(
  "an order that is not confirmed (%s) cannot be amended",
  async (rateId) => {
    const { rig, order, quote, answer } = await booked({ rateId });
    const before = await rig.books(order);
    const cancelled = order.state === "price_failed" ? [await answer("cancel")] : [];
    for (const problem of [await quote(), await answer("modify", NEW_NAME), ...cancelled]) {
      expect(problem).toMatchObject({ status: 422, code: "invalid_state", bookingId: order.id });
    }
    expect(await rig.books(order)).toEqual(before);
  },
);

test("several rooms reach the supplier with their guests and ages, and can be changed", async () => {
  const child = { firstName: "Cy", lastName: "Lee", age: 7 };
  const guests = [[{ firstName: "Al", lastName: "Lee", age: 41 }, child], [{ firstName: "Bo", lastName: "Ng" }]];
  const rooms = guests.map((guests) => ({ rateId: "sandbox-ok", guests }));
  const { room, answer, money } = await booked({ rateId: undefined, rooms, price: eur(36_000) });

  expect((await room()).rooms).toMatchObject([
    [
      { type: "AD", name: "Al" },
      { type: "CH", age: 7 },
    ],
    [{ type: "AD", surname: "Ng" }],
  ]);
  expect(await money()).toMatchObject({ captured: 36_000, billed: 30_400 });
  expect(await answer("modify", { rooms: [{ guests: [child] }] })).toMatchObject({ code: "invalid_request" });
  await answer("modify", { rooms: [{ guests: guests[0] }, { guests: [NEW_NAME.guest] }] });
  expect((await room()).rooms).toMatchObject([[{ name: "Al" }, { age: 7 }], [{ name: "Zoë" }]]);
});
