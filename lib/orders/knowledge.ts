import type { BookingAccess, ProviderTraits, Stay, Step, SupplierBooking } from "./calls";
import type { DecisionContext, EndedCall } from "./change";
import { BOOK_WITHIN_MS } from "./decision/timing";
import type { Money } from "./money";
import type { Cause, OpenCase, Order, PendingCall, Refund, SeenBooking, Task, UnknownOutcome } from "./order";
import { type OrderPayment, paymentOf } from "./payments/payments";
import { searchText } from "./search-text";

/** Conclusions from what an order has recorded. The decision and the screens draw them alike. */

/** The installation's part of a reference. */
const PREFIX_LENGTH = 4;

const PAYMENT_STEPS: readonly Step[] = [
  "create_payment",
  "authorise",
  "authenticate",
  "capture",
  "release",
  "refund",
  "find_payment",
];

/** The steps of a checkout up to its hold. */
export const STARTING_STEPS: readonly Step[] = ["price", "create_payment", "authorise", "authenticate"];

export function isPaymentStep(step: Step): boolean {
  return PAYMENT_STEPS.includes(step);
}

export function providerFor(step: Step, { payments, supplier }: DecisionContext): ProviderTraits {
  return isPaymentStep(step) ? payments : supplier;
}

/** A watched order's records can be at several providers. Its task is judged by the traits of the one that it calls. */
export function withProvider(context: DecisionContext, name: string): DecisionContext {
  const { askable, payments, supplier } = context;
  return {
    ...context,
    payments: askable?.payments.get(name) ?? payments,
    supplier: askable?.suppliers.get(name) ?? supplier,
  };
}

export function canFindPayment({ seen, terms }: Order, { payments }: DecisionContext): boolean {
  return seen.payment !== null && terms.card !== null && payments.canFind;
}

/** The call, if it met a fault in our own account. */
export function accountFaultOf(ended: EndedCall | null): PendingCall | null {
  return ended?.answer.outcome === "unsent" && ended.answer.accountFault ? ended.pendingCall : null;
}

export function hasFlag({ progress }: Order, ...causes: Cause[]): boolean {
  return progress.flags.some(({ cause }) => causes.includes(cause));
}

export function followsRestore({ restoredAt }: DecisionContext): boolean {
  return typeof restoredAt === "number";
}

export function stayOf({ agreed }: Order): Stay | null {
  return agreed.booking?.stay ?? null;
}

/** A stay that is not known is the same as no other. */
function sameStay(left: Stay | null, right: Stay | null): boolean {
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

/** Given an order, this and the next are about the checkout's own payment. */
export function isHeld({ seen }: Pick<OrderPayment, "seen">): boolean {
  return seen.payment?.status === "held";
}

export function isCaptured({ seen }: Pick<OrderPayment, "seen">): boolean {
  return seen.payment?.status === "captured";
}

/** A call has left, or may have, and nothing has told how it ended. */
function isUnsettled({ progress: { pendingCall } }: Order, task: Task): boolean {
  return task.unknownOutcome !== null || pendingCall?.key === task.key;
}

/** The call that may have changed that payment since its provider's last word. By default, the checkout's own. */
export function unsettledPaymentStep(
  order: Order,
  { reference }: Pick<OrderPayment, "reference"> = order,
): "authorise" | "capture" | "release" | null {
  const { task } = order.progress;
  const step = task && isUnsettled(order, task) && paymentOf(order, task).reference === reference ? task.step : null;
  if (step === "authenticate") return "authorise";
  return step === "authorise" || step === "capture" || step === "release" ? step : null;
}

export type RefundStanding = Exclude<Refund["status"], "requested"> | "unsent" | "unknown";

export function refundStanding(order: Order, { id, status }: Refund): RefundStanding {
  if (status !== "requested") return status;
  const task = [order.progress.task, order.progress.waitingRefund].find((one) => one?.subject === id);
  return task && isUnsettled(order, task) ? "unknown" : "unsent";
}

export function isBooked({ seen }: Order): boolean {
  return seen.booking?.status === "confirmed";
}

export function holderOf({ holder }: SupplierBooking): string | undefined {
  return holder && searchText(`${holder.firstName} ${holder.lastName}`);
}

function isLiveAndUnresolved({ progress }: Order, { status, supplierReference }: SupplierBooking): boolean {
  return status !== "cancelled" && !progress.resolved.includes(supplierReference);
}

/** Bookings that are not cancelled and that the order does not pay for, less those that a person has resolved. */
export function extraBookings(order: Order): SeenBooking[] {
  const { booking, others } = order.seen;
  const hasEnded = order.state === "cancelled" || order.state === "voided";
  const all = booking && hasEnded && !booking.absent ? [booking, ...others] : others;
  return all.filter((one) => isLiveAndUnresolved(order, one));
}

/** Every booking that undoing the order has to cancel. */
export function liveBookings(order: Order): SupplierBooking[] {
  const { booking, others } = order.seen;
  return (booking && !booking.absent ? [booking, ...others] : others).filter((one) => isLiveAndUnresolved(order, one));
}

export function knownBooking({ seen }: Order, supplierReference: string | undefined): SeenBooking | undefined {
  return [seen.booking, ...seen.others].find((one) => one?.supplierReference === supplierReference) ?? undefined;
}

export function accessTo(order: Order, supplierReference: string): BookingAccess {
  const { email, ip } = order.terms.guest;
  return { supplierReference, email, ip, cost: knownBooking(order, supplierReference)?.cost };
}

/** The rooms of the order's booking, if some that the order stands for are cancelled and some are not. */
export function partlyCancelled({ agreed, seen: { booking } }: Order): SupplierBooking["rooms"] {
  const rooms = booking?.status === "cancelled" ? undefined : booking?.rooms;
  return rooms && rooms.live < Math.min(rooms.all, agreed.booking?.confirmed?.rooms ?? rooms.all) ? rooms : undefined;
}

/** As it was booked. One rate can be for several rooms. */
export function roomCountOf({ terms, agreed, seen }: Order): number {
  const quoted = agreed.booking?.roomCounts?.reduce((sum, count) => sum + count, 0);
  return (
    quoted ?? Math.max(terms.rooms.length, seen.booking?.rooms?.all ?? 0, seen.booking?.voucher?.rooms?.length ?? 0)
  );
}

/** As it is agreed now. */
export function liveRoomCount(order: Order): number {
  const { confirmed, cancelledRooms = 0 } = order.agreed.booking ?? {};
  return confirmed?.rooms ?? roomCountOf(order) - cancelledRooms;
}

/** The unknown outcome of a booking attempt, while nothing at all has turned up under our reference. */
export function unknownBookingOutcome({ seen, progress }: Order): UnknownOutcome | null {
  return progress.task?.step === "book" && seen.others.length === 0 ? progress.task.unknownOutcome : null;
}

/** When a look-up that finds nothing starts to mean something. Null if it never does. */
export function trustworthyFrom(deadline: number, { supplier }: DecisionContext): number | null {
  return supplier.canFind && supplier.visibilityMs !== null ? deadline + supplier.visibilityMs : null;
}

/** Whether the latest look-up read everything, and started late enough to show whatever happened by `deadline`. */
export function lookUpCovers({ seen }: Order, deadline: number, context: DecisionContext): boolean {
  const from = trustworthyFrom(deadline, context);
  return from !== null && seen.lookUpResult?.bookings != null && seen.lookUpResult.startedAt > from;
}

export function isProvenAbsent(order: Order, context: DecisionContext): boolean {
  const unknownOutcome = unknownBookingOutcome(order);
  return unknownOutcome !== null && !unknownOutcome.claimed && lookUpCovers(order, unknownOutcome.deadline, context);
}

/** A booking that staff made by hand bears no reference of ours, but it must be for the same stay. */
export function couldBeOurs({ reference, agreed }: Order, booking: SupplierBooking): boolean {
  if (booking.reference === reference) return true;
  const ofAnotherOrder = booking.reference.slice(0, PREFIX_LENGTH) === reference.slice(0, PREFIX_LENGTH);
  return !ofAnotherOrder && sameStay(booking.stay, agreed.booking?.stay ?? null);
}

/** Whether the supplier's latest word leaves out the order's booking. */
export function isUnlisted({ seen: { booking, lookUpResult } }: Order): boolean {
  return booking !== null && (booking.attested === true || booking.at < (lookUpResult?.at ?? 0));
}

/** The supplier once had the order's booking, and its latest look-up, which read everything, leaves it out. */
export function isMissing(order: Order): boolean {
  const { booking, lookUpResult } = order.seen;
  return isBooked(order) && !booking?.attested && lookUpResult?.bookings != null && isUnlisted(order);
}

/** Whether the supplier has cancelled the order's booking, or has proved not to have it. */
export function isBookingGone({ seen: { booking } }: Order): boolean {
  return booking?.status === "cancelled" || booking?.absent === true;
}

/** An attempt to book was given up while its outcome was unknown, and no look-up has ruled it out since. */
export function mayYetBeBooked(order: Order, context: DecisionContext): boolean {
  const { watchedSince, lastBookBy, ending } = order.progress;
  if (!ending || watchedSince === null || order.seen.booking || order.seen.others.length > 0) return false;
  return !lookUpCovers(order, lastBookBy ?? watchedSince, context);
}

/** Whether sending the task's key again is sure to give the first attempt's result. */
export function isReplayable(task: Task, context: DecisionContext): boolean {
  const { replayMs, timeoutMs } = providerFor(task.step, context);
  return replayMs !== null && context.now + timeoutMs < task.startedAt + replayMs;
}

/** The guest has long left, and may have booked elsewhere. */
export function isTooLateToBook({ createdAt, progress }: Order, now: number): boolean {
  return now > (progress.goAheadAt ?? createdAt) + BOOK_WITHIN_MS;
}

/** The partner no longer wants a room that is not booked yet. */
export function isGivenUp({ terms, progress }: Order, now: number): boolean {
  return progress.givingUp !== undefined || now >= (terms.expiresAt ?? Infinity);
}

/** The start of the check-in day in UTC, since the hotel's own zone is not known. */
export function checkInAt({ agreed, seen }: Order): number | null {
  const stay = agreed.booking?.stay ?? seen.booking?.stay;
  return stay ? Date.parse(stay.checkIn) : null;
}

/** The earlier of what was agreed and what the supplier now says. */
export function freeCancellationEnd({ agreed, seen }: Order): number | null {
  const ends = [agreed.booking?.freeCancellationUntil, seen.booking?.freeCancellationUntil].filter(
    (at) => typeof at === "number",
  );
  return ends.length > 0 ? Math.min(...ends) : null;
}

/** For when the supplier quotes no fee: nothing while cancelling is free or it has not confirmed, and otherwise the whole cost. */
export function likelyFee(order: Order, { cost, status, onRequest }: SeenBooking, now: number): Money {
  return (onRequest && status !== "confirmed") || now < (freeCancellationEnd(order) ?? 0)
    ? { ...cost, amount: 0 }
    : cost;
}

/** What cancelling every live booking costs, given their quotes in order. */
export function feeToVoid(
  order: Order,
  quotes: (Money | null | undefined)[],
  now: number,
): { fee: Money; isQuoted: boolean } {
  const fees = liveBookings(order).map((booking, index) => quotes[index] ?? likelyFee(order, booking, now));
  const { currency } = fees[0] ?? order.terms.costLimit;
  return {
    fee: { amount: fees.reduce((sum, { amount }) => sum + amount, 0), currency },
    isQuoted: quotes.every(Boolean),
  };
}

/** For what an earlier step always leaves behind. */
export function required<Value>(value: Value | null | undefined, name: string): Value {
  if (value === null || value === undefined) throw new Error(`The order has no ${name} at this step`);
  return value;
}

export function paymentIdOf({ seen }: OrderPayment): string {
  return required(seen.payment?.id, "payment");
}

export function isUnknownBooking(order: Order, context: DecisionContext): boolean {
  return unknownBookingOutcome(order) !== null && !isProvenAbsent(order, context);
}

/** A Void has released the hold, and then met a higher fee than it allowed. */
export function isBlockedByFee({ progress: { ending, task } }: Order): boolean {
  return ending !== null && task?.step === "cancel" && task.refusal?.code === "fee_too_high" && !task.unknownOutcome;
}

export function openCase({ progress }: Order, cause: Cause): OpenCase | undefined {
  return progress.cases.find((one) => one.cause === cause);
}

/** The orders of our own checkout that are the same sale as this watched one. */
export function ownOrderIdsIn({ watch }: Order): string[] {
  return watch
    ? [...new Set([...watch.payments, ...watch.bookings].flatMap(({ ownOrderId }) => ownOrderId ?? []))]
    : [];
}
