import { Prisma } from "../../platform/database/generated/client";
import { IS_DECIDED, IS_OPEN, STATE } from "./finding-states";

/** What statements have billed for our orders, for finance to read. */

const { sql } = Prisma;

/** Ids start with the time, and this much of it changes every nine hours. */
export function bucketOf(orderId: Prisma.Sql): Prisma.Sql {
  return sql`left(${orderId}, 9)`;
}

/** A row for each charge or credit in the arrays `s` that meet the condition. */
export function billsIn(condition: Prisma.Sql): Prisma.Sql {
  return sql`
    SELECT s.run_id, s.supplier, s.month, s.currency, bill.order_id, bill.amount, bill.occurrence
    FROM statement_bills s, unnest(order_ids, amounts, occurrences) AS bill (order_id, amount, occurrence)
    WHERE ${condition}`;
}

/** Of a run `r`. A statement that is sent ahead of its period counts when it comes. */
const BILLED_MONTH = sql`least(left(r.period_to, 7), to_char(r.started_at AT TIME ZONE 'UTC', 'YYYY-MM'))`;

const THEIRS = sql`(f.detail #>> '{theirs,amount}')::bigint`;
const CURRENCY = sql`f.detail #>> '{theirs,currency}'`;

/** Rows that a person has given their order. They are not in the arrays, since a link can be undone. */
export const LINKED_BILLS = sql`
  SELECT r.id AS run_id, f.provider AS supplier, ${BILLED_MONTH} AS month, ${CURRENCY} AS currency,
    f.linked_to AS order_id, ${THEIRS} AS amount, 1 AS occurrence
  FROM findings f JOIN reconciliation_runs r ON r.id = f.run_id WHERE f.linked_to IS NOT NULL`;

/** What is billed for an order beyond what we owe, and has not been accepted or put right. */
export const OVERBILLED = sql`
  SELECT * FROM (
    SELECT f.id, f.provider AS supplier, ${BILLED_MONTH} AS month, ${CURRENCY} AS currency, f.order_id, ${THEIRS} - CASE
        WHEN f.detail -> 'extra' = 'false' AND f.detail -> 'billedIn' IS NULL
          AND f.detail #>> '{ours,currency}' = ${CURRENCY} THEN (f.detail #>> '{ours,amount}')::bigint ELSE 0 END AS amount
    FROM findings f JOIN reconciliation_runs r ON r.id = f.shown_in[cardinality(f.shown_in)]
    WHERE ((${IS_OPEN} AND ${STATE} = 'open') OR (${IS_DECIDED} AND f.state = 'disputed'))
      AND f.order_id IS NOT NULL AND f.kind <> 'dates_differ'
  ) excess WHERE amount > 0`;
