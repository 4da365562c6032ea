import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { referenceFor } from "../../lib/engine/keys";
import { openInstallation } from "../../lib/engine/store/installation";
import { addPartner } from "../../lib/features/partners/partners";
import { openRestores } from "../../lib/features/restores/queries";
import { RESTING_STATES } from "../../lib/orders/states";
import { closeDatabase, openDatabase } from "../../lib/platform/database/database";
import { startSandbox } from "../../lib/sandbox/index";
import { startOnceover } from "../support/onceover";
import { book, settingsFor } from "../support/stack";
import { checkPromise, recordTold, type Told } from "./support/checker";
import { ownPostgres } from "./support/own-postgres";
import { LONG, report, TIME_LIMIT_MS } from "./support/scale";

const SERVERS = LONG ? 3 : 2;
const CLIENTS = LONG ? 48 : 12;
const ORDERS_BETWEEN_FAULTS = LONG ? 600 : 20;
const ROUNDS = LONG ? 4 : 1;
const BODIES = [
  {},
  {},
  {},
  {},
  {},
  { rateId: "sandbox-lost-response" },
  { rateId: "sandbox-sold-out-at-booking" },
  { paymentMethod: "pm_sandbox_lostCapture" },
  { paymentMethod: "pm_card_visa_chargeDeclined" },
];

test(
  "servers under load keep the promise through kills, pauses, a database crash, a read-only spell and a restore",
  async () => {
    const [postgres, sandbox] = await Promise.all([ownPostgres(), startSandbox({})]);
    const { control } = sandbox;
    // The lease and the sweep are at their defaults. A shorter time limit only ends the run sooner.
    const env = { ...settingsFor(postgres.url, sandbox), HOTELBEDS_TIMEOUT_MS: "4000", HOTELBEDS_VISIBILITY_MS: "0" };
    const servers = await Promise.all(Array.from({ length: SERVERS }, () => startOnceover({ env })));
    const db = openDatabase(postgres.url);
    let ended = false;
    onTestFinished(async () => {
      ended = true;
      await Promise.all([...servers.map((server) => server.kill()), closeDatabase(db), sandbox.close()]);
      await postgres.close();
    });
    const [partner, installation] = [await addPartner(db, { name: "Storefront" }), await openInstallation(db, "test")];
    const referenceOf = (index: number) => referenceFor(installation, partner.id, `order ${index}`);
    const told: Told = new Map();
    const takeoversMs: number[] = [];

    /** A plain client: it sends the same request, to any server, until it gets a final answer. */
    async function checkOut(index: number) {
      for (let attempt = index; !ended; attempt++, await sleep(100)) {
        const server = servers[attempt % SERVERS] as { url: string };
        const request = { key: `order ${index}`, body: BODIES[index % BODIES.length], headers: { prefer: "wait=3" } };
        const status = await book(server, partner.apiKey, request).then(
          async (response) => (await response.text()) && response.status,
          () => 503,
        );
        if (status && status !== 202 && status < 500) return recordTold(told, referenceOf(index), status);
      }
    }

    let [placed, wanted] = [0, 0];
    /** Lets a fault strike while clients are placing the next orders, and waits until all of those are answered. */
    async function underLoad(fault: () => Promise<unknown>) {
      const halfway = placed + ORDERS_BETWEEN_FAULTS / 2;
      wanted = placed + ORDERS_BETWEEN_FAULTS;
      const client = async () => {
        while (placed < wanted) await checkOut(placed++);
      };
      const clients = Promise.all(Array.from({ length: CLIENTS }, client));
      await expect.poll(() => placed >= halfway && told.size > 0, { interval: 5, timeout: TIME_LIMIT_MS }).toBe(true);
      await fault();
      await clients;
    }

    async function kill(which: number) {
      const doomed = servers[which] as (typeof servers)[number];
      const [key, reference] = [`order ${-1 - takeoversMs.length}`, referenceOf(-1 - takeoversMs.length)];
      await control.setFault({ operation: "capture", reference, kind: "hang_after", times: 1 });
      await book(doomed, partner.apiKey, { key, headers: { prefer: "respond-async" } });
      await control.waitForHeld({ reference });
      await doomed.kill();
      const killedAt = Date.now();
      const order = () => db.prisma.order.findUniqueOrThrow({ where: { reference } });
      await expect.poll(async () => (await order()).state).toBe("confirmed");
      takeoversMs.push((await order()).changedAt.getTime() - killedAt);
      servers[which] = await startOnceover({ env });
    }

    async function pausePastTheLease(which: number) {
      const { pid } = servers[which] as { pid: number };
      process.kill(pid, "SIGSTOP");
      await sleep(4500);
      process.kill(pid, "SIGCONT");
    }

    async function readOnlySpell() {
      await postgres.setReadOnly("on");
      await sleep(2000);
      await postgres.setReadOnly("off");
    }

    for (let round = 0; round < ROUNDS; round++) {
      await underLoad(() => kill(round % SERVERS));
      await underLoad(() => pausePastTheLease((round + 1) % SERVERS));
      await underLoad(readOnlySpell);
      await underLoad(postgres.crash);
    }

    const incidents = async () => (await openRestores(db)).map(({ sign }) => sign);
    // Connections that the crash broke are replaced first.
    await expect.poll(() => incidents().catch(String)).toEqual([]);
    const beforeBackup = placed;
    await underLoad(postgres.backUp);
    await underLoad(postgres.restore);
    // The restore has lost answers that were given, so every client since the backup asks again.
    await expect.poll(() => db.prisma.order.count().catch(() => Infinity)).toBeLessThan(placed);
    const lost = Array.from({ length: placed - beforeBackup }, (_, offset) => beforeBackup + offset);
    const confirmedBefore = lost.filter((index) => told.get(referenceOf(index))?.[0] === 201);
    for (const index of lost) told.delete(referenceOf(index));
    const retrier = async () => {
      for (let index = lost.pop(); index !== undefined; index = lost.pop()) await checkOut(index);
    };
    await Promise.all(Array.from({ length: CLIENTS }, retrier));

    const unfinished = () => db.prisma.order.count({ where: { state: { notIn: [...RESTING_STATES] } } }).catch(String);
    await expect.poll(unfinished).toBe(0);
    expect(await incidents()).toEqual(["behind"]);
    expect(await checkPromise(db, await control.books(), told)).toEqual([]);
    expect(confirmedBefore.filter((index) => told.get(referenceOf(index))?.[0] !== 201)).toEqual([]);
    expect([told.size, await db.prisma.case.count({ where: { closedAt: null } })]).toEqual([placed, 0]);
    report(`real processes: ${placed} orders on ${SERVERS} servers; takeovers took ${takeoversMs.join(", ")} ms`);
  },
  TIME_LIMIT_MS,
);
