import type { Payment } from "../calls";
import type { Money } from "../money";
import type { Card, Ending, Freshness, Order, PaymentOperation, Terms } from "../order";

/**
 * An order's payments: the checkout's own, then any further ones. Each is a payment of its own at the order's one
 * provider, under its own reference. Only the last can still be under way.
 */

/** The provider's latest word on one payment. */
export interface SeenPayment {
  payment: (Omit<Payment, "refunds" | "acceptedAs"> & { at: number }) | null;
  /** Present only if the payment cannot be looked up. Its status then follows from these. */
  operations?: PaymentOperation[];
  /** When its latest look-up started. It is kept only once the order has several payments. */
  askedAt?: number;
}

export const FURTHER_PURPOSES = ["balance", "top_up", "collection"] as const;

export interface OrderPayment {
  /** Every key of its calls starts with this. */
  reference: string;
  /** `balance` is tried by the schedule, and `collection` is asked for by a partner or a person. */
  purpose: "price" | "deposit" | (typeof FURTHER_PURPOSES)[number];
  amount: Money;
  card: Card | null;
  seen: SeenPayment;
}

export interface FurtherPayment extends OrderPayment {
  purpose: (typeof FURTHER_PURPOSES)[number];
  at: number;
  /** The partner's request that asked for it. */
  keyId?: string;
  /** It is on the card that the order already had, so nobody is there to authenticate. */
  guestAbsent?: true;
  /** How much of it stands in for the checkout's own payment, which could not be captured. */
  replaces?: number;
  /** As for the checkout's own, in `Progress`. */
  captureSent?: true;
  /** The card has held it, so the guest's bank may show it even after its release. */
  wasHeld?: true;
  /** Why it is not to be charged. Whatever it holds is released. */
  ending?: Ending;
}

/** The checkout's own, or a further one with all that it has. */
export type AnyPayment = OrderPayment & Partial<Omit<FurtherPayment, "purpose">>;

/** Stands in a card for one that came from the browser, and is not kept. */
export const FROM_THE_BROWSER = "(from the browser)";

/** What the checkout's own payment is for. */
export function upFrontOf({ upFront, price }: Terms): Money {
  return upFront ?? price;
}

export function firstPayment({ reference, terms, seen }: Order): OrderPayment {
  const purpose = terms.balanceDueAt === undefined ? "price" : "deposit";
  return { reference, purpose, amount: upFrontOf(terms), card: terms.card, seen };
}

const NONE: readonly FurtherPayment[] = [];

export function furtherPayments({ progress }: Order): readonly FurtherPayment[] {
  return progress.further ?? NONE;
}

export function paymentsOf(order: Order): OrderPayment[] {
  return [firstPayment(order), ...furtherPayments(order)];
}

/** The further payment that a task or a call is about, if it is about one. */
export function furtherPaymentOf({ progress }: Order, { key }: { key: string }): FurtherPayment | undefined {
  return progress.further?.find(({ reference }) => key.startsWith(`${reference}-`));
}

export function paymentOf(order: Order, call: { key: string }): OrderPayment {
  return furtherPaymentOf(order, call) ?? firstPayment(order);
}

/** The payment that an event means: the one with that id, or else the one under that reference. */
export function paymentNamed(
  order: Order,
  id: string | null,
  reference: string | null | undefined,
): OrderPayment | undefined {
  const all = paymentsOf(order);
  return (
    all.find(({ seen }) => id !== null && seen.payment?.id === id) ??
    all.find((one) => one.reference === (reference ?? order.reference))
  );
}

export function orderReferenceIn(paymentReference: string): string {
  return paymentReference.replace(/_[0-9A-Z]+$/, "");
}

/** The further payment that is neither charged nor given up. */
export function openPayment({ progress }: Order): FurtherPayment | undefined {
  const last = progress.further?.at(-1);
  return last && !last.ending && last.seen.payment?.status !== "captured" ? last : undefined;
}

/** What a case about its hold is filed under. */
export function holdFinding({ reference }: FurtherPayment): string {
  return `hold:${reference}`;
}

/** Another card has paid in place of the checkout's own. */
export function isReplaced(order: Order): boolean {
  return furtherPayments(order).some(({ replaces, seen }) => replaces && seen.payment?.status === "captured");
}

/** The payment whose card the guest is to authenticate now. */
export function awaitingGuest(order: Order): OrderPayment | undefined {
  if (order.progress.task) return undefined;
  if (order.state === "payment_action_required") return firstPayment(order);
  const open = openPayment(order);
  return open?.seen.payment?.status === "action_required" ? open : undefined;
}

/** Those that a look-up could bring news of. A further one that was released can never hold money. */
export function paymentsToAsk(order: Order): OrderPayment[] {
  return paymentsOf(order).filter(
    ({ reference, seen: { payment } }) => payment && (reference === order.reference || payment.status !== "released"),
  );
}

export function freshnessOf({ reference, progress: { fresh } }: Order, payment: OrderPayment): Freshness {
  return payment.reference === reference ? fresh.payment : (fresh.further?.[payment.reference] ?? "stale");
}

/** What is known of the order's money is as fresh as the least fresh of its payments. */
export function paymentFreshness(order: Order): Freshness {
  if (!order.progress.further) return order.progress.fresh.payment;
  const all = paymentsToAsk(order).map((payment) => freshnessOf(order, payment));
  return (["stale", "unobtainable"] as const).find((freshness) => all.includes(freshness)) ?? "known";
}
