import { expect } from "vitest";
import { failRefund, refundInDashboard } from "../../../faults/search/news";
import {
  answerCalls,
  books,
  checkNow,
  checkout,
  checkoutWhere,
  DAYS,
  disputed,
  euros,
  HOURS,
  is,
  isDown,
  MINUTES,
  neverArrives,
  outage,
  outageEnds,
  passes,
  type Step,
  scenarios,
  shows,
  staff,
  supplierSets,
} from "./steps";

const toldToWaitADay = is({ outcome: "unsent", detail: "429", retryAfterMs: DAYS });

const refundUnread: Step[] = [
  checkout,
  outage("find_payment"),
  (run) => {
    refundInDashboard(run, 0);
    answerCalls(run);
  },
  passes(2 * HOURS),
  staff({ action: "resolve", cause: "look_up_failing", resolution: "handled_elsewhere" }),
];

scenarios({
  "with no window, booking again is off until the call's deadline, and not recommended for ten minutes more": [
    checkoutWhere("book", neverArrives),
    staff({ action: "retry" }),
    shows({ answer: "not_allowed", recommended: null, rooms: 0 }),
    passes(9 * MINUTES),
    shows({ recommended: null }),
    passes(2 * MINUTES),
    shows({ recommended: "retry", rooms: 0 }),
  ],
  "meanwhile Void is an override, which does not claim that there is no room": [
    checkoutWhere("book", neverArrives),
    staff({ action: "void" }),
    shows({ state: "voided", card: "released", headline: /may still have been booked/ }),
  ],
  "an outage of under an hour is ridden out": [
    checkoutWhere("book", isDown),
    passes(50 * MINUTES),
    outageEnds,
    passes(5 * MINUTES),
    shows({ state: "confirmed", cases: [] }),
  ],
  "after three days only a person starts the booking": [
    checkoutWhere("book", isDown),
    passes(3 * DAYS),
    outageEnds,
    passes(HOURS),
    shows({ rooms: 0, card: "held", cases: ["checkout_overdue"], recommended: "void" }),
    staff({ action: "retry" }),
    shows({ state: "confirmed", rooms: 1 }),
  ],
  "and only a person holds the card": [
    checkoutWhere("create_payment", isDown),
    passes(2 * HOURS),
    outageEnds,
    passes(HOURS),
    shows({ card: "new", cases: ["checkout_overdue"], recommended: "retry" }),
    staff({ action: "retry" }),
    shows({ state: "confirmed" }),
  ],
  "a booking that was made in time is still charged late": [
    checkoutWhere("capture", isDown),
    passes(3 * DAYS),
    outageEnds,
    passes(5 * MINUTES),
    shows({ state: "confirmed", cases: [] }),
  ],
  "a provider that asks for a day's pause is asked again within seconds": [
    checkoutWhere("capture", toldToWaitADay),
    passes(6000),
    shows({ state: "confirmed" }),
  ],
  "a refund that stays pending is a case after a week": [
    checkout,
    staff({ action: "refund", amount: euros(20) }, ["refund", "pending"]),
    books({ refundsHang: true }),
    passes(6 * DAYS),
    shows({ cases: [] }),
    passes(2 * DAYS),
    shows({ cases: ["refund_overdue"], atRisk: [20] }),
  ],
  "a dispute is a case on its event's word, while its look-up fails": [
    checkout,
    outage("find_payment"),
    disputed(50),
    shows({ cases: ["disputed"] }),
    passes(HOURS + MINUTES),
    shows({ cases: ["look_up_failing", "disputed"] }),
    outageEnds,
    passes(HOURS),
    shows({ cases: ["disputed"], atRisk: [50] }),
  ],
  "a dispute that was answered and is never decided is a case again": [
    checkout,
    disputed(50),
    staff({ action: "resolve", cause: "disputed", resolution: "handled_elsewhere" }),
    passes(121 * DAYS),
    shows({ cases: ["disputed"] }),
  ],
  "a supplier that cannot be asked before check-in is a case, until it answers": [
    checkout,
    outage("find"),
    passes(17 * DAYS),
    shows({ cases: ["look_up_failing"], headline: /has not confirmed this when asked/ }),
    outageEnds,
    checkNow,
    shows({ cases: [] }),
  ],
  "closing that case does not end the watch for a late booking": [
    checkoutWhere("book", (run) => {
      run.serve("late");
      neverArrives(run);
    }),
    outage("find"),
    staff({ action: "void" }),
    passes(2 * HOURS),
    staff({ action: "resolve", cause: "look_up_failing", resolution: "handled_elsewhere" }),
    passes(DAYS),
    shows({ state: "voided", rooms: 1, cases: [] }),
    outageEnds,
    passes(DAYS),
    shows({ cases: ["booked_after_void"] }),
  ],
  "but the stay does": [
    checkoutWhere("book", neverArrives),
    outage("find"),
    staff({ action: "void" }),
    passes(2 * HOURS),
    staff({ action: "resolve", cause: "look_up_failing", resolution: "handled_elsewhere" }),
    passes(21 * DAYS),
    ({ order }) => expect([order.dueAt, order.progress.cases]).toEqual([null, []]),
  ],
  "nor does that watch open the case again for a booking that the supplier does not show": [
    checkoutWhere("book", neverArrives),
    passes(HOURS),
    staff({ action: "retry" }),
    supplierSets({ visibleAt: Infinity }),
    passes(DAYS),
    staff({ action: "resolve", cause: "look_up_failing", resolution: "handled_elsewhere" }),
    passes(DAYS),
    shows({ state: "confirmed", cases: [] }),
    passes(21 * DAYS),
    ({ order }) => expect([order.dueAt, order.progress.cases]).toEqual([null, []]),
  ],
  "closing it does not lose what an event told of the payment": [
    ...refundUnread,
    passes(DAYS),
    shows({ cases: [] }),
    outageEnds,
    passes(DAYS),
    shows({ cases: ["refunded_elsewhere"] }),
  ],
  "nor does it excuse a later event, which may tell of money that the guest is owed": [
    ...refundUnread,
    passes(DAYS),
    (run) => {
      failRefund(run, false);
      answerCalls(run);
    },
    passes(2 * HOURS),
    shows({ cases: ["look_up_failing"] }),
    staff({ action: "resolve", cause: "look_up_failing", resolution: "handled_elsewhere" }),
    passes(DAYS),
    shows({ cases: [] }),
  ],
  "nor does it excuse the other provider": [
    ...refundUnread,
    outage("find_payment", "find"),
    passes(17 * DAYS),
    shows({ cases: ["look_up_failing"], headline: /supplier has not confirmed this when asked/i }),
  ],
  "a payment that can never be asked about is let go in the end": [
    ...refundUnread,
    passes(121 * DAYS),
    ({ order }) => expect([order.dueAt, order.progress.cases]).toEqual([null, []]),
  ],
  "a booking that its look-up no longer shows is a case too": [
    checkout,
    supplierSets({ visibleAt: Infinity }),
    passes(17 * DAYS),
    shows({ cases: ["look_up_failing"], headline: /^(?!Booked and charged)/ }),
    staff({ action: "resolve", cause: "look_up_failing", resolution: "booking_gone" }),
    checkNow,
    shows({ cases: ["paid_unbooked"], recommended: "refund" }),
  ],
  "a booking confirmed by phone is not cancelled blindly, and has a case on which to record its end": [
    checkoutWhere("book", neverArrives),
    staff({ action: "confirm", supplierReference: "H1" }),
    staff({ action: "cancel" }),
    shows({ answer: "refused", state: "confirmed", cases: ["look_up_failing"] }),
    staff({ action: "resolve", cause: "look_up_failing", resolution: "booking_gone" }),
    staff({ action: "refund", amount: euros(184) }),
    shows({ state: "cancelled", guestPays: 0, cases: [] }),
  ],
});

scenarios(
  {
    "with a window, an absent booking is sent once more by itself": [
      checkoutWhere("book", neverArrives),
      passes(2 * MINUTES),
      shows({ state: "confirmed", rooms: 1 }),
    ],
    "but not if absence is proved more than an hour after the request": [
      checkoutWhere("book", (run) => {
        outage("find")(run);
        neverArrives(run);
      }),
      passes(2 * HOURS),
      outageEnds,
      passes(10 * MINUTES),
      shows({ rooms: 0, cases: ["checkout_overdue"] }),
    ],
    "a booking that the supplier has lost is as good as cancelled": [
      checkout,
      supplierSets({ visibleAt: Infinity }),
      passes(17 * DAYS),
      outage("find"),
      checkNow,
      shows({ cases: ["paid_unbooked"] }),
      staff({ action: "refund", amount: euros(184) }),
      shows({ state: "cancelled", guestPays: 0 }),
    ],
  },
  "look-up with a window",
);
