import type pg from "pg";
import { SCHEMA_LOCK } from "./guard";

/** What 0.1.0 calls its connections, unless the URL names them. */
const FIRST_RELEASE = "onceover";

/** The migrator's own, so that the name which the URL gives is left to those that work. */
export const MIGRATOR = "onceover migrator";

const CONNECTED = `
  SELECT application_name AS name, host(client_addr) AS address, string_agg(pid::text, ', ' ORDER BY pid) AS backends
  FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND (
    application_name = ANY($1) OR pid IN (
      SELECT pid FROM pg_locks WHERE (locktype, classid, objid, objsubid) = ('advisory', 0, ${SCHEMA_LOCK}, 1) AND granted))
  GROUP BY 1, 2 ORDER BY 1, 2`;

/** Several heartbeats. A killed process's last one counts for that long. */
const BEATING = "SELECT id FROM processes WHERE beat_at > clock_timestamp() - interval '2 seconds' ORDER BY id";

/**
 * The servers and commands that are working on the database, in words. 0.1.0 takes no lock, most of its commands have
 * no heartbeat, and a paused server's has stopped. But each keeps its connections open.
 */
export async function runningProcesses(session: pg.Client, url: string): Promise<string[]> {
  const names = [FIRST_RELEASE, new URLSearchParams(url.split("?")[1]).get("application_name") || FIRST_RELEASE];
  const { rows } = await session.query<{ name: string; address: string | null; backends: string }>(CONNECTED, [names]);
  if (rows.length > 0) {
    return rows.map(({ name, address, backends }) => {
      const who = name === FIRST_RELEASE ? "onceover 0.1.0" : name;
      return `${who}${address ? `, connected from ${address}` : ""} (PostgreSQL backends ${backends})`;
    });
  }
  // For a 0.1.0 server whose connections were given some other name.
  const { rowCount: hasTable } = await session.query("SELECT WHERE to_regclass('processes') IS NOT NULL");
  const beating = hasTable ? await session.query<{ id: string }>(BEATING) : { rows: [] };
  return beating.rows.map(({ id }) => `${id}, which has a heartbeat`);
}
