import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { createHttpSupplier } from "../../../lib/connectors/http/index";
import { MOST_AT_ONCE } from "../../../lib/engine/admission";
import { createEngine } from "../../../lib/engine/engine";
import { readPartnerBody } from "../../../lib/engine/keys";
import { ORDERS_TO_TRIP } from "../../../lib/engine/traffic/silence";
import { ListReader } from "../../../lib/features/list-reader";
import { providerStatuses } from "../../../lib/features/providers/status";
import { serveLoopback } from "../../support/loopback";
import { createRig, HOUR, MINUTE, NOTHING, OLIVE, PAID_ONCE, type Rig, SECOND } from "../../support/rig";
import { byAdyen } from "../connectors/adyen-support";

const ASYNC = { prefer: "respond-async" };
const NO_ORDER = { id: "ord_none" };

const many = <Result>(count: number, work: (index: number) => Promise<Result>) =>
  Promise.all(Array.from({ length: count }, (_, index) => work(index)));
const applying = (reference: string, supplier = "hotelbeds") => ({
  reference,
  partnerId: "",
  supplier,
  payments: "stripe",
});
const totals = async ({ control }: Rig) => (await control.books(undefined, 1)).totals;
const statusOf = async (rig: Rig, name: string, engine = rig.engine) =>
  (await providerStatuses({ db: rig.db, engine }, OLIVE)).find((one) => one.name === name);

/** Another process on the same database and providers. */
async function secondEngine({ db, engine: { providers, installation, now } }: Rig) {
  const engine = createEngine({ db, providers, installation, now, log: pino({ level: "silent" }) });
  await engine.start({ worker: false });
  onTestFinished(() => engine.stop());
  return engine;
}

async function refusal(response: Response) {
  const { code, detail } = await response.json();
  return [response.status, code, Number(response.headers.get("retry-after")) > 0, detail];
}

test("two processes together keep to the limit, and orders that wait for a turn are not rechecked", async () => {
  const rig = await createRig({ limits: { stripe: { perSecond: 20 } } });
  const other = await secondEngine(rig);
  const { terms } = await rig.place();
  const partner = { type: "partner", id: rig.partner.id, name: "Storefront" } as const;
  const body = readPartnerBody(Buffer.from("{}"));
  await many(30, (index) =>
    (index % 6 ? rig.engine : other).checkout(partner, { key: `k${index}`, body, waitMs: 20_000 }, async () => ({
      terms,
      metadata: {},
    })),
  );

  expect(await totals(rig)).toMatchObject({ bookings: 31, captures: 31, liveHolds: 0 });
  const creations = (await rig.control.requests({ operation: "create_payment" })).map(({ at }) => at);
  // No turn is ever early, so this holds however slow the machine is.
  const startedAt = Number((await rig.db.prisma.order.findFirst({ orderBy: { createdAt: "asc" } }))?.createdAt);
  expect(Math.max(...creations) - startedAt).toBeGreaterThan(30 * 50);
  expect(await rig.control.requests({ provider: "hotelbeds" })).toHaveLength(2 * 31);
  expect(await rig.db.prisma.case.count()).toBe(0);
  expect(await statusOf(rig, "stripe", other)).toMatchObject({ recent: { calls: 93, answered: 93 } });
});

test("a throttled capture opens no case and asks the supplier nothing, however often it is throttled", async () => {
  const rig = await createRig();
  await rig.control.setFault({ operation: "capture", kind: "throttle", times: 5 });
  const order = await rig.pass(await rig.place(), 55 * SECOND, 11);

  expect([await rig.books(order), await rig.db.prisma.case.count()]).toEqual([PAID_ONCE, 0]);
  expect(await rig.control.requests({ provider: "hotelbeds" })).toHaveLength(2);
});

test("a burst at an unknown limit is stopped by its first 429s, and the other process learns the limit too", async () => {
  const rig = await createRig();
  await rig.control.setFault({ provider: "stripe", kind: "rate_limit", limit: 5 });
  await many(40, () => rig.book({ headers: ASYNC }));
  await expect.poll(async () => (await statusOf(rig, "stripe"))?.traffic.learntPerSecond).toBeTruthy();

  const { traffic } = (await statusOf(rig, "stripe", await secondEngine(rig))) ?? {};
  expect(traffic?.learntPerSecond).toBeLessThanOrEqual(10);
  const throttled = (await rig.control.requests()).filter(({ status }) => status === 429);
  expect(throttled.length).toBeLessThan(30);
});

test("when the wait would be too long, a checkout is refused with nothing stored or held", async () => {
  const stopped = Date.now();
  const rig = await createRig({ limits: { stripe: { perSecond: 1 } }, given: { clock: () => stopped } });
  await many(44, async (index) => rig.engine.traffic.accept(applying(`R${index}`)));

  expect(await refusal(await rig.book({ key: "k" }))).toEqual([
    503,
    "unavailable",
    true,
    expect.stringMatching(/turn/),
  ]);
  expect([await rig.control.requests(), await rig.db.prisma.idempotencyKey.count()]).toEqual([[], 0]);
  expect((await rig.book({ body: byAdyen() })).status).toBe(201);
  await rig.pass(NO_ORDER, MINUTE);
  expect(await rig.books(await rig.place({}, "k"))).toEqual(PAID_ONCE);
});

test("copies of one request, and checkouts that the other provider turns away, use up none of a quota", async () => {
  const stopped = Date.now();
  const limits = { stripe: { perSecond: 1 }, hotelbeds: { perDay: 200 } };
  const { traffic } = (await createRig({ limits, given: { clock: () => stopped } })).engine;
  await many(100, async () => traffic.accept(applying("SAME")));
  await many(70, async (index) => traffic.accept(applying(`R${index}`))?.catch(() => {}));

  await many(30, async (index) => traffic.accept({ ...applying(`S${index}`), payments: "adyen" }));
});

test("an order that waits for its turn has no call pending, so a crash leaves nothing unknown", async () => {
  let stopped: number | null = Date.now();
  const clock = () => stopped ?? Date.now();
  const rig = await createRig({ limits: { hotelbeds: { perSecond: 4 } }, given: { clock } });
  const ids = await many(4, async () => (await (await rig.book({ headers: ASYNC })).json()).id as string);
  const waiting = async () =>
    (await Promise.all(ids.map(rig.order))).filter(({ progress }) => progress.throttled && !progress.pendingCall);
  await expect.poll(waiting).toHaveLength(1);

  expect((await waiting())[0]).toMatchObject({ progress: { task: { failedAttempts: 0, unknownOutcome: null } } });
  expect(await rig.books((await waiting())[0])).toEqual(NOTHING);
  stopped = null;
  await expect.poll(() => totals(rig), { timeout: 10_000 }).toMatchObject({ bookings: 4, captures: 4 });
});

test("a day of look-ups for one unknown booking leaves most of a small quota, and the last of it is kept for finishing", async () => {
  const rig = await createRig({ limits: { hotelbeds: { perDay: 50 } } });
  await rig.control.setFault({ provider: "hotelbeds", kind: "quota", limit: 50 });
  let order = await rig.place({ rateId: "sandbox-lookup-down" });
  while ((order.dueAt ?? Infinity) < order.createdAt + 20 * HOUR)
    order = await rig.pass(order, (order.dueAt ?? 0) - rig.engine.now());
  const used = async () => (await rig.control.requests({ provider: "hotelbeds" })).length;
  expect(await used()).toBeLessThan(15);

  const answers = await many(20, async (index) => (await rig.book({ key: `k${index}` })).json());
  const booked = answers.filter(({ state }) => state === "confirmed");
  expect(answers.filter(({ code }) => code === "unavailable")).toHaveLength(20 - booked.length);
  expect([await used(), (await statusOf(rig, "hotelbeds"))?.traffic.quotaUsed]).toSatisfy(
    ([sent, counted]) => sent === counted && sent > 35 && sent <= 40,
  );
  const { list } = rig.engine.providers.suppliers.get("hotelbeds") ?? {};
  const page = list?.({ since: 0, until: 0 }) as NonNullable<ReturnType<NonNullable<typeof list>>>;
  const read = await new ListReader(rig.engine.traffic, "hotelbeds").ask(page, new AbortController().signal);
  expect(read).toMatchObject({ outcome: "unsent", detail: expect.stringMatching(/quota/) });
  expect(await rig.act(booked[0], { action: "cancel" })).toMatchObject({ ok: true });
  expect((await rig.books(booked[0])).liveBookings).toBe(0);

  await rig.pass(NO_ORDER, 26 * HOUR);
  expect((await rig.book()).status).toBe(201);
});

test("a step that sent no request is no answer from the supplier, and uses none of its quota", async () => {
  const wire = await serveLoopback(() => ({ status: 500, body: {} }));
  const supplier = () => createHttpSupplier({ name: "hotelbeds", baseUrl: wire.url, apiKey: "secret-key" });
  const rig = await createRig({ supplier, limits: { hotelbeds: { perDay: 3 } } });
  await rig.pass(await rig.place(), 2 * HOUR, 6);

  expect(wire.received).toHaveLength(3);
  expect(await statusOf(rig, "hotelbeds")).toMatchObject({
    recent: { calls: 3, answered: 0 },
    traffic: { quotaUsed: 3 },
  });
});

test("a supplier that hangs trips in every process, frees its places, still gets its finishing calls, and recovers", async () => {
  vi.spyOn(MOST_AT_ONCE, "checkouts", "get").mockReturnValue(16);
  const rig = await createRig({ timeoutMs: 2 * MINUTE });
  const other = await secondEngine(rig);
  const earlier = await rig.place();
  await rig.control.setFault({ provider: "hotelbeds", operation: "book", kind: "hang_before" });
  const hanging = many(12, async () => (await (await rig.book()).json()).code);
  await expect.poll(() => rig.control.requests({ operation: "book" })).toHaveLength(13);
  expect([(await rig.book()).status, (await totals(rig)).liveHolds]).toEqual([503, 12]);

  await rig.pass(NO_ORDER, 11 * SECOND);
  await rig.engine.traffic.share();
  expect(new Set(await hanging)).toEqual(new Set(["booking_in_progress"]));
  expect(await refusal(await rig.book())).toEqual([503, "unavailable", true, expect.stringMatching(/failing/)]);
  await other.traffic.share();
  await expect(other.traffic.accept(applying("A"))).rejects.toThrow(/failing/);
  await other.traffic.accept(applying("B", "rapid"));
  expect(await rig.act(earlier, { action: "cancel" })).toMatchObject({ ok: true });
  expect((await statusOf(rig, "hotelbeds", other))?.traffic.trip).toMatchObject({ reason: "failing", step: "book" });

  await rig.pass(NO_ORDER, 3 * SECOND);
  const trials = await many(3, async () => (await rig.book({ headers: ASYNC })).status);
  expect(trials.sort()).toEqual([202, 503, 503]);
  await rig.control.clearFaults();
  await rig.engine.idle();
  expect((await rig.book()).status).toBe(201);
  expect((await statusOf(rig, "hotelbeds", other))?.traffic.trip).toBeNull();
  expect(await totals(rig)).toMatchObject({ bookings: 15, captures: 15, liveHolds: 0 });
});

test("Pause answers the requests that a supplier holds up", async () => {
  const rig = await createRig();
  await rig.control.setFault({ operation: "book", kind: "hang_before" });
  const waiting = rig.book();
  await rig.control.waitForHeld();
  await rig.db.prisma.supplierPause.create({ data: { supplier: "hotelbeds", actorId: OLIVE.id, since: new Date() } });
  await rig.pass(NO_ORDER, 6 * SECOND);
  await rig.engine.traffic.share();

  expect((await (await waiting).json()).code).toBe("booking_in_progress");
  await rig.control.clearFaults();
  await rig.engine.idle();
  expect(await totals(rig)).toMatchObject({ bookings: 1, captures: 1 });
});

test("declines, sold-out rooms and one order that keeps failing trip nothing", async () => {
  const rig = await createRig();
  await many(ORDERS_TO_TRIP, () => rig.book({ body: { paymentMethod: "pm_card_visa_chargeDeclined" } }));
  await many(ORDERS_TO_TRIP, () => rig.book({ body: { rateId: "sandbox-sold-out-at-booking" } }));
  await rig.control.setFault({ operation: "capture", kind: "down", reference: rig.referenceOf("odd") });
  await rig.pass(await rig.place({}, "odd"), 15 * MINUTE, ORDERS_TO_TRIP + 2);
  await rig.engine.traffic.share();

  expect((await rig.book()).status).toBe(201);
});
