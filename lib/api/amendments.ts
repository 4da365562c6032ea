import { z } from "zod";
import { type Providers, refundProblem } from "../connectors/contract";
import type { Body } from "../engine/keys";
import { loadOrder } from "../engine/store/orders";
import type { Partner } from "../features/partners/partners";
import type { Instruction } from "../orders/actions/index";
import { offerFor } from "../orders/actions/index";
import { defaultRefund } from "../orders/balance";
import { bookingSchema } from "../orders/booking-view";
import type { SupplierBooking } from "../orders/calls";
import type { Money } from "../orders/money";
import { moneySchema } from "../orders/money-schema";
import type { Order } from "../orders/order";
import { ProblemError } from "../orders/problems";
import { cancelSchema, modifySchema } from "../orders/requests";
import { ownOrder } from "./bookings";
import type { ApiOptions } from "./context";
import { invalidField, keyedInput, parseBody } from "./input";
import { json, keyedResponse } from "./output";
import type { Route } from "./route";

function readCancel(body: Body, order: Order, providers: Providers, { mayRefund }: Partner): Instruction {
  const { maxFee, refund } = parseBody(cancelSchema, body);
  const { price, costLimit } = order.terms;
  if (maxFee && maxFee.currency !== costLimit.currency)
    throw invalidField("maxFee.currency", `must be ${costLimit.currency}`);
  if (refund && refund.currency !== price.currency) throw invalidField("refund.currency", `must be ${price.currency}`);
  const problem = refund && refundProblem(providers, order.terms, refund);
  if (problem) throw invalidField("refund", problem);
  return { action: "cancel", maxFee, refund, mayRefund };
}

export function readModify(
  body: Body,
  order: Order,
  { suppliers }: Providers,
): Extract<Instruction, { action: "modify" }> {
  const { guest, rooms, remark, checkIn, checkOut } = parseBody(modifySchema, body);
  const stay = order.agreed.booking?.stay;
  if (rooms && rooms.length !== order.terms.rooms.length) {
    throw invalidField("rooms", `must list each of the booking's ${order.terms.rooms.length} rooms`);
  }
  if (stay && (checkOut ?? stay.checkOut) <= (checkIn ?? stay.checkIn))
    throw invalidField("checkOut", "must be after checkIn");
  const { terms } = order;
  const found = suppliers.get(terms.supplier)?.checkoutProblem?.({
    guest: { ...terms.guest, ...guest },
    rooms: terms.rooms.map((room, index) => ({ ...room, ...rooms?.[index] })),
    remark: remark ?? terms.remark,
  });
  if (found) throw invalidField(found.field, found.problem);
  const changes = { holder: guest, guests: rooms?.map(({ guests }) => guests), remark, checkIn, checkOut };
  const problem = suppliers.get(terms.supplier)?.changeProblem?.(changes);
  if (problem) throw new ProblemError("not_possible", problem, { bookingId: order.id });
  return { action: "modify", changes };
}

function feeCharged({ id }: Order, { cost, feeUnknown }: SupplierBooking): Money {
  if (feeUnknown) throw new ProblemError("not_possible", "The supplier has not said its fee.", { bookingId: id });
  return cost;
}

async function cancellationFee(order: Order, { engine, db }: ApiOptions): Promise<Money> {
  const { booking } = order.seen;
  const about = { bookingId: order.id };
  const offer = offerFor("cancel", order, engine.contextOf(order));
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

function amending(
  read: (body: Body, order: Order, providers: Providers, partner: Partner) => Instruction,
  action: string,
): Route["handle"] {
  return async (c, { engine, db }) => {
    const input = await keyedInput(c);
    const order = await ownOrder(c, db);
    const partner = c.get("partner");
    const { id, name } = partner;
    const request = { ...input, route: `POST /v1/hotels/bookings/${order.id}/${action}` };
    const outcome = await engine.amend({ type: "partner", id, name }, order.id, request, () =>
      read(input.body, order, engine.providers, partner),
    );
    return keyedResponse(db, outcome, input);
  };
}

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
    path: "/v1/hotels/bookings/{id}/cancel",
    name: "cancelBooking",
    summary: "Cancel a confirmed booking and refund it",
    body: cancelSchema.meta({ example: { maxFee: { amount: 0, currency: "EUR" } } }),
    success: { status: 200, description: "Cancelled. The refund has its own status.", schema: bookingSchema },
    problems: ["not_permitted", "invalid_state", "not_possible", "fee_too_high", "supplier_refused"],
    waits: true,
    handle: amending(readCancel, "cancel"),
  },
  {
    method: "post",
    path: "/v1/hotels/bookings/{id}/modify",
    name: "modifyBooking",
    summary: "Change a confirmed booking's guests, remark or dates. The price stays",
    body: modifySchema.meta({ example: { remark: "Arriving after 22:00" } }),
    success: { status: 200, description: "Changed.", schema: bookingSchema },
    problems: ["invalid_state", "not_possible", "price_changed", "rate_unavailable", "supplier_refused"],
    waits: true,
    handle: amending(readModify, "modify"),
  },
];
