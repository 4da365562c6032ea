import { randomUUID } from "node:crypto";
import { closeDatabase, type Database, openDatabase, openSession } from "../../lib/platform/database/database";
import { migrate, readMigrations } from "../../lib/platform/database/migrate";
import { MIGRATIONS_FOLDER } from "../../lib/server/paths";
import { fromGlobalSetup } from "./folders";

const TEMPLATE = "migrated";

export interface TestDatabase extends Database {
  name: string;
  url: string;
  /** Cuts every connection and refuses new ones until the returned function is called. */
  goAway(): Promise<() => Promise<void>>;
  drop(): Promise<void>;
}

/** A database of its own in the run's cluster: migrated, unless `empty`, and with no installation yet. */
export async function createDatabase({ empty = false } = {}): Promise<TestDatabase> {
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await administer(`CREATE DATABASE ${name} TEMPLATE ${empty ? "template0" : TEMPLATE}`);
  const url = urlOf(name);
  const db = openDatabase(url);
  return {
    ...db,
    name,
    url,
    async goAway() {
      await administer(
        `ALTER DATABASE ${name} ALLOW_CONNECTIONS false`,
        `SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '${name}'`,
      );
      return () => administer(`ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
    },
    async drop() {
      await closeDatabase(db);
      await administer(`DROP DATABASE ${name} WITH (FORCE)`);
    },
  };
}

export async function trimForTests(): Promise<void> {
  await administer(
    // No test cuts the machine's power, so nothing needs to reach the disk.
    "ALTER SYSTEM SET fsync = off",
    "ALTER SYSTEM SET full_page_writes = off",
    // It would change plans, and where rows lie, at moments that no test chooses.
    "ALTER SYSTEM SET autovacuum = off",
    // Compiling a query pays back only over more rows than a test has.
    "ALTER SYSTEM SET jit = off",
    "SELECT pg_reload_conf()",
  );
}

export async function createTemplate(): Promise<void> {
  await administer(`CREATE DATABASE ${TEMPLATE}`);
  await migrate(urlOf(TEMPLATE), readMigrations(MIGRATIONS_FOLDER));
}

/** Runs statements as the superuser, from outside any test's database. */
export async function administer(...statements: string[]): Promise<void> {
  const session = await openSession(fromGlobalSetup("TEST_CLUSTER_URL"));
  try {
    for (const statement of statements) await session.query(statement);
  } finally {
    await session.end();
  }
}

function urlOf(name: string): string {
  const url = new URL(fromGlobalSetup("TEST_CLUSTER_URL"));
  url.pathname = name;
  return url.href;
}
