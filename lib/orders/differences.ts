import {
  agreedToKeep,
  balanceOf,
  captured,
  defaultRefund,
  disputesOf,
  inPriceCurrency,
  isChargedBack,
  isUndecided,
  type KnownDispute,
  keptAtMost,
  owedToGuest,
  refundable,
  shareOfFee,
} from "./balance";
import type { Stay, SupplierBooking } from "./calls";
import {
  extraBookings,
  hasFlag,
  holderOf,
  isBooked,
  isBookingGone,
  isCaptured,
  isHeld,
  staysDiffer,
} from "./knowledge";
import { excessOver, formatMoney, type Money, sameMoney } from "./money";
import { failedCapture, isHoldInDoubt, isReleaseTried, mayYetBeCharged } from "./operations";
import type { AgreedBooking, Cause, Order } from "./order";
import { furtherPayments, holdFinding, isReplaced, type OrderPayment } from "./payments/payments";
import { isResting } from "./states";
import { findingOf } from "./watch/faults";
import type { Fault, FaultKind, Watch } from "./watch/watch";
import { providerLabel } from "./wording";

/**
 * Holds what providers say against what was agreed, field by field. Cases, the verdict, the three views and the check
 * before a capture all read this, so a trouble that nobody foresaw still shows.
 */

export const BOOKING_FIELDS = ["status", "cost", "stay", "rooms", "holder", "cancellation_terms"] as const;
export type BookingField = (typeof BOOKING_FIELDS)[number];

export function isBookingField(field: string): field is BookingField {
  return (BOOKING_FIELDS as readonly string[]).includes(field);
}

export interface Difference {
  field: BookingField | "extra" | "fee" | "hold" | "owed" | "shortfall" | "dispute" | "watched";
  cause: Cause;
  /** Names the figures, so that a further change is another finding. */
  finding: string;
  side: "supplier" | "payments";
  /** Where the order has several on that side. */
  provider?: string;
  /** It names no guest, so every role may read it. */
  text: string;
  atRisk: Money;
}

type Changed = Pick<Difference, "text" | "atRisk"> & { field: BookingField; value: string };

function stayText(stay: Stay | null, other: Stay | null): string {
  const dates = `${stay?.checkIn} to ${stay?.checkOut}`;
  return stay?.hotel === other?.hotel ? dates : `${stay?.hotel}, ${dates}`;
}

function timeText(at: number): string {
  return `${new Date(at).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

/** How a live booking departs from the agreed one. A detail that either side lacks is no difference. */
export function changesIn(order: Order, agreed: AgreedBooking, booking: SupplierBooking): Changed[] {
  const supplier = providerLabel(order.terms.supplier);
  const { status, cost, stay, rooms, freeCancellationUntil: freeUntil } = booking;
  const { confirmed = {} } = agreed;
  const changes: Changed[] = [];
  const add = (field: BookingField, value: unknown, text: string, atRisk = order.terms.price): void =>
    void changes.push({ field, value: String(value), text, atRisk });

  if (status === "pending" && order.state !== "supplier_pending")
    add("status", status, `${supplier} no longer shows the booking as confirmed.`);
  if (staysDiffer(stay, agreed.stay)) {
    const shown = stayText(stay, agreed.stay);
    add("stay", shown, `${supplier} shows the stay as ${shown}, and ${stayText(agreed.stay, stay)} was agreed.`);
  }
  const wanted = confirmed.rooms ?? rooms?.all ?? 0;
  // A room that is added shows in the cost, unless it is a lost one that has come back.
  if (rooms && (rooms.live < wanted || (rooms.live > wanted && agreed.cancelledRooms))) {
    const shown = `${rooms.live} ${rooms.live === 1 ? "room" : "rooms"}`;
    add("rooms", rooms.live, `${supplier} holds ${shown}, and the order is for ${wanted}.`);
  }
  const holder = confirmed.holder && holderOf(booking);
  if (holder && holder !== confirmed.holder) add("holder", "other", `${supplier} has the booking under another name.`);
  const promised = confirmed.freeCancellationUntil ?? 0;
  // Another stay has terms of its own.
  if (
    freeUntil !== undefined &&
    freeUntil < promised &&
    promised > order.createdAt &&
    !staysDiffer(stay, agreed.stay)
  ) {
    const text = `${supplier} ends free cancellation on ${timeText(freeUntil)}, and ${timeText(promised)} was agreed.`;
    add("cancellation_terms", freeUntil, text, agreed.cost);
  }
  // Last: lost rooms and nights are held against the cost as it was, and across currencies the first amount stands.
  if (!sameMoney(cost, agreed.cost)) {
    const text = `${supplier} shows a cost of ${formatMoney(cost)}, and ${formatMoney(agreed.cost)} was agreed.`;
    add("cost", `${cost.amount}${cost.currency}`, text, excessOver(cost, agreed.cost));
  }
  return changes;
}

/** 0.1.0 resolved "Paid, no booking" under this finding, and left the order confirmed. */
export function isRepaidByHand({ progress }: Order): boolean {
  return progress.resolved.includes("payment");
}

/** What the supplier bills for the order's own booking, if it has cancelled it and has said. */
export function ownFee({ seen: { booking } }: Order): Money | null {
  return booking?.status === "cancelled" && !booking.feeUnknown ? booking.cost : null;
}

export function awaitsFee(order: Order): boolean {
  return hasFlag(order, "fee_unknown");
}

/** Tells of a fee that the guest's refund has yet to be held against. */
export function pendingFeeText(order: Order): string | null {
  const fee = ownFee(order);
  if (!fee || !(awaitsFee(order) || (order.state === "confirmed" && fee.amount > 0))) return null;
  return `${providerLabel(order.terms.supplier)} bills ${fee.amount > 0 ? formatMoney(fee) : "nothing"} for the cancellation.`;
}

/** What the guest is owed, or will be once a cancellation and its fee are accepted. */
export function dueToGuest(order: Order): Money {
  const fee = ownFee(order);
  const isPending =
    order.state === "confirmed" ? isBookingGone(order) && !isRepaidByHand(order) : fee && awaitsFee(order);
  const share = isPending ? defaultRefund(order, fee ?? inPriceCurrency(order, 0)).amount : 0;
  return inPriceCurrency(order, Math.max(share, owedToGuest(order).amount));
}

function cancellation(order: Order): Difference {
  const supplier = providerLabel(order.terms.supplier);
  const isPaid = refundable(order).amount > 0 && !isRepaidByHand(order);
  const did = order.seen.booking?.status === "cancelled" ? "has cancelled" : "no longer has";
  return {
    field: "status",
    cause: isPaid ? "paid_unbooked" : "booking_cancelled",
    finding: "cancelled",
    side: "supplier",
    text: `${supplier} ${did} the booking.`,
    atRisk: isPaid ? refundable(order) : order.terms.price,
  };
}

/** For the booking that the order stands for, while it is wanted. A change of our own is judged when it ends. */
export function bookingDifferences(order: Order): Difference[] {
  const { agreed, seen, progress, state } = order;
  if (!agreed.booking || !seen.booking || progress.ending || progress.amendment || state === "cancelled") return [];
  const cause = state === "confirmed" ? "booking_changed" : "booking_mismatch";
  if (isBookingGone(order)) return [{ ...cancellation(order), ...(state !== "confirmed" && { cause }) }];
  return changesIn(order, agreed.booking, seen.booking).map(({ value, ...change }) => ({
    ...change,
    cause,
    finding: `${change.field}:${value}`,
    side: "supplier",
  }));
}

function extras(order: Order): Difference[] {
  const holds = `${providerLabel(order.terms.supplier)} ${order.state === "confirmed" ? "also" : "now"} holds`;
  return extraBookings(order).map(({ supplierReference, cost }) => ({
    field: "extra",
    cause: isBooked(order) && order.state !== "cancelled" ? "duplicate_booking" : "booked_after_void",
    finding: supplierReference,
    side: "supplier",
    text: `${holds} booking ${supplierReference}, which nobody has paid for.`,
    atRisk: cost,
  }));
}

/** The cancelled bookings whose fee is ours to account for, and is known. */
export function feesBilled({ seen, state }: Order): SupplierBooking[] {
  const own = seen.booking && state !== "confirmed" ? [seen.booking] : [];
  return [...own, ...seen.others].filter(({ status, feeUnknown }) => status === "cancelled" && !feeUnknown);
}

function fees(order: Order): Difference[] {
  return feesBilled(order).flatMap(({ supplierReference, cost }): Difference[] => {
    const agreed = order.agreed.fees?.[supplierReference] ?? { ...cost, amount: 0 };
    const atRisk = excessOver(cost, agreed);
    const bills = `${providerLabel(order.terms.supplier)} bills ${formatMoney(cost)} for cancelling ${supplierReference}`;
    const text = `${bills}, and ${agreed.amount > 0 ? formatMoney(agreed) : "no fee"} was agreed.`;
    const finding = `fee:${supplierReference}:${cost.amount}`;
    return atRisk.amount > 0 ? [{ field: "fee", cause: "fee_differs", finding, side: "supplier", text, atRisk }] : [];
  });
}

/** What the guest is left paying towards a part of the fee that the supplier has since waived. */
function waiver(order: Order): Difference[] {
  const { agreed, seen, state } = order;
  const billed = ownFee(order);
  const was = agreed.fees?.[seen.booking?.supplierReference ?? ""];
  if (state !== "cancelled" || !billed || !was || awaitsFee(order) || isRepaidByHand(order)) return [];
  const amount = Math.min(agreedToKeep(order), shareOfFee(order, was)) - shareOfFee(order, billed);
  if (amount <= 0) return [];
  const bills = `${providerLabel(order.terms.supplier)} now bills ${billed.amount > 0 ? formatMoney(billed) : "nothing"}`;
  const text = `${bills} for the cancellation, and the guest pays towards a fee of ${formatMoney(was)}.`;
  const atRisk = inPriceCurrency(order, amount);
  return [{ field: "fee", cause: "fee_waived", finding: `waived:${billed.amount}`, side: "supplier", text, atRisk }];
}

/** A confirmed order's capture has failed, and nobody has settled the price another way. */
export function isLeftUnpaid(order: Order): boolean {
  if (order.state !== "confirmed" || !isCaptureLost(order) || agreedToKeep(order) <= 0) return false;
  // What a dispute has taken is not the capture's to bring.
  return missingMoney(order).rest > 0;
}

function isCaptureLost(order: Order): boolean {
  if (isCaptured(order) || isReplaced(order)) return false;
  return failedCapture(order) !== null || furtherPayments(order).some((one) => one.replaces && failedCapture(one));
}

function heldOn(
  held: Pick<OrderPayment, "seen">,
  finding: string,
  text = "and the order has no use for it",
): Difference[] {
  const atRisk = held.seen.payment?.amount;
  if (!atRisk || !isHeld(held)) return [];
  const told = `${formatMoney(atRisk)} ${isHoldInDoubt(held) ? "may still be" : "is still"} on hold, ${text}.`;
  return [{ field: "hold", cause: "hold_left", finding, side: "payments", text: told, atRisk }];
}

/** The plan releases a payment that was replaced or given up, so its hold counts only once that has failed. */
function hold(order: Order): Difference[] {
  const isOwnLeft = isReplaced(order) ? isReleaseTried(order) : !isLeftUnpaid(order);
  return isOwnLeft ? heldOn(order, "hold") : [];
}

function furtherHolds(order: Order): Difference[] {
  return furtherPayments(order)
    .filter(isReleaseTried)
    .flatMap((one) => heldOn(one, holdFinding(one), mayYetBeCharged(one) ? "or may have been charged" : undefined));
}

function whyOwed(order: Order, owed: string): [Cause, string] {
  const { agreed, progress, state } = order;
  if (progress.refunds.at(-1)?.status === "failed")
    return ["refund_failed", `A refund failed, and ${owed} is still owed.`];
  if (agreed.settledOutside || (isReplaced(order) && isCaptured(order)))
    return ["paid_twice", `The guest has paid twice, and is owed ${owed}.`];
  if (state === "confirmed") return ["refund_owed", `The guest is owed ${owed}.`];
  return ["paid_unbooked", `The guest has no room, and is owed ${owed}.`];
}

function owed(order: Order): Difference[] {
  const atRisk = owedToGuest(order);
  // The dispute may yet give the guest this money, and it is followed to its end.
  if (atRisk.amount === 0 || (isResting(order.state) && isChargedBack(order))) return [];
  const [cause, text] = whyOwed(order, formatMoney(atRisk));
  const side = cause === "paid_unbooked" ? "supplier" : "payments";
  return [{ field: "owed", cause, finding: `owed:${atRisk.amount}`, side, text, atRisk }];
}

/** Whether what the guest has paid, disputes aside, covers the supplier's bill. In another currency that cannot be told. */
function coversTheBill(order: Order, taken: number): boolean {
  const { agreed, seen, state, terms } = order;
  const whileConfirmed = isBookingGone(order) ? ownFee(order) : agreed.booking?.cost;
  const bill = state === "confirmed" ? whileConfirmed : seen.booking?.cost;
  if (!bill) return true;
  const disputes = (agreed.losses ?? []).filter(({ kind }) => kind === "dispute");
  const paid = disputes.reduce((sum, { amount }) => sum + amount.amount, keptAtMost(order) + balanceOf(order) + taken);
  return (bill.amount === 0 || bill.currency === terms.price.currency) && paid >= bill.amount;
}

/** What the guest was to pay and has not, by how it went: first in lost disputes that nobody has accepted, then the rest. */
export function missingMoney(order: Order): { taken: number; rest: number } {
  const missing = Math.max(0, agreedToKeep(order) - keptAtMost(order));
  const unaccepted = disputesOf(order)
    .filter(({ status, finding }) => status === "lost" && !order.progress.resolved.includes(lostFinding(finding)))
    .reduce((sum, { amount }) => sum + amount.amount, 0);
  const taken = Math.min(missing, unaccepted);
  return { taken, rest: missing - taken };
}

export function isUndercharged(order: Order): boolean {
  return captured(order) < agreedToKeep(order);
}

function shortfall(order: Order): Difference[] {
  const { taken, rest } = missingMoney(order);
  const money = (amount: number): string => formatMoney(inPriceCurrency(order, amount));
  const found: Difference[] = [];
  const add = (cause: Cause, name: string, amount: number, text: string): void => {
    const atRisk = inPriceCurrency(order, amount);
    found.push({ field: "shortfall", cause, finding: `${name}:${amount}`, side: "payments", text, atRisk });
  };
  if (taken > 0) add("dispute_lost", "taken", taken, `The guest won a dispute, which leaves us ${money(taken)} short.`);
  if (rest === 0) return found;
  if (isCaptureLost(order)) {
    const text = `The capture was accepted and then failed, which leaves us ${money(rest)} short.`;
    add(isLeftUnpaid(order) ? "capture_failed" : "charge_differs", "short", rest, text);
  } else if (isUndercharged(order)) {
    const text = `${money(captured(order))} was charged, and the price is ${formatMoney(order.terms.price)}.`;
    add("charge_differs", "short", rest, text);
  } else if (!coversTheBill(order, taken)) {
    // A refund made in the provider's own dashboard is always shown, but is a case only if it leaves the order at a loss.
    const room = order.state === "confirmed" && !isBookingGone(order) ? ", and the room is still booked" : "";
    add("refunded_elsewhere", "short", rest, `${money(rest)} was refunded outside Onceover${room}.`);
  }
  return found;
}

export function lostFinding(finding: string): string {
  return `lost:${finding}`;
}

export function disputeText({ status, amount }: KnownDispute): string {
  if (status === "unread") return "The guest has disputed the payment, and its details have not been read.";
  const what = formatMoney(amount);
  if (status === "inquiry") return `The card's issuer is asking about ${what} of the payment.`;
  return status === "open"
    ? `The guest has disputed ${what}.`
    : `The guest ${status === "won" ? "lost" : "won"} a dispute over ${what}.`;
}

function disputes(order: Order): Difference[] {
  return disputesOf(order)
    .filter(isUndecided)
    .map((dispute) => ({
      field: "dispute",
      cause: "disputed",
      // An inquiry that becomes a chargeback needs an answer of its own.
      finding: dispute.status === "inquiry" ? `inquiry:${dispute.finding}` : dispute.finding,
      side: "payments",
      text: disputeText(dispute),
      atRisk: dispute.amount,
    }));
}

export function causeOfFault(kind: FaultKind): Cause {
  return kind === "amount_differs" ? "order_differs" : kind;
}

function watchedDifference({ payments }: Watch, fault: Fault): Difference {
  const { kind, provider, text, atRisk } = fault;
  const side = payments.some((payment) => payment.provider === provider) ? "payments" : "supplier";
  return { field: "watched", cause: causeOfFault(kind), finding: findingOf(fault), side, provider, text, atRisk };
}

/** Every difference, those that a person has answered for included. What a step under way is changing is left out. */
export function allDifferences(order: Order): Difference[] {
  const { state, progress, watch } = order;
  if (watch) return watch.faults.map((fault) => watchedDifference(watch, fault));
  if (!isResting(state) && !progress.amendment) {
    const stranded = progress.ending && !isBooked(order) ? owed(order) : [];
    return [...bookingDifferences(order), ...stranded, ...furtherHolds(order), ...disputes(order)];
  }
  const settled = progress.amendment ? [] : [...fees(order), ...waiver(order)];
  return [
    ...bookingDifferences(order),
    ...extras(order),
    ...settled,
    ...hold(order),
    ...furtherHolds(order),
    ...owed(order),
    ...shortfall(order),
    ...disputes(order),
  ];
}

/** Those that still need a person. */
export function differences(order: Order): Difference[] {
  const { resolved } = order.progress;
  return allDifferences(order).filter(({ finding }) => !resolved.includes(finding));
}

const ACCEPTABLE: readonly Difference["field"][] = [...BOOKING_FIELDS, "fee", "shortfall"];

/** Whether the order could be made to say what the provider says. Before the charge, a lost room is voided instead. */
export function isAcceptable({ field, cause, finding }: Difference): boolean {
  if (field === "status") return finding === "cancelled" && cause !== "booking_mismatch";
  return ACCEPTABLE.includes(field) && cause !== "capture_failed";
}

/** What one Accept takes on: all that can be accepted of one case, by default the first that has any. */
export function acceptable(order: Order, cause?: Cause): Difference[] {
  const all = differences(order).filter(isAcceptable);
  const wanted = cause ?? all[0]?.cause;
  return all.filter((difference) => difference.cause === wanted);
}
