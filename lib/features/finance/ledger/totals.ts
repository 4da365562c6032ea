import type { JournalKind, LedgerAccount } from "../../../orders/accounts";
import type { Money } from "../../../orders/money";
import type { Database } from "../../../platform/database/database";
import type { Transaction } from "../../keyed-forms";
import { requireCaughtUp } from "./catch-up";
import { UNFOLDED_LINES } from "./fold";

/** Sums of the journals. A job folds them into totals, and each read adds those that it has not reached. */

export interface Balance extends Money {
  account: LedgerAccount;
}

/** A supplier or partner that is absent is empty. */
export interface MonthTotal extends Balance {
  kind: JournalKind;
  supplier: string;
  partnerId: string;
}

/** Every account that has been posted to, at the end of that day in UTC, or now. Debits are positive. */
export async function readBalances(db: Database, day = "infinity"): Promise<Balance[]> {
  await requireCaughtUp(db);
  return sumBalances(db.prisma, day);
}

/** The same as the ledger stands, for a transaction that holds its locks. */
export function sumBalances(transaction: Transaction, day: string): Promise<Balance[]> {
  return transaction.$queryRawUnsafe(
    `SELECT account, sum(amount)::float8 AS amount, currency FROM (
       SELECT account, currency, amount FROM daily_totals WHERE day <= $1::date
       UNION ALL SELECT account, currency, amount FROM (${UNFOLDED_LINES}) AS lines WHERE at::date <= $1::date
     ) AS parts GROUP BY account, currency ORDER BY currency, account COLLATE "C"`,
    day,
  );
}

/** What one month moved in each account, by kind of journal, supplier and partner. Debits are positive. */
export async function readMonthTotals(db: Database, month: string): Promise<MonthTotal[]> {
  const keys = "account, currency, kind, supplier, partner_id";
  await requireCaughtUp(db);
  const { rows } = await db.pool.query<MonthTotal>(
    `SELECT account, currency, kind, supplier, partner_id AS "partnerId", sum(amount)::float8 AS amount FROM (
       SELECT ${keys}, amount FROM monthly_totals WHERE month = $1::date
       UNION ALL SELECT ${keys}, amount FROM (${UNFOLDED_LINES}) AS lines WHERE date_trunc('month', at)::date = $1::date
     ) AS parts GROUP BY ${keys} ORDER BY ${keys}`,
    [`${month}-01`],
  );
  return rows;
}

export interface DayTotal extends Balance {
  day: string;
}

/** What each of those days moved in each account, oldest first. */
export async function readDayTotals(db: Database, from = "-infinity", to = "infinity"): Promise<DayTotal[]> {
  await requireCaughtUp(db);
  const { rows } = await db.pool.query<DayTotal>(
    `SELECT day::text, account, currency, sum(amount)::float8 AS amount FROM (
       SELECT day, account, currency, amount FROM daily_totals
       UNION ALL SELECT at::date, account, currency, amount FROM (${UNFOLDED_LINES}) AS lines
     ) AS parts WHERE day BETWEEN $1::date AND $2::date
     GROUP BY parts.day, currency, account ORDER BY parts.day, currency, account COLLATE "C"`,
    [from, to],
  );
  return rows;
}
