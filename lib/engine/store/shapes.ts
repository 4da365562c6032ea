import { z } from "zod";
import type { Dispute, Stay } from "../../orders/calls";
import type { Money } from "../../orders/money";

/** The parts that an order's stored forms are made of. */

/** Every field of the type must be listed, since parsing drops the rest and the next commit would lose it. */
export type Shape<Type> = { [Name in keyof Type]-?: z.ZodType<Type[Name]> };

export function record<Type>(shape: Shape<Type>): z.ZodType<Type> {
  return z.object(shape) as z.ZodType as z.ZodType<Type>;
}

export const text = z.string();
export const number = z.number();
export const mark = z.boolean().optional();
export const onlyTrue = z.literal(true).optional();
export const money = record<Money>({ amount: z.int(), currency: text });
export const stay = record<Stay>({ hotel: text, checkIn: text, checkOut: text });

export const dispute = record<Dispute>({
  id: text,
  amount: money,
  status: z.enum(["inquiry", "open", "won", "lost"]),
  openedAt: number,
  evidenceDueAt: number.nullable(),
  stage: number.optional(),
  stageAt: number.optional(),
  keepsId: z.literal(true).optional(),
});

export const paymentStatus = z.enum([
  "new",
  "action_required",
  "processing",
  "declined",
  "held",
  "captured",
  "released",
]);
