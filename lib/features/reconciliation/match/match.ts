import { DAY_MS } from "../../../orders/durations";
import { exponentOf } from "../../../orders/money";
import type { Detail, Period, Summary } from "../shared";
import { nearEdgeOf } from "./edges";
import { examine } from "./examine";
import { recallOtherStatements } from "./other-statements";
import { record } from "./record";
import { type MatchScope, type Session, sql } from "./session";
import { sieve } from "./sieve";
import { type Survey, survey } from "./survey";
import { examineWatched, recordWatchedBills } from "./watched";

/** Fewer missing orders than this are always reported, however small the source. */
const MANY_MISSING = 100;

export interface Comparison extends Pick<MatchScope, "runId" | "provider" | "source" | "startedAt"> {
  period: Partial<Period>;
  /** In major units of any currency. */
  tolerance: string;
  /** How late the provider's list can show a booking, or null if nobody knows. */
  lagMs: number | null;
  /** Why the source is not whole. */
  gap: string | null;
}

export interface Match {
  summary: Summary;
  gap: string | null;
  /** Orders confirmed on a person's word, whose booking the source shows. */
  vouched: { orderId: string; detail: Detail }[];
}

/** Where nobody knows how late a list can be, an order gets this long to appear in it. */
export const UNKNOWN_LAG_MS = 3_600_000;

export function toleranceIn(tolerance: string, currency: string): number {
  return Math.floor(Number(`${tolerance}e${exponentOf(currency)}`));
}

function termsOf(comparison: Comparison, period: Period | null, currencies: string[]): MatchScope {
  const { source, startedAt, lagMs, tolerance, gap } = comparison;
  const before = (ms: number): Date => new Date(startedAt.getTime() - ms);
  const periodEnd = period ? new Date(Date.parse(period.to) + DAY_MS) : startedAt;
  return {
    ...comparison,
    period,
    endGiven: comparison.period.to !== undefined,
    periodGiven: (comparison.period.from ?? comparison.period.to) !== undefined,
    complete: gap === null,
    settledBy: before(lagMs ?? UNKNOWN_LAG_MS),
    currentAt: source === "statement" ? periodEnd : before(lagMs ?? UNKNOWN_LAG_MS),
    tolerances: Object.fromEntries(currencies.map((currency) => [currency, toleranceIn(tolerance, currency)])),
  };
}

async function countAbsences(session: Session): Promise<number> {
  const absent = sql`FROM verdicts WHERE outcomes = '{missing_at_supplier}'`;
  const [{ count } = { count: 0 }] = await session.query<{ count: number }>(sql`SELECT count(*)::int ${absent}`);
  return count;
}

/** A source that lacks more orders than it has rows is surely partial, so its missing orders open no cases. */
async function withdrawAbsences(session: Session, rows: number): Promise<string | null> {
  const count = await countAbsences(session);
  if (count < MANY_MISSING || count <= rows) return null;
  await session.query(sql`DELETE FROM verdicts WHERE claim IS NULL`);
  return `It lacks ${count} of the period's orders and has only ${rows} rows, so it cannot be the whole period.`;
}

interface Judged {
  surveyed: Survey;
  scope: MatchScope;
  gap: string | null;
}

/** Compares the session's rows with our orders, both ways. It writes only to the session's own tables. */
async function judge(session: Session, comparison: Comparison): Promise<Judged> {
  if (comparison.source !== "statement") {
    // A list that grows while it is read can give a row twice.
    await session.query(
      sql`DELETE FROM lines l USING lines later WHERE later.their_id = l.their_id AND later.line > l.line`,
    );
  }
  const surveyed = await survey(session, comparison.period);
  const scope = termsOf(
    comparison,
    surveyed.period,
    surveyed.totals.map(({ currency }) => currency),
  );
  // One snapshot, so that an order which moves meanwhile is seen in one state.
  await session.query(sql`BEGIN ISOLATION LEVEL REPEATABLE READ`);
  await recallOtherStatements(session, scope, surveyed);
  await sieve(session, scope, surveyed);
  const nearEdge = await nearEdgeOf(session, scope);
  await session.query(sql`COMMIT`);
  await examine(session, scope, nearEdge);
  await examineWatched(session, scope);
  const gap =
    comparison.gap ??
    (await withdrawAbsences(
      session,
      surveyed.totals.reduce((sum, { rows }) => sum + rows, 0),
    ));
  return { surveyed, scope, gap };
}

/** What a run would conclude of orders that have no row. */
export interface Forecast extends Pick<Survey, "period" | "outside"> {
  missing: number;
  /** Why the run would be incomplete. */
  gap: string | null;
}

export async function forecast(session: Session, comparison: Comparison): Promise<Forecast> {
  const { surveyed, gap } = await judge(session, comparison);
  return { period: surveyed.period, outside: surveyed.outside, missing: await countAbsences(session), gap };
}

/** Records the comparison, and leaves it in an open transaction. */
export async function match(session: Session, comparison: Comparison): Promise<Match> {
  const { surveyed, scope, gap } = await judge(session, comparison);
  const vouched = await session.query<Match["vouched"][number]>(sql`
    SELECT order_id AS "orderId", detail FROM verdicts WHERE vouches AND NOT outcomes && '{status_differs,in_flight}'`);
  await session.query(sql`BEGIN`);
  await recordWatchedBills(session, scope);
  const summary = await record(session, { ...scope, complete: gap === null }, surveyed);
  return { summary: { ...summary, tolerance: comparison.tolerance }, gap, vouched };
}
