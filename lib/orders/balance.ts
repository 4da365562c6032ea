import type { Dispute } from "./calls";
import type { Money } from "./money";
import { failedCapture } from "./operations";
import type { Order, Refund } from "./order";
import { furtherPayments, type OrderPayment, paymentsOf, upFrontOf } from "./payments/payments";

/** What the guest has paid and got back, beside what was agreed. Plain numbers are minor units of the order's price. */

export function inPriceCurrency({ terms }: Order, amount: number): Money {
  return { amount, currency: terms.price.currency };
}

export function sum(items: { amount: Money }[]): number {
  return items.reduce((total, { amount }) => total + amount.amount, 0);
}

export function capturedOn({ seen: { payment } }: Pick<OrderPayment, "seen">): number {
  return payment?.status === "captured" ? payment.amount.amount : 0;
}

export function captured(order: Order): number {
  return furtherPayments(order).reduce((total, payment) => total + capturedOn(payment), capturedOn(order));
}

export function isRefundOf(order: Order, refund: Refund, { reference }: OrderPayment): boolean {
  return (refund.payment ?? order.reference) === reference;
}

/** What one payment still holds of the guest's money. */
export function keptOn(order: Order, payment: OrderPayment): number {
  const lost = payment.seen.payment?.disputes?.filter(({ status }) => status === "lost") ?? [];
  return capturedOn(payment) - refunded(order, (refund) => isRefundOf(order, refund, payment)) - sum(lost);
}

/** Every refund that has not failed, whoever made it. One whose outcome is unknown counts as made. */
export function refunded({ progress }: Order, counts: (refund: Refund) => boolean = () => true): number {
  return sum(progress.refunds.filter((refund) => refund.status !== "failed" && counts(refund)));
}

/** `unread` is one that an event or a charge has told of, and that no look-up has shown yet. */
export interface KnownDispute extends Omit<Dispute, "status"> {
  status: Dispute["status"] | "unread";
  /** What a person's word on it is filed under. The first can be known before its id is. */
  finding: string;
}

export const FIRST_DISPUTE = "dispute";

function showsDispute({ seen: { payment } }: Pick<OrderPayment, "seen">): boolean {
  return Boolean(payment?.disputed || payment?.disputes?.length);
}

/** Of all the order's payments, oldest first. */
export function disputesOf(order: Order): KnownDispute[] {
  const { namedDisputes = [] } = order.seen;
  if (namedDisputes.length === 0 && !showsDispute(order) && !furtherPayments(order).some(showsDispute)) return [];
  const { terms, createdAt } = order;
  const payments = paymentsOf(order)
    .map(({ seen }) => seen.payment)
    .filter((payment) => payment !== null);
  const read: Dispute[] = [];
  for (const { disputes = [] } of payments) read.push(...disputes);
  if (payments.length > 1) read.sort((left, right) => left.openedAt - right.openedAt);
  const unread = namedDisputes.filter(
    (id) => !read.some((one, index) => one.id === id || (id === FIRST_DISPUTE && index === 0)),
  );
  const silent = payments.find(({ disputed, disputes }) => disputed && !disputes?.length);
  if (silent && unread.length === 0) unread.push(read.length === 0 ? FIRST_DISPUTE : `${FIRST_DISPUTE}:${silent.id}`);
  const guess = { amount: terms.price, status: "unread", openedAt: createdAt, evidenceDueAt: null } as const;
  // The spread comes last, since V8 is slow to add to an object that began as one.
  return [...read, ...unread.map((id) => ({ id, ...guess }))].map((dispute, index) => ({
    finding: index === 0 ? FIRST_DISPUTE : dispute.id,
    ...dispute,
  }));
}

export function isUndecided({ status }: KnownDispute): boolean {
  return status !== "won" && status !== "lost";
}

/** While the card's issuer holds the money, a refund would be refused, or would pay the guest twice. */
export function isChargedBack(order: Order): boolean {
  return disputesOf(order).some(
    ({ status, finding }) => status === "open" || (status === "unread" && !order.progress.resolved.includes(finding)),
  );
}

export function lostInDisputes(order: Order): number {
  return sum(disputesOf(order).filter(({ status }) => status === "lost"));
}

export function returned(order: Order): number {
  return refunded(order) + lostInDisputes(order);
}

/** Below zero if the guest won a dispute over money that had been refunded. */
export function kept(order: Order): number {
  return captured(order) - returned(order);
}

/** Without the refunds that are only asked for. One of those is dropped if the guest has the money back another way. */
export function keptAtMost(order: Order): number {
  return kept(order) + refunded(order, ({ status }) => status === "requested");
}

/** The price, less that of any rooms or nights that the guest has lost. */
export function worthOf({ agreed, terms }: Order): number {
  return agreed.booking?.worth ?? terms.price.amount;
}

/** What further payments should bring in all. */
export function agreedLater({ agreed, terms, progress }: Order): number {
  return progress.ending ? 0 : (agreed.later ?? terms.price.amount - upFrontOf(terms).amount);
}

/** What was to go back on a further payment whose capture then failed. The guest never paid it, and need not. */
function refundedByFailure(order: Order, payment: OrderPayment): number {
  if (!failedCapture(payment)) return 0;
  return sum(order.progress.refunds.filter((one) => one.status === "failed" && isRefundOf(order, one, payment)));
}

/** What further payments have yet to bring, whether or not it is due. */
export function lackingOf(order: Order): number {
  const paid = furtherPayments(order).reduce(
    (total, payment) =>
      total + Math.max(0, capturedOn(payment) + refundedByFailure(order, payment) - (payment.replaces ?? 0)),
    0,
  );
  const lacking = Math.max(0, agreedLater(order) - paid);
  // A capture can fail after the cancellation, which has left the guest no more to pay than their share of its fee.
  return order.state === "cancelled" ? Math.min(lacking, Math.max(0, agreedToPay(order))) : lacking;
}

/** The same, except that the payments which stand count towards a fee when another's capture has failed. */
export function balanceOf(order: Order): number {
  const lacking = lackingOf(order);
  if (lacking === 0 || order.state !== "cancelled" || !furtherPayments(order).some(failedCapture)) return lacking;
  const held = paymentsOf(order).reduce((total, payment) => total + Math.max(0, keptOn(order, payment)), 0);
  return Math.max(0, Math.min(lacking, agreedToPay(order) - held, feeUnpaid(order)));
}

/** The guest's share of a cancellation's fee that they never paid. What a dispute or a refund made elsewhere took is our loss. */
function feeUnpaid(order: Order): number {
  const fee = order.agreed.fees?.[order.seen.booking?.supplierReference ?? ""];
  if (!fee) return Infinity;
  const paidOn = (payment: OrderPayment): number =>
    capturedOn(payment) - refunded(order, (refund) => !refund.external && isRefundOf(order, refund, payment));
  return paymentsOf(order).reduce((left, payment) => left - Math.max(0, paidOn(payment)), shareOfFee(order, fee));
}

/** What the guest should end up paying through us. */
export function agreedToPay(order: Order): number {
  const { agreed, progress, terms } = order;
  if (agreed.keep !== undefined) return agreed.keep;
  if (progress.ending || terms.atHotel) return 0;
  return Math.max(0, worthOf(order) - (agreed.settledOutside ? upFrontOf(terms).amount : 0));
}

/** What we should hold of that now. */
export function agreedToKeep(order: Order): number {
  return agreedToPay(order) - balanceOf(order);
}

export function paidElsewhere(order: Order): number {
  const { settledOutside, balancePaidElsewhere = 0 } = order.agreed;
  const upFront = settledOutside === "paid_elsewhere" ? Math.min(worthOf(order), upFrontOf(order.terms).amount) : 0;
  return upFront + balancePaidElsewhere;
}

/** How much less the guest should pay at that price. Whatever they have had back counts towards it. */
export function reductionTo(order: Order, price: Money): number {
  const cut = order.terms.price.amount - price.amount;
  return cut > 0 ? Math.max(0, agreedToPay(order) - Math.max(0, worthOf(order) - cut)) : 0;
}

/** What the guest is to pay in all, less that cost. Null where there is no sale of ours, or in two currencies. */
export function marginOf(order: Order, cost: Money | null): Money | null {
  const { terms, progress, watch } = order;
  if (watch || terms.atHotel || progress.ending || cost?.currency !== terms.price.currency) return null;
  return inPriceCurrency(order, agreedToPay(order) + paidElsewhere(order) - cost.amount);
}

export function refundable(order: Order): Money {
  return inPriceCurrency(order, Math.max(0, kept(order)));
}

/** Nobody here agreed to a refund that was made elsewhere, but the guest still expects one that failed. */
export function failedElsewhere({ progress: { refunds, resolved } }: Order): Refund[] {
  return refunds
    .slice(refunds.findLastIndex(({ status }) => status !== "failed") + 1)
    .filter(({ external, id }) => external && !resolved.includes(id));
}

/** What should go back to the guest, and is not on its way. */
export function owedToGuest(order: Order): Money {
  const owed = Math.max(kept(order) - agreedToKeep(order), sum(failedElsewhere(order)));
  return inPriceCurrency(order, Math.min(owed, refundable(order).amount));
}

function smallestRefund({ terms }: Order): number {
  return terms.card?.unit ?? 1;
}

/** Down to an amount that can go back the way that the order was paid. */
export function roundDown(order: Order, amount: number): number {
  return amount - (amount % smallestRefund(order));
}

/** That part of an amount which is to be kept. Rounding favours the guest. */
export function shareToKeep(order: Order, amount: number, part: number, whole: number): number {
  if (whole === 0) return 0;
  return roundDown(order, Number((BigInt(amount) * BigInt(Math.min(part, whole))) / BigInt(whole)));
}

/** The booking's worth, in the share that the supplier keeps of its cost. */
export function shareOfFee(order: Order, fee: Money): number {
  return shareToKeep(order, worthOf(order), fee.amount, order.agreed.booking?.cost.amount ?? 0);
}

/** The highest fee whose share is no more than what the guest is left paying. */
export function feeCovered(order: Order, cost: Money): Money {
  const worth = BigInt(worthOf(order));
  const next = BigInt(Math.max(0, agreedToKeep(order)) + smallestRefund(order));
  return next > worth ? cost : { ...cost, amount: Number((next * BigInt(cost.amount) - 1n) / worth) };
}

/** What a cancellation gives back unless it says otherwise. Earlier refunds count towards it. */
export function defaultRefund(order: Order, fee: Money): Money {
  return inPriceCurrency(order, Math.max(0, kept(order) - shareOfFee(order, fee)));
}
