import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { referenceFor } from "../../lib/engine/keys";
import { openInstallation } from "../../lib/engine/store/installation";
import { buildWith } from "../support/later-build";
import { book, createStack } from "../support/stack";
import { checkPromise, recordTold, type Told } from "./support/checker";

const CLIENTS = 6;
const ORDERS_BETWEEN_STEPS = 8;
const BODIES = [{}, {}, {}, { rateId: "sandbox-lost-response" }, { paymentMethod: "pm_sandbox_lostCapture" }];
/** Longer than a stopping process goes on with an order, and well short of how long it waits for a call. */
const SLOW_BOOKING_MS = 6000;

test("a rolling upgrade under load fails no checkout, and books and charges each order once", async () => {
  const stack = await createStack({ HOTELBEDS_VISIBILITY_MS: "0" });
  const { db, partner, sandbox } = stack;
  let [placed, loading, ended] = [0, true, false];
  onTestFinished(async () => {
    [loading, ended] = [false, true];
    await stack.close();
  });
  const servers = await Promise.all([stack.start(), stack.start()]);
  const installation = await openInstallation(db, "test");
  const referenceOf = (key: string) => referenceFor(installation, partner.id, key);
  const told: Told = new Map();
  // Every table gains a column, which a statement that the older build has prepared with a * would not survive.
  const { rows: tables } = await db.pool.query(`SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public'
    AND to_regclass(tablename) NOT IN (SELECT inhrelid FROM pg_inherits)`);
  const program = buildWith([
    ...tables.map(({ name }) => `ALTER TABLE ${name} ADD COLUMN added int NOT NULL DEFAULT 0`),
    "CREATE TABLE added (id int); CREATE INDEX CONCURRENTLY IF NOT EXISTS orders_added_idx ON orders (added)",
  ]);
  const stopped = new Set<unknown>();
  const failures: number[] = [];

  /** A plain client: it sends the same request, to either server, until it gets a final answer. */
  async function checkOut(key: string, body: object, first: number) {
    for (let attempt = first; !ended; attempt++, await sleep(50)) {
      const server = servers[attempt % 2] as { url: string };
      const status = await book(server, partner.apiKey, { key, body })
        .then((response) => response.text().then(() => response.status))
        .catch(() => 503);
      // Only a server that was told to stop may turn a request away. The slow order's repeats find it under way.
      if (status >= 500 && !(status === 503 && (stopped.has(server) || key === "slow"))) failures.push(status);
      if (status < 500 && status !== 202) return recordTold(told, referenceOf(key), status);
    }
  }
  async function client() {
    for (; loading; await sleep(100)) await checkOut(`order ${++placed}`, BODIES[placed % BODIES.length] ?? {}, placed);
  }
  async function moreOrders() {
    const wanted = told.size + ORDERS_BETWEEN_STEPS;
    await expect.poll(() => told.size).toBeGreaterThanOrEqual(wanted);
  }

  const clients = Array.from({ length: CLIENTS }, client);
  await moreOrders();
  const reference = referenceOf("slow");
  await sandbox.control.setFault({ operation: "book", reference, kind: "delay", ms: SLOW_BOOKING_MS, times: 1 });
  clients.push(checkOut("slow", {}, 0));
  const slow = () => db.prisma.order.findUnique({ where: { reference } });
  await expect.poll(async () => (await slow())?.state).toMatch(/payment_authorised|confirmed/);
  for (const [index, server] of servers.entries()) {
    stopped.add(server);
    const { code, stderr } = await server.stop();
    expect([code, stderr.match(/.*"level":50.*/g)]).toEqual([0, null]);
    servers[index] = await stack.start({ program });
    await moreOrders();
  }
  loading = false;
  await Promise.all(clients);

  expect(failures).toEqual([]);
  expect(servers[0].stderr()).toContain(`Migration ${tables.length + 1} of ${tables.length + 1}`);
  const orders = placed + 1;
  const books = await sandbox.control.books();
  expect([...told.values()].flat()).toEqual(Array(orders).fill(201));
  expect(books.totals).toMatchObject({ bookings: orders, liveBookings: orders, captures: orders, liveHolds: 0 });
  expect(await checkPromise(db, books, told)).toEqual([]);
  const calls = await db.prisma.call.findMany({ where: { orderId: (await slow())?.id, step: "book" } });
  expect(calls.map(({ outcome }) => outcome)).toContain("succeeded");
});
