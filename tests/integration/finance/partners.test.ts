import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { placeBooking } from "../../../lib/api/checkout";
import { createEngine } from "../../../lib/engine/engine";
import { readBody } from "../../../lib/engine/keys";
import { readAccounts } from "../../../lib/engine/store/accounts";
import { callHandler } from "../../../lib/features/feature";
import { matchBankLines } from "../../../lib/features/finance/bank/match";
import { financeFeature } from "../../../lib/features/finance/feature";
import { readBalances } from "../../../lib/features/finance/ledger/totals";
import { limitByCommand } from "../../../lib/features/finance/partners/limits";
import { obstacles } from "../../../lib/features/finance/partners/obstacles";
import { owedOn } from "../../../lib/orders/credit";
import { DAY_MS } from "../../../lib/orders/durations";
import { SAMPLE_CHECKOUT } from "../../../lib/orders/requests";
import { closeDatabase, openDatabase } from "../../../lib/platform/database/database";
import { createRig, NOTHING } from "../../support/rig";

const FAY = { type: "staff", id: "usr_fay", name: "Fay", role: "finance" } as const;
const log = pino({ level: "silent" });
const eur = (amount: number) => ({ amount, currency: "EUR" });
const ON_ACCOUNT = { settlement: "partner", paymentMethod: undefined, price: eur(20_000) };
const HANDLERS = { ...financeFeature.views, ...financeFeature.actions, ...financeFeature.exports };

async function setUp(limit?: number) {
  const rig = await createRig({ trustedMaxCost: true });
  const { db, engine, partner } = rig;
  await db.prisma.partner.updateMany({ data: { mayUseAccount: true } });
  if (limit) await db.prisma.creditLimit.create({ data: { partnerId: partner.id, currency: "EUR", amount: limit } });
  const day = (days = 0) => new Date(engine.now() + days * DAY_MS).toISOString().slice(0, 10);
  const attempt = (name: keyof typeof HANDLERS, input = {}) =>
    callHandler({ db, engine, log } as never, HANDLERS[name], FAY, {
      key: randomUUID(),
      id: partner.id,
      currency: "EUR",
      ...input,
    });
  async function call(name: keyof typeof HANDLERS, input = {}) {
    const outcome = await attempt(name, input);
    if (!outcome.ok) throw new Error(outcome.message);
    return outcome.data;
  }
  return {
    ...{ rig, day, attempt, call },
    account: async () => (await readAccounts(db.pool, [partner.id]))[0],
    issue: (lastDay = day()) => attempt("issueStatement", { lastDay, daysToPay: "10" }),
    async bankLine(amount: number, reference: string) {
      const blank = { statementId: "", description: "", details: "", bankId: "", reversal: false };
      const data = { ...blank, id: randomUUID(), day: day(), ...eur(amount), reference };
      await db.prisma.bankLine.create({ data });
      await db.prisma.$transaction(matchBankLines);
      return db.prisma.bankLine.findUniqueOrThrow({ where: { id: data.id } });
    },
  };
}

test("two engines, each sent every key, book exactly as many as the limit allows and answer each key alike", async () => {
  const { rig, account } = await setUp(100_000);
  const db = openDatabase(rig.db.pool.options.connectionString as string);
  const { providers, installation } = rig.engine;
  const other = createEngine({ db, providers, installation, log });
  await other.start({ worker: false });
  onTestFinished(async () => {
    await other.stop();
    await closeDatabase(db);
  });
  const partner = await db.prisma.partner.findFirstOrThrow();
  const body = readBody(Buffer.from(JSON.stringify({ ...SAMPLE_CHECKOUT, ...ON_ACCOUNT })));
  const keys = Array.from({ length: 12 }, (_, index) => `key-${index}`);

  // Both engines reach the account before either may write, and they begin at opposite ends.
  const gate = await db.pool.connect();
  await gate.query("BEGIN; LOCK TABLE orders IN SHARE MODE");
  const sending = Promise.all([
    Promise.all(keys.map((key) => placeBooking(rig.engine, partner, { key, body, waitMs: 10_000 }))),
    Promise.all(keys.toReversed().map((key) => placeBooking(other, partner, { key, body, waitMs: 10_000 }))),
  ]);
  const WAITING = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
  await expect.poll(async () => (await db.pool.query(WAITING)).rowCount, { interval: 5 }).toBeGreaterThan(1);
  await gate.query("COMMIT");
  gate.release();
  const [first, second] = (await sending).map((outcomes) => outcomes.map(({ status }) => status));

  expect(first.toSorted()).toEqual([...Array(5).fill(201), ...Array(7).fill(402)]);
  expect(second.toReversed()).toEqual(first);
  const books = await Promise.all(keys.map((key) => rig.books({ reference: rig.referenceOf(key) })));
  expect(books.map(({ liveBookings }) => liveBookings)).toEqual(first.map((status) => (status === 201 ? 1 : 0)));
  expect(await account()).toMatchObject({ charged: 100_000, reserved: 0 });
});

test("a limit counts reserved money and top-ups, and failures, refunds and payments make room", async () => {
  const { rig, call, day, account } = await setUp(45_000);
  const send = (key: string, more = {}) => rig.book({ key, body: { ...ON_ACCOUNT, ...more } });
  expect((await send("sold out", { rateId: "sandbox-sold-out" })).status).toBe(422);
  const order = await rig.place(ON_ACCOUNT, "first");
  await rig.place({ ...ON_ACCOUNT, rateId: "sandbox-supplier-error" });
  expect(await account()).toMatchObject({ charged: 20_000, reserved: 20_000 });

  // An upgrade finds the same reservation in the order's own row.
  const [rules] = readdirSync("prisma/migrations").filter((name) => name.endsWith("_partner_accounts_rules"));
  const [, upgrade] = readFileSync(`prisma/migrations/${rules}/migration.sql`, "utf8").split("\n\n");
  await rig.db.pool.query(`DELETE FROM reservations; ${upgrade}`);
  expect(await account()).toMatchObject({ reserved: 20_000 });

  const refusal = await send("over");
  expect(refusal.headers.get("content-type")).toContain("application/problem+json");
  expect(await refusal.json()).toMatchObject({
    status: 402,
    code: "credit_limit_exceeded",
    detail:
      "This needs €200.00 on account, and €50.00 of the €450.00 credit limit is left. Nothing was booked or changed.",
  });
  expect(await rig.books({ reference: rig.referenceOf("over") })).toEqual(NOTHING);
  expect((await send("first")).status).toBe(201);
  expect((await rig.book()).status).toBe(201);
  const pounds = await send("pounds", { price: { amount: 100, currency: "GBP" }, maxCost: eur(20_000) });
  expect((await pounds.json()).detail).toContain("has no credit in GBP");

  const dearer = (amount: number) =>
    rig.request("POST", `/v1/hotels/bookings/${order.id}/modify`, {
      body: { remark: `${amount}`, price: eur(amount) },
    });
  expect((await dearer(25_001)).status).toBe(402);
  expect(await rig.act(order, { action: "modify", changes: { remark: "Late" }, price: eur(25_001) })).toMatchObject({
    ok: false,
    message: expect.stringContaining("credit limit"),
  });
  expect((await dearer(25_000)).status).toBe(200);
  expect(await account()).toMatchObject({ charged: 25_000, reserved: 20_000 });

  await rig.act(order, { action: "refund", amount: eur(5000) });
  await call("recordPartnerPayment", { amount: "150", day: day() });
  expect((await send("over")).status).toBe(402);
  expect((await send("again")).status).toBe(201);
  expect(await account()).toMatchObject({ charged: 45_000, refunded: 5000, paid: 15_000, reserved: 20_000 });
});

test("a new limit binds at once, and is in history", async () => {
  const { rig } = await setUp();
  await rig.place(ON_ACCOUNT);
  const set = (amount: string, name = "Storefront") => limitByCommand(rig.db, { name, currency: "eur", amount });
  await expect(set("-5")).rejects.toThrow("The amount must be in EUR");
  await expect(set("5", "Nobody")).rejects.toThrow("No partner");
  await expect(set("none")).rejects.toThrow("no limit in EUR");
  expect((await set("399.99")).limits).toEqual([eur(39_999)]);
  expect((await rig.book({ body: ON_ACCOUNT })).status).toBe(402);
  const entry = (await rig.history({ id: "system" })).at(-1);
  expect([entry?.kind, JSON.parse(entry?.facts ?? "")]).toEqual([
    "credit_limit_set",
    { partnerId: rig.partner.id, ...eur(39_999) },
  ]);
});

test("statements hold each entry once, never change, and age", async () => {
  const { rig, call, issue, day } = await setUp();
  const first = await rig.place({ ...ON_ACCOUNT, clientReference: "=1+1" });
  const firstDay = day();
  await rig.pass(first, 2 * DAY_MS);
  await rig.place({ ...ON_ACCOUNT, price: eur(30_000) });
  await call("recordPartnerPayment", { amount: "10", day: firstDay });

  const twice = await Promise.all([issue(firstDay), issue(firstDay)]);
  expect(twice.map(({ ok }) => ok).sort()).toEqual([false, true]);
  const issued = await call("partnerStatement", { id: "ST-000001" });
  expect(issued).toMatchObject({ closing: eur(19_000), entries: [{ amount: eur(20_000) }, { amount: eur(-1000) }] });
  expect(await issue(day(1))).toMatchObject({ ok: false, problem: "invalid" });
  expect(await issue(day(-3))).toMatchObject({ ok: false, problem: "invalid" });

  await call("recordPartnerPayment", { amount: "25", day: firstDay });
  await rig.act(first, { action: "refund", amount: eur(1500) });
  await rig.pass(first, 41 * DAY_MS);
  expect((await call("partnerAccount", { list: "unbilled" })).shown).toMatchObject({
    account: { unbilled: eur(28_500), unpaid: { 60: eur(16_500) } },
    page: { rows: [{ amount: eur(-1500) }, { amount: eur(30_000) }] },
  });
  const month = firstDay.slice(0, 7);
  expect(await obstacles(rig.db, month)).toHaveLength(3);
  expect(await issue()).toMatchObject({ data: { number: 2 } });
  expect(await obstacles(rig.db, month)).toHaveLength(2);
  const fromToday = { firstDay: day(), lastDay: day(), lines: 0, importedAt: new Date(), currency: "EUR" };
  await rig.db.prisma.bankStatement.create({
    data: { ...fromToday, id: "a", format: "csv", account: "", fileName: "" },
  });
  expect(await obstacles(rig.db, month)).toEqual([]);
  expect(await call("partnerStatement", { id: "ST-000001" })).toEqual(issued);
  expect(await call("partnerStatement", { id: "ST-000002" })).toMatchObject({
    opening: eur(19_000),
    closing: eur(45_000),
    entries: [{ amount: eur(30_000) }, { amount: eur(-2500), day: firstDay }, { label: "Refund" }],
  });
  expect((await call("receivables")).accounts).toMatchObject([
    { owed: eur(45_000), unbilled: eur(0), unpaid: { current: eur(28_500), 60: eur(16_500) } },
  ]);

  let csv = "";
  for await (const text of (await call("partner-statement", { id: "ST-000001" }))("UTC")) csv += text;
  expect(csv).toContain(`Charge,${first.id},${first.reference},'=1+1,EUR,200.00`);
  await expect(rig.db.pool.query("UPDATE partner_statements SET paid = 0")).rejects.toThrow();
  await expect(rig.db.pool.query("DELETE FROM partner_statements")).rejects.toThrow();
});

test("a payment counts once, whether the person or the bank comes first", async () => {
  const { rig, call, attempt, issue, day, account, bankLine } = await setUp();
  const owed = async () => owedOn(await account());
  const record = (amount: string, more = {}) => attempt("recordPartnerPayment", { amount, day: day(), ...more });
  await rig.place(ON_ACCOUNT);
  await issue();

  await record("100");
  const unnamed = await bankLine(3000, "ST-000001");
  expect(unnamed.state).toBe("open");
  expect(await bankLine(10_000, "st 000001")).toMatchObject({ account: "in_transit" });
  expect(await owed()).toBe(10_000);

  expect(await bankLine(4000, "ST-000001")).toMatchObject({ expectedId: "ST-000001" });
  expect(await owed()).toBe(3000);
  expect(await record("40")).toMatchObject({ ok: false, message: expect.stringContaining("already on the account") });
  expect(await record("40", { isAnother: true })).toMatchObject({ ok: true });
  const { id } = await rig.db.prisma.partnerPayment.findFirstOrThrow({ where: { amount: 4000 } });
  await call("withdrawPartnerPayment", { id, reason: "It was the same" });
  expect(await owed()).toBe(3000);

  await record("20", { day: day(-8) });
  const line = await bankLine(2000, "Thanks");
  const byHand = (to: string) => attempt("matchBankLine", { lineId: line.id, turn: line.turn, to });
  expect(await byHand(`partner:${rig.partner.id}`)).toMatchObject({
    message: expect.stringContaining("already recorded"),
  });
  await byHand((await rig.db.prisma.partnerPayment.findFirstOrThrow({ where: { amount: 2000 } })).id);
  await bankLine(1000, "No reference");
  const balances = Object.fromEntries((await readBalances(rig.db)).map((one) => [one.account, one.amount]));
  expect(balances).toMatchObject({ bank: 20_000, in_transit: 0, [`partner:${rig.partner.id}`]: 0 });
  expect((await call("partnerAccount")).shown.page.rows).toMatchObject([{ unpaid: eur(0) }]);
});
