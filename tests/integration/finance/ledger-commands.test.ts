import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { postJournals } from "../../../lib/features/finance/ledger/post";
import { transfer } from "../../../lib/orders/accounts";
import { fileDatabase } from "../../support/file-database";
import { temporaryFolder } from "../../support/folders";
import { runOnceover } from "../../support/onceover";

const db = await fileDatabase();
const ledger = (...args: string[]) => runOnceover(["ledger", ...args], { env: { DATABASE_URL: db.url } });

test("the commands give balances at a date, and write a file for each currency", async () => {
  const fee = (day: string, currency: string) => {
    return { source: day, kind: "fee" as const, at: Date.parse(day), currency, lines: transfer("fees", "bank", 150) };
  };
  const fees = [
    fee("2026-03-01", "EUR"),
    fee("2026-03-02", "EUR"),
    fee("2026-03-31T23:59Z", "JPY"),
    fee("2026-04-01", "EUR"),
  ];
  await db.prisma.$transaction((inside) => postJournals(inside, fees));
  const folder = temporaryFolder();
  const [balances, exported] = await Promise.all([
    ledger("balances", "--at", "2026-03-01", "--json"),
    ledger(
      "export",
      "--from",
      "2026-03-01",
      "--to",
      "2026-03-31",
      "--format",
      "quickbooks",
      "--out",
      join(folder, "march.csv"),
    ),
  ]);
  expect(JSON.parse(balances.stdout).balances).toEqual([
    { account: "bank", amount: -150, currency: "EUR" },
    { account: "fees", amount: 150, currency: "EUR" },
  ]);
  expect(exported.stdout).toContain("Wrote 4 lines in EUR");
  expect(readFileSync(join(folder, "march.JPY.csv"), "utf8").split("\r\n").slice(0, 2)).toEqual([
    "Journal No.,Journal Date,Account Name,Description,Debits,Credits,Currency",
    "J3,03/31/2026,Payment fees,Provider's fee (fees),150,,JPY",
  ]);

  await db.pool.query("UPDATE daily_totals SET amount = 1 WHERE account = 'fees' AND currency = 'JPY'");
  expect(await ledger("verify")).toMatchObject({ code: 1, stdout: expect.stringContaining("Wrong totals: 1.") });
});
