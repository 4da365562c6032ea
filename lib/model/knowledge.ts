import type { ProviderTraits, Stay, Step, SupplierBooking } from "./calls";
import type { Circumstances } from "./change";
import { exponentOf, type Money } from "./money";
import type { Doubt, Order, Task } from "./order";
import { searchText } from "./search-text";

/** Conclusions from what an order has recorded. The decision and the screens draw them alike. */

/** The installation's part of a reference. */
const PREFIX_LENGTH = 4;

const PAYMENT_STEPS: readonly Step[] = ["create_payment", "authorise", "capture", "release", "refund", "find_payment"];

export function isPaymentStep(step: Step): boolean {
  return PAYMENT_STEPS.includes(step);
}

export function providerFor(step: Step, { payments, supplier }: Circumstances): ProviderTraits {
  return isPaymentStep(step) ? payments : supplier;
}

export function followsRestore({ restoredAt }: Circumstances): boolean {
  return typeof restoredAt === "number";
}

/** A stay that is not known is the same as no other. */
export function sameStay(left: Stay | null, right: Stay | null): boolean {
  return (
    left !== null &&
    right !== null &&
    left.checkIn === right.checkIn &&
    left.checkOut === right.checkOut &&
    (left.hotel === right.hotel || searchText(left.hotel) === searchText(right.hotel))
  );
}

/** For what already bears our reference or rate, where only a reported difference counts. */
export function staysDiffer(left: Stay | null, right: Stay | null): boolean {
  return left !== null && right !== null && !sameStay(left, right);
}

export function isHeld({ progress }: Order): boolean {
  return progress.payment?.status === "held";
}

export function isCaptured({ progress }: Order): boolean {
  return progress.payment?.status === "captured";
}

export function isBooked({ progress }: Order): boolean {
  return progress.booking?.status === "confirmed";
}

/** Bookings that are not cancelled and that the order does not pay for, less those that a person has resolved. */
export function extraBookings({ progress }: Order): SupplierBooking[] {
  return progress.others.filter(
    (booking) => booking.status !== "cancelled" && !progress.resolved.includes(booking.supplierReference),
  );
}

/** Every booking that undoing the order has to cancel. */
export function liveBookings(order: Order): SupplierBooking[] {
  const { booking, resolved } = order.progress;
  const live = booking && booking.status !== "cancelled" && !resolved.includes(booking.supplierReference);
  return live ? [booking, ...extraBookings(order)] : extraBookings(order);
}

export function knownBooking({ progress }: Order, supplierReference: string | undefined): SupplierBooking | undefined {
  return (
    [progress.booking, ...progress.others].find((one) => one?.supplierReference === supplierReference) ?? undefined
  );
}

/** The doubt about a booking attempt, while nothing at all has turned up under our reference. */
export function bookingDoubt({ progress }: Order): Doubt | null {
  return progress.task?.step === "book" && progress.others.length === 0 ? progress.task.doubt : null;
}

/** When a look-up that finds nothing starts to mean something. Null if it never does. */
export function trustworthyFrom(deadline: number, { supplier }: Circumstances): number | null {
  return supplier.canFind && supplier.visibilityMs !== null ? deadline + supplier.visibilityMs : null;
}

/** Whether the latest look-up read everything, and started late enough to show whatever happened by `deadline`. */
export function sightingCovers({ progress }: Order, deadline: number, circumstances: Circumstances): boolean {
  const from = trustworthyFrom(deadline, circumstances);
  return from !== null && progress.sighting?.bookings != null && progress.sighting.startedAt > from;
}

export function isProvenAbsent(order: Order, circumstances: Circumstances): boolean {
  const doubt = bookingDoubt(order);
  return doubt !== null && sightingCovers(order, doubt.deadline, circumstances);
}

/** A booking that staff made by hand bears no reference of ours, but it must be for the same stay. */
export function couldBeOurs({ reference, progress }: Order, booking: SupplierBooking): boolean {
  if (booking.reference === reference) return true;
  const ofAnotherOrder = booking.reference.slice(0, PREFIX_LENGTH) === reference.slice(0, PREFIX_LENGTH);
  return !ofAnotherOrder && sameStay(booking.stay, progress.quote?.stay ?? null);
}

/** Whether the supplier's latest word leaves out the order's booking. */
export function isUnlisted({ progress: { booking, sighting } }: Order): boolean {
  return booking !== null && (booking.attested === true || booking.at < (sighting?.at ?? 0));
}

/** Whether the supplier has cancelled the order's booking, or has proved not to have it. */
export function isBookingGone(order: Order, circumstances: Circumstances): boolean {
  const { booking, lastBookBy, sighting } = order.progress;
  if (!booking || booking.status === "cancelled" || !isUnlisted(order)) return booking?.status === "cancelled";
  // It is shown and yet not verified, so the number that a person gave is someone else's.
  const misheard = sighting?.bookings?.some(({ supplierReference }) => supplierReference === booking.supplierReference);
  return (
    extraBookings(order).length === 0 && (misheard || sightingCovers(order, lastBookBy ?? booking.at, circumstances))
  );
}

/** Whether sending the task's key again is sure to give the first attempt's result. */
export function isReplayable(task: Task, circumstances: Circumstances): boolean {
  const { replayMs, timeoutMs } = providerFor(task.step, circumstances);
  return replayMs !== null && circumstances.now + timeoutMs < task.startedAt + replayMs;
}

/** What can still be refunded. A refund whose outcome is unknown counts as made. */
export function refundable(order: Order): Money {
  const { payment, refunds } = order.progress;
  const captured = payment?.status === "captured" ? payment.amount.amount : 0;
  const taken = refunds.reduce((sum, refund) => sum + (refund.status === "failed" ? 0 : refund.amount.amount), 0);
  return { amount: Math.max(0, captured - taken), currency: order.terms.price.currency };
}

/** What failed refunds promised and later ones have not made good. */
export function refundOwed(order: Order): Money {
  const { refunds, resolved } = order.progress;
  let owed = 0;
  for (const { id, status, amount, replaces } of refunds) {
    if (replaces) owed = Math.max(0, owed - amount.amount);
    if (status === "failed") owed = resolved.includes(id) ? 0 : owed + amount.amount;
  }
  const limit = refundable(order);
  return { ...limit, amount: Math.min(owed, limit.amount) };
}

/** The least that can go back to a card: its amounts have at most two decimals, and none in ariary. */
function cardStep(currency: string): number {
  return currency === "MGA" ? 100 : 10 ** Math.max(0, exponentOf(currency) - 2);
}

/** The price, in the share that the supplier gives back of its cost. Rounding favours the guest. */
export function defaultRefund(order: Order, fee: Money): Money {
  const cost = BigInt(order.progress.quote?.cost.amount ?? 0);
  const price = BigInt(order.terms.price.amount);
  const step = BigInt(order.terms.card ? cardStep(order.terms.price.currency) : 1);
  const kept = cost === 0n ? 0n : ((price * BigInt(fee.amount)) / cost / step) * step;
  const limit = refundable(order);
  // Earlier refunds count towards the share, so the fee's part of the price stays paid.
  return { ...limit, amount: Math.max(0, limit.amount - Number(kept)) };
}

/** The start of the check-in day in UTC, since the hotel's own zone is not known. */
export function checkInAt({ progress }: Order): number | null {
  const stay = progress.booking?.stay ?? progress.quote?.stay;
  return stay ? Date.parse(stay.checkIn) : null;
}
