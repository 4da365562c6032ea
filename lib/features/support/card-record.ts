import {
  balanceOf,
  disputesOf,
  inPriceCurrency,
  isChargedBack,
  type KnownDispute,
  kept,
  owedToGuest,
  refunded,
} from "../../orders/balance";
import { UNDONE_STATES } from "../../orders/duplicates";
import { hasFlag, type RefundStanding, refundStanding } from "../../orders/knowledge";
import type { Money } from "../../orders/money";
import type { Order } from "../../orders/order";
import { type AnyPayment, type OrderPayment, paymentsOf } from "../../orders/payments/payments";
import { isBalanceDue } from "../../orders/payments/schedule";
import { isResting } from "../../orders/states";
import { paymentStatus } from "../../orders/status";
import { foreignPart, watchedPosition } from "../../orders/watch/standing";
import { totalOf } from "../../orders/watch/sums";
import type { Watch } from "../../orders/watch/watch";
import { type MoneyPosition, type PaymentPosition, positionOf, positionOfPayment } from "../orders/index";

/** What cannot be said of a card: how one of our calls ended, or whether the provider's last word still stands. */
type CardUnknown = "authorising" | "capturing" | "releasing" | "outdated";

/** One of an order's several payments. A `replacement` stands in for a first that could not be charged. */
export interface CardPart extends PaymentPosition {
  purpose: OrderPayment["purpose"] | "replacement";
  amount: Money;
  unknownOutcome: CardUnknown | null;
  /** Nothing more is to be charged on it. */
  ended: boolean;
}

/** All that one order did to the guest's card. Here `refunded` is only what has gone back. */
export interface CardRecord extends MoneyPosition {
  unknownOutcome: CardUnknown | null;
  /** The order is over or is being undone, so a hold should not be there. */
  ended: boolean;
  refunds: { amount: Money; standing: RefundStanding }[];
  disputes: Pick<KnownDispute, "amount" | "status">[];
  /** It is agreed that this goes back, and no refund of it is under way. */
  owed: Money;
  /** The rest of what the guest has paid and not got back. */
  kept: Money;
  /** Only if the price is not one payment. */
  parts?: CardPart[];
  /** What is left to pay. A cancelled order's share of a fee has no date. */
  balance?: { amount: Money; dueAt: number | null; isDue: boolean };
  /** A watched order can have any number of charges and holds. */
  payments?: { amount: Money; isCharge: boolean }[];
}

function unknownOn(order: Order, payment: OrderPayment, now: number): CardUnknown | null {
  const status = paymentStatus(order, payment);
  if (status === "authorising" || status === "capturing" || status === "releasing") return status;
  if (status === "capture_accepted") return "capturing";
  if (status === "release_accepted" || status === "hold_in_doubt") return "releasing";
  if (status === "processing") return "authorising";
  return status === "held" && now >= (payment.seen.payment?.holdExpiresAt ?? Infinity) ? "releasing" : null;
}

function unknownOf(order: Order, now: number): CardUnknown | null {
  const { hints, faulted, unreadable } = order.progress;
  const unknown = paymentsOf(order).flatMap((payment) => unknownOn(order, payment, now) ?? []);
  if (unknown.length > 0) return unknown.find((one) => one === "capturing") ?? unknown[0] ?? null;
  const isContradicted = hasFlag(order, "payment_differs");
  return isContradicted || faulted || unreadable || hints.payment !== undefined ? "outdated" : null;
}

/** An order on account has a payment and refunds too, but they are entries in the partner's account. */
function withoutAccount(order: Order): Order {
  if (order.terms.card) return order;
  return {
    ...order,
    seen: { ...order.seen, payment: null },
    progress: { ...order.progress, refunds: [], further: undefined },
  };
}

/** Only the payments that another checkout made. The sums are in the first one's currency, and leave out any other. */
function watchedRecordOf(order: Order, watch: Watch): CardRecord {
  const { payments } = foreignPart(watch);
  const live = payments.filter(({ status }) => status === "held" || status === "captured");
  const none = { amount: 0, currency: (live[0]?.amount ?? order.terms.price).currency };
  const { held, captured } = watchedPosition({
    ...watch,
    payments: live.filter(({ amount }) => amount.currency === none.currency),
  });
  const refunds = live.flatMap((one) => one.refunds).map(({ amount, status }) => ({ amount, standing: status }));
  const arrived = refunds.filter(
    ({ amount, standing }) => standing === "succeeded" && amount.currency === none.currency,
  );
  return {
    ...{
      held: held ?? none,
      captured: captured ?? none,
      released: none,
      owed: none,
      kept: none,
      ended: false,
      refunds,
    },
    refunded: totalOf(arrived.map(({ amount }) => amount)) ?? none,
    unknownOutcome: order.progress.task || payments.some(({ status }) => status === "processing") ? "outdated" : null,
    disputes: live.flatMap((one) => one.disputes).map(({ amount, status }) => ({ amount, status })),
    payments: live.map(({ amount, status }) => ({ amount, isCharge: status === "captured" })),
  };
}

function partsOf(order: Order, wasHeld: boolean, ended: boolean, now: number): CardPart[] | undefined {
  if (!order.terms.card || (!order.progress.further && order.terms.balanceDueAt === undefined)) return undefined;
  return paymentsOf(order).map((payment: AnyPayment, index) => ({
    ...positionOfPayment(payment, index === 0 ? wasHeld : payment.wasHeld),
    purpose: payment.replaces ? "replacement" : payment.purpose,
    amount: payment.amount,
    unknownOutcome: unknownOn(order, payment, now),
    ended: index === 0 ? ended : payment.ending !== undefined,
  }));
}

function balanceLeft(order: Order, now: number): CardRecord["balance"] {
  const amount = inPriceCurrency(order, balanceOf(order));
  if (!order.terms.card || amount.amount === 0) return undefined;
  const dueAt = order.state === "cancelled" ? null : (order.terms.balanceDueAt ?? null);
  return { amount, dueAt, isDue: isBalanceDue(order, now) };
}

export function cardRecordOf(given: Order, wasHeld: boolean, now: number): CardRecord {
  if (given.watch) return watchedRecordOf(given, given.watch);
  const order = withoutAccount(given);
  const refunds = order.progress.refunds.map((one) => ({ amount: one.amount, standing: refundStanding(order, one) }));
  const arrived = refunded(order, ({ status }) => status === "succeeded");
  const isUnconfirmed = paymentsOf(order).some((payment) => paymentStatus(order, payment) === "capture_accepted");
  const ended = isResting(order.state) || UNDONE_STATES.includes(order.state) || order.progress.ending !== null;
  // Whether anything is owed waits on how the dispute, or the capture, ends.
  const owed = isChargedBack(order) || isUnconfirmed ? 0 : Math.max(0, owedToGuest(order).amount);
  return {
    ...positionOf(order, wasHeld),
    refunded: inPriceCurrency(order, arrived),
    unknownOutcome: order.terms.card ? unknownOf(order, now) : null,
    ended,
    parts: partsOf(order, wasHeld, ended, now),
    balance: balanceLeft(order, now),
    refunds,
    disputes: disputesOf(order).map(({ amount, status }) => ({ amount, status })),
    owed: inPriceCurrency(order, owed),
    kept: inPriceCurrency(order, isUnconfirmed ? 0 : Math.max(0, kept(order) - owed)),
  };
}
