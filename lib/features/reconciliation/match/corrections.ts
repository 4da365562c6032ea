/** Tells a statement that is imported again, corrected or not, from another statement about the same bookings. */

import { DAY_MS } from "../../../orders/durations";
import { IS_DECIDED, IS_OPEN } from "../finding-states";
import type { Period, Summary } from "../shared";
import { dayOf, type MatchScope, raw, type Session, sql } from "./session";
import type { Survey } from "./survey";

/** A statement can have no rows for the first or last days that it covers. */
const QUIET_MS = 7 * DAY_MS;

interface Earlier {
  id: string;
  startedAt: Date;
  complete: boolean;
  sameName: boolean | null;
  summary: Summary;
}

/** An earlier run of the same statement, whose place this one takes. */
export interface Corrected {
  id: string;
  /** The same file read in another way, so findings from a column that is no longer read were false. */
  sameFile: boolean;
  /** This run's period replaces the earlier one's in deciding which orders the statement should have. */
  redatesIt: boolean;
  /** This file covers all of the earlier one, so a row that it lacks was removed from the statement. */
  coversIt: boolean;
}

/** Earlier runs that still have findings, and whose period meets this one's. */
async function earlierRuns(session: Session, { runId, provider, period }: MatchScope): Promise<Earlier[]> {
  const runs = await session.query<Earlier>(sql`
    SELECT id, started_at AS "startedAt", note IS NULL AS complete, summary,
      file_name = (SELECT file_name FROM reconciliation_runs WHERE id = ${runId}) AS "sameName"
    FROM reconciliation_runs WHERE summary IS NOT NULL AND id IN (
      SELECT unnest(shown_in) FROM findings f WHERE provider = ${provider} AND (${IS_OPEN} OR ${IS_DECIDED}))`);
  return runs.filter(
    ({ summary: { period: was } }) =>
      !period || was?.by !== period.by || (was.from <= period.to && was.to >= period.from),
  );
}

function hasSameTotals({ summary }: Earlier, { totals }: Survey): boolean {
  const text = (all: Survey["totals"]): string =>
    all.flatMap(({ currency, rows, theirs }) => (rows > 0 ? `${currency} ${rows} ${theirs}` : [])).join();
  return text(summary.totals) === text(totals);
}

function isSamePeriod(left: Period | null, right: Period | null): boolean {
  return left?.by === right?.by && left?.from === right?.from && left?.to === right?.to;
}

/** Fills `named` with the orders that the file has a row for. */
function keepNamed(session: Session, { provider }: MatchScope, { key }: Survey): Promise<void> {
  return session.keep(
    "named",
    sql`
    SELECT order_id, bool_or(charges) AS charges FROM (
      SELECT o.order_id, l.amount > 0 AS charges FROM lines l JOIN booking_figures o USING (${raw(key)})
      WHERE o.supplier = ${provider}
      UNION ALL SELECT order_id, amount > 0 FROM placed WHERE order_id IS NOT NULL
    ) rows GROUP BY order_id`,
  );
}

type Overlap = Record<"shared" | "onlyThen" | "onlyNow" | "onOtherDays", number>;

/**
 * Counts the orders that both runs billed. A run stores only the orders that did not match, so it billed every other
 * order of its period.
 */
async function overlapWith(session: Session, { provider, period }: MatchScope, earlier: Earlier): Promise<Overlap> {
  const within = (days: Period | null | false): ReturnType<typeof sql> =>
    days ? sql`${dayOf(days)} BETWEEN ${days.from} AND ${days.to}` : sql`false`;
  const [overlap] = await session.query<Overlap>(sql`
    WITH listed AS (
      SELECT order_id, bool_or(detail -> 'theirs' <> 'null') AS has_row,
        bool_or((detail #>> '{theirs,amount}')::bigint > 0) AS charges
      FROM reconciliation_items WHERE run_id = ${earlier.id} AND order_id IS NOT NULL GROUP BY order_id
    ), pairs AS (
      SELECT n.order_id IS NOT NULL AS named, n.charges, coalesce(i.has_row, matched) AS was_named,
        coalesce(i.charges, i.order_id IS NULL AND matched) AS was_charged, ${within(period)} AS in_period
      FROM booking_figures o LEFT JOIN named n USING (order_id) LEFT JOIN listed i USING (order_id),
        LATERAL (SELECT coalesce(o.status <> 'cancelled' AND NOT o.at_hotel AND o.made_at <= ${earlier.startedAt}::timestamptz
          AND ${within(earlier.complete && earlier.summary.period)}, false) AS matched) m
      WHERE o.supplier = ${provider}
    )
    SELECT count(*) FILTER (WHERE named AND was_named)::int AS shared,
      count(*) FILTER (WHERE was_charged AND NOT named)::int AS "onlyThen",
      count(*) FILTER (WHERE charges AND NOT was_named)::int AS "onlyNow",
      count(*) FILTER (WHERE was_charged AND NOT named AND in_period IS NOT TRUE)::int AS "onOtherDays"
    FROM pairs`);
  return overlap as Overlap;
}

function redates({ period, periodGiven }: MatchScope, was: Period | null): boolean {
  if (!period || !was) return false;
  const spare = Math.max(Date.parse(period.from) - Date.parse(was.from), Date.parse(was.to) - Date.parse(period.to));
  return periodGiven || was.by !== period.by || spare > QUIET_MS;
}

/**
 * Two files are one statement if each bills mostly what the other does, and the earlier billed nothing on other days that
 * the later lacks. So one month's statement corrects neither the next month's nor the quarter's.
 */
export async function correctedRuns(session: Session, scope: MatchScope, surveyed: Survey): Promise<Corrected[]> {
  const { source, period } = scope;
  if (source !== "statement") return [];
  const rows = surveyed.totals.reduce((sum, total) => sum + total.rows, 0);
  const corrected: Corrected[] = [];
  let naming: Promise<void> | undefined;
  for (const earlier of await earlierRuns(session, scope)) {
    const was = earlier.summary.period;
    const [sameRows, sameTotals] = [earlier.summary.rows === rows, hasSameTotals(earlier, surveyed)];
    const sameFile = sameTotals && earlier.sameName === true;
    // The plain repeat of a large file is spared a pass over every order.
    if (!(sameFile && isSamePeriod(was, period))) {
      naming ??= keepNamed(session, scope, surveyed);
      await naming;
      const { shared, onlyThen, onlyNow, onOtherDays } = await overlapWith(session, scope, earlier);
      // With the wrong column for its references, a file bills no order at all.
      const repeatsIt =
        shared + onlyThen === 0
          ? sameTotals || isSamePeriod(was, period)
          : shared > onlyThen && (shared > onlyNow || sameRows);
      if (!repeatsIt || onOtherDays > 0) continue;
    }
    const spansIt = !!period && was?.by === period.by && period.from <= was.from && period.to >= was.to;
    corrected.push({ id: earlier.id, sameFile, redatesIt: redates(scope, was), coversIt: sameRows || spansIt });
  }
  return corrected;
}
