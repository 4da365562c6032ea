import { z } from "zod";
import type { Failure } from "../../orders/calls";
import { accountFault, type Dialect, refused, unknown } from "../answers";

/** What a request could have done to money. Reading does nothing, and nor does making an unconfirmed payment. */
export type Effect = "none" | "authorise" | "capture" | "release" | "refund";

const errorSchema = z.object({
  error: z.object({
    type: z.string(),
    code: z.string().nullish(),
    param: z.string().nullish(),
    message: z.string().nullish(),
    payment_intent: z.object({ status: z.string().optional() }).nullish(),
  }),
});

type StripeError = z.output<typeof errorSchema>["error"];

/** Each may mean that an earlier request has already done what this one asks. */
const WRONG_STATE = new Set(["payment_intent_unexpected_state", "charge_already_captured", "idempotency_key_in_use"]);

/** Our account, or the way that we write every such request, is at fault. */
const OUR_FAULTS = [
  "parameter_invalid_empty",
  "parameter_invalid_integer",
  "parameter_invalid_string_blank",
  "parameter_invalid_string_empty",
  "parameter_missing",
  "parameter_unknown",
  "parameters_exclusive",
  "payment_intent_invalid_parameter",
  "account_invalid",
  "capability_not_active",
  "livemode_mismatch",
  "testmode_charges_only",
];

/** The request or the account failed a check that comes before any work. */
const FAILED_CHECK = [
  ...OUR_FAULTS,
  "resource_missing",
  "amount_too_large",
  "amount_too_small",
  "invalid_charge_amount",
  "url_invalid",
];

/** Their values differ from order to order, so a complaint about one says nothing of other orders. */
const ORDERS_OWN = /^(payment_method$|customer|return_url|amount|currency|metadata|intent|payment_intent)/;

/** Stripe gives this no code. */
const DISABLED_ACCOUNT = /^your account cannot currently/i;

/** Nor this, which is about a card that no customer has. */
const SPENT_CARD = /may not be used again/i;

const REFUSAL_CODES: Readonly<Record<Exclude<Effect, "none">, readonly string[]>> = {
  authorise: [
    ...FAILED_CHECK,
    "card_decline_rate_limit_exceeded",
    "charge_exceeds_source_limit",
    "charge_exceeds_transaction_limit",
    "payment_intent_authentication_failure",
    "payment_intent_incompatible_payment_method",
    "payment_method_currency_mismatch",
    "payment_method_invalid_parameter",
    "payment_method_provider_decline",
    "payment_method_unactivated",
    "payment_method_unexpected_state",
    "payment_method_unsupported_type",
  ],
  capture: [
    ...FAILED_CHECK,
    "capture_charge_authorization_expired",
    "capture_unauthorized_payment",
    "charge_expired_for_capture",
  ],
  release: FAILED_CHECK,
  refund: [
    ...FAILED_CHECK,
    "balance_insufficient",
    "charge_already_refunded",
    "charge_disputed",
    "charge_not_refundable",
    "refund_disputed_payment",
  ],
};

function didNothing({ code, param, message, payment_intent: intent }: StripeError, effect: Effect): boolean {
  if (WRONG_STATE.has(code ?? "")) return false;
  if (effect === "none" || DISABLED_ACCOUNT.test(message ?? "")) return true;
  // Whatever the error's words, the payment that comes with it shows that nothing is held.
  if (effect === "authorise" && intent?.status === "requires_payment_method") return true;
  if (effect === "authorise" && SPENT_CARD.test(message ?? "")) return true;
  // Many a bad parameter has no code, such as a refund of more than is left.
  return code ? REFUSAL_CODES[effect].includes(code) : Boolean(param);
}

function isOurFault({ code, param, message }: StripeError): boolean {
  if (code === "parameter_unknown" || DISABLED_ACCOUNT.test(message ?? "")) return true;
  return !ORDERS_OWN.test(param ?? "") && (code ? OUR_FAULTS.includes(code) : Boolean(param));
}

function failureOf(status: number, json: unknown, effect: Effect): Failure | null {
  const error = errorSchema.safeParse(json).data?.error;
  if (!error) return null;
  const detail = error.message ?? error.code ?? error.type;
  const asksBank = effect === "authorise" || effect === "capture";
  if (asksBank && status === 402 && error.type === "card_error") return refused("declined", detail);
  if (effect === "authorise" && status < 500 && error.code === "authentication_required")
    return refused("declined", detail);
  if (![400, 402, 404].includes(status) || error.type !== "invalid_request_error") return unknown(detail);
  if (effect === "capture" && error.payment_intent?.status === "canceled") {
    return refused("rejected", "The hold has lapsed or been released");
  }
  if (!didNothing(error, effect)) return unknown(detail);
  // A refund is known by its key, so it cannot leave one under which the error is stored. It fails, and is a case.
  if (effect !== "refund" && status === 400 && isOurFault(error)) return accountFault(detail);
  // An account that lacks the payment is not the one that had any earlier attempt.
  return { outcome: "refused", reason: "rejected", detail, ...(status === 404 && { unkeyed: true }) };
}

export function stripeDialect(secretKey: string, effect: Effect): Dialect {
  return {
    redact: (text) =>
      text
        .replaceAll(secretKey, "[redacted]")
        .replace(/("client_secret"\s*:\s*")[^"]*/g, "$1[redacted]")
        // The secret also turns up inside the address of a 3-D Secure challenge.
        .replace(/(?:pi|seti|src)_\w{1,100}?_secret_\w+/g, "[redacted]"),
    identify: ({ headers }) => ({
      requestId: headers["request-id"]?.toString(),
      ...(headers["idempotent-replayed"] === "true" && { replayed: true }),
    }),
    failure: (status, json) => failureOf(status, json, effect),
  };
}
