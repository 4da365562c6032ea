import { z } from "zod";
import type { SupplierBooking, Voucher } from "../../orders/calls";
import { moneySchema } from "../../orders/money-schema";
import { lineSchema } from "../../orders/requests";
import { givenVoucher } from "../voucher";
import type { Booked, Changed, Found, Priced } from "./types";

/** Unknown fields are refused, so that `{ supplierReference, status: "failed" }` cannot pass for a booking. */

const name = { firstName: z.string(), lastName: z.string() };
const supplierReference = lineSchema(255);
const time = z.iso.datetime({ offset: true });
const stay = z
  .strictObject({ hotel: lineSchema(500), checkIn: z.iso.date(), checkOut: z.iso.date() })
  .refine(({ checkIn, checkOut }) => checkIn < checkOut, { path: ["checkOut"], error: "must be after checkIn" });

const voucher = givenVoucher.optional();

/** A result once its voucher has been read. */
type Read<Result> = Omit<Result, "voucher"> & { voucher?: Voucher };

export function priceResult(rooms: number): z.ZodType<Read<Priced>> {
  return z.strictObject({
    cost: moneySchema,
    stay,
    rateIds: z.array(lineSchema(2000)).length(rooms).optional(),
    freeCancellationUntil: time.optional(),
    payAtHotel: z.boolean().optional(),
    voucher,
  });
}

export const bookResult: z.ZodType<Read<Booked>> = z.strictObject({
  supplierReference,
  status: z.enum(["confirmed", "pending"]).optional(),
  cost: moneySchema.optional(),
  stay: stay.optional(),
  voucher,
});

function feeIn(currency: string): typeof moneySchema {
  return moneySchema.refine((fee) => fee.currency === currency, `must be in ${currency}`);
}

export function feeResult(currency: string): z.ZodType<{ fee: Found["cost"] | null }> {
  return z.strictObject({ fee: feeIn(currency).nullable() });
}

const roomCounts = z
  .strictObject({ all: z.int().positive(), live: z.int().nonnegative() })
  .refine(({ all, live }) => live <= all, { path: ["live"], error: "must not be more than all" });

export const costResult = z.strictObject({ cost: moneySchema });

/** Only its count of the rooms shows that one was dropped. */
export function modifyResult(dropsRoom: boolean): z.ZodType<Read<Changed>> {
  const rooms = dropsRoom ? roomCounts.refine(({ all, live }) => live < all, "must show it") : roomCounts.optional();
  return costResult.extend({ rooms, freeCancellationUntil: time.optional(), voucher });
}

export function toBooking({ fee, stay, freeCancellationUntil: until, ...found }: Read<Found>): SupplierBooking {
  const status = found.status === "rejected" ? "cancelled" : found.status;
  const booking = { ...found, status, reference: found.reference.trim().toUpperCase(), stay: stay ?? null };
  if (found.status === "rejected") return { ...booking, cost: { ...found.cost, amount: 0 } };
  if (found.status !== "cancelled") return until ? { ...booking, freeCancellationUntil: Date.parse(until) } : booking;
  return fee?.currency === found.cost.currency ? { ...booking, cost: fee } : { ...booking, feeUnknown: true };
}

export const foundResult = z
  .strictObject({
    supplierReference,
    reference: z.string(),
    status: z.enum(["confirmed", "cancelled", "pending", "rejected"]),
    cost: moneySchema,
    fee: moneySchema.optional(),
    stay: stay.optional(),
    holder: z.object(name).optional(),
    guests: z.array(z.array(z.object({ ...name, age: z.int().optional() }))).optional(),
    remark: z.string().optional(),
    rooms: roomCounts.optional(),
    freeCancellationUntil: time.optional(),
    voucher,
  })
  .transform(toBooking);
