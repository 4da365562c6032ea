import { z } from "zod";
import { invalid } from "./wire";

const text = z.string().min(1);
const object = z.looseObject({});
const amount = z.strictObject({ value: z.int().positive(), currency: z.string().regex(/^[A-Z]{3}$/) });
const reference = text.max(80);
const modification = z.strictObject({
  merchantAccount: text,
  reference: reference.optional(),
  applicationInfo: object.optional(),
});

const card = z.looseObject({
  type: z.enum(["scheme", "card"]).optional(),
  storedPaymentMethodId: text.max(64).optional(),
  encryptedCardNumber: text.optional(),
  encryptedExpiryMonth: text.optional(),
  encryptedExpiryYear: text.optional(),
});

const metadata = z
  .record(z.string().max(20), z.string().max(80))
  .refine((pairs) => Object.keys(pairs).length <= 20, "has more than 20 pairs");

/** The fields that the sandbox knows. Like Adyen, it refuses any other. */
export const REQUESTS = {
  pay: modification.extend({
    amount,
    reference,
    paymentMethod: card,
    returnUrl: text.max(1024),
    metadata: metadata.default({}),
    additionalData: z.record(z.string(), z.string()).default({}),
    authenticationData: z.looseObject({ attemptAuthentication: z.enum(["always", "never"]).optional() }).optional(),
    billingAddress: object.optional(),
    browserInfo: object.optional(),
    channel: z.enum(["iOS", "Android", "Web"]).optional(),
    countryCode: text.optional(),
    merchantOrderReference: text.max(1000).optional(),
    origin: text.max(80).optional(),
    recurringProcessingModel: z.enum(["CardOnFile", "Subscription", "UnscheduledCardOnFile"]).optional(),
    shopperEmail: text.max(256).optional(),
    shopperInteraction: z.enum(["Ecommerce", "ContAuth", "Moto", "POS"]).optional(),
    shopperIP: text.max(50).optional(),
    shopperName: object.optional(),
    shopperReference: text.min(3).max(256).optional(),
    storePaymentMethod: z.boolean().optional(),
    telephoneNumber: text.max(64).optional(),
  }),
  details: z.strictObject({
    details: z.looseObject({ redirectResult: text.optional(), threeDSResult: text.optional() }),
    paymentData: text.optional(),
  }),
  capture: modification.extend({ amount }),
  refund: modification.extend({ amount, merchantRefundReason: text.optional() }),
  cancel: modification,
  cancelByReference: modification.extend({ paymentReference: reference }),
  methods: z.looseObject({ merchantAccount: text }),
};

export type PayRequest = z.output<typeof REQUESTS.pay>;

const ERROR_CODES: Record<string, string> = { amount: "137", metadata: "177", reference: "130", returnUrl: "14_030" };

function parsedJson(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    throw invalid("702", "The body is not JSON", 400);
  }
}

export function validated<T>(body: string, schema: z.ZodType<T>): T {
  const parsed = schema.safeParse(parsedJson(body));
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const code = ERROR_CODES[String(issue?.path[0])];
  const message = `${issue?.path.join(".") || "request"}: ${issue?.message}`;
  throw code ? invalid(code, message) : invalid("702", message, 400);
}
