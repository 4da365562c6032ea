import Papa from "papaparse";
import { expect, test } from "vitest";
import { loadOrderJournals } from "../../../lib/engine/store/journals";
import type { Context } from "../../../lib/features/context";
import { callHandler, type Export } from "../../../lib/features/feature";
import { mapAccount } from "../../../lib/features/finance/ledger/account-map";
import { catchUp } from "../../../lib/features/finance/ledger/catch-up";
import { journalsExport, movementsExport } from "../../../lib/features/finance/ledger/exports";
import { foldSome } from "../../../lib/features/finance/ledger/fold";
import { postJournals } from "../../../lib/features/finance/ledger/post";
import { readBalances, readMonthTotals } from "../../../lib/features/finance/ledger/totals";
import { rebuildLedger, verifyLedger } from "../../../lib/features/finance/ledger/verify";
import { ledgerRows, orderPostings } from "../../../lib/features/finance/ledger/views";
import { ordersExport } from "../../../lib/features/orders/list-export";
import { type ForeignRecord, saveRecords } from "../../../lib/features/watch/records";
import { transfer } from "../../../lib/orders/accounts";
import { createRig, HOUR, OLIVE, type Rig } from "../../support/rig";
import { DAY, euros, sell } from "../agency/support";

const FIONA = { ...OLIVE, role: "finance" } as const;

/** In whole euros, without the accounts that have come to nothing. */
async function balances({ db }: Rig, day?: string) {
  const all = await readBalances(db, day);
  return Object.fromEntries(all.flatMap(({ account, amount }) => (amount ? [[account, amount / 100]] : [])));
}

const BOOKED = { cost: 152, "supplier:hotelbeds": -152 };

async function hear(rig: Rig, order: { id: string }) {
  await rig.engine.tell(order.id, { type: "hint", about: "payment" });
  await rig.pass(order, 0);
  await rig.parked(order.id);
}

async function download(rig: Rig, handler: Export<never>, input: object) {
  const outcome = await callHandler(rig as unknown as Context, handler as Export<unknown>, FIONA, input);
  if (!outcome.ok) throw new Error(outcome.message);
  let text = "";
  for await (const part of outcome.data("UTC")) text += part;
  return Papa.parse<Record<string, string>>(text, { header: true, skipEmptyLines: true }).data;
}

const behindTriggers = ({ db }: Rig, sql: string) =>
  db.pool.query(`SET LOCAL session_replication_role = replica; ${sql}`);

test("a sale, a refund that fails later and a dispute each move the provider's account as its books do", async () => {
  const { rig, order, refund } = await sell("stripe", undefined, { mayRefund: true });
  const sold = { ...BOOKED, sales: -210, "provider:stripe": 210 };
  expect(await balances(rig)).toEqual(sold);
  await refund(30);
  expect(await balances(rig)).toEqual({ ...BOOKED, sales: -180, "provider:stripe": 180 });
  await rig.control.failRefund(order.reference);
  await hear(rig, order);
  expect(await balances(rig)).toEqual(sold);
  await rig.control.dispute(order.reference, 5000);
  await hear(rig, order);
  expect(await balances(rig)).toEqual({ ...sold, "provider:stripe": 160, disputes: 50 });

  const [row] = await download(rig, ordersExport, {});
  expect(row).toMatchObject({ Cost: "152.00", Margin: "8.00", Disputed: "50.00", "Written off": "0.00" });
  expect(row?.["Captured at (UTC)"]).toMatch(/^\d{4}-/);
  const page = await orderPostings.handle(rig as never, FIONA, { orderId: order.id });
  expect(page?.margin).toEqual([euros(8)]);
  expect(page?.journals.map(({ kind }) => kind)).toEqual(["cost", "sale", "refund", "refund", "dispute"]);
  expect(await orderPostings.handle(rig as never, { ...OLIVE, role: "support" }, { orderId: order.id })).toBeNull();

  await rig.control.closeDispute(order.reference, "won");
  await hear(rig, order);
  expect(await balances(rig)).toEqual(sold);
  const movements = await download(rig, movementsExport, {});
  expect(movements.map(({ Amount }) => Amount)).toEqual(["210.00", "-30.00", "30.00", "-50.00", "50.00"]);
});

test("guests owe a balance until it is charged, and history gives the same journals on the same days", async () => {
  const sale = await sell(
    "stripe",
    (now) => ({ deposit: euros(60), balanceDueAt: new Date(now + HOUR).toISOString() }),
    { mayRefund: true },
  );
  const { rig, order } = sale;
  expect(await balances(rig)).toEqual({ ...BOOKED, sales: -210, "provider:stripe": 60, guests: 150 });
  await sale.pass(HOUR);
  expect(await balances(rig)).toEqual({ ...BOOKED, sales: -210, "provider:stripe": 210 });
  await sale.pass(2 * DAY);
  await sale.refund(20);
  await sale.pass(2 * DAY);
  await sale.cancel();
  expect(await balances(rig)).toEqual({});

  const days = [1, 3, 5].map((later) => new Date(order.createdAt + later * DAY).toISOString().slice(0, 10));
  const byDay = () => Promise.all(days.map((day) => balances(rig, day)));
  const posted = await byDay();
  expect(posted[1]).toEqual({ ...BOOKED, sales: -190, "provider:stripe": 190 });
  await catchUp(rig.db);
  await behindTriggers(rig, "DELETE FROM journals");
  expect(await verifyLedger(rig.db)).toMatchObject({ ok: false, orders: 1 });
  await rebuildLedger(rig.db);
  expect(await verifyLedger(rig.db)).toMatchObject({ ok: true });
  expect(await byDay()).toEqual(posted);
  expect(await rebuildLedger(rig.db)).toBe(0);
});

test.for([
  ["written_off", { sales: -210, write_offs: 210 }],
  ["paid_elsewhere", { sales: -210, guests: 210 }],
] as const)("a capture that fails later is owed by the guest until it is %s", async ([resolution, settled]) => {
  const { rig, order, quiet } = await sell("adyen");
  await rig.control.failCapture(order.reference);
  await quiet();
  expect(await balances(rig)).toEqual({ ...BOOKED, sales: -210, guests: 210 });
  await rig.act(order, { action: "resolve", cause: "capture_failed", resolution });
  await quiet();
  expect((await rig.order(order.id)).agreed.settledOutside).toBe(resolution);
  expect(await balances(rig)).toEqual({ ...BOOKED, ...settled });
});

test("another checkout's records are posted as they change, on their own dates, and ours are not posted again", async () => {
  const { rig, order } = await sell("stripe");
  const madeAt = Date.parse("2026-03-10");
  const payment = (id: string): ForeignRecord => {
    return { kind: "payment", id, number: "1042", madeAt, status: "captured", amount: euros(100), holdExpiresAt: null };
  };
  const booking = (status: "confirmed" | "cancelled", cost: number): ForeignRecord => {
    const said = { supplierReference: "1-1", reference: "1042", status, cost: euros(cost), stay: null };
    return { kind: "booking", number: "1042", madeAt, booking: said };
  };
  await saveRecords(rig.db, "stripe", [payment("pi_theirs"), payment(order.seen.payment?.id as string)], madeAt + DAY);
  await saveRecords(rig.db, "hotelbeds", [booking("confirmed", 80)], madeAt + DAY);
  const march = { sales: -100, "provider:stripe": 100, cost: 80, "supplier:hotelbeds": -80 };
  expect(await balances(rig, "2026-03-10")).toEqual(march);

  const refund = { id: "re_1", operation: null, amount: euros(75), status: "succeeded" } as const;
  await saveRecords(
    rig.db,
    "stripe",
    [payment("pi_theirs"), { kind: "refund", paymentId: "pi_theirs", refund }],
    madeAt + 30 * DAY,
  );
  await saveRecords(rig.db, "hotelbeds", [booking("cancelled", 20)], madeAt + 30 * DAY);
  expect(await balances(rig, "2026-03-31")).toEqual(march);
  expect(await balances(rig)).toEqual({ sales: -235, "provider:stripe": 235, cost: 172, "supplier:hotelbeds": -172 });
  expect(await verifyLedger(rig.db)).toMatchObject({ ok: true, records: 4 });
});

test("totals leave out no journal whose transaction ends late, and an account's rows page through its days", async () => {
  const rig = await createRig();
  const { db } = rig;
  const fee = (day: number) => {
    const lines = transfer("fees", "provider:stripe", 100);
    return { source: `fee ${day}`, kind: "fee" as const, at: Date.UTC(2026, 0, day), currency: "EUR", lines };
  };
  await catchUp(db);
  await db.prisma.$transaction(async (slow) => {
    await postJournals(slow, [fee(1)]);
    await db.prisma.$transaction((quick) =>
      postJournals(
        quick,
        Array.from({ length: 59 }, (_, day) => fee(day + 2)),
      ),
    );
    expect(await foldSome(db)).toBe(false);
  });
  expect(await foldSome(db)).toBe(true);
  expect(await balances(rig)).toEqual({ fees: 60, "provider:stripe": -60 });
  expect((await readMonthTotals(db, "2026-02")).map(({ amount }) => amount)).toEqual([2800, -2800]);

  const page = (cursor: object) => ledgerRows.handle(rig as never, FIONA, { account: "fees", ...cursor });
  const first = await page({});
  const second = await page({ after: first.next });
  expect([first.rows[0], second.rows[0], second.rows.at(-1)].map((one) => one?.source)).toEqual([
    "fee 60",
    "fee 10",
    "fee 1",
  ]);
  expect((await page({ before: second.previous })).rows).toEqual(first.rows);
});

test("journals export in each layout, under the accounts that finance has mapped", async () => {
  const { rig, order } = await sell("stripe");
  const map = (name: string, staff: typeof FIONA | typeof OLIVE = FIONA) =>
    callHandler(rig as never, mapAccount, staff, { key: name, account: "sales", code: "090", taxRate: "No VAT", name });
  expect(await map("=1+1")).toMatchObject({ ok: false });
  expect(await map("Sales", OLIVE)).toMatchObject({ ok: false, problem: "forbidden" });
  expect(await map("Income:Rooms, net")).toMatchObject({ ok: true });
  const [, sale] = await loadOrderJournals(rig.db, [order.id]);
  const [Journal, day] = [`J${sale?.id}`, new Date(sale?.at as number).toISOString().slice(0, 10)];
  const last = async (input: object) => (await download(rig, journalsExport, { from: day, to: day, ...input })).at(-1);

  expect(await last({})).toEqual({
    Date: day,
    Journal,
    Account: "sales",
    Currency: "EUR",
    Debit: "",
    Credit: "210.00",
    Order: order.id,
  });
  expect(await last({ format: "xero" })).toMatchObject({
    "*Narration": `Onceover ${Journal} Sale EUR`,
    "*Date": expect.stringMatching(/^\d\d [A-Z][a-z]{2} \d{4}$/),
    "*AccountCode": "090",
    "*TaxRate": "No VAT",
    "*Amount": "-210.00",
  });
  expect(await last({ format: "quickbooks" })).toMatchObject({
    "Journal No.": Journal,
    "Account Name": "Income:Rooms, net",
    Credits: "210.00",
  });
  expect(await last({ daily: "true" })).toMatchObject({ Journal: `D${day.replaceAll("-", "")}EUR`, Credit: "152.00" });

  const inYen = {
    source: "yen",
    kind: "fee",
    at: sale?.at as number,
    currency: "JPY",
    lines: transfer("fees", "bank", 5),
  } as const;
  await rig.db.prisma.$transaction((inside) => postJournals(inside, [inYen]));
  await expect(last({ format: "xero" })).rejects.toThrow("Choose one currency");
  expect(await last({ format: "xero", currency: "JPY" })).toMatchObject({ "*Amount": "-5" });
});
