import { randomUUID } from "node:crypto";
import { pino } from "pino";
import { describe, expect, test } from "vitest";
import type { Supplier } from "../../../lib/connectors/contract";
import { raiseAlerts } from "../../../lib/features/queue/alerts";
import { openFaults, withEvidence } from "../../../lib/features/watch/findings";
import { importOrders } from "../../../lib/features/watch/import/import";
import { startScan, stopScan } from "../../../lib/features/watch/scan/actions";
import { scanTasks } from "../../../lib/features/watch/scan/jobs";
import { inTurn, runScan } from "../../../lib/features/watch/scan/run";
import { createScan, type ScanRequest } from "../../../lib/features/watch/scan/scans";
import { faultsExport, watchReport } from "../../../lib/features/watch/scan/views";
import type { Shop } from "../../../lib/sandbox/shop/index";
import { runOnceover } from "../../support/onceover";
import { fileOf } from "../../support/reading";
import { createRig, HOUR, MINUTE, type Rig, type RigOptions } from "../../support/rig";
import { settingsFor } from "../../support/stack";
import { attemptAs, readAs } from "../support/desk";
import { otherCheckout } from "./other-checkout";
import { watchedCases } from "./support";

const LISTED = { days: 30, providers: ["stripe", "hotelbeds"] };
const USUAL = { ...LISTED, orderField: "order_id" };

const contextOf = ({ db, engine }: Rig) => ({ db, engine, log: pino({ level: "silent" }), sandbox: null });

async function shopRig(options?: RigOptions) {
  const rig = await createRig(options);
  return { ...rig, shop: await rig.control.openShop() };
}

async function scan(rig: Rig, request: ScanRequest = USUAL, signal?: AbortSignal) {
  const { id } = await createScan(rig.db.prisma, rig.engine.now(), "asked", { type: "system" }, request);
  return runScan(contextOf(rig), id, { signal });
}

const task = (rig: Rig, name: string, payload = {}) => scanTasks(contextOf(rig))[name]?.(payload, {} as never);

const linesOf = (faults: { kind: string; orderNumber: string | null; atRisk: { amount: number } }[]) =>
  faults.map(({ kind, orderNumber, atRisk }) => `${kind} ${orderNumber} ${atRisk.amount}`).sort();

const found = async ({ db }: Rig) => linesOf(await withEvidence(db, await openFaults(db)));

/** The last two kinds need the shop's own orders. */
const planted = ({ faults }: Shop, kinds = /^(?!amount_differs|no_order)/) =>
  linesOf(faults.filter(({ kind }) => kinds.test(kind)));

/** Makes the supplier's lists fail at once, with no pause to try again, while `isDown` says so. */
function breakable(isDown: () => boolean, more: Partial<Supplier> = {}) {
  const down = async () => ({ outcome: "unsent" as const, detail: "It is down", retryAfterMs: HOUR });
  return (supplier: Supplier): Supplier => ({
    ...supplier,
    ...more,
    list: (period) => (isDown() ? down : (supplier.list?.(period) ?? down)),
  });
}

test("a scan from the dashboard asks for the field, then finds every planted fault by reading alone", async () => {
  const rig = await shopRig();
  const own = await rig.place();
  const sent = (await rig.control.requests()).length;
  const start = async (request: object) => {
    const { scanId } = await readAs(rig, "ops", startScan, { ...request, key: randomUUID() });
    expect(await attemptAs(rig, "ops", startScan, { key: randomUUID() })).toMatchObject({ ok: false });
    await task(rig, "scan_lists", { id: scanId });
    return readAs(rig, "ops", watchReport, {});
  };
  const asking = await start(LISTED);
  expect(asking).toMatchObject({ isWatching: false, scan: { status: "needs_field" }, report: { ordersChecked: 0 } });
  expect(asking.scan?.keys.filter(({ matching }) => matching > 0).map(({ key }) => key)).toEqual(["order_id"]);

  const { scan: ended, report, findings } = await start(USUAL);
  expect([ended?.status, linesOf(findings.rows)]).toEqual(["complete", planted(rig.shop)]);
  expect(report.days.reduce((sum, { count }) => sum + count, 0)).toBe(findings.rows.length);
  expect(report.money.recover.atRisk.map(({ currency }) => currency)).toEqual(["EUR", "USD"]);
  expect(await rig.db.prisma.watchedRecord.count({ where: { id: own.seen.payment?.id ?? "" } })).toBe(0);
  expect(new Set((await rig.control.requests()).slice(sent).map(({ method }) => method))).toEqual(new Set(["GET"]));

  let csv = "";
  for await (const text of (await readAs(rig, "ops", faultsExport, { kind: "charged_twice" }))("UTC")) csv += text;
  expect(csv.match(/Charged twice,[\d.]+,EUR,Owed to guests,.*pi_.*pi_/g)).toHaveLength(
    planted(rig.shop, /charged_twice/).length,
  );
  const history = await rig.history({ id: "system" });
  expect(history.map(({ kind }) => kind).filter((kind) => kind.startsWith("scan"))).toEqual([
    "scan_started",
    "scan_started",
    "scan_finished",
  ]);
});

test("a second scan finds a booking that was cancelled since the first, with no refund", async () => {
  const rig = await createRig();
  const shop = otherCheckout(rig);
  await shop.pay("A-1");
  const { supplierReference } = await shop.book("A-1");
  await rig.pass({ id: "ord_none" }, HOUR);
  await scan(rig, { ...USUAL, orderField: "order" });
  await rig.control.cancelByHotel(supplierReference);
  await rig.pass({ id: "ord_none" }, MINUTE);
  await scan(rig, { ...USUAL, orderField: "order" });
  expect(await found(rig)).toEqual(["cancelled_unrefunded A-1 18400"]);
  await rig.pass({ id: "ord_none" }, 15 * MINUTE);
  await task(rig, "scan_recent");
  expect(await watchedCases(rig)).toEqual(["A-1 cancelled_unrefunded 18400"]);
});

test("a wrong field raises no alarm, and the right one links everything again", async () => {
  const rig = await shopRig();
  const wrong = await scan(rig, { ...USUAL, orderField: "locale" });
  expect(wrong).toMatchObject({ status: "incomplete", gaps: [{ text: expect.stringContaining('"order_id"') }] });
  expect((await found(rig)).filter((line) => !/^(hold_lapsing|booked_twice)/.test(line))).toEqual([]);

  expect(await rig.db.prisma.watchedOrder.count({ where: { key: "EN-GB" } })).toBe(0);

  await scan(rig, { ...USUAL, days: 2 });
  expect(await found(rig)).toEqual(planted(rig.shop));
});

test("a scan that is stopped, or whose list breaks off, goes on without reading again what it had", async () => {
  const state = { calls: 0, failsAt: 2 };
  const rig = await shopRig({ supplier: breakable(() => ++state.calls === state.failsAt) });
  const lists = rig.engine.providers.payments.get("stripe")?.lists;
  const { payments } = { ...lists };
  const stopping = new AbortController();
  Object.assign(lists ?? {}, {
    payments: (period: never) => async (context: never) => {
      const page = await payments?.(period)(context);
      const next = async () => {
        stopping.abort();
        return page;
      };
      return stopping.signal.aborted ? page : { ...page, value: { ...(page as { value: object }).value, next } };
    },
  });
  const stopped = await scan(rig, USUAL, stopping.signal);
  expect(stopped).toMatchObject({
    status: "stopped",
    gaps: [{ text: expect.stringMatching(/bookings at Hotelbeds broke.*down/) }],
  });
  expect(await rig.db.prisma.watchCoverage.count()).toBe(0);

  const stored = await rig.db.prisma.watchedRecord.count({ where: { kind: "payment" } });
  const resumed = await scan(rig);
  expect([resumed?.status, await found(rig)]).toEqual(["complete", planted(rig.shop)]);
  const whole = await scan(rig);
  expect((whole?.rowsRead ?? 0) - (resumed?.rowsRead ?? 0)).toBeGreaterThan(stored * 1.5);
});

test("scheduled scans start with the first scan, spare a small quota, and show when they keep failing", async () => {
  const state = { isDown: false, calls: 0 };
  const supplier = breakable(() => ++state.calls > 0 && state.isDown, { limits: { perDay: 2000 } });
  const startedAt = Date.now();
  const clock = () => Date.parse("2031-03-04T00:10Z") + Date.now() - startedAt;
  const rig = await shopRig({ supplier, given: { clock } });
  const later = async (ms: number, name = "scan_recent") => {
    await rig.pass({ id: "ord_none" }, ms);
    await task(rig, name);
  };
  await later(0);
  expect(await rig.control.requests()).toEqual([]);

  await scan(rig);
  const twice = (await openFaults(rig.db)).find(({ kind }) => kind === "charged_twice");
  await rig.control.refundInDashboard(twice?.records[0] ?? "");
  state.calls = 0;
  await later(15 * MINUTE);
  expect((await openFaults(rig.db)).map(({ id }) => id)).not.toContain(twice?.id);
  await later(15 * MINUTE);
  expect(state.calls).toBe(1);

  const failing = async () => (await readAs(rig, "ops", watchReport, {})).report.failing;
  const alerts = async () => {
    await raiseAlerts(rig, "https://desk.example");
    const { rows } = await rig.db.pool.query("SELECT payload ->> 'text' AS text FROM graphile_worker._private_jobs");
    return rows.flatMap(({ text }) => (text?.startsWith("Scans") ? text : []));
  };
  state.isDown = true;
  await later(6 * HOUR);
  expect([await failing(), await alerts()]).toEqual([null, []]);
  for (const _ of [1, 2]) await later(15 * MINUTE);
  expect(await failing()).toMatchObject({ times: 3, reasons: [expect.stringContaining("It is down")] });
  await alerts();
  await later(15 * MINUTE);
  expect(await alerts()).toEqual([expect.stringMatching(/^Scans failing: 3 scheduled .*desk.example\/watch/)]);
  state.isDown = false;
  await later(6 * HOUR);
  const before = (await rig.control.requests({ provider: "hotelbeds" })).length;
  await later(0, "scan_daily");
  const daily = (await rig.control.requests({ provider: "hotelbeds" })).slice(before);
  expect([await failing(), daily.filter(({ path }) => /from=1&.*CHECKIN/.test(path)).length]).toEqual([null, 1]);
});

test("bookings from before the period are not counted or judged until a longer scan reads their payments", async () => {
  const rig = await shopRig();
  await scan(rig, { ...USUAL, days: 3 });
  const { report } = await readAs(rig, "ops", watchReport, {});
  expect([report.ordersChecked < rig.shop.sales / 4, await found(rig)]).toEqual([true, []]);
  await scan(rig);
  expect(await found(rig)).toEqual(planted(rig.shop));
});

test("one scan has the turn, and a stopped one never starts", async () => {
  const rig = await createRig();
  const ask = (work: () => Promise<unknown>) => inTurn(contextOf(rig), async () => false, work);
  expect(await ask(async () => [await ask(async () => "second")])).toEqual([null]);

  const { scanId } = await readAs(rig, "admin", startScan, { ...USUAL, key: randomUUID() });
  await readAs(rig, "ops", stopScan, { scanId, key: randomUUID() });
  await task(rig, "scan_lists", { id: scanId });
  expect(await rig.control.requests()).toEqual([]);
});

test("a provider with no list is named, and nothing is called missing on its side", async () => {
  const rig = await shopRig();
  const ended = await scan(rig, { ...USUAL, providers: ["stripe", "rapid"] });
  expect(ended).toMatchObject({ status: "incomplete", gaps: [{ provider: "rapid", why: "no_list" }] });
  expect((await found(rig)).filter((line) => /unbooked|unpaid/.test(line))).toEqual([]);
});

describe("the command", () => {
  test.each([
    ["STRIPE", ["--order-field", "order_id"], /charged_twice/],
    ["HOTELBEDS", [], /booked_twice/],
  ])("scans with %s alone", async (prefix, args, kind) => {
    const rig = await shopRig();
    const settings = Object.entries(settingsFor(rig.db.url, rig.sandbox));
    const env = Object.fromEntries(settings.filter(([name]) => new RegExp(`^(DATA|ONCE|${prefix})`).test(name)));
    const { code, stdout, stderr } = await runOnceover(["scan", "--days", "30", "--json", ...args], { env });
    const { complete, findings } = JSON.parse(stdout);
    expect([code, complete, stderr]).toEqual([0, true, expect.stringContaining("Scanning the last 30 days")]);
    expect(linesOf(findings)).toEqual(expect.arrayContaining(planted(rig.shop, kind)));
    expect(linesOf(findings).filter((line) => /unbooked|unpaid/.test(line))).toEqual([]);
  });
});

test("with its export imported, the sandbox's shop has exactly what was planted, and a link for each stray payment", async () => {
  const rig = await shopRig();
  await scan(rig);
  const given = { file: fileOf(rig.shop.csv), asOf: rig.engine.now(), options: { mapping: { columns: {} } } };
  await importOrders(rig, { type: "system" }, given);

  expect(await found(rig)).toEqual(linesOf(rig.shop.faults));
  const suggested = await rig.db.prisma.watchedRecord.findMany({ where: { suggestedKey: { not: null } } });
  const strays = rig.shop.lookAlikes.filter(({ story }) => story.includes("no number"));
  expect(suggested.map(({ suggestedKey }) => suggestedKey).sort()).toEqual(
    strays.map(({ orderNumber }) => orderNumber),
  );
});
