import { expect, test } from "vitest";
import { fromStoredProgress, toStoredProgress } from "../../../lib/engine/store/progress";
import { owedToGuest } from "../../../lib/orders/balance";
import { decide } from "../../../lib/orders/decision/decide";
import type { Order } from "../../../lib/orders/order";
import { openingOf, SALES } from "../../faults/search/sales";
import { OPENINGS, search } from "../../faults/search/search";
import { PAYMENTS, SUPPLIERS } from "../../faults/search/world";
import { booking, contextOf, euros, order, payment, refund } from "../cases/orders";

const blank = order("confirmed", {});
const stored = (one: Order) => JSON.parse(JSON.stringify(toStoredProgress(one)));
/** An optional mark is the same whether it is false or absent, and a model booking has fields of its own. */
const plain = (value: unknown) =>
  JSON.stringify(value, (name, field) => {
    if (
      field === false ||
      field?.length === 0 ||
      ["visibleAt", "alteredAt", "cancelledByHotel", "confirmsAt"].includes(name)
    )
      return undefined;
    // An amendment is made from a running command and a seen booking, and needs none of their own fields.
    if (name === "amendment" && field)
      return [
        field.action,
        field.changes,
        field.refund,
        field.maxFee,
        field.mayRefund,
        field.returned,
        field.price,
        field.card,
        field.before.cost,
      ];
    return field?.constructor === Object ? Object.fromEntries(Object.entries(field).sort()) : field;
  });

test("every order that the decision makes, through any one fault, loads as it was saved", () => {
  let orders = 0;
  const checked: typeof decide = (...given) => {
    const change = decide(...given);
    if (change && plain(fromStoredProgress(change.order, stored(change.order))) !== plain(change.order))
      throw new Error(`\n${plain(fromStoredProgress(change.order, stored(change.order)))}\n${plain(change.order)}`);
    orders += 1;
    return change;
  };
  const stripe = { supplier: SUPPLIERS["look-up with a window"], payments: PAYMENTS.card };
  const others = { supplier: SUPPLIERS["room by room"], payments: PAYMENTS["card with results by event"] };
  for (const opening of ["checkout", "cancel", "modify"] as const) search(stripe, OPENINGS[opening], false, 1, checked);
  for (const opening of ["checkout", "a second capture"] as const) search(others, OPENINGS[opening], false, 1, checked);
  const models = { ...others, supplier: stripe.supplier };
  for (const sale of Object.values(SALES)) search(models, openingOf(sale), false, 0, checked);
  expect(orders).toBeGreaterThan(1000);
});

test("a task that 0.1.0 stored without its request takes the pending call's", () => {
  const call = { step: "book", key: "key" };
  const untried = { failedAttempts: 0, lastFailure: null, unknownOutcome: null, refusal: null };
  const task = { ...call, ...untried, startedAt: 0, notBefore: 0 };
  const request = '{"rateId":"sea-view"}';
  const pendingCall = { ...call, seq: 1, provider: "hotelbeds", request, at: 0, sendBy: 1, deadline: 2 };
  expect(upgraded("payment_authorised", { task, pendingCall }).progress.task?.request).toBe(request);
});

test.each([
  ["a later release's format", { format: 3 }],
  ["an amount that is text", { payment: { ...payment("held"), amount: "184.00" } }],
  ["a status that is not one", { booking: booking({ status: "gone" as never }) }],
])("progress with %s is not read", (_name, damage) => {
  expect(fromStoredProgress(blank, stored(blank))).not.toBeNull();
  expect(fromStoredProgress(blank, { ...stored(blank), ...damage })).toBeNull();
});

const paid = { payment: payment("captured"), booking: booking() };
const escalation = (finding: string) => ({ cause: "escalated", finding, provider: "hotelbeds", atRisk: euros(10) });

function upgraded(state: Order["state"], parts: object) {
  const first = { ...stored(order(state, paid)), ...parts, format: undefined };
  return fromStoredProgress({ ...blank, state }, first) as Order;
}

test.each([
  ["sound", "confirmed", {}, []],
  ["refunded in part", "confirmed", { refunds: [refund("succeeded")] }, []],
  [
    "cancelled for a fee",
    "cancelled",
    { booking: booking({ status: "cancelled", cost: euros(76) }), refunds: [refund("succeeded")] },
    [],
  ],
  ["written off", "confirmed", { payment: payment("released"), settledOutside: "written_off" }, []],
  [
    "captured in part, and resolved",
    "confirmed",
    { payment: payment("captured", { amount: euros(100) }), resolved: ["capture"] },
    [],
  ],
  [
    "disputed, and resolved",
    "confirmed",
    { payment: payment("captured", { disputed: true }), resolved: ["dispute"], disputes: [null] },
    [],
  ],
  ["owed a failed refund", "confirmed", { refunds: [refund("failed")] }, ["refund_failed"]],
  ["dearer than it was quoted", "confirmed", { booking: booking({ cost: euros(200) }) }, ["booking_changed"]],
  [
    "refunded in full at Stripe",
    "confirmed",
    { refunds: [refund("succeeded", { external: true, amount: euros(184) })] },
    ["refunded_elsewhere"],
  ],
  [
    "cancelled by the hotel, and repaid by hand",
    "confirmed",
    { booking: booking({ status: "cancelled", cost: euros(0) }), resolved: ["payment"] },
    ["booking_cancelled"],
  ],
  [
    "paid for, with a booking that the supplier has lost",
    "confirmed",
    {
      cases: [
        {
          ...escalation("payment"),
          cause: "paid_unbooked",
          id: "case_1",
          needsPerson: true,
          deadline: null,
          openedAt: 0,
        },
      ],
    },
    ["paid_unbooked"],
  ],
  [
    "in money troubles that were filed as escalations",
    "confirmed",
    {
      flags: ["paid_twice", "lost_booking", "capture", "cost:a", "fee:a", "cancellation_fee", "raised_1"].map(
        escalation,
      ),
    },
    ["paid_twice", "booking_lost", "charge_differs", "booking_changed", "fee_differs", "fee_unknown", "escalated"],
  ],
] as const)("an order that 0.1.0 left %s has the right cases", (_name, state, parts, causes) => {
  const change = decide(upgraded(state, parts), { type: "metadata", metadata: {} }, contextOf());
  expect(change?.order.progress.cases.map(({ cause }) => cause)).toEqual(causes);
});

test("a guest whom 0.1.0 saw pay twice is owed the card's payment", () => {
  expect(owedToGuest(upgraded("confirmed", { flags: [escalation("paid_twice")] }))).toEqual(euros(184));
});

test("a guest who was repaid by hand under 0.1.0 is not owed again once the cancellation is accepted", () => {
  const left = upgraded("confirmed", {
    booking: booking({ status: "cancelled", cost: euros(0) }),
    resolved: ["payment"],
  });
  const entry = { kind: "finding_accepted", actor: { type: "system" } } as const;
  const change = decide(left, { type: "accepted", findings: ["cancelled"], entry }, contextOf());
  expect([change?.order.state, change?.order.progress.cases]).toEqual(["cancelled", []]);
});
