import { utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { createClient } from "../../../lib/client/index";
import { addPartner } from "../../../lib/features/partners/partners";
import { importOrders, previewOrders } from "../../../lib/features/watch/import/import";
import type { StagedLine } from "../../../lib/features/watch/import/several-lines";
import { SHARED_FROM_BYTES, Staging } from "../../../lib/features/watch/import/staging";
import { type ForeignRecord, saveRecords } from "../../../lib/features/watch/records";
import { reportOf } from "../../../lib/features/watch/report";
import { type Database, openSession } from "../../../lib/platform/database/database";
import { temporaryFolder } from "../../support/folders";
import { runOnceover } from "../../support/onceover";
import { fileOf, text } from "../../support/reading";
import { createRig, HOUR, type Rig } from "../../support/rig";
import { createStack } from "../../support/stack";
import { workbook } from "../../support/workbooks";
import { coverAndMatch, DAY, eur, watchedCases } from "./support";

const SYSTEM = { type: "system" } as const;
const STAY = { hotel: "Hotel Miradouro", checkIn: "2031-03-20", checkOut: "2031-03-22" };

function shopOn(rig: Rig) {
  const ago = (days: number) => rig.engine.now() - days * DAY;
  const save = (provider: string, record: ForeignRecord) => saveRecords(rig.db, provider, [record], rig.engine.now());
  const given = (content: string | Uint8Array, asOf = ago(0), options = {}) => ({
    file: fileOf(content),
    asOf,
    options: { mapping: { columns: {} }, ...options },
  });
  return {
    ago,
    time: (days: number) => new Date(ago(days)).toISOString(),
    pay: (id: string, number: string | null, amount: number, days = 3) =>
      save("stripe", {
        kind: "payment",
        id,
        number,
        madeAt: ago(days),
        status: "captured",
        amount: eur(amount),
        holdExpiresAt: null,
      }),
    book: (supplierReference: string, number: string | null, days = 3) =>
      save("hotelbeds", {
        kind: "booking",
        number,
        madeAt: ago(days),
        booking: { supplierReference, reference: "", status: "confirmed", cost: eur(8000), stay: STAY },
      }),
    given,
    take: (...args: Parameters<typeof given>) => importOrders(rig, SYSTEM, given(...args)),
  };
}

async function cutWhoeverWaits({ pool }: Database) {
  const cut = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event_type = 'Lock'`;
  await expect.poll(async () => (await pool.query(cut)).rowCount, { timeout: 10_000 }).toBe(1);
}

test("a file finds wrong amounts and missing orders in the time that it covers, and takes several lines as one order", async () => {
  const rig = await createRig();
  const { time, pay, book, take, given } = shopOn(rig);
  await Promise.all([
    ...[pay("pi_1", "1001", 19_400, 9), book("B1", "1001", 9)],
    // Two rooms of one stay, whose records bear no number.
    ...[pay("pi_2", null, 10_000), pay("pi_3", null, 10_000), book("B2", null), book("B3", null)],
    ...[pay("pi_4", "1003", 3000, 2), pay("pi_5", "1003", 7000, 1), book("B4", "1003", 2)],
    ...[pay("pi_6", "lost", 5500), book("B5", "lost")],
    ...[
      pay("pi_7", "before", 5600, 12),
      book("B6", "before", 12),
      pay("pi_8", "after", 5700, 1),
      book("B7", "after", 1),
    ],
  ]);
  await coverAndMatch(rig);
  const file = text(
    "Order number,Created,Status,Amount,Currency,Payment id,Supplier,Supplier reference",
    `#1001,${time(9)},Completed,184.00,EUR,,HotelBeds,`,
    `#1002,${time(3)},Paid,100.00,EUR,pi_2,HOTELBEDS,B2`,
    `#1003,${time(2)},Paid,30.00,EUR,pi_4,Hotelbeds,B4`,
    `#1002,${time(3)},Paid,100.00,EUR,pi_3,HOTELBEDS,B3`,
    `#1003,${time(2)},Paid,70.00,EUR,pi_5,Hotelbeds,B4`,
  );
  const stored = () => rig.db.prisma.watchedOrder.count({ where: { updatedAt: { not: null } } });
  await expect(take(`${file}#1004,,Odd,,,,,\n`)).rejects.toThrow("not a known status");
  await expect(take(file + "#1003,,,,,,,\n".repeat(200))).rejects.toThrow("Line 4: its order number is on over 200");
  expect(await previewOrders(rig, given(file))).toMatchObject({ rows: 5, added: 3, problem: null });
  expect(await stored()).toBe(0);

  expect(await take(file, undefined, { partial: true })).toMatchObject({ rows: 5, added: 3, updated: 0, covers: null });
  expect(await watchedCases(rig)).toEqual(["1001 order_differs 1000"]);
  const again = await take(file);
  expect(again).toMatchObject({ added: 0, updated: 3, notes: [expect.any(String), expect.stringContaining("#1002")] });
  expect((await watchedCases(rig)).toSorted()).toEqual(["1001 order_differs 1000", "lost no_order 5500"]);
  expect(await rig.db.prisma.historyEntry.count({ where: { kind: "orders_imported" } })).toBe(2);
  expect(await rig.control.requests()).toEqual([]);

  const { ordersChecked } = await reportOf(rig.db, [], "UTC");
  await take(text("Order number,Created", `old,${time(90)}`, `before,${time(90)}`), undefined, { partial: true });
  expect(await reportOf(rig.db, [], "UTC")).toMatchObject({ ordersChecked, ordersBeforeLists: 1 });
});

test("a file that is large enough to be stored in two parts gives what a small one does", async () => {
  const rig = await createRig();
  const { time, take } = shopOn(rig);
  const numbers = Array.from({ length: 1500 }, (_, index) => 2000 + 2 * index);
  // An order's two lines are far apart, in different batches.
  const lines = ["30.00", "70.00"].flatMap((amount) =>
    numbers.map((number) => `${number},${time(3)},${amount},EUR,${"x".repeat(1500)}`),
  );
  const file = text("Order number,Created,Amount,Currency,Remarks", ...lines);
  const stored = () => rig.db.prisma.watchedOrder.groupBy({ by: ["amount"], _count: true });
  expect(file.length).toBeGreaterThan(SHARED_FROM_BYTES);

  await expect(take(`${file}1,${time(3)},lots,EUR,\n`)).rejects.toThrow("Line 3002");
  expect(await stored()).toEqual([]);
  expect(await take(file)).toMatchObject({ rows: 3000, added: 1500, updated: 0 });
  expect((await stored()).map(({ amount, _count }) => [Number(amount), _count])).toEqual([[10_000, 1500]]);
});

test("reading fails, and does not hang, when a connection that has fallen behind is lost", async () => {
  const { db } = await createRig();
  const holder = await openSession(db.url);
  onTestFinished(() => holder.end());
  const line = { key: "1", line: 1, updated_at: 0, name: "x".repeat(1_000_000) } as StagedLine;
  const failure = Staging.during(db, 0, async (staging) => {
    // A trigger stands in for a busy database.
    const { rows } = await holder.query(`SELECT pg_advisory_lock(17), relnamespace::regnamespace AS schema
      FROM pg_class WHERE relname = 'lines' AND relpersistence = 't'`);
    await holder.query(`CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS
      'BEGIN PERFORM pg_advisory_lock(17); RETURN NEW; END';
      CREATE TRIGGER stall BEFORE INSERT ON ${rows[0].schema}.lines FOR EACH ROW EXECUTE FUNCTION stall()`);
    await staging.load(Readable.from(Array(100).fill([line])));
  }).catch((error) => error);
  await cutWhoeverWaits(db);
  expect(await failure).toBeInstanceOf(Error);
});

test("a file in two parts names its first unclear orders, whichever part is quicker", async () => {
  const rig = await createRig();
  const numbers = [1001, 2001, 3001, 4001, 5001, 6001];
  const orders = shopOn(rig).given(
    text("Order number,Amount,Currency", ...[...numbers, ...numbers].map((number) => `${number},5.00,EUR`)),
  );
  const { notes } = await previewOrders(rig, { ...orders, file: { ...orders.file, size: SHARED_FROM_BYTES } });
  expect(notes[1]).toContain("1001, 2001, 3001, 4001, 5001 and 1 more");
});

test("an import that is cut short says what it left, and the audit has the part that was stored", async () => {
  const rig = await createRig();
  const { given } = shopOn(rig);
  const orders = given(text("Order number", "1001", "2001"));
  // Its two orders then go to different connections.
  orders.file = { ...orders.file, size: SHARED_FROM_BYTES };
  const stopped = "The import was stopped. Nothing was imported.";
  await expect(previewOrders(rig, orders, AbortSignal.abort())).rejects.toThrow(stopped);
  await expect(importOrders(rig, SYSTEM, orders, AbortSignal.abort())).rejects.toThrow(stopped);

  const rival = await openSession(rig.db.url);
  onTestFinished(() => rival.end());
  await rival.query("BEGIN; INSERT INTO watched_orders (key) VALUES ('2001')");
  const failure = importOrders(rig, SYSTEM, orders).catch(({ message }) => message);
  await cutWhoeverWaits(rig.db);
  expect(await failure).toMatch(/^The import failed \(.+\)\. Some of the orders may be stored\./);
  expect(await rig.db.prisma.watchedOrder.findMany()).toMatchObject([{ key: "1001" }]);
  const entries = await rig.db.prisma.historyEntry.findMany({ where: { kind: "orders_imported" } });
  expect(entries.map(({ facts }) => JSON.parse(facts))).toMatchObject([{ rows: 2, added: 1 }]);
});

test.each([
  ["changes", "2"],
  ["adds", "3"],
])("a newer word stays, when another writer %s an order while a file is being stored", async (_, key) => {
  const rig = await createRig();
  const { ago, take } = shopOn(rig);
  await take(text("Order number,Name", "1,First", "2,First", "4,First"), ago(3));
  const rival = await openSession(rig.db.url);
  onTestFinished(() => rival.end());
  await rival.query("BEGIN");
  await rival.query(
    `INSERT INTO watched_orders (key, name, updated_at) VALUES ($1, 'Newest', $2)
    ON CONFLICT (key) DO UPDATE SET name = excluded.name, updated_at = excluded.updated_at`,
    [key, new Date(ago(1))],
  );

  const importing = take(text("Order number,Name", "4,Zoë", "3,Zoë", "2,Zoë", "1,Zoë"), ago(2));
  const blocked = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
  await expect.poll(async () => (await rig.db.pool.query(blocked)).rowCount, { timeout: 10_000 }).toBe(1);
  // It waits with the earlier keys alone, whatever the file's order, so the other can go on to a later one.
  await rival.query("UPDATE watched_orders SET changes = changes + 1 WHERE key = '4'");
  await rival.query("COMMIT");
  await importing;
  const stored = await rig.db.prisma.watchedOrder.findMany({ orderBy: { key: "asc" } });
  expect(stored.map(({ name }) => name)).toEqual(["1", "2", "3", "4"].map((one) => (one === key ? "Newest" : "Zoë")));
});

test("a workbook's times of day order its updates, and with no Created its records say what it covers", async () => {
  const rig = await createRig();
  const { ago, pay, take } = shopOn(rig);
  await Promise.all([pay("pi_1", "1", 100, 5), pay("pi_2", null, 100, 2)]);
  const day = Math.floor(ago(1) / DAY) + 25_569;
  const at = (part: number) =>
    workbook({
      Orders: [
        ["Order number", "Payment id", "Updated"],
        ["1", "", { value: day + part, format: "yyyy-mm-dd hh:mm" }],
        ["2", "pi_2", { value: day, format: "yyyy-mm-dd" }],
      ],
    });
  const { covers } = await take(at(0.5));
  expect(Math.round(((covers?.until ?? 0) - (covers?.from ?? 0)) / HOUR)).toBe(71);
  expect(await take(at(0.25))).toMatchObject({ updated: 1, older: 1 });
});

test("a partner sends one order, which is matched at once and is no other partner's", async () => {
  const rig = await createRig();
  const { time, pay, book, take } = shopOn(rig);
  await Promise.all([pay("pi_1", null, 19_400), book("B1", "A/1")]);
  await coverAndMatch(rig);
  const client = createClient({ baseUrl: rig.url, apiKey: rig.partner.apiKey });
  const order = { amount: eur(18_400), paymentId: "pi_1", supplier: "HotelBeds", email: "ana@example.com", cost: null };

  const first = await client.putWatchedOrder("#a/1", { ...order, updatedAt: time(1) });
  expect(first).toMatchObject({ ...order, orderNumber: "#a/1", supplier: "hotelbeds", applied: true, status: null });
  expect(await watchedCases(rig)).toEqual(["A/1 order_differs 1000"]);
  const mended = { ...order, amount: eur(19_400) };
  expect(await client.putWatchedOrder("A/1", { ...mended, updatedAt: time(2) })).toEqual({ ...first, applied: false });

  const other = await addPartner(rig.db, { name: "Other" });
  const theirs = createClient({ baseUrl: rig.url, apiKey: other.apiKey });
  await expect(theirs.putWatchedOrder("A/1", mended)).rejects.toMatchObject({ status: 404 });
  expect(await watchedCases(rig)).toHaveLength(1);
  await take(text("Order number,Email", "2,ben@example.com"));
  expect(await theirs.putWatchedOrder("2", { updatedAt: time(1) })).toMatchObject({ applied: false, email: null });

  const put = (number: string, body: object) => rig.request("PUT", `/v1/watched-orders/${number}`, { body });
  expect((await put("A%2F1", mended)).status).toBe(200);
  expect(await watchedCases(rig)).toEqual([]);
  const refused = await Promise.all([
    put("1", { total: 1 }),
    put("%23", {}),
    put("%00", {}),
    put("1", { amount: 184 }),
  ]);
  expect(refused.map(({ status }) => status)).toEqual([400, 400, 400, 400]);
  expect(await rig.db.prisma.watchCoverage.count({ where: { list: "orders" } })).toBe(0);
});

test("the command dates a file by when it was modified, and names the option that answers a question", async () => {
  const stack = await createStack();
  onTestFinished(() => stack.close());
  const path = join(temporaryFolder(), "orders.csv");
  const run = (...more: string[]) => runOnceover(["orders", "import", path, "--json", ...more], { env: stack.env });
  await writeFile(path, text("Ours,Status", "1001,Ticketed"));
  const answers = ["--column", "number=Ours", "--status", "ticketed=paid"];
  expect((await run(...answers.slice(0, 2))).stderr).toMatch(
    /"Ticketed" is not.*--status WORD=STATUS.*Nothing was imported/,
  );
  expect(JSON.parse((await run(...answers)).stdout)).toMatchObject({ rows: 1, added: 1, updated: 0, older: 0 });
  await utimes(path, 1e9, 1e9);
  expect(JSON.parse((await run(...answers)).stdout)).toMatchObject({ rows: 1, added: 0, updated: 0, older: 1 });
});
