import { z } from "zod";
import { loadOrder } from "../engine/store/orders";
import { defaultRefund } from "../orders/balance";
import { bookingSchema } from "../orders/booking-view";
import type { SupplierBooking } from "../orders/calls";
import { offerToPartner } from "../orders/decision/partner-requests";
import type { Money } from "../orders/money";
import { moneySchema } from "../orders/money-schema";
import type { Order } from "../orders/order";
import { ProblemError } from "../orders/problems";
import { cancelSchema, collectSchema, modifySchema, refundSchema } from "../orders/requests";
import { ownOrder } from "./bookings";
import { type CommandReader, readCancel, readCollect, readModify, readRefund } from "./commands";
import type { ApiOptions } from "./context";
import { keyedInput } from "./input";
import { json, keyedResponse } from "./output";
import type { Route } from "./route";

function feeCharged({ id }: Order, { cost, feeUnknown }: SupplierBooking): Money {
  if (feeUnknown) throw new ProblemError("not_possible", "The supplier has not said its fee.", { bookingId: id });
  return cost;
}

async function cancellationFee(order: Order, { engine, db }: ApiOptions): Promise<Money> {
  const { booking } = order.seen;
  const about = { bookingId: order.id };
  const offer = offerToPartner("cancel", order, engine.contextOf(order));
  if (!offer.available || !booking) {
    const code = order.state === "confirmed" ? "not_possible" : "invalid_state";
    throw new ProblemError(code, offer.available ? "There is no booking." : offer.why, about);
  }
  if (booking.status === "cancelled") return feeCharged(order, booking);
  const answer = await engine.quoteCancellation(order, booking.supplierReference);
  if (answer.outcome === "succeeded") return answer.value.fee;
  if (answer.outcome === "refused") {
    if (answer.reason === "no_quote") throw new ProblemError("not_possible", answer.detail, about);
    // The reason may be that the hotel has already cancelled it, which only a look-up shows.
    await (await engine.tell(order.id, { type: "hint", about: "booking" }))?.parked;
    const { seen, progress } = (await loadOrder(db, order.id)) ?? order;
    if (seen.booking?.status === "cancelled") return feeCharged(order, seen.booking);
    if (progress.hints.booking === undefined) throw new ProblemError("supplier_refused", answer.detail, about);
  }
  throw new ProblemError("unavailable", "The supplier could not say what the fee is.", about, 5);
}

function amending(read: CommandReader, path: string): Route["handle"] {
  return async (c, options) => {
    const { engine, db } = options;
    const input = keyedInput(c);
    const order = await ownOrder(c, db);
    const partner = c.get("partner");
    const { id, name } = partner;
    const request = { ...input, route: `POST ${path.replace("{id}", order.id)}` };
    const outcome = await engine.amend({ type: "partner", id, name }, order.id, request, async () =>
      read(input.body, order, partner, options),
    );
    return keyedResponse(db, outcome, input);
  };
}

const CANCEL = "/v1/hotels/bookings/{id}/cancel";
const MODIFY = "/v1/hotels/bookings/{id}/modify";
const PAYMENTS = "/v1/bookings/{id}/payments";
const REFUNDS = "/v1/bookings/{id}/refunds";

export const AMENDMENT_ROUTES: Route[] = [
  {
    method: "get",
    path: "/v1/hotels/bookings/{id}/cancellation",
    name: "quoteCancellation",
    summary: "Ask what cancelling now would cost and refund",
    success: {
      status: 200,
      description: "The supplier's fee, and the default refund.",
      schema: z.object({
        fee: moneySchema.describe("What the supplier would keep of its cost."),
        refund: moneySchema.describe("What the guest would get back by default."),
      }),
    },
    problems: ["invalid_state", "not_possible", "supplier_refused"],
    async handle(c, options): Promise<Response> {
      const order = await ownOrder(c, options.db);
      const fee = await cancellationFee(order, options);
      return json({ fee, refund: defaultRefund(order, fee) });
    },
  },
  {
    method: "post",
    path: CANCEL,
    name: "cancelBooking",
    summary: "Cancel a booking and refund it, or give up a checkout that has not settled",
    body: cancelSchema.meta({ example: { maxFee: { amount: 0, currency: "EUR" } } }),
    success: {
      status: 200,
      description: "Cancelled, or voided if nothing was booked. The refund has its own status.",
      schema: bookingSchema,
    },
    problems: ["not_permitted", "invalid_state", "not_possible", "fee_too_high", "supplier_refused"],
    waits: true,
    handle: amending(readCancel, CANCEL),
  },
  {
    method: "post",
    path: MODIFY,
    name: "modifyBooking",
    summary: "Change a confirmed booking's guests, remark, dates or rooms, and with them its price",
    body: modifySchema.meta({ example: { remark: "Arriving after 22:00" } }),
    success: { status: 200, description: "Changed. A top-up or a refund has its own status.", schema: bookingSchema },
    problems: [
      "payment_declined",
      "credit_limit_exceeded",
      "not_permitted",
      "invalid_state",
      "not_possible",
      "price_changed",
      "currency_mismatch",
      "rate_unavailable",
      "supplier_refused",
    ],
    waits: true,
    handle: amending(readModify, MODIFY),
  },
  {
    method: "post",
    path: PAYMENTS,
    name: "collectPayment",
    summary:
      "Collect what the guest owes: a balance, or a price that could not be captured. Without a card, from the booking's own",
    body: collectSchema.meta({ example: { paymentMethod: "pm_card_visa" } }),
    success: { status: 201, description: "Charged.", schema: bookingSchema },
    problems: ["payment_declined", "credit_limit_exceeded", "invalid_state", "not_possible"],
    waits: true,
    handle: amending(readCollect, PAYMENTS),
  },
  {
    method: "post",
    path: REFUNDS,
    name: "createRefund",
    summary: "Refund an amount, and leave the booking as it is",
    body: refundSchema.meta({ example: { amount: { amount: 2000, currency: "EUR" } } }),
    success: {
      status: 201,
      description: "The provider has taken the refund, which has its own status.",
      schema: bookingSchema,
    },
    problems: ["not_permitted", "invalid_state", "not_possible"],
    waits: true,
    handle: amending(readRefund, REFUNDS),
  },
];
