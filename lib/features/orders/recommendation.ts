import type { Action } from "../../orders/actions/index";
import { isOverride, offerFor } from "../../orders/actions/index";
import { repairsOf } from "../../orders/actions/repair";
import { isRaisedByPeople, resolutionsFor } from "../../orders/actions/resolve";
import { mayUseNewKey } from "../../orders/actions/retry";
import { owedToGuest } from "../../orders/balance";
import type { DecisionContext } from "../../orders/change";
import { isHalted, MOST_INTERRUPTIONS } from "../../orders/decision/interruptions";
import { unansweredCall } from "../../orders/decision/results";
import { REBOOK_FLOOR_MS } from "../../orders/decision/timing";
import { acceptable, causeOfFault, dueToGuest, ownFee } from "../../orders/differences";
import { LIKENESS_WORDS, type Original } from "../../orders/duplicates";
import { DAY_MS } from "../../orders/durations";
import {
  extraBookings,
  isBlockedByFee,
  isBooked,
  isBookingGone,
  isHeld,
  isProvenAbsent,
  isReplayable,
  partlyCancelled,
  providerFor,
  trustworthyFrom,
  unknownBookingOutcome,
} from "../../orders/knowledge";
import { formatMoney } from "../../orders/money";
import type { Cause, OpenCase, Order } from "../../orders/order";
import { furtherPaymentOf, furtherPayments, openPayment } from "../../orders/payments/payments";
import { balanceTries, nextBalanceTry } from "../../orders/payments/schedule";
import { isResting } from "../../orders/states";
import { findingOf } from "../../orders/watch/faults";
import type { Watch } from "../../orders/watch/watch";
import { PURPOSE_LABELS, providerLabel, RESOLUTION_LABELS } from "../../orders/wording";
import { remedyFor } from "./remedies";

/** The one thing to do next. The action's offer says what it does to the money and the room. */
export interface Recommendation {
  /** The case that it answers. */
  cause: Cause;
  /** Always one that is on offer. Null means wait, or do what `title` says somewhere else. */
  action: Action | null;
  /** What to do where no action does it, such as about a watched order's fault, with the amount. */
  title?: string;
  /** It quotes no guest and no provider's message, so every role may read it. */
  why: string;
  /** Taking it would go ahead on an unknown outcome. */
  override: boolean;
  /** When there will be more to go on. */
  until: number | null;
}

interface Advice {
  action: Action | null;
  title?: string;
  why: string;
  until?: number;
}

interface Situation {
  order: Order;
  context: DecisionContext;
  open: OpenCase;
  supplier: string;
  payments: string;
}

/** Best first. The first that is on offer is recommended. */
type Adviser = (situation: Situation) => Advice[];

const advise = (action: Action | null, why: string): Advice => ({ action, why });

const AUTOMATIC = advise(null, "Onceover is still trying by itself, and this will need a person only if that fails.");

function duplicateAdvice(original: Original | undefined): string {
  if (!original) return "Ask the guest whether they meant to book twice. If not, cancel one order first.";
  const whom = original.by === "stay" ? "guest" : "partner";
  return `The earlier order ${original.reference} has ${LIKENESS_WORDS[original.by]}. Ask the ${whom} whether they meant to book twice. If not, cancel one order, which closes this case.`;
}

/** Whether a Retry would only be given the same stored error, with no new key that is safe. */
export function meetsStoredError(order: Order, context: DecisionContext): boolean {
  const { task } = order.progress;
  if (!task?.lastFailure?.replayed || !task.unknownOutcome || task.step === "create_payment") return false;
  return !mayUseNewKey(order) && isReplayable(task, context);
}

function unknownBooking({ order, context, open, supplier }: Situation): Advice[] {
  const { lookUpResult } = order.seen;
  const { task } = order.progress;
  const unknownOutcome = unknownBookingOutcome(order);
  const from = unknownOutcome && trustworthyFrom(unknownOutcome.deadline, context);
  if (from && from >= context.now) {
    const why = `${supplier} can show a booking late, so "not found" means nothing yet. Onceover keeps looking.`;
    return [{ action: null, why, until: from }];
  }
  if (task && isReplayable(task, context) && !task.lastFailure?.replayed)
    return [open.needsPerson ? advise("retry", `${supplier} answers a repeat with the first result.`) : AUTOMATIC];
  const unpaid = advise("void", `${supplier} shows no booking, and the hold has lapsed, so one could not be paid for.`);
  if (isProvenAbsent(order, context))
    return [advise("retry", `${supplier} has no booking, and it is too late for one to appear.`), unpaid];
  const phone = "If it has the booking, confirm with the number that it gives. If not, void the order.";
  if (!context.supplier.canFind) return [advise("confirm", `${supplier} has no look-up, so phone it. ${phone}`)];
  if (unknownOutcome?.claimed)
    return [advise("check", `${supplier} says that it has a booking. If that does not show, phone it. ${phone}`)];
  if (!lookUpResult?.bookings || from)
    return [advise("check", `A failed look-up is not a "not found". If it keeps failing, phone ${supplier}. ${phone}`)];
  const floor = (unknownOutcome?.deadline ?? 0) + REBOOK_FLOOR_MS;
  if (context.now < floor) {
    const why = `${supplier} shows no booking yet, but the first attempt could still go through. Onceover keeps looking.`;
    return [{ action: null, why, until: floor }];
  }
  const why = `${supplier} shows no booking. How late it can show one is not known, so accepting that is your call.`;
  return [advise("retry", why), unpaid];
}

function mismatch({ order, supplier }: Situation): Advice[] {
  if (order.progress.task?.step === "book" && extraBookings(order).length > 0) {
    const why = `${supplier}'s booking is not the one that was ordered. Confirm it only if you accept the difference.`;
    return [advise("void", why)];
  }
  if (isBookingGone(order))
    return [advise("void", `${supplier} no longer has the booking, so the guest must not be charged.`)];
  if (!isBooked(order))
    return [advise("check", `Ask ${supplier} whether it will confirm the booking. If not, void the order.`)];
  return [advise("void", `${supplier} has changed the booking. Accept it only if the difference is bearable.`)];
}

function overdueCheckout({ order, context }: Situation): Advice[] {
  const voiding = advise(
    "void",
    "The guest has probably booked elsewhere by now. Retry only if they still want the room.",
  );
  if (context.now > order.createdAt + DAY_MS) return [voiding];
  return [
    advise("retry", "The guest has had no answer for over an hour. If they may have booked elsewhere, ask first."),
    voiding,
  ];
}

function changedBooking({ order, supplier }: Situation): Advice[] {
  if (!isBooked(order))
    return [advise("check", `Ask ${supplier} whether the booking stands. If it does not, cancel it.`)];
  const why = `Ask ${supplier} to put its record right, and the case closes by itself. If the change is to stand, accept it.`;
  const unfinished = `A cancellation was asked for, and some rooms still stand. Cancel again or, if ${supplier} refuses, have it cancel them.`;
  const isCutShort = order.progress.cancelCutShort && partlyCancelled(order);
  return [...(isCutShort ? [advise("cancel", unfinished)] : []), advise("accept", why), BY_HAND];
}

function owedMoney(why: string): Adviser {
  return ({ order }) => [
    ...(owedToGuest(order).amount > 0 || (order.state === "confirmed" && isBookingGone(order))
      ? [advise("refund", why)]
      : []),
    advise("accept", "There is no room, and a refund cannot be sent from here now."),
    advise("resolve", "The guest is owed money, but a refund cannot be sent from here. Record how it was paid."),
  ];
}

const IN_TURN = advise(null, "This can be accepted once the order's other difference is settled.");

const accepting =
  (why: string): Adviser =>
  ({ order, open }) => [advise("accept", why), ...(acceptable(order, open.cause).length > 0 ? [IN_TURN] : []), BY_HAND];

const COLLECTING = advise(null, "A new payment is under way, and the case closes by itself once it is charged.");
const SETTLE_OUTSIDE = advise(
  "resolve",
  "The card cannot be charged from here. Record another payment or a write-off, or cancel the room.",
);

function bookedUnpaid({ order }: Situation): Advice[] {
  if (openPayment(order)) return [COLLECTING];
  const other = order.progress.task?.refusal ? " If the capture is refused again, Collect charges another card." : "";
  if (isHeld(order)) return [advise("retry", `The room is booked and the money is still on hold.${other}`)];
  const why =
    "The hold has lapsed. Charge the card again, or get another from the guest. Failing that, void to cancel the room.";
  return [advise("collect", why), SETTLE_OUTSIDE];
}

function failedCapture({ order }: Situation): Advice[] {
  if (openPayment(order)) return [COLLECTING];
  return [
    advise("retry", "The room is booked and unpaid, and the hold may still stand."),
    advise("collect", "The room is booked and unpaid. Charge the card again, or get another from the guest."),
    SETTLE_OUTSIDE,
  ];
}

function unpaidBalance({ order, open, payments }: Situation): Advice[] {
  if (openPayment(order)) return [COLLECTING];
  const until = nextBalanceTry(order);
  if (!open.needsPerson && until !== null) {
    const why =
      "The balance could not be charged, and will be tried again. If the guest gives another card, Collect it now.";
    return [{ action: null, why, until }];
  }
  const outside = advise("resolve", "It cannot be charged from here now. Record another payment or a write-off.");
  if (order.state === "cancelled")
    return [
      advise(
        "collect",
        "The guest's share of the fee is more than they have paid. Collect it if your terms allow, or write it off.",
      ),
      outside,
    ];
  const mayBeLost = order.progress.scheduleStopped && !balanceTries(order).at(-1)?.ending;
  const why = mayBeLost
    ? `A restore may have lost a charge of the balance. Collect it only if ${payments}'s own dashboard shows none.`
    : "The balance has not been paid. Get another card from the guest, or cancel the room before that costs a fee.";
  return [advise("collect", why), outside];
}

function extraBooking({ order, supplier }: Situation): Advice[] {
  if (order.progress.task?.step === "book")
    return [advise("confirm", "Confirm the booking to keep. The other can then be cancelled from this page.")];
  const why = isBooked(order)
    ? "The guest needs only one booking, and the other will be billed unless it is cancelled."
    : "Nobody has paid for this booking, and it will be billed unless it is cancelled.";
  return [advise("cancel_extra", why), advise("resolve", `Cancel it with ${supplier} directly, then record that.`)];
}

function inTheirDashboard(provider: string): Advice {
  return advise(
    "resolve",
    `${provider} has no look-up. Find the payment in its own dashboard, and record what that shows.`,
  );
}

function withoutLookUp(order: Order, provider: string): Advice[] {
  if (unansweredCall(order)) return [inTheirDashboard(provider)];
  const why = `${provider} has not said whether it holds the money, and cannot be asked. Void releases any hold under our reference.`;
  return [advise("void", why)];
}

function stuckStep({ order, context, open }: Situation): Advice[] {
  const { task } = order.progress;
  if (!open.needsPerson) return [AUTOMATIC];
  const provider = providerLabel(open.provider);
  if (task && meetsStoredError(order, context)) {
    const why = `${provider} replays a stored error for this key, and under a new key the step could happen twice. Retry once the key has expired.`;
    return [{ action: null, why, until: task.startedAt + (providerFor(task.step, context).replayMs ?? 0) }];
  }
  if (task?.lastFailure?.replayed) {
    const isRekeyed = mayUseNewKey(order) || task.step === "create_payment";
    const then = isRekeyed
      ? "Retry uses a new one, which is safe for this step"
      : "That key is expiring or has expired";
    return [advise("retry", `${provider} stored an error under this step's key. ${then}.`)];
  }
  if (task?.unknownOutcome && order.seen.operations) return withoutLookUp(order, provider);
  if (task?.unknownOutcome && task.step !== "capture")
    return [advise("check", `Only ${provider} knows what happened, and its answer settles this.`)];
  return [advise("retry", `The step has not gone through at ${provider}, and repeating it is safe.`)];
}

/** The same advice, but it says which payment it is about, and that giving that up costs no room. */
function stuckPayment(situation: Situation): Advice[] {
  const { order, context } = situation;
  const { task } = order.progress;
  const payment = task && task.step !== "refund" ? furtherPaymentOf(order, task) : undefined;
  if (!payment) return stuckStep(situation);
  const about = `This is about the ${PURPOSE_LABELS[payment.purpose]} of ${formatMoney(payment.amount)}.`;
  const mayVoid =
    payment === openPayment(order) &&
    (isResting(order.state) || order.progress.amendment) &&
    offerFor("void", order, context).available;
  const giveUp = mayVoid ? " Void gives this payment up, and leaves the booking as it is." : "";
  return stuckStep(situation).map((one) => ({ ...one, why: `${about} ${one.why}${giveUp}` }));
}

function blockedVoid(situation: Situation): Advice[] {
  const { order, supplier } = situation;
  if (isBlockedByFee(order))
    return [advise("void", "Cancelling the room costs a fee, which nobody has agreed to yet.")];
  if (order.progress.voidStopped)
    return [
      advise(
        "void",
        "Cancelling the room costs a fee. Void again to bear it, or Retry to keep the room and charge the guest.",
      ),
    ];
  const refused = unansweredCall(order)
    ? inTheirDashboard(situation.payments)
    : advise("resolve", `${supplier} refused to cancel. Settle it with them, then record how.`);
  return [...(order.progress.task?.refusal ? [refused] : []), ...stuckStep(situation)];
}

function unknownFee({ order, supplier }: Situation): Advice[] {
  const first = ownFee(order) ? `${supplier} has now given its fee` : `Ask ${supplier} for its fee`;
  const nothingDue = advise("resolve", `${first}. If nothing is due to the guest, record that.`);
  if (ownFee(order) && dueToGuest(order).amount === 0) return [nothingDue];
  return [advise("refund", `${first}. Refund the guest their share.`), nothingDue];
}

function reportedByComparison({ order, context, open, supplier }: Situation): Advice[] {
  const isUnasked = context.supplier.canFind && (order.seen.lookUpResult?.at ?? 0) < open.openedAt;
  return [...(isUnasked ? [advise("check", `${supplier}'s own record of the booking may explain it.`)] : []), BY_HAND];
}

const ADVISERS: Partial<Record<Cause, Adviser>> = {
  booking_unknown: unknownBooking,
  payment_unknown: stuckPayment,
  provider_unreachable: stuckPayment,
  account_fault: ({ open }) => [
    advise(
      null,
      `Mend our account or key at ${providerLabel(open.provider)}: the timeline has its answer. Onceover keeps trying, and goes on by itself.`,
    ),
  ],
  result_overdue: ({ payments }) => [
    advise(
      "resolve",
      `Check that ${payments}'s webhook reaches us: a late event closes this. Or find the payment in its own dashboard, and record what that shows.`,
    ),
  ],
  capture_failed: failedCapture,
  booked_unpaid: bookedUnpaid,
  balance_unpaid: unpaidBalance,
  request_overdue: ({ supplier }) => [
    advise(
      "confirm",
      `${supplier} has no look-up, so ask it. If it has confirmed the room, say so. If not, void the order.`,
    ),
    advise(
      "check",
      `Ask ${supplier} for an answer. If none is coming, void the order while the guest can still book elsewhere.`,
    ),
  ],
  booking_mismatch: mismatch,
  duplicate_booking: extraBooking,
  booked_after_void: extraBooking,
  void_blocked: blockedVoid,
  checkout_overdue: overdueCheckout,
  booking_changed: changedBooking,
  booking_cancelled: accepting("The order still says that it is confirmed."),
  paid_unbooked: (situation) => {
    const isBilled = situation.order.state === "confirmed" && (ownFee(situation.order)?.amount ?? 0) > 0;
    const fee = ` Ask ${situation.supplier} why it bills a fee: a refund beyond the guest's share is our loss.`;
    return owedMoney(`The guest has paid and has no room.${isBilled ? fee : ""}`)(situation);
  },
  paid_twice: owedMoney("The guest paid another way, and the card was charged too."),
  refund_owed: owedMoney("The guest has paid for more than they will get."),
  change_unknown: ({ open, supplier }) => [
    open.needsPerson
      ? advise("resolve", `Ask ${supplier} whether it made the change, then record its answer.`)
      : AUTOMATIC,
  ],
  refund_failed: owedMoney("The guest is still owed money. A new refund replaces the one that failed."),
  refund_overdue: ({ payments }) => [
    advise(
      "resolve",
      `Ask ${payments} why the refund is still pending: the account may lack the funds. Do not send another.`,
    ),
  ],
  refunded_elsewhere: accepting(
    "What the guest has paid no longer covers the supplier's bill. Cancel a room that they will not use, or accept the loss.",
  ),
  charge_differs: accepting("Less was charged than the price. Collect the rest another way if you can."),
  hold_left: ({ order }) => [
    advise(
      "void",
      furtherPayments(order).length > 0
        ? "A payment that the order has no use for is still held. Releasing it leaves the booking as it is."
        : "The order has ended, and the guest's money is still held.",
    ),
  ],
  fee_differs: accepting("Take the fee up with the supplier. If it stands, accept it."),
  fee_waived: accepting(
    "If the lower fee stands, accept it. If the guest has had the difference another way, use Resolve.",
  ),
  fee_unknown: unknownFee,
  booking_lost: ({ supplier }) => [
    advise("resolve", `Ask ${supplier} whether it has a booking under this order's reference, and have it cancelled.`),
  ],
  disputed: ({ payments }) => [
    advise(
      "resolve",
      `Answer the dispute in ${payments}'s dashboard, then record that. Onceover follows it to its end.`,
    ),
  ],
  dispute_lost: accepting(
    "The card's issuer has decided. Cancel a room that the guest will not use, and accept the loss.",
  ),
  look_up_failing: ({ order, open, supplier }) => [
    ...(order.seen.booking?.attested && order.progress.hints.booking !== undefined
      ? [
          advise(
            "resolve",
            `${supplier} does not show this booking, so phone it and record its answer. To cancel, do that on the call, choose “${RESOLUTION_LABELS.booking_gone}”, then Refund.`,
          ),
        ]
      : []),
    advise(
      "check",
      `Onceover keeps asking. If ${providerLabel(open.provider)} still cannot say, phone it and record its answer with Resolve.`,
    ),
  ],
  crash_loop: () => [HALTED],
  engine_fault: () => [
    advise(
      null,
      "This is a fault in Onceover. Give the order's reference to whoever runs it. It is tried again each minute.",
    ),
  ],
  missing_at_supplier: reportedByComparison,
  status_differs: reportedByComparison,
  dates_differ: reportedByComparison,
  escalated: () => [advise("resolve", "Support asked for a person to look. Close this once they have their answer.")],
  probable_duplicate: ({ order: { progress } }) => [advise("resolve", duplicateAdvice(progress.duplicateOf))],
};

/** It answers for every case of the order, since nothing is checked or tried meanwhile. */
const HALTED: Advice = {
  action: null,
  title: "Find the cause of the crashes, then choose Check now",
  why: `The process or module that was working on this order stopped ${MOST_INTERRUPTIONS} times in a row, so the order may be what stops it. Give its reference to whoever runs Onceover. Nothing more is sent for it until a person acts on it, which allows one more try.`,
};

const BY_HAND = advise("resolve", "Onceover cannot settle this by itself. Settle it, then record how.");
const ASK_AGAIN = advise("check", "Nothing else is safe on what is known now. Check again.");

function watchedAdvice(situation: Situation, watch: Watch, mayRepair: boolean): Advice[] {
  const { order, context, open } = situation;
  const { task, resolved } = order.progress;
  const fault = watch.faults.find((one) => causeOfFault(one.kind) === open.cause && !resolved.includes(findingOf(one)));
  if (task && (task.subject === open.finding || fault)) {
    const provider = providerLabel(task.provider ?? open.provider);
    if (task.subject !== open.finding || !open.needsPerson)
      return [
        advise(null, `${provider} has been asked to undo ${task.subject}. Change nothing there until that is settled.`),
      ];
    return [advise("resolve", `Find out from ${provider} how ${task.subject} stands, then record that.`)];
  }
  if (!fault) return WATCHED_TOO.includes(open.cause) ? (ADVISERS[open.cause]?.(situation) ?? []) : [BY_HAND];
  const { title, steps, here } = remedyFor(watch, fault);
  const canUndo = repairsOf(order, context).some(({ id, offer }) => fault.records.includes(id) && offer.available);
  return [
    ...(here && mayRepair && canUndo ? [{ action: "repair" as const, title, why: here }] : []),
    {
      action: null,
      title,
      why: `${steps} The case closes by itself once Onceover sees that. If it was settled another way, record that with Resolve.`,
    },
  ];
}

/** The advice for any other cause rests on our own checkout. */
const WATCHED_TOO: readonly Cause[] = ["escalated", "probable_duplicate", "engine_fault", "account_fault"];

/** What people raise is about the order's other cases, so those are answered first. */
function rank({ cause, needsPerson }: OpenCase): number {
  if (isRaisedByPeople(cause)) return 2;
  return needsPerson ? 0 : 1;
}

/** For the given case, or else the order's most pressing one. Null when there is none. */
export function recommend(
  order: Order,
  context: DecisionContext,
  cause?: Cause,
  mayRepair = false,
): Recommendation | null {
  const [open] = order.progress.cases
    .filter((one) => cause === undefined || one.cause === cause)
    .toSorted((left, right) => rank(left) - rank(right));
  if (!open) return null;
  const supplier = providerLabel(context.supplier.name);
  const situation = { order, context, open, supplier, payments: providerLabel(context.payments.name) };
  const isOnOffer = ({ action }: Advice): boolean =>
    action === "resolve"
      ? resolutionsFor(order, open.cause).length > 0
      : action === "accept"
        ? acceptable(order)[0]?.cause === open.cause && offerFor(action, order, context).available
        : action === null || offerFor(action, order, context).available;
  const advice = order.watch ? watchedAdvice(situation, order.watch, mayRepair) : ADVISERS[open.cause]?.(situation);
  const { action, title, why, until } = isHalted(order) ? HALTED : ((advice ?? [BY_HAND]).find(isOnOffer) ?? ASK_AGAIN);
  const override = action !== null && !isRaisedByPeople(open.cause) && isOverride(action, order, context);
  return { cause: open.cause, action, title, why, override, until: until ?? null };
}

/** A watched order's faults are put right one by one, so each has its own. Any other order has one next step. */
export function recommendAll(order: Order, context: DecisionContext, mayRepair: boolean): Recommendation[] {
  const causes = order.progress.cases.toSorted((left, right) => rank(left) - rank(right)).map(({ cause }) => cause);
  return causes
    .slice(0, order.watch ? undefined : 1)
    .flatMap((cause) => recommend(order, context, cause, mayRepair) ?? []);
}
