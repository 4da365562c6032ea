import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { openInstallation } from "../../../lib/engine/store/installation";
import type { Check } from "../../../lib/platform/check";
import { freePort } from "../../../lib/platform/http/ports";
import { startSandbox } from "../../../lib/sandbox/index";
import { administer, createDatabase } from "../../support/database";
import { temporaryFolder } from "../../support/folders";
import { type CommandOptions, runOnceover, startOnceover } from "../../support/onceover";
import { createStack, settingsFor } from "../../support/stack";

/** The checks by name. The exit code must agree with them, and whatever is not right must say what to do. */
async function doctor(options: CommandOptions, ...args: string[]) {
  const { code, stdout, stderr } = await runOnceover(["doctor", "--json", ...args], options);
  const { ok, checks }: { ok: boolean; checks: Check[] } = JSON.parse(stdout);
  expect(ok).toBe(checks.every(({ status }) => status !== "failure"));
  expect({ code, stderr }).toEqual(ok ? { code: 0, stderr: "" } : { code: 1, stderr: expect.stringMatching(/^.+\n$/) });
  for (const { status, remedy } of checks) expect(Boolean(remedy)).toBe(status !== "ok");
  for (const [name, value] of Object.entries(options.env ?? {})) {
    if (value && /SECRET|KEY|DATABASE/.test(name)) expect(stdout + stderr).not.toContain(value);
  }
  return Object.fromEntries(checks.map((check) => [check.name, check]));
}

const saying = (status: Check["status"], words: string) => ({ status, detail: expect.stringContaining(words) });

test("a sound installation passes with the providers' books left empty, until its key may not read disputes", async () => {
  const sandbox = await startSandbox({});
  onTestFinished(sandbox.close);
  const options = { cwd: temporaryFolder(), env: { ...settingsFor("", sandbox), HOTELBEDS_VISIBILITY_MS: "60000" } };
  const server = await startOnceover(options);
  onTestFinished(async () => void (await server.stop()));
  const checks = Object.values(await doctor(options));
  expect(checks.filter(({ status }) => status !== "ok")).toMatchObject([{ name: "admins", status: "warning" }]);
  expect(checks.map(({ name }) => name)).toEqual(expect.arrayContaining(["workers", "stripe", "hotelbeds"]));
  expect(await sandbox.control.books()).toMatchObject({ bookings: [], payments: [] });

  await sandbox.control.setFault({ operation: "find_disputes", kind: "refuse" });
  expect(await doctor(options)).toMatchObject({
    stripe: { status: "ok" },
    "stripe disputes": { ...saying("failure", "403"), remedy: expect.stringContaining("read access to Disputes") },
  });
});

test("it creates no data folder and migrates no database", async () => {
  const cwd = temporaryFolder();
  const { code, stdout } = await runOnceover(["doctor"], { cwd });
  expect(code).toBe(1);
  expect(stdout).toMatch(/^failure +database +No private PostgreSQL .+\n +Run: onceover start$/m);

  const db = await createDatabase({ empty: true });
  onTestFinished(db.drop);
  const { migrations } = await doctor({ cwd, env: { DATABASE_URL: db.url } }, "--sandbox");
  expect(migrations).toMatchObject(saying("failure", "empty"));
  expect((await db.pool.query("SELECT FROM pg_stat_user_tables")).rowCount).toBe(0);
  expect(readdirSync(cwd)).toEqual([]);
});

test("a bad setting is named", async () => {
  expect(await doctor({ env: { PORT: "http" } })).toMatchObject({ settings: saying("failure", "PORT must be") });
});

test("one run reports everything that would bite in production", async () => {
  const stack = await createStack();
  onTestFinished(stack.close);
  await openInstallation(stack.db, "live");
  await stack.db.prisma.installation.updateMany({ data: { restoredAt: new Date() } });
  await administer(`ALTER DATABASE ${stack.db.name} SET default_transaction_read_only = on`);
  const env = {
    ...stack.env,
    STRIPE_SECRET_KEY: "sk_test_revoked",
    STRIPE_WEBHOOK_SECRET: "",
    SUPPLIER_BEDS_BASE_URL: `http://127.0.0.1:${await freePort()}`,
    SUPPLIER_BEDS_API_KEY: "key-of-beds",
    NODE_OPTIONS: "--import=data:text/javascript,Date.now=(now=>()=>now()+180000)(Date.now)",
  };
  expect(await doctor({ env })).toMatchObject({
    database: saying("failure", "read-only"),
    // As it is for every test's database.
    durability: saying("failure", "fsync is off"),
    clock: saying("failure", "ahead of the database"),
    workers: saying("failure", "None is running"),
    mode: saying("failure", "live installation"),
    restore: saying("warning", "restore"),
    stripe: { ...saying("failure", "401"), remedy: expect.stringContaining("credentials in the STRIPE_") },
    "stripe events": saying("warning", "not set"),
    hotelbeds: { status: "ok" },
    "hotelbeds window": { status: "warning", remedy: expect.stringContaining("set HOTELBEDS_VISIBILITY_MS") },
    beds: { status: "failure", remedy: expect.stringContaining("SUPPLIER_BEDS_") },
  });
});

test("it tells a database that is behind this build from one that is ahead, which start refuses", async () => {
  const db = await createDatabase();
  onTestFinished(db.drop);
  const options = { env: { DATABASE_URL: db.url } };
  const newest = "migration_name = (SELECT max(migration_name) FROM _prisma_migrations)";
  await db.pool.query(`UPDATE _prisma_migrations SET finished_at = NULL WHERE migration_name IN
    (SELECT migration_name FROM _prisma_migrations ORDER BY 1 DESC LIMIT 3)`);
  expect((await doctor(options, "--sandbox")).migrations).toMatchObject({
    status: "failure",
    detail: expect.stringMatching(/^Not yet applied: \w+ and 2 more\. /),
  });

  await db.pool.query("UPDATE _prisma_migrations SET finished_at = now()");
  await db.pool.query(`UPDATE _prisma_migrations SET migration_name = 'z', logs = NULL WHERE ${newest}`);
  expect((await doctor(options, "--sandbox")).migrations).toMatchObject(saying("failure", "newer than this build"));
  await expect(startOnceover({ ...options, args: ["--sandbox"] })).rejects.toThrow("newer than this build");
});
