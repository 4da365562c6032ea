import { z } from "zod";
import { bookingSchema, bookingView } from "./booking-view";
import { EVENT_TYPES, type EventType } from "./event-types";
import { isCaptured, staysDiffer } from "./knowledge";
import type { Order } from "./order";
import { type FurtherPayment, furtherPayments } from "./payments/payments";
import { isResting, type State } from "./states";

/** What partners are told of their orders. */

const { payment, payments, refunds, failure } = bookingSchema.shape;

export const webhookSchema = z.object({
  type: z.enum(EVENT_TYPES),
  timestamp: z.iso.datetime().describe("When it happened."),
  data: bookingSchema
    .pick({
      id: true,
      state: true,
      reference: true,
      clientReference: true,
      supplier: true,
      supplierReference: true,
      price: true,
      settlement: true,
      override: true,
      balance: true,
      balanceNextTryAt: true,
    })
    .extend({
      payment: payment.pick({ id: true, status: true, refundable: true }),
      failure: failure.unwrap().pick({ code: true }).nullable(),
      furtherPayment: payments.element
        .pick({ id: true, purpose: true, amount: true, status: true })
        .optional()
        .describe("Only in a payment's event."),
      refund: refunds.element.optional().describe("Only in a refund's event."),
      idempotencyKey: z.string().optional().describe("Only in `booking.recreated`: the key of the checkout."),
    })
    .describe("The booking at that moment."),
});

export type WebhookBody = z.infer<typeof webhookSchema>;

/** A partner can put anything in its own reference and key, so those are read at delivery, and not copied. */
export type EventData = Omit<WebhookBody["data"], "clientReference" | "idempotencyKey">;

interface PartnerEvent {
  type: EventType;
  data: EventData;
}

const CHECKOUT_EVENTS: Readonly<Partial<Record<State, EventType>>> = {
  confirmed: "booking.confirmed",
  price_failed: "booking.failed",
  payment_failed: "booking.failed",
  voided: "booking.failed",
  payment_action_required: "booking.action_required",
  supplier_pending: "booking.pending",
  pending_reconciliation: "booking.pending",
};

/** A person has agreed to another stay or other rooms than the partner booked. */
function isAcceptedChange({ agreed: { booking: was } }: Order, { state, agreed: { booking } }: Order): boolean {
  if (state !== "confirmed" || was === booking) return false;
  return staysDiffer(was?.stay ?? null, booking?.stay ?? null) || was?.confirmed?.rooms !== booking?.confirmed?.rooms;
}

function bookingEvent(before: Order, after: Order): EventType | undefined {
  if (before.state === after.state) return isAcceptedChange(before, after) ? "booking.modified" : undefined;
  if (after.state === "cancelled") return "booking.cancelled";
  if (!before.progress.amendment) return isResting(before.state) ? undefined : CHECKOUT_EVENTS[after.state];
  // A change that was refused returns to `confirmed` too, with the terms that it had.
  return after.state === "confirmed" && after.terms !== before.terms ? "booking.modified" : undefined;
}

/** Nothing here names the guest. A failure's detail is left out because a supplier's words can. */
function eventOf(
  type: EventType,
  order: Order,
  about: { refundId?: string; furtherIndex?: number } = {},
): PartnerEvent {
  const booking = bookingView(order);
  const { id, state, reference, supplier, supplierReference, price, settlement, override, payment, failure } = booking;
  const further = about.furtherIndex === undefined ? undefined : booking.payments[about.furtherIndex + 1];
  const data = {
    id,
    state,
    reference,
    supplier,
    supplierReference,
    price,
    settlement,
    override,
    balance: booking.balance,
    balanceNextTryAt: booking.balanceNextTryAt,
    payment: { id: payment.id, status: payment.status, refundable: payment.refundable },
    failure: failure && { code: failure.code },
    furtherPayment: further && {
      id: further.id,
      purpose: further.purpose,
      amount: further.amount,
      status: further.status,
    },
    refund: booking.refunds.find((refund) => refund.id === about.refundId),
  };
  return { type, data };
}

/** One that the order merely had no more use for has not failed. */
function paymentEvent(payment: FurtherPayment | undefined): EventType | undefined {
  if (payment && isCaptured(payment)) return "payment.succeeded";
  return payment?.ending?.code === "payment_declined" ? "payment.failed" : undefined;
}

export function eventsOf(before: Order, after: Order): PartnerEvent[] {
  const type = bookingEvent(before, after);
  const ofRefunds = after.progress.refunds.flatMap(({ id, status }) => {
    const changed = before.progress.refunds.find((refund) => refund.id === id)?.status !== status;
    return changed && (status === "succeeded" || status === "failed")
      ? eventOf(`refund.${status}`, after, { refundId: id })
      : [];
  });
  const ofPayments = furtherPayments(after).flatMap((payment, furtherIndex) => {
    const ended = paymentEvent(payment);
    const isNews = ended && ended !== paymentEvent(furtherPayments(before)[furtherIndex]);
    return isNews ? eventOf(ended, after, { furtherIndex }) : [];
  });
  const ofRestore = after.progress.recreated && !before.progress.recreated ? [eventOf("booking.recreated", after)] : [];
  return [...ofRestore, ...(type ? [eventOf(type, after)] : []), ...ofPayments, ...ofRefunds];
}
