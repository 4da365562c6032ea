import type { Database } from "../../../platform/database/database";
import { Prisma } from "../../../platform/database/generated/client";
import { rowsOf } from "../../../platform/database/query";
import { LINKED_BILLS, OVERBILLED } from "../../reconciliation/index";
import { UNFOLDED_LINES } from "../ledger/fold";
import type { SupplierFigure } from "./shared";

const { sql } = Prisma;

/** `unbilled` and `balance` are as at the month's end. The rest are the month's own. */
export interface SupplierMonth extends Record<SupplierFigure | "balance", number> {
  id: string;
  supplier: string;
  month: string;
  currency: string;
}

const POSTED = sql`
  SELECT substr(account, 10) AS supplier, to_char(month, 'YYYY-MM') AS month, currency,
    CASE WHEN kind = 'bank' THEN 'paid' ELSE 'owed' END AS figure, CASE WHEN kind = 'bank' THEN amount ELSE -amount END AS amount
  FROM (
    SELECT month, account, currency, kind, amount FROM monthly_totals
    UNION ALL SELECT at::date, account, currency, kind, amount FROM (${Prisma.raw(UNFOLDED_LINES)}) unfolded
  ) lines WHERE account LIKE 'supplier:%'`;

function sumOf(figure: SupplierFigure): Prisma.Sql {
  return sql`coalesce(sum(amount) FILTER (WHERE figure = ${figure}), 0)::float8`;
}

/** Newest first. What is owed is billed, less what is queried of that, or else not yet billed. */
export function supplierMonths(db: Database): Promise<SupplierMonth[]> {
  return rowsOf(
    db,
    sql`
    SELECT concat_ws(' ', supplier, month, currency) AS id, *, sum(owed - billed + queried) OVER so_far AS unbilled,
      sum(owed - paid) OVER so_far AS balance
    FROM (
      SELECT supplier, month, currency, ${sumOf("owed")} AS owed, ${sumOf("billed")} AS billed,
        ${sumOf("queried")} AS queried, ${sumOf("paid")} AS paid
      FROM (
        ${POSTED}
        UNION ALL SELECT supplier, month, currency, 'billed', total FROM statement_bills
        UNION ALL SELECT supplier, month, currency, 'billed', amount FROM (${LINKED_BILLS}) linked
        UNION ALL SELECT supplier, month, currency, 'queried', amount FROM (${OVERBILLED}) excess
      ) parts GROUP BY 1, 2, 3
    ) months
    WINDOW so_far AS (PARTITION BY supplier, currency ORDER BY month) ORDER BY month DESC, supplier, currency`,
  );
}
