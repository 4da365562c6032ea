import { zipSync } from "fflate";
import { expect, test } from "vitest";
import type { BankMapping } from "../../../lib/features/finance/bank/read/columns";
import { readBankFile } from "../../../lib/features/finance/bank/read/file";
import { textFile } from "../../../lib/platform/tables/files";
import { camt, camtStatement } from "../../support/bank-files";

async function read(text: string | Buffer, mapping: Partial<BankMapping> = {}) {
  const { statements } = await readBankFile(textFile("file", text), { columns: {}, ...mapping });
  return statements.map(({ opening, closing, lines }) => [opening, lines.map(({ amount }) => amount), closing]);
}

const csv = (...lines: string[]) => `${lines.join("\n")}\n`;
const BALANCED = "Date,Description,Amount,Currency,Balance";

test.each<[string, string, unknown[]]>([
  [
    "the usual headings, with twins",
    csv("Date,Description,Reference,Amount,Currency", "2027-01-05,A,r,19.99,EUR", "2027-01-05,A,r,19.99,EUR"),
    [null, [1999, 1999], null],
  ],
  [
    "a German export, newest first, where Valuta is a date",
    csv(
      "Buchungstag;Valuta;Verwendungszweck;Betrag (EUR);Saldo",
      "06.01.2027;07.01.2027;B;-1.000,50;199,50",
      "05.01.2027;05.01.2027;A;1.100,00;1.200,00",
    ),
    [10000, [-100050, 110000], 19950],
  ],
  [
    "a column for each way, between stated balances, with a total",
    csv(
      "Currency: GBP",
      "Date,Details,Paid out,Paid in,Balance",
      "13/01/2027,Balance brought forward,,,5.00",
      "13/01/2027,Balance for booking 12,,20.00,",
      "13/01/2027,Total Energies,30.00,,5.00 DR",
      ",Total,30.00,20.00,",
    ),
    [500, [2000, -3000], -500],
  ],
  [
    "debits with a minus",
    csv("Date,Debit,Credit,Currency", "2027-01-05,-1.00,,EUR", "2027-01-05,,2.00,EUR"),
    [null, [-100, 200], null],
  ],
  [
    "CR as money in",
    csv("Date,Amount,Currency", "2027-01-05,1.00 CR,EUR", "2027-01-05,2.00 DR,EUR"),
    [null, [100, -200], null],
  ],
  [
    "a word for the way, and a pending line",
    csv(
      "Date,Type,Amount,Currency,Status",
      "2027-01-05,Debit,1.00,EUR,Booked",
      "2027-01-05,Credit,2.00,EUR,Booked",
      "2027-01-06,Credit,9.00,EUR,Pending",
    ),
    [null, [-100, 200], null],
  ],
  [
    "the day's closing balance on each line",
    csv(BALANCED, "2027-01-05,A,1.00,EUR,3.00", "2027-01-05,B,2.00,EUR,3.00", "2027-01-06,C,4.00,EUR,7.00"),
    [0, [100, 200, 400], 700],
  ],
])("a table is read: %s", async (_name, text, expected) => {
  expect(await read(text)).toEqual([expected]);
});

test.each<[string, string | RegExp]>([
  [
    csv(BALANCED, "2027-01-05,A,1.00,EUR,1.00", "2027-01-06,C,4.00,EUR,7.00"),
    "Line 3 has a balance of €7.00, but the lines before it make €5.00",
  ],
  [
    csv("Opening balance,1.00", "Date,Text,Amount,Currency", "2027-01-05,A,1.00,EUR", ",Closing balance,3.00,"),
    "does not add up",
  ],
  [csv("Date,Amount,Currency", "03/04/2027,1.00,EUR"), "day first or month first"],
  [csv("Date,Amount,Currency", "2027-01-05,1.000,EUR"), "could be 1.000 or 1000"],
  [csv("Date,Amount", "2027-01-05,1.00"), "names no currency"],
  [csv("Date,Kind,Amount,Currency", "2027-01-05,Fee,1.00,EUR", "2027-01-05,Debit,1.00,EUR"), 'line 3 says "Debit"'],
  [csv("Date,Amount,Currency", "2027-01-05,1.00 CR,EUR", "2027-01-05,2.00,EUR"), "Line 3 has no CR"],
  [csv("Date,Text,Amount,Currency", "2027-01-05,A,1.00,EUR", ",B,2.00,EUR"), "Line 3 has no date"],
  ["Date,Currency,Amount\n2027-01-05,EUR,10.00\n2027-01-06,EUR,12", "cut off"],
  [camt(camtStatement("1.00", "9.00", [{ amount: "2.00" }])), /make €3.00, but its closing balance is €9.00/],
  [camt(camtStatement("0", "2.005", [{ amount: "2.005" }])), "more decimals than EUR has"],
  [camt(camtStatement("0", "2", [{ amount: "2" }])).slice(0, -30), "damaged or cut off"],
  ["<html><body>Sign in</body></html>", "no camt.053 statement"],
  [":20:STARTUMS\n:25:123\n", "MT940"],
])("what cannot be read for certain is refused: %#", async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test("a person's answers settle it", async () => {
  const text = csv("Date,Amount,Balance", "03/04/2027,1.000,1", "04/04/2027,5,99");
  const answers = { dates: "day-first", decimal: "comma", currency: "EUR", ignoreBalances: true } as const;
  expect(await read(text, answers)).toEqual([[null, [100000, 500], null]]);
});

test("camt.053 is read exactly, with its batches, reversals and pending entries, zipped too", async () => {
  const part = (amount: string) => `<TxDtls><AmtDtls><TxAmt><Amt Ccy="EUR">${amount}</Amt></TxAmt></AmtDtls></TxDtls>`;
  const first = camtStatement("-1.00", "5.99", [
    { amount: "19.99000", status: "<Cd>BOOK</Cd>" },
    { amount: "-8", parts: part("3") + part("5") },
    { amount: "-4", parts: part("3") + part("5") },
    { amount: "-1", more: "<RvslInd>true</RvslInd>" },
    { amount: "50", status: "PDNG" },
  ]);
  const second = camtStatement("0", ".5", [{ amount: "+0.5" }], "NL00 9876");
  const expected = [
    [-100, [1999, -300, -500, -400, -100], 599],
    [0, [50], 50],
  ];
  expect(await read(camt(first, second))).toEqual(expected);
  expect(await read(camt(first, second).replace(/<(\/?)(?=\w)/g, "<$1c:"))).toEqual(expected);
  const files = { "2.xml": camt(first), "10.xml": camt(second), "copy.pdf": "%PDF", "__MACOSX/._2.xml": "x" };
  const zip = zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])));
  expect(await read(Buffer.from(zip))).toEqual(expected);
  await expect(read(Buffer.from(zip.slice(0, -30)))).rejects.toThrow("damaged");
});
