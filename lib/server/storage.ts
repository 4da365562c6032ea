import type { Logger } from "pino";
import { OLDEST_MAJOR } from "../cli/cluster/binaries";
import { joinCluster } from "../cli/cluster/cluster";
import { noticeCopiedFiles } from "../platform/database/continuity";
import { closeDatabase, type Database, openDatabase, openSession } from "../platform/database/database";
import { flawOf } from "../platform/database/fitness";
import { migrate, readMigrations } from "../platform/database/migrate";
import { tlsRemedy } from "../platform/database/tls";
import { SchemaGuard } from "../platform/database/upgrade/guard";
import type { Lifetime } from "../platform/lifetime";
import { repeat } from "../platform/repeat";
import { MIGRATIONS_FOLDER } from "./paths";
import type { StorageSettings } from "./settings/settings";

/** Long enough for a process that has just stopped to be gone. */
const COMMAND_PATIENCE_MS = 5000;
const CHECK_SCHEMA_EVERY_MS = 1000;

/** What a server does about the schema. It waits for as long as an upgrade takes, where a command gives up. */
export interface SchemaListener {
  upgrading(): void;
  /** The database has changed under the running process. */
  unservable(reason: string): void;
}

/** The database that the settings name, running and migrated. */
export function openStorage(
  settings: StorageSettings,
  log: Logger,
  lifetime: Lifetime,
  server?: SchemaListener,
): Promise<Database> {
  return namingTheDatabase(settings, async () => {
    const url = settings.databaseUrl ?? (await privateClusterUrl(settings.dataDir, log, lifetime));
    const migrations = readMigrations(MIGRATIONS_FOLDER);
    const guard = new SchemaGuard(migrations, server?.unservable);
    const db = openDatabase(url, (client) => guard.admit(client));
    lifetime.onEnd(() => closeDatabase(db));
    await checkServer(url);
    const stopping = new AbortController();
    void lifetime.stopRequested.then(() => stopping.abort());
    await migrate(url, migrations, {
      patienceMs: server ? Infinity : COMMAND_PATIENCE_MS,
      signal: stopping.signal,
      say(line): void {
        log.warn(line);
        server?.upgrading();
      },
    });
    // The heartbeat reports a database that is away.
    const check = (): Promise<void> => guard.check(db.pool).catch(() => {});
    if (server) lifetime.onEnd(repeat("check of the schema", CHECK_SCHEMA_EVERY_MS, log, check));
    if (!settings.databaseUrl) await noticeCopiedFiles(db);
    return db;
  });
}

/** Rewords a failure so that it names the setting to look at. */
export async function namingTheDatabase<T>(settings: StorageSettings, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const place = settings.databaseUrl ? "at DATABASE_URL" : `in ONCEOVER_DATA_DIR (${settings.dataDir})`;
    const remedy = settings.databaseUrl && tlsRemedy(error, settings.databaseUrl);
    throw new Error(`Cannot use the database ${place}: ${reasonOf(error)}${remedy ? `. ${remedy}` : ""}`);
  }
}

/** A host with several addresses fails once for each, and the error that gathers them has no message. */
export function reasonOf(error: unknown): string {
  return (error instanceof AggregateError ? error.errors[0] : error).message;
}

async function privateClusterUrl(dataDir: string, log: Logger, lifetime: Lifetime): Promise<string> {
  const cluster = await joinCluster(dataDir, log);
  lifetime.onEnd(cluster.leave);
  return cluster.url;
}

async function checkServer(url: string): Promise<void> {
  const session = await openSession(url);
  try {
    const flaw = await flawOf(session, url, OLDEST_MAJOR);
    if (flaw) throw new Error(`${flaw.detail} ${flaw.remedy}`);
  } finally {
    await session.end();
  }
}
