import { captured, disputesOf, inPriceCurrency, isChargedBack, isUndecided, owedToGuest, refunded } from "./balance";
import type { DecisionContext } from "./change";
import { isHalted } from "./decision/interruptions";
import { allDifferences, bookingDifferences, disputeText, pendingFeeText } from "./differences";
import {
  extraBookings,
  hasFlag,
  isBlockedByFee,
  isBookingGone,
  isCaptured,
  isHeld,
  isProvenAbsent,
  isTooLateToBook,
  mayYetBeBooked,
  openCase,
  providerFor,
  type RefundStanding,
  refundStanding,
  trustworthyFrom,
  unsettledPaymentStep,
} from "./knowledge";
import { formatMoney } from "./money";
import {
  awaitedOperation,
  awaitedResults,
  failedCapture,
  isHoldInDoubt,
  mayBeCaptured,
  resultDueAt,
} from "./operations";
import type { Cause, EndingCode, Order, SeenBooking, Task } from "./order";
import { furtherPaymentOf, furtherPayments, isReplaced, openPayment, paymentsOf, upFrontOf } from "./payments/payments";
import { chargesText, furtherLines } from "./payments/standing";
import { isResting } from "./states";
import { type BookingStatus, bookingStatus, paymentStatus } from "./status";
import { watchedStanding } from "./watch/standing";
import type { Watch } from "./watch/watch";
import { LOSS_LABELS, OPERATION_LABELS, providerLabel, STEP_LABELS, spanText } from "./wording";

const AUTHORISING = "Authorising the card. Nothing is booked yet.";
const BEING_CHARGED = "Booked, and being charged.";

/**
 * Where the room and the money stand, in plain words. Every role reads it, so it quotes no provider: their messages
 * can name the guest.
 */
export function verdict(order: Order, context: DecisionContext): string {
  const { task, unreadable, faulted, givingUp, ending } = order.progress;
  if (unreadable)
    return "Onceover cannot read its own record of this order, so it cannot tell where the room and the money stand.";
  if (order.watch) return watchedVerdict(order, order.watch);
  const troubled = task && (task.stuck || order.state === "pending_reconciliation");
  const parts = [
    isHalted(order) && "Work on this order is halted until a person acts, so this may be out of date.",
    faulted && "Onceover failed while working on this order, so this may be out of date.",
    (troubled && stuckStep(order, task, context)) || standing(order, context),
    givingUp?.actor.type === "partner" && !ending && "The partner has asked to cancel it.",
    hold(order, context.now),
    mayHaveLeftHold(order) &&
      `${paymentsOf(order).some(failedCapture) ? "The hold could not be released after the capture failed" : "A hold may have been made, and was not released"}. If any of it remains, it lapses by itself.`,
    ...furtherLines(order, context.now),
    ...unconfirmed(order, context),
    ...news(order),
  ];
  return parts.filter(Boolean).join(" ");
}

function watchedVerdict(order: Order, watch: Watch): string {
  const { task, flags } = order.progress;
  const provider = providerLabel(task?.provider ?? "");
  const step = task && STEP_LABELS[task.step].toLowerCase();
  return [
    ...watch.faults.map(({ text }) => text),
    ...(watch.faults.length === 0 ? [watchedStanding(watch, order.progress.resolved)] : []),
    ...(task
      ? [`${provider} is being asked to ${step}${task.unknownOutcome ? ", and the outcome is not known yet" : ""}.`]
      : []),
    ...new Set(flags.flatMap(({ cause }) => FLAG_TEXTS[cause] ?? [])),
    ...lossLines(order),
  ].join(" ");
}

function mayHaveLeftHold(order: Order): boolean {
  return paymentsOf(order).some((one) => !isHeld(one) && isHoldInDoubt(one));
}

function hold(order: Order, now: number): string | null {
  if (!isHeld(order) || !order.terms.card || isResting(order.state)) return null;
  const expiresAt = order.seen.payment?.holdExpiresAt;
  const price = formatMoney(upFrontOf(order.terms));
  // A capture or a release that has no answer may have ended it.
  const isSure = paymentStatus(order) === "held";
  if (!expiresAt) return `${price} ${isSure ? "is" : "may still be"} on hold.`;
  const what = `${isSure ? "The" : "If it still stands, the"} hold of ${price}`;
  return expiresAt > now ? `${what} lapses in ${spanText(expiresAt - now)}.` : `${what} has passed its deadline.`;
}

/** What the provider has only accepted. A refund says so by itself, until its result is late. */
function unconfirmed(order: Order, context: DecisionContext): string[] {
  const provider = providerLabel(context.payments.name);
  return awaitedResults(order).flatMap(({ step, amount, since }) => {
    const what = `the ${OPERATION_LABELS[step]} of ${formatMoney(amount)}`;
    if (context.now >= resultDueAt(since, context))
      return `${provider} accepted ${what}, and has sent no result in ${spanText(context.now - since)}.`;
    return step === "refund" ? [] : `${provider} has accepted ${what}, and its result is still to come.`;
  });
}

function tooLate({ createdAt }: Order, { now }: DecisionContext): string {
  return `Not booked. The request is ${spanText(now - createdAt)} old, so it goes on only if a person says so.`;
}

function unknownBooking(order: Order, task: Task, context: DecisionContext): string {
  const supplier = providerLabel(context.supplier.name);
  const { lookUpResult, others } = order.seen;
  const live = extraBookings(order).length;
  if (live > 1) return `${supplier} shows ${live} bookings for this one order, and nothing is charged.`;
  if (live === 1) return `${supplier} shows a booking that differs from the order, and nothing is charged.`;
  if (others.length > 0) return `${supplier} shows this order's booking as cancelled, and nothing is charged.`;
  if (order.progress.pendingCall?.step === "book")
    return `${supplier} has been asked to book the room, and has not answered yet.`;
  const isUnstarted = !task.unknownOutcome || isProvenAbsent(order, context);
  if (isUnstarted && isTooLateToBook(order, context.now)) return tooLate(order, context);
  if (!task.unknownOutcome)
    return `Not booked yet: ${providerLabel(task.lastFailure?.provider ?? supplier)} cannot be reached.`;
  if (isProvenAbsent(order, context)) return `Not booked: ${supplier} has no record of the attempt.`;
  if (task.unknownOutcome.claimed)
    return `The room may be booked: ${supplier} says that it has a booking under our reference, and has not shown it.`;
  if (!context.supplier.canFind) return `The room may or may not be booked, and ${supplier} has no look-up to ask.`;
  if (lookUpResult?.bookings === null)
    return `The room may or may not be booked, and ${supplier}'s look-up is failing.`;
  const from = trustworthyFrom(task.unknownOutcome.deadline, context);
  if (from === null)
    return `The room may or may not be booked: ${supplier} shows nothing yet, but can show bookings late.`;
  const left = from > context.now ? ` It can still appear for another ${spanText(from - context.now)}.` : "";
  return `Too early to tell whether the room is booked.${left}`;
}

function unpaidBooking(order: Order, task: Task, context: DecisionContext): string | null {
  if (!task.unknownOutcome && unsettledPaymentStep(order)) return BEING_CHARGED;
  if (!task.unknownOutcome && furtherPayments(order).some(isCaptured))
    return `${standing(order, context)} The checkout's own payment has not been captured.`;
  if (bookingDifferences(order).length > 0)
    return task.unknownOutcome
      ? "The card may or may not have been charged."
      : "Not charged, because the booking is not as agreed.";
  if (order.progress.voidStopped && !task.unknownOutcome)
    return "Booked, not charged: a Void stopped at the supplier's fee.";
  if (!isHeld(order)) return "Booked but unpaid: the hold lapsed before it was captured.";
  if (task.refusal) return "Booked but unpaid: the capture was refused.";
  return task.unknownOutcome ? null : "Booked, not yet charged.";
}

function roomWhileStuck(order: Order, task: Task, context: DecisionContext): string {
  if (furtherPaymentOf(order, task) || isReplaced(order)) return `${standing(order, context)} `;
  return task.step === "capture"
    ? "Booked. "
    : order.seen.booking || order.progress.ending
      ? ""
      : "Nothing is booked. ";
}

function stuckStep(order: Order, task: Task, context: DecisionContext): string {
  const room = roomWhileStuck(order, task, context);
  const isFirst = !furtherPaymentOf(order, task);
  const step = STEP_LABELS[task.step].toLowerCase();
  const fault = openCase(order, "account_fault");
  if (fault) return `${room}Cannot ${step}, because of a fault in our account at ${providerLabel(fault.provider)}.`;
  if (task.step === "book") return unknownBooking(order, task, context);
  const unpaid = task.step === "capture" && isFirst && unpaidBooking(order, task, context);
  if (task.step === "authorise" && isFirst && !task.unknownOutcome && isTooLateToBook(order, context.now))
    return tooLate(order, context);
  if (isBlockedByFee(order)) return "Still booked: cancelling costs more than was allowed.";
  if (unpaid) return unpaid;
  const provider = providerLabel(providerFor(task.step, context).name);
  if (mayBeCaptured(order)) return `${provider} has not released the hold, and may have charged the card.`;
  if (task.lastFailure?.replayed && task.unknownOutcome) {
    return `${room}Asked to ${step}, ${provider} replayed its stored error, so nothing new was tried. Check now looks up what really happened.`;
  }
  if (task.unknownOutcome) return `${room}${provider} was asked to ${step}, and the outcome is not known yet.`;
  return task.refusal ? `${room}${provider} refused to ${step}.` : `${room}${provider} cannot be reached to ${step}.`;
}

function payment(order: Order): string {
  const { settledOutside } = order.agreed;
  const amount = formatMoney(inPriceCurrency(order, captured(order)));
  if (order.terms.atHotel) return "To be paid at the hotel";
  if (awaitedOperation(order)?.step === "capture" || unsettledPaymentStep(order) === "capture") return "Being charged";
  if (captured(order) > 0) return order.terms.card ? `Charged ${amount}` : `${amount} is on the partner's account`;
  if (!settledOutside) return "The payment provider shows no charge";
  return `The card was not charged: ${settledOutside === "written_off" ? "the price was written off" : "the guest paid another way"}`;
}

const NOT_AS_AGREED = "the supplier's record is not as agreed";

const BOOKING_TROUBLES: Readonly<Record<BookingStatus, string | null>> = {
  absent: "there is no room",
  cancelled: "there is no room",
  unlisted: "the supplier's look-up does not show the booking",
  not_as_agreed: NOT_AS_AGREED,
  contradicted: NOT_AS_AGREED,
  pending: NOT_AS_AGREED,
  attested: null,
  booked: null,
};

/** It says "Booked" and "once" only while nothing that is known speaks against them. */
function confirmed(order: Order): string {
  const { agreed, terms, progress } = order;
  const status = bookingStatus(order);
  const trouble = status && BOOKING_TROUBLES[status];
  if (trouble) return `${payment(order)}, but ${trouble}.`;
  const room = status === "attested" ? "Booked on a person's word" : "Booked";
  if (captured(order) === 0) return `${room}. ${payment(order)}.`;
  if (paymentsOf(order).some((one) => isCaptured(one) && awaitedOperation(one))) return `${room}, and being charged.`;
  const amount = formatMoney(inPriceCurrency(order, captured(order)));
  if (paymentsOf(order).some(({ seen }) => seen.operations?.some(({ step, vouched }) => step === "capture" && vouched)))
    return `${room}, and charged ${amount} on a person's word.`;
  if (!terms.card) return `${room}, with ${amount} on the partner's account.`;
  if (terms.balanceDueAt !== undefined || progress.further) return `${room}, and charged ${chargesText(order)}.`;
  const isOnce = !agreed.settledOutside && !hasFlag(order, "payment_differs", "paid_twice", "probable_duplicate");
  return `${room} and charged ${amount}${isOnce ? ", once" : ""}.`;
}

/** Another card can have paid while the checkout still waits for something else. */
function bookedSoFar(order: Order): string {
  return captured(order) > 0 ? `Booked. ${payment(order)}.` : "Booked, not yet charged.";
}

const RATE_TROUBLES: Readonly<Partial<Record<EndingCode, string>>> = {
  price_changed: "costs more than the order allows",
  currency_mismatch: "is billed in a currency that the order does not allow",
};

function standing(order: Order, context: DecisionContext): string {
  const { ending } = order.progress;
  const isClear =
    paymentsOf(order).every((one) => !isCaptured(one) && !isHeld(one) && !awaitedOperation(one)) &&
    !hasFlag(order, "payment_differs");
  const costsUs = order.agreed.losses !== undefined || allDifferences(order).some(({ side }) => side === "supplier");
  const nothing = !isClear ? "" : costsUs ? " The guest was not charged." : " Nothing was charged.";
  switch (order.state) {
    case "created":
      return "Checking the price. Nothing is booked or held yet.";
    case "priced":
    case "pending_reconciliation":
      if (order.progress.amendment) return "Booked. A change is under way.";
      if (order.progress.further) return bookedSoFar(order);
      if (order.terms.atHotel) return "Booking the room, which is to be paid at the hotel.";
      return ending ? "The card was declined, and the payment is being closed." : AUTHORISING;
    case "payment_action_required":
      if (paymentStatus(order) !== "authenticating") return AUTHORISING;
      return "Waiting for the guest to authenticate the card. Nothing is booked or charged yet.";
    case "payment_authorised":
      return "Booking the room. Nothing is charged yet.";
    case "supplier_pending":
      return `On request: ${providerLabel(context.supplier.name)} has not confirmed the room yet. Nothing is charged.`;
    case "supplier_booked":
    case "payment_captured":
      return unsettledPaymentStep(order) ? BEING_CHARGED : bookedSoFar(order);
    case "confirmed":
      return confirmed(order);
    case "price_failed":
      return `Not booked: the rate ${RATE_TROUBLES[ending?.code ?? "rate_unavailable"] ?? "is not available"}.${nothing}`;
    case "payment_failed":
      return `Not booked: the card was declined.${nothing}`;
    case "supplier_failed":
      return "The supplier refused the booking, and the hold is being released.";
    case "voiding":
      return captured(order) > 0 ? "Charged, but there is no booking." : "Being undone at both providers.";
    case "voided":
      return [
        `${ending?.code === "booking_voided" ? "Voided" : "The supplier refused the booking"}${isClear && !mayHaveLeftHold(order) ? ", and nothing is held" : ""}.${nothing}`,
        ...(mayYetBeBooked(order, context) ? ["The room may still have been booked."] : []),
      ].join(" ");
    case "modifying":
      // The supplier is not asked until any top-up is held.
      return `Booked. A change is under way${openPayment(order) && order.progress.task?.step !== "modify" ? "" : " at the supplier"}.`;
    case "cancelling":
      return "Being cancelled at the supplier.";
    case "watched":
      return "Another checkout ran this order.";
    case "cancelled":
      return extraBookings(order).includes(order.seen.booking as SeenBooking)
        ? "Cancelled here."
        : `Cancelled at the supplier.${ending ? nothing : ""}`;
  }
}

export const FLAG_TEXTS: Readonly<Partial<Record<Cause, string>>> = {
  missing_at_supplier: "The supplier's records leave the booking out.",
  billed_twice: "The supplier has billed for it twice.",
  amount_differs: "The supplier bills another amount.",
  status_differs: "The supplier's records give the booking another status.",
  dates_differ: "The supplier's records give other dates.",
  payment_differs: "The payment provider's records differ from ours.",
  booking_lost: "A restore may have lost a booking for this order.",
  fee_unknown: "The supplier gave no fee when it cancelled, so no refund was sent.",
  refund_owed: "The guest paid another way, and is owed a refund that way.",
};

const REFUND_WORDS: readonly [RefundStanding, string][] = [
  ["succeeded", "has been refunded"],
  ["pending", "is being refunded"],
  ["unknown", "may or may not have been refunded"],
  ["unsent", "is to be refunded, and has not been sent"],
];

/** Each total of the refunds that stand alike, as a clause. */
export function refundClauses(order: Order): string[] {
  return REFUND_WORDS.flatMap(([standing, words]) => {
    const total = refunded(order, (refund) => refundStanding(order, refund) === standing);
    return total > 0 ? `${formatMoney(inPriceCurrency(order, total))} ${words}` : [];
  });
}

function refundLines(order: Order, elsewhere: string | undefined): string[] {
  const owed = owedToGuest(order);
  const isHeldBack = isChargedBack(order) && isResting(order.state) && owed.amount > 0;
  return [
    ...refundClauses(order).map((clause) => `${clause}.`),
    ...(elsewhere ? [elsewhere] : []),
    ...(isHeldBack ? [`${formatMoney(owed)} is owed to the guest if they lose the dispute.`] : []),
  ];
}

function lossLines({ agreed: { losses = [] } }: Order): string[] {
  // A refund is told of by itself.
  const told = losses.filter(({ kind }) => kind !== "refund");
  const parts = told.map(({ kind, amount }) => `${formatMoney(amount)} ${LOSS_LABELS[kind]}`);
  return parts.length > 0 ? [`Our loss: ${parts.join(", ")}.`] : [];
}

function news(order: Order): (string | null)[] {
  const { flags, cases } = order.progress;
  const differences = allDifferences(order);
  const isLossTold = differences.some(({ cause }) => cause === "dispute_lost");
  const ended = disputesOf(order).filter((one) => !isUndecided(one) && !(isLossTold && one.status === "lost"));
  const failing = cases.find(({ cause }) => cause === "look_up_failing");
  const lostRooms = order.state === "confirmed" && !isBookingGone(order) && order.agreed.booking?.cancelledRooms;
  const [sent] = refundClauses(order);
  // It is a part of the total that comes before it, and no further refund.
  const elsewhere = differences.find(({ cause }) => sent && cause === "refunded_elsewhere");
  return [
    ...(lostRooms ? [`The supplier has cancelled ${lostRooms} of the rooms.`] : []),
    ...refundLines(order, elsewhere && `Of that, ${elsewhere.text}`),
    ...differences.filter((one) => one !== elsewhere).map(({ text }) => text),
    ...new Set(flags.flatMap(({ cause }) => FLAG_TEXTS[cause] ?? [])),
    pendingFeeText(order),
    ...ended.map(disputeText),
    ...lossLines(order),
    ...(failing ? [`${providerLabel(failing.provider)} has not confirmed this when asked.`] : []),
  ];
}
