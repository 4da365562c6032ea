import { z } from "zod";
import type { Answer } from "../../orders/calls";
import { textSchema, unknown } from "../answers";
import type { ListedPayout, Payout, PayoutRow, Payouts } from "../contract";
import { signedAs } from "../report-cells";
import { stripeUnits } from "./amounts";
import { get } from "./client";
import { type Ask, listOf, PAGE_SIZE, pagesOf } from "./look-ups";
import { isPayoutItself, kindOf, PAYOUT_REPORT } from "./payout-report";
import { REFERENCE_TAG } from "./replies";

const time = z
  .int()
  .min(0)
  .max(1e11)
  .transform((seconds) => seconds * 1000);
const currency = z.string().regex(/^[a-z]{3}$/i);

const payoutReply = z.object({
  id: textSchema,
  amount: z.int(),
  currency,
  created: time,
  arrival_date: time,
  status: z.enum(["pending", "in_transit", "paid", "failed", "canceled"]),
  automatic: z.boolean().optional(),
  reconciliation_status: z.string().optional(),
  statement_descriptor: textSchema.nullish(),
  trace_id: z.object({ value: textSchema.nullish() }).nullish(),
});

type PayoutReply = z.output<typeof payoutReply>;

const sourceReply = z.object({
  id: textSchema,
  amount: z.int().optional(),
  amount_captured: z.int().optional(),
  currency: currency.optional(),
  payment_intent: textSchema.nullish(),
  charge: z.unknown().optional(),
  metadata: z.object({ [REFERENCE_TAG]: textSchema.optional() }).nullish(),
});

const transactionReply = z.object({
  id: textSchema,
  amount: z.int(),
  fee: z.int(),
  net: z.int(),
  currency,
  created: time,
  exchange_rate: z.number().nullish(),
  reporting_category: textSchema,
  source: z.union([textSchema, sourceReply]).nullish(),
});

function payoutOf(reply: PayoutReply): Payout | undefined {
  const amount = stripeUnits.fromTheirs(reply.amount, reply.currency);
  if (!amount) return undefined;
  return {
    id: reply.id,
    amount,
    madeAt: reply.created,
    arrivalDate: new Date(reply.arrival_date).toISOString().slice(0, 10),
    status: reply.status,
    bankReference: reply.trace_id?.value ?? null,
    descriptor: reply.statement_descriptor ?? null,
  };
}

function rowOf(payoutId: string, json: unknown): PayoutRow | null | undefined {
  const reply = transactionReply.safeParse(json).data;
  if (!reply || reply.amount - reply.fee !== reply.net) return undefined;
  const { id, reporting_category: category } = reply;
  const source = typeof reply.source === "object" ? reply.source : null;
  const sourceId = typeof reply.source === "string" ? reply.source : (source?.id ?? null);
  if (isPayoutItself(payoutId, category, sourceId)) return null;
  const [gross, fee] = [reply.amount, reply.fee].map((amount) => stripeUnits.fromTheirs(amount, reply.currency));
  if (!gross || !fee) return undefined;
  const kind = kindOf(category);
  const theirs = source?.amount_captured ?? source?.amount;
  const seen = source?.currency && theirs !== undefined ? stripeUnits.fromTheirs(theirs, source.currency) : null;
  // A charge can be made without a PaymentIntent.
  const charge = kind === "payment" ? source?.id : textSchema.safeParse(source?.charge).data;
  return {
    ...{ id, kind, category, at: reply.created, gross, fee: fee.amount },
    original: seen && seen.currency !== gross.currency && kind !== "fee" ? signedAs(gross, seen) : null,
    rate: reply.exchange_rate?.toString() ?? null,
    paymentId: source?.payment_intent ?? charge ?? null,
    itemId: kind === "payment" ? null : sourceId,
    reference: source?.metadata?.[REFERENCE_TAG] ?? null,
  };
}

export function stripePayouts(ask: Ask): Payouts {
  function rowsOf({ id, automatic, reconciliation_status: itemising }: PayoutReply): ListedPayout["rows"] {
    if (automatic === false || itemising === "not_applicable") return "manual";
    if (itemising === "in_progress") return "waiting";
    const query = { payout: id, limit: PAGE_SIZE, expand: ["data.source"] };
    return pagesOf(ask, "balance_transactions", (row) => rowOf(id, row), query, true);
  }

  function listed(json: unknown): ListedPayout | undefined {
    const reply = payoutReply.safeParse(json).data;
    const payout = reply && payoutOf(reply);
    return reply && payout && { ...payout, rows: rowsOf(reply) };
  }

  return {
    report: PAYOUT_REPORT,
    unnamedAdvice:
      "Give the key read access to Charges, Refunds and Disputes, or import the report with the column payment_intent_id.",
    api: {
      list: listOf(ask, "payouts", listed),
      async find(id, context): Promise<Answer<Payout>> {
        const answer = await ask(context, payoutReply, get(["payouts", id], {}));
        if (answer.outcome !== "succeeded") return answer;
        const value = payoutOf(answer.value);
        return value?.id === id ? { ...answer, value } : unknown("The payout could not be understood");
      },
      needs: "Payouts and Balance",
    },
  };
}
