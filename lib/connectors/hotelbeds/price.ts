import type { Answer, Evidence, Quote, RequestOf } from "../../orders/calls";
import { formatMoney, type Money } from "../../orders/money";
import { refused } from "../answers";
import type { Ask } from "./client";
import { type CheckedRate, checkRateReply, earliest } from "./replies";
import { voucherOf } from "./voucher";

/** Hotelbeds gives each check 15 seconds, so ten of them fit into one call only if some run side by side. */
const CHECKS_AT_ONCE = 2;

type Request = RequestOf<"price">;

function sumOf(amounts: Money[], currency: string): Money {
  return { amount: amounts.reduce((sum, { amount }) => sum + amount, 0), currency };
}

/** Why these rates must not be sold as they were ordered. */
function objection(rates: CheckedRate[], { rooms, price }: Request, sellsPackages: boolean): string | null {
  if (rates.some((rate) => rate.needsCard)) return "This rate needs a card sent to the hotel";
  if (new Set(rates.map((rate) => rate.isPaidAtHotel)).size > 1) return "Only some of the rooms are paid at the hotel";
  if (!sellsPackages && rates.some((rate) => rate.isForPackages)) return "This rate may be sold only in a package";
  if (new Set(rates.map(({ stay, cost }) => JSON.stringify([stay, cost.currency]))).size > 1) {
    return "The rooms do not share one hotel, stay and currency";
  }
  const full = rates.find((rate, index) => rate.rooms > 1 && (rooms[index]?.guests.length ?? 0) > rate.places);
  if (full) return `A rate for ${full.rooms} rooms takes ${full.places} guests, and more are named`;
  if (!price || price.currency !== rates[0]?.cost.currency || !rates.some((rate) => rate.leastPrice)) return null;
  const least = sumOf(
    rates.map((rate) => rate.leastPrice ?? rate.cost),
    price.currency,
  );
  return price.amount < least.amount ? `The hotel does not allow a price below ${formatMoney(least)}` : null;
}

function quoteOf(rates: CheckedRate[], { cost: { currency }, stay, isPaidAtHotel }: CheckedRate): Quote {
  const freeUntil = earliest(rates.flatMap((rate) => rate.freeCancellationUntil ?? []));
  return {
    cost: sumOf(
      rates.map(({ cost }) => cost),
      currency,
    ),
    stay,
    rateIds: rates.map(({ rateId }) => rateId),
    ...(rates.some(({ rooms }) => rooms > 1) && { roomCounts: rates.map(({ rooms }) => rooms) }),
    freeCancellationUntil: rates.some((rate) => rate.isUncancellable) ? null : freeUntil,
    ...(isPaidAtHotel && { payAtHotel: true }),
    voucher: voucherOf(
      rates.map(({ entry }) => entry),
      currency,
    ),
  };
}

/**
 * Hotelbeds asks for one rate key in each check. A `BOOKABLE` rate is checked too, since only the check tells its cost,
 * its comments and how it is paid before a card is held.
 */
export async function price(ask: Ask, request: Request, sellsPackages: boolean): Promise<Answer<Quote>> {
  const keys = [...new Set(request.rooms.map(({ rateId }) => rateId))];
  const checked: CheckedRate[] = [];
  let evidence: Evidence | undefined;
  const check = (rateKey: string): Promise<Answer<CheckedRate>> =>
    ask({ method: "POST", path: "/checkrates", body: { rooms: [{ rateKey }] }, effect: "prices" }, checkRateReply);
  for (let at = 0; at < keys.length; at += CHECKS_AT_ONCE) {
    for (const answer of await Promise.all(keys.slice(at, at + CHECKS_AT_ONCE).map(check))) {
      if (answer.outcome !== "succeeded") return answer;
      checked.push(answer.value);
      evidence = answer.evidence;
    }
  }
  const rates = request.rooms.flatMap(({ rateId }) => checked[keys.indexOf(rateId)] ?? []);
  const [first] = rates;
  if (!first) return refused("rejected", "There is no room to price");
  const why = objection(rates, request, sellsPackages);
  return why
    ? { ...refused("rejected", why), evidence }
    : { outcome: "succeeded", value: quoteOf(rates, first), evidence };
}
