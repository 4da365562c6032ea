import { NO_QUOTE } from "../connectors/answers";
import { penaltiesView, timeOrNull } from "../orders/booking-view";
import type { Answer, Quote, RefusalReason } from "../orders/calls";
import { offerToPartner } from "../orders/decision/partner-requests";
import { required } from "../orders/knowledge";
import { type ProblemCode, ProblemError } from "../orders/problems";
import {
  type ChangeQuote,
  changeQuoteSchema,
  quoteRequestSchema,
  type RateQuote,
  rateQuoteSchema,
} from "../orders/quotes";
import { modifySchema } from "../orders/requests";
import { ownOrder } from "./bookings";
import { chosen, roomsOf } from "./checkout";
import { readModify } from "./commands";
import { bodyOf, parseBody } from "./input";
import { json } from "./output";
import type { Route } from "./route";

const RETRY_AFTER_SECONDS = 5;
/** Every price check has a limit, and a quote's is one that no stay reaches. */
const NO_LIMIT = 99_999_999_999;

const CODES: Partial<Record<RefusalReason, ProblemCode>> = {
  sold_out: "rate_unavailable",
  price_changed: "price_changed",
  wrong_currency: "currency_mismatch",
  no_quote: "not_possible",
};

function quoted<Value>(answer: Answer<Value>, otherRefusal: ProblemCode, bookingId?: string): Value {
  if (answer.outcome === "succeeded") return answer.value;
  if (answer.outcome === "refused")
    throw new ProblemError(CODES[answer.reason] ?? otherRefusal, answer.detail, { bookingId });
  throw new ProblemError("unavailable", "The supplier could not give a quote.", { bookingId }, RETRY_AFTER_SECONDS);
}

function rateQuoteView(supplier: string, quote: Quote): RateQuote {
  const { cost, stay, rateIds, roomCounts, voucher } = quote;
  return {
    supplier,
    cost,
    hotel: stay?.hotel ?? null,
    checkIn: stay?.checkIn ?? null,
    checkOut: stay?.checkOut ?? null,
    roomCount: roomCounts?.reduce((sum, count) => sum + count, 0) ?? rateIds.length,
    payAtHotel: quote.payAtHotel ?? false,
    freeCancellationUntil: timeOrNull(quote.freeCancellationUntil),
    penalties: penaltiesView(voucher?.penalties),
    comments: voucher?.comments ?? [],
  };
}

export const QUOTE_ROUTES: Route[] = [
  {
    method: "post",
    path: "/v1/hotels/quotes",
    name: "quoteRate",
    summary: "Ask what a rate costs now. Nothing is booked or stored",
    body: quoteRequestSchema.meta({ example: { rateId: "sandbox-ok" } }),
    success: { status: 200, description: "The cost, the stay and its terms.", schema: rateQuoteSchema },
    problems: ["rate_unavailable", "price_changed", "currency_mismatch", "not_possible"],
    keyless: true,
    async handle(c, { engine }): Promise<Response> {
      const { supplier, currency = "EUR", ...rates } = parseBody(quoteRequestSchema, bodyOf(c));
      const { suppliers, defaultSupplier } = engine.providers;
      const { name } = chosen("supplier", supplier ?? defaultSupplier, suppliers);
      const answer = await engine.quoteRate(name, {
        rooms: roomsOf(rates),
        maxCost: { amount: NO_LIMIT, currency },
        isQuote: true,
      });
      // A supplier that cannot price beforehand offers the limit itself.
      const isEcho = answer.outcome === "succeeded" && answer.value.cost.amount === NO_LIMIT;
      return json(rateQuoteView(name, quoted(isEcho ? NO_QUOTE : answer, "rate_unavailable")));
    },
  },
  {
    method: "post",
    path: "/v1/hotels/bookings/{id}/modification",
    name: "quoteModification",
    summary: "Ask what a booking would cost after a change. Nothing is changed",
    body: modifySchema.meta({ example: { remark: "Arriving after 22:00" } }),
    success: { status: 200, description: "The new cost, and the difference.", schema: changeQuoteSchema },
    problems: [
      "invalid_state",
      "not_possible",
      "price_changed",
      "rate_unavailable",
      "currency_mismatch",
      "supplier_refused",
    ],
    keyless: true,
    async handle(c, options): Promise<Response> {
      const { engine, db } = options;
      const body = bodyOf(c);
      const order = await ownOrder(c, db);
      const about = { bookingId: order.id };
      const { changes } = readModify(body, order, c.get("partner"), options).instruction;
      const offer = offerToPartner("modify", order, engine.contextOf(order));
      if (!offer.available)
        throw new ProblemError(order.state === "confirmed" ? "not_possible" : "invalid_state", offer.why, about);
      const before = required(order.agreed.booking, "quote").cost;
      const { cost } = quoted(await engine.quoteModification(order, changes), "supplier_refused", order.id);
      if (cost.currency !== before.currency)
        throw new ProblemError("currency_mismatch", `The supplier would bill the change in ${cost.currency}.`, about);
      return json({ cost, difference: { ...cost, amount: cost.amount - before.amount } } satisfies ChangeQuote);
    },
  },
];
