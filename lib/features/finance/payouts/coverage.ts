import { DAY_MS } from "../../../orders/durations";
import type { Payout } from "../../../platform/database/generated/client";

/** When a capture must have been made for its absence from the payouts to mean something. */

/** The longest between two payouts, on a monthly schedule. */
export const PAYOUT_GAP_MS = 35 * DAY_MS;

export interface Span {
  from: number;
  until: number;
}

type Known = Pick<Payout, "madeAt" | "sequence" | "itemised" | "amount" | "net">;

function isWhole({ itemised, amount, net }: Known): boolean {
  return itemised === "complete" && amount === net;
}

export function joined(spans: Span[]): Span[] {
  const all: Span[] = [];
  for (const span of spans.toSorted((left, right) => left.from - right.from)) {
    const last = all.at(-1);
    if (last && span.from <= last.until) last.until = Math.max(last.until, span.until);
    else all.push({ ...span });
  }
  return all;
}

/** Payouts that are numbered show by themselves that none is left out. */
function numberedSpans(payouts: Known[]): Span[] {
  const madeAt = new Map(payouts.map((payout) => [payout.sequence, payout.madeAt.getTime()]));
  return payouts.flatMap(({ sequence, madeAt: until }) => {
    const from = sequence === null ? undefined : sequence === 1 ? 0 : madeAt.get(sequence - 1);
    return from === undefined ? [] : { from, until: until.getTime() };
  });
}

/**
 * A capture is overdue once every payout since is known in full, up to one that was made `lagMs` after it. `listed` is
 * when every payout is known to have been listed, and `payouts` are oldest first.
 */
export function overdueSpans(payouts: Known[], listed: Span[], lagMs: number): Span[] {
  const spans: Span[] = [];
  for (const known of joined([...listed, ...numberedSpans(payouts)])) {
    let { from } = known;
    for (const payout of payouts) {
      const at = payout.madeAt.getTime();
      if (at < known.from || at > known.until) continue;
      // The provider's clock is not ours, and a report's zone is not always known.
      if (!isWhole(payout)) from = at + DAY_MS;
      else if (at - lagMs > from) spans.push({ from, until: at - lagMs });
    }
  }
  return joined(spans);
}
