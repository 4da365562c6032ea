import { describe, expect, test } from "vitest";
import { decline } from "../../../lib/features/approvals/actions";
import { waitingApprovals } from "../../../lib/features/approvals/queries";
import { act } from "../../../lib/features/casework/act";
import { cancellationQuote } from "../../../lib/features/casework/action-checks";
import { escalate } from "../../../lib/features/casework/notes-handlers";
import { order as orderPage } from "../../../lib/features/orders/order-view";
import { ownership, snoozeCase, takeCase } from "../../../lib/features/queue/ownership";
import { queue } from "../../../lib/features/queue/views";
import type { Order } from "../../../lib/orders/order";
import { askedText } from "../../../lib/orders/stakes";
import { BOOKED_AND_HELD, HOUR, MINUTE, PAID_ONCE, type Rig } from "../../support/rig";
import { createDesk, placeAbsent, preview, refusal, skip, submit } from "../queue/support";
import { readAs } from "../support/desk";

const page = (rig: Rig, { id }: Order) => readAs(rig, "ops", orderPage, { id });
const rows = async (rig: Rig) => (await readAs(rig, "ops", queue, { tab: "all" })).rows;
const refunded = async (rig: Rig) => (await rig.control.books()).totals.money.EUR?.refunded;

async function form(rig: Rig, { id }: Order, values: object) {
  return { orderId: id, reason: "Testing", seenVersion: (await rig.order(id)).version, ...values };
}

const send = async (rig: Rig, order: Order, values: object) => submit(rig, "ops", act, await form(rig, order, values));

const captureRefused = async (rig: Rig) =>
  rig.pass(await rig.place({ paymentMethod: "pm_sandbox_captureRefused" }), MINUTE);

describe("a form that is refused and then corrected", () => {
  test.each(["refund", "cancel"])("goes through for the amount of a %s, on the version that it saw", async (action) => {
    const rig = await createDesk();
    const order = await rig.place();
    const seenVersion = order.version;
    expect(await send(rig, order, { action, amount: "185", seenVersion })).toMatchObject({
      ok: false,
      message: "At most €184.00 can be refunded.",
    });
    expect(await send(rig, order, { action, amount: "18.50", seenVersion })).toMatchObject({ ok: true });
    expect(await refunded(rig)).toBe(1850);
  });

  test("is given the version that its own refusal made, unless the check found news", async () => {
    const rig = await createDesk();
    const [order] = await placeAbsent(rig, 1);
    await rig.control.addBooking(order.reference, "sandbox-ok");
    const refused = await send(rig, order, { action: "confirm", supplierReference: "WRONG" });
    expect(refused).toMatchObject({ code: "refused", version: (await rig.order(order.id)).version });

    await rig.control.refundInDashboard(order.reference, 2000);
    const stopped = await send(rig, order, { action: "refund", amount: "10" });
    expect([stopped.message, stopped.version]).toEqual([expect.stringContaining("found news"), undefined]);
  });
});

describe("an action that comes to nothing says so", () => {
  test("a Retry that is refused again", async () => {
    const rig = await createDesk();
    const order = await captureRefused(rig);
    expect(await send(rig, order, { action: "retry" })).toMatchObject({
      code: "failed",
      message: expect.stringMatching(/^Retry did not succeed: the attempt to capture the payment was refused\./),
    });
    expect(await rig.books(order)).toEqual(BOOKED_AND_HELD);
  });

  test("a Retry that still cannot reach the provider", async () => {
    const rig = await createDesk();
    await rig.control.setFault({ operation: "capture", kind: "down" });
    const order = await rig.pass(await rig.place(), 6 * MINUTE, 6);
    expect((await send(rig, order, { action: "retry" })).message).toMatch(/^Retry has not settled it yet\./);
  });

  test.each([
    ["cancel", 0, /^The booking was cancelled, but the refund of €60.00 failed\./],
    ["refund", 1, /^The refund of €60.00 failed\./],
  ])("a %s whose refund is refused, which leaves its case to the same person", async (action, liveBookings, words) => {
    const rig = await createDesk();
    const order = await rig.place();
    await rig.control.setFault({ operation: "refund", kind: "refuse" });
    const result = await send(rig, order, { action, amount: "60" });
    expect(result).toMatchObject({ code: "failed", message: expect.stringMatching(words) });
    expect(await rig.books(order)).toEqual({ ...PAID_ONCE, liveBookings });
    expect(await rows(rig)).toMatchObject([{ cause: "refund_failed", owner: "ops" }]);
  });

  test("a Retry of a stuck refund that is then refused", async () => {
    const rig = await createDesk();
    const order = await rig.place();
    await rig.control.setFault({ operation: "refund", kind: "throttle" });
    await send(rig, order, { action: "refund", amount: "60" });
    await rig.pass(order, 6 * MINUTE, 6);
    await rig.control.clearFaults();
    await rig.control.setFault({ operation: "refund", kind: "refuse" });
    expect(await send(rig, order, { action: "retry" })).toMatchObject({
      code: "failed",
      message: expect.stringMatching(/^The refund of €60.00 failed\./),
    });
  });
});

describe("after a stored error, what is recommended gets further", () => {
  test.each(["capture", "authorise", "create_payment"] as const)("for %s", async (operation) => {
    const rig = await createDesk();
    await rig.control.setFault({ operation, kind: "stored_error_before" });
    const order = await rig.pass(await rig.place(), 10 * MINUTE, 10);
    await rig.control.clearFaults();
    const { recommendations, mayUseNewKey } = await page(rig, order);
    expect(recommendations[0]?.action).toBe("retry");
    expect(await send(rig, order, { action: "retry", newKey: mayUseNewKey })).toMatchObject({ ok: true });
    expect(await rig.books(order)).toEqual(PAID_ONCE);
  });

  test("for a refund, which must wait for its key to expire", async () => {
    const rig = await createDesk();
    const order = await rig.place();
    await rig.control.setFault({ operation: "refund", kind: "stored_error_before", times: 1 });
    await send(rig, order, { action: "refund", amount: "60" });
    await rig.pass(order, 10 * MINUTE, 5);
    expect((await page(rig, order)).recommendations[0]).toMatchObject({ action: null, until: expect.any(Number) });
    expect((await preview(rig)).groups).toMatchObject([{ group: "person" }]);
    expect(await send(rig, order, { action: "retry" })).toMatchObject({ code: "failed" });

    await rig.pass(order, 25 * HOUR);
    expect((await page(rig, order)).recommendations[0]?.action).toBe("retry");
    expect(await send(rig, order, { action: "retry" })).toMatchObject({ ok: true });
    expect(await refunded(rig)).toBe(6000);
  });
});

describe("an owner keeps the order when a Void fails", () => {
  test.each(["refuse", "down"] as const)("with a release that meets %s", async (kind) => {
    const rig = await createDesk();
    const [order] = await placeAbsent(rig, 1);
    await submit(rig, "admin", takeCase, { orderId: order.id, seenOwnerId: null });
    await rig.control.setFault({ operation: "release", kind });
    await send(rig, order, { action: "void" });
    await rig.pass(order, 6 * MINUTE, 6);
    expect(await rows(rig)).toMatchObject([{ cause: "void_blocked", owner: "admin" }]);
  });
});

test("a void with the look-up down does not say that there is no room", async () => {
  const rig = await createDesk();
  await rig.control.setFault({ operation: "book", kind: "error_after", times: 1 });
  await rig.control.setFault({ operation: "find", kind: "error_before" });
  const order = await rig.pass(await rig.place(), MINUTE);
  await send(rig, order, { action: "void" });
  expect(await rig.books(order)).toMatchObject({ liveBookings: 1, liveHolds: 0 });
  expect(await page(rig, order)).toMatchObject({
    room: { word: "Unknown", certain: false },
    verdict: expect.stringContaining("may still have been booked"),
  });
});

test("two unsent refunds are both at risk", async () => {
  const rig = await createDesk();
  const order = await rig.place();
  await rig.control.setFault({ operation: "refund", kind: "throttle" });
  for (const amount of ["60", "25"]) await send(rig, order, { action: "refund", amount });
  await rig.pass(order, 6 * MINUTE, 6);
  expect(await rows(rig)).toMatchObject([{ atRisk: { amount: 8500 } }]);
});

test("a waiting refund shows its own amount, apart from the running total", async () => {
  const rig = await createDesk();
  await rig.db.prisma.approvalThreshold.create({ data: { currency: "EUR", amount: 10_000 } });
  const order = await rig.place();
  for (const amount of ["60", "60"]) await send(rig, order, { action: "refund", amount });
  expect((await waitingApprovals(rig.db)).map(askedText)).toEqual(["€60.00 (€120.00 at stake in all)"]);
});

test("a declined request is shown with its reason, and to its requester on the queue, until they ask again", async () => {
  const rig = await createDesk();
  await rig.db.prisma.approvalThreshold.create({ data: { currency: "EUR", amount: 100 } });
  const order = await rig.place();
  const unmet = async (role: "ops" | "admin") => (await readAs(rig, role, queue, {})).unmet;
  const answer = async (role: "ops" | "admin") => {
    const [{ id }] = await waitingApprovals(rig.db);
    await submit(rig, role, decline, { orderId: order.id, approvalId: id, reason: "Too generous" });
  };
  await send(rig, order, { action: "refund", amount: "60" });
  await answer("admin");
  expect((await page(rig, order)).approvals).toMatchObject([
    { isOver: true, decliner: "admin", reason: "Too generous" },
  ]);
  expect([await unmet("ops"), await unmet("admin")]).toMatchObject([[{ orderId: order.id, action: "refund" }], []]);

  await send(rig, order, { action: "refund", amount: "30" });
  expect(await unmet("ops")).toEqual([]);
  await answer("ops");
  expect([(await page(rig, order)).approvals, await unmet("ops")]).toEqual([[], []]);
});

test("a call is dated between the order and now", async () => {
  const rig = await createDesk();
  const [order] = await placeAbsent(rig, 1);
  const calledAt = (at: number) =>
    form(rig, order, { action: "confirm", supplierReference: "H1", calledAt: new Date(at).toJSON() });
  expect([
    await refusal(rig, "ops", act, await calledAt(rig.engine.now() + HOUR)),
    await refusal(rig, "ops", act, await calledAt(order.createdAt - HOUR)),
  ]).toEqual([
    "“Time of the call” must not be in the future.",
    "“Time of the call” must not be before the order was placed.",
  ]);
  expect(await submit(rig, "ops", act, await calledAt(rig.engine.now()))).toMatchObject({ ok: true });
});

test("an order confirmed by phone is told how it can be cancelled", async () => {
  const rig = await createDesk();
  const [order] = await placeAbsent(rig, 1);
  await send(rig, order, { action: "confirm", supplierReference: "H1" });
  const quote = await readAs(rig, "ops", cancellationQuote, { id: order.id, supplierReference: "H1" });
  expect(quote).toEqual({ ok: true, fee: null, refund: null });
  expect(await send(rig, order, { action: "cancel", amount: "184" })).toMatchObject({ code: "refused" });
  expect((await page(rig, order)).recommendations[0]).toMatchObject({
    action: "resolve",
    why: expect.stringMatching(/do that on the call.*then Refund/),
  });
  await send(rig, order, { action: "resolve", cause: "look_up_failing", resolution: "booking_gone" });
  await send(rig, order, { action: "refund", amount: "184" });
  expect([(await rig.order(order.id)).state, await refunded(rig), await rows(rig)]).toEqual(["cancelled", 18_400, []]);
});

describe("a deadline that has passed", () => {
  const snooze = async (rig: Rig, order: Order) =>
    submit(rig, "ops", snoozeCase, await form(rig, order, { minutes: 1440 }));
  const urgently = (rig: Rig, { id }: Order) =>
    submit(rig, "support", escalate, { orderId: id, cause: "escalated", ticket: "T-1", urgent: true });
  const asleep = async (rig: Rig) => (await readAs(rig, "ops", queue, {})).counts.snoozed;

  test("does not keep a case from being snoozed, and the next one still ends the snooze", async () => {
    const rig = await createDesk();
    const [order] = await placeAbsent(rig, 1, { paymentMethod: "pm_sandbox_shortHold" });
    await urgently(rig, order);
    expect(await refusal(rig, "ops", snoozeCase, await form(rig, order, { minutes: 30 }))).toContain(
      "less than an hour",
    );
    await skip(rig, 20 * MINUTE);
    await snooze(rig, order);
    const snoozedUntil = Number(order.seen.payment?.holdExpiresAt) - HOUR;
    expect([await readAs(rig, "ops", ownership, order), await asleep(rig)]).toMatchObject([{ snoozedUntil }, 2]);
  });

  test("does not put back to sleep a case that it woke", async () => {
    const rig = await createDesk();
    const [order] = await placeAbsent(rig, 1);
    await snooze(rig, order);
    await urgently(rig, order);
    expect(await asleep(rig)).toBe(0);
    await rig.pass(order, 20 * MINUTE);
    expect(await asleep(rig)).toBe(0);
  });

  test("if it is a check-in that is over, ranks behind live deadlines", async () => {
    const rig = await createDesk();
    const past = await rig.place();
    await submit(rig, "support", escalate, { orderId: past.id, cause: "escalated", ticket: "T-1" });
    await rig.pass(past, Date.parse(`${past.agreed.booking?.stay?.checkIn}`) + 48 * HOUR - rig.engine.now());
    const [live] = await placeAbsent(rig, 1);
    expect(await rows(rig)).toMatchObject([{ order: { id: live.id } }, { order: { id: past.id }, deadline: null }]);
    await snooze(rig, past);
    expect(await asleep(rig)).toBe(1);
  });
});
