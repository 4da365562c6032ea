import type pg from "pg";
import { type Check, failure, ok, warning } from "../../platform/check";
import { HOT_POOL_SIZE, POOL_SIZE } from "../../platform/database/database";
import { probeDisk } from "../../platform/database/health";

const EACH_PROCESS = POOL_SIZE + HOT_POOL_SIZE;

export const MORE_CONNECTIONS = `Close idle connections, or raise max_connections and any CONNECTION LIMIT. Allow ${EACH_PROCESS + 5} for each process.`;

/** The tightest of the server's, the database's and the user's limits. A superuser is held only to the first. */
const CONNECTIONS = `
  WITH others AS (
    SELECT * FROM pg_stat_activity WHERE datid IS NOT NULL AND usesysid IS NOT NULL AND pid <> pg_backend_pid()
  ), me AS (SELECT * FROM pg_roles WHERE rolname = session_user), limits (most, used) AS (
    SELECT current_setting('max_connections')::int
        - CASE WHEN rolsuper THEN 0 ELSE current_setting('superuser_reserved_connections')::int END,
      (SELECT count(*) FROM others) FROM me
    UNION ALL
    SELECT datconnlimit, (SELECT count(*) FROM others WHERE datid = d.oid)
    FROM pg_database d, me WHERE datname = current_database() AND NOT rolsuper
    UNION ALL
    SELECT rolconnlimit, (SELECT count(*) FROM others WHERE usesysid = me.oid) FROM me WHERE NOT rolsuper
  )
  SELECT most, (most - used)::int AS free FROM limits WHERE most >= 0 ORDER BY 2 LIMIT 1`;

export async function checkConnections(session: pg.Client): Promise<Check> {
  const { rows } = await session.query<{ most: number; free: number }>(CONNECTIONS);
  const [{ most, free }] = rows as [(typeof rows)[number]];
  const detail = `${free} of ${most} are free.`;
  if (free < HOT_POOL_SIZE) return failure("connections", detail, MORE_CONNECTIONS);
  if (most >= EACH_PROCESS) return ok("connections", detail);
  return warning("connections", `${detail} One busy process opens ${EACH_PROCESS}.`, MORE_CONNECTIONS);
}

export async function checkDisk(session: pg.Client): Promise<Check> {
  const outage = (await probeDisk(session, true)) ?? (await probeDisk(session, false));
  if (!outage) return ok("disk", "PostgreSQL is not out of space.");
  return failure("disk", `PostgreSQL cannot write: ${outage.reason}.`, "Free or add space where it keeps its data.");
}
