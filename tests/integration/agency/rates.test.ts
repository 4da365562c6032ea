import { describe, expect, test } from "vitest";
import { createRig, HOUR, MINUTE } from "../../support/rig";
import { CARDS, DAY, euros, PROVIDERS, sell } from "./support";

const rate =
  (rateId: string, more = {}) =>
  () => ({ rateId, ...more });

test("a cost that moves within the limit is booked, and one beyond it gives the cost", async () => {
  const within = await sell("stripe", rate("sandbox-price-change"));
  await within.shows({ state: "confirmed", rooms: 1, charged: 210 });
  expect((await within.booking()).cost.amount).toBe(17_480);

  const beyond = await sell("stripe", rate("sandbox-price-jump"));
  await beyond.shows({ state: "voided", rooms: 0, charged: 0 });
  expect(await beyond.checkoutAgain()).toMatchObject({ code: "price_changed", currentCost: { amount: 24_320 } });
});

test.each([true, false])("a coupon takes the price below the cost only with max-cost (%s)", async (trustedMaxCost) => {
  const sale = await sell("stripe", () => ({ price: euros(100), maxCost: euros(160) }), { trustedMaxCost });
  await sale.shows(trustedMaxCost ? { rooms: 1, charged: 100 } : { state: "price_failed", rooms: 0, charged: 0 });
});

test("a rate is paid at the hotel or here, and never both or neither", async () => {
  const atHotel = { settlement: "hotel", paymentMethod: null };
  const sale = await sell("stripe", rate("sandbox-pay-at-hotel", atHotel));
  await sale.shows({ state: "confirmed", rooms: 1, charged: 0 });
  expect(await sale.booking()).toMatchObject({ settlement: "hotel", payments: [] });
  for (const body of [{ rateId: "sandbox-pay-at-hotel" }, atHotel])
    expect(await sale.rig.place(body)).toMatchObject({ state: "price_failed" });
  expect(await sale.cancel()).toMatchObject({ state: "cancelled", refunds: [] });
  await sale.shows({ rooms: 0 });
  expect((await sale.rig.control.books()).payments).toEqual([]);
});

describe.each(PROVIDERS)("at %s", (provider) => {
  test.each([
    ["sandbox-on-request", { state: "confirmed", rooms: 1, charged: 210 }],
    ["sandbox-on-request-declined", { state: "voided", rooms: 0, charged: 0 }],
  ])("%s is held until the hotel answers", async (rateId, end) => {
    const sale = await sell(provider, rate(rateId));
    await sale.shows({ state: "supplier_pending", held: 210, charged: 0 });
    await sale.pass(2 * MINUTE, 2);
    await sale.shows(end);
  });

  test("a request is a case only near the hold's end, and the partner can withdraw it", async () => {
    const sale = await sell(provider, rate("sandbox-on-request-unanswered"));
    await sale.pass(3 * DAY, 3);
    await sale.shows({ state: "supplier_pending", held: 210 });
    await sale.pass(3 * DAY + HOUR);
    await sale.shows({ held: 210, cases: ["request_overdue"] });
    expect(await sale.cancel()).toMatchObject({ status: 200, state: "voided" });
    await sale.shows({ rooms: 0, charged: 0 });
  });

  test("an abandoned 3-D Secure can be cancelled, or left to expire", async () => {
    const { challenged } = CARDS[provider];
    const cancelled = await sell(provider, () => challenged);
    expect(await cancelled.cancel()).toMatchObject({ status: 200, state: "voided" });
    expect(await cancelled.checkoutAgain()).toMatchObject({ code: "booking_voided" });

    const left = await sell(provider, (now) => ({ ...challenged, expiresAt: new Date(now + MINUTE).toISOString() }));
    await left.pass(MINUTE);
    await left.shows({ state: "voided", rooms: 0, charged: 0 });
  });
});

test("a checkout that is given up waits for its unknown booking, and cancels it without a charge", async () => {
  const sale = await sell("stripe", rate("sandbox-lookup-down"));
  const asked = { key: "give up", headers: { prefer: "respond-async" } };
  expect(await sale.cancel({}, asked)).toMatchObject({ status: 202 });
  await sale.rig.control.heal();
  await sale.pass(MINUTE);
  await sale.shows({ state: "cancelled", rooms: 0, charged: 0 });
  expect(await sale.cancel({}, asked)).toMatchObject({ status: 200, state: "cancelled" });
});

test.each([
  [{}, { status: 200 }, { state: "cancelled", rooms: 0, charged: 210, refunded: 0 }],
  [{ maxFee: euros(0) }, { code: "fee_too_high" }, { state: "confirmed", rooms: 1, charged: 210 }],
])("a non-refundable room that was booked meanwhile follows the fee rule (%j)", async (terms, answer, end) => {
  const rig = await createRig();
  await rig.control.setFault({ provider: "hotelbeds", operation: "book", kind: "hang_after" });
  const checkout = rig.book({ key: "slow", body: { rateId: "sandbox-non-refundable", price: euros(210) } });
  await rig.control.waitForHeld();
  const { id, reference } = await rig.db.prisma.order.findUniqueOrThrow({
    where: { reference: rig.referenceOf("slow") },
  });
  const cancel = (headers = {}) =>
    rig.request("POST", `/v1/hotels/bookings/${id}/cancel`, { key: "stop", body: terms, headers });
  await cancel({ prefer: "respond-async" });
  await rig.control.releaseHeld();

  expect((await checkout).status).toBe(201);
  const response = await cancel();
  expect({ ...(await response.json()), status: response.status }).toMatchObject(answer);
  const { totals } = await rig.control.books(reference);
  const { captured = 0, refunded = 0 } = totals.money.EUR ?? {};
  const { state } = await rig.parked(id);
  expect({ state, rooms: totals.liveBookings, charged: captured / 100, refunded }).toMatchObject(end);
});

test("an order that may have been booked outlives its expiry, and one proven unbooked is not booked again", async () => {
  const expiring = (rateId: string) => (now: number) => ({ rateId, expiresAt: new Date(now + 10_000).toISOString() });
  const booked = await sell("stripe", expiring("sandbox-lookup-down"));
  await booked.pass(MINUTE);
  await booked.rig.control.heal();
  await booked.pass(MINUTE);
  await booked.shows({ state: "confirmed", rooms: 1, charged: 210 });

  const lost = await sell("stripe", expiring("sandbox-lost-request"), { visibilityMs: MINUTE });
  await lost.pass(3 * MINUTE, 3);
  await lost.shows({ state: "voided", rooms: 0, charged: 0 });
});

test("one room of two can be dropped, for a lower price", async () => {
  const rooms = [{ rateId: "sandbox-ok" }, { rateId: "sandbox-non-refundable" }];
  const sale = await sell("stripe", () => ({ rateId: null, rooms, price: euros(420) }));
  expect(await sale.modify({ dropRoom: 0, price: euros(210) })).toMatchObject({ status: 200, cancelledRooms: 1 });
  expect(await sale.modify({ dropRoom: 1 })).toMatchObject({ code: "not_possible" });
  await sale.rig.act(sale.order, { action: "check" });
  await sale.shows({ state: "confirmed", charged: 420, refunded: 210 });
});
