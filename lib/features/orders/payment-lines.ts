import { inPriceCurrency, isRefundOf, refunded } from "../../orders/balance";
import type { Payment } from "../../orders/calls";
import { unsettledPaymentStep } from "../../orders/knowledge";
import type { Money } from "../../orders/money";
import { awaitedOperation, standingOf } from "../../orders/operations";
import type { Order } from "../../orders/order";
import { type AnyPayment, type OrderPayment, paymentsOf } from "../../orders/payments/payments";
import { type PaymentStatus, paymentStatus } from "../../orders/status";
import { OPERATION_LABELS, PURPOSE_LABELS } from "../../orders/wording";
import type { Mask } from "../masking/index";

/** One of an order's payments, as its page lists it. */
export interface PaymentLine {
  reference: string;
  name: string;
  amount: Money;
  status: PaymentStatus;
  word: string;
  id: string | null;
  /** Why it was not charged. */
  failure: string | null;
  refunded: Money;
  at: number;
}

const PAYMENT_WORDS: Readonly<Record<Payment["status"], string>> = {
  new: "Not authorised",
  action_required: "Waiting for the guest",
  processing: "Being authorised",
  declined: "Declined",
  held: "Held",
  captured: "Captured",
  released: "Released",
};

export function paymentName({ purpose }: OrderPayment): string {
  const label = PURPOSE_LABELS[purpose];
  return label.charAt(0).toUpperCase() + label.slice(1);
}

/** The provider's latest word on it. */
export function paymentWord(payment: OrderPayment): string {
  const { payment: heard, operations = [] } = payment.seen;
  if (!heard) return "None yet";
  const awaited = awaitedOperation(payment)?.step;
  if (awaited === "capture" || awaited === "release") return `Accepted the ${awaited}, with the result to come`;
  const isVouched = standingOf(operations)?.because.some(({ vouched }) => vouched);
  return isVouched ? `${PAYMENT_WORDS[heard.status]}, on a person's word` : PAYMENT_WORDS[heard.status];
}

function wordFor(order: Order, payment: AnyPayment, status: PaymentStatus): string {
  const step = unsettledPaymentStep(order, payment);
  if (step) return `The ${OPERATION_LABELS[step]} has no answer yet`;
  // A provider also calls a payment released that never held anything.
  return status === "none" && payment.ending && !payment.wasHeld ? "Not charged" : paymentWord(payment);
}

export function paymentLines(order: Order, mask: Mask): PaymentLine[] {
  if (order.watch || order.terms.atHotel) return [];
  return paymentsOf(order).map((payment: AnyPayment) => {
    const { reference, amount, card, seen, ending, at = order.createdAt } = payment;
    const status = paymentStatus(order, payment);
    const back = refunded(order, (refund) => refund.status !== "requested" && isRefundOf(order, refund, payment));
    return {
      ...{ reference, amount, status, at },
      name: paymentName(payment),
      word: !order.terms.card && status === "captured" ? "On account" : wordFor(order, payment, status),
      id: (card && seen.payment?.id) ?? null,
      failure: ending && seen.payment?.status !== "captured" ? mask.text(ending.detail) : null,
      refunded: inPriceCurrency(order, back),
    };
  });
}
