import { join } from "node:path";
import type pg from "pg";
import { CLOCK_REMEDY, readClock } from "../../engine/clock";
import { CHECK_LIMIT_MS, type Check, failure, ok, warning } from "../../platform/check";
import { openSession } from "../../platform/database/database";
import { flawOf } from "../../platform/database/fitness";
import { outageIn, TOO_MANY_CONNECTIONS } from "../../platform/database/health";
import { readMigrations } from "../../platform/database/migrate";
import { tlsRemedy } from "../../platform/database/tls";
import { readStanding } from "../../platform/database/upgrade/applied";
import { breakingReason } from "../../platform/database/upgrade/migration";
import { runningProcesses } from "../../platform/database/upgrade/running";
import { waitAtMost } from "../../platform/repeat";
import { MIGRATIONS_FOLDER } from "../../server/paths";
import type { Settings } from "../../server/settings/settings";
import { reasonOf } from "../../server/storage";
import { OLDEST_MAJOR } from "../cluster/binaries";
import { runningUrl } from "../cluster/cluster";
import { checkInstallation } from "./installation";
import { checkConnections, checkDisk, MORE_CONNECTIONS } from "./room";

const START = "Run: onceover start";

export async function checkDatabase(settings: Settings): Promise<Check[]> {
  const { databaseUrl, dataDir } = settings;
  const remedy = databaseUrl
    ? "Check DATABASE_URL, and that PostgreSQL is running and accepts this machine."
    : `Run this as the user that runs Onceover, and see ${join(dataDir, "postgres.log")}.`;
  try {
    const url = databaseUrl ?? runningUrl(join(dataDir, "postgres"));
    if (!url) return [failure("database", `No private PostgreSQL is running in ${dataDir}.`, START)];
    const checks = await waitAtMost(CHECK_LIMIT_MS, examine(url, settings));
    return checks ?? [failure("database", "It does not answer.", remedy)];
  } catch (error) {
    if (outageIn(error)?.code === TOO_MANY_CONNECTIONS)
      return [failure("connections", `None is free: ${outageIn(error)?.reason}.`, MORE_CONNECTIONS)];
    return [
      failure(
        "database",
        `It cannot be used: ${reasonOf(error)}.`,
        (databaseUrl && tlsRemedy(error, databaseUrl)) || remedy,
      ),
    ];
  }
}

async function examine(url: string, settings: Settings): Promise<Check[]> {
  const session = await openSession(url);
  try {
    const flaw = await flawOf(session, url, OLDEST_MAJOR);
    if (flaw) return [failure("database", flaw.detail, flaw.remedy)];
    const checks = [...(await checkServer(session)), await checkConnections(session), await checkClock(session)];
    const { rows } = await session.query("SELECT FROM pg_class WHERE oid = to_regclass('_prisma_migrations')");
    if (rows.length === 0) return [...checks, await checkEmpty(session)];
    const migrations = await checkMigrations(session, url);
    // Any other tables are not those that this build knows how to read.
    return [...checks, migrations, ...(migrations.status === "ok" ? await checkInstallation(url, settings) : [])];
  } finally {
    await session.end();
  }
}

async function checkServer(session: pg.Client): Promise<Check[]> {
  const { rows } = await session.query<{ name: string; setting: string }>("SELECT name, setting FROM pg_settings");
  const server = Object.fromEntries(rows.map(({ name, setting }) => [name, setting]));
  const isReadOnly = server.transaction_read_only === "on";
  const database = isReadOnly
    ? failure("database", "It is read-only.", "Point DATABASE_URL at the primary, and check its disk space.")
    : ok("database", `PostgreSQL ${server.server_version}, with a session for each connection.`);
  return [database, durabilityOf(server), ...(isReadOnly ? [] : [await checkDisk(session)])];
}

function durabilityOf({ fsync, synchronous_commit: synchronousCommit }: Record<string, string>): Check {
  if (fsync === "off") {
    const remedy = "Run: ALTER SYSTEM SET fsync = on; SELECT pg_reload_conf()";
    return failure("durability", "fsync is off, so a power cut can corrupt the database.", remedy);
  }
  if (synchronousCommit !== "off") return ok("durability", "fsync and synchronous_commit are on.");
  return warning(
    "durability",
    "synchronous_commit is off. Onceover turns it on for orders, but a crash can lose a reconciliation's results.",
    "Set synchronous_commit = on for this database and user.",
  );
}

async function checkClock(session: pg.Client): Promise<Check> {
  const { problem, offsetMs } = await readClock(session);
  if (problem) return failure("clock", `${problem} Onceover takes no work on it.`, CLOCK_REMEDY);
  return ok("clock", `This machine and the database differ by ${Math.round(Math.abs(offsetMs) / 1000)} s.`);
}

async function checkEmpty(session: pg.Client): Promise<Check> {
  const { rows } = await session.query(
    "SELECT has_database_privilege(current_database(), 'CREATE') AND has_schema_privilege('public', 'CREATE') AS may",
  );
  const remedy = rows[0].may ? START : "Make the user in DATABASE_URL the database's owner, then start Onceover.";
  return failure("migrations", "The database is empty.", remedy);
}

async function checkMigrations(session: pg.Client, url: string): Promise<Check> {
  const migrations = readMigrations(MIGRATIONS_FOLDER);
  const { pending, newer, refusal } = await readStanding(session, migrations);
  if (refusal) {
    const remedy = "Run the build that last migrated it, or a later one.";
    return failure("migrations", `This build refuses the database: ${refusal}.`, remedy);
  }
  if (pending.length === 0) {
    const beside = newer.length > 0 ? ` It can run with a newer build's: ${newer.join(", ")}.` : "";
    return ok("migrations", `All ${migrations.length} are applied.${beside}`);
  }
  // A release's whole list would bury whether the upgrade is breaking.
  const more = pending.length > 1 ? ` and ${pending.length - 1} more` : "";
  const detail = `Not yet applied: ${pending[0]?.name}${more}.`;
  const reason = pending.map(breakingReason).find(Boolean);
  if (!reason) return failure("migrations", `${detail} Compatible.`, "Back up, then restart one process at a time.");
  const running = await runningProcesses(session, url);
  const older = running.length > 0 ? ` Still running: ${running.join("; ")}.` : "";
  const remedy = "Back up, stop the older build's processes, and start this one, which migrates.";
  return failure("migrations", `${detail} Breaking: ${reason}.${older}`, remedy);
}
