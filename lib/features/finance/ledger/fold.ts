import type { Database } from "../../../platform/database/database";
import { pause } from "../../../platform/repeat";

/** Sums journals into totals by day and by month. Checkouts only append, so they never wait for a balance. */

const JOURNALS_AT_ONCE = 50_000;
const WRITERS_POLL_MS = 20;
const WRITERS_POLLS = 25;

export const FOLDED_TO = "(SELECT coalesce(max(folded_to), 0) FROM ledger_progress)";
export const LAST_JOURNAL = "(SELECT coalesce(max(id), 0) FROM journals)";

/** With one bound that it cannot see, the planner expects a third of the table. */
export const IS_UNFOLDED = `id > ${FOLDED_TO} AND id <= ${LAST_JOURNAL}`;

export const LINES = `SELECT at, kind, currency, coalesce(supplier, '') AS supplier, coalesce(partner_id, '') AS partner_id,
  unnest(accounts) AS account, unnest(amounts) AS amount FROM journals`;

export const UNFOLDED_LINES = `${LINES} WHERE ${IS_UNFOLDED}`;

/** Each table of totals, and how its keys follow from a line. */
export const TOTALS = [
  { table: "daily_totals", keys: "account, day, currency", of: "account, at::date, currency" },
  {
    table: "monthly_totals",
    keys: "month, account, currency, kind, supplier, partner_id",
    of: "date_trunc('month', at)::date, account, currency, kind, supplier, partner_id",
  },
] as const;

const ADD_TO_TOTALS = TOTALS.map(
  ({ table, keys, of }) => `into_${table} AS (
    INSERT INTO ${table} AS t (${keys}, amount) SELECT ${of}, sum(amount) FROM lines GROUP BY ${of}
    ON CONFLICT (${keys}) DO UPDATE SET amount = t.amount + excluded.amount)`,
);

const FOLD = `
  WITH claimed AS (UPDATE ledger_progress SET folded_to = $2 WHERE folded_to = $1 RETURNING 1),
  lines AS MATERIALIZED (${LINES} WHERE id > $1 AND id <= $2 AND EXISTS (SELECT FROM claimed)), ${ADD_TO_TOTALS}
  SELECT FROM claimed`;

/**
 * A transaction that is still open may hold a lower number than the last one that shows. It has locked the table for
 * writing since before it drew that number, so once the present writers have ended, no lower number can appear.
 */
export async function outlastWriters({ pool }: Database): Promise<boolean> {
  let waitingFor: string[] | null = null;
  for (let poll = 0; poll < WRITERS_POLLS; poll++) {
    const { rows } = await pool.query<{ writer: string }>(`
      SELECT virtualtransaction AS writer FROM pg_locks WHERE relation = 'journals'::regclass AND mode = 'RowExclusiveLock'
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`);
    const writers = rows.map(({ writer }) => writer);
    waitingFor = (waitingFor ?? writers).filter((writer: string) => writers.includes(writer));
    if (waitingFor.length === 0) return true;
    await pause(WRITERS_POLL_MS);
  }
  return false;
}

/** False if there was nothing to fold, or it must wait for a long import. */
export async function foldSome(db: Database): Promise<boolean> {
  const { rows } = await db.pool.query<{ from: number; last: number }>(
    `SELECT ${FOLDED_TO}::float8 AS "from", ${LAST_JOURNAL}::float8 AS last`,
  );
  const { from = 0, last = 0 } = rows[0] ?? {};
  if (last <= from || !(await outlastWriters(db))) return false;
  return (await db.pool.query(FOLD, [from, Math.min(last, from + JOURNALS_AT_ONCE)])).rowCount === 1;
}

/** Totals only repeat the journals, so they can be thrown away and folded again. */
export async function forgetTotals({ pool }: Database): Promise<void> {
  const removals = TOTALS.map(({ table }) => `DELETE FROM ${table}`);
  await pool.query(["UPDATE ledger_progress SET folded_to = 0", ...removals].join(";"));
}
