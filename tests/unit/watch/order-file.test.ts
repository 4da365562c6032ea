import { expect, test } from "vitest";
import { findOrderLayout } from "../../../lib/features/watch/import/columns";
import type { OrderMapping, OrderOptions } from "../../../lib/features/watch/import/options";
import { type OrderLine, OrderReader } from "../../../lib/features/watch/import/reader";
import { joinLines, type StagedLine } from "../../../lib/features/watch/import/several-lines";
import { FileSpan } from "../../../lib/features/watch/import/span";
import { momentReader } from "../../../lib/platform/tables/reading/moments";
import { linesOf } from "../../../lib/platform/tables/reading/pass";
import { fileOf, text } from "../../support/reading";

async function read(content: string, given: Partial<OrderMapping> = {}) {
  const mapping = { columns: {}, ...given };
  const layout = await findOrderLayout(fileOf(content), mapping);
  const reader = new OrderReader(layout, mapping, "orders.csv");
  const lines: OrderLine[] = [];
  for await (const batch of linesOf(layout, reader)) lines.push(...batch);
  const skipped = reader.account.skipped.flatMap(({ reason, lines }) => lines.map(({ line }) => `${line} ${reason}`));
  return { lines, skipped };
}

const HEAD = "Order number,Created,Status,Amount,Currency";
const ROWS = ["1001,2027-01-02,Paid,184.00,EUR", "1002,2027-01-03,Paid,16.00,EUR"];

test("every line is read or skipped for a reason", async () => {
  const { lines, skipped } = await read(
    text("Orders of January", "", HEAD, ...ROWS, "Total,,,200.00,", HEAD, "twice,2027-01-03,,5.00,EUR", "Page 1 of 1"),
  );
  expect(lines.map(({ number }) => number)).toEqual(["1001", "1002", "twice"]);
  expect(skipped).toEqual(["1 title", "6 total", "7 headings", "9 note"]);
});

test.each([
  [
    "a number and a time as programs spoil them",
    text("Order,Created", "1001.0,1970-01-01"),
    [{ number: "1001", created: null }],
  ],
  ["only order numbers", text("Order number", "#a1", "b"), [{ number: "#a1" }, { number: "b" }]],
  [
    "an order's name, and a line for each item",
    text(
      "Name,Id,Financial Status,Total,Currency,Billing Name",
      "#1001,5512,partially_paid,9.50,USD,Ana Reis",
      "#1001,,,,,",
    ),
    [
      { number: "#1001", status: "pending", amount: { amount: 950, currency: "USD" }, name: "Ana Reis" },
      { amount: null },
    ],
  ],
  [
    "a cost in a currency of its own",
    text("Order ID;Order Number;Order Status;Order Total (GBP);Cost (EUR)", "7;A-7;wc-on-hold;1.234,50;900"),
    [{ number: "A-7", amount: { amount: 123_450, currency: "GBP" }, cost: { amount: 90_000, currency: "EUR" } }],
  ],
  ["no line ending after a shorter cost", "Order,Currency,Cost\n1,EUR,100.00\n2,EUR,200.00\n3,EUR,9.00", [{}, {}, {}]],
])("%s", async (_, content, expected) => {
  expect((await read(content)).lines).toMatchObject(expected);
});

test.each([
  [text(HEAD, ...ROWS, "1003,2027-01-03,Cancellation requested,1.00,EUR"), '"Cancellation requested" is not a known'],
  [text(HEAD, ...ROWS, ",2027-01-03,Paid,1.00,EUR"), "Line 4 looks like an order, but has no order number"],
  [text(HEAD, ...ROWS, "1003;2027-01-03;Paid;1.00;EUR"), "Line 4 looks like an order, but its values"],
  [text(HEAD, ...ROWS, "1003,2027-01-03,Paid,-1.00,EUR"), "Line 4 has a negative amount"],
  [text(HEAD, ...ROWS, "Total,,,300.00,"), "Line 4 is called a total"],
  [text(HEAD, ...ROWS, "Amount,Order number,Status"), "Line 4 has other headings"],
  [`${text(HEAD, ...ROWS)}1003,2027-01-03,Paid,18`, "Line 4"],
  [text(HEAD, '"1,001",2027-01-03,Paid,1.00,EUR'), "is written as a quantity"],
  [text(HEAD, "1.23457E+11,2027-01-03,Paid,1.00,EUR"), "rounded by a spreadsheet"],
  [text(HEAD, "1001,03/04/2027,Paid,1.00,EUR"), "day first or month first"],
  [text(HEAD, "1001,2027-01-03 25:00,Paid,1.00,EUR"), "is not a time"],
  [text(HEAD, "1001,2027-01-03,Paid,1.000,KWD"), "could be 1.000 or 1000"],
  [text("Order number,Amount", "1001,$184.00"), "names no currency"],
  [text("Order number,Amount (cents),Currency", "1001,18400,EUR"), "not in whole units"],
  [text("Guest,Amount", "Ana,1.00"), "No column is recognised as the order number"],
])("%j is refused", async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test.each([
  ["2027-01-03T10:00:00+02:00", undefined, "2027-01-03T08:00"],
  ["2027-01-03 10:00:00 -0500", "Asia/Tokyo", "2027-01-03T15:00"],
  ["3 Jul 2027, 12:30 am", "Europe/Paris", "2027-07-02T22:30"],
  ["46390.75", "UTC", "2027-01-03T18:00"],
  ["1798970400", undefined, "2027-01-03T10:00"],
])("%s in %s is %s UTC", async (written, zone, expected) => {
  const { lines } = await read(text("Order\tCreated", `1\t${written}`), { zone });
  expect(lines[0].created).toMatchObject({ earliest: Date.parse(`${expected}Z`), latest: Date.parse(`${expected}Z`) });
});

const [A, B] = [
  { payment_id: "pi_1", supplier_reference: "B1" },
  { payment_id: "pi_2", supplier_reference: "B2" },
];

test.each<[string, object[], number | null, OrderMapping["repeats"]?]>([
  [
    "two stays",
    [
      { ...A, amount: 100 },
      { ...B, amount: 250 },
    ],
    350,
  ],
  [
    "a deposit and a later balance",
    [
      { ...A, amount: 30 },
      { ...A, payment_id: "pi_2", amount: 70, updated_at: 2 },
    ],
    100,
  ],
  [
    "a line twice",
    [
      { ...A, amount: 100 },
      { ...A, amount: 100 },
    ],
    100,
  ],
  ["a line with no time of its own", [{ amount: 100 }, { updated_at: 2, is_dated: false }], 100],
  ["a total on the first line", [{ amount: 100 }, {}], 100],
  [
    "a later update",
    [
      { ...A, amount: 120, updated_at: 2 },
      { ...A, amount: 100 },
    ],
    120,
  ],
  [
    "halves or a total twice",
    [
      { ...A, amount: 100 },
      { ...B, amount: 100 },
    ],
    null,
  ],
  [
    "halves, by a person's word",
    [
      { ...A, amount: 100 },
      { ...B, amount: 100 },
    ],
    200,
    "part",
  ],
  [
    "a total twice, by a person's word",
    [
      { ...A, amount: 100 },
      { ...B, amount: 100 },
    ],
    100,
    "total",
  ],
  ["an update or a balance", [{ amount: 30 }, { amount: 70, updated_at: 2 }], null],
  [
    "one stay cancelled",
    [
      { ...A, amount: 100, status: "cancelled" },
      { ...B, amount: 250, status: "paid" },
    ],
    null,
  ],
  [
    "two currencies",
    [
      { ...A, amount: 100 },
      { ...B, amount: 250, currency: "USD" },
    ],
    null,
  ],
])("an order on several lines: %s", (_, lines, amount, repeats) => {
  const staged = lines.map(
    (one, line) => ({ key: "1", line, updated_at: 1, is_dated: true, currency: "EUR", ...one }) as StagedLine,
  );
  const { order, isAmountUnclear } = joinLines(staged, repeats);
  expect([order.amount ?? null, isAmountUnclear]).toEqual([amount, amount === null]);
  expect(order.status).not.toBe("cancelled");
});

test.each<[string[], Partial<OrderOptions>, string[], string | null]>([
  [["01-01T10:00:00Z", "01-09T10:00:00Z", "12-31T00:00:00Z"], {}, [], "01-01T10:30 01-09T09:30"],
  [["01-01 10:00", "01-09 10:00"], {}, [], "01-01T22:30 01-08T19:30"],
  [["01-01", "01-09"], {}, [], "01-02T12:30 01-08T09:30"],
  [["01-01", "01-09"], { mapping: { columns: {}, zone: "UTC" } }, [], "01-02T00:30 01-08T23:30"],
  [["01-01", "01-09"], {}, ["01-01T08:00", "01-09T08:00"], "01-01T08:30 01-09T07:30"],
  [["01-01", "01-05"], {}, ["01-01T08:00", "01-09T08:00"], "01-01T08:30 01-04T09:30"],
  [[], {}, ["01-02T08:00", "01-03T08:00"], "01-02T08:30 01-03T07:30"],
  [[], {}, [], null],
  [["01-09"], {}, [], null],
  [["01-01", "01-09"], { partial: true }, [], null],
  [[], { from: "2027-01-01", to: "2027-01-31", mapping: { columns: {}, zone: "UTC" } }, [], "01-01T00:30 01-09T23:30"],
])("a file of 10 January, with orders of %j, %j and records of %j, covers %s", async (days, given, made, expected) => {
  const options = { mapping: { columns: {} }, ...given } as OrderOptions;
  const span = new FileSpan(options, Date.parse("2027-01-10"));
  for (const day of days) span.add(momentReader((text) => text.slice(0, 10), options.mapping.zone)(`2027-${day}`));
  const [firstBy = null, lastAt = null] = made.map((time) => new Date(`2027-${time}Z`));
  const covered = await span.covered({ firstRecords: async () => ({ firstBy, lastAt }) });
  const shown = covered && [covered.from, covered.until].map((at) => new Date(at).toISOString().slice(5, 16));
  expect(shown?.join(" ") ?? null).toBe(expected);
});

test.each(["2027-01-09T23:59:59Z", "2028-02-29T00:10:07.045Z"])("%s is read to the millisecond", (written) => {
  expect(momentReader((text) => text.slice(0, 10), undefined)(written).at).toBe(Date.parse(written));
});
