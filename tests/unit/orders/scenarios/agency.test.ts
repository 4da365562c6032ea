import { expect } from "vitest";
import { LONGER, SHORTER } from "../../../faults/search/happenings";
import { dispute, failCapture, failRefund, refundInDashboard } from "../../../faults/search/news";
import { DEPOSIT, settle } from "../../../faults/search/sales";
import { START } from "../../../faults/search/world";
import {
  answerCalls,
  books,
  checkout,
  checkoutWhere,
  DAYS,
  euros,
  HOURS,
  hotelCancels,
  isTwisted,
  neverArrives,
  outage,
  outageEnds,
  partner,
  passes,
  type Step,
  scenarios,
  shows,
  sold,
  staff,
  stay,
  supplierSets,
} from "./steps";

/** With a deposit, €60 is charged at once and €124 three days later. */

const card = { provider: "payments", unit: 1, paymentMethod: "pm_other" };
const bookedUnpaid = checkoutWhere("capture", isTwisted("refuse"));
const collect = { action: "collect", card } as const;
const eventsCome: Step = settle;

const furtherCaptureFails: Step = (run) => {
  failCapture(run, true, run.world.further.length);
};

const bookingFallsWhileResultAwaited: Step[] = [
  eventsCome,
  (run) => failCapture(run, true),
  eventsCome,
  partner(collect, ["authorise", "pending"]),
  (run) => void Object.assign(run.world, { events: [] }),
  supplierSets({ status: "pending" }),
];

/** The database goes back to the moment before this call, which went through with all that follows it. */
const isLostInRestore =
  (downtimeMs: number, call: Step = () => {}): Step =>
  (run) => {
    const backup = { order: run.order, replies: [...run.replies] };
    call(run);
    answerCalls(run);
    Object.assign(run, backup, { now: run.now + downtimeMs, restoredAt: run.now + downtimeMs });
  };

const restarts: Step = (run) => {
  run.tell({ type: "due", ownerGone: true });
  answerCalls(run);
};

scenarios({
  "news of a further payment is looked up, though a faster clock dated its last look-up later": [
    bookedUnpaid,
    partner(collect),
    partner({ action: "cancel" }),
    (run) => {
      run.now -= 20_000;
      failRefund(run, false, 1);
      answerCalls(run);
    },
    passes(HOURS),
    shows({ cases: ["refund_failed"] }),
  ],
  "and though that look-up is still on its way": [
    checkout,
    partner({ action: "cancel" }),
    (run) => {
      run.command({ action: "check" });
      answerCalls(run, "find_payment");
      const before = run.serve();
      run.now -= 20_000;
      failRefund(run, false);
      run.answer(before);
      answerCalls(run);
    },
    passes(HOURS),
    shows({ cases: ["refund_failed"] }),
  ],
  "a checkout that another card has paid for is not called uncharged while it is being given up": [
    bookedUnpaid,
    (run) => {
      run.command(collect, "partner");
      answerCalls(run, "capture");
      run.command({ action: "cancel" }, "partner");
      answerCalls(run, "quote_cancellation");
    },
    shows({ state: "pending_reconciliation", guestPays: 184, headline: /^Booked. Charged €184.00/ }),
  ],
  "a cheaper change sends nothing that has gone back in the provider's dashboard, though a further refund there failed":
    [
      checkout,
      (run) => {
        refundInDashboard(run, 0);
        refundInDashboard(run, 0);
        failRefund(run, false);
        answerCalls(run);
      },
      partner(SHORTER),
      shows({ guestPays: 84, checkOut: "2027-03-21", cases: ["refund_failed"] }),
    ],
  "a new card confirms the order, though the first hold cannot be released, and nothing more can be collected": [
    bookedUnpaid,
    outage("release"),
    partner(collect),
    passes(HOURS),
    shows({ state: "confirmed", guestPays: 184, headline: /^Booked, and charged/ }),
    staff({ action: "collect" }),
    outageEnds,
    passes(HOURS),
    shows({ answer: "not_allowed", cards: ["released", "captured"], cases: [] }),
  ],
  "a card that replaces the deposit's is kept for the balance": [
    sold(DEPOSIT),
    bookedUnpaid,
    (run) => {
      run.command(collect, "partner");
      expect(JSON.parse(run.pendingCall.request)).toMatchObject({ keepCard: true });
    },
  ],
  "naming the dates that it already has does not let a partner lower the price": [
    checkout,
    partner({ action: "modify", changes: { checkOut: "2027-03-22" }, price: euros(160) }),
    shows({ answer: "not_permitted", guestPays: 184 }),
  ],
  "a change is not said to be at the supplier while its top-up waits for the guest": [
    sold({ card: { ...card, returnUrl: "https://shop.example/return" } }),
    checkout,
    partner({ ...LONGER, card: { ...card, returnUrl: "https://shop.example/return" } }, ["authorise", "challenge"]),
    shows({ state: "modifying", headline: /^Booked. A change is under way. The top-up/ }),
  ],
  "a refused change leaves the top-up of the one before it to be charged": [
    checkout,
    (run) => {
      run.command(LONGER, "partner");
      answerCalls(run, "modify");
      run.tell({ type: "hint", about: "payment" });
      run.answer(run.serve());
    },
    partner({ action: "modify", changes: { remark: "after" } }, ["modify", "refuse"]),
    shows({ guestPays: 264, cases: [] }),
  ],
  "a balance is not charged while the provider shows a charge that the order does not account for": [
    sold(DEPOSIT),
    checkout,
    (run) =>
      run.tell({
        type: "flags",
        raise: [{ cause: "payment_differs", finding: "captured:pi_9", provider: "stripe", atRisk: euros(124) }],
      }),
    passes(7 * DAYS),
    shows({ guestPays: 60, cases: ["balance_unpaid", "payment_differs"] }),
  ],
  "a change that waits behind a balance does not hide that the hotel has cancelled": [
    sold(DEPOSIT),
    checkout,
    outage("capture"),
    passes(3 * DAYS),
    hotelCancels,
    partner({ action: "modify", changes: { remark: "after" } }),
    outageEnds,
    passes(HOURS),
    shows({ cards: ["captured", "released"], cases: ["paid_unbooked"] }),
  ],
  "a balance that a restore caught at its first call is not charged again once the key is forgotten": [
    sold(DEPOSIT),
    checkout,
    (run) => {
      run.wait();
      answerCalls(run, "create_payment");
    },
    isLostInRestore(30 * HOURS),
    restarts,
    passes(7 * DAYS),
    shows({ guestPays: 184, cases: ["balance_unpaid", "payment_differs"] }),
  ],
});

scenarios(
  {
    "a booking at a moved price is not made again after a restore, when the price has moved once more": [
      (run) => answerCalls(run.start(), "book"),
      isLostInRestore(1000, isTwisted("the price moves")),
      books({ cost: euros(180) }),
      supplierSets({ visibleAt: START + HOURS / 2 }),
      restarts,
      passes(HOURS),
      shows({ state: "confirmed", rooms: 1, cost: 170 }),
    ],
  },
  "replays",
);

const balanceIsPaid = [sold(DEPOSIT), checkout, eventsCome, passes(3 * DAYS), eventsCome];

scenarios(
  {
    "a balance whose capture fails is not owed after a free cancellation": [
      ...balanceIsPaid,
      furtherCaptureFails,
      partner({ action: "cancel" }),
      eventsCome,
      shows({ state: "cancelled", guestPays: 0, balance: 0, cases: [] }),
    ],
    "nor once the deposit was repaid by hand, and a dispute has taken a part of it too": [
      ...balanceIsPaid,
      eventsCome,
      partner({ action: "cancel" }),
      (run) => failRefund(run, true),
      eventsCome,
      staff({ action: "resolve", cause: "refund_failed", resolution: "handled_elsewhere" }),
      furtherCaptureFails,
      (run) => dispute(run, ["open", "lost"]),
      eventsCome,
      partner(collect),
      shows({ state: "cancelled", balance: 0, cards: ["captured", "released"] }),
    ],
    "nor is the part of it that was being refunded charged again": [
      ...balanceIsPaid,
      furtherCaptureFails,
      partner({ action: "refund", amount: euros(100) }),
      eventsCome,
      passes(2 * DAYS),
      eventsCome,
      shows({ guestPays: 84, cases: [] }),
    ],
    "a new card pays no more than the capture that failed, whatever has gone back on a top-up": [
      checkout,
      partner(LONGER),
      eventsCome,
      (run) => refundInDashboard(run, 1),
      (run) => failCapture(run, true),
      eventsCome,
      partner(collect),
      eventsCome,
      shows({ cards: ["released", "captured", "captured"], guestPays: 184 }),
    ],
    "a deposit whose capture is accepted is not called uncharged while a top-up waits": [
      sold(DEPOSIT),
      checkout,
      partner(LONGER, ["authorise", "pending"]),
      shows({ guestPays: 60, money: "Being charged" }),
    ],
    "a guest who has paid their share of a cancellation owes no more when a refunded capture fails": [
      ...balanceIsPaid,
      staff({ action: "cancel", refund: euros(150) }),
      eventsCome,
      furtherCaptureFails,
      eventsCome,
      shows({ state: "cancelled", balance: 0 }),
    ],
    "a balance that failed before the hotel cancelled leaves the whole deposit owed": [
      ...balanceIsPaid,
      furtherCaptureFails,
      eventsCome,
      hotelCancels,
      staff({ action: "check" }),
      partner({ action: "refund", amount: euros(50) }),
      eventsCome,
      shows({ state: "cancelled", cases: ["paid_unbooked"], atRisk: [10], losses: [] }),
    ],
    "a paid balance is told of while the deposit's second capture is stuck": [
      ...balanceIsPaid,
      (run) => failCapture(run, false),
      eventsCome,
      outage("find"),
      staff({ action: "retry" }),
      passes(HOURS),
      shows({
        headline: /^Booked, and charged a balance of €124.00. The checkout's own payment has not been captured/,
      }),
    ],
    "a failed deposit's hold has a case when all that is missing was lost in a dispute": [
      ...balanceIsPaid,
      staff({ action: "refund", amount: euros(100) }),
      eventsCome,
      (run) => {
        failCapture(run, false);
        dispute(run, ["open", "lost"], euros(50), 1);
        failRefund(run, false, 1);
      },
      eventsCome,
      shows({ card: "held", cases: ["hold_left", "dispute_lost"] }),
    ],
    "a hold that a balance's failed capture may have left is told of": [
      ...balanceIsPaid,
      furtherCaptureFails,
      eventsCome,
      shows({ headline: /If any of it remains, it lapses by itself/ }),
    ],
    "a new card whose capture fails too leaves the price to be collected": [
      bookedUnpaid,
      partner(collect),
      eventsCome,
      furtherCaptureFails,
      eventsCome,
      shows({ state: "confirmed", guestPays: 0, cases: ["capture_failed"] }),
      partner(collect),
      eventsCome,
      shows({ guestPays: 184, cases: [] }),
    ],
    "a booking is looked up before the stay, though a payment's result is still awaited": [
      checkout,
      passes(16 * DAYS),
      ...bookingFallsWhileResultAwaited,
      passes(DAYS),
      shows({ cases: expect.arrayContaining(["result_overdue", "booking_changed"]) }),
    ],
    "but that wait does not make it ask the supplier every few minutes": [
      checkout,
      ...bookingFallsWhileResultAwaited,
      staff({ action: "check" }),
      passes(2 * DAYS),
      shows({ cases: expect.arrayContaining(["result_overdue", "booking_changed"]) }),
      ({ order }) => expect(order.progress.counts.calls).toBeLessThan(20),
    ],
  },
  "look-up without a window",
  "card with results by event",
);

scenarios(
  {
    "a change's replayed answer does not hide what the supplier has altered since": [
      checkout,
      (run) => {
        run.command(LONGER, "partner");
        answerCalls(run, "modify");
        run.serve();
        supplierSets({ stay: stay("2027-03-21", "2027-03-22") })(run);
        neverArrives(run);
        answerCalls(run);
      },
      passes(HOURS),
      shows({ state: "confirmed", guestPays: 184, cases: expect.arrayContaining(["booking_changed"]) }),
    ],
  },
  "replays",
);
