import { HOUR_MS, MINUTE_MS } from "../../orders/durations";
import type { Database } from "../../platform/database/database";
import { uncountedSince } from "./counting";
import { ALL_PROVIDERS } from "./points";
import { COUNTS, type Count, PERIODS, type Period, RESOLVE_STEPS } from "./shared";

export interface Score extends Record<Count, number> {
  stuck: number;
  /** The place in `RESOLVE_STEPS` within which half of the settled orders were resolved, and nine in ten. */
  half: number | null;
  most: number | null;
}

export interface Scorecard {
  /** Whose `total` and `bars` these are. Null for all together. */
  provider: string | null;
  total: Score;
  bars: (Score & { at: number })[];
  providers: (Score & { name: string })[];
  /** Set while the count is behind: nothing that was recorded from then on is certain to be in it. */
  behindSince: number | null;
}

interface Tally {
  at: number | null;
  provider: string;
  figure: string;
  count: number;
}

function scoreOf(tallies: Tally[]): Score {
  const sums = new Map(tallies.map(({ figure, count }) => [figure, count]));
  const counts = Object.fromEntries(COUNTS.map((name) => [name, sums.get(name) ?? 0])) as Record<Count, number>;
  const settled = counts.alone + counts.helped;
  function stepReaching(tenths: number): number | null {
    let reached = 0;
    for (let step = 0; settled > 0 && step <= RESOLVE_STEPS.length; step++) {
      reached += sums.get(`step${step}`) ?? 0;
      if (reached * 10 >= settled * tenths) return step;
    }
    return null;
  }
  return { ...counts, stuck: settled + counts.open, half: stepReaching(5), most: stepReaching(9) };
}

/** The start of the period's first bar. Its last is the one under way. */
export function startOf(period: Period, now: number): number {
  const { bars, hours } = PERIODS[period];
  return (Math.floor(now / (hours * HOUR_MS)) + 1 - bars) * hours * HOUR_MS;
}

export async function readScorecard(db: Database, period: Period, start: number, only?: string): Promise<Scorecard> {
  const { bars, hours } = PERIODS[period];
  const chosen = only || ALL_PROVIDERS;
  const [tallies, since] = await Promise.all([
    db.prisma.$queryRaw<Tally[]>`
      WITH shown AS (SELECT * FROM scorecard_tallies WHERE hours = ${hours} AND start >= ${new Date(start)} AND count <> 0)
      SELECT NULL::float8 AS at, provider, figure, sum(count)::int AS count FROM shown GROUP BY provider, figure
      UNION ALL
      SELECT extract(epoch FROM start) * 1000, provider, figure, count FROM shown WHERE provider = ${chosen}`,
    uncountedSince(db),
  ]);
  const scoreAt = (at: number | null, provider: string): Score =>
    scoreOf(tallies.filter((tally) => tally.at === at && tally.provider === provider));
  const names = [...new Set(tallies.map(({ provider }) => provider))].filter((name) => name !== ALL_PROVIDERS);
  const starts = Array.from({ length: bars }, (_, index) => start + index * hours * HOUR_MS);
  return {
    provider: only || null,
    total: scoreAt(null, chosen),
    bars: starts.map((at) => ({ at, ...scoreAt(at, chosen) })),
    providers: names.sort().map((name) => ({ name, ...scoreAt(null, name) })),
    behindSince: since !== null && since < Date.now() - MINUTE_MS ? since : null,
  };
}
