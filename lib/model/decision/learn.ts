import type { Payment, ProviderRefund, SupplierBooking } from "../calls";
import { couldBeOurs, extraBookings, knownBooking, staysDiffer } from "../knowledge";
import { formatMoney, sameMoney } from "../money";
import type { Refund } from "../order";
import type { Draft } from "./draft";

/** Folds what providers say into the order. Nothing here decides what to do about it. */

export function learnPayment(draft: Draft, payment: Payment): void {
  const { progress } = draft;
  const before = progress.payment;
  progress.fresh.payment = "known";
  // These two statuses are final, so an answer that contradicts one is older than it.
  if ((before?.status === "captured" || before?.status === "released") && payment.status !== before.status) return;
  const { refunds, ...rest } = payment;
  progress.payment = { disputed: before?.disputed, ...rest, at: draft.now };
  for (const refund of refunds ?? []) learnRefund(draft, refund);
}

/** A payment can be disputed more than once, and a person's word on one dispute says nothing of the next. */
export function learnDispute(draft: Draft, id: string): void {
  const { progress } = draft;
  const known = progress.disputes ?? (progress.resolved.includes("dispute") ? [null] : []);
  if (known.includes(id)) return;
  progress.disputes = [...known, id];
  if (known.length > 0) draft.notice(`The payment has dispute ${id} too. Each dispute is resolved by itself.`);
}

export function learnRefund(draft: Draft, seen: ProviderRefund): void {
  const { progress } = draft;
  const ours = progress.refunds.find(
    (refund) => refund.providerId === seen.id || (refund.providerId === null && refund.id === seen.operation),
  );
  // One of ours that a restore has lost takes its own id again, so that a repeat of its request finds it.
  const { operation } = seen;
  const isLost = operation?.startsWith(draft.keyFor("refund")) && !progress.refunds.some(({ id }) => id === operation);
  const origin = operation && isLost ? { id: operation } : { id: seen.id, external: true };
  const refund = ours ?? { ...origin, amount: seen.amount, at: draft.now };
  // A refund can fail after it succeeded, but nothing follows a failure and none returns to pending.
  if (ours?.providerId && (ours.status === "failed" || seen.status === "pending")) return;
  updateRefund(draft, { ...refund, providerId: seen.id, status: seen.status, failure: seen.failure });
}

export function updateRefund(draft: Draft, refund: Refund): void {
  const { progress } = draft;
  const before = progress.refunds.find(({ id }) => id === refund.id);
  // An operation refunds once, however often it is asked for.
  if (before && refund.status === "requested") return;
  progress.refunds = before
    ? progress.refunds.map((one) => (one === before ? refund : one))
    : [...progress.refunds, refund];
  if (before?.status === refund.status) return;
  const { id, status, amount, external = false } = refund;
  draft.record({ kind: "refund", facts: { refund: id, status, ...amount, external }, text: refund.failure });
}

export function learnBooking(draft: Draft, seen: SupplierBooking): void {
  const { progress, order } = draft;
  const before = knownBooking(order, seen.supplierReference);
  // A list that lags behind a cancellation does not bring the booking back.
  if (before?.status === "cancelled") return;
  if (before && before === progress.booking) {
    if (progress.booking.attested && !couldBeOurs(order, seen)) return;
    progress.booking = { ...before, ...seen, stay: seen.stay ?? before.stay, at: draft.now, attested: undefined };
  } else if (before || seen.reference === order.reference) {
    progress.others = [...progress.others.filter((other) => other !== before), seen];
  }
}

/** The one live booking that has our reference, and the stay and cost that were quoted. */
export function soleMatch(draft: Draft): SupplierBooking | null {
  const [booking, second] = extraBookings(draft.order);
  const { quote } = draft.progress;
  if (!quote || !booking || second || booking.status !== "confirmed") return null;
  return !staysDiffer(booking.stay, quote.stay) && sameMoney(booking.cost, quote.cost) ? booking : null;
}

/** Makes this the booking that the order pays for. */
export function adoptBooking(draft: Draft, booking: SupplierBooking, attested?: true): void {
  const { progress } = draft;
  const { task, amendment } = progress;
  const stay = booking.stay ?? progress.quote?.stay ?? null;
  // Whatever was about to be done to the booking as it was attested is done to the supplier's record of it.
  if (progress.booking?.attested && !attested) {
    if (task?.subject === progress.booking.supplierReference) task.subject = booking.supplierReference;
    progress.amendment = amendment && { ...amendment, before: booking };
  }
  progress.booking = Object.assign({}, booking, { stay, at: draft.now, attested });
  progress.others = progress.others.filter((other) => other.supplierReference !== booking.supplierReference);
  progress.quote = progress.quote && { ...progress.quote, cost: booking.cost, stay };
}

/** A hotel reads out its own number, so the supplier's record of an attested booking can bear another. */
export function matchAttested(draft: Draft): void {
  const match = draft.progress.booking?.attested ? soleMatch(draft) : null;
  if (match) adoptBooking(draft, match);
}

export function learnSighting(draft: Draft, startedAt: number, bookings: SupplierBooking[]): void {
  const { progress } = draft;
  const attested = progress.booking?.attested;
  progress.sighting = { startedAt, at: draft.now, bookings };
  progress.fresh.booking = "known";
  for (const booking of bookings) learnBooking(draft, booking);
  matchAttested(draft);
  if (attested && progress.booking?.status === "confirmed" && !progress.booking.attested) {
    const { supplierReference, cost } = progress.booking;
    draft.notice(`The supplier now shows the attested booking, as ${supplierReference} for ${formatMoney(cost)}.`);
  }
}
