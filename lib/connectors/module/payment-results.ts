import { z } from "zod";
import { moneySchema } from "../../orders/money-schema";
import { lineSchema } from "../../orders/requests";
import type { Authorised, FoundPayment, Refunded } from "./payment-types";

/** Unknown fields are refused, so that `{ paymentId, status: "failed" }` cannot pass for a hold. */

const id = lineSchema(255);
const authorised = {
  paymentId: id,
  amount: moneySchema.optional(),
  storedMethod: id.optional(),
  holdExpiresAt: z.iso.datetime({ offset: true }).optional(),
};
const refunded = { refundId: id, status: z.enum(["succeeded", "pending", "failed"]).optional() };

export const authoriseResult: z.ZodType<Authorised> = z.strictObject(authorised);
export const captureResult = z.strictObject({ captured: z.literal(true) });
export const releaseResult = z.strictObject({ released: z.literal(true) });
export const refundResult: z.ZodType<Refunded> = z.strictObject(refunded);

/** A search can match loosely, and the money of another order must never be taken for this one's. */
export function findResult(paymentId: string | null, reference: string): z.ZodType<FoundPayment | null> {
  const found = z
    .strictObject({
      ...authorised,
      paymentId: id.refine((given) => given === (paymentId ?? given), "must be the one that was asked for"),
      reference: z.string().refine((given) => given.trim().toUpperCase() === reference, "must be the order's"),
      status: z.enum(["held", "captured", "released", "declined"]),
      amount: moneySchema,
      refunds: z.array(z.strictObject({ ...refunded, amount: moneySchema, key: z.string().optional() })).optional(),
    })
    // Left out, it would say that a refund whose answer was lost has not been made.
    .refine(({ status, refunds }) => status !== "captured" || refunds, { path: ["refunds"], error: "is required" })
    .refine(({ amount, refunds = [] }) => refunds.every((one) => one.amount.currency === amount.currency), {
      path: ["refunds"],
      error: "must be in the payment's currency",
    });
  return paymentId ? found : found.nullable();
}
