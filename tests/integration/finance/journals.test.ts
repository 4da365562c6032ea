import { expect, test } from "vitest";
import { insertJournalsSql, JOURNAL_COLUMNS } from "../../../lib/engine/store/journals";
import { lockMonth, type NewJournal, postJournals } from "../../../lib/features/finance/ledger/post";
import { readBalances, readMonthTotals } from "../../../lib/features/finance/ledger/totals";
import { transfer } from "../../../lib/orders/accounts";
import { packColumns, unpackColumnsSql } from "../../../lib/platform/database/columns";
import { fileDatabase } from "../../support/file-database";

const db = await fileDatabase();

const fee = (source: string, day: string, amount: number): NewJournal => ({
  source,
  kind: "fee",
  at: Date.parse(day),
  currency: "EUR",
  lines: transfer("fees", 'provider:a "b", c', amount),
});

const post = (...journals: NewJournal[]) => db.prisma.$transaction((inside) => postJournals(inside, journals));

test("a repeat posts nothing, and late news posts to the open month", async () => {
  expect(await post(fee("a", "2026-03-10", 100), fee("a", "2026-03-10", 100), fee("none", "2026-03-10", 0))).toBe(1);
  await db.prisma.$transaction((inside) => lockMonth(inside, "2026-03", "system"));
  expect(await post(fee("a", "2026-03-10", 100), fee("b", "2026-03-11", 7))).toBe(1);

  expect(await readBalances(db, "2026-03-31")).toEqual([
    { account: "fees", amount: 100, currency: "EUR" },
    { account: 'provider:a "b", c', amount: -100, currency: "EUR" },
  ]);
  expect((await readMonthTotals(db, "2026-04")).map(({ amount }) => amount)).toEqual([7, -7]);
  expect(await db.prisma.journal.findFirst({ where: { source: "b" } })).toMatchObject({
    at: new Date("2026-04-01"),
    happenedAt: new Date("2026-03-11"),
  });
});

test("the database refuses a journal that does not balance, and any change to one", async () => {
  await post(fee("kept", "2026-05-01", 1));
  const lopsided: NewJournal = { ...fee("lopsided", "2026-05-01", 1), lines: [{ account: "fees", amount: 1 }] };
  await expect(post(lopsided)).rejects.toThrow("journals_balance");
  for (const sql of ["UPDATE journals SET at = now()", "DELETE FROM journals", "TRUNCATE journals"])
    await expect(db.pool.query(sql)).rejects.toThrow("append-only");
});

test("a checkout's connection posts by indexes alone, since any other plan is compiled at every commit", async () => {
  const explain = `EXPLAIN ${insertJournalsSql(`${unpackColumnsSql(JOURNAL_COLUMNS, 1)} AS r`)}`;
  const { rows } = await db.hot.query(explain, packColumns(JOURNAL_COLUMNS, []));
  expect(JSON.stringify(rows)).toContain("closed_months");
  expect(JSON.stringify(rows)).not.toContain("Seq Scan");
});
