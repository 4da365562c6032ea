import { expect, test } from "vitest";
import { recommend } from "../../../lib/features/orders/recommendation";
import type { Action } from "../../../lib/orders/actions/index";
import type { SupplierTraits } from "../../../lib/orders/calls";
import { causeOfFault } from "../../../lib/orders/differences";
import { CAUSES, type Cause } from "../../../lib/orders/order";
import type { State } from "../../../lib/orders/states";
import { FAULT_KINDS } from "../../../lib/orders/watch/watch";
import {
  booking,
  contextOf,
  euros,
  HOUR,
  lookUpResult,
  NOW,
  order,
  type Parts,
  payment,
  REFUSAL,
  refund,
  task,
  UNKNOWN_OUTCOME,
} from "./orders";

const PENDING = "pending_reconciliation";
const held = { payment: payment("held") };
const lapsed = { payment: payment("released") };
const paid = { payment: payment("captured"), booking: booking() };
const disputed = { payment: payment("captured", { disputed: true }) };
const unknown = { ...held, task: task("book", { unknownOutcome: UNKNOWN_OUTCOME }), lookUpResult: lookUpResult([]) };
const second = booking({ supplierReference: "1-2" });
const cancelled = booking({ status: "cancelled", cost: euros(0) });
const dearer = booking({ cost: euros(170) });
const lost = { id: "dp_1", amount: euros(50), status: "lost" as const, openedAt: NOW, evidenceDueAt: null };
const refundedInFull = [refund("succeeded", { external: true, amount: euros(184) })];
const justLost = task("book", { unknownOutcome: { ...UNKNOWN_OUTCOME, deadline: NOW - 60_000 } });
const failed = { ...paid, keep: 13_400, refunds: [refund("failed")] };

type Row = [Cause, string, Action | null, State, Parts, Partial<SupplierTraits>?];

const ROWS: Row[] = [
  ["booking_unknown", "inside the window", null, PENDING, unknown, { visibilityMs: 2 * HOUR }],
  ["booking_unknown", "proven absent", "retry", PENDING, unknown, { visibilityMs: 1000 }],
  ["booking_unknown", "absent with no window", "retry", PENDING, unknown],
  [
    "booking_unknown",
    "with no window, a minute after the call's deadline",
    null,
    PENDING,
    { ...unknown, task: justLost },
  ],
  ["booking_unknown", "absent with a lapsed hold", "void", PENDING, { ...unknown, ...lapsed }],
  [
    "booking_unknown",
    "a failed look-up",
    "check",
    PENDING,
    { ...unknown, lookUpResult: lookUpResult(null) },
    { visibilityMs: 1 },
  ],
  ["booking_unknown", "no look-up", "confirm", PENDING, { ...unknown, lookUpResult: null }, { canFind: false }],
  ["booking_unknown", "a supplier that replays", "retry", PENDING, unknown, { replayMs: 9 * HOUR }],
  [
    "payment_unknown",
    "an authorisation",
    "check",
    PENDING,
    { task: task("authorise", { unknownOutcome: UNKNOWN_OUTCOME }) },
  ],
  [
    "payment_unknown",
    "a capture",
    "retry",
    PENDING,
    { ...paid, ...held, task: task("capture", { unknownOutcome: UNKNOWN_OUTCOME }) },
  ],
  ["provider_unreachable", "any step", "retry", PENDING, { task: task("price") }],
  ["booked_unpaid", "still held", "retry", PENDING, { ...paid, ...held, task: task("capture", { refusal: REFUSAL }) }],
  ["request_overdue", "a supplier with a look-up", "check", "supplier_pending", { ...paid, task: null }],
  ["booked_unpaid", "a lapsed hold", "collect", PENDING, { ...paid, ...lapsed, task: task("capture") }],
  ["booking_mismatch", "another cost", "void", PENDING, { ...unknown, others: [booking({ cost: euros(999) })] }],
  [
    "booking_mismatch",
    "cancelled by the hotel",
    "void",
    PENDING,
    { ...held, booking: cancelled, task: task("capture") },
  ],
  ["duplicate_booking", "before payment", "confirm", PENDING, { ...unknown, others: [booking(), second] }],
  ["duplicate_booking", "after payment", "cancel_extra", "confirmed", { ...paid, others: [second] }],
  ["void_blocked", "a refusal", "resolve", "voiding", { ending: REFUSAL, task: task("cancel", { refusal: REFUSAL }) }],
  ["void_blocked", "a release", "retry", "voiding", { ...held, ending: REFUSAL, task: task("release") }],
  ["booked_after_void", "cancellable", "cancel_extra", "voided", { ...lapsed, others: [second] }],
  ["booked_after_void", "not cancellable", "resolve", "voided", { ...lapsed, others: [second] }, { canCancel: false }],
  ["paid_unbooked", "refundable", "refund", "confirmed", { ...paid, booking: cancelled }],
  [
    "change_unknown",
    "a modification",
    "resolve",
    PENDING,
    { ...paid, task: task("modify", { unknownOutcome: UNKNOWN_OUTCOME }) },
  ],
  ["refund_failed", "refundable", "refund", "confirmed", failed],
  ["refund_failed", "disputed since", "resolve", "confirmed", { ...failed, ...disputed }],
  ["disputed", "any", "resolve", "confirmed", { ...paid, ...disputed }],
  ["checkout_overdue", "an hour old", "retry", PENDING, { ...held, task: task("book") }],
  [
    "booking_mismatch",
    "dearer before the capture",
    "void",
    PENDING,
    { ...held, booking: dearer, task: task("capture") },
  ],
  ["booking_changed", "dearer", "accept", "confirmed", { ...paid, booking: dearer }],
  [
    "booking_changed",
    "no longer confirmed",
    "check",
    "confirmed",
    { ...paid, booking: booking({ status: "pending" }) },
  ],
  [
    "booking_cancelled",
    "already refunded",
    "accept",
    "confirmed",
    { ...paid, booking: cancelled, refunds: refundedInFull },
  ],
  ["refunded_elsewhere", "in full", "accept", "confirmed", { ...paid, refunds: refundedInFull }],
  ["refund_owed", "for a lost room", "refund", "confirmed", { ...paid, keep: 9200 }],
  [
    "charge_differs",
    "captured in part",
    "accept",
    "confirmed",
    { ...paid, payment: payment("captured", { amount: euros(100) }) },
  ],
  ["dispute_lost", "in part", "accept", "confirmed", { ...paid, payment: payment("captured", { disputes: [lost] }) }],
  [
    "fee_differs",
    "a fee nobody agreed to",
    "accept",
    "confirmed",
    { ...paid, others: [{ ...second, status: "cancelled" }] },
  ],
  ["fee_unknown", "any", "refund", "cancelled", { ...paid, booking: { ...cancelled, feeUnknown: true } }],
  ["hold_left", "after a void", "void", "voided", { ...held, ending: REFUSAL }],
  ["look_up_failing", "any", "check", "confirmed", paid],
  ["missing_at_supplier", "not asked since", "check", "confirmed", paid],
  ["status_differs", "not asked since", "check", "confirmed", paid],
  ["dates_differ", "asked since", "resolve", "confirmed", { ...paid, lookUpResult: lookUpResult([booking()]) }],
  ["crash_loop", "any", null, "confirmed", paid],
  ["engine_fault", "any", null, "confirmed", paid],
  ["account_fault", "any", null, "confirmed", paid],
  ["escalated", "a healthy order", "resolve", "confirmed", paid],
  ["probable_duplicate", "any", "resolve", "confirmed", paid],
];

test.each(ROWS)("%s, %s: recommends %s", (cause, _name, action, state, progress, supplier) => {
  expect(recommend(order(state, progress, [cause]), contextOf(supplier))).toMatchObject({ cause, action });
});

test("every other cause points at Resolve", () => {
  const watchedOnly: string[] = FAULT_KINDS.map(causeOfFault);
  const others = CAUSES.filter((cause) => !ROWS.some(([known]) => known === cause) && !watchedOnly.includes(cause));
  const actions = others.map((cause) => [cause, recommend(order("confirmed", paid, [cause]), contextOf())?.action]);
  expect(actions).toEqual(others.map((cause) => [cause, "resolve"]));
});

test("each recommendation names its choice, with the amount where money moves or is given up", () => {
  const titleOf = (cause: Cause, name: string) => {
    const [, , , state = "confirmed", parts = paid, supplier] =
      ROWS.find((row) => row[0] === cause && row[1] === name) ?? [];
    return recommend(order(state, parts, [cause]), contextOf(supplier))?.title;
  };
  expect(titleOf("booked_unpaid", "still held")).toBe("Capture €184.00");
  expect(titleOf("refund_failed", "refundable")).toBe("Refund €50.00");
  expect(titleOf("refund_failed", "disputed since")).toMatch(/^Pay the guest €[\d.]+ another way$/);
  expect(titleOf("void_blocked", "a refusal")).toMatch(/cancel the booking, or write off €/);
  expect(titleOf("billed_twice", "any")).toMatch(/to credit €[\d.]+, or write it off$/);
  for (const [cause, name] of [...ROWS, ...CAUSES.map((one) => [one, "any"] as const)])
    expect(titleOf(cause, name), cause).not.toMatch(/^(Resolve|Close the case|Refund|Accept)$/);
});

test("waiting says until when, and only an unproven absence is an override", () => {
  const stuck = order(PENDING, unknown, ["booking_unknown"]);
  expect(recommend(stuck, contextOf({ visibilityMs: 2 * HOUR }))?.until).toBe(NOW + HOUR);
  expect(recommend(stuck, contextOf({ visibilityMs: 1000 }))?.override).toBe(false);
  expect(recommend(stuck, contextOf())?.override).toBe(true);
});

test("what is still being tried automatically is left alone", () => {
  const trying = order(PENDING, { task: task("price") }, ["provider_unreachable"], false);
  expect(recommend(trying, contextOf())?.action).toBeNull();
});

test("an escalation comes after the case that it is about, and an order without a case has no recommendation", () => {
  expect(recommend(order("confirmed", failed, ["escalated", "refund_failed"]), contextOf())?.action).toBe("refund");
  expect(recommend(order("confirmed", paid), contextOf())).toBeNull();
});
