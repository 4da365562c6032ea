import { groupBy } from "../../../orders/group-by";
import { formatMoney } from "../../../orders/money";
import type { BankStatement } from "../../../platform/database/generated/client";
import type { Transaction } from "../../keyed-forms";

/** Money that moved between two statements of an account, and that no line shows. */
export interface Gap {
  account: string;
  /** The last day before it, and the first after it. */
  from: string;
  to: string;
  amount: number;
  currency: string;
  text: string;
}

async function gapBetween(transaction: Transaction, before: BankStatement, after: BankStatement): Promise<Gap[]> {
  const { account, currency, firstDay: to } = after;
  const { lastDay: from } = before;
  // A statement with no balances may have brought the lines between.
  const [{ between }] = await transaction.$queryRaw<[{ between: number }]>`
    SELECT coalesce(sum(l.amount), 0)::float8 AS between FROM bank_lines l JOIN bank_statements s ON s.id = l.statement_id
    WHERE l.day BETWEEN ${from} AND ${to} AND l.currency = ${currency} AND s.account IN ('', ${account})
      AND (s.opening IS NULL OR s.closing IS NULL OR (l.day > ${from} AND l.day < ${to}))`;
  const amount = Number(after.opening) - Number(before.closing) - between;
  if (amount === 0) return [];
  const [closes, opens] = [before.closing, after.opening].map((one) => formatMoney({ amount: Number(one), currency }));
  const text = `A statement ${account ? `of ${account} ` : ""}may be missing between ${from} and ${to}: the balance closes at ${closes}, and next opens at ${opens}.`;
  return [{ account, from, to, amount, currency, text }];
}

/** Statements that share a day may overlap, so nothing is concluded from those. */
export async function findGaps(transaction: Transaction): Promise<Gap[]> {
  const statements = await transaction.bankStatement.findMany({
    where: { opening: { not: null }, closing: { not: null } },
    orderBy: [{ firstDay: "asc" }, { lastDay: "asc" }],
  });
  const gaps: Gap[] = [];
  for (const all of groupBy(statements, ({ account, currency }) => `${currency} ${account}`).values()) {
    const starting = groupBy(all, ({ firstDay }) => firstDay);
    let latest: BankStatement[] = [];
    for (const next of all) {
      const before = latest.at(-1);
      const openings = (starting.get(next.firstDay) ?? []).map(({ opening }) => opening);
      if (before && before.lastDay < next.firstDay && !latest.some(({ closing }) => openings.includes(closing)))
        gaps.push(...(await gapBetween(transaction, before, next)));
      if (!before || next.lastDay > before.lastDay) latest = [next];
      else if (next.lastDay === before.lastDay) latest.push(next);
    }
  }
  return gaps;
}
