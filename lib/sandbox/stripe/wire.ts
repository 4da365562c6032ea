import { json, Rejection, type Reply } from "../protocol";
import type { DisputeRecord, PaymentRecord, RefundRecord } from "../records";
import { isInquiry, refundableOf, refundedOf } from "../sums";

/** Stripe's objects and errors, with the fields that a card payment uses. */

export function stripeError(status: number, type: string, message: string, more: object = {}): Reply {
  return json(status, { error: { type, message, ...more } });
}

export function invalid(status: number, message: string, more: object = {}): Rejection {
  return new Rejection(stripeError(status, "invalid_request_error", message, more));
}

export const SERVER_ERROR = stripeError(500, "api_error", "Something went wrong inside the payment provider.");

export function seconds(time: number): number {
  return Math.floor(time / 1000);
}

export function chargeId(payment: Pick<PaymentRecord, "id">): string {
  return payment.id.replace("pi_", "ch_");
}

export function chargeObject(payment: PaymentRecord, holdExpiresAt: number): object {
  return {
    id: chargeId(payment),
    object: "charge",
    amount: payment.amount,
    amount_captured: payment.captured,
    amount_refunded: refundedOf(payment),
    captured: payment.captures > 0,
    currency: payment.currency.toLowerCase(),
    disputed: payment.disputed,
    payment_intent: payment.id,
    payment_method_details: { type: "card", card: { capture_before: seconds(holdExpiresAt) } },
    status: "succeeded",
  };
}

export function intentObject(payment: PaymentRecord, expand: string[] = []): object {
  const { holdExpiresAt } = payment;
  const expanded = expand.includes("latest_charge");
  const challenge = { url: `https://bank.invalid/authenticate?payment_intent_client_secret=${payment.clientSecret}` };
  return {
    id: payment.id,
    object: "payment_intent",
    amount: payment.amount,
    amount_capturable: payment.held,
    amount_received: payment.captured,
    cancellation_reason: payment.cancellationReason,
    capture_method: "manual",
    client_secret: payment.clientSecret,
    created: seconds(payment.createdAt),
    currency: payment.currency.toLowerCase(),
    customer: payment.customer,
    last_payment_error: payment.decline && { type: "card_error", ...payment.decline },
    latest_charge: holdExpiresAt === null ? null : expanded ? chargeObject(payment, holdExpiresAt) : chargeId(payment),
    livemode: false,
    metadata: payment.metadata,
    next_action: payment.status === "requires_action" ? { type: "redirect_to_url", redirect_to_url: challenge } : null,
    payment_method: payment.paymentMethod,
    receipt_email: payment.email ?? null,
    setup_future_usage: payment.keepsCard ? "off_session" : null,
    status: payment.status,
  };
}

export function disputeObject(payment: PaymentRecord, dispute: DisputeRecord): object {
  return {
    id: dispute.id,
    object: "dispute",
    amount: dispute.amount,
    charge: chargeId(payment),
    created: seconds(dispute.createdAt),
    currency: payment.currency.toLowerCase(),
    evidence_details: { due_by: seconds(dispute.evidenceDueAt) },
    is_charge_refundable: refundableOf(payment) > 0,
    metadata: {},
    payment_intent: payment.id,
    payment_method_details: { type: "card", card: { case_type: isInquiry(dispute) ? "inquiry" : "chargeback" } },
    reason: "fraudulent",
    status: dispute.status,
  };
}

export function refundObject(payment: PaymentRecord, refund: RefundRecord): object {
  return {
    id: refund.id,
    object: "refund",
    amount: refund.amount,
    charge: chargeId(payment),
    created: seconds(refund.createdAt),
    currency: payment.currency.toLowerCase(),
    failure_reason: refund.status === "failed" ? "expired_or_canceled_card" : undefined,
    metadata: refund.metadata,
    payment_intent: payment.id,
    status: refund.status,
  };
}
