import { expect, test, vi } from "vitest";
import { SAMPLE_CHECKOUT } from "../../../lib/orders/requests";
import { HOTELS, rateId } from "../../../lib/sandbox/catalogue";
import { createRig, HOUR, MINUTE, NOTHING, PAID_ONCE, type Rig } from "../../support/rig";

const LOOK_UP_DOWN = { rateId: "sandbox-lookup-down" };
const ASYNC = { prefer: "respond-async" };
const euros = (amount: number) => ({ amount, currency: "EUR" });

function amend(rig: Rig, { id }: { id: string }, action: string, body = {}) {
  return rig
    .request("POST", `/v1/hotels/bookings/${id}/${action}`, { body, headers: ASYNC })
    .then(() => rig.parked(id));
}

/** As a colleague would, in Stripe's own dashboard. */
async function captureElsewhere({ sandbox }: Rig, paymentId: string | undefined, amount: number) {
  const headers = { authorization: `Bearer ${sandbox.stripe.secretKey}` };
  const body = new URLSearchParams({ amount_to_capture: String(amount) });
  const response = await fetch(`${sandbox.stripe.baseUrl}/v1/payment_intents/${paymentId}/capture`, {
    method: "POST",
    headers,
    body,
  });
  expect(response.status).toBe(200);
}

test("a mistyped confirmation never cancels the stranger's room that it names", async () => {
  const rig = await createRig();
  const stranger = await rig.control.addBooking("STRANGER", rateId(HOTELS[6] as never, "2029-06-01", 3));
  const order = await rig.pass(await rig.place(LOOK_UP_DOWN), MINUTE);
  await rig.act(order, { action: "confirm", supplierReference: stranger.id });
  await amend(rig, order, "cancel");
  expect(await rig.control.requests({ operation: "cancel" })).toEqual([]);

  await rig.control.heal();
  expect((await rig.pass(order, MINUTE)).state).toBe("cancelled");
  expect(await rig.books(order)).toEqual({ ...PAID_ONCE, liveBookings: 0, refunds: 1 });
  expect((await rig.books({ reference: "STRANGER" })).liveBookings).toBe(1);
});

test("the fee that the supplier really charged counts, not the one that it quoted", async () => {
  const rig = await createRig();
  const order = await rig.place({ rateId: "sandbox-non-refundable" });
  await rig.control.setFault({ operation: "cancel", kind: "drop_request", times: 1 });
  await amend(rig, order, "cancel");
  await rig.control.cancelByHotel(order.reference);
  await rig.pass(order, MINUTE);

  expect((await rig.control.books()).totals.money.EUR).toMatchObject({ billed: 0, refunded: 18_400 });
});

test("a stuck refund does not hold up a cancellation, and is not sent twice because of it", async () => {
  const rig = await createRig();
  const order = await rig.place();
  await rig.control.setFault({ operation: "refund", kind: "stored_error_before", times: 1 });
  await rig.act(order, { action: "refund", amount: euros(1000) });

  expect((await amend(rig, order, "cancel")).state).toBe("cancelled");
  await rig.pass(order, 25 * HOUR, 3);
  expect(await rig.act(order, { action: "retry" })).toMatchObject({ ok: true });
  expect((await rig.control.books()).totals).toMatchObject({
    liveBookings: 0,
    refunds: 2,
    money: { EUR: { refunded: 18_400 } },
  });
});

test("a refund in doubt ends as failed when its key is forgotten and a dispute refuses it", async () => {
  const rig = await createRig();
  const order = await rig.place();
  await rig.control.setFault({ operation: "refund", kind: "stored_error_before", times: 1 });
  await rig.act(order, { action: "refund", amount: euros(1000) });
  await rig.control.dispute(order.reference);
  await rig.pass(order, 25 * HOUR, 3);

  await rig.act(order, { action: "retry" });
  expect((await rig.order(order.id)).progress).toMatchObject({ task: null, refunds: [{ status: "failed" }] });
  expect((await rig.openCases(order)).map(({ cause }) => cause).sort()).toEqual(["disputed"]);
  await rig.control.closeDispute(order.reference, "won");
  await rig.pass(order, 7 * HOUR);
  expect(await rig.openCases(order)).toEqual([{ cause: "refund_failed", needsPerson: true }]);
  expect(await rig.books(order)).toEqual(PAID_ONCE);
});

test("an order that was captured elsewhere with no booking can be voided and refunded", async () => {
  const rig = await createRig();
  const order = await rig.pass(await rig.place({ rateId: "sandbox-supplier-error" }), MINUTE);
  await captureElsewhere(rig, order.seen.payment?.id, 18_400);
  await rig.act(order, { action: "void" });
  expect(await rig.openCases(order)).toEqual([{ cause: "paid_unbooked", needsPerson: true }]);

  await rig.act(order, { action: "refund", amount: euros(18_400) });
  expect([(await rig.order(order.id)).state, await rig.books(order)]).toEqual([
    "voided",
    { ...NOTHING, captures: 1, refunds: 1 },
  ]);
});

test("a partial capture made elsewhere is not taken as full payment", async () => {
  const rig = await createRig();
  await rig.control.setFault({ operation: "capture", kind: "refuse", times: 1 });
  const order = await rig.place();
  await captureElsewhere(rig, order.seen.payment?.id, 5000);

  expect((await rig.act(order, { action: "check" })).message).toContain("€50.00");
  expect(await rig.openCases(order)).toEqual([{ cause: "charge_differs", needsPerson: true }]);
});

test("a price that has fallen does not fail the resend", async () => {
  const rig = await createRig({ visibilityMs: 0 });
  const order = await rig.place({ rateId: "sandbox-lost-request" });
  await rig.control.changeRate("sandbox-lost-request", { amount: 14_000 });
  expect([(await rig.pass(order, MINUTE)).state, await rig.books(order)]).toEqual(["confirmed", PAID_ONCE]);
});

test("a lost change of accents alone is not reported as made, and new dates bring their own free cancellation", async () => {
  const rig = await createRig({ visibilityMs: 0 });
  const order = await rig.place({ guest: { ...SAMPLE_CHECKOUT.guest, lastName: "Munoz" } });
  const moved = await amend(rig, order, "modify", { checkIn: "2029-06-01", checkOut: "2029-06-02" });
  expect(moved.agreed.booking?.freeCancellationUntil).toBe(Date.parse("2029-05-30"));

  await rig.control.setFault({ operation: "modify", kind: "drop_request", times: 1 });
  await amend(rig, order, "modify", { guest: { firstName: "Test", lastName: "Muñoz" } });
  expect((await rig.pass(order, MINUTE)).terms.guest.lastName).toBe("Munoz");
  expect(await rig.openCases(order)).toMatchObject([{ cause: "change_unknown" }]);
});

test("a booking whose intent lost its acknowledgement under a later write is still sent", async () => {
  const rig = await createRig();
  const query = rig.db.hot.query.bind(rig.db.hot) as (...given: unknown[]) => Promise<unknown>;
  let commits = 0;
  vi.spyOn(rig.db.hot, "query").mockImplementation((async (...given: [{ name?: string }]) => {
    const result = await query(...given);
    if (!given[0].name?.startsWith("commit") || ++commits !== 4) return result;
    await rig.engine.tell((await rig.db.prisma.order.findFirstOrThrow()).id, {
      type: "metadata",
      actor: { type: "system" },
      metadata: { a: "b" },
    });
    throw new Error("Connection terminated unexpectedly");
  }) as never);

  expect((await rig.book()).status).toBe(201);
  expect((await rig.control.books()).totals).toMatchObject(PAID_ONCE);
});

test("a refusal that arrives after its call was given up still settles the step", async () => {
  const rig = await createRig();
  await rig.control.setFault({ operation: "book", kind: "hang_before" });
  const { id } = await (await rig.book({ body: { rateId: "sandbox-sold-out-at-booking" }, headers: ASYNC })).json();
  await rig.control.waitForHeld();
  await (await rig.engine.tell(id, { type: "due", ownerGone: true }))?.parked;
  await rig.control.clearFaults();

  await expect.poll(async () => (await rig.order(id)).state).toBe("voided");
});

test("sending the checkout again after 3-D Secure finishes it, without waiting for an event", async () => {
  const rig = await createRig();
  const body = { paymentMethod: "pm_card_threeDSecure2Required", returnUrl: "https://shop.example/return" };
  const order = await rig.place(body, "k");
  expect((await rig.book({ key: "k", body })).status).toBe(202);
  await rig.control.authenticate(order.reference, true);

  expect((await rig.book({ key: "k", body })).status).toBe(201);
});

test.each(["find_payment", "book"] as const)(
  "sending it again waits for the result when Stripe's event came first, and %s is in flight",
  async (operation) => {
    const rig = await createRig();
    const body = { paymentMethod: "pm_card_threeDSecure2Required", returnUrl: "https://shop.example/return" };
    const order = await rig.place(body, "k");
    await rig.control.authenticate(order.reference, true);
    await rig.control.setFault({ operation, kind: "hang_before", times: 1 });
    await rig.engine.tell(order.id, { type: "hint", about: "payment" });
    await rig.control.waitForHeld();

    const told = vi.spyOn(rig.engine, "tell");
    const again = rig.book({ key: "k", body });
    await expect.poll(() => rig.db.prisma.keyAttempt.count()).toBe(1);
    await Promise.all(told.mock.results.map(({ value }) => value));
    await rig.control.releaseHeld();
    expect([(await again).status, await rig.books(order)]).toEqual([201, PAID_ONCE]);
  },
);

test("an order on account rechecks a delayed booking before it is charged, as one by card does", async () => {
  const rig = await createRig();
  await rig.db.prisma.partner.updateMany({ data: { mayUseAccount: true } });
  await rig.control.setFault({ operation: "book", kind: "hang_after" });
  const body = { settlement: "partner", paymentMethod: undefined };
  const { id, reference } = await (await rig.book({ body, headers: ASYNC })).json();
  await rig.control.waitForHeld();
  await rig.control.cancelByHotel(reference);
  // Past the call's deadline, but short of giving it up.
  await rig.pass({ id }, 24_000);
  await rig.control.clearFaults();

  expect((await rig.parked(id)).seen.payment?.status).toBe("held");
  expect(await rig.openCases({ id })).toEqual([{ cause: "booking_mismatch", needsPerson: true }]);
});

test("a booking's late answer verifies a confirmation under the hotel's own number, and is no duplicate", async () => {
  const rig = await createRig({ supplier: (one) => ({ ...one, operations: { ...one.operations, find: undefined } }) });
  await rig.control.setFault({ operation: "book", kind: "hang_after" });
  const { id } = await (await rig.book({ headers: ASYNC })).json();
  await rig.control.waitForHeld();
  await rig.pass({ id }, MINUTE);
  await rig.act({ id }, { action: "confirm", supplierReference: "HX-48213" });
  await rig.control.clearFaults();

  await expect.poll(async () => (await rig.order(id)).seen.booking?.attested).toBeUndefined();
  expect([await rig.openCases({ id }), (await rig.control.books()).totals]).toMatchObject([[], PAID_ONCE]);
});

test("a booking known only from a late answer is not charged until a look-up shows it", async () => {
  const rig = await createRig();
  await rig.control.setFault({ operation: "book", kind: "late", ms: HOUR });
  await rig.control.setFault({ operation: "book", kind: "hang_after" });
  await rig.control.setFault({ operation: "find", kind: "hang_before", times: 1 });
  const { id, reference } = await (await rig.book({ headers: ASYNC })).json();
  await rig.control.waitForHeld({ operation: "book" });
  await rig.engine.tell(id, { type: "due", ownerGone: true });
  await rig.control.waitForHeld({ operation: "find" });
  await rig.control.releaseHeld({ operation: "book" });
  await expect.poll(async () => (await rig.order(id)).seen.others).toHaveLength(1);
  await rig.control.clearFaults();
  await rig.parked(id);
  expect((await rig.books({ reference })).captures).toBe(0);

  await rig.pass({ id }, 2 * HOUR);
  expect(await rig.books({ reference })).toEqual(PAID_ONCE);
});

test("a card that is charged elsewhere after the guest paid another way opens a case", async () => {
  const rig = await createRig();
  await rig.control.setFault({ operation: "capture", kind: "refuse", times: 1 });
  await rig.control.setFault({ operation: "release", kind: "throttle", times: 1 });
  const order = await rig.place();
  await rig.act(order, { action: "resolve", cause: "booked_unpaid", resolution: "paid_elsewhere" });
  await captureElsewhere(rig, order.seen.payment?.id, 18_400);

  expect((await rig.pass(order, MINUTE)).state).toBe("confirmed");
  expect(await rig.openCases(order)).toEqual([{ cause: "paid_twice", needsPerson: true }]);
});
