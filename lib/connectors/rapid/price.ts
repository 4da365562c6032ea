import { z } from "zod";
import type { Answer, Quote, RequestOf, RoomGuest } from "../../orders/calls";
import { refused, unknown } from "../answers";
import type { Ask } from "./client";
import { bookLink, joinRateId, priceCheckOf } from "./links";
import { payableAtHotel, pricingSchema, sumOf } from "./pricing";
import { OCCUPANCY, roomsFor } from "./rooms";

const offered = z.object({
  // A changed price is offered like any other. The order's limit decides whether it is booked.
  status: z.enum(["available", "price_changed"]),
  occupancy_pricing: z.record(z.string().regex(OCCUPANCY), pricingSchema),
  links: z.object({ book: bookLink.optional() }),
  // Only a hotel that collects the money itself asks for these. The check has no other sign of who does.
  deposits: z.array(z.unknown()).nullish(),
});
const reply = z.discriminatedUnion("status", [offered, z.object({ status: z.literal("sold_out") })]);

function quoteOf(offer: z.output<typeof offered>, text: string, stated: string[], guests: RoomGuest[]): Answer<Quote> {
  const { occupancy_pricing: prices, links } = offer;
  if (offer.deposits?.length)
    return refused("rejected", "This rate is paid at the hotel, and Rapid books it only with the guest's card number");
  if (!links.book) return refused("rejected", "Rapid gives no link to book this rate without the guest's card");
  // Parsing sorts keys that look like numbers, and the rooms' order decides who is in which.
  const placeOf = (kind: string): number => text.search(`"${kind}"\\s*:`) >>> 0;
  const kinds = Object.keys(prices).sort((left, right) => placeOf(left) - placeOf(right));
  if (kinds.length === 0) return unknown("The price check has no price");
  const occupancies = roomsFor(kinds, stated, guests);
  if ("problem" in occupancies) return refused("rejected", occupancies.problem);
  const rooms = occupancies.flatMap((occupancy) => prices[occupancy] ?? []);
  const cost = sumOf(rooms.map(({ totals }) => totals.inclusive));
  if (!cost) return refused("rejected", "The rooms are not billed in one currency");
  const rateIds = [joinRateId({ path: links.book, occupancies })];
  const voucher = { comments: payableAtHotel(rooms) };
  return {
    outcome: "succeeded",
    value: { cost, stay: null, rateIds, roomCounts: [rooms.length], freeCancellationUntil: null, voucher },
  };
}

export async function price(ask: Ask, { rooms }: RequestOf<"price">, baseUrl: string): Promise<Answer<Quote>> {
  const [room, second] = rooms;
  const link = room && !second && priceCheckOf(room.rateId, baseUrl);
  if (!link) return refused("rejected", "Rapid books one rate, given as its price-check link");
  const answer = await ask({ method: "GET", path: link.path, effect: "prices" }, reply);
  if (answer.outcome !== "succeeded") return answer;
  const { value, evidence } = answer;
  if (value.status === "sold_out") return { ...refused("sold_out", "The rate is sold out"), evidence };
  return { ...quoteOf(value, evidence?.body ?? "", link.occupancies, room.guests), evidence };
}
