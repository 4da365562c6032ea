import { formatMoney } from "../../../../orders/money";
import { ReadingError } from "../../../../platform/tables/reading/questions";
import type { Remainder } from "../../../../platform/tables/reading/terminal";
import type { BankSkipReason } from "../shared";

/** A file is held whole until its balances are checked. */
const MOST_LINES = 200_000;
export const MOST_TEXT = 1000;

/** One movement on a bank account. */
export interface ReadLine {
  /** Where it starts in its file. */
  line: number;
  /** When the bank booked it. */
  day: string;
  /** Minor units, positive for money in. */
  amount: number;
  currency: string;
  description: string;
  reference: string;
  /** The rest of what the bank says of it, where a reference can be too. */
  details: string;
  /** The bank's own id for it. Banks reuse these, so it only tells lines apart. */
  bankId: string;
  /** It takes back an earlier line. */
  reversal: boolean;
}

/** One account's lines in one currency. Balances are null where the file gives none. */
export interface ReadStatement {
  /** What a sentence calls it. */
  name: string;
  format: "csv" | "camt";
  /** Empty if nothing names it. */
  account: string;
  currency: string;
  from: string;
  to: string;
  opening: number | null;
  closing: number | null;
  lines: ReadLine[];
}

export interface Contents extends Remainder<BankSkipReason> {
  statements: ReadStatement[];
}

export function sumOf(lines: { amount: number }[]): number {
  return lines.reduce((sum, { amount }) => sum + amount, 0);
}

export function spanOf(days: string[]): Pick<ReadStatement, "from" | "to"> {
  const sorted = days.toSorted();
  return { from: sorted[0] ?? "", to: sorted.at(-1) ?? "" };
}

/** An account's number is the same however it is spaced. */
export function accountOf(text: string): string {
  const name = text.trim().slice(0, 100);
  return /\d{4}/.test(name) ? name.replace(/\s/g, "").toUpperCase() : name;
}

export function checkCount(lines: number): void {
  if (lines > MOST_LINES) throw new ReadingError("The file is over the limit of 200,000 lines. Split it by date.");
}

export function checkBalances({ name, opening, closing, currency, lines }: ReadStatement): void {
  const sum = sumOf(lines);
  if (opening === null || closing === null || opening + sum === closing) return;
  const [opens, moves, reaches, closes] = [opening, sum, opening + sum, closing].map((amount) =>
    formatMoney({ amount, currency }),
  );
  throw new ReadingError(
    `${name} does not add up. Its opening balance of ${opens} and its lines of ${moves} make ${reaches}, but its closing balance is ${closes}.`,
    "balances",
  );
}
