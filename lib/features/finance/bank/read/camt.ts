import { z } from "zod";
import { groupBy } from "../../../../orders/group-by";
import { fromDecimal, type Money } from "../../../../orders/money";
import { currencySchema } from "../../../../orders/money-schema";
import { Account, excerpt } from "../../../../platform/tables/cells";
import { FileError } from "../../../../platform/tables/table";
import type { BankSkipReason } from "../shared";
import {
  accountOf,
  type Contents,
  checkCount,
  MOST_TEXT,
  type ReadLine,
  type ReadStatement,
  spanOf,
  sumOf,
} from "./statement";
import { type Element, readXml } from "./xml";

/** ISO 20022's camt.053. Where versions 02 to 08 differ, both paths are tried. */

const SIGNS = new Map([
  ["CRDT", 1],
  ["DBIT", -1],
]);
const NOT_BOOKED = ["PDNG", "INFO", "FUTR"];
const daySchema = z.iso.date();

function fault({ line }: Element, what: string): never {
  throw new FileError(`Line ${line}: ${what}.`);
}

function moneyIn(amount: Element, sign: number): Money {
  const currency = amount.attributes.Ccy ?? "";
  if (!currencySchema.safeParse(currency).success) fault(amount, `"${excerpt(currency, 10)}" is not a currency`);
  // XML's decimals may be written as +1.5, .5 or 1. too.
  const [, whole, fraction] = /^\+?(?=\.?\d)(\d*)(?:\.(\d*))?$/.exec(amount.text) ?? [];
  if (whole === undefined) fault(amount, `"${excerpt(amount.text, 40)}" is not an amount`);
  const money = fromDecimal(`${sign < 0 ? "-" : ""}${whole || 0}.${fraction || 0}`, currency);
  return money ?? fault(amount, `${excerpt(amount.text, 40)} is too large, or has more decimals than ${currency} has`);
}

/** A reversal's indicator is already the way that the money moved. */
function signOf(element: Element): number {
  return SIGNS.get(element.first("CdtDbtInd")) ?? fault(element, "it does not say whether it is a credit or a debit");
}

function signedMoneyOf(element: Element): Money {
  return moneyIn(element.all("Amt")[0] ?? fault(element, "it has no amount"), signOf(element));
}

/** As the bank writes it, whatever zone follows. */
function dayOf(element: Element, ...names: string[]): string {
  const text = element.first(...names.flatMap((name) => [`${name}/Dt`, `${name}/DtTm`]));
  const day = text.slice(0, 10);
  if (daySchema.safeParse(day).success && day >= "1900") return day;
  return fault(element, text ? `"${excerpt(text, 40)}" is not a date` : "it has no date");
}

function joined(texts: string[]): string {
  return excerpt([...new Set(texts)].filter((text) => text && text !== "NOTPROVIDED").join(" "), MOST_TEXT);
}

function wordsOf(
  entry: Element,
  parts: Element[],
  amount: number,
): Pick<ReadLine, "description" | "reference" | "details"> {
  const texts = (...paths: string[]): string[] =>
    parts.flatMap((part) => paths.flatMap((path) => part.all(path).flatMap((found) => found.texts)));
  const other = amount > 0 ? "Dbtr" : "Cdtr";
  const said = texts(`RltdPties/${other}/Nm`, `RltdPties/${other}/Pty/Nm`, "RmtInf/Ustrd", "AddtlTxInf");
  return {
    description: joined([...said, entry.first("AddtlNtryInf")]),
    reference: joined(texts("Refs/EndToEndId", "RmtInf/Strd/CdtrRefInf/Ref")) || joined([entry.first("NtryRef")]),
    details: joined([entry.first("NtryRef"), entry.first("AcctSvcrRef"), ...texts("Refs", "RmtInf/Strd")]),
  };
}

/** In the account's currency, or null if the batch does not give it so. */
function shareOf(part: Element, entry: Element, currency: string): number | null {
  const amounts = ["Amt", "AmtDtls/TxAmt/Amt", "AmtDtls/InstdAmt/Amt"].flatMap((path) => part.all(path));
  const amount = amounts.find(({ attributes }) => attributes.Ccy === currency);
  return amount ? moneyIn(amount, signOf(part.first("CdtDbtInd") ? part : entry)).amount : null;
}

/** A batch becomes a line for each payment, if they add up to it. */
function linesOf(entry: Element): ReadLine[] {
  const { amount, currency } = signedMoneyOf(entry);
  const common = {
    currency,
    day: dayOf(entry, "BookgDt", "ValDt"),
    bankId: excerpt(entry.first("AcctSvcrRef"), 100),
    reversal: /^(true|1)$/.test(entry.first("RvslInd")),
  };
  const parts = entry.all("NtryDtls/TxDtls");
  const shares = (parts.length > 1 ? parts : []).flatMap((part) => {
    const share = shareOf(part, entry, currency);
    return share === null ? [] : { ...common, line: part.line, amount: share, ...wordsOf(entry, [part], share) };
  });
  if (shares.length > 1 && shares.length === parts.length && sumOf(shares) === amount) return shares;
  return [{ ...common, line: entry.line, amount, ...wordsOf(entry, parts, amount) }];
}

function statementsOf(statement: Element, lines: ReadLine[], account: string | undefined): ReadStatement[] {
  const name = `The statement "${excerpt(statement.first("Id"), 40)}" on line ${statement.line}`;
  const coded = (code: string): Element[] =>
    statement.all("Bal").filter((balance) => balance.first("Tp/CdOrPrtry/Cd") === code);
  const currencyOf = (balance: Element): string => balance.all("Amt")[0]?.attributes.Ccy ?? "";
  const byCurrency = groupBy(lines, ({ currency }) => currency);
  const currencies = new Set([...coded("CLBD").map(currencyOf), ...byCurrency.keys()]);
  return [...currencies].map((currency) => {
    const of = (code: string): Element[] => coded(code).filter((balance) => currencyOf(balance) === currency);
    // A statement of several pages has an interim balance where one page meets the next.
    const interim = of("ITBD");
    const opening = of("OPBD")[0] ?? of("PRCD")[0] ?? (of("CLBD")[0] || interim[1] ? interim.shift() : undefined);
    const closing = of("CLBD").at(-1) ?? interim.at(-1);
    const own = byCurrency.get(currency) ?? [];
    return {
      name,
      format: "camt",
      account: accountOf(statement.first("Acct/Id/IBAN", "Acct/Id/Othr/Id") || (account ?? "")),
      currency,
      ...spanOf([...own.map(({ day }) => day), ...(closing ? [dayOf(closing, "Dt")] : [])]),
      opening: opening ? signedMoneyOf(opening).amount : null,
      closing: closing ? signedMoneyOf(closing).amount : null,
      lines: own,
    };
  });
}

/** `account` is for a statement that names none. */
export async function readCamt(text: AsyncIterable<string>, account: string | undefined): Promise<Contents> {
  const statements: ReadStatement[] = [];
  const left = new Account<BankSkipReason>();
  let lines: ReadLine[] = [];
  let [count, found] = [0, false];
  await readXml(text, (element, parent) => {
    if (element.name === "Ntry" && parent?.name === "Stmt") {
      const status = element.first("Sts", "Sts/Cd", "Sts/Prtry");
      const cells = [status, element.first("Amt"), element.first("AddtlNtryInf")];
      if (NOT_BOOKED.includes(status)) left.skip({ line: element.line, cells }, "pending");
      else if (status !== "BOOK") fault(element, `the entry's status, "${excerpt(status, 40)}", is not understood`);
      else {
        const read = linesOf(element);
        count += read.length;
        checkCount(count);
        for (const line of read) lines.push(line);
      }
      return true;
    }
    if (element.name !== "Stmt" || parent?.name !== "BkToCstmrStmt") return false;
    statements.push(...statementsOf(element, lines, account));
    [lines, found] = [[], true];
    return true;
  });
  if (!found) throw new FileError("The file is XML or a web page, but holds no camt.053 statement.");
  return { statements, skipped: left.skipped, notes: [] };
}
