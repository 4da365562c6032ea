import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { readClock } from "../../../lib/engine/clock";
import { noteScheduleRan, openSchedule, scheduleAgeSeconds } from "../../../lib/engine/schedule";
import { openInstallation } from "../../../lib/engine/store/installation";
import { temporaryFolder } from "../../support/folders";
import { runOnceover } from "../../support/onceover";
import { HOUR, MINUTE, PAID_ONCE } from "../../support/rig";
import { book, createStack } from "../../support/stack";

const TOKEN = "a-token-for-the-metrics-of-this-test";
const stack = await createStack({ ONCEOVER_METRICS_TOKEN: TOKEN });
afterAll(() => stack.close());
const { db, partner } = stack;
const { control } = stack.sandbox;

/** Settings under which a process's clock is an hour fast, and each SIGUSR2 puts it right or wrong again. */
function anHourFast() {
  const file = join(temporaryFolder(), "clock.cjs");
  writeFileSync(
    file,
    `const Real = Date;
    let ahead = ${HOUR};
    process.on("SIGUSR2", () => { ahead = ${HOUR} - ahead; });
    const now = () => Real.now() + ahead;
    globalThis.Date = new Proxy(Real, {
      construct: (_, given) => (given.length > 0 ? new Real(...given) : new Real(now())),
      get: (_, name) => (name === "now" ? now : Real[name]),
    });`,
  );
  return { NODE_OPTIONS: `--require ${file}` };
}

test.each([HOUR, -HOUR])("from the instant of a jump of %i ms, nothing is sent or scheduled", async (jumpMs) => {
  const clock = await readClock(db.pool);
  const [everyMinute] = await openSchedule(db, ["* * * * * anything"], clock.watch());
  const isQueued = () => everyMinute?.match({ min: 1, hour: 1, date: 1, month: 1, dow: 1 });
  expect([clock.problem, clock.isSure, isQueued()]).toEqual([null, true, true]);

  const before = clock.now();
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(Date.now() + jumpMs);
  expect([clock.problem, clock.isSure, isQueued()]).toEqual([expect.stringContaining("database's"), false, false]);
  expect(Math.abs(clock.now() - before)).toBeLessThan(MINUTE);

  // It could as well have been a short suspension, after which an intent is stale.
  vi.setSystemTime(before + 20_000);
  expect([clock.problem, clock.isSure]).toEqual([null, false]);
});

test("a schedule that was left in the future is brought back, and its age is the time since it ran", async () => {
  const known = "graphile_worker._private_known_crontabs";
  await db.pool.query(`INSERT INTO ${known} VALUES ('ahead', now(), now() + interval '1 hour')`);
  await openSchedule(db, [], () => true);
  expect((await db.pool.query(`DELETE FROM ${known} WHERE last_execution <= now()`)).rowCount).toBe(1);

  await openInstallation(db, "test");
  await db.pool.query("UPDATE installation SET schedule_ran_at = now() - interval '1 hour'");
  expect(await scheduleAgeSeconds(db)).toBeGreaterThan(3599);
  await noteScheduleRan(db);
  expect(await scheduleAgeSeconds(db)).toBeLessThan(60);
});

test("a process takes no work while its clock is wrong, at its start or later, and says why", async () => {
  const env = anHourFast();
  const server = await stack.start({ env });
  const get = (path: string) => fetch(server.url + path, { headers: { authorization: `Bearer ${TOKEN}` } });
  const workers = () => db.prisma.process.count({ where: { workerPool: { not: null } } });
  const AHEAD = expect.stringMatching(/clock is .* ahead of the database's/);

  const refused = await book(server, partner.apiKey);
  expect([refused.status, await refused.json()]).toMatchObject([503, { code: "unavailable", detail: AHEAD }]);
  expect([(await get("/readyz")).status, (await get("/healthz")).status, await workers()]).toEqual([503, 200, 0]);
  const metrics = await (await get("/metrics")).text();
  expect(metrics).toMatch(/^onceover_clock_offset_seconds (3599|3600)\b/m);
  for (const gauge of ["schedule_age_seconds ", "unfinished_holds 0", 'calls_in_flight{provider="stripe"} 0'])
    expect(metrics).toContain(`\nonceover_${gauge}`);
  const [doctor, command] = await Promise.all([
    runOnceover(["doctor", "--json"], { env: stack.env }),
    runOnceover(["partner", "add", "Late"], { env: { ...stack.env, ...env } }),
  ]);
  expect(JSON.parse(doctor.stdout).checks).toContainEqual(
    expect.objectContaining({ status: "failure", detail: AHEAD }),
  );
  expect([command.code, command.stderr]).toEqual([1, AHEAD]);

  process.kill(server.pid, "SIGUSR2");
  await expect.poll(workers).toBe(1);
  await control.setFault({ operation: "authorise", kind: "hang_after", times: 1 });
  const { id, reference } = await (await book(server, partner.apiKey, { headers: { prefer: "respond-async" } })).json();
  await control.waitForHeld({ reference });
  process.kill(server.pid, "SIGUSR2");
  await expect.poll(workers).toBe(0);
  await control.releaseHeld();
  const order = () => db.prisma.order.findUniqueOrThrow({ where: { id } });
  await expect.poll(order).toMatchObject({ state: "payment_authorised", owner: null });
  expect(await control.requests({ operation: "book" })).toEqual([]);

  process.kill(server.pid, "SIGUSR2");
  await expect.poll(order).toMatchObject({ state: "confirmed" });
  expect((await control.books(reference)).totals).toMatchObject(PAID_ONCE);
  expect(await db.prisma.historyEntry.count({ where: { at: { gt: new Date(Date.now() + MINUTE) } } })).toBe(0);
});
