import { createHash, randomInt } from "node:crypto";
import { toDecimal } from "../../orders/money";
import { DAY_MS } from "../catalogue";
import { csvOf, timeOf } from "../payouts/files";
import type { Movement, PayoutRecord } from "../records";
import type { PayoutOffice } from "../stand-in";
import { randomId } from "../world";
import { chargeId, seconds } from "./wire";

const WORDS: Record<Movement["kind"], { type: string; category: string; source: string }> = {
  capture: { type: "charge", category: "charge", source: "charge" },
  capture_failed: { type: "payment_failure_refund", category: "charge_failure", source: "charge" },
  refund: { type: "refund", category: "refund", source: "refund" },
  refund_failed: { type: "refund_failure", category: "refund_failure", source: "refund" },
  dispute: { type: "adjustment", category: "dispute", source: "dispute" },
  dispute_won: { type: "adjustment", category: "dispute_reversal", source: "dispute" },
  fee: { type: "stripe_fee", category: "fee", source: "" },
  payout_failed: { type: "payout_failure", category: "payout_reversal", source: "payout" },
};

const HEADINGS =
  "automatic_payout_id,automatic_payout_effective_at_utc,balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,source_id,payment_intent_id,payment_metadata[onceover_reference],customer_facing_amount,customer_facing_currency,exchange_rate";

function transactionId({ id }: { id: string }): string {
  return `txn_${createHash("sha256").update(id).digest("hex").slice(0, 24)}`;
}

function sourceId({ kind, itemId, paymentId }: Movement): string | null {
  return kind === "fee" ? null : (itemId ?? chargeId({ id: paymentId ?? "" }));
}

function arrivalOf({ createdAt }: PayoutRecord): number {
  return createdAt - (createdAt % DAY_MS);
}

export function payoutObject(payout: PayoutRecord): object {
  const { id, amount, manual, failedAt } = payout;
  return {
    id,
    object: "payout",
    amount: amount.amount,
    arrival_date: seconds(arrivalOf(payout)),
    automatic: !manual,
    created: seconds(payout.createdAt),
    currency: amount.currency.toLowerCase(),
    failure_code: failedAt === null ? null : "could_not_process",
    reconciliation_status: manual ? "not_applicable" : "completed",
    statement_descriptor: "STRIPE PAYOUT",
    status: failedAt === null ? "paid" : "failed",
    trace_id: { status: "supported", value: payout.bankReference },
  };
}

function sourceObject(movement: Movement): object | null {
  const { kind, amount, paymentId, reference } = movement;
  if (kind === "fee") return null;
  return {
    id: sourceId(movement),
    object: WORDS[kind].source,
    amount: Math.abs(amount.amount),
    currency: amount.currency.toLowerCase(),
    payment_intent: paymentId ?? undefined,
    metadata: kind === "capture" && reference ? { onceover_reference: reference } : {},
  };
}

/** With the payout's own. */
export function transactionsOf(
  payout: PayoutRecord,
  expanded: boolean,
): { id: string; createdAt: number; object: object }[] {
  const currency = payout.amount.currency.toLowerCase();
  function listed(
    of: { id: string; createdAt: number },
    amount: number,
    fee: number,
    more: object,
  ): ReturnType<typeof transactionsOf>[number] {
    const [id, createdAt] = [transactionId(of), of.createdAt];
    const figures = { amount, fee, net: amount - fee, currency };
    return {
      id,
      createdAt,
      object: { id, object: "balance_transaction", created: seconds(createdAt), ...figures, ...more },
    };
  }
  const own = { type: "payout", reporting_category: "payout", source: expanded ? payoutObject(payout) : payout.id };
  return [
    ...payout.movements.map((one) =>
      listed(one, one.gross, one.fee, {
        type: WORDS[one.kind].type,
        reporting_category: WORDS[one.kind].category,
        exchange_rate: one.rate,
        source: expanded ? sourceObject(one) : sourceId(one),
      }),
    ),
    listed(payout, -payout.amount.amount, 0, own),
  ];
}

function reportRows(payout: PayoutRecord): Parameters<typeof csvOf>[1] {
  const { currency } = payout.amount;
  return payout.movements.map((one) => ({
    automatic_payout_id: payout.id,
    automatic_payout_effective_at_utc: timeOf(arrivalOf(payout)),
    balance_transaction_id: transactionId(one),
    created_utc: timeOf(one.createdAt),
    currency: currency.toLowerCase(),
    gross: toDecimal({ amount: one.gross, currency }),
    fee: toDecimal({ amount: one.fee, currency }),
    net: toDecimal({ amount: one.gross - one.fee, currency }),
    reporting_category: WORDS[one.kind].category,
    source_id: sourceId(one),
    payment_intent_id: one.paymentId,
    "payment_metadata[onceover_reference]": one.paymentId && one.reference,
    customer_facing_amount: one.paymentId && toDecimal(one.amount),
    customer_facing_currency: one.paymentId && one.amount.currency.toLowerCase(),
    exchange_rate: one.rate,
  }));
}

export const STRIPE_PAYOUTS: PayoutOffice = {
  feeOf: (gross) => Math.round(gross * 0.015) + 25,
  disputeFee: 2000,
  newPaymentId: () => randomId("pi"),
  names: () => ({ id: randomId("po"), bankReference: `STR${randomInt(1e11, 1e12)}` }),
  report: (payouts) => csvOf(HEADINGS, payouts.filter(({ manual }) => !manual).flatMap(reportRows)),
};
