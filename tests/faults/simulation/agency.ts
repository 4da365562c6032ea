import type { Order } from "../../../lib/orders/order";
import {
  ANOTHER_CARD,
  AT_HOTEL,
  atAdyen,
  HOUR,
  LONGER,
  MINUTE,
  ONE_ROOM,
  PRICE,
  type Rate,
  type Request,
  SHORTER,
  withDeposit,
} from "../support/site";
import type { Random } from "./random";

/** What an agency sells and asks for, beyond a plain checkout. */

export type Checkout = [Rate, Record<string, unknown>];

const KINDS = [
  "deposit",
  "deposit",
  "deposit",
  "a balance that is declined",
  "a capture that fails",
  "on request",
  "expiry",
  "at the hotel",
  "a moved price",
  "two rooms",
  "changes",
  "changes",
] as const;

/** Turns a plain checkout into one of an agency's, which is placed now. */
export function saleOf(random: Random, [rate, plain]: Checkout, now: number): Checkout {
  const [isAtAdyen, isAtRapid, isByCard] = [plain.paymentProvider, plain.supplier, !plain.settlement];
  const card = (stripe: string, adyen: Parameters<typeof atAdyen>[0]) =>
    isByCard && (isAtAdyen ? atAdyen(adyen) : { paymentMethod: stripe });
  const good = { ...plain, ...card("pm_card_visa", "adyen_visa") };
  const deposit = isByCard && withDeposit(now + random.pick([MINUTE, 2 * HOUR, 25 * HOUR]));
  const onRequest = random.pick(["on_request", "on_request", "on_request_declined", "on_request_unanswered"]);
  switch (random.pick(KINDS)) {
    case "deposit":
      return [random.pick(["ok", "ok", "non_refundable"]), { ...plain, ...deposit }];
    case "a balance that is declined":
      return ["ok", { ...plain, ...deposit, ...card("pm_sandbox_declinesLater", "adyen_declinesLater") }];
    case "a capture that fails":
      return ["ok", { ...plain, ...card("pm_sandbox_captureRefused", "adyen_captureFails") }];
    case "on request":
      return [onRequest, plain];
    case "expiry":
      return [
        random.pick([rate, onRequest]),
        { ...plain, expiresAt: new Date(now + random.pick([1500, MINUTE])).toISOString() },
      ];
    case "at the hotel":
      return ["pay_at_hotel", { guest: plain.guest, ...AT_HOTEL }];
    case "a moved price":
      return [random.pick(["price_change", "price_change", "price_jump"]), good];
    case "two rooms":
      return ["two_rooms", { ...good, ...(random.chance(0.5) && deposit) }];
    case "changes":
      return [isAtRapid ? "two_rooms" : random.pick(["ok", "change_refused"]), good];
  }
}

export function requestOf(random: Random, { state, terms }: Order, [rate]: Checkout): Request {
  const challenged =
    terms.card?.provider === "adyen" ? atAdyen("adyen_challenge").paymentMethod : "pm_card_threeDSecure2Required";
  const cards = [
    {},
    { paymentMethod: ANOTHER_CARD },
    { paymentMethod: challenged, returnUrl: "https://shop.example/return" },
  ];
  const card = terms.card ? random.pick(cards) : {};
  const longer: Request = ["modify", { ...LONGER, ...card }];
  const ofDates: Request[] = terms.supplier === "rapid" ? [] : [longer, longer, longer, ["modify", SHORTER]];
  const changes: Request[] = rate === "two_rooms" ? [["modify", ONE_ROOM]] : ofDates;
  const others: Request[] = [["cancel"], ["collect", card], ["collect", card]];
  if (state !== "confirmed") return random.pick(others);
  return random.pick([
    ...others,
    ...changes,
    ["refund", { amount: { ...PRICE, amount: random.pick([3000, 15_000]) } }],
  ]);
}
