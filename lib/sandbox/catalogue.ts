import type { Money } from "../orders/money";

/** The hotels, rates and cards that the sandbox knows. The hotels are invented. */

export interface Hotel {
  code: number;
  name: string;
  city: string;
  /** One room for one night. */
  nightly: Money;
}

function hotel(code: number, name: string, city: string, amount: number, currency = "EUR"): Hotel {
  return { code, name, city, nightly: { amount, currency } };
}

const NAMED_RATE_HOTEL = hotel(1001, "Casa do Miradouro Azul", "Lisbon", 7600);

export const HOTELS: readonly Hotel[] = [
  NAMED_RATE_HOTEL,
  hotel(1002, "Ribeira Cooperage Hotel", "Porto", 9850),
  hotel(1003, "Hotel Terrat de Gràcia", "Barcelona", 14200),
  hotel(1004, "Posada del Relojero", "Madrid", 11800),
  hotel(1005, "Patio de los Tres Limoneros", "Seville", 10450),
  hotel(1006, "Mar de Sal Resort", "Palma", 21300),
  hotel(1007, "Hôtel des Deux Horloges", "Paris", 23900),
  hotel(1008, "Maison Traboule", "Lyon", 12700),
  hotel(1009, "Villa Mimosa Bleue", "Nice", 17650),
  hotel(1010, "Albergo del Cartografo", "Rome", 16400),
  hotel(1011, "Palazzo Tessitori", "Florence", 19800),
  hotel(1012, "Locanda Remo d'Oro", "Venice", 22450),
  hotel(1013, "Hotel Alte Druckerei", "Berlin", 10900),
  hotel(1014, "Gasthof Isarflößer", "Munich", 13600),
  hotel(1015, "Pension Notenblatt", "Vienna", 9400),
  hotel(1016, "The Ropemaker's Canal House", "Amsterdam", 20500),
  hotel(1017, "Thyme Hill Suites", "Athens", 8900),
  hotel(1018, "The Bindery on the Quays", "Dublin", 18100),
  hotel(1019, "The Lamplighter Bloomsbury", "London", 19500, "GBP"),
  hotel(1020, "Thistlewynd House", "Edinburgh", 13250, "GBP"),
  hotel(1021, "The Milliner Chelsea", "New York", 28900, "USD"),
  hotel(1022, "Foghorn Hill Inn", "San Francisco", 21400, "USD"),
  hotel(1023, "Hotel Tsubame Yanaka", "Tokyo", 24800, "JPY"),
  hotel(1024, "Ryokan Kawasemi", "Kyoto", 36500, "JPY"),
];

export const LATE_BOOKING_MS = 10_000;

export const RATES = [
  { id: "sandbox-ok", behaviour: "ok", label: "Books normally", description: "Priced and booked at once." },
  {
    id: "sandbox-non-refundable",
    behaviour: "non_refundable",
    label: "Non-refundable",
    description: "Books normally, but cancelling costs the whole stay.",
  },
  {
    id: "sandbox-sold-out",
    behaviour: "sold_out",
    label: "Sold out",
    description: "No room is left when the price is checked.",
  },
  {
    id: "sandbox-sold-out-at-booking",
    behaviour: "sold_out_at_booking",
    label: "Sold out at booking",
    description: "The price check passes, then somebody else takes the last room.",
  },
  {
    id: "sandbox-price-change",
    behaviour: "price_change",
    label: "Price changes",
    description: "The cost rises by 15% between the price check and the booking.",
  },
  {
    id: "sandbox-price-jump",
    behaviour: "price_jump",
    label: "Price jumps",
    description: "The cost rises by 60% between the price check and the booking.",
  },
  {
    id: "sandbox-on-request",
    behaviour: "on_request",
    label: "On request",
    description: "The booking is pending, and the hotel confirms it a minute later.",
  },
  {
    id: "sandbox-on-request-declined",
    behaviour: "on_request_declined",
    label: "On request, turned down",
    description: "The booking is pending, and the hotel turns it down a minute later.",
  },
  {
    id: "sandbox-on-request-unanswered",
    behaviour: "on_request_unanswered",
    label: "On request, unanswered",
    description: "The booking stays pending until you answer for the hotel.",
  },
  {
    id: "sandbox-pay-at-hotel",
    behaviour: "pay_at_hotel",
    label: "Paid at the hotel",
    description: "The guest pays the hotel, so an order that we would charge for is refused.",
  },
  {
    id: "sandbox-change-refused",
    behaviour: "change_refused",
    label: "Change refused",
    description: "Books normally. A change is quoted, and then refused.",
  },
  {
    id: "sandbox-lost-response",
    behaviour: "lost_response",
    label: "Response lost",
    description: "The room is booked, then the connection drops.",
  },
  {
    id: "sandbox-lost-request",
    behaviour: "lost_request",
    label: "Request lost",
    description: "The first booking request vanishes and books nothing. A second one works.",
  },
  {
    id: "sandbox-late-booking",
    behaviour: "late_booking",
    label: "Booking shows late",
    description: "The room is booked, the connection drops, and look-ups miss it for 10 seconds.",
  },
  {
    id: "sandbox-lookup-down",
    behaviour: "lookup_down",
    label: "Look-up down",
    description: "The room is booked, the connection drops, and look-ups for it fail until healed.",
  },
  {
    id: "sandbox-supplier-error",
    behaviour: "supplier_error",
    label: "Supplier error",
    description: "Booking gives an internal error and books nothing, until healed.",
  },
] as const;

export type RateBehaviour = (typeof RATES)[number]["behaviour"];

export const CARDS = [
  { id: "pm_card_visa", behaviour: "ok", label: "Visa", description: "Authorised and captured at once." },
  { id: "pm_card_mastercard", behaviour: "ok", label: "Mastercard", description: "Authorised and captured at once." },
  {
    id: "pm_card_visa_chargeDeclined",
    behaviour: "declined",
    label: "Declined",
    description: "The bank declines the card.",
  },
  {
    id: "pm_card_visa_chargeDeclinedInsufficientFunds",
    behaviour: "insufficient_funds",
    label: "Insufficient funds",
    description: "The bank declines the card for lack of funds.",
  },
  {
    id: "pm_card_authenticationRequired",
    behaviour: "authenticate",
    label: "Authentication required",
    description: "The guest must authenticate the payment.",
  },
  {
    id: "pm_card_threeDSecure2Required",
    behaviour: "authenticate",
    label: "3-D Secure 2",
    description: "The guest must pass 3-D Secure 2.",
  },
  {
    id: "pm_card_authenticationRequiredOnSetup",
    behaviour: "authenticate_until_kept",
    label: "Authentication once",
    description: "The guest must authenticate. Once a customer has the card, it is charged without them.",
  },
  {
    id: "pm_sandbox_declinesLater",
    behaviour: "declines_later",
    label: "Declined without the guest",
    description: "Pays while the guest is there. A later charge is declined until healed.",
  },
  {
    id: "pm_sandbox_lostAuthorisation",
    behaviour: "lost_authorisation",
    label: "Authorisation response lost",
    description: "The hold is placed, then the connection drops.",
  },
  {
    id: "pm_sandbox_lostCapture",
    behaviour: "lost_capture",
    label: "Capture response lost",
    description: "The money is captured, then the connection drops.",
  },
  {
    id: "pm_sandbox_captureRefused",
    behaviour: "capture_refused",
    label: "Capture refused",
    description: "The hold is placed, but captures are refused until healed.",
  },
  {
    id: "pm_sandbox_storedError",
    behaviour: "stored_error",
    label: "Stored 500",
    description: "The hold is placed, but Stripe answers 500 and replays that for the key.",
  },
  {
    id: "pm_sandbox_shortHold",
    behaviour: "short_hold",
    label: "Hold lapses soon",
    description: "The hold lasts 6 hours instead of 7 days.",
  },
  {
    id: "pm_sandbox_refundFails",
    behaviour: "refund_fails",
    label: "Refund fails later",
    description: "The first refund is accepted, then fails a minute later.",
  },
] as const;

export type CardBehaviour = (typeof CARDS)[number]["behaviour"];

export interface Rate {
  /** The dated form of the id, which never changes its meaning. */
  id: string;
  hotel: Hotel;
  checkIn: string;
  checkOut: string;
  behaviour: RateBehaviour;
  cost: Money;
}

export const DAY_MS = 86_400_000;

export function dateOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** `checkIn` is `YYYY-MM-DD`. */
export function rateId(at: Hotel, checkIn: string, nights: number, behaviour: RateBehaviour = "ok"): string {
  return [checkIn, nights, at.code, "DBL.ST", behaviour].join("|");
}

/** A short id means two nights, three to five weeks ahead. The dates move once a fortnight. */
function datedId(id: string, now: number): string {
  const named = RATES.find((rate) => rate.id === id);
  const fortnight = Math.floor(now / (14 * DAY_MS)) * 14 * DAY_MS;
  return named ? rateId(NAMED_RATE_HOTEL, dateOf(fortnight + 36 * DAY_MS), 2, named.behaviour) : id;
}

export function findRate(shortOrDatedId: string, now: number): Rate | null {
  const id = datedId(shortOrDatedId, now);
  const [, checkIn = "", nights, code, name] = /^(2\d{3}-\d\d-\d\d)\|([1-9]\d?)\|(\d+)\|DBL\.ST\|(\w+)$/.exec(id) ?? [];
  const at = HOTELS.find((candidate) => candidate.code === Number(code));
  const behaviour = RATES.find((rate) => rate.behaviour === name)?.behaviour;
  const arrival = Date.parse(checkIn);
  if (!at || !behaviour || Number.isNaN(arrival)) return null;
  const cost = { ...at.nightly, amount: at.nightly.amount * Number(nights) };
  return { id, hotel: at, checkIn, checkOut: dateOf(arrival + Number(nights) * DAY_MS), behaviour, cost };
}

/** What the supplier bills for one room at this rate, unless the price has been changed. */
export function rateCost(id: string): Money {
  const rate = findRate(id, Date.now());
  if (!rate) throw new Error(`The sandbox has no rate "${id}"`);
  return rate.cost;
}
