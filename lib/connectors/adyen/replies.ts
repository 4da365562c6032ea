import { z } from "zod";
import type { Failure, Payment } from "../../orders/calls";
import type { Money } from "../../orders/money";
import { accountFault, type Dialect, inexactAmount, jsonOf, textSchema, unknown } from "../answers";
import { adyenUnits, amountSchema } from "./amounts";

export const SAFE_FIELDS = [
  "pspReference",
  "paymentPspReference",
  "paymentReference",
  "merchantReference",
  "merchantAccount",
  "resultCode",
  "refusalReason",
  "refusalReasonCode",
  "errorCode",
  "errorType",
  "value",
  "brand",
];

const pspReference = z.string().regex(/^[\w-]{1,64}$/);

const STATUSES = {
  Authorised: "held",
  PartiallyAuthorised: "held",
  Refused: "declined",
  Error: "declined",
  Cancelled: "declined",
  RedirectShopper: "action_required",
  IdentifyShopper: "action_required",
  ChallengeShopper: "action_required",
  PresentToShopper: "action_required",
  Pending: "processing",
  Received: "processing",
} as const;

const storedId = z
  .string()
  .regex(/^\w{1,64}$/)
  .optional()
  .catch(undefined);

/** Reads a stored card's id from `additionalData`. An account gives it under the newer name, the older one or neither. */
export const storedMethodSchema = z
  .object({ "tokenization.storedPaymentMethodId": storedId, "recurring.recurringDetailReference": storedId })
  .transform((data) => data["tokenization.storedPaymentMethodId"] ?? data["recurring.recurringDetailReference"])
  .optional()
  .catch(undefined);

const resultSchema = z.object({
  resultCode: z.enum(Object.keys(STATUSES) as (keyof typeof STATUSES)[]),
  pspReference: pspReference.optional(),
  merchantReference: textSchema.optional(),
  amount: amountSchema.optional(),
  refusalReason: textSchema.optional(),
  action: z.record(z.string(), z.unknown()).optional(),
  additionalData: storedMethodSchema,
});

export interface PaymentResult {
  payment: Payment;
  merchantReference: string | undefined;
}

/** The answer to `/payments` and to `/payments/details`, which need not repeat the amount that was `asked`. */
export function resultReply(asked: Money): z.ZodType<PaymentResult> {
  return resultSchema
    .refine(({ resultCode, pspReference }) => STATUSES[resultCode] !== "held" || pspReference, {
      path: ["pspReference"],
    })
    .refine(({ resultCode, amount }) => resultCode !== "PartiallyAuthorised" || amount, { path: ["amount"] })
    .refine(({ resultCode, action }) => STATUSES[resultCode] !== "action_required" || action, { path: ["action"] })
    .transform((result, context) => {
      const { resultCode, pspReference, merchantReference, amount, refusalReason, action } = result;
      const status = STATUSES[resultCode];
      const held =
        status === "held" && amount && (adyenUnits.fromTheirs(amount.value, amount.currency) ?? inexactAmount(context));
      const payment: Payment = {
        // The reference that comes with an action may be the authentication's, and not the payment's.
        id: status === "action_required" ? null : (pspReference ?? null),
        status,
        amount: held || asked,
        // Adyen does not say when the card's scheme will end the hold.
        holdExpiresAt: null,
        declineReason: status === "declined" ? `The card was declined: ${refusalReason ?? resultCode}` : undefined,
        action: status === "action_required" ? JSON.stringify(action) : undefined,
        storedMethod: status === "held" ? result.additionalData : undefined,
      };
      return { payment, merchantReference };
    });
}

/** It says only that the request arrived. */
export const receivedReply = z.object({ pspReference, status: z.literal("received") });

const errorSchema = z.object({
  errorCode: z.string(),
  errorType: z.string().optional(),
  message: z.string().optional(),
});

/** The first request under this key is still running, or something that it needs is away. */
const TRANSIENT = ["703", "704"];
/** The account or its credential is not set up for the request. */
const ACCOUNT_CODES = /^(010|901|905(_\d+)?|907|908|910)$/;
/** A card that is malformed, expired, unreadable or not stored. */
const CARD_CODES = /^(101|102|103|129|137|138|140|141|153|172|174|800|803)$/;
/** The parts of a payment that come from the partner. */
const GIVEN_FIELDS = /card|payment ?(method|detail)|browserInfo|shopper|returnUrl|origin/i;

function failureOf(status: number, json: unknown, makesPayment: boolean): Failure | null {
  const error = errorSchema.safeParse(json).data;
  if (!error) return status === 403 ? accountFault("Adyen turned the request away (HTTP 403)") : null;
  const { errorCode: code, errorType, message = "" } = error;
  const detail = `${message} (${code})`.trim();
  if (TRANSIENT.includes(code)) return unknown(detail);
  // These checks may come before the key is looked up, so they say nothing of an earlier attempt.
  const refusal = { outcome: "refused", reason: "rejected", detail, unkeyed: true } as const;
  if (ACCOUNT_CODES.test(code)) return accountFault(detail);
  if (status >= 500) return unknown(detail);
  if (CARD_CODES.test(code)) return refusal;
  if (status === 403) return accountFault(detail);
  if (errorType !== "validation" || (status !== 400 && status !== 422)) return unknown(detail);
  return makesPayment && !GIVEN_FIELDS.test(message) ? accountFault(detail) : refusal;
}

/** What lets someone go on with 3-D Secure, and what an account can have Adyen echo of the card. */
const PRIVATE_FIELDS = new Set([
  "action",
  "additionalData",
  "donationToken",
  "threeDSPaymentData",
  "threeDS2Result",
  "threeDS2ResponseData",
]);

function withoutPrivateFields(text: string): string {
  return JSON.stringify(jsonOf(text), (name, value) => (PRIVATE_FIELDS.has(name) ? "[redacted]" : value)) ?? text;
}

export function adyenDialect(apiKey: string, makesPayment: boolean): Dialect {
  return {
    // A 403 can be about one stored card.
    neverRan: new Set([401, 406, 415, 429]),
    redact: (text) => withoutPrivateFields(text).replaceAll(apiKey, "[redacted]"),
    // Nothing marks a replay.
    identify: ({ headers }) => ({ requestId: headers.pspreference?.toString() }),
    failure: (status, json) => failureOf(status, json, makesPayment),
  };
}
