import { DAY_MS } from "../../../orders/durations";
import { idFloor } from "../../../orders/ids";
import type { Database } from "../../../platform/database/database";
import { Prisma } from "../../../platform/database/generated/client";
import { PAGE_SIZE, type Page } from "../../../platform/database/paging";
import { rowsOf } from "../../../platform/database/query";
import { billsIn, bucketOf, LINKED_BILLS, OVERBILLED } from "../../reconciliation/index";
import { monthSpan } from "../ledger/months";
import type { SupplierFigure } from "./shared";

/** The orders behind one figure. Nothing indexes them, so they are sought among a few thousand orders at a time. */

const { sql } = Prisma;
const ORDERS_AT_ONCE = 2000;
const MOST_TRIES = 25;

export interface Wanted {
  supplier: string;
  month: string;
  currency: string;
  figure: Exclude<SupplierFigure, "paid">;
  after?: string;
}

/** Only the figure that is wanted is sure, but what is not yet billed comes with all its parts. */
export interface SupplierOrder extends Record<Wanted["figure"], number> {
  id: string;
  reference: string;
}

function ordersBetween({ supplier, month, currency, figure }: Wanted, first: string, until: string): Prisma.Sql {
  const span = monthSpan(month);
  const isCumulative = figure === "unbilled";
  const needs = (part: Wanted["figure"]): boolean => isCumulative || figure === part;
  const inRange = sql`order_id >= ${first} AND order_id < ${until} AND currency = ${currency}`;
  const isWanted = sql`${inRange} AND supplier = ${supplier} AND ${isCumulative ? sql`month <= ${month}` : sql`month = ${month}`}`;
  const buckets = sql`s.supplier = ${supplier} AND s.bucket BETWEEN ${bucketOf(sql`${first}`)} AND ${bucketOf(sql`${until}`)}`;
  return sql`
    SELECT sums.*, (SELECT reference FROM orders WHERE orders.id = sums.id) FROM (
      SELECT order_id AS id, sum(owed)::float8 AS owed, sum(billed)::float8 AS billed, sum(queried)::float8 AS queried,
        sum(owed - billed + queried)::float8 AS unbilled
      FROM (
        SELECT order_id, -amount AS owed, 0 AS billed, 0 AS queried FROM (
          SELECT order_id, unnest(accounts) AS account, unnest(amounts) AS amount FROM (
            SELECT * FROM journals WHERE ${inRange} AND ${needs("owed")} OFFSET 0
          ) own WHERE supplier = ${supplier} AND at >= ${new Date(isCumulative ? 0 : span.from)} AND at < ${new Date(span.until)}
        ) lines WHERE account = ${`supplier:${supplier}`}
        UNION ALL SELECT order_id, 0, amount, 0 FROM (${billsIn(sql`${buckets} AND ${needs("billed")}`)} UNION ALL ${LINKED_BILLS}) bills WHERE ${isWanted}
        UNION ALL SELECT order_id, 0, 0, amount FROM (${OVERBILLED}) excess WHERE ${isWanted}
      ) parts GROUP BY 1
    ) sums WHERE ${Prisma.raw(figure)} <> 0 ORDER BY id DESC LIMIT ${PAGE_SIZE + 1}`;
}

/** A watched order's id says when it was imported, which can be long after its month. */
async function endOfSearch({ prisma }: Database, month: string): Promise<string> {
  const isWatching = (await prisma.watchedOrder.findFirst({ select: { key: true } })) !== null;
  return isWatching ? "ord_zzzzzzzzzz" : idFloor("ord", monthSpan(month).until + DAY_MS);
}

/** Newest first. A page can end early, where many orders in a row have nothing to show. */
export async function supplierOrders(db: Database, wanted: Wanted): Promise<Page<SupplierOrder>> {
  const rows: SupplierOrder[] = [];
  let until = wanted.after ?? (await endOfSearch(db, wanted.month));
  for (let tries = 0; until && tries < MOST_TRIES && rows.length <= PAGE_SIZE; tries++) {
    // Queries are few, so all are read at once.
    const [{ id: first } = { id: "" }] =
      wanted.figure === "queried"
        ? []
        : await rowsOf<{ id: string }>(
            db,
            sql`SELECT id FROM orders WHERE id < ${until} ORDER BY id DESC OFFSET ${ORDERS_AT_ONCE} LIMIT 1`,
          );
    rows.push(...(await rowsOf<SupplierOrder>(db, ordersBetween(wanted, first, until))));
    until = first;
  }
  const next = rows.length > PAGE_SIZE ? rows[PAGE_SIZE - 1]?.id : until;
  return { rows: rows.slice(0, PAGE_SIZE), previous: null, next: next || null };
}
