import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { unmarkedHazards } from "../../../lib/cli/migration/compatibility";
import { asMigration, generatedMigrations, readSchema, sqlBetween } from "../../../lib/cli/migration/schema-diff";
import { openInstallation } from "../../../lib/engine/store/installation";
import { STATES } from "../../../lib/orders/states";
import { closeDatabase, type Database, openDatabase, openSession } from "../../../lib/platform/database/database";
import { migrate, readMigrations } from "../../../lib/platform/database/migrate";
import { SchemaGuard } from "../../../lib/platform/database/upgrade/guard";
import { MIGRATIONS_FOLDER } from "../../../lib/server/paths";
import { createDatabase } from "../../support/database";

const migrations = readMigrations(MIGRATIONS_FOLDER);
const schema = readSchema();
const COMPATIBLE = { name: "z1", sql: "CREATE TABLE added (id int)" };
const BREAKING = { name: "z2", sql: "-- Breaking: it drops a table.\nDROP TABLE added" };

async function database(options = {}) {
  const db = await createDatabase(options);
  onTestFinished(db.drop);
  return db;
}

function watched(url: string, list: typeof migrations, signal?: AbortSignal) {
  const lines: string[] = [];
  return { lines, done: migrate(url, list, { signal, say: (line) => lines.push(line) }) };
}

async function backendsThat({ pool }: Database, condition: string) {
  return (await pool.query(`SELECT FROM pg_stat_activity WHERE datname = current_database() AND ${condition}`))
    .rowCount;
}

describe("the schema and the migrations", () => {
  test("agree (if not, run `npm run migration -- NAME`)", async () => {
    let previous: string | undefined;
    for (const migration of generatedMigrations()) {
      const { name, sql } = migration;
      const [mark = ""] = /^-- Breaking:.*\n/.exec(sql) ?? [];
      if (!sql.startsWith("-- Edited by hand"))
        expect(sql).toBe(asMigration(name, mark, (await sqlBetween(previous, migration.schema)) ?? "").sql);
      previous = migration.schema;
    }
    expect(await sqlBetween(previous, schema)).toBeNull();
  });

  test("lead to the same columns and indexes, those edited by hand included", async () => {
    const [migrated, direct] = await Promise.all([database(), database({ empty: true })]);
    await direct.pool.query(`CREATE EXTENSION pg_trgm; ${await sqlBetween(undefined, schema)}`);
    const text = `SELECT concat_ws(' ', table_name, column_name, udt_name, is_nullable, column_default) AS part
      FROM information_schema.columns WHERE table_schema = 'public'
      UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'`;
    const [has, wants] = await Promise.all(
      [migrated, direct].map(async ({ pool }) => (await pool.query(text)).rows.map(({ part }) => part)),
    );
    expect([wants.length > 100, wants.filter((part) => !has.includes(part))]).toEqual([true, []]);
  });

  test("leave no function but the guards of history and the ledger, and no index or trigger that names an order's state", async () => {
    const { pool } = await database();
    const functions = await pool.query(`SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace
      AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e') ORDER BY proname`);
    expect(functions.rows).toEqual([{ proname: "allow_only_erasure" }, { proname: "sums_to_zero" }]);
    const naming = await pool.query(
      `SELECT * FROM (SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
        UNION ALL SELECT pg_get_triggerdef(oid) FROM pg_trigger) AS defined (text) WHERE text ~ $1`,
      [`['{,](${STATES.join("|")})['},]`],
    );
    expect(naming.rows).toEqual([]);
  });

  test("leave 0.1.0 no way to save an intent, should one that was cut off come back", async () => {
    const { pool } = await database();
    // Each of its commits inserts or updates an order, and sets this.
    await expect(pool.query("UPDATE orders SET history_hash = ''")).rejects.toThrow("does not exist");
  });

  test("allow a rolling upgrade, or are marked as breaking", () => {
    expect(migrations.flatMap(unmarkedHazards)).toEqual([]);
  });

  test("are written with concurrent indexes, but for a new table's", async () => {
    const before =
      'datasource db {\n  provider = "postgresql"\n}\nmodel Old {\n  id Int @id\n  a Int\n  @@index([a])\n}\n';
    const after = `${before.replace("@@index([a])", "b Int?\n  @@index([b])")}model New {\n  id Int @id\n  c Int\n  @@index([c])\n}\n`;
    const migration = asMigration("z", "", (await sqlBetween(before, after)) ?? "");
    expect(migration.sql.match(/^\w+ INDEX .*?_idx"/gm)?.sort()).toEqual([
      'CREATE INDEX "New_c_idx"',
      'CREATE INDEX CONCURRENTLY IF NOT EXISTS "Old_b_idx"',
      'DROP INDEX CONCURRENTLY IF EXISTS "Old_a_idx"',
    ]);
    expect(unmarkedHazards(migration)).toEqual([]);
  });

  test("are seen to differ when a model is added", async () => {
    expect(await sqlBetween(schema, `${schema}\nmodel Extra {\n  id Int @id\n}\n`)).toContain('CREATE TABLE "Extra"');
  });
});

describe("the migrator", () => {
  test("applies each migration once when several start together, and the job queue's too", async () => {
    const db = await database({ empty: true });
    await Promise.all([1, 2, 3, 4].map(() => migrate(db.url, migrations)));
    const { rows } = await db.pool.query("SELECT migration_name FROM _prisma_migrations ORDER BY finished_at");
    expect(rows.map((row) => row.migration_name)).toEqual(migrations.map(({ name }) => name));
    expect((await db.pool.query("SELECT graphile_worker.add_job('any')")).rowCount).toBe(1);
  });

  test("leaves nothing of a migration that fails, so that it can be mended", async () => {
    const db = await database();
    const sql = "CREATE TABLE half (id int);";
    await expect(migrate(db.url, [...migrations, { name: "z", sql: `${sql} SELECT 1/0` }])).rejects.toThrow("by zero");
    await migrate(db.url, [...migrations, { name: "z", sql }]);
    expect((await db.pool.query("SELECT FROM half")).rowCount).toBe(0);
  });

  test("lets an older build start after a compatible migration, and not after a breaking or an edited one", async () => {
    const db = await database();
    await migrate(db.url, [...migrations, COMPATIBLE]);
    await migrate(db.url, migrations);
    await expect(migrate(db.url, [...migrations, { ...COMPATIBLE, sql: "SELECT 2" }])).rejects.toThrow("edited");
    await migrate(db.url, [...migrations, COMPATIBLE, BREAKING]);
    await expect(migrate(db.url, [...migrations, COMPATIBLE])).rejects.toThrow("breaking and newer than this build");
  });

  test("goes ahead beside a running process, but not with a breaking migration, and says who is in the way", async () => {
    const db = await database();
    const older = openDatabase(db.url, (client) => new SchemaGuard(migrations).admit(client));
    await older.pool.query("SELECT");
    await migrate(db.url, [...migrations, COMPATIBLE]);
    const next = [...migrations, COMPATIBLE, BREAKING];
    await expect(migrate(db.url, next, { patienceMs: 0 })).rejects.toThrow(
      new RegExp(`z2 is breaking \\(it drops a table\\).*Stop onceover pid ${process.pid} on `),
    );

    const { lines, done } = watched(db.url, next);
    await expect.poll(() => lines[0]).toContain("Waiting to migrate");
    await older.hot.query("SELECT FROM added");
    await closeDatabase(older);
    await done;
    expect(lines.slice(-2)).toEqual(["Migration 1 of 1, z2", expect.stringMatching(/^Migrated in /)]);
  });

  test.each([
    ["its own name", ""],
    ["the name in the URL", "&application_name=shop"],
  ])("waits for 0.1.0 by %s, with no heartbeat, and lets another start meanwhile", async (_, named) => {
    const db = await database();
    const asFirstRelease = async () => {
      const client = new pg.Client({ connectionString: db.url + named, fallback_application_name: "onceover" });
      await client.connect();
      return client;
    };
    const paused = await asFirstRelease();
    const stopping = new AbortController();
    const { lines, done } = watched(db.url + named, [...migrations, COMPATIBLE, BREAKING], stopping.signal);
    await expect
      .poll(() => lines[0])
      .toMatch(/Stop (onceover 0.1.0|shop), connected from 127.0.0.1 \(PostgreSQL backends \d+\)$/);
    const starting = await asFirstRelease();
    await starting.query("SELECT pg_advisory_lock(72707369); SELECT pg_advisory_unlock_all()");
    stopping.abort();
    await expect(done).rejects.toThrow("interrupted");
    expect((await db.pool.query("SELECT to_regclass('added') AS added")).rows).toEqual([{ added: null }]);
    await Promise.all([paused.end(), starting.end()]);
  });

  test("waits for a heartbeat that is fresh, and not for one that a killed process left", async () => {
    const db = await database();
    const next = [...migrations, COMPATIBLE, BREAKING];
    await db.pool.query("INSERT INTO processes (id, beat_at) VALUES ('proc_1', now() + interval '1 hour')");
    await expect(migrate(db.url, next, { patienceMs: 0 })).rejects.toThrow("Stop proc_1");
    await db.pool.query("UPDATE processes SET beat_at = now() - interval '3 seconds'");
    await migrate(db.url, next, { patienceMs: 0 });
  });

  test("admits no connection during a breaking migration, and rolls it back when interrupted", async () => {
    const db = await database();
    const stopping = new AbortController();
    const slow = { name: "z", sql: "-- Breaking: it is slow\nCREATE TABLE added (); SELECT pg_sleep(600)" };
    const { done } = watched(db.url, [...migrations, slow], stopping.signal);
    await expect.poll(() => backendsThat(db, "wait_event = 'PgSleep'")).toBe(1);
    const older = openDatabase(db.url, (client) => new SchemaGuard(migrations).admit(client));
    onTestFinished(() => closeDatabase(older));
    await expect(older.hot.query("SELECT")).rejects.toThrow("being upgraded");
    stopping.abort();
    await expect(done).rejects.toThrow("interrupted");
    await expect.poll(() => backendsThat(db, "application_name = 'onceover migrator'")).toBe(0);
    expect((await older.hot.query("SELECT to_regclass('added') AS added")).rows).toEqual([{ added: null }]);
  });

  test("keeps nobody queued behind it while a long transaction holds its table, and goes on afterwards", async () => {
    const db = await database();
    const report = await openSession(db.url);
    await report.query("BEGIN; SELECT FROM orders");
    const next = [...migrations, { name: "z", sql: "ALTER TABLE orders ADD COLUMN added int" }];
    await expect(migrate(db.url, next, { patienceMs: 0 })).rejects.toThrow("a long transaction or a backup");
    const { done } = watched(db.url, next);
    await expect.poll(() => backendsThat(db, "query ~ '^(ROLLBACK|ALTER TABLE orders)'")).toBe(1);
    await db.pool.query("UPDATE orders SET version = version");
    await report.end();
    await done;
    await db.pool.query("SELECT added FROM orders");
  });

  test("builds an index again that was interrupted, without repeating the step before it", async () => {
    const db = await database();
    const sql = "CREATE TABLE added (); CREATE INDEX CONCURRENTLY IF NOT EXISTS by_version ON orders (version)";
    const next = [...migrations, { name: "z", sql }];
    const isValid = async () =>
      (await db.pool.query("SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass('by_version')")).rows[0]
        ?.indisvalid;
    const writer = await openSession(db.url);
    await writer.query("BEGIN; UPDATE orders SET version = version");
    const stopping = new AbortController();
    const { done } = watched(db.url, next, stopping.signal);
    await expect.poll(isValid).toBe(false);
    await migrate(db.url, migrations, { patienceMs: 0 });
    stopping.abort();
    await expect(done).rejects.toThrow("interrupted");
    await writer.end();
    await migrate(db.url, next);
    expect(await isValid()).toBe(true);
  });
});

test("a process that was cut off during a breaking migration gets no connection afterwards", async () => {
  const db = await database();
  const reasons: string[] = [];
  const guard = new SchemaGuard(migrations, (reason) => reasons.push(reason));
  const older = openDatabase(db.url, (client) => guard.admit(client));
  onTestFinished(() => closeDatabase(older));
  await migrate(db.url, [...migrations, COMPATIBLE, BREAKING]);
  for (const pool of [older.hot, older.pool])
    await expect(pool.query("SELECT")).rejects.toThrow("cannot use the database");
  expect(reasons).toEqual([expect.stringContaining("z2, which is breaking")]);
});

test("an installation is created once, however many race, and keeps its mode", async () => {
  const db = await database();
  const opened = await Promise.all([1, 2, 3, 4].map(() => openInstallation(db, "test")));
  expect(new Set(opened.map(({ id }) => id)).size).toBe(1);
  expect(opened[0]?.prefix).toMatch(/^[A-Z][A-Z0-9]{3}$/);
  await expect(openInstallation(db, "live")).rejects.toThrow(/belongs to a test installation.*somewhere new/);
});
