import { z } from "zod";
import { SECOND_MS } from "../orders/durations";
import { groupBy } from "../orders/group-by";
import { isHeld } from "../orders/knowledge";
import type { Order } from "../orders/order";
import { furtherPayments } from "../orders/payments/payments";

/** A call is no case until its time limit, which can be minutes away. Each heartbeat tells of those still unanswered. */

/** Far longer than a call usually takes. */
export const HANGING_AFTER_MS = 15 * SECOND_MS;

export const callsInFlightSchema = z.object({
  provider: z.string(),
  calls: z.number(),
  oldestMs: z.number(),
  /** Cards that are held, or being authorised, for orders whose call is hanging. */
  cards: z.number(),
});

export type CallsInFlight = z.infer<typeof callsInFlightSchema>;

function mayHoldCard(order: Order): boolean {
  const { step } = order.progress.pendingCall ?? {};
  if (step === "authorise" || step === "authenticate") return true;
  return order.terms.card !== null && (isHeld(order) || furtherPayments(order).some(isHeld));
}

/** One line for each provider. */
export function sumCalls(parts: CallsInFlight[]): CallsInFlight[] {
  return [...groupBy(parts, ({ provider }) => provider).values()].map((alike) =>
    alike.reduce((sum, { provider, calls, oldestMs, cards }) => ({
      provider,
      calls: sum.calls + calls,
      oldestMs: Math.max(sum.oldestMs, oldestMs),
      cards: sum.cards + cards,
    })),
  );
}

export function callsOf(orders: Iterable<Order>, now: number): CallsInFlight[] {
  return sumCalls(
    [...orders].flatMap((order) => {
      const call = order.progress.pendingCall;
      if (!call) return [];
      const oldestMs = Math.max(0, now - call.at);
      const cards = oldestMs >= HANGING_AFTER_MS && mayHoldCard(order) ? 1 : 0;
      return { provider: call.provider, calls: 1, oldestMs, cards };
    }),
  );
}
