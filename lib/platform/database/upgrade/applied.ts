import { randomUUID } from "node:crypto";
import type pg from "pg";
import { breakingReason, checksumOf, type Migration } from "./migration";

/** The record of what has been applied is Prisma's own table, so that `prisma migrate` agrees with this migrator. */
export const CREATE_RECORD = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;

/** In `logs`, for builds that do not have the migration's text. Without it they take the migration to be breaking. */
const COMPATIBLE = "compatible";
const UNDEFINED_TABLE = "42P01";

export interface Standing {
  isEmpty: boolean;
  pending: (Migration & { stepsDone: number })[];
  /** A newer build's, which this one can run beside. */
  newer: string[];
  /** Why this build can neither serve the database nor migrate it, if so. */
  refusal: string | null;
}

interface Applied {
  name: string;
  checksum: string;
  logs: string | null;
  isFinished: boolean;
  steps: number;
}

/** How the database's migrations compare with this build's. */
export async function readStanding(client: pg.ClientBase | pg.Pool, migrations: Migration[]): Promise<Standing> {
  const { rows } = await client
    .query<Applied>(`SELECT migration_name AS name, checksum, logs, finished_at IS NOT NULL AS "isFinished",
      applied_steps_count AS steps FROM _prisma_migrations WHERE rolled_back_at IS NULL ORDER BY migration_name`)
    .catch((error) => (error.code === UNDEFINED_TABLE ? { rows: [] as Applied[] } : Promise.reject(error)));
  const applied = new Map(rows.map((row) => [row.name, row]));
  const unknown = rows.filter(({ name }) => !migrations.some((migration) => migration.name === name));
  const breaking = unknown.find(({ logs }) => logs !== COMPATIBLE);
  const edited = migrations.find((migration) => {
    const row = applied.get(migration.name);
    return row?.isFinished && row.checksum !== checksumOf(migration);
  });
  return {
    isEmpty: rows.length === 0,
    pending: migrations
      .filter(({ name }) => !applied.get(name)?.isFinished)
      .map((migration) => ({ ...migration, stepsDone: applied.get(migration.name)?.steps ?? 0 })),
    newer: unknown.map(({ name }) => name),
    refusal: breaking
      ? `it has migration ${breaking.name}, which is breaking and newer than this build. Upgrade Onceover`
      : edited
        ? `migration ${edited.name} has been edited since it was applied`
        : null,
  };
}

export async function recordSteps(session: pg.Client, migration: Migration, done: number, of: number): Promise<void> {
  const logs = breakingReason(migration) ? null : COMPATIBLE;
  await session.query(
    `WITH earlier AS (DELETE FROM _prisma_migrations WHERE migration_name = $3 RETURNING started_at)
     INSERT INTO _prisma_migrations (id, checksum, migration_name, logs, applied_steps_count, started_at, finished_at)
     SELECT $1, $2, $3, $4, $5, coalesce(min(started_at), now()), CASE WHEN $6 THEN clock_timestamp() END FROM earlier`,
    [randomUUID(), checksumOf(migration), migration.name, logs, done, done === of],
  );
}
