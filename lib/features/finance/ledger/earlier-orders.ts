import {
  JOURNAL_FIELDS,
  type Journal,
  type JournalFields,
  orderJournal,
  toJournal,
} from "../../../engine/store/journals";
import { ORDER_FIELDS, type OrderFields, toOrder } from "../../../engine/store/orders";
import { difference, type PostedJournal, type Posting } from "../../../orders/accounts";
import type { Order } from "../../../orders/order";
import { ledgerPosition } from "../../../orders/postings";
import type { Database } from "../../../platform/database/database";
import type { Transaction } from "../../keyed-forms";
import { loadPasts, replay } from "./history";
import { catchingUp, insertJournals } from "./post";

/** Holds orders against their journals, and posts what those from before the ledger lack. */

const ORDERS_AT_ONCE = 1000;

export interface PostedOrder {
  order: Order;
  journals: PostedJournal[];
  /** A commit changes the record and the journals alike, so this stays true however the order goes on. */
  missing: Posting[];
}

/** The next orders by id. One statement reads each with its journals, so that no commit falls between the two. */
export async function readPostedOrders(client: Transaction, after: string): Promise<PostedOrder[]> {
  const rows = await client.$queryRaw<(OrderFields & { journals: JournalFields[] | null })[]>`
    SELECT ${ORDER_FIELDS}, (
      SELECT json_agg(own) FROM (
        SELECT ${JOURNAL_FIELDS} FROM journals j WHERE j.order_id = o.id AND j.source IS NULL ORDER BY j.id) AS own
    ) AS journals
    FROM orders o WHERE o.id > ${after} ORDER BY o.id LIMIT ${ORDERS_AT_ONCE}`;
  return rows.map((row) => {
    const [order, journals] = [toOrder(row), (row.journals ?? []).map(toJournal)];
    return { order, journals, missing: order.progress.unreadable ? [] : difference(journals, ledgerPosition(order)) };
  });
}

/** An order that was booked and undone lacks nothing in all, and may still belong in two months. */
export function isUnposted({ order, journals }: PostedOrder): boolean {
  return journals.length === 0 && !order.watch && !order.terms.atHotel && !order.progress.unreadable;
}

/** What they lack, at the dates in their history. */
export async function journalsFromHistory(client: Transaction, orders: PostedOrder[]): Promise<Journal[]> {
  const pastOf = await loadPasts(
    client,
    orders.map(({ order }) => order.id),
  );
  return orders.flatMap(({ order, journals, missing }) =>
    replay(order, pastOf(order.id), missing, journals[0]?.happenedAt ?? Infinity).map((posting) =>
      orderJournal(order, posting, posting.at),
    ),
  );
}

/** True if there are more to look at. */
export function postEarlierOrders(db: Database): Promise<boolean> {
  return catchingUp(db, async (transaction) => {
    const { postedAfter } = await transaction.ledgerProgress.findFirstOrThrow();
    if (postedAfter === null) return false;
    const orders = await readPostedOrders(transaction, postedAfter);
    const earlier = orders.filter((one) => one.missing.length > 0 || isUnposted(one));
    await insertJournals(transaction, await journalsFromHistory(transaction, earlier));
    const last = orders[ORDERS_AT_ONCE - 1]?.order.id ?? null;
    await transaction.ledgerProgress.updateMany({ data: { postedAfter: last } });
    return last !== null;
  });
}
