import { z } from "zod";
import { balanceOf, disputesOf, inPriceCurrency, refundable } from "./balance";
import type { Penalty } from "./calls";
import type { Reply } from "./change";
import { BOOKING_FIELDS, type BookingField, bookingDifferences } from "./differences";
import { isBookingGone, roomCountOf } from "./knowledge";
import type { Money } from "./money";
import { moneySchema } from "./money-schema";
import { awaitedOperation } from "./operations";
import type { Ending, Order } from "./order";
import {
  awaitingGuest,
  FURTHER_PURPOSES,
  type FurtherPayment,
  type OrderPayment,
  paymentsOf,
} from "./payments/payments";
import { nextBalanceTry } from "./payments/schedule";
import { type ProblemCode, problem } from "./problems";
import { CHECKOUT_STATES } from "./states";

/** An order as its partner sees it. */

const time = z.iso.datetime();
const name = { firstName: z.string(), lastName: z.string() };

const voucherSchema = z.object({
  comments: z.array(z.string()).describe("Plain text that the guest must be shown, such as a tax payable on arrival."),
  supplier: z
    .object({ name: z.string(), taxNumber: z.string().nullable() })
    .nullable()
    .describe("The company through which the stay is payable."),
  rooms: z.array(
    z.object({
      name: z.string().nullable(),
      board: z.string().nullable(),
      confirmationNumber: z.string().nullable().describe("The hotel's own. It can come days after the booking."),
      cancelled: z.boolean(),
    }),
  ),
  penalties: z
    .array(
      z.object({
        from: time,
        amount: moneySchema.nullable(),
        nights: z.number().nullable(),
        percent: z.number().nullable(),
      }),
    )
    .nullable()
    .describe(
      "What the supplier bills for a cancellation from each time on. The parts of one add up. Null if it has not said.",
    ),
});

const paymentSchema = z.object({
  id: z.string().nullable(),
  purpose: z
    .enum(["price", "deposit", ...FURTHER_PURPOSES])
    .describe("`balance` is a try by the schedule, and `collection` was asked for by you or by staff."),
  amount: moneySchema,
  status: z.enum(["none", "new", "action_required", "processing", "declined", "held", "captured", "released"]),
  awaitingResult: z
    .boolean()
    .describe("The provider has accepted the call that gives this status, and has yet to confirm it."),
  holdExpiresAt: time.nullable(),
  clientSecret: z.string().optional().describe("Only while the guest must authenticate the card."),
  action: z
    .record(z.string(), z.unknown())
    .optional()
    .describe(
      "In place of `clientSecret`, for the provider's browser library. Send what that gives to `…/authentication`.",
    ),
  failure: z
    .object({ code: z.string(), detail: z.string() })
    .optional()
    .describe("Why a payment after the first was not charged."),
});

export const bookingSchema = z.object({
  id: z.string(),
  state: z.enum(CHECKOUT_STATES),
  reference: z.string().describe("Ours, as sent to the supplier."),
  supplier: z.string(),
  supplierReference: z.string().nullable(),
  price: moneySchema,
  cost: moneySchema
    .nullable()
    .describe("What the supplier is agreed to bill. After a cancellation, its fee, if it said."),
  settlement: z.enum(["card", "partner", "hotel"]),
  payment: paymentSchema
    .extend({
      provider: z.string().nullable().describe("Null when no card is charged."),
      refundable: moneySchema.describe("Over all the booking's payments, as are its disputes."),
      disputed: z.boolean().describe("A dispute is open, or was lost."),
      disputes: z.array(
        z.object({
          id: z.string(),
          amount: moneySchema,
          status: z.enum(["inquiry", "open", "won", "lost"]),
          evidenceDueAt: time.nullable(),
        }),
      ),
    })
    .describe("The checkout's own."),
  payments: z.array(paymentSchema).describe("Oldest first. Empty when the guest pays at the hotel."),
  deposit: moneySchema.nullable(),
  balanceDueAt: time.nullable(),
  balance: moneySchema.describe("What is still to be charged after the checkout's own payment."),
  balanceNextTryAt: time.nullable().describe("Null if it will not be charged unless you or staff collect it."),
  expiresAt: time.nullable(),
  refunds: z.array(
    z.object({
      id: z.string(),
      paymentId: z.string().nullable(),
      amount: moneySchema,
      status: z.enum(["pending", "succeeded", "failed"]),
      createdAt: time,
    }),
  ),
  hotel: z.string().nullable(),
  checkIn: z.iso.date().nullable(),
  checkOut: z.iso.date().nullable(),
  freeCancellationUntil: time.nullable(),
  supplierDiffers: z
    .array(z.enum(BOOKING_FIELDS))
    .describe("Where the supplier's own record departs from this booking. Staff have a case for it."),
  guest: z.object({
    ...name,
    email: z.string(),
    phone: z.string().optional(),
    ip: z.string().optional(),
    country: z.string().optional(),
    postalCode: z.string().optional(),
    state: z.string().optional(),
  }),
  rooms: z.array(z.object({ rateId: z.string(), guests: z.array(z.object({ ...name, age: z.int().optional() })) })),
  roomCount: z.int().describe("More than `rooms` has entries where one rate is for several rooms."),
  cancelledRooms: z.int().describe("How many rooms the supplier has cancelled, once staff have accepted that."),
  voucher: voucherSchema
    .nullable()
    .describe("As the supplier last gave it. Null until it has given one for a booking."),
  remark: z.string().nullable(),
  failure: z.object({ code: z.string(), detail: z.string() }).nullable(),
  override: z.boolean().describe("A person confirmed or voided it while the supplier's outcome was unknown."),
  clientReference: z.string().nullable(),
  duplicateOf: z
    .string()
    .nullable()
    .describe(
      "Your earlier booking with the same email, hotel and dates, or the same `clientReference`. It is found within seconds, so read it with GET.",
    ),
  metadata: z.record(z.string(), z.string()),
  createdAt: time,
});

export type Booking = z.infer<typeof bookingSchema>;

export function timeOrNull(at: number | null | undefined): string | null {
  return typeof at === "number" ? new Date(at).toISOString() : null;
}

function costOf(order: Order): Money | null {
  const { state, agreed, seen, progress } = order;
  if (!seen.booking || (state !== "cancelled" && !(progress.ending && isBookingGone(order))))
    return agreed.booking?.cost ?? null;
  const { status, cost, feeUnknown, supplierReference } = seen.booking;
  if (feeUnknown) return null;
  return status === "cancelled" ? cost : (agreed.fees?.[supplierReference] ?? null);
}

export function penaltiesView(penalties: Penalty[] | undefined): z.infer<typeof voucherSchema>["penalties"] {
  const views = penalties?.map(({ from, amount = null, nights = null, percent = null }) => {
    return { from: new Date(from).toISOString(), amount, nights, percent };
  });
  return views ?? null;
}

function voucherView({ seen: { booking } }: Order): Booking["voucher"] {
  if (!booking?.voucher) return null;
  const { comments = [], supplier, rooms = [], penalties } = booking.voucher;
  return {
    comments,
    supplier: supplier ? { name: supplier.name, taxNumber: supplier.taxNumber ?? null } : null,
    rooms: rooms.map(({ name = null, board = null, confirmationNumber = null, cancelled = false }) => {
      return { name, board, confirmationNumber, cancelled: cancelled || booking.status === "cancelled" };
    }),
    penalties: penaltiesView(penalties),
  };
}

function paymentView(order: Order, own: OrderPayment & Pick<FurtherPayment, "ending">): Booking["payments"][number] {
  const { purpose, amount, ending } = own;
  const { payment } = own.seen;
  const status = payment?.status ?? "none";
  const awaitsGuest = status === "action_required" && awaitingGuest(order)?.reference === own.reference;
  return {
    id: (own.card && payment?.id) ?? null,
    purpose,
    amount,
    status,
    awaitingResult: awaitedOperation(own) !== null,
    holdExpiresAt: status === "held" ? timeOrNull(payment?.holdExpiresAt) : null,
    clientSecret: awaitsGuest ? payment?.clientSecret : undefined,
    action: awaitsGuest && payment?.action ? JSON.parse(payment.action) : undefined,
    failure: ending && status !== "captured" ? { code: ending.code, detail: ending.detail } : undefined,
  };
}

export function settlementOf({ terms }: Order): Booking["settlement"] {
  if (terms.atHotel) return "hotel";
  return terms.card ? "card" : "partner";
}

export function bookingView(order: Order): Booking {
  const { terms, agreed, seen, progress } = order;
  const { booking: quote } = agreed;
  const { booking } = seen;
  const { ending } = progress;
  const stay = quote?.stay;
  const all = paymentsOf(order);
  const payments = all.map((payment) => paymentView(order, payment));
  return {
    id: order.id,
    state: order.state,
    reference: order.reference,
    supplier: terms.supplier,
    supplierReference: booking?.supplierReference ?? null,
    price: terms.price,
    cost: costOf(order),
    settlement: settlementOf(order),
    payment: Object.assign(paymentView(order, all[0] as OrderPayment), {
      provider: terms.card?.provider ?? null,
      refundable: refundable(order),
      disputed: disputesOf(order).some(({ status }) => status !== "won"),
      disputes: all
        .flatMap(({ seen }) => seen.payment?.disputes ?? [])
        .map(({ id, amount, status, evidenceDueAt }) => {
          return { id, amount, status, evidenceDueAt: timeOrNull(evidenceDueAt) };
        }),
    }),
    payments: terms.atHotel ? [] : payments,
    deposit: terms.balanceDueAt === undefined ? null : (terms.upFront ?? null),
    balanceDueAt: timeOrNull(terms.balanceDueAt),
    balance: inPriceCurrency(order, balanceOf(order)),
    balanceNextTryAt: timeOrNull(nextBalanceTry(order)),
    expiresAt: timeOrNull(terms.expiresAt),
    refunds: progress.refunds.map(({ id, payment = order.reference, amount, status, at }) => ({
      id,
      paymentId: payments[all.findIndex(({ reference }) => reference === payment)]?.id ?? null,
      amount,
      status: status === "requested" ? "pending" : status,
      createdAt: new Date(at).toISOString(),
    })),
    hotel: stay?.hotel ?? null,
    checkIn: stay?.checkIn ?? null,
    checkOut: stay?.checkOut ?? null,
    freeCancellationUntil: timeOrNull(quote?.freeCancellationUntil),
    supplierDiffers: bookingDifferences(order).map(({ field }) => field as BookingField),
    guest: terms.guest,
    rooms: terms.rooms,
    roomCount: roomCountOf(order),
    cancelledRooms: quote?.cancelledRooms ?? 0,
    voucher: voucherView(order),
    remark: terms.remark ?? null,
    failure: ending && { code: ending.code, detail: ending.detail },
    override: ending?.override ?? booking?.attested ?? false,
    clientReference: terms.clientReference ?? null,
    duplicateOf: progress.duplicateOf?.partnerId === order.partnerId ? progress.duplicateOf.id : null,
    metadata: order.metadata,
    createdAt: new Date(order.createdAt).toISOString(),
  };
}

export function problemReply(
  keyId: string,
  order: Order,
  code: ProblemCode,
  detail: string,
  { override, currentCost }: Pick<Ending, "override" | "currentCost"> = {},
): Reply {
  const body = problem(code, detail, { bookingId: order.id, override, currentCost });
  return { keyId, status: body.status, body: JSON.stringify(body) };
}

export function endingReply(keyId: string, order: Order, ending: Ending): Reply {
  return problemReply(keyId, order, ending.code, ending.detail, ending);
}

/** The checkout key's final response, for an order that has just come to rest. */
export function checkoutReply(order: Order): Reply {
  const { ending } = order.progress;
  if (ending) return endingReply(order.keyId, order, ending);
  return { keyId: order.keyId, status: 201, body: JSON.stringify(bookingView(order)) };
}
