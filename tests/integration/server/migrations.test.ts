import { pino } from "pino";
import { describe, expect, onTestFinished, test } from "vitest";
import { generatedMigrations, readSchema, sqlBetween } from "../../../lib/cli/migration/schema-diff";
import { Lease } from "../../../lib/engine/lease";
import { openInstallation } from "../../../lib/engine/store/installation";
import { STATES } from "../../../lib/orders/states";
import { migrate, readMigrations } from "../../../lib/platform/database/migrate";
import { MIGRATIONS_FOLDER } from "../../../lib/server/paths";
import { createDatabase } from "../../support/database";

const migrations = readMigrations(MIGRATIONS_FOLDER);
const schema = readSchema();

async function database(options = {}) {
  const db = await createDatabase(options);
  onTestFinished(db.drop);
  return db;
}

describe("the schema and the migrations", () => {
  test("agree (if not, run `npm run migration -- NAME`)", async () => {
    let previous: string | undefined;
    for (const migration of generatedMigrations()) {
      if (!migration.sql.startsWith("-- Edited by hand"))
        expect(migration.sql).toBe(await sqlBetween(previous, migration.schema));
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

  test("changes nothing under a running process, but goes ahead once it has been killed", async () => {
    const db = await database();
    const next = [...migrations, { name: "z", sql: "CREATE TABLE added (id int)" }];
    const lease = new Lease(db, pino({ enabled: false }));
    await lease.take();
    await migrate(db.url, migrations);
    await expect(migrate(db.url, next)).rejects.toThrow("Stop every process first");
    expect((await db.pool.query("SELECT to_regclass('added') AS added")).rows).toEqual([{ added: null }]);

    await lease.giveUp();
    await db.pool.query("UPDATE processes SET beat_at = now()");
    await migrate(db.url, next);
    expect((await db.pool.query("SELECT FROM added")).rowCount).toBe(0);
  });

  test("refuses a database from a newer build, or one whose migration was edited", async () => {
    const db = await database();
    await migrate(db.url, [...migrations, { name: "z", sql: "SELECT 1" }]);
    await expect(migrate(db.url, migrations)).rejects.toThrow("newer than this build");
    await expect(migrate(db.url, [...migrations, { name: "z", sql: "SELECT 2" }])).rejects.toThrow("edited");
  });
});

test("an installation is created once, however many race, and keeps its mode", async () => {
  const db = await database();
  const opened = await Promise.all([1, 2, 3, 4].map(() => openInstallation(db, "test")));
  expect(new Set(opened.map(({ id }) => id)).size).toBe(1);
  expect(opened[0]?.prefix).toMatch(/^[A-Z][A-Z0-9]{3}$/);
  await expect(openInstallation(db, "live")).rejects.toThrow(/belongs to a test installation.*somewhere new/);
});
