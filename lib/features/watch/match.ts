import type { Order } from "../../orders/order";
import { isOvertaken } from "../../orders/watch/observe";
import type { Observation, WatchedRecord } from "../../orders/watch/watch";
import { type Database, withoutLimits } from "../../platform/database/database";
import { Prisma, type WatchedOrder } from "../../platform/database/generated/client";
import { rowsOf } from "../../platform/database/query";
import type { EngineContext } from "../context";
import { Covered } from "./coverage";
import { type Due, dueOnceTold } from "./due";
import { forgetGuests, withoutErasedNumbers } from "./erased";
import { adoptStrays, linkByIds, suggestLinks } from "./links";
import { observationsOf, type Scope } from "./observations";
import { running } from "./scan/scans";
import { loadWatching, shopProviders } from "./settings";
import { withSurroundings } from "./surroundings";

const { sql } = Prisma;

/** Turns what is stored into watched orders. Those that could be at fault go first, so a report need not wait for the rest. */

/** Few enough that the commits of checkouts are not kept waiting behind them. */
const ORDERS_AT_ONCE = 200;
/** Some seconds' work. */
const LISTED_AT_ONCE = 10_000;

export interface Matching {
  signal?: AbortSignal;
  /** More sound orders than this are left to the workers. */
  listAtOnce?: number;
  /** Told how many orders have been written so far. */
  onProgress?(told: number): void;
  /** For coverage that must wait, or a worker could find a record with no order just before it is linked to one. */
  onceLinked?(): Promise<unknown>;
}

async function scopeOf({ db, engine }: EngineContext): Promise<Scope> {
  const [covered, watching] = await Promise.all([Covered.load(db), loadWatching(db)]);
  const listless = [...engine.providers.payments].flatMap(([name, { lists }]) => (lists ? [] : name));
  return { covered, providers: shopProviders(engine.providers, watching), listless };
}

/**
 * Nearly every order has one payment and one booking that agree with it. One join leaves those as they are, and marks the
 * rest. It decides only who goes first: every order is judged by the same rules when it is told.
 */
async function markSuspects(db: Database, { covered }: Scope): Promise<void> {
  const [needsPayment, needsBooking] = [Number(covered.has("payments")), Number(covered.has("bookings"))];
  const isLive = sql`kind = 'booking' AND status <> 'cancelled'`;
  await rowsOf(
    db,
    sql`
    WITH sides AS (
      SELECT key, count(*) FILTER (WHERE status = 'captured') AS charges, bool_or(status = 'held') AS has_hold,
        coalesce(sum(amount::float8) FILTER (WHERE status = 'captured'), 0) AS paid,
        min(currency COLLATE "C") FILTER (WHERE status = 'captured') AS currency,
        max(currency COLLATE "C") FILTER (WHERE status = 'captured') AS other_currency,
        count(*) FILTER (WHERE ${isLive}) AS rooms, bool_or(status = 'cancelled') AS has_cancelled,
        max(amount) FILTER (WHERE ${isLive}) AS cost,
        min(check_in COLLATE "C") FILTER (WHERE ${isLive}) < max(check_in COLLATE "C") FILTER (WHERE ${isLive}) AS stays_differ
      FROM watched_records WHERE key IS NOT NULL GROUP BY key
    ), returned AS (
      SELECT payment.key, bool_and(back.kind = 'refund' AND back.status = 'succeeded') AS is_settled, sum(back.amount) AS amount
      FROM watched_records back
      JOIN watched_records payment ON (payment.id, payment.provider, payment.kind) = (back.payment_id, back.provider, 'payment')
      WHERE back.payment_id IS NOT NULL GROUP BY payment.key
    ), suspects AS (
      SELECT o.key FROM watched_orders o LEFT JOIN sides s USING (key) LEFT JOIN returned USING (key)
      WHERE o.due = 'changed' AND CASE
        WHEN s.key IS NULL THEN o.order_id IS NOT NULL
        WHEN has_hold OR NOT is_settled OR s.currency <> other_currency THEN true
        -- No room stands, and no money is kept.
        WHEN rooms = 0 AND coalesce(returned.amount, 0) = paid THEN false
        WHEN returned.key IS NOT NULL OR o.status = 'cancelled' OR s.cost > o.cost THEN true
        WHEN o.updated_at IS NULL AND ${covered.has("orders")} THEN true
        -- The price is paid, in any number of parts, for one stay or two different ones.
        WHEN (o.amount, o.currency) = (paid, s.currency) AND (rooms = 1 OR rooms = 2 AND stays_differ) THEN false
        ELSE has_cancelled OR charges NOT BETWEEN ${needsPayment} AND 1 OR rooms NOT BETWEEN ${needsBooking} AND 1
          OR (o.amount, o.currency) <> (paid, s.currency) END
      UNION SELECT r.key FROM watched_records r JOIN orders own ON own.client_reference = r.number AND own.partner_id <> ''
      UNION SELECT o.key FROM cases c JOIN watched_orders o ON o.order_id = c.order_id WHERE c.closed_at IS NULL AND o.due = 'changed'
    )
    UPDATE watched_orders o SET due = 'suspect' FROM suspects s WHERE o.key = s.key AND o.due = 'changed'`,
  );
}

/** A booking from before any scan's period is kept for a balance that may come. Its own payment was never read. */
function isBeforeScans({ shop, payments, bookings, coverage }: Observation, { covered }: Scope): boolean {
  const isEarlier = ({ provider, madeBy }: WatchedRecord): boolean =>
    covered.around(provider, "bookings", Infinity) !== null && covered.around(provider, "bookings", madeBy) === null;
  return !shop && !coverage.orders && payments.length === 0 && bookings.every(isEarlier);
}

async function tell(context: EngineContext, due: WatchedOrder[], scope: Scope): Promise<(Order | null)[]> {
  const { db, engine } = context;
  const rows = await withoutErasedNumbers(context, due);
  const observations = await withSurroundings(db, rows, await observationsOf(db, rows, scope));
  const orders = await Promise.all(
    observations.map((observation, index) => {
      const { key, orderId } = rows[index] as WatchedOrder;
      const { shop, payments, bookings } = observation;
      // Its records have all been linked to other orders before it was ever made.
      const isEmpty = !orderId && !shop && [...payments, ...bookings].every(({ ownOrderId }) => ownOrderId);
      return isEmpty || (!orderId && isBeforeScans(observation, scope))
        ? null
        : engine.watch(key, orderId, observation);
    }),
  );
  const told = rows.map(({ key, changes }, index) => {
    const order = orders[index];
    return {
      key,
      changes: isOvertaken(observations[index] as Observation, order?.watch) ? null : changes,
      id: order?.id,
      due: dueOnceTold(order?.watch),
      erased: order?.progress.erasedAt !== undefined,
    };
  });
  await rowsOf(
    db,
    sql`
    WITH told AS (
      SELECT * FROM json_to_recordset(${JSON.stringify(told)}::json) AS t(key text, changes int, id text, due text)
    ), locked AS (
      SELECT t.*, t.changes = o.changes AS is_current FROM watched_orders o JOIN told t USING (key)
      WHERE o.key = ANY(${rows.map(({ key }) => key)}::text[]) ORDER BY key FOR UPDATE OF o
    ), marked AS (
      UPDATE watched_orders o SET order_id = t.id, due = CASE WHEN is_current THEN t.due ELSE coalesce(o.due, 'changed') END
      FROM locked t WHERE o.key = t.key
    )
    UPDATE watched_records SET guest = NULL
    WHERE (id, provider, kind) IN (
      SELECT id, provider, kind FROM watched_records
      WHERE key = ANY(ARRAY(SELECT key FROM locked WHERE is_current)) AND guest IS NOT NULL FOR UPDATE SKIP LOCKED)`,
  );
  await forgetGuests(
    db,
    told.flatMap(({ key, erased }) => (erased ? key : [])),
  );
  return orders;
}

/** Tells up to `most` of the orders that are due for that reason, and gives their number. */
async function tellDue(
  context: EngineContext,
  scope: Scope,
  due: Due,
  most: number,
  { signal, onProgress }: Matching,
): Promise<number> {
  let told = 0;
  while (told < most && !signal?.aborted) {
    const rows = await context.db.prisma.$queryRaw<
      { key: string }[]
    >`SELECT key FROM watched_orders WHERE due = ${due} LIMIT ${ORDERS_AT_ONCE}`;
    if (rows.length === 0) break;
    const where = { key: { in: rows.map(({ key }) => key) } };
    await tell(context, await context.db.prisma.watchedOrder.findMany({ where }), scope);
    told += rows.length;
    onProgress?.(told);
  }
  return told;
}

/** For after a scan or an import. Every fault has its case when it returns. Gives the number of sound orders still to be listed. */
export async function matchAll(context: EngineContext, matching: Matching = {}): Promise<number> {
  const { db } = context;
  await db.pool.query(
    "ANALYZE watched_orders (key, due, payment_id, supplier_reference), watched_records (id, key, kind, status)",
  );
  const scope = await withoutLimits(db, async (bulk) => {
    await linkByIds(bulk);
    await suggestLinks(bulk);
    await matching.onceLinked?.();
    const linked = await scopeOf(context);
    await adoptStrays(bulk);
    await markSuspects(bulk, linked);
    return linked;
  });
  const suspects = await tellDue(context, scope, "suspect", Infinity, matching);
  const sound = await countUnlisted(db);
  if (sound > (matching.listAtOnce ?? LISTED_AT_ONCE)) return sound;
  await tellDue(context, scope, "changed", Infinity, {
    ...matching,
    onProgress: (told) => matching.onProgress?.(suspects + told),
  });
  return countUnlisted(db);
}

export function countUnlisted({ prisma }: Database): Promise<number> {
  return prisma.watchedOrder.count({ where: { due: "changed" satisfies Due } });
}

/** A worker's turn at whatever is due. True if there may be more. */
export async function tellSome(context: EngineContext): Promise<boolean> {
  const due = await context.db.prisma.watchedOrder.findFirst({
    where: { due: { in: ["suspect", "changed"] } },
    select: { key: true },
  });
  // Half-way through a scan, an order has only some of its records.
  if (!due || (await context.db.prisma.watchScan.count({ where: running() })) > 0) return false;
  const scope = await scopeOf(context);
  return (await tellDue(context, scope, "suspect", 1, {})) + (await tellDue(context, scope, "changed", 1, {})) > 0;
}

/** For after a change to one order. */
export async function matchOne(context: EngineContext, key: string): Promise<Order | null> {
  await linkByIds(context.db, key);
  const rows = await context.db.prisma.watchedOrder.findMany({ where: { key } });
  return (await tell(context, rows, await scopeOf(context)))[0] ?? null;
}
