import { expect } from "vitest";
import { offerFor } from "../../../../lib/orders/actions/index";
import { resolutionsFor } from "../../../../lib/orders/actions/resolve";
import type { Step as Call } from "../../../../lib/orders/calls";
import { dispute, endDispute, failCapture, failRefund } from "../../../faults/search/news";
import { copyOf, PRICE, STAY, type Twist } from "../../../faults/search/world";
import {
  answerCalls,
  checkNow,
  checkout,
  checkoutWhere,
  DAYS,
  euros,
  HOURS,
  hotelCancels,
  is,
  isTwisted,
  MINUTES,
  outage,
  outageEnds,
  partner,
  passes,
  type Step,
  scenarios,
  shows,
  staff,
} from "./steps";

/** Payments that the authorisation makes, at providers with no look-up. */

const inOrder: Step = (run) => {
  run.deliver(run.world.events);
  answerCalls(run);
};
const newestFirst: Step = (run) => {
  run.deliver(run.world.events.toReversed());
  answerCalls(run);
};
const neverCome: Step = (run) => void Object.assign(run.world, { events: [] });

const guestReturns =
  (twist?: Twist): Step =>
  (run) => {
    run.authenticate();
    run.answer(run.serve(twist));
    answerCalls(run);
  };

const challenged = checkoutWhere("authorise", isTwisted("challenge"));
const unanswered = (call: Call) => checkoutWhere(call, isTwisted("stored error after running"));
const captureFailed: Step[] = [
  checkout,
  (run) => failCapture(run, false),
  inOrder,
  shows({ cases: ["capture_failed"] }),
];
const accountFault = is({ outcome: "unsent", detail: "401", accountFault: true });
const faultLasts: Step = ({ world }) =>
  void Object.assign(world, { down: ["authorise", "authenticate", "release"], accountFault: "turned away" });

scenarios(
  {
    "a check during the price keeps the card for the authorisation, and no longer": [
      checkoutWhere("price", (run) => run.command({ action: "check" })),
      (run) => expect(run.order.progress.browserData).toBeUndefined(),
      shows({ state: "confirmed" }),
    ],
    "a capture's failure counts though it comes first, under an id of its own": [
      unanswered("capture"),
      (run) => failCapture(run, true),
      newestFirst,
      shows({ state: "pending_reconciliation", guestPays: 0, headline: /^(?!.*and charged)/ }),
    ],
    "and though a person saw it before either event came": [
      checkout,
      (run) => failCapture(run, true),
      passes(2 * DAYS),
      staff({ action: "resolve", cause: "result_overdue", resolution: "result_failed" }),
      newestFirst,
      shows({ guestPays: 0, cases: ["capture_failed"], headline: /^(?!.*and charged)/ }),
    ],
    "the same holds for a refund": [
      checkout,
      inOrder,
      staff({ action: "refund", amount: euros(10) }),
      (run) => failRefund(run, true),
      passes(2 * DAYS),
      staff({ action: "resolve", cause: "result_overdue", resolution: "result_failed" }),
      newestFirst,
      shows({ guestPays: 184, cases: ["refund_failed"], headline: /^(?!.*has been refunded)/ }),
    ],
    "a refund's failure counts though it comes first": [
      checkout,
      inOrder,
      staff({ action: "refund", amount: euros(100) }, ["refund", "stored error after running"]),
      (run) => failRefund(run, true),
      newestFirst,
      shows({ cases: ["refund_failed"], atRisk: [100], guestPays: 184 }),
    ],
    "of two alike refunds that fail, neither failure is lost to the other": [
      checkout,
      inOrder,
      staff({ action: "refund", amount: euros(50) }),
      inOrder,
      (run) => {
        failRefund(run, true);
        const late = run.world.events.splice(0);
        staff({ action: "refund", amount: euros(50) })(run);
        inOrder(run);
        run.deliver(late);
      },
      (run) => failRefund(run, false),
      inOrder,
      shows({ cases: ["refund_failed"], atRisk: [100], guestPays: 184 }),
    ],
    "a failure is not put down to an alike refund that may never have been made": [
      checkout,
      inOrder,
      staff({ action: "refund", amount: euros(50) }),
      inOrder,
      staff({ action: "refund", amount: euros(50) }, ["refund", "stored error"]),
      (run) => failRefund(run, true),
      inOrder,
      ({ order }) => expect(order.progress.refunds.map(({ status }) => status)).toEqual(["failed", "requested"]),
    ],
    "a refund of money that never came is no loss once it has failed too": [
      checkout,
      (run) => failCapture(run, true),
      neverCome,
      passes(2 * HOURS),
      staff({ action: "cancel" }),
      staff({ action: "resolve", cause: "result_overdue", resolution: "result_failed" }),
      staff({ action: "accept", cause: "charge_differs" }),
      shows({ losses: ["refund 184"] }),
      inOrder,
      shows({ state: "cancelled", guestPays: 0, losses: [] }),
    ],
    "a second capture that is stuck does not hold up a cancellation, and is never sent after it": [
      ...captureFailed,
      outage("capture"),
      staff({ action: "retry" }),
      partner({ action: "cancel" }),
      outageEnds,
      passes(HOURS),
      shows({ state: "cancelled", rooms: 0, guestPays: 0, cases: ["hold_left"], headline: /may still be on hold/ }),
    ],
    "nor after the hotel has cancelled": [
      ...captureFailed,
      outage("capture"),
      staff({ action: "retry" }),
      hotelCancels,
      checkNow,
      staff({ action: "accept", cause: "booking_cancelled" }),
      outageEnds,
      passes(HOURS),
      shows({ state: "cancelled", guestPays: 0 }),
    ],
    "a release that fails after a failed capture does not say that nothing is held": [
      ...captureFailed,
      staff({ action: "resolve", cause: "capture_failed", resolution: "written_off" }, ["release", "fails"]),
      inOrder,
      shows({ cases: [], card: "held", headline: /If any of it remains, it lapses by itself/ }),
    ],
    "when a void's release fails, a person is asked about the capture before it": [
      unanswered("capture"),
      neverCome,
      staff({ action: "void" }),
      inOrder,
      shows({ cases: ["void_blocked"], rooms: 1, headline: /may have charged the card/ }),
      ({ order, context }) =>
        expect(offerFor("resolve", order, context)).toMatchObject({ effect: expect.stringMatching(/the capture of/) }),
      staff({ action: "resolve", cause: "void_blocked", resolution: "result_succeeded" }),
      shows({ state: "confirmed", cases: [], headline: /charged €184.00 on a person's word/ }),
    ],
    "a bank that is slow after 3-D Secure is not taken for a guest who left": [
      challenged,
      guestReturns("pending"),
      passes(45 * MINUTES),
      shows({ cases: [], headline: /^Authorising the card/ }),
      passes(HOURS),
      // The hold has no id, so it could not be captured.
      ({ order }) => expect(resolutionsFor(order, "result_overdue")).toEqual(["result_failed"]),
    ],
    "a void after an unanswered second step waits for its release": [
      challenged,
      guestReturns("stored error after running"),
      staff({ action: "void" }, ["release", "ignored"]),
      neverCome,
      passes(2 * HOURS),
      shows({ card: "held", cases: ["result_overdue"] }),
    ],
    "a checkout that a fault in our account kept from starting ends with nothing to release": [
      checkoutWhere("authorise", faultLasts),
      passes(2 * HOURS),
      shows({ state: "voided", cases: [] }),
    ],
    "the same fault ends a second step, and drops what the browser gave": [
      challenged,
      (run) => run.authenticate(),
      accountFault,
      faultLasts,
      passes(2 * HOURS),
      shows({ state: "voiding" }),
      (run) => expect(run.order.progress.browserData).toBeUndefined(),
    ],
    "a second dispute of the whole charge is not taken for late news of the first": [
      checkout,
      (run) => dispute(run, ["open"], PRICE),
      (run) => endDispute(run, "won"),
      inOrder,
      passes(DAYS),
      (run) => dispute(run, ["open"], PRICE),
      inOrder,
      shows({ cases: ["disputed"] }),
    ],
    "nor is its end taken for the end of a first that has kept its id": [
      checkout,
      (run) => dispute(run, ["inquiry", "open"], PRICE),
      inOrder,
      (run) => dispute(run, ["open", "won"], PRICE),
      newestFirst,
      shows({ cases: ["disputed"] }),
    ],
    "a challenge that a restore brings back may have ended in a charge, which is a case": [
      challenged,
      (run) => {
        const lost = run.fork("the database is backed up");
        for (const step of [guestReturns(), inOrder, partner({ action: "cancel", refund: euros(10) }), inOrder])
          step(lost);
        Object.assign(run, { world: copyOf(lost.world), restoredAt: run.now });
      },
      passes(HOURS),
      inOrder,
      shows({
        state: "voided",
        guestPays: 174,
        cases: ["payment_differs"],
        headline: /^Voided\. The payment provider's/,
      }),
    ],
    "a refund that a restore lost is one refund, though its event comes before the repeated request": [
      checkout,
      inOrder,
      (run) => {
        const lost = run.fork("the database is backed up");
        staff({ action: "refund", amount: euros(10) })(lost);
        Object.assign(run, { world: copyOf(lost.world), restoredAt: run.now });
      },
      inOrder,
      staff({ action: "refund", amount: euros(10) }),
      shows({ guestPays: 174, cases: [], losses: ["refund 10"], headline: /once\. €10.00 has been refunded\.$/ }),
    ],
  },
  "look-up with a window",
  "card with results by event",
);

scenarios(
  {
    "an answer that comes after a takeover settles its step, since nothing else could": [
      checkoutWhere("capture", (run) => {
        const [pendingCall, answer] = [run.pendingCall, run.serve()];
        run.tell({ type: "due", ownerGone: true });
        run.tell({ type: "answered", pendingCall, answer });
      }),
      shows({ state: "confirmed", cases: [] }),
    ],
    "a booking that a person attested takes its stay from the supplier's first record": [
      checkoutWhere("book", (run) => {
        run.serve("late");
        run.answer({ outcome: "unknown", detail: "504", evidence: { target: "", status: 504 } });
      }),
      staff({ action: "confirm", supplierReference: "B0" }),
      passes(2 * HOURS),
      shows({ state: "confirmed", checkOut: STAY.checkOut }),
    ],
    "a person's word that a release did not go through is no proof that nothing is held": [
      unanswered("authorise"),
      passes(MINUTES),
      staff({ action: "void" }, ["release", "stored error"]),
      staff({ action: "resolve", cause: "void_blocked", resolution: "result_failed" }),
      shows({ state: "voided", card: "held", headline: /^Voided\. .*A hold may have been made, and was not released/ }),
    ],
  },
  "room by room",
  "card with no replay or look-up",
);

scenarios(
  {
    "a lapsed hold that a lost order left shows that it may have booked": [
      (run) => {
        const lost = run.fork();
        answerCalls(lost.start(), "capture");
        const now = lost.now + HOURS;
        Object.assign(run, { world: { ...lost.world, payment: "released" }, now, restoredAt: now - 1 });
        run.order = { ...run.order, createdAt: now };
      },
      checkout,
      shows({ state: "payment_failed", rooms: 1, cases: ["booking_lost"] }),
    ],
  },
  "no look-up",
  "card with a look-up by reference",
);
