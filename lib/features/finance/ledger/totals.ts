import type { JournalKind, LedgerAccount } from "../../../orders/accounts";
import type { Money } from "../../../orders/money";
import type { Database } from "../../../platform/database/database";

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

const LINES = `SELECT id, at, kind, currency, coalesce(supplier, '') AS supplier, coalesce(partner_id, '') AS partner_id,
  unnest(accounts) AS account, unnest(amounts) AS amount FROM journals`;

const UNFOLDED = `${LINES} WHERE id > (SELECT coalesce(max(folded_to), 0) FROM ledger_progress)`;

/** Every account that has been posted to, at the end of that day in UTC, or now. Debits are positive. */
export async function readBalances({ pool }: Database, day = "infinity"): Promise<Balance[]> {
  const { rows } = await pool.query<Balance>(
    `SELECT account, sum(amount)::float8 AS amount, currency FROM (
       SELECT account, currency, amount FROM daily_totals WHERE day <= $1::date
       UNION ALL SELECT account, currency, amount FROM (${UNFOLDED}) AS lines WHERE at::date <= $1::date
     ) AS parts GROUP BY account, currency ORDER BY currency, account COLLATE "C"`,
    [day],
  );
  return rows;
}

/** What one month moved in each account, by kind of journal, supplier and partner. Debits are positive. */
export async function readMonthTotals({ pool }: Database, month: string): Promise<MonthTotal[]> {
  const keys = "account, currency, kind, supplier, partner_id";
  const { rows } = await pool.query<MonthTotal>(
    `SELECT account, currency, kind, supplier, partner_id AS "partnerId", sum(amount)::float8 AS amount FROM (
       SELECT ${keys}, amount FROM monthly_totals WHERE month = $1::date
       UNION ALL SELECT ${keys}, amount FROM (${UNFOLDED}) AS lines WHERE date_trunc('month', at)::date = $1::date
     ) AS parts GROUP BY ${keys} ORDER BY ${keys}`,
    [`${month}-01`],
  );
  return rows;
}
