import type { Database } from "../../lib/platform/database/database";

const TABLES = `SELECT oid::regclass::text AS name FROM pg_class
  WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace AND relname NOT IN ('history', 'processes')`;

/** Call it before the first order. What it gives takes the database back to then, under whatever is running on it. */
export async function backUpEmpty({ pool }: Database) {
  const { rows: tables } = await pool.query<{ name: string }>(TABLES);
  const { rows: empty } = await pool.query<{ name: string }>(
    tables.map(({ name }) => `SELECT '${name}' AS name WHERE NOT EXISTS (SELECT FROM ${name})`).join(" UNION ALL "),
  );
  return async ({ heartbeats = true } = {}) => {
    await pool.query(
      [
        // A replica fires no triggers, which would refuse to shorten history.
        "SET LOCAL session_replication_role = replica",
        ...empty.map(({ name }) => `DELETE FROM ${name}`),
        "DELETE FROM history WHERE stream <> 'system'",
        "DELETE FROM idempotency_keys WHERE order_id IS NOT NULL",
        heartbeats ? "UPDATE heartbeat_marks SET at = at - interval '1 minute'" : "DELETE FROM continuity",
      ].join(";"),
    );
  };
}
