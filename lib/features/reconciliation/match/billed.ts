import { billsIn, bucketOf } from "../bills";
import type { Corrected } from "./corrections";
import { type MatchScope, raw, type Session, type Sql, sql } from "./session";
import type { Survey } from "./survey";

/** Keeps each row that a statement bills for an order. One that an earlier statement showed adds nothing. */

const SAME_BILL = sql`(known.order_id, known.amount, known.currency, known.occurrence)
  = (own.order_id, own.amount, own.currency, own.occurrence)`;

/** A row that the sieve passed over is its order's only one. */
function ownBills({ provider }: MatchScope, { key }: Survey): Sql {
  return sql`
    SELECT o.order_id, l.amount, l.currency, 1 AS occurrence FROM lines l JOIN booking_figures o USING (${raw(key)})
    WHERE o.supplier = ${provider} AND l.amount <> 0 AND NOT EXISTS (SELECT FROM placed p WHERE p.line = l.line)
    UNION ALL
    SELECT v.order_id, p.amount, p.currency, (CASE WHEN v.detail -> 'billedIn' IS NULL THEN 1 ELSE -1 END
      * row_number() OVER (PARTITION BY v.order_id, p.amount, p.currency))::int
    FROM placed p JOIN claims c ON (c.booking, coalesce(c.order_id, '')) = (p.booking, coalesce(p.order_id, ''))
    JOIN verdicts v USING (claim) WHERE v.order_id IS NOT NULL AND p.amount <> 0 AND NOT p.linked`;
}

function insertBills(supplier: string, bills: Sql): Sql {
  return sql`
    INSERT INTO statement_bills (run_id, bucket, currency, supplier, month, total, order_ids, amounts, occurrences)
    SELECT run_id, ${bucketOf(sql`order_id`)}, currency, ${supplier}, min(month), sum(amount), array_agg(order_id),
      array_agg(amount), array_agg(occurrence)
    FROM (${bills}) bills GROUP BY 1, 2, 3`;
}

/** Takes out what earlier runs of this statement billed and it no longer does. */
async function withdraw(session: Session, scope: MatchScope, own: Sql, corrected: Corrected[]): Promise<void> {
  const { provider, period } = scope;
  const earlier = sql`s.supplier = ${provider} AND (s.run_id = ANY(${corrected.map(({ id }) => id)}::text[]) OR s.run_id IN (
    SELECT id FROM reconciliation_runs WHERE summary -> 'period' = ${period && JSON.stringify(period)}::jsonb))`;
  if ((await session.query(sql`SELECT FROM statement_bills s WHERE ${earlier} LIMIT 1`)).length === 0) return;
  const covered = corrected.filter(({ coversIt }) => coversIt).map(({ id }) => id);
  // Two accounts' statements, or a statement and a credit note, can have one period. Neither replaces the other.
  await session.keep(
    "kept_bills",
    sql`
    SELECT known.* FROM (${billsIn(earlier)}) known LEFT JOIN (
      SELECT order_id, bool_or(amount > 0) AS charges FROM (${own}) own GROUP BY 1
    ) named USING (order_id)
    WHERE known.run_id <> ALL(${covered}::text[]) AND (named.charges AND known.amount > 0) IS NOT TRUE`,
  );
  await session.query(sql`DELETE FROM statement_bills s WHERE ${earlier}`);
  await session.query(insertBills(provider, sql`SELECT * FROM kept_bills`));
}

export async function recordBills(
  session: Session,
  scope: MatchScope,
  surveyed: Survey,
  corrected: Corrected[],
): Promise<void> {
  const { runId, provider, period, startedAt } = scope;
  const own = ownBills(scope, surveyed);
  // The planner takes each array for ten rows, however long it is.
  await session.query(sql`SET LOCAL enable_nestloop = off; SET LOCAL jit = off; SET LOCAL work_mem = '128MB'`);
  await withdraw(session, scope, own, corrected);
  const [month] = [startedAt.toISOString(), period?.to ?? "9999"].sort();
  const fresh = sql`
    SELECT ${runId}::text AS run_id, ${month?.slice(0, 7)}::text AS month, own.* FROM (${own}) own
    WHERE NOT EXISTS (SELECT FROM (${billsIn(sql`s.supplier = ${provider}`)}) known WHERE ${SAME_BILL})`;
  await session.query(insertBills(provider, fresh));
  await session.query(sql`RESET enable_nestloop`);
}
