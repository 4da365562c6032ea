import { formatMoney } from "../../../orders/money";
import { totalsOf } from "../../../orders/watch/sums";
import { providerLabel } from "../../../orders/wording";
import type { Database } from "../../../platform/database/database";
import type { EngineContext } from "../../context";
import { obstacles as bankObstacles } from "../bank/obstacles";
import { BANK_PATH } from "../bank/shared";
import { daysOf, monthSpan } from "../ledger/months";
import type { Balance } from "../ledger/totals";
import type { Obstacle } from "../obstacle";
import { obstacles as partnerObstacles } from "../partners/obstacles";
import { obstacles as payoutObstacles } from "../payouts/obstacles";
import { obstacles as supplierObstacles } from "../suppliers/obstacles";
import { type Calendar, monthsToClose, previousMonth } from "./calendar";
import { obstacles as orderObstacles } from "./orders";
import { type CheckName, CLOSE_PATH } from "./shared";

export interface Check {
  name: CheckName;
  obstacles: Obstacle[];
  /** What is known once there is no obstacle. */
  known: string;
  /** What nobody can check here. It does not stop the close, but the month is then not said to tie. */
  unchecked: string[];
}

export interface Books {
  month: string;
  calendar: Calendar;
  /** At the month's end. */
  balances: Balance[];
  /** The accounts that the month posted to. */
  accounts: string[];
}

function check(name: CheckName, obstacles: Obstacle[], known: string, unchecked: string[] = []): Check {
  return { name, obstacles, known, unchecked };
}

function checkMonths({ month, calendar }: Books): Check {
  const earlier = monthsToClose(calendar).filter((one) => one < month);
  const [first] = earlier;
  const text = `Months close in order, and ${first} is still open.`;
  const obstacles = first ? [{ text, count: earlier.length, href: `${CLOSE_PATH}?month=${first}` }] : [];
  return check("months", obstacles, "No earlier month with postings is open.");
}

async function checkPayouts({ db, engine }: EngineContext, { month, accounts }: Books): Promise<Check> {
  const used = accounts.flatMap((account) => /^provider:(.+)/.exec(account)?.[1] ?? []);
  const reporting = used.filter((name) => engine.providers.payments.get(name)?.payouts);
  const unchecked = used
    .filter((name) => !reporting.includes(name))
    .map((name) => `Payouts cannot be read for ${providerLabel(name)}, so its balance and fees are not checked.`);
  const known =
    reporting.length > 0
      ? `Payouts have been read for ${reporting.map(providerLabel).join(" and ")}, and no finding is open.`
      : "No finding is open.";
  return check("payouts", await payoutObstacles(db, month, reporting), known, unchecked);
}

/** A CSV spans only the days of its lines, so one that was imported after the month is taken to reach its end. */
async function checkBank(db: Database, { month, accounts }: Books): Promise<Check> {
  const { from, to } = daysOf(month);
  const [found, statements] = await Promise.all([
    bankObstacles(db, month),
    db.prisma.bankStatement.findMany({
      select: { firstDay: true, lastDay: true, importedAt: true },
      where: { lastDay: { gte: from } },
    }),
  ]);
  const own = statements.filter(({ firstDay }) => firstDay <= to);
  const days = own.flatMap(({ firstDay, lastDay }) => [firstDay, lastDay]).sort();
  const span = days.length > 0 ? `Its statements run from ${days[0]} to ${days.at(-1)}. ` : "";
  const known = `${span}No line is unmatched, and no payout is awaited.`;
  if (accounts.length === 0) return check("bank", found, known);
  if (!statements.some(({ importedAt }) => importedAt.getTime() >= monthSpan(month).until)) {
    const text =
      own.length > 0
        ? "No bank statement has been imported since the month ended."
        : "No bank statement has been imported for the month.";
    return check("bank", [{ text, count: 1, href: BANK_PATH }, ...found], known);
  }
  // An account with no line in a month may have no file to give.
  const unchecked = own.length > 0 ? [] : ["The bank's statements start after the month, so it is not checked there."];
  return check("bank", found, known, unchecked);
}

function checkLedger({ month, balances }: Books): Check {
  const obstacles = totalsOf(balances)
    .filter(({ amount }) => amount !== 0)
    .map((sum) => ({
      text: `The ledger's totals come to ${formatMoney(sum)}, not zero. Run \`onceover ledger verify\`.`,
      count: 1,
      href: `/finance/ledger?at=${daysOf(month).to}`,
    }));
  return check("ledger", obstacles, "It is up to date, and sums to zero in each currency.");
}

export async function runChecks(context: EngineContext, books: Books): Promise<Check[]> {
  const { db } = context;
  const { month, calendar } = books;
  const [orders, payouts, bank, suppliers, partners] = await Promise.all([
    orderObstacles(db, month, previousMonth(calendar, month)),
    checkPayouts(context, books),
    checkBank(db, books),
    supplierObstacles(db, month),
    partnerObstacles(db, month),
  ]);
  return [
    checkMonths(books),
    check("orders", orders, "The month's orders are settled, and no case puts their money in doubt."),
    payouts,
    bank,
    check("suppliers", suppliers, "No invoice query needs a decision. Cost that is not yet billed stands as agreed."),
    check("partners", partners, "No charge on account lacks a statement, and no recorded payment lacks a bank line."),
    checkLedger(books),
  ];
}
