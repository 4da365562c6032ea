import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";
import { closeDatabase, openDatabase, openSession } from "../../../lib/platform/database/database";
import { DatabaseHealth } from "../../../lib/platform/database/health";
import { createLog } from "../../../lib/platform/telemetry/log";
import { administer, createDatabase, type TestDatabase } from "../../support/database";
import { runOnceover } from "../../support/onceover";
import { createRig, NOTHING } from "../../support/rig";

const NO_SPACE = 'could not extend file "base/16384/16500": No space left on device';

/** No table can grow, as on a full disk, until the returned function is called. */
async function fillDisk({ pool }: TestDatabase) {
  const body = `LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full USING MESSAGE = '${NO_SPACE}'; END $$`;
  await pool.query(`
    CREATE FUNCTION no_row() RETURNS trigger ${body};
    CREATE FUNCTION no_table() RETURNS event_trigger ${body};
    CREATE TRIGGER no_space BEFORE INSERT ON idempotency_keys FOR EACH ROW EXECUTE FUNCTION no_row();
    CREATE EVENT TRIGGER no_space ON ddl_command_start WHEN TAG IN ('CREATE TABLE AS') EXECUTE FUNCTION no_table()`);
  return () => pool.query("DROP FUNCTION no_row, no_table CASCADE");
}

/** The same database as a user who is held to a connection limit, which a superuser is not. */
async function asLimitedUser(db: TestDatabase, limit: number) {
  const url = new URL(db.url);
  [url.username, url.password] = [`${db.name}_user`, randomUUID()];
  await administer(`CREATE ROLE ${url.username} LOGIN PASSWORD '${url.password}' CONNECTION LIMIT ${limit}
    IN ROLE pg_read_all_data, pg_write_all_data`);
  const setLimit = (most: number) => administer(`ALTER ROLE ${url.username} CONNECTION LIMIT ${most}`);
  const limited = openDatabase(url.href);
  const drop = async () => {
    await closeDatabase(limited);
    await db.drop();
  };
  return { ...db, ...limited, url: url.href, drop, setLimit };
}

async function doctor({ url }: TestDatabase, name: string) {
  const { code, stdout } = await runOnceover(["doctor", "--sandbox", "--json"], { env: { DATABASE_URL: url } });
  return { code, ...JSON.parse(stdout).checks.find((check: { name: string }) => check.name === name) };
}

function watch(db: TestDatabase) {
  const lines: { msg: string; reason?: string }[] = [];
  const clock = { now: 0 };
  const log = createLog("info", { write: (line) => lines.push(JSON.parse(line)) });
  return { lines, clock, health: new DatabaseHealth(db, log, () => clock.now) };
}

test("on a full disk requests get 503, and /readyz and doctor fail", async () => {
  const rig = await createRig({ given: { db: await createDatabase() } });
  const freeDisk = await fillDisk(rig.db);
  const endpoint = { url: "https://shop.example/events" };

  expect((await rig.request("POST", "/v1/webhook-endpoints", { body: endpoint })).status).toBe(503);
  expect(await (await rig.book({ key: "k" })).json()).toMatchObject({ status: 503, code: "unavailable" });
  expect((await fetch(`${rig.url}/readyz`)).status).toBe(503);
  expect(await rig.books({ reference: rig.referenceOf("k") })).toEqual(NOTHING);
  expect(await doctor(rig.db, "disk")).toMatchObject({
    code: 1,
    status: "failure",
    detail: expect.stringContaining(NO_SPACE),
  });
  await freeDisk();
  expect((await rig.book({ key: "k" })).status).toBe(201);
});

test("a full disk is logged once with its cause, and is not over until a table can grow", async () => {
  const db = await createDatabase();
  onTestFinished(db.drop);
  const { health, lines, clock } = watch(db);
  expect(await health.check()).toBeNull();
  const freeDisk = await fillDisk(db);
  const data = { id: "", key: "", scope: "", route: "", fingerprint: "", createdAt: new Date() };
  expect(await db.prisma.idempotencyKey.create({ data }).catch((error) => health.explain(error))).toMatchObject({
    code: "53100",
  });

  for (const now of [1, 60_000, 120_000]) {
    clock.now = now;
    expect(await health.check()).toMatchObject({ code: "53100" });
  }
  await freeDisk();
  clock.now += 60_000;
  expect(await health.check()).toBeNull();
  expect(lines).toMatchObject([
    { msg: "the database cannot be written to", reason: "could not extend file •••: No space left on device" },
    { msg: "the database can be written to again" },
  ]);
});

test("a flood of checks makes one probe, which needs disk space", async () => {
  const db = await createDatabase();
  onTestFinished(db.drop);
  const { health } = watch(db);
  const sql = "SELECT temp_files::int AS files FROM pg_stat_database WHERE datname = current_database()";
  const files = async () => (await db.pool.query(sql)).rows[0].files;
  const queries = vi.spyOn(db.hot, "query");
  for (let round = 0; round < 5; round++) await Promise.all(Array.from({ length: 50 }, () => health.check()));

  expect(queries).toHaveBeenCalledTimes(5);
  await expect.poll(files).toBe(1);
});

test("at the connection limit checkouts get 503, and /readyz and doctor fail though open connections work", async () => {
  const db = await asLimitedUser(await createDatabase(), 50);
  const rig = await createRig({ given: { db } });
  const { health, lines, clock } = watch(db);
  expect(await health.check()).toBeNull();
  await db.setLimit(1);

  clock.now += 60_000;
  expect(await health.check()).toMatchObject({ code: "53300" });
  expect(lines).toMatchObject([{ reason: "too many connections for role •••" }]);
  expect(await doctor(db, "connections")).toMatchObject({ code: 1, status: "failure" });
  // With one pool's connections taken, its next query needs a new one, while the other pool still answers.
  const taken = await Promise.all(Array.from({ length: db.pool.idleCount }, () => db.pool.connect()));
  const response = await rig.book({ key: "k" });
  const ready = await fetch(`${rig.url}/readyz`);
  for (const client of taken) client.release();
  expect([response.status, ready.status]).toEqual([503, 503]);

  await db.setLimit(50);
  clock.now += 60_000;
  expect([await health.check(), (await rig.book({ key: "k" })).status]).toEqual([null, 201]);
});

test("doctor fails when it gets one of the last connections", async () => {
  const db = await asLimitedUser(await createDatabase({ empty: true }), 3);
  onTestFinished(db.drop);
  const other = await openSession(db.url);
  const check = await doctor(db, "connections").finally(() => other.end());
  expect(check).toMatchObject({ status: "failure", detail: "2 of 3 are free." });
});

test("the log keeps a cause that follows a quoted name, and nothing else from there on", () => {
  const lines: string[] = [];
  const log = createLog("info", { write: (line) => lines.push(JSON.parse(line).reason) });
  log.error({ reason: 'could not write to file "Zuleika": Disk quota exceeded for Quillfeather' });
  log.error({ reason: 'invalid input "x": Zuleika Quillfeather' });
  expect(lines).toEqual(["could not write to file •••: Disk quota exceeded", "invalid input •••"]);
});
