import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { hasResigned, isAlive, LEASE_MS, Lease, lapsedProcesses } from "../../../lib/engine/lease";
import { closeDatabase, openDatabase, POOL_SIZE } from "../../../lib/platform/database/database";
import { fileDatabase } from "../../support/file-database";

const db = await fileDatabase();
const log = pino({ enabled: false });

/** A process with connections of its own, which beats only when it is told to. */
async function join() {
  const own = openDatabase(db.url);
  const lease = new Lease(own, log);
  await lease.renew();
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= closeDatabase(own));
  onTestFinished(async () => {
    await close();
    await db.prisma.process.deleteMany();
  });
  const silence = (ms: number) =>
    db.pool.query("UPDATE processes SET beat_at = now() - $2 * interval '1 ms' WHERE id = $1", [lease.processId, ms]);
  return { own, lease, id: lease.processId, close, silence };
}

test("a process with no connection left loses its orders well before one that is slow, or has lost only one", async () => {
  const { own, id, close, silence } = await join();
  const isAliveAfter = (ms: number) => silence(ms).then(() => isAlive(db, id));
  expect([await isAliveAfter(1500), await isAliveAfter(LEASE_MS + 1)]).toEqual([true, false]);

  const { rows } = await own.hot.query("SELECT pg_backend_pid() AS pid");
  await db.pool.query("SELECT pg_terminate_backend($1, 10000)", [rows[0].pid]);
  expect(await isAliveAfter(1500)).toBe(true);

  await close();
  await expect.poll(() => isAliveAfter(1300)).toBe(false);
  expect(await isAliveAfter(0)).toBe(true);
});

test("the first process back after an outage gives the others time to connect again", async () => {
  const [first, other] = [await join(), await join()];
  const comeBack = await db.goAway();
  await expect(first.lease.renew()).rejects.toThrow();
  await comeBack();
  await other.silence(60_000);
  const lapsed = async () => (await lapsedProcesses(db, first.lease)).map(({ id }) => id);

  await first.lease.renew();
  expect(await lapsed()).toEqual([]);
  for (let beats = 1; beats < 6; beats++) await first.lease.renew();
  expect(await lapsed()).toEqual([other.id]);
  await first.silence(2000);
  expect(await lapsed()).toEqual([]);
});

test("reports that take every connection of theirs do not hold up the heartbeat", async () => {
  const { own, lease } = await join();
  const taken = await Promise.all(Array.from({ length: POOL_SIZE }, () => own.pool.connect()));
  const renewed = lease.renew().finally(() => taken.map((client) => client.release()));
  await expect(renewed).resolves.toBeUndefined();
});

test("a process that was told to stop is told from one that fell silent", async () => {
  const [stopped, silent] = [await join(), await join()];
  await stopped.lease.take();
  await Promise.all([stopped.lease.giveUp(), silent.silence(60_000)]);
  expect([await hasResigned(db, stopped.id), await hasResigned(db, silent.id)]).toEqual([true, false]);
});
