import { randomUUID } from "node:crypto";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { gapsOf, restoreVerdict } from "../../../components/restores/wording";
import { callHandler } from "../../../lib/features/feature";
import { addPartner } from "../../../lib/features/partners/partners";
import { raiseAlerts } from "../../../lib/features/queue/alerts";
import { reconciliationJobs } from "../../../lib/features/reconciliation/jobs";
import { closeRestore } from "../../../lib/features/restores/actions";
import { followUpRestores } from "../../../lib/features/restores/follow-up";
import { openRestores } from "../../../lib/features/restores/queries";
import { describeRestore } from "../../../lib/features/restores/views";
import { EVENT_TYPES } from "../../../lib/orders/event-types";
import { declareRestore } from "../../../lib/platform/database/continuity";
import { backUpEmpty } from "../../support/lose-orders";
import { startReceiver } from "../../support/receiver";
import { createRig, HOUR, OLIVE, PAID_ONCE, type Rig } from "../../support/rig";

const log = pino({ level: "silent" });

function deskOf(rig: Rig) {
  const { db, engine } = rig;
  const context = { db, engine, log };
  return {
    noticed: () => expect.poll(async () => (await db.prisma.installation.findFirst())?.restoredAt).toBeTruthy(),
    /** What two workers would do by now. */
    async work() {
      await Promise.all([followUpRestores(context), followUpRestores(context)]);
      const { compare_with_list } = reconciliationJobs(context).tasks;
      const queued = await db.prisma.reconciliationRun.findMany({ where: { status: "queued" } });
      await Promise.all(queued.map(({ id }) => compare_with_list?.({ id }, {} as never)));
      await followUpRestores(context);
    },
    page: async () => ({
      ...(await describeRestore(context, await db.prisma.restore.findFirstOrThrow())),
      mayAct: true,
    }),
    close: (id: string, missing: number) =>
      callHandler(context as never, closeRestore as never, OLIVE, {
        key: randomUUID(),
        id,
        missing,
        reason: "Told them",
      }),
    async history() {
      const where = { stream: "system", kind: { startsWith: "restore_" } };
      return (await db.prisma.historyEntry.findMany({ where, orderBy: { seq: "asc" } })).map(({ kind }) => kind);
    },
  };
}

test("a restore alerts, lists what providers hold with no order, and stays open until a person closes it", async () => {
  const rig = await createRig();
  const desk = deskOf(rig);
  const restore = await backUpEmpty(rig.db);
  const paid = await rig.place({}, "paid");
  const held = await rig.place({ rateId: "sandbox-supplier-error" }, "held");
  await restore();
  await desk.noticed();
  const { id } = await desk.page();
  expect(await desk.close(id, 9)).toMatchObject({ ok: false, message: expect.stringContaining("still being read") });

  await desk.work();
  const page = await desk.page();
  expect(page.records.map(({ reference, kind, status }) => `${reference} ${kind} ${status}`).sort()).toEqual(
    [`${paid.reference} booking missing`, `${paid.reference} charge missing`, `${held.reference} hold missing`].sort(),
  );
  expect(restoreVerdict(page)).toBe("3 records at providers have no order. Not every provider could be checked.");
  expect(gapsOf(page)).toContainEqual(expect.stringContaining("Adyen has no list"));
  expect(page.nextComparisonAt).toBeGreaterThan(rig.engine.now());
  for (const _ of [1, 2]) await raiseAlerts(rig, "https://desk.example");
  const { rows: sent } = await rig.db.pool.query(
    "SELECT payload ->> 'text' AS text FROM graphile_worker._private_jobs WHERE payload ->> 'text' IS NOT NULL",
  );
  expect(sent).toEqual([{ text: expect.stringMatching(`^Database restore: .*https://desk.example/restores/${id}`) }]);

  const again = await rig.place({}, "paid");
  expect([again.state, await rig.books(again)]).toEqual(["confirmed", PAID_ONCE]);
  expect((await desk.page()).records.map(({ status, orderId }) => [status, orderId])).toEqual([
    ["missing", null],
    ["recreated", again.id],
    ["recreated", again.id],
  ]);

  expect(await desk.close(id, 0)).toMatchObject({ ok: false, message: expect.stringContaining("More records") });
  expect(await openRestores(rig.db)).toHaveLength(1);
  expect(await desk.close(id, 1)).toMatchObject({ ok: true });
  expect([await openRestores(rig.db), await desk.history()]).toEqual([[], ["restore_noticed", "restore_closed"]]);
  expect(rig.engine.contextOf(again).restoredAt).toBeGreaterThan(0);
});

test("a crash that lost nothing is checked twice, and is no incident", async () => {
  const rig = await createRig();
  const desk = deskOf(rig);
  const order = await rig.place();
  await rig.db.pool.query("DELETE FROM continuity");
  await desk.noticed();
  await desk.work();
  expect(restoreVerdict(await desk.page())).toMatch(/^The lists that were read show no lost order so far/);
  await rig.pass(order, 2 * HOUR);
  await desk.work();
  const { sign, dispelled, runIds } = await rig.db.prisma.restore.findFirstOrThrow();
  expect([sign, dispelled, runIds.length, await desk.history()]).toEqual([
    "doubt",
    true,
    2 * (await desk.page()).runs.length,
    [],
  ]);
});

test("a loss between two heartbeats becomes an incident on the providers' word", async () => {
  const rig = await createRig();
  const desk = deskOf(rig);
  const restore = await backUpEmpty(rig.db);
  await rig.place();
  await restore({ heartbeats: false });
  await desk.noticed();
  expect(await openRestores(rig.db)).toEqual([]);
  await desk.work();
  await followUpRestores({ ...rig, log });
  expect([await openRestores(rig.db), await desk.history()]).toMatchObject([
    [{ sign: "providers" }],
    ["restore_noticed"],
  ]);
});

test("a crash and the failover after it are one incident", async () => {
  const rig = await createRig();
  const desk = deskOf(rig);
  const restore = await backUpEmpty(rig.db);
  await rig.place();
  await restore();
  await desk.noticed();
  const { keptUntil } = await rig.db.prisma.restore.findFirstOrThrow();
  const times = { noticedAt: keptUntil, keptUntil, compareAt: keptUntil };
  await rig.db.prisma.restore.create({ data: { id: "rst_0", sign: "doubt", ...times } });
  await desk.work();
  expect(await openRestores(rig.db)).toMatchObject([{ sign: "behind" }]);
});

test("the comparison reaches back to a backup that is older than a week", async () => {
  const rig = await createRig();
  const restore = await backUpEmpty(rig.db);
  const since = new Date(rig.engine.now());
  await rig.pass(await rig.place(), 10 * 24 * HOUR);
  await restore({ heartbeats: false });
  await declareRestore(rig.db, since);
  await deskOf(rig).work();
  expect(await deskOf(rig).page()).toMatchObject({ sign: "declared", missing: 2 });
});

test.each([
  ["Stripe", {}],
  ["the supplier alone", { settlement: "hotel", paymentMethod: undefined, rateId: "sandbox-pay-at-hotel" }],
])(
  "a partner hears that a lost booking is made again, by the word of %s, and its old id can be read",
  async (_, more) => {
    const rig = await createRig({ webhooks: true });
    const [current, older] = await Promise.all([startReceiver(), startReceiver()]);
    onTestFinished(() => void [current.close(), older.close()]);
    const events = EVENT_TYPES.filter((type) => type !== "booking.recreated");
    await rig.request("POST", "/v1/webhook-endpoints", { body: { url: current.url } });
    await rig.request("POST", "/v1/webhook-endpoints", { body: { url: older.url, events } });
    const stranger = await addPartner(rig.db, { name: "Stranger" });
    const restore = await backUpEmpty(rig.db);
    const body = { ...more, clientReference: "basket-7" };
    const lost = await rig.place(body, "key-7");
    await expect.poll(() => [current.types(), older.types()].flat()).toHaveLength(2);
    await restore();
    await deskOf(rig).noticed();
    expect((await rig.request("GET", `/v1/bookings/${lost.id}`)).status).toBe(404);

    const again = await rig.place(body, "key-7");
    await rig.place(body, "a-new-key");
    await expect
      .poll(() => [current.types().includes("booking.recreated"), older.types().length > 1])
      .toEqual([true, true]);
    const told = await rig.db.prisma.webhookDelivery.findMany({ where: { type: "booking.recreated" } });
    expect(told.map(({ orderId }) => orderId)).toEqual([again.id]);
    expect(current.received.find(({ event }) => event.type === "booking.recreated")?.event.data).toMatchObject({
      id: again.id,
      reference: lost.reference,
      clientReference: "basket-7",
      idempotencyKey: "key-7",
    });
    for (const { event } of older.received) expect(event.data).not.toHaveProperty("idempotencyKey");

    expect(again.id).not.toBe(lost.id);
    expect(await (await rig.request("GET", `/v1/bookings/${lost.id}`)).json()).toMatchObject({ id: again.id });
    const headers = { authorization: `Bearer ${stranger.apiKey}` };
    expect((await rig.request("GET", `/v1/bookings/${lost.id}`, { headers })).status).toBe(404);
    expect((await rig.request("POST", `/v1/hotels/bookings/${lost.id}/cancel`, { body: {} })).status).toBe(404);
    expect((await rig.books(again)).liveBookings).toBe(1);
  },
);
