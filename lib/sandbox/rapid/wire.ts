import { exponentOf, toDecimal } from "../../orders/money";
import { DAY_MS, dateOf } from "../catalogue";
import { json, Rejection } from "../protocol";
import type { RapidRate } from "./rates";
import type { Itinerary, RoomRecord } from "./records";
import { nightlyPrices, penaltyOf } from "./terms";

/** Rapid's objects and errors. */

export function rejection(status: number, type: string, message: string): Rejection {
  return new Rejection(json(status, { type, message }));
}

export function invalid(type: string, message: string): Rejection {
  const errors = [{ type, message }];
  return new Rejection(json(400, { type: "invalid_input", message: "The request is not valid.", errors }));
}

/** The two prices are of one room. */
export function priceMismatch({ cost, occupancies }: RapidRate, quoted: number, price: number): Rejection {
  const field = (name: string, each: number): object => {
    return { name, type: "body", value: toDecimal({ ...cost, amount: each * occupancies.length }) };
  };
  const fields = [field("payments.amount", quoted), field("price.amount", price)];
  return new Rejection(json(409, { type: "price_mismatch", message: "The price has changed.", fields }));
}

export const ERRORS = {
  soldOut: (): Rejection => rejection(410, "rooms_unavailable", "A room is no longer available."),
  internal: (): Rejection => rejection(500, "unknown_internal_error", "Something went wrong inside the supplier."),
  noItinerary: (): Rejection => rejection(404, "resource_not_found", "No itinerary matches the request."),
  badLink: (): Rejection => invalid("link.invalid", "The link is not one of the sandbox's."),
  uncancellable: (): Rejection => invalid("cancel.not_allowed", "The hotel does not allow this room to be cancelled."),
};

type Stay = Pick<RapidRate, "checkIn" | "checkOut" | "behaviour" | "cost">;

/** Of one room. A tenth of each night is tax. */
function pricingObject(stay: Stay, price: number): object {
  const { currency } = stay.cost;
  const amountOf = (amount: number): object => ({ value: toDecimal({ amount, currency }), currency });
  const chargeOf = (amount: number): object => ({
    billable_currency: amountOf(amount),
    request_currency: amountOf(amount),
  });
  const nights = nightlyPrices(stay, price).map((night) => ({ night, tax: Math.floor(night / 10) }));
  const whole = 10 ** exponentOf(currency);
  return {
    nightly: nights.map(({ night, tax }) => [
      { type: "base_rate", ...amountOf(night - tax) },
      { type: "tax_and_service_fee", ...amountOf(tax) },
    ]),
    totals: { inclusive: chargeOf(price), exclusive: chargeOf(nights.reduce((rest, { tax }) => rest - tax, price)) },
    ...(stay.behaviour === "resort_fee" && {
      fees: { resort_fee: chargeOf(20 * whole), mandatory_tax: chargeOf(8 * whole) },
    }),
  };
}

/** It has one price for each kind of occupancy, however many rooms have it. */
export function offerObject(rate: RapidRate, price: number, token: string, expiresAt: number): object {
  return {
    status: price === rate.cost.amount ? "available" : "price_changed",
    occupancy_pricing: Object.fromEntries(rate.occupancies.map((kind) => [kind, pricingObject(rate, price)])),
    ...(rate.behaviour === "pay_at_hotel" && {
      deposits: [{ value: toDecimal(rate.hotel.nightly), currency: rate.cost.currency, due: rate.checkIn }],
    }),
    links: { book: { method: "POST", href: `/v3/itineraries?token=${token}`, expires: new Date(expiresAt).toJSON() } },
  };
}

export function soldOutObject({ hotel }: RapidRate): object {
  const href = `/v3/properties/${hotel.code}/availability?token=sandbox`;
  return { status: "sold_out", links: { additional_rates: { method: "GET", href } } };
}

export function creationObject({ id, token }: Itinerary): object {
  return { itinerary_id: id, links: { retrieve: { method: "GET", href: `/v3/itineraries/${id}?token=${token}` } } };
}

/** As at a hotel one hour ahead of UTC. */
function localTime(time: number): string {
  return `${new Date(time + 3_600_000).toJSON().slice(0, -1)}+01:00`;
}

type RefundStyle = "negative" | "positive" | "absent";

function rateObject(itinerary: Itinerary, { price, fee }: RoomRecord, style: RefundStyle): object {
  const { behaviour, refundable, checkOut } = itinerary;
  const { currency } = itinerary.cost;
  const { start, end, ...charge } = penaltyOf(itinerary);
  const lastNight = dateOf(Date.parse(checkOut) - DAY_MS);
  const refund = fee === null || style === "absent" ? null : (price - fee) * (style === "negative" ? -1 : 1);
  const penalty = {
    start: localTime(start),
    end: localTime(end),
    currency,
    ...("nights" in charge && { nights: String(charge.nights) }),
    ...("percent" in charge && { percent: `${charge.percent}%` }),
    ...("amount" in charge && { amount: toDecimal({ amount: charge.amount, currency }) }),
  };
  return {
    id: behaviour,
    merchant_of_record: "expedia",
    refundable: refundable && penalty.nights !== undefined && behaviour !== "kept_night",
    ...(refund !== null && { cancel_refund: { amount: toDecimal({ amount: refund, currency }), currency } }),
    cancel_penalties: [penalty],
    ...(behaviour === "kept_night" && { nonrefundable_date_ranges: [{ start: lastNight, end: lastNight }] }),
    pricing: pricingObject(itinerary, price),
  };
}

export function itineraryObject(itinerary: Itinerary, form: "whole" | "partial" | "bare", style: RefundStyle): object {
  const { id, token, holder } = itinerary;
  const bare = { itinerary_id: id, creation_date_time: new Date(itinerary.createdAt).toJSON() };
  if (form === "bare") return bare;
  const rooms = itinerary.units.map((unit, index) => {
    const [adults, ages] = unit.occupancy.split("-");
    const href = `/v3/itineraries/${id}/rooms/${index + 1}?token=${token}`;
    const isPending = itinerary.status === "pending";
    return {
      id: "double",
      confirmation_id: {
        expedia: `${id}${index + 1}`,
        property: isPending ? undefined : `H${id.slice(-6)}-${index + 1}`,
      },
      checkin: itinerary.checkIn,
      checkout: itinerary.checkOut,
      number_of_adults: Number(adults),
      child_ages: ages?.split(",").map(Number),
      given_name: itinerary.rooms[index]?.[0]?.name,
      family_name: itinerary.rooms[index]?.[0]?.surname,
      status: unit.fee !== null ? "canceled" : isPending ? "pending" : "booked",
      special_request: itinerary.remark,
      rate: form === "whole" ? rateObject(itinerary, unit, style) : undefined,
      links: unit.fee === null ? { cancel: { method: "DELETE", href } } : undefined,
    };
  });
  return {
    ...bare,
    property_id: String(itinerary.hotelCode),
    affiliate_reference_id: itinerary.reference,
    email: itinerary.email,
    phone: itinerary.phone,
    rooms,
    billing_contact: {
      given_name: holder.name,
      family_name: holder.surname,
      address: {
        country_code: itinerary.country,
        postal_code: itinerary.postalCode,
        state_province_code: itinerary.state,
      },
    },
    impacted_fields: form === "partial" ? ["rooms.rate"] : undefined,
  };
}
