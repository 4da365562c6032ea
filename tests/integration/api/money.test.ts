import { describe, expect, test } from "vitest";
import { createRig, HOUR, MINUTE, NOTHING, OSCAR, PAID_ONCE, type Rig } from "../../support/rig";

const eur = (amount: number) => ({ amount, currency: "EUR" });
const view = async (rig: Rig, { id }: { id: string }) => (await rig.request("GET", `/v1/bookings/${id}`)).json();
const refunded = async (rig: Rig) => (await rig.control.books()).totals.money.EUR?.refunded;

describe("3-D Secure", () => {
  const body = { paymentMethod: "pm_card_authenticationRequired", returnUrl: "https://shop.example/back" };

  test.each([
    [true, 201, PAID_ONCE],
    [false, 402, NOTHING],
  ])("books nothing until the guest is done (passes: %s)", async (passes, status, books) => {
    const rig = await createRig();
    const response = await rig.book({ key: "k", body });
    const booking = await response.json();
    const [{ clientSecret }] = (await rig.control.books()).payments;
    expect([response.status, booking.payment.clientSecret, await rig.books(booking)]).toEqual([
      202,
      clientSecret,
      NOTHING,
    ]);

    await rig.control.authenticate(booking.reference, passes);
    await rig.pass(booking, MINUTE);
    expect([(await rig.book({ key: "k", body })).status, await rig.books(booking)]).toEqual([status, books]);
    expect((await view(rig, booking)).payment).not.toHaveProperty("clientSecret");
  });

  test("ends after 30 minutes, and the guest can then no longer pay", async () => {
    const rig = await createRig();
    const order = await rig.place(body, "k");
    expect((await rig.pass(order, 25 * MINUTE, 5)).state).toBe("payment_action_required");
    await rig.pass(order, 6 * MINUTE);

    expect(await (await rig.book({ key: "k", body })).json()).toMatchObject({ code: "booking_voided" });
    await expect(rig.control.authenticate(order.reference, true)).rejects.toThrow();
    expect((await rig.control.books()).payments).toMatchObject([{ status: "canceled", holds: 0 }]);
  });

  test("is declined without a returnUrl", async () => {
    const rig = await createRig();
    expect((await rig.book({ body: { ...body, returnUrl: undefined } })).status).toBe(402);
    expect(await rig.control.books()).toMatchObject({ bookings: [], payments: [{ status: "canceled" }] });
  });
});

describe("partner settlement", () => {
  const body = { settlement: "partner", paymentMethod: undefined };

  test("needs an admin's permission", async () => {
    const rig = await createRig();
    expect(await (await rig.book({ body })).json()).toMatchObject({ errors: [{ pointer: "/settlement" }] });
    expect((await rig.control.books()).bookings).toEqual([]);
  });

  test("passes through the same states and refunds, with no call to the card provider", async () => {
    const rig = await createRig();
    await rig.db.prisma.partner.updateMany({ data: { mayUseAccount: true } });
    const states = async (order: { id: string }) => (await rig.history(order)).flatMap(({ toState }) => toState ?? []);
    const order = await rig.place(body);
    const path = await states(order);
    const cancelled = await rig.request("POST", `/v1/hotels/bookings/${order.id}/cancel`, { body: {} });

    expect((await cancelled.json()).refunds).toMatchObject([{ amount: eur(18_400), status: "succeeded" }]);
    expect(await rig.control.requests({ provider: "stripe" })).toEqual([]);
    expect((await rig.control.books()).bookings).toMatchObject([{ status: "cancelled" }]);
    expect(path).toEqual(await states(await rig.place()));
  });
});

describe("currencies", () => {
  async function trustedRig() {
    const rig = await createRig();
    await rig.db.prisma.partner.updateMany({ data: { trustedMaxCost: true } });
    return rig;
  }

  test.each([
    ["JPY", 30_001, 30_001],
    ["IDR", 150_000_000, 150_000_000],
    ["KWD", 61_250, 61_250],
    ["HUF", 7_200_050, 7_200_050],
    ["ISK", 27_001, 2_700_100],
    ["MGA", 90_000_100, 900_001],
  ])("%s %i is charged and refunded as %i of Stripe's units", async (currency, amount, atStripe) => {
    const rig = await trustedRig();
    const price = { amount, currency };
    const order = await rig.place({ price, maxCost: eur(15_200) });
    await rig.request("POST", `/v1/hotels/bookings/${order.id}/cancel`, { body: {} });
    await rig.engine.idle();

    expect((await rig.control.books()).totals.money[currency]).toMatchObject({
      captured: atStripe,
      refunded: atStripe,
    });
    expect(await view(rig, order)).toMatchObject({ price, refunds: [{ amount: price, status: "succeeded" }] });
  });

  test.each([
    ["KWD", 61_255],
    ["MGA", 90_000_150],
    ["UGX", 700_000],
    ["EUR", 1_000_000_000_000],
  ])("%s %i is refused instead of rounded", async (currency, amount) => {
    const rig = await trustedRig();
    const response = await rig.book({ body: { price: { amount, currency }, maxCost: eur(15_200) } });
    expect(await response.json()).toMatchObject({ status: 400, errors: [{ pointer: "/price" }] });
    expect(await rig.control.requests()).toEqual([]);
  });

  test.each([
    ["KWD", 61_250, 30_630],
    ["MGA", 90_000_100, 450_001],
  ])("a share of %s %i is one that Stripe can refund", async (currency, amount, atStripe) => {
    const rig = await trustedRig();
    const order = await rig.place({ price: { amount, currency }, maxCost: eur(15_200) });
    await rig.pass(order, Date.parse(order.seen.booking?.stay?.checkIn ?? "") - Date.now() - HOUR);
    await rig.request("POST", `/v1/hotels/bookings/${order.id}/cancel`, { body: {} });
    await rig.engine.idle();

    expect([(await rig.control.books()).totals.money[currency]?.refunded, await rig.openCases(order)]).toEqual([
      atStripe,
      [],
    ]);
  });

  test("a refund that Stripe cannot make exactly is refused before anything is cancelled", async () => {
    const rig = await trustedRig();
    const order = await rig.place({ price: { amount: 61_250, currency: "KWD" }, maxCost: eur(15_200) });
    const body = { refund: { amount: 1005, currency: "KWD" } };
    const response = await rig.request("POST", `/v1/hotels/bookings/${order.id}/cancel`, { body });

    expect(await response.json()).toMatchObject({ status: 400, errors: [{ pointer: "/refund" }] });
    expect(await rig.books(order)).toEqual(PAID_ONCE);
  });

  test("a supplier that bills in another currency needs maxCost", async () => {
    const rig = await trustedRig();
    const response = await rig.book({ body: { price: { amount: 30_000, currency: "JPY" } } });
    expect(await response.json()).toMatchObject({
      code: "currency_mismatch",
      detail: expect.stringContaining("maxCost"),
    });
  });
});

test("a hold's lapse is a deadline beforehand, is noticed with no event, and is never shown as paid", async () => {
  const rig = await createRig();
  const order = await rig.place({ rateId: "sandbox-lookup-down", paymentMethod: "pm_sandbox_shortHold" });
  const [{ holdExpiresAt }] = (await rig.control.books()).payments;
  const [{ deadline }] = order.progress.cases;
  expect([deadline?.kind, Math.abs((deadline?.at ?? 0) - (holdExpiresAt ?? 0)) < 1000]).toEqual(["hold_expiry", true]);

  await rig.pass(order, 7 * HOUR, 7);
  expect((await view(rig, order)).payment.status).toBe("released");
  await rig.control.heal();
  await rig.pass(order, HOUR);
  expect((await view(rig, order)).state).toBe("pending_reconciliation");
  expect([await rig.books(order), await rig.openCases(order)]).toEqual([
    { ...NOTHING, liveBookings: 1 },
    [{ cause: "booked_unpaid", needsPerson: true }],
  ]);
});

describe("a refund that fails later opens a case and is owed again", () => {
  test.each([
    ["while pending, with no event", "pm_sandbox_refundFails"],
    ["days after it succeeded", "pm_card_visa"],
  ])("%s", async (_, paymentMethod) => {
    const rig = await createRig();
    const order = await rig.place({ paymentMethod });
    await rig.act(order, { action: "refund", amount: eur(5000) });
    await rig.pass(order, 72 * HOUR, 3);
    if (paymentMethod === "pm_card_visa") {
      await rig.control.failRefund(order.reference);
      await (await rig.engine.tell(order.id, { type: "hint", about: "payment" }))?.parked;
    }
    expect(await view(rig, order)).toMatchObject({
      refunds: [{ status: "failed" }],
      payment: { refundable: eur(18_400) },
    });
    expect([await refunded(rig), await rig.openCases(order)]).toEqual([
      0,
      [{ cause: "refund_failed", needsPerson: true }],
    ]);

    await rig.act(order, { action: "refund", amount: eur(5000) });
    expect([await refunded(rig), await rig.openCases(order)]).toEqual([5000, []]);
  });
});

test("a capture that is refused after the booking leaves the price owed, as a case", async () => {
  const rig = await createRig();
  const order = await rig.pass(await rig.place({ paymentMethod: "pm_sandbox_captureRefused" }), HOUR, 3);
  expect(order.progress.cases).toMatchObject([{ cause: "booked_unpaid", atRisk: eur(18_400) }]);
  expect([(await view(rig, order)).payment.status, (await rig.books(order)).captures]).toEqual(["held", 0]);
});

describe("refund limits count other refunds", () => {
  const refund = (rig: Rig, order: { id: string }, amount: number, more = {}) =>
    rig.act(order, { action: "refund", amount: eur(amount) }, { seenVersion: undefined, ...more });

  test("so one of two at once is refused, and two deliberate equal ones both work", async () => {
    const rig = await createRig();
    const order = await rig.place();
    const rivals = await Promise.all([refund(rig, order, 11_000), refund(rig, order, 11_000, { staff: OSCAR })]);
    expect([rivals.map(({ ok }) => ok).sort(), await refunded(rig)]).toEqual([[false, true], 11_000]);

    const results = [await refund(rig, order, 11_000), await refund(rig, order, 1000), await refund(rig, order, 1000)];
    expect([results.map(({ ok }) => ok), await refunded(rig)]).toEqual([[false, true, true], 13_000]);
  });

  test("even one made in Stripe's dashboard, when a partner cancels", async () => {
    const rig = await createRig();
    const order = await rig.place();
    await rig.control.refundInDashboard(order.reference, 4000);
    await rig.request("POST", `/v1/hotels/bookings/${order.id}/cancel`, { body: {} });
    await rig.engine.idle();
    expect([await refunded(rig), await rig.openCases(order)]).toEqual([18_400, []]);
  });
});
