import type { Table } from "./journal";
import type { World } from "./world";

/**
 * Rates whose cost rises between the check and the booking. A check names no order, so each booking that is refused
 * earns one check at the new cost. The next order then meets the same rise.
 */

const RISE_PERCENT: Partial<Record<string, number>> = { price_change: 15, price_jump: 60 };

export function risenCost(behaviour: string, amount: number): number {
  return Math.round((amount * (100 + (RISE_PERCENT[behaviour] ?? 0))) / 100);
}

function risesOf(world: World): Table<{ id: string; untold: number }> {
  return world.journal.table("priceRises");
}

export function noteRise(world: World, rateId: string): void {
  risesOf(world).put({ id: rateId, untold: (risesOf(world).get(rateId)?.untold ?? 0) + 1 });
}

/** True if this check is to give the new cost. */
export function takeRise(world: World, rateId: string): boolean {
  const untold = risesOf(world).get(rateId)?.untold ?? 0;
  if (untold > 0) risesOf(world).put({ id: rateId, untold: untold - 1 });
  return untold > 0;
}
