import { describe, expect, test } from "vitest";
import { createClient } from "../../../lib/client/index";
import { verdict } from "../../../lib/orders/verdict";
import { HOUR, MINUTE } from "../../support/rig";
import { CARDS, DAY, euros, later, PROVIDERS, sell } from "./support";

const withDeposit =
  (card = {}) =>
  (now: number) => ({ ...card, deposit: euros(60), balanceDueAt: new Date(now + HOUR).toISOString() });

describe.each(PROVIDERS)("at %s", (provider) => {
  const cards = CARDS[provider];

  test("a balance is charged on its date, once, though every answer is lost, and refunds draw on it first", async () => {
    const sale = await sell(provider, withDeposit(), { mayRefund: true });
    await sale.shows({ state: "confirmed", charged: 60 });
    expect(await sale.booking()).toMatchObject({ deposit: euros(60), balance: euros(150) });

    for (const operation of ["authorise", "capture"])
      await sale.rig.control.setFault({ provider, operation, kind: "drop_response", times: 1 });
    await sale.pass(HOUR);
    await sale.pass(MINUTE, 3);
    await sale.pass(6 * DAY, 2);
    await sale.shows({ charged: 210, charges: 2 });
    const order = await sale.rig.order(sale.order.id);
    expect(verdict(order, sale.rig.engine.contextOf(order))).toBe(
      "Booked, and charged a deposit of €60.00 and a balance of €150.00.",
    );

    const { status, payments, refunds } = await sale.refund(170);
    expect(status).toBe(201);
    expect(refunds).toMatchObject([
      { paymentId: payments[1].id, amount: euros(150) },
      { paymentId: payments[0].id, amount: euros(20) },
    ]);
    expect(await sale.refund(41)).toMatchObject({ status: 422, code: "not_possible" });
    await sale.shows({ charged: 210, refunded: 170 });
  });

  test("a balance that fails is tried four times, needs a person in the end, and another card pays it", async () => {
    const sale = await sell(provider, withDeposit(cards.declinesLater));
    await sale.pass(HOUR);
    await sale.shows({ charged: 60, cases: ["balance_unpaid, automatic"] });
    await sale.pass(7 * DAY, 7);
    await sale.shows({ charged: 60, cases: ["balance_unpaid"] });
    expect((await sale.booking()).payments).toHaveLength(5);

    expect(await sale.collect(cards.declined)).toMatchObject({ status: 402, code: "payment_declined" });
    const rivals = await Promise.all([sale.collect(cards.good), sale.collect(cards.good)]);
    expect(rivals.map(({ status }) => status).sort()).toEqual([201, 422]);
    await sale.shows({ charged: 210, charges: 2 });
  });

  test("a refund before the balance leaves it due, and a free cancellation does not", async () => {
    const sale = await sell(provider, withDeposit(), { mayRefund: true });
    expect(await sale.refund(10)).toMatchObject({ balance: euros(150) });
    expect(await sale.cancel()).toMatchObject({ state: "cancelled", balance: euros(0) });
    await sale.pass(DAY);
    await sale.shows({ rooms: 0, charged: 60, refunded: 60 });
  });

  test("a fee beyond the deposit is charged only when someone asks", async () => {
    const sale = await sell(provider, withDeposit({ rateId: "sandbox-non-refundable" }));
    await sale.cancel();
    await sale.pass(DAY);
    await sale.shows({ state: "cancelled", charged: 60, refunded: 0, cases: ["balance_unpaid"] });
    expect(await sale.rig.act(sale.order, { action: "collect" })).toMatchObject({ ok: true });
    await sale.quiet();
    await sale.shows({ charged: 210 });
  });

  test("no balance is charged for a room that the hotel has cancelled unseen", async () => {
    const sale = await sell(provider, withDeposit());
    await sale.rig.control.cancelByHotel(sale.order.reference);
    await sale.pass(DAY, 2);
    await sale.shows({ charged: 60, cases: ["paid_unbooked"] });
  });

  test("a dearer change is topped up, a cheaper one refunded, and the terms are kept", async () => {
    const sale = await sell(provider);
    const { checkOut } = await sale.booking();
    const dearer = await sale.modify({ checkOut: later(checkOut, 1), price: euros(300) });
    expect(dearer).toMatchObject({ status: 200, price: euros(300), freeCancellationUntil: expect.any(String) });
    expect(dearer.payments).toMatchObject([{ amount: euros(210) }, { amount: euros(90), status: "captured" }]);
    await sale.shows({ charged: 300, charges: 2 });

    expect(await sale.modify({ remark: "Quiet room", price: euros(250) })).toMatchObject({ status: 403 });
    expect(await sale.modify({ checkOut: later(checkOut, -1), price: euros(50) })).toMatchObject({
      code: "price_changed",
      currentCost: euros(76),
    });
    expect(await sale.modify({ checkOut: later(checkOut, -1), price: euros(105) })).toMatchObject({ status: 200 });
    await sale.shows({ charged: 300, refunded: 195 });
    await sale.cancel();
    await sale.shows({ rooms: 0, charged: 300, refunded: 300 });
  });

  test("a top-up is released if its change is refused, and a declined one changes nothing", async () => {
    const sale = await sell(provider, () => ({ rateId: "sandbox-change-refused" }));
    const change = { checkOut: later((await sale.booking()).checkOut, 1), price: euros(300) };
    expect(await sale.modify({ ...change, ...cards.declined })).toMatchObject({ status: 402 });
    expect(await sale.modify(change)).toMatchObject({ status: 422 });
    await sale.shows({ state: "confirmed", charged: 210 });
    expect(await sale.booking()).toMatchObject({ price: euros(210), balance: euros(0) });
  });

  test("a new card can pass 3-D Secure", async () => {
    const sale = await sell(provider, withDeposit());
    expect(await sale.collect(cards.challenged, { key: "again" })).toMatchObject({ status: 202 });
    expect(await sale.post(`/v1/sandbox/bookings/${sale.order.id}/3ds`, { passes: true })).toMatchObject({
      status: 200,
    });
    expect(await sale.collect(cards.challenged, { key: "again" })).toMatchObject({ status: 201, balance: euros(0) });
    await sale.pass(DAY);
    await sale.shows({ charged: 210, charges: 2 });
  });

  test("a top-up that the guest has walked away from makes way for another change, or a cancellation", async () => {
    const sale = await sell(provider);
    const { checkOut } = await sale.booking();
    const dearer = (nights: number) => ({ checkOut: later(checkOut, nights), price: euros(210 + 90 * nights) });
    const challenged = (nights: number) =>
      sale.modify({ ...dearer(nights), ...cards.challenged }, { key: `${nights}` });
    expect(await challenged(1)).toMatchObject({ status: 202 });
    expect(await sale.modify({ remark: "Late" })).toMatchObject({ code: "invalid_state" });
    expect(await sale.modify(dearer(1))).toMatchObject({ status: 200, price: euros(300) });
    expect(await challenged(1)).toMatchObject({ code: "not_possible" });
    await sale.shows({ state: "confirmed", charged: 300, charges: 2 });

    expect(await challenged(2)).toMatchObject({ status: 202 });
    const quote = await sale.rig.request("GET", `/v1/hotels/bookings/${sale.order.id}/cancellation`);
    expect(await quote.json()).toEqual({ fee: euros(0), refund: euros(300) });
    expect(await sale.cancel()).toMatchObject({ status: 200, state: "cancelled" });
    expect(await challenged(2)).toMatchObject({ code: "not_possible" });
    await sale.pass(DAY);
    await sale.shows({ state: "cancelled", rooms: 0, charged: 300, refunded: 300 });
  });

  test("after a lapsed hold, a new card pays for the room", async () => {
    const sale = await sell(provider, () => ({ rateId: "sandbox-on-request-unanswered" }));
    await sale.rig.control.expireHold(sale.order.reference);
    // If the hotel's answer outran the provider's event, the capture would be tried and fail.
    await sale.quiet();
    await sale.post(`/v1/sandbox/bookings/${sale.order.id}/hotel-answer`, { confirms: true });
    await sale.pass(MINUTE, 2);
    expect(await sale.rig.openCases(sale.order)).toMatchObject([{ cause: "booked_unpaid" }]);
    expect(await sale.collect(cards.declined)).toMatchObject({ status: 402 });
    expect(await sale.collect(cards.good)).toMatchObject({ status: 201, state: "confirmed" });
    await sale.shows({ state: "confirmed", charged: 210, charges: 1 });
    expect(await sale.checkoutAgain()).toMatchObject({ state: "confirmed" });
  });
});

test("a new card makes good a deposit whose capture failed after it was accepted, and then pays the balance", async () => {
  const sale = await sell("adyen", withDeposit({ paymentMethod: "adyen_captureFails" }));
  expect(await sale.rig.openCases(sale.order)).toMatchObject([{ cause: "capture_failed" }]);
  expect(await sale.collect(CARDS.adyen.good)).toMatchObject({ status: 201, balance: euros(150) });
  await sale.shows({ charged: 60 });
  await sale.pass(HOUR);
  await sale.shows({ charged: 210, charges: 2 });
});

test("a refund needs the permission, and one that needs a second person is refused", async () => {
  expect(await (await sell("stripe")).refund(10)).toMatchObject({ status: 403, code: "not_permitted" });

  const sale = await sell("stripe", undefined, { mayRefund: true });
  await sale.rig.db.prisma.approvalThreshold.create({ data: { currency: "EUR", amount: 5000 } });
  expect(await sale.refund(30, { key: "one" })).toMatchObject({ status: 201 });
  expect(await sale.refund(30, { key: "one" })).toMatchObject({ status: 201 });
  expect(await sale.refund(30)).toMatchObject({ status: 403, code: "not_permitted" });
  await sale.shows({ state: "confirmed", rooms: 1, refunded: 30 });
});

test("the client gives a refund that is not permitted as refused, and an unset date takes no deposit", async () => {
  const { rig, order } = await sell("stripe", undefined, { mayRefund: false });
  const client = createClient({ baseUrl: rig.url, apiKey: rig.partner.apiKey });
  expect(await client.refund(order.id, { amount: euros(5) }, { key: "sorry" })).toMatchObject({
    outcome: "refused",
    problem: { code: "not_permitted" },
  });
  for (const balanceDueAt of ["0001-01-01T00:00:00Z", "1970-01-01", "9999-12-31T23:59:59-01:00"]) {
    const answer = await rig.book({ body: { deposit: euros(60), balanceDueAt } });
    expect(await answer.json()).toMatchObject({ status: 400, errors: [{ pointer: expect.stringMatching("DueAt") }] });
  }
});

test("a second cancellation is told that the first is still waiting", async () => {
  const sale = await sell("stripe", () => ({ rateId: "sandbox-lookup-down" }));
  expect(await sale.cancel({}, { headers: { prefer: "wait=0" } })).toMatchObject({ status: 202 });
  expect((await sale.cancel()).detail).toMatch("already being cancelled");
});

test("a dispute and a refund at the provider are found on a further payment", async () => {
  const sale = await sell("stripe", withDeposit(), { webhooks: true });
  await sale.pass(HOUR);
  const [, balance] = (await sale.booking()).payments;
  await sale.rig.control.refundInDashboard(balance.id, 1000);
  await sale.rig.control.dispute(balance.id, 5000);
  await expect
    .poll(sale.booking)
    .toMatchObject({ refunds: [{ paymentId: balance.id }], payment: { disputes: [{ amount: euros(50) }] } });
});
