import type { Client, Money, Result } from "onceover/client";

function withMargin({ amount, currency }: Money): Money {
  return { amount: Math.ceil((amount * 120) / 100), currency };
}

export async function priceOf(onceover: Client, rateId: string): Promise<Money> {
  return withMargin((await onceover.quote({ rateId })).cost);
}

/** What to offer after a checkout was refused as too dear. If the guest agrees, book under a new key. */
export function nextOffer(result: Result): Money | null {
  const cost = result.outcome === "refused" && result.problem.currentCost;
  return cost ? withMargin(cost) : null;
}
