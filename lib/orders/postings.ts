import { difference, type JournalKind, type LedgerAccount, type Posting, transfer } from "./accounts";
import { agreedToKeep, balanceOf, captured, disputesOf, paidElsewhere, refunded, shareOfFee } from "./balance";
import type { SupplierBooking } from "./calls";
import { lesserOf, type Money } from "./money";
import type { Cause, Loss, Order } from "./order";
import { upFrontOf } from "./payments/payments";

/**
 * An order's place in the ledger, from its record alone. A journal is the difference that a change makes, so nothing else
 * can move an order's money. The guest's side follows what the provider did. The supplier's follows what was agreed, so a
 * higher bill is a case until someone accepts it.
 */

export function postingsOf(before: Order | undefined, after: Order): Posting[] {
  const position = ledgerPosition(after);
  const was = before ? ledgerPosition(before) : NOTHING;
  return position === was ? [] : difference(was, position);
}

const NOTHING: readonly Posting[] = [];

/** A watched order's records are posted by themselves, and a stay that is paid at the hotel moves no money of ours. */
export function ledgerPosition(order: Order): readonly Posting[] {
  const { watch, terms, seen } = order;
  const hasBegun = seen.booking || seen.others.length > 0 || captured(order) > 0 || order.progress.refunds.length > 0;
  if (watch || terms.atHotel || !hasBegun) return NOTHING;
  const postings = supplierSide(order);
  addGuestSide(postings, order);
  return postings;
}

export function entry(kind: JournalKind, debit: LedgerAccount, credit: LedgerAccount, money: Money): Posting[] {
  return money.amount === 0 ? [] : [{ kind, currency: money.currency, lines: transfer(debit, credit, money.amount) }];
}

/** A refund counts once its provider has taken it on, and until it fails. */
export function isPaidOut(refundStatus: string): boolean {
  return refundStatus === "pending" || refundStatus === "succeeded";
}

/** The provider takes a chargeback's money as it opens, and gives it back if we win. */
export function isWithheld(disputeStatus: string): boolean {
  return disputeStatus === "open" || disputeStatus === "lost";
}

/** Who holds what the guest has paid. */
export function collectorOf({ terms, partnerId }: Order): LedgerAccount {
  return terms.card ? `provider:${terms.card.provider}` : `partner:${partnerId}`;
}

/** What we accept that a cancelled booking costs. Until the supplier says, it is the whole stay. */
export function agreedFee({ agreed }: Order, { cost, feeUnknown, supplierReference }: SupplierBooking): Money {
  return feeUnknown ? cost : lesserOf(cost, agreed.fees?.[supplierReference] ?? { ...cost, amount: 0 });
}

/** Every checkout comes this way, so it builds nothing for an amount of zero. */
function addGuestSide(postings: Posting[], order: Order): void {
  const { currency } = order.terms.price;
  const collector = collectorOf(order);
  const add = (kind: JournalKind, debit: LedgerAccount, credit: LedgerAccount, amount: number): void => {
    if (amount !== 0) postings.push({ kind, currency, lines: transfer(debit, credit, amount) });
  };
  const writtenOff = priceWrittenOff(order);
  add("sale", collector, "sales", captured(order));
  add("sale", "guests", "sales", uncollected(order) + writtenOff);
  add("write_off", "write_offs", "guests", writtenOff);
  add(
    "refund",
    "sales",
    collector,
    refunded(order, ({ status }) => isPaidOut(status)),
  );
  for (const { status, amount } of disputesOf(order))
    if (isWithheld(status)) postings.push(...entry("dispute", "disputes", collector, amount));
}

/** It has been confirmed. Before that, only money that was taken is a sale. */
function isSold({ state, progress }: Order): boolean {
  return state === "confirmed" || state === "cancelled" || progress.amendment !== null;
}

/** The part of the sale that no provider has collected: a balance, a capture that failed, or what was paid another way. */
function uncollected(order: Order): number {
  if (!isSold(order)) return 0;
  const shortfall = agreedToKeep(order) + refunded(order, ({ external }) => !external) - captured(order);
  return balanceOf(order) + Math.max(0, shortfall) + keptElsewhere(order);
}

/** After a cancellation, all but the guest's share of the fee is theirs again, and goes back the way it came. */
function keptElsewhere(order: Order): number {
  const paid = paidElsewhere(order);
  const { booking } = order.seen;
  if (paid === 0 || order.state !== "cancelled" || !booking) return paid;
  const share = shareOfFee(order, agreedFee(order, booking));
  return Math.min(paid, Math.max(0, share - Math.max(0, agreedToKeep(order))));
}

function writeOffs({ agreed }: Order): Loss[] {
  return agreed.losses?.filter(({ kind }) => kind === "write_off") ?? [];
}

function priceWrittenOff(order: Order): number {
  const ofPrice = writeOffs(order).filter(({ cause, finding }) => !cause && !finding);
  const recorded = ofPrice.reduce((sum, { amount }) => sum + amount.amount, 0);
  // 0.1.0 recorded no losses.
  const isUnrecorded = recorded === 0 && order.agreed.settledOutside === "written_off" && captured(order) === 0;
  return isUnrecorded && isSold(order) ? upFrontOf(order.terms).amount : recorded;
}

/** Writing one of these off gives up on a booking that stands, whose cost is already posted. */
const UNWANTED_BOOKING: readonly Cause[] = ["duplicate_booking", "booked_after_void", "void_blocked"];

/** Writing one of these off accepts a bill that the booking's own record does not show. */
const FURTHER_BILL: readonly Cause[] = ["billed_twice", "amount_differs", "fee_differs", "booking_changed"];

function supplierSide(order: Order): Posting[] {
  const { seen, agreed, state, progress, terms } = order;
  const supplier = `supplier:${terms.supplier}` as const;
  const postings: Posting[] = [];
  const unwanted: Money[] = [];
  const hasEnded = state === "cancelled" || progress.ending !== null;
  const add = (booking: SupplierBooking, cost: Money, isWanted: boolean): void => {
    if (booking.status === "cancelled" && !isWanted) {
      postings.push(...entry("cancellation_fee", "cost", supplier, agreedFee(order, booking)));
      return;
    }
    postings.push(...entry("cost", "cost", supplier, cost));
    if (!isWanted) unwanted.push({ ...cost });
  };
  const own = seen.booking;
  // A request that the supplier never confirmed costs only what cancelling it did.
  if (own && !own.absent && (!own.onRequest || own.status === "confirmed" || (own.status === "cancelled" && hasEnded)))
    // Nothing is agreed of a booking that nobody wants, and cancelling may have got through some of its rooms.
    add(own, (!hasEnded && agreed.booking?.cost) || own.cost, !hasEnded);
  for (const other of seen.others) if (other.status !== "pending" && !other.unverified) add(other, other.cost, false);

  for (const { amount, cause, finding } of writeOffs(order)) {
    if (finding || (cause && FURTHER_BILL.includes(cause)))
      postings.push(...entry("write_off", "write_offs", supplier, amount));
    else if (cause && UNWANTED_BOOKING.includes(cause))
      postings.push(...entry("write_off", "write_offs", "cost", takeFrom(unwanted, amount)));
  }
  return postings;
}

/** Takes up to that much out of those in its currency, and gives how much. */
function takeFrom(amounts: Money[], { amount: wanted, currency }: Money): Money {
  let taken = 0;
  for (const one of amounts) {
    const part = one.currency === currency ? Math.min(one.amount, wanted - taken) : 0;
    one.amount -= part;
    taken += part;
  }
  return { amount: taken, currency };
}
