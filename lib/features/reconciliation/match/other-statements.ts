/**
 * Compares a statement with earlier ones. Their rows are not kept, but a run stores every order of its period that did
 * not match, so every other order of that period was billed.
 */
import type { Period } from "../shared";
import { dayOf, type MatchScope, raw, type Session, type Sql, sql } from "./session";
import type { Survey } from "./survey";

interface Statement {
  id: string;
  startedAt: Date;
  period: Period;
}

export function isWithin(period: Period): Sql {
  return sql`(${dayOf(period)} BETWEEN ${period.from} AND ${period.to})`;
}

/** The latest run for each period, less those whose period holds all of this one. */
export function otherStatements(session: Session, provider: string, { from, to, by }: Period): Promise<Statement[]> {
  return session.query<Statement>(sql`
    SELECT DISTINCT ON (summary -> 'period') id, started_at AS "startedAt", summary -> 'period' AS period
    FROM reconciliation_runs
    WHERE provider = ${provider} AND source = 'statement' AND status = 'complete' AND period_from IS NOT NULL
      AND NOT (summary #>> '{period,by}' = ${by} AND period_from <= ${from} AND period_to >= ${to})
    ORDER BY summary -> 'period', id DESC`);
}

/** A corrected statement lies mostly within the period of the one that it corrects. */
async function strays(session: Session, { period }: Statement): Promise<boolean> {
  const found = await session.query(sql`
    SELECT FROM charged o HAVING count(*) FILTER (WHERE ${isWithin(period)}) BETWEEN 1 AND (count(*) - 1) / 2`);
  return found.length > 0;
}

/** An overlapping statement repeats most of what the other billed in the days that they share, and adds nothing here. */
function billedBy(other: Statement, provider: string, period: Period): Sql {
  return sql`
    WITH theirs AS (
      SELECT order_id, ${isWithin(period)} AS shared, again.order_id IS NOT NULL AS repeated
      FROM booking_figures o LEFT JOIN (SELECT DISTINCT order_id FROM charged) again USING (order_id)
      WHERE supplier = ${provider} AND status <> 'cancelled' AND NOT at_hotel AND ${isWithin(other.period)}
        AND changed_at <= ${other.startedAt}::timestamptz
        AND NOT EXISTS (SELECT FROM reconciliation_items i WHERE i.run_id = ${other.id} AND i.order_id = o.order_id)
    )
    INSERT INTO billed_before
    SELECT order_id, ${JSON.stringify(other.period)}::jsonb FROM theirs
    WHERE (shared OR repeated)
      AND (SELECT count(*) FILTER (WHERE repeated) * 2 < greatest(count(*), 1) FROM theirs WHERE shared)
    ON CONFLICT DO NOTHING`;
}

/** Fills `billed_before` with the orders that another statement billed, and that this one bills or would leave out. */
export async function recallOtherStatements(session: Session, scope: MatchScope, { key }: Survey): Promise<void> {
  const { provider, source, period } = scope;
  await session.query(sql`CREATE TEMP TABLE billed_before (order_id text PRIMARY KEY, billed_in jsonb)`);
  const others = source === "statement" && period ? await otherStatements(session, provider, period) : [];
  if (period && others.length > 0) {
    await session.keep(
      "charged",
      sql`
      SELECT o.order_id, o.made_at, o.check_in, o.check_out FROM lines l JOIN booking_figures o USING (${raw(key)})
      WHERE o.supplier = ${provider} AND l.amount > 0`,
    );
    for (const other of others)
      if (await strays(session, other)) await session.query(billedBy(other, provider, period));
  }
  await session.query(sql`ANALYZE billed_before`);
}
