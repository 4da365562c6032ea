import { z } from "zod";
import { bookingSchema } from "./booking-view";
import { moneySchema } from "./money-schema";
import type { NullAsAbsent } from "./null-as-absent";
import { checkoutSchema } from "./requests";

/** What a partner asks and is told before a checkout or a change. */

export const quoteRequestSchema = checkoutSchema.pick({ rateId: true, rooms: true, supplier: true }).extend({
  currency: moneySchema.shape.currency
    .optional()
    .describe("For a supplier that prices in the currency that it is asked for. By default EUR."),
});

const { comments, penalties } = bookingSchema.shape.voucher.unwrap().shape;

export const rateQuoteSchema = bookingSchema
  .pick({ supplier: true, hotel: true, checkIn: true, checkOut: true, freeCancellationUntil: true, roomCount: true })
  .extend({
    cost: moneySchema.describe("What the supplier asks now, for all the rooms. Nothing holds it."),
    payAtHotel: z.boolean().describe('The guest pays the hotel, so a checkout needs `"settlement": "hotel"`.'),
    penalties,
    comments,
  });

export const changeQuoteSchema = z.object({
  cost: moneySchema.describe("What the supplier would bill for the whole booking after the change, any fee included."),
  difference: z
    .object({ amount: z.int(), currency: z.string() })
    .describe("That, less the booking's cost now. It is negative for a cheaper change."),
});

export type QuoteRequest = NullAsAbsent<z.input<typeof quoteRequestSchema>>;
export type RateQuote = z.infer<typeof rateQuoteSchema>;
export type ChangeQuote = z.infer<typeof changeQuoteSchema>;
