import type { Payment, ProviderRefund, SupplierBooking } from "../calls";
import { changesIn } from "../differences";
import { couldBeOurs, extraBookings, isUnlisted, knownBooking, lookUpCovers, staysDiffer } from "../knowledge";
import { formatMoney } from "../money";
import type { Refund, SeenBooking } from "../order";
import type { OrderPayment } from "../payments/payments";
import { mergeVouchers, withoutPenalties, withoutVoucher } from "../voucher";
import type { Draft } from "./draft";
import { UNKNOWN_LAG_MS } from "./timing";

/** Folds what providers say into what is seen. Nothing here changes what is agreed, or decides what to do. */

/** `lookedUp`: it is the payment as it is now, and not the answer to a call, which could be an old one. */
export function learnPayment(draft: Draft, own: OrderPayment, payment: Payment, lookedUp = false): void {
  const { seen } = own;
  const before = seen.payment;
  draft.markPayment(own, "known");
  const wasFinal = before?.status === "captured" || before?.status === "released";
  if (wasFinal && payment.status !== before.status && !lookedUp) return;
  const {
    refunds,
    acceptedAs: _acceptedAs,
    disputed = before?.disputed,
    disputes = before?.disputes,
    ...rest
  } = payment;
  // Only the answer that asked for it is sure to say what the guest has to do.
  if (payment.status === "action_required" && before?.action) rest.action ??= before.action;
  if (before?.storedMethod) rest.storedMethod ??= before.storedMethod;
  seen.payment = Object.assign(rest, { disputed, disputes, at: draft.now });
  for (const refund of refunds ?? []) learnRefund(draft, own, refund);
  for (const { id, status, amount } of payment.disputes ?? []) {
    if (before?.disputes?.find((known) => known.id === id)?.status === status) continue;
    draft.record({ kind: "dispute", actor: { type: "system" }, facts: { dispute: id, status, ...amount } });
  }
}

/** A signed event is reason enough for a case, whether or not a look-up can be had. */
export function learnDispute({ seen }: Draft, id: string): void {
  const known = seen.namedDisputes ?? [];
  if (!known.includes(id)) seen.namedDisputes = [...known, id];
}

/** How a refund names its payment. */
export function refundTarget({ order }: Draft, { reference }: OrderPayment): Pick<Refund, "payment"> {
  return reference === order.reference ? {} : { payment: reference };
}

export function learnRefund(draft: Draft, own: OrderPayment, said: ProviderRefund): void {
  const { progress } = draft;
  const ours = progress.refunds.find(
    (refund) => refund.providerId === said.id || (refund.providerId === null && refund.id === said.operation),
  );
  // One of ours that a restore has lost takes its own id again, so that a repeat of its request finds it.
  const { operation } = said;
  const isLost =
    operation?.startsWith(draft.keyFor("refund", undefined, own)) &&
    !progress.refunds.some(({ id }) => id === operation);
  const origin = operation && isLost ? { id: operation } : { id: said.id, external: true };
  const refund = ours ?? { ...origin, ...refundTarget(draft, own), amount: said.amount, at: draft.now };
  if (ours?.reversedAs) {
    updateRefund(draft, { ...ours, providerId: said.id });
    return;
  }
  // A refund can fail after it succeeded, but nothing follows a failure and none returns to pending.
  if (ours?.providerId && (ours.status === "failed" || said.status === "pending")) return;
  const acceptedAt = draft.context.payments.resultWithinMs === null ? undefined : draft.now;
  updateRefund(draft, {
    ...refund,
    providerId: said.id,
    status: said.status,
    failure: said.failure,
    acceptedAt,
    vouched: undefined,
  });
}

export function updateRefund(draft: Draft, refund: Refund): void {
  const { progress } = draft;
  const before = progress.refunds.find(({ id }) => id === refund.id);
  progress.refunds = before
    ? progress.refunds.map((one) => (one === before ? refund : one))
    : [...progress.refunds, refund];
  if (before?.status === refund.status) return;
  const { id, status, amount, external = false } = refund;
  draft.record({ kind: "refund", facts: { refund: id, status, ...amount, external }, text: refund.failure });
}

/** A record can lag behind a cancellation, so for a while it does not bring the booking back. It is asked for again. */
function isLagging(draft: Draft, before: SeenBooking, asOf: number): boolean {
  const { progress, context, now } = draft;
  if (asOf > (before.cancelledAt ?? 0) + (context.supplier.visibilityMs ?? UNKNOWN_LAG_MS)) return false;
  progress.watchedSince ??= now;
  return true;
}

/** The supplier's word on a booking that is already known. Null if the earlier word stands. */
function latestWord(draft: Draft, before: SeenBooking, said: SupplierBooking, asOf: number): SeenBooking | null {
  const {
    feeUnknown: _feeUnknown,
    cancelledAt = draft.now,
    vouched: _vouched,
    unverified: _unverified,
    ...known
  } = before;
  if (staysDiffer(said.stay, before.stay)) {
    known.freeCancellationUntil = undefined;
    known.voucher = withoutPenalties(known.voucher);
  }
  const voucher = mergeVouchers(known.voucher, said.voucher);
  const word = { ...known, ...said, stay: said.stay ?? before.stay, voucher };
  if (said.status !== "cancelled") return before.status === "cancelled" && isLagging(draft, before, asOf) ? null : word;
  // A list does not always give the fee that an answer gave.
  const fee =
    before.status === "cancelled" && said.feeUnknown ? { cost: before.cost, feeUnknown: before.feeUnknown } : {};
  return { ...word, ...fee, cancelledAt };
}

/** `asOf` is when the supplier was asked. */
export function learnBooking(draft: Draft, said: SupplierBooking, asOf: number): void {
  const { seen, order } = draft;
  const before = knownBooking(order, said.supplierReference);
  const isOwn = before !== undefined && before === seen.booking;
  if (isOwn && seen.booking?.attested && !couldBeOurs(order, said)) return;
  const first = said.status === "cancelled" ? { ...said, cancelledAt: draft.now } : said;
  const word = before ? latestWord(draft, before, said, asOf) : first;
  if (!word) return;
  if (isOwn) seen.booking = { ...word, at: draft.now, attested: undefined, absent: undefined };
  else if (before || said.reference === order.reference)
    seen.others = [...seen.others.filter((other) => other !== before), word];
  // It is confirmed again, so if it goes back to pending, that is a new case.
  if (isOwn && said.status === "confirmed")
    draft.progress.resolved = draft.progress.resolved.filter((finding) => finding !== "status:pending");
}

/** The one live booking that has our reference, and is in every detail the one that was agreed. It may be on request. */
export function soleMatch({ order, agreed }: Draft): SupplierBooking | null {
  const [booking, second] = extraBookings(order);
  if (!agreed.booking || !booking || second) return null;
  return changesIn(order, agreed.booking, booking).every(({ field }) => field === "status") ? booking : null;
}

/** Makes this the booking that the order pays for. */
export function adoptBooking(draft: Draft, booking: SeenBooking, attested?: true): void {
  const { agreed, seen, progress } = draft;
  const { task, amendment } = progress;
  // Whatever was about to be done to the booking as it was attested is done to the supplier's record of it.
  if (seen.booking?.attested && !attested) {
    if (task?.subject === seen.booking.supplierReference) task.subject = booking.supplierReference;
    progress.amendment = amendment && { ...amendment, before: withoutVoucher(booking) };
  }
  // What the price check said for the voucher moves to the booking, so that it is held once.
  const quote = agreed.booking;
  const quoted = seen.booking?.attested ? seen.booking.voucher : quote?.voucher;
  const isMoved = staysDiffer(booking.stay, quote?.stay ?? null);
  const voucher = mergeVouchers(isMoved ? withoutPenalties(quoted) : quoted, booking.voucher);
  if (quote?.voucher) agreed.booking = { ...quote, voucher: undefined };
  seen.booking = Object.assign({}, booking, { voucher, at: draft.now, attested, absent: undefined });
  seen.others = seen.others.filter((other) => other.supplierReference !== booking.supplierReference);
}

/** A hotel reads out its own number, so the supplier's record of an attested booking can bear another. */
export function matchAttested(draft: Draft): void {
  const match = draft.seen.booking?.attested && draft.order.state !== "cancelled" ? soleMatch(draft) : null;
  if (match?.status === "confirmed") adoptBooking(draft, match);
}

/** Notes that the supplier has proved not to have the order's booking. A look-up that fails takes nothing back. */
function learnAbsence({ order, seen, progress, context }: Draft, bookings: SupplierBooking[]): void {
  const { booking } = seen;
  if (!booking || booking.status === "cancelled" || !isUnlisted(order)) return;
  // It is shown and yet not verified, so the number that a person gave is someone else's.
  const isSomeoneElses = bookings.some(({ supplierReference }) => supplierReference === booking.supplierReference);
  const isProven = booking.absent || isSomeoneElses || lookUpCovers(order, progress.lastBookBy ?? booking.at, context);
  const isAlone = seen.others.every((other) => !extraBookings(order).includes(other));
  seen.booking = { ...booking, absent: (isProven && isAlone) || undefined };
}

export function learnLookUpResult(draft: Draft, startedAt: number, bookings: SupplierBooking[]): void {
  const { seen, progress } = draft;
  const attested = seen.booking?.attested;
  seen.lookUpResult = { startedAt, at: draft.now, bookings: bookings.map(withoutVoucher) };
  progress.fresh.booking = "known";
  for (const booking of bookings) learnBooking(draft, booking, startedAt);
  matchAttested(draft);
  learnAbsence(draft, bookings);
  if (attested && seen.booking?.status === "confirmed" && !seen.booking.attested) {
    const { supplierReference, cost } = seen.booking;
    draft.notice(`The supplier now shows the attested booking, as ${supplierReference} for ${formatMoney(cost)}.`);
  }
}
