import { hash } from "node:crypto";
import type { EngineContext } from "../../context";
import { daysOf } from "../ledger/months";
import { type Balance, type MonthTotal, readBalances, readMonthTotals } from "../ledger/totals";
import { type Calendar, closeOf } from "./calendar";
import { type Check, runChecks } from "./checks";

/**
 * `running` has not ended, and `blocked` has an obstacle. The rest can be closed: `ties`, `unchecked` where a part cannot
 * be held against anything, and `empty` with no postings.
 */
export type Verdict = "closed" | "running" | "blocked" | "empty" | "unchecked" | "ties";

export interface Standing {
  month: string;
  verdict: Verdict;
  /** None once it is closed, or while it is running. */
  checks: Check[];
  totals: MonthTotal[];
  /** At the month's end. */
  balances: Balance[];
}

export function digestOf(balances: Balance[]): string {
  return hash("sha256", JSON.stringify(balances.map(({ account, currency, amount }) => [account, currency, amount])));
}

export function isClosable(verdict: Verdict): boolean {
  return verdict === "ties" || verdict === "unchecked" || verdict === "empty";
}

function verdictOf(checks: Check[], totals: MonthTotal[]): Verdict {
  if (checks.some(({ obstacles }) => obstacles.length > 0)) return "blocked";
  if (totals.length === 0) return "empty";
  return checks.some(({ unchecked }) => unchecked.length > 0) ? "unchecked" : "ties";
}

export async function standingOf(context: EngineContext, calendar: Calendar, month: string): Promise<Standing> {
  const { db } = context;
  const [totals, balances] = await Promise.all([readMonthTotals(db, month), readBalances(db, daysOf(month).to)]);
  const figures = { month, totals, balances };
  if (closeOf(calendar, month)) return { ...figures, verdict: "closed", checks: [] };
  if (month >= calendar.current) return { ...figures, verdict: "running", checks: [] };
  const accounts = [...new Set(totals.map(({ account }) => account))];
  const checks = await runChecks(context, { month, calendar, balances, accounts });
  return { ...figures, verdict: verdictOf(checks, totals), checks };
}
