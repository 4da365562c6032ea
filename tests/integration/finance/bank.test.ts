import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { callHandler } from "../../../lib/features/feature";
import { obstacles } from "../../../lib/features/finance/bank/obstacles";
import { financeFeature } from "../../../lib/features/finance/feature";
import { readBalances } from "../../../lib/features/finance/ledger/totals";
import { endReading } from "../../../lib/features/finance/payouts/readings";
import { obstacles as supplierObstacles } from "../../../lib/features/finance/suppliers/obstacles";
import { sumAtRisk } from "../../../lib/features/orders/totals";
import { GuestMatcher } from "../../../lib/features/privacy/guest-matcher";
import { eraseMentions } from "../../../lib/features/privacy/mentions";
import { countOpenCases } from "../../../lib/features/queue/case-counts";
import { findOpenCases } from "../../../lib/features/queue/queries";
import { reconciliationFeature } from "../../../lib/features/reconciliation/feature";
import { newId } from "../../../lib/orders/ids";
import { toDecimal } from "../../../lib/orders/money";
import type { Staff } from "../../../lib/orders/roles";
import { camt, camtStatement } from "../../support/bank-files";
import { createDatabase } from "../../support/database";
import { runOnceover } from "../../support/onceover";
import { createRig, OLIVE } from "../../support/rig";
import { comparer, costOf, rowOf } from "../../support/statements";

const FIONA: Staff = { ...OLIVE, id: "usr_fiona", role: "finance" };
const HANDLERS = { ...financeFeature.views, ...financeFeature.actions, ...reconciliationFeature.actions };
const csv = (...rows: string[]) => `Date,Description,Reference,Amount,Currency\n${rows.join("\n")}\n`;

async function setUp() {
  const rig = await createRig();
  const { db } = rig;
  const { context, statement } = comparer(rig);
  async function use(name: keyof typeof HANDLERS, input = {}) {
    const outcome = await callHandler(context as never, HANDLERS[name] as never, FIONA, {
      key: newId("form"),
      ...input,
    });
    // biome-ignore lint/suspicious/noExplicitAny: each view has its own shape.
    return (outcome.ok ? outcome.data : outcome) as any;
  }
  const file = (text: string) => ({
    name: "bank",
    size: text.length,
    body: Readable.from([Buffer.from(text)]),
    mapping: {},
  });
  const balance = async (account: string) =>
    (await readBalances(db)).find((one) => one.account === account)?.amount ?? 0;
  async function payout(id: string, amount: number) {
    const data = { provider: "stripe", id, amount, currency: "EUR", arrivalDate: "2027-01-05", status: "paid" };
    await db.prisma.payout.create({ data: { ...data, madeAt: new Date("2027-01-03") } });
    await endReading(context, "stripe", [], { complete: true, notes: [], at: new Date() });
  }
  return {
    rig,
    db,
    use,
    statement,
    balance,
    payout,
    file,
    bring: (text: string) => use("importBankUpload", file(text)),
  };
}

test("twins are two lines, an overlap adds nothing, and a payout is matched whichever comes first", async () => {
  const { db, use, bring, balance, payout, file } = await setUp();
  await payout("po_first1", 1000);
  const rows = ["2027-01-05,Stripe,po_first1,10.00,EUR", "2027-01-05,Fee,,-1.00,EUR", "2027-01-05,Fee,,-1.00,EUR"];

  expect(await use("previewBankUpload", file(csv(...rows)))).toMatchObject({ rows: 3, known: 0, problem: null });
  const both = await Promise.all([bring(csv(...rows)), bring(csv(...rows))]);
  expect(both.map(({ rows, matched, added }) => [rows, matched, added]).sort()).toEqual([
    [3, 1, 0],
    [3, 1, 3],
  ]);
  expect(await bring(csv(...rows.slice(1), rows[1] as string, "2027-01-06,Stripe,,20.00,EUR"))).toMatchObject({
    added: 2,
  });
  expect(await bring(camt(camtStatement("0", "10", [{ amount: "10", text: "Payout po_first1" }])))).toMatchObject({
    added: 0,
  });
  expect([await balance("bank"), await balance("in_transit")]).toEqual([1000, -1000]);

  await payout("po_second2", 2000);
  await payout("po_absent3", 7);
  expect(await balance("bank")).toBe(3000);
  expect((await obstacles(db, "2027-01")).map(({ count }) => count)).toEqual([3, 1]);
  expect(await obstacles(db, "2026-12")).toEqual([]);
});

test("what a payout lacks at the bank is a finding, which a person writes off and a later line closes", async () => {
  const { db, use, bring, balance, payout } = await setUp();
  await payout("po_short1", 1000);
  await bring(csv("2027-01-07,Less a charge,po_short1,9.50,EUR"));
  await use("matchBankLine", { lineId: (await use("bank")).rows[0].id, turn: 0, to: "payout:stripe:po_short1" });
  expect(await obstacles(db, "2027-01")).toEqual([]);
  const open = () => db.prisma.payoutFinding.findMany({ where: { status: "open" } });
  const [{ id }] = await open();
  await payout("po_other2", 7);
  expect(await open()).toMatchObject([{ kind: "bank_differs", amount: -50n }]);

  await use("decidePayoutFindings", { findings: [{ id, amount: -50 }], status: "accepted", reason: "A charge" });
  expect([await balance("in_transit"), await balance("write_offs")]).toEqual([-1000, 50]);
  await bring(csv("2027-01-08,Charge returned,po_short1,0.50,EUR"));
  expect([await balance("in_transit"), await balance("write_offs")]).toEqual([-1000, 0]);

  await db.prisma.payout.updateMany({ where: { id: "po_short1" }, data: { status: "failed" } });
  await bring(csv("2027-01-09,Returned with a charge,po_short1,-12.00,EUR"));
  const to = "payout:stripe:po_short1:returned";
  await use("matchBankLine", { lineId: (await use("bank")).rows[0].id, turn: 0, to });
  expect((await use("bank", { month: "2027-01" })).awaited.first).toMatchObject([{ amount: 7 }]);
  expect(await open()).toContainEqual(expect.objectContaining({ kind: "bank_differs", amount: -200n }));
});

test("a bank's text is masked for finance and erased with its guest, and its line is still known", async () => {
  const { rig, db, use, bring, payout } = await setUp();
  await payout("po_first1", 1000);
  const text = csv(
    "2027-01-05,STRIPE PAYOUT/po_first1,2027-01-03,10.00,EUR",
    "2027-01-06,Refund to JANE ROE jane@example.com 020 7946 0123,roe77,-5.00,EUR",
  );
  await bring(text);
  const lineId = (await use("bank")).rows[0].id;
  await use("dismissBankLine", { lineId, turn: 0, reason: "Goodwill for Jane Roe" });
  expect((await use("bank")).rows).toMatchObject([
    { description: "Refund to J••• R••• •••@••• •••", reference: "r•••77", reason: "Goodwill for J••• R•••" },
    { description: "STRIPE PAYOUT/po_first1", reference: "2027-01-03" },
  ]);

  const guest = new GuestMatcher([{ firstName: "Jane", lastName: "Roe", email: "jane@example.com" }]);
  await eraseMentions({ db, engine: rig.engine, guest, orderIds: [], reasons: [], entry: { actor: OLIVE, facts: {} } });
  expect(await bring(text)).toMatchObject({ added: 0 });
  expect(await bring(csv("2027-01-06,Another,other,-5.00,EUR"))).toMatchObject({ added: 1 });
  expect(await db.prisma.bankLine.findUnique({ where: { id: lineId } })).toMatchObject({
    description: "Erased",
    reason: "Erased",
  });
});

test("a gap is reported until it is filled, and a twin in the next statement is a line of its own", async () => {
  const { use, bring } = await setUp();
  const day = (opening: string, closing: string, day: string) =>
    camt(camtStatement(opening, closing, [{ amount: "1", day }]));
  await bring(day("0", "1", "2027-01-05"));
  expect(await bring(day("1", "2", "2027-01-05"))).toMatchObject({ added: 1, gaps: [] });
  expect((await bring(day("3", "4", "2027-01-08"))).gaps).toMatchObject([
    { from: "2027-01-05", to: "2027-01-08", amount: 100 },
  ]);
  await bring(day("2", "3", "2027-01-06"));
  expect(await bring(day("1", "2", "2027-01-05"))).toMatchObject({ added: 0 });
  expect(await use("bank")).toMatchObject({ gaps: [], counts: { open: 4 }, accounts: [{ closing: 400 }] });
});

test("a person matches, dismisses and undoes, and each undoing reverses its posting", async () => {
  const { db, use, bring, balance, payout } = await setUp();
  await payout("po_first1", 1000);
  await bring(csv("2027-01-05,One,,10.00,EUR", "2027-01-05,Two,,10.00,EUR"));
  const [two, one] = (await use("bank")).rows.map(({ id }: { id: string }) => id);
  const to = "payout:stripe:po_first1";
  expect((await use("bankChoices", { lineId: one }))[0]).toMatchObject({ to, outstanding: { amount: 1000 } });

  await use("dismissBankLine", { lineId: two, turn: 0, reason: "Rent" });
  expect((await use("bank", { posted: "2027-01" })).rows).toMatchObject([{ id: one, match: { by: "amount" } }]);
  await use("undoBankLine", { lineId: one, turn: 1, reason: "Not sure" });
  expect(await balance("bank")).toBe(0);
  expect(await use("matchBankLine", { lineId: one, turn: 0, to })).toMatchObject({ ok: false });
  await use("matchBankLine", { lineId: one, turn: 1, to });
  await use("undoBankLine", { lineId: two, turn: 0, reason: "Not rent" });
  expect((await use("matchBankLine", { lineId: two, turn: 0, to })).message).toContain("settled that already");
  expect([await balance("bank"), await db.prisma.journal.count()]).toEqual([1000, 3]);

  await db.prisma.payout.updateMany({ data: { status: "failed" } });
  expect((await use("bank", { month: "2027-01" })).awaited.first).toMatchObject([{ amount: -1000 }]);
  await bring(csv("2027-01-09,Returned,po_first1,-10.00,EUR"));
  expect([await balance("bank"), (await use("bank", { month: "2027-01" })).awaited.count]).toEqual([0, 0]);
});

test("a wrong bill is finance's query, a missing room stays with operations, and the supplier's figures follow", async () => {
  const { rig, db, use, bring, statement } = await setUp();
  const [right, dear, missing] = [await rig.place(), await rig.place(), await rig.place()];
  const [cost, currency] = [costOf(right), right.agreed.booking?.cost.currency ?? ""];
  const rows = [rowOf(right), rowOf(dear, { amount: cost + 500 })];
  const period = {
    from: new Date().toISOString().slice(0, 10),
    to: new Date(Date.now() + 9e7).toISOString().slice(0, 10),
  };
  await statement(rows, { period });
  const run = await statement(rows);
  expect(run.summary?.totals).toMatchObject([{ theirs: 2 * cost + 500, ours: 3 * cost }]);

  const viewpoint = { userId: OLIVE.id, now: Date.now() };
  expect(await findOpenCases(db, { ...viewpoint, tab: "all" })).toMatchObject([{ orderId: missing.id }]);
  expect((await countOpenCases(db, viewpoint)).all).toBe(1);
  expect(await sumAtRisk(db)).toMatchObject([{ orders: 1 }]);
  expect((await use("invoiceQueries")).rows).toMatchObject([{ orderId: dear.id, isQuery: true }]);
  const [month] = (await use("suppliers")).months;
  expect(await supplierObstacles(db, month.month)).toMatchObject([{ count: 1 }]);
  expect(month).toMatchObject({ owed: 3 * cost, billed: 2 * cost + 500, queried: 500, paid: 0, unbilled: cost });
  const behind = async (figure: string) => (await use("supplierRows", { ...month, figure })).rows;
  expect(await behind("queried")).toMatchObject([{ id: dear.id, queried: 500 }]);
  expect(await behind("unbilled")).toMatchObject([{ id: missing.id, unbilled: cost }]);
  expect(await behind("billed")).toHaveLength(2);

  const decide = (kind: string, state: string) =>
    use("settleFindings", { about: { runId: run.id, kind }, state, reason: "Seen" });
  expect(await decide("missing_at_supplier", "accepted")).toMatchObject({ ok: false });
  expect(await rig.openCases(missing)).toMatchObject([{ cause: "missing_at_supplier" }]);
  expect(await decide("amount_differs", "disputed")).toBe(1);
  expect((await use("suppliers")).queries).toEqual({ open: 0, asked: 1 });

  await statement([rowOf(right), rowOf(dear)]);
  expect(
    await bring(csv(`${period.from},Beds,,${toDecimal({ amount: -2 * cost, currency })},${currency}`)),
  ).toMatchObject({ matched: 1 });
  expect((await use("suppliers")).months).toMatchObject([
    { billed: 2 * cost, queried: 0, paid: 2 * cost, balance: cost },
  ]);
});

test("the command prints its counts, and refuses a statement that does not add up", async () => {
  const { url } = await createDatabase();
  const path = join(await mkdtemp(join(tmpdir(), "onceover-bank-")), "statement.xml");
  onTestFinished(() => rm(dirname(path), { recursive: true }));
  await writeFile(path, camt(camtStatement("0", "3", [{ amount: "1" }, { amount: "1" }])));
  const run = (...more: string[]) =>
    runOnceover(["bank", "import", path, "--json", ...more], { env: { DATABASE_URL: url } });
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining("does not add up") });
  expect(JSON.parse((await run("--ignore-balances")).stdout)).toMatchObject({ rows: 2, matched: 0, added: 2 });
});
