import Papa from "papaparse";
import { expect, test } from "vitest";
import { z } from "zod";
import { asOf, asOfExport } from "../../../lib/features/audit/as-of-view";
import { historyCount, historyExport } from "../../../lib/features/audit/views";
import { downloadOf, inBatches, sheet } from "../../../lib/features/export";
import type { Export } from "../../../lib/features/feature";
import { keysCount, keysExport } from "../../../lib/features/keys/list-view";
import { ordersExport } from "../../../lib/features/orders/list-export";
import { orders, ordersCount } from "../../../lib/features/orders/list-view";
import type { Role } from "../../../lib/orders/roles";
import { amountColumn, csvWriter, textColumn, timeColumn } from "../../../lib/platform/calls/csv";
import { Prisma } from "../../../lib/platform/database/generated/client";
import { rowsOf } from "../../../lib/platform/database/query";
import { multiply } from "../../support/multiply";
import { createRig, type Rig } from "../../support/rig";
import { attemptAs, readAs } from "./desk";

async function download(rig: Rig, role: Role, entry: Export<unknown>, params = {}) {
  const { body } = await readAs(rig, role, downloadOf("list", entry), params);
  return Papa.parse<Record<string, string>>(await new Response(body).text(), { header: true, skipEmptyLines: true })
    .data;
}

function endless(load: () => Promise<{ id: string }[]>): Export<unknown> {
  const columns = [textColumn("Id", (row: { id: string }) => row.id)];
  return { permission: "read", input: z.unknown(), handle: async () => sheet(columns, inBatches(load)) };
}

test("text that a spreadsheet would run or convert gets an apostrophe, and other text is untouched", () => {
  const { lines } = csvWriter([textColumn("Text", (text: string) => text)], "UTC");
  const written = (text: string) =>
    Papa.parse<string[]>(lines([text]), { delimiter: ",", newline: "\r\n" }).data[0]?.[0];
  const risky = ["=1+1", " +44 20", "-2", "@SUM(A1)", "\tx", "＝1", "007", "1E5", "3-4", "MAR1", "true", "'quoted"];
  for (const text of risky) expect(written(text)).toBe(`'${text}`);
  for (const text of ["Zoë O'Neil", 'a "b", c;\nd', "102-4256498", "May Smith"]) expect(written(text)).toBe(text);
});

test("amounts are exact in every currency, and times are in the zone that the heading names", () => {
  const money = csvWriter(
    [amountColumn("Amount", ([amount, currency]: [number, string]) => ({ amount, currency }))],
    "UTC",
  );
  expect(
    money.lines([
      [18_400, "JPY"],
      [5, "KWD"],
      [-1999, "EUR"],
      [Number.MAX_SAFE_INTEGER, "HUF"],
    ]),
  ).toBe("18400\r\n0.005\r\n-19.99\r\n90071992547409.91\r\n");
  const time = csvWriter([timeColumn("At", Date.parse)], "America/New_York");
  expect(time.headings + time.lines(["2027-01-01T05:00:00Z", "2027-07-01T03:30:09Z"])).toBe(
    "\ufeffAt (America/New_York)\r\n2027-01-01 00:00:00\r\n2027-06-30 23:30:09\r\n",
  );
});

test("times are those of Intl around every change of offset, and fields are quoted as Papa Parse quotes them", () => {
  for (const timeZone of ["Europe/Lisbon", "Australia/Lord_Howe", "Asia/Kathmandu", "Pacific/Apia"]) {
    const { format } = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "medium" });
    const times = Array.from({ length: 2000 }, (_, step) => Date.UTC(2011, 2, 1) + step * 14_401_777);
    times.push(Date.UTC(1900, 0, 1, 0, 0, 0, 500), Date.UTC(2011, 2, 27, 1) - 1, Date.UTC(2011, 2, 27, 1));
    const written = csvWriter([timeColumn("At", (at: number) => at)], timeZone).lines(times);
    expect(written).toBe(times.map((at) => `${format(at)}\r\n`).join(""));
  }
  const texts = ["a b", " a", "a ", 'a"b', "a,b", "a;b", "a\tb", "a\nb", "a\rb", "a\ufeff", ""];
  const columns = texts.map((text) => textColumn("Text", () => text));
  expect(csvWriter(columns, "UTC").lines([null])).toBe(
    `${Papa.unparse([texts], { quotes: (cell) => /[;\t]/.test(cell) })}\r\n`,
  );
});

test("the quick parsers read what the driver reads", async () => {
  const { db } = await createRig();
  const query = Prisma.sql`SELECT at, '{a,b:c_1}'::text[] AS plain, '{a,NULL,"b,c","null"}'::text[] AS odd, '{}'::text[] AS none,
      '{-1.5,2,1e-7}'::float8[] AS numbers, '{1e30,NULL}'::float8[] AS others
    FROM unnest('{2027-01-31 18:05:09,2027-01-31 18:05:09.2,2027-12-01 00:00:00.025,2027-01-31 18:05:09.1239,0044-03-15,infinity}'::timestamptz[]) AS at`;
  expect(await rowsOf(db, query)).toEqual((await db.pool.query(query.text)).rows);
});

test("an export has every row that its filters match once, across batches, and is recorded", async () => {
  const rig = await createRig();
  await multiply(rig, await rig.place(), 2100);
  const failed = await rig.place({ rateId: "sandbox-sold-out" });
  for (const params of [{ state: "confirmed" }, { state: "confirmed", q: "test guest", after: "ord_0" }]) {
    const rows = await download(rig, "ops", ordersExport, params);
    expect([rows.length, new Set(rows.map((row) => row.Order)).size]).toEqual([2101, 2101]);
    expect(rows[0]).toMatchObject({ Guest: "Test Guest", Currency: "EUR", Captured: "184.00", Held: "0.00" });
  }
  expect(await download(rig, "ops", ordersExport, { state: "voided" })).toEqual([]);
  expect(await download(rig, "ops", keysExport, { q: failed.reference })).toMatchObject([{ Status: "422" }]);
  const history = await download(rig, "auditor", historyExport);
  expect(history.filter((row) => row.Kind === "export")).toHaveLength(4);
});

test("exports are masked as their lists are", async () => {
  const rig = await createRig();
  const guest = { firstName: "Zelda", lastName: "Quux", email: "zelda@example.org" };
  const order = await rig.place({ guest, clientReference: guest.email, rateId: "sandbox-supplier-error" }, guest.email);
  await rig.act(order, { action: "void" }, { reason: "Zelda Quux rang" });
  for (const entry of [ordersExport, keysExport, historyExport]) {
    expect(JSON.stringify(await download(rig, "ops", entry))).toMatch(/zelda/i);
    for (const role of ["support", "auditor"] as const)
      expect(JSON.stringify(await download(rig, role, entry))).not.toMatch(/zelda|quux/i);
  }
});

test("a wrong zone and a role without the permission are refused", async () => {
  const rig = await createRig();
  const attempt = (entry: Export<unknown>, params = {}) => attemptAs(rig, "support", downloadOf("list", entry), params);
  expect(await attempt(ordersExport, { zone: "Mars/Olympus" })).toMatchObject({
    message: expect.stringMatching(/^“Time zone” must/),
  });
  expect(await attempt({ ...ordersExport, permission: "administer" })).toMatchObject({ problem: "forbidden" });
});

test("an export reads only just ahead of its client, and breaks off rather than end when the database goes", async () => {
  const rig = await createRig();
  let loads = 0;
  const entry = downloadOf(
    "list",
    endless(async () => [{ id: `row_${++loads}_${await rig.db.prisma.order.count()}` }]),
  );
  const reader = (await readAs(rig, "ops", entry, {})).body.getReader();
  for (let chunk = 0; chunk < 3; chunk++) await reader.read();
  await reader.cancel();
  await rig.place();
  expect(loads).toBeLessThanOrEqual(5);

  const { body } = await readAs(rig, "ops", entry, {});
  const comeBack = await rig.db.goAway();
  await expect(new Response(body).text()).rejects.toThrow("cut short");
  await comeBack();
});

test("a day's filter, its count and its file are in one zone", async () => {
  let now = Date.parse("2027-01-01T10:59:00Z");
  const rig = await createRig({ given: { clock: () => now } });
  const placed = [];
  for (const at of ["01T10:59", "01T11:00", "02T10:59", "02T11:00"]) {
    now = Date.parse(`2027-01-${at}:00Z`);
    placed.unshift((await rig.place()).id);
  }
  const day = { from: "2027-01-02", to: "2027-01-02", zone: "Pacific/Auckland" };
  const listed = async (filter: object) => (await readAs(rig, "ops", orders, filter)).rows.map(({ id }) => id);
  expect(await listed(day)).toEqual(placed.slice(1, 3));
  expect(await listed({ ...day, zone: undefined })).toEqual(placed.slice(0, 2));
  expect(await readAs(rig, "ops", ordersCount, day)).toEqual({ count: 2, more: false });
  expect((await download(rig, "ops", ordersExport, day)).map((row) => row["Created (Pacific/Auckland)"])).toEqual([
    "2027-01-02 23:59:00",
    "2027-01-02 00:00:00",
  ]);
  const entries = await download(rig, "ops", historyExport, { ...day, action: "transition" });
  expect(entries.map((row) => row["At (Pacific/Auckland)"]?.slice(0, 10))).toEqual(Array(12).fill("2027-01-02"));
  expect(await readAs(rig, "ops", historyCount, { ...day, action: "transition" })).toEqual({ count: 12, more: false });
  const report = await readAs(rig, "ops", asOf, day);
  expect([report.from, report.moment, report.open.entered]).toEqual([Date.parse("2027-01-01T11:00Z"), now, 2]);

  // The page's moment, however much later its file is asked for.
  now += 60_000;
  const page = await readAs(rig, "ops", asOf, {});
  now += 60_000;
  await rig.place();
  now += 60_000;
  expect(await download(rig, "ops", asOfExport, { at: new Date(page.moment).toISOString() })).toHaveLength(4);
});

test("a filtered list is counted beyond its page, up to a limit", async () => {
  const rig = await createRig();
  const order = await rig.place();
  await rig.place({ rateId: "sandbox-sold-out", guest: { firstName: "Ann", lastName: "Guest", email: "a@b.org" } });
  const copies = await multiply(rig, order, 10_000);
  const count = (filter: object) => readAs(rig, "ops", ordersCount, { ...filter, after: order.id });
  expect(await count({ q: "guest" })).toEqual({ count: 10_000, more: true });
  await rig.db.prisma.orderSearch.updateMany({ where: { orderId: { in: copies.slice(120) } }, data: { text: "" } });
  expect(await count({ q: "guest" })).toEqual({ count: 122, more: false });
  expect(await count({ q: "guest", state: "confirmed", partner: rig.partner.id })).toEqual({ count: 121, more: false });
  expect(await count({ state: "price_failed" })).toEqual({ count: 1, more: false });
  expect(await count({ q: order.reference, state: "voided" })).toEqual({ count: 0, more: false });
  expect(await readAs(rig, "ops", keysCount, { q: "guest" })).toEqual({ count: 2, more: false });
});
