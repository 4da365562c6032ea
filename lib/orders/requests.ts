import { z } from "zod";
import { moneySchema } from "./money-schema";
import type { NullAsAbsent } from "./null-as-absent";
import { CHECKOUT_STATES } from "./states";
import { isStorable } from "./storable";

/** What partners send. Unknown fields are refused, so that a misspelt `maxCost` cannot be silently ignored. */

const MAX_ROOMS = 10;
const MAX_GUESTS_PER_ROOM = 12;
const MAX_METADATA_ENTRIES = 50;

export function textSchema(maxLength: number): z.ZodString {
  return z.string().max(maxLength).refine(isStorable, "must be valid Unicode with no NUL");
}

export function lineSchema(maxLength: number): z.ZodString {
  return textSchema(maxLength)
    .refine((text) => text.trim() !== "", "must not be empty")
    .refine((text) => !/\p{Cc}/u.test(text), "must be one line, with no control characters");
}

const name = { firstName: lineSchema(100), lastName: lineSchema(100) };
const rateId = lineSchema(2000).describe("The supplier's rate token, from the storefront's own search.");
const roomGuests = z
  .array(z.strictObject({ ...name, age: z.int().min(0).max(120).optional() }))
  .min(1)
  .max(MAX_GUESTS_PER_ROOM);
const remark = textSchema(2000);

const metadataSchema = z
  .record(lineSchema(100), textSchema(500))
  .refine(
    (metadata) => Object.keys(metadata).length <= MAX_METADATA_ENTRIES,
    `must have at most ${MAX_METADATA_ENTRIES} entries`,
  );

/** Its fields are the provider's business. */
const browserObject = z.record(z.string(), z.unknown());

/** The fields whose objects come from the guest's browser. They are passed on, and no copy of a request keeps them. */
export const BROWSER_FIELDS = ["paymentMethod", "browserInfo", "details", "paymentData"];

const amount = moneySchema.extend({ amount: moneySchema.shape.amount.positive() });
const time = z.iso.datetime({ offset: true, error: "must be an RFC 3339 time, such as 2027-03-01T09:00:00Z" });

const card = {
  paymentMethod: z
    .union(
      [lineSchema(255), browserObject],
      "must be a payment method's id, or the object from the provider's browser library",
    )
    .optional()
    .describe("A payment method's id, or the object from the provider's browser library."),
  browserInfo: browserObject.optional().describe("From the provider's browser library, where 3-D Secure needs it."),
  customer: lineSchema(255)
    .optional()
    .describe("The provider's customer or shopper that the payment method belongs to."),
  returnUrl: lineSchema(2000)
    .pipe(z.url({ protocol: /^(?!javascript$|data$|vbscript$)/ }))
    .optional()
    .describe("Where the guest returns after 3-D Secure."),
};

export const checkoutSchema = z.strictObject({
  rateId: rateId.optional(),
  rooms: z
    .array(z.strictObject({ rateId, guests: roomGuests.default([]) }))
    .min(1)
    .max(MAX_ROOMS)
    .optional()
    .describe("In place of rateId."),
  supplier: lineSchema(100).optional().describe("May be left out when there is only one."),
  settlement: z
    .enum(["card", "partner", "hotel"])
    .default("card")
    .describe(
      "`partner` puts the price on your account, where an admin allows it. With `hotel`, the guest pays there.",
    ),
  paymentProvider: lineSchema(100).optional().describe("May be left out for the installation's default."),
  ...card,
  price: amount.describe("What the guest pays in all."),
  deposit: amount.optional().describe("Charged now in place of the price. It needs `balanceDueAt`."),
  balanceDueAt: z
    .union([time, z.iso.date()], "must be an RFC 3339 time or a date")
    .optional()
    .describe("When the rest of the price is charged to the same card. A date means its start in UTC."),
  expiresAt: time.optional().describe("After it, a checkout that cannot have been booked is voided."),
  maxCost: moneySchema
    .optional()
    .describe(
      "The most that the supplier may bill. By default, the price. Above it only with the `max-cost` permission.",
    ),
  guest: z.strictObject({
    ...name,
    email: lineSchema(254).regex(z.regexes.unicodeEmail, "must be an email address"),
    phone: lineSchema(40).optional(),
    ip: z
      .union([z.ipv4(), z.ipv6()], "must be an IPv4 or IPv6 address")
      .optional()
      .describe("The guest's own address."),
    country: z
      .string()
      .regex(/^[A-Za-z]{2}$/, "must be a two-letter country code")
      .toUpperCase()
      .optional()
      .describe("ISO 3166-1 alpha-2."),
    postalCode: lineSchema(20).optional().describe("Of the billing address."),
    state: lineSchema(100).optional().describe("The code of the billing address's state or province, such as `WA`."),
  }),
  remark: remark.optional().describe("Passed to the supplier."),
  clientReference: lineSchema(255)
    .optional()
    .describe("Your own id for the order. The list can filter by it, and it goes into the payment's metadata."),
  metadata: metadataSchema.default({}).describe(`Yours, up to ${MAX_METADATA_ENTRIES} entries.`),
});

export type CheckoutRequest = NullAsAbsent<z.input<typeof checkoutSchema>>;

/** Books a room in the sandbox. */
export const SAMPLE_CHECKOUT = {
  rateId: "sandbox-ok",
  paymentMethod: "pm_card_visa",
  price: { amount: 18_400, currency: "EUR" },
  guest: { firstName: "Test", lastName: "Guest", email: "guest@example.com" },
} satisfies CheckoutRequest;

export const authenticationSchema = z.strictObject({
  details: browserObject.describe(
    "What the provider's browser library gave, or the result in the `returnUrl`'s query.",
  ),
  paymentData: textSchema(50_000).optional().describe("If the library gave it."),
});

export type AuthenticationRequest = NullAsAbsent<z.input<typeof authenticationSchema>>;

export const cancelSchema = z.strictObject({
  maxFee: moneySchema.optional().describe("The booking is left as it is if the supplier's fee is higher."),
  refund: moneySchema.optional().describe("By default, the price in the share that the supplier refunds its cost."),
});

export const modifySchema = z
  .strictObject({
    guest: z.strictObject(name).optional().describe("The lead guest's name."),
    rooms: z
      .array(z.strictObject({ guests: roomGuests }))
      .min(1)
      .max(MAX_ROOMS)
      .optional()
      .describe("Every room, in order."),
    remark: remark.optional(),
    checkIn: z.iso.date().optional(),
    checkOut: z.iso.date().optional(),
    dropRoom: z
      .int()
      .min(0)
      .optional()
      .describe("The room to give up, by its place among all that were booked, from 0."),
    price: amount.optional().describe("The new total. The difference is charged or refunded."),
    maxCost: moneySchema
      .optional()
      .describe("The most that the supplier may bill afterwards. By default it follows the price."),
    ...card,
  })
  .refine(
    ({ guest, rooms, remark, checkIn, checkOut, dropRoom }) =>
      (guest ?? rooms ?? remark ?? checkIn ?? checkOut ?? dropRoom) !== undefined,
    "must name something to change",
  );

export type ChangeFields = Omit<z.output<typeof modifySchema>, keyof typeof card>;

export const collectSchema = z.strictObject(card);
export type GivenCardFields = z.output<typeof collectSchema>;

export const refundSchema = z.strictObject({ amount });

export type CancelRequest = NullAsAbsent<z.input<typeof cancelSchema>>;
export type ModifyRequest = NullAsAbsent<z.input<typeof modifySchema>>;

export type CollectRequest = NullAsAbsent<z.input<typeof collectSchema>>;
export type RefundRequest = z.input<typeof refundSchema>;

export const patchSchema = z.strictObject({ metadata: metadataSchema.describe("Replaces what is there.") });

const moment = z.union([z.iso.datetime({ offset: true }), z.iso.date()], "must be an RFC 3339 time or a date");

export const listSchema = z.strictObject({
  limit: z.coerce.number().int().min(1).max(100).default(25),
  cursor: z
    .string()
    .regex(/^ord_[0-9a-z]+$/, "must be the nextCursor of an earlier page")
    .optional(),
  state: z.enum(CHECKOUT_STATES).optional(),
  clientReference: textSchema(255).optional(),
  idempotencyKey: textSchema(2000).optional().describe("In any spelling that the header takes."),
  createdFrom: moment.optional().describe("Inclusive. A date means its start in UTC."),
  createdTo: moment.optional().describe("Inclusive. A date means its end in UTC."),
});

export type BookingFilter = Omit<z.output<typeof listSchema>, "limit" | "cursor">;
