import type { Order } from "../../orders/order";
import { PASSING_STATES } from "../../orders/states";
import type { Database } from "../../platform/database/database";
import type { StoredOrder } from "./orders";

/**
 * A checkout runs in `orders_under_way`, a small child of `orders` in which a step touches no index. It moves to `orders`
 * itself, for good, when it first waits, strays or rests. A query of `orders` reads both, and passes over all of the small
 * one unless it names an id or a reference. So a look-up that is made for each of many rows says `ONLY orders`.
 */

export function staysUnderWay(before: StoredOrder | null, order: Order, isBloated = false): boolean {
  const { state, progress, terms, metadata } = order;
  if (progress.pendingCall === null || !PASSING_STATES.includes(state)) return false;
  if (!before) return !isBloated;
  // A step there writes neither of these.
  return before.underWay && before.order.terms === terms && before.order.metadata === metadata;
}

export const TIDY_EVERY_MS = 2000;

/** A pass over this much takes no time worth saving. */
const SMALL_BYTES = 512 * 1024;
/** Far more than an order needs, with all that ended in the last moments. */
const BYTES_PER_ORDER = 256 * 1024;

/** Autovacuum comes once a minute at best, by when a sale has left hundreds of megabytes for every reader to pass over. */
export async function tidyUnderWay({ pool }: Database): Promise<void> {
  const { rows } = await pool.query<{ bytes: number; orders: number }>(
    "SELECT pg_relation_size('orders_under_way')::float8 AS bytes, count(*)::int AS orders FROM orders_under_way",
  );
  const { bytes, orders } = rows[0] as (typeof rows)[number];
  if (bytes <= SMALL_BYTES) return;
  // Giving pages back locks the table for a moment, on replicas too, so it waits until a rush is over.
  const isMostlyEmpty = bytes > SMALL_BYTES + orders * BYTES_PER_ORDER;
  await pool.query(`VACUUM (SKIP_LOCKED, TRUNCATE ${isMostlyEmpty}) orders_under_way`);
}

/** Several times what a sale leaves between two vacuums. */
export const BLOATED = { bytes: 128 * 1024 * 1024 };

/**
 * No vacuum frees anything while a snapshot is open, as a dump's is, and each checkout then leaves 16 kB for every reader to
 * pass over. Past a limit, checkouts start in `orders` itself until the table has shrunk.
 */
export async function isUnderWayBloated({ pool }: Database): Promise<boolean> {
  const { rowCount } = await pool.query("SELECT WHERE pg_relation_size('orders_under_way') > $1", [BLOATED.bytes]);
  return rowCount === 1;
}
