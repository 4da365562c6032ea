import type { Logger } from "pino";
import { closeDatabase, type Database, openDatabase } from "../store/database";
import { migrate, readMigrations } from "../store/migrate";
import { OLDEST_MAJOR } from "./cluster/binaries";
import { joinCluster } from "./cluster/cluster";
import type { Lifetime } from "./lifetime";
import { MIGRATIONS_FOLDER } from "./paths";
import type { StorageSettings } from "./settings/settings";

/** The database that the settings name, running and migrated. */
export function openStorage(settings: StorageSettings, log: Logger, lifetime: Lifetime): Promise<Database> {
  return namingTheDatabase(settings, async () => {
    const url = settings.databaseUrl ?? (await privateClusterUrl(settings.dataDir, log, lifetime));
    const db = openDatabase(url);
    lifetime.onEnd(() => closeDatabase(db));
    await checkServer(db);
    await migrate(url, readMigrations(MIGRATIONS_FOLDER));
    return db;
  });
}

/** Rewords a failure so that it names the setting to look at. */
export async function namingTheDatabase<T>(settings: StorageSettings, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const place = settings.databaseUrl ? "at DATABASE_URL" : `in ONCEOVER_DATA_DIR (${settings.dataDir})`;
    // A host with several addresses fails once for each, and the error that gathers them has no message.
    const reason: Error = error instanceof AggregateError ? error.errors[0] : error;
    throw new Error(`Cannot use the database ${place}: ${reason.message}`);
  }
}

async function privateClusterUrl(dataDir: string, log: Logger, lifetime: Lifetime): Promise<string> {
  const cluster = await joinCluster(dataDir, log);
  lifetime.onEnd(cluster.leave);
  return cluster.url;
}

async function checkServer({ pool }: Database): Promise<void> {
  const { rows } = await pool.query<{ major: number; encoding: string }>(
    `SELECT current_setting('server_version_num')::int / 10000 AS major, current_setting('server_encoding') AS encoding`,
  );
  for (const { major, encoding } of rows) {
    if (major < OLDEST_MAJOR) throw new Error(`it is PostgreSQL ${major}, and ${OLDEST_MAJOR} or later is needed`);
    if (encoding !== "UTF8") throw new Error(`its encoding is ${encoding}, and guests' names need UTF8`);
  }
}
