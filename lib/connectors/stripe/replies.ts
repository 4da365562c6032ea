import type Stripe from "stripe";
import { z } from "zod";
import type { Dispute, Payment, ProviderRefund } from "../../orders/calls";
import { inexactAmount, textSchema } from "../answers";
import { stripeUnits } from "./amounts";

export const REFERENCE_TAG = "onceover_reference";
export const CLIENT_REFERENCE_TAG = "client_reference";
export const OPERATION_TAG = "onceover_operation";

export const SAFE_FIELDS = [
  "object",
  "payment_intent",
  "payment_method_types",
  "latest_charge",
  "charge",
  "param",
  "capture_method",
  "confirmation_method",
  "setup_future_usage",
  "cancellation_reason",
  "decline_code",
  "failure_reason",
  "brand",
  "doc_url",
];

const PAYMENT_STATUSES = {
  requires_payment_method: "new",
  requires_confirmation: "new",
  requires_action: "action_required",
  processing: "processing",
  requires_capture: "held",
  succeeded: "captured",
  canceled: "released",
} as const;

const REFUND_STATUSES = {
  pending: "pending",
  requires_action: "pending",
  succeeded: "succeeded",
  failed: "failed",
  canceled: "failed",
} as const;

function statusSchema<Key extends string, Status>(statuses: Record<Key, Status>): z.ZodType<Status> {
  return z.enum(Object.keys(statuses) as Key[]).transform((key) => statuses[key as Key]);
}

const id = z.string().regex(/^[\w-]{1,255}$/);
const units = z.int().nonnegative();
const currency = z.string().regex(/^[a-z]{3}$/i);

const chargeSchema = z.object({
  disputed: z.boolean().optional(),
  payment_method_details: z.object({ card: z.object({ capture_before: z.int().nullish() }).nullish() }).nullish(),
});

const intentSchema = z.object({
  id,
  object: z.literal("payment_intent"),
  status: statusSchema(PAYMENT_STATUSES),
  amount: units,
  amount_capturable: units,
  amount_received: units,
  currency,
  client_secret: textSchema.nullish(),
  payment_method: id.nullish().catch(null),
  setup_future_usage: z.string().nullish().catch(null),
  last_payment_error: z.object({ message: textSchema.nullish(), code: textSchema.nullish() }).nullish(),
  latest_charge: z.union([chargeSchema, z.string().transform(() => null)]).nullish(),
});

export interface Intent {
  payment: Payment & { id: string };
  disputed: boolean | undefined;
}

function toIntent(intent: z.output<typeof intentSchema>): Intent | null {
  const { last_payment_error: error, latest_charge: charge } = intent;
  const status = intent.status === "new" && error ? "declined" : intent.status;
  const amounts: Partial<Record<Payment["status"], number>> = {
    held: intent.amount_capturable,
    captured: intent.amount_received,
  };
  const amount = stripeUnits.fromTheirs(amounts[status] ?? intent.amount, intent.currency);
  if (!amount) return null;
  const captureBefore = status === "held" ? charge?.payment_method_details?.card?.capture_before : null;
  const payment: Intent["payment"] = {
    id: intent.id,
    status,
    amount,
    holdExpiresAt: captureBefore ? captureBefore * 1000 : null,
  };
  if (status === "declined") payment.declineReason = error?.message ?? error?.code ?? "The card was declined";
  if (status === "action_required" && intent.client_secret) payment.clientSecret = intent.client_secret;
  const isKept = intent.setup_future_usage === "off_session" && (status === "held" || status === "captured");
  if (isKept && intent.payment_method) payment.storedMethod = intent.payment_method;
  return { payment, disputed: charge?.disputed };
}

export const intentReply = z.compile(
  intentSchema.transform((intent, context) => toIntent(intent) ?? inexactAmount(context)),
);

export const refundReply = z
  .object({
    id,
    object: z.literal("refund"),
    status: statusSchema(REFUND_STATUSES),
    amount: units,
    currency,
    failure_reason: textSchema.nullish(),
    metadata: z.object({ [OPERATION_TAG]: textSchema.optional() }).nullish(),
  })
  .transform((refund, context): ProviderRefund => {
    const { status, metadata } = refund;
    return {
      id: refund.id,
      operation: metadata?.[OPERATION_TAG] ?? null,
      amount: stripeUnits.fromTheirs(refund.amount, refund.currency) ?? inexactAmount(context),
      status,
      ...(status === "failed" && { failure: refund.failure_reason ?? "canceled" }),
    };
  });

const DISPUTE_STATUSES: ReadonlyMap<Stripe.Dispute.Status, Dispute["status"]> = new Map([
  ["warning_needs_response", "inquiry"],
  ["warning_under_review", "inquiry"],
  ["warning_closed", "won"],
  ["needs_response", "open"],
  ["under_review", "open"],
  ["appeal_needs_response", "open"],
  ["appeal_under_review", "open"],
  ["won", "won"],
  ["lost", "lost"],
  // Stripe prevents a chargeback by paying the guest back, or else by blocking it.
  ["prevented", "lost"],
]);

export const disputeReply = z
  .object({
    id,
    object: z.literal("dispute"),
    status: z.string(),
    amount: units,
    currency,
    created: units,
    evidence_details: z.object({ due_by: units.nullish() }).nullish(),
    payment_method_details: z.object({ card: z.object({ case_type: z.string().nullish() }).nullish() }).nullish(),
  })
  .transform((dispute, context): Dispute => {
    const blocked = dispute.status === "prevented" && dispute.payment_method_details?.card?.case_type === "block";
    // The date stays after evidence has gone in, and is 0 if the issuer takes none.
    const dueBy = dispute.status.endsWith("needs_response") ? dispute.evidence_details?.due_by : null;
    return {
      id: dispute.id,
      amount: stripeUnits.fromTheirs(dispute.amount, dispute.currency) ?? inexactAmount(context),
      status: blocked ? "won" : (DISPUTE_STATUSES.get(dispute.status) ?? "open"),
      openedAt: dispute.created * 1000,
      evidenceDueAt: dueBy ? dueBy * 1000 : null,
    };
  });

export type PageReply<Row> = z.ZodType<{ data: Row[]; has_more: boolean }>;

function pageOf<Row>(row: z.ZodType<Row>): PageReply<Row> {
  return z
    .object({ data: z.array(row), has_more: z.boolean() })
    .refine((page) => page.data.length > 0 || !page.has_more, { path: ["has_more"] });
}

export const refundPageReply = pageOf(refundReply);
export const disputePageReply = pageOf(disputeReply);
