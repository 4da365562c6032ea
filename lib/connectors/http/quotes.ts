import { z } from "zod";
import { amendmentPath, QUOTES_PATH } from "../../client/paths";
import type { Answer, Quote, RequestOf, ValueOf } from "../../orders/calls";
import { type Ask, bookingReply, extra, money } from "./client";
import { changesBody, roomsBody } from "./requests";

const rateReply = bookingReply
  .pick({ hotel: true, checkIn: true, checkOut: true, freeCancellationUntil: true, roomCount: true })
  .extend({ cost: money, payAtHotel: extra(z.boolean()) });

const changeReply = z.object({ cost: money, difference: z.object({ amount: z.int() }) });

/** An older server has no such route, and a newer one may have a supplier that gives no quote. */
function givesNoQuote(answer: Answer<unknown>): boolean {
  const status = answer.evidence?.status ?? 0;
  if (status === 422) return answer.outcome !== "refused" || answer.unkeyed === true || saysNotPossible(answer);
  return status === 501 || (status >= 300 && status < 500 && status !== 429);
}

/** Another Onceover says this when its own supplier gives no quote, and may still do what was asked about. */
export function saysNotPossible({ evidence }: Answer<unknown>): boolean {
  return evidence?.status === 422 && /"code":\s*"not_possible"/.test(evidence.body ?? "");
}

/**
 * An order offers its limit as the price, and the server refuses the booking if that is too low, or if the rate is not
 * paid in the way that it says. So only a quote asks, and it gives the least that the server would take.
 */
export async function price(ask: Ask, request: RequestOf<"price">, supplier?: string): Promise<Answer<Quote>> {
  const { rooms, maxCost } = request;
  const rateIds = rooms.map(({ rateId }) => rateId);
  const offered = { cost: maxCost, stay: null, rateIds, freeCancellationUntil: null, payAtHotel: request.payAtHotel };
  if (!request.isQuote) return { outcome: "succeeded", value: offered };
  const answer = await ask(
    QUOTES_PATH,
    rateReply,
    { ...roomsBody(rooms), supplier, currency: maxCost.currency },
    "quote",
  );
  if (givesNoQuote(answer)) return { outcome: "succeeded", value: offered };
  if (answer.outcome !== "succeeded") return answer;
  const { cost, hotel, checkIn, checkOut, freeCancellationUntil: until, roomCount = 1, payAtHotel } = answer.value;
  const value: Quote = {
    cost,
    rateIds,
    stay: hotel && checkIn && checkOut ? { hotel, checkIn, checkOut } : null,
    freeCancellationUntil: until ? Date.parse(until) : null,
    ...(rooms.length === 1 && roomCount > 1 && { roomCounts: [roomCount] }),
    ...(payAtHotel && { payAtHotel }),
  };
  return { ...answer, value };
}

/** Our cost is the server's price. It rises only as far as the server's own cost needs, and falls as that does. */
export async function quoteChange(
  ask: Ask,
  { supplierReference, changes, cost: ours }: RequestOf<"quote_modification">,
): Promise<Answer<ValueOf<"quote_modification">>> {
  const answer = await ask(
    amendmentPath(supplierReference, "modification"),
    changeReply,
    changesBody(changes),
    "quote",
  );
  // The change is then sent with no new price, so it leaves the price as it is or is refused.
  const unchanged = { outcome: "succeeded", value: { cost: ours } } as const;
  if (givesNoQuote(answer)) return unchanged;
  if (answer.outcome !== "succeeded") return answer;
  const { cost, difference } = answer.value;
  if (cost.currency !== ours.currency) return unchanged;
  const amount = Math.max(cost.amount, ours.amount + Math.min(0, difference.amount));
  return { ...answer, value: { cost: { ...ours, amount } } };
}
