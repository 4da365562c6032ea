import { agreedToKeep, defaultRefund, kept, refundable, returned, shareOfFee } from "../balance";
import type { RequestOf } from "../calls";
import { acceptMissingMoney, agreeToFee, agreeToKeep, endStay, recordLoss, recoverLoss } from "../decision/agreed";
import { type Draft, type Move, ruleOut } from "../decision/draft";
import { ask, lookUp, requote } from "../decision/look-ups";
import { accessTo, knownBooking, likelyFee, liveBookings, lookUpCovers, partlyCancelled, required } from "../knowledge";
import { excessOver, formatMoney, lesserOf, type Money } from "../money";
import type { Amendment, Ending, Order, RunningCommand, SeenBooking, Task } from "../order";
import { partnerObjection } from "../stakes";
import { isResting } from "../states";
import { amendmentOf, endAmendment, failAmendment, verifyAttested } from "./amendment";
import type { Readiness, StepDefinition } from "./index";
import { refundsUnder, requestRefund } from "./refund";

/** Cancels a booking that no guest pays for: an extra one, or that of an order which is being undone. */
export function beginCancellation(draft: Draft, supplierReference: string, maxFee?: Money, operation?: string): Move {
  const key = draft.keyFor("cancel", [encodeURIComponent(supplierReference), operation].filter(Boolean).join("-"));
  draft.progress.fresh.quote = "stale";
  return draft.begin("cancel", { key, subject: supplierReference, maxFee });
}

/** A hold is released before any room is given up, so the fees are asked for while both can still be kept. */
export function quoteFees(draft: Draft, asker: Pick<RunningCommand, "quotes" | "operation">): Move | null {
  const { order, context } = draft;
  const { quotes = {}, operation } = asker;
  if (isResting(order.state) || order.progress.amendment || !context.supplier.canCancel) return null;
  const next = liveBookings(order).find(({ supplierReference }) => !Object.hasOwn(quotes, supplierReference));
  return next ? ask(draft, "quote_cancellation", accessTo(order, next.supplierReference), operation) : null;
}

function subjectOf(order: Order, task: Task): SeenBooking {
  return required(knownBooking(order, task.subject), "booking to cancel");
}

/** What the supplier has said that it bills, or else what it quoted. */
function feeOf(order: Order, task: Task): Money | null {
  const { status, feeUnknown, cost } = subjectOf(order, task);
  return status === "cancelled" && !feeUnknown ? cost : (task.quoted ?? null);
}

/** An order that is being undone costs nothing unless a person has agreed to a fee. */
function limitOf(order: Order, task: Task): Money | undefined {
  const { ending } = order.progress;
  if (!ending || isResting(order.state)) return task.maxFee;
  return ending.maxFee ?? { ...subjectOf(order, task).cost, amount: 0 };
}

/** Why the refund that comes with it rules the cancellation out. */
function refundObjection(draft: Draft, amendment: Amendment, fee: Money | null): Ending | null {
  const { order, now } = draft;
  // The refund was already sent, by a request that a restore lost.
  if (refundsUnder(order, amendment.operation).length > 0) return null;
  const isNamed = amendment.action === "cancel" && (amendment.refund?.amount ?? 0) > 0;
  if (isNamed && returned(order) > (amendment.returned ?? Infinity)) {
    const detail = "Nothing was cancelled: the payment provider shows that the guest has had money back another way.";
    return { code: "not_possible", detail };
  }
  return partnerObjection(order, amendment, fee ?? likelyFee(order, amendment.before, now));
}

/** The order still says that cancelling is free, and the request named no fee or refund. */
function isPromisedFree({ order, now }: Draft, { maxFee, refund }: Extract<Amendment, { action: "cancel" }>): boolean {
  return !maxFee && !refund && now < (order.agreed.booking?.freeCancellationUntil ?? 0);
}

/** Carries out our side of a cancellation that the supplier has made. */
export function completeCancellation(draft: Draft, task: Task): true {
  const { order, seen, now } = draft;
  const amendment = required(
    draft.progress.amendment?.action === "cancel" ? draft.progress.amendment : null,
    "cancellation",
  );
  const booking = required(seen.booking, "booking");
  const { cost } = required(draft.agreed.booking, "quote");
  const billed = feeOf(order, task);
  if (booking.status !== "cancelled" || booking.feeUnknown) {
    const vouched = booking.status !== "cancelled" || undefined;
    const fee = billed ? { cost: billed, feeUnknown: undefined } : { feeUnknown: true as const };
    seen.booking = { ...booking, ...fee, status: "cancelled", cancelledAt: booking.cancelledAt ?? now, vouched };
  }
  // The guest bears no more than was agreed to. A higher fee is a difference, to take up with the supplier.
  const shown = amendment.refund ? (task.quoted ?? cost) : cost;
  const fee = billed && lesserOf(lesserOf(billed, shown), task.maxFee ?? cost);
  const settled = fee ?? likelyFee(order, amendment.before, now);
  const borne = fee && isPromisedFree(draft, amendment) ? { ...fee, amount: 0 } : settled;
  agreeToFee(draft, booking.supplierReference, fee || amendment.refund ? borne : cost);
  endAmendment(draft, "cancelled", null);
  endStay(draft, fee && borne, amendment.actor);

  const wanted = amendment.refund ?? (fee && defaultRefund(order, fee));
  if (!wanted) {
    const text = "The supplier has not said what cancelling cost, so nothing was refunded. Ask it, then use Refund.";
    if (refundable(order).amount > 0) draft.raise("fee_unknown", refundable(order), text);
    return true;
  }
  const refund = lesserOf(wanted, refundable(order));
  // Refunds made elsewhere are agreed to only up to the share that the supplier gives back. More is a difference.
  const keep = Math.min(agreedToKeep(order), Math.max(kept(order), shareOfFee(order, settled)));
  // The guest is owed whatever an unagreed fee kept from the refund. That opens a case, and a person sends it.
  agreeToKeep(draft, borne.amount < settled.amount ? Math.min(keep, 0) : keep);
  if (refund.amount === 0) return true;
  acceptMissingMoney(draft, amendment.actor);
  const beyondShare = excessOver(refund, defaultRefund(order, settled));
  const notOwed = requestRefund(draft, refund, amendment.operation);
  recordLoss(draft, "refund", lesserOf(beyondShare, notOwed), amendment.actor);
  return true;
}

/** No guest pays for this booking, so its fee is our own loss. */
function recordOwnFee(draft: Draft, task: Task): void {
  const { order, progress, now } = draft;
  const booking = subjectOf(order, task);
  const billed = feeOf(order, task) ?? likelyFee(order, booking, now);
  const limit = limitOf(order, task);
  const fee = limit ? lesserOf(billed, limit) : billed;
  agreeToFee(draft, booking.supplierReference, fee);
  draft.notice(`The supplier has cancelled booking ${task.subject}.`);
  // The order is never sold, so losses accepted on its booking fall away. Only the fee remains.
  if (progress.ending) for (const kind of ["cost", "refund"] as const) recoverLoss(draft, kind, (lost) => lost);
  recordLoss(draft, "fee", fee);
  if (progress.ending?.maxFee && !isResting(order.state))
    progress.ending = { ...progress.ending, maxFee: excessOver(progress.ending.maxFee, fee) };
}

export function feeObjection(fee: Money, isQuoted: boolean, limit: Money): Ending | null {
  if (excessOver(fee, limit).amount === 0) return null;
  const costs = isQuoted ? "Cancelling costs" : "The supplier quotes no fee, so cancelling could cost";
  const allowed = limit.amount > 0 ? formatMoney(limit) : "no fee";
  return { code: "fee_too_high", detail: `${costs} ${formatMoney(fee)}, and ${allowed} was allowed.` };
}

export const cancelStep: StepDefinition<"cancel"> = {
  changes: true,
  topic: "booking",
  request(order, task): RequestOf<"cancel"> {
    const { supplierReference, cost } = subjectOf(order, task);
    return { ...accessTo(order, supplierReference), cost };
  },
  settle(draft, task): boolean {
    const { order } = draft;
    const amendment = amendmentOf(order, task);
    if (knownBooking(order, task.subject)?.status !== "cancelled") {
      // The rooms that have gone are a difference, and those that stand can be cancelled by another request.
      const isCutShort = amendment && task.succeeded && !task.unknownOutcome && partlyCancelled(order);
      const detail = "The supplier refused to cancel the rest.";
      return isCutShort ? failAmendment(draft, { code: "supplier_refused", detail }) : false;
    }
    if (!amendment) {
      recordOwnFee(draft, task);
      return true;
    }
    // The hotel got there first, so neither the limit nor the refund has been held against its fee yet.
    const fee = feeOf(order, task);
    const objection =
      task.request === null &&
      ((fee && task.maxFee && feeObjection(fee, true, task.maxFee)) ?? refundObjection(draft, amendment, fee));
    return objection ? failAmendment(draft, objection) : completeCancellation(draft, task);
  },
  refuse(draft, refusal, task): boolean {
    // The reason may be that the hotel has already cancelled it, which the look-up that follows will show.
    if (draft.progress.fresh.booking === "stale" && draft.context.supplier.canFind) return false;
    if (amendmentOf(draft.order, task)) return failAmendment(draft, refusal);
    // An extra booking already has a case, which stays open. An order being voided has nowhere else to wait.
    if (!isResting(draft.order.state) && !draft.progress.amendment) return false;
    draft.notice(`Booking ${task.subject} was not cancelled. ${refusal.detail}`);
    return true;
  },
  prepare(draft, task): Readiness {
    const { order, now } = draft;
    const booking = subjectOf(order, task);
    const amendment = amendmentOf(order, task);
    const asking =
      verifyAttested(draft, task) ??
      // A refund made in the provider's own dashboard leaves less to give back, and its event may not have come.
      (amendment && lookUp(draft, "payment")) ??
      requote(draft, task, "quote_cancellation", accessTo(order, booking.supplierReference));
    if (asking) return asking;
    const limit = limitOf(order, task);
    const fee = task.quoted ?? (amendment ? booking.cost : likelyFee(order, booking, now));
    const objection =
      (limit && feeObjection(fee, task.quoted !== undefined, limit)) ??
      (amendment && refundObjection(draft, amendment, task.quoted ?? null));
    return objection ? ruleOut(draft, objection) : "ready";
  },
  // A booking cannot be cancelled twice, so it is enough that the last attempt is over and it still stands.
  mayResend: ({ now, progress }, task, replays) =>
    replays || (progress.fresh.booking === "known" && now >= (task.unknownOutcome?.quietAt ?? 0)),
  isDisproved: ({ order, progress, context }, unknownOutcome) =>
    progress.fresh.booking === "known" && lookUpCovers(order, unknownOutcome.deadline, context),
};
