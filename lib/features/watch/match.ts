import type { Order } from "../../orders/order";
import { judge } from "../../orders/watch/faults";
import { isOvertaken } from "../../orders/watch/observe";
import type { Observation, WatchedRecord } from "../../orders/watch/watch";
import { type Database, withoutLimits } from "../../platform/database/database";
import { Prisma, type WatchedOrder } from "../../platform/database/generated/client";
import { rowsOf } from "../../platform/database/query";
import type { EngineContext } from "../context";
import { Covered } from "./coverage";
import { type Due, dueOnceTold } from "./due";
import { forgetGuests, withoutErasedNumbers } from "./erased";
import { adoptStrays, linkByIds, STRAY, suggestLinks } from "./links";
import { observationsOf, type Scope, storedOrders } from "./observations";
import { running } from "./scan/scans";
import { loadWatching, shopProviders } from "./settings";
import { withSurroundings } from "./surroundings";
import { MAY_NEED_LINKS, markSuspects, setAsideUsual } from "./suspects";

const { sql } = Prisma;

/** Turns what is stored into watched orders. Those that could be at fault go first, so a report need not wait for the rest. */

/** Few enough that the commits of checkouts are not kept waiting behind them. */
const ORDERS_AT_ONCE = 200;
/** The database works on some batches while another is judged. */
const LANES = 3;
const KEYS_AT_ONCE = 20_000;
/** Some seconds' work. */
const LISTED_AT_ONCE = 10_000;

export interface Matching extends Pick<Scope, "scannedAt"> {
  signal?: AbortSignal;
  /** More sound orders than this are left to the workers. */
  listAtOnce?: number;
  /** Told how many orders have been judged so far. */
  onProgress?(told: number): void;
  /** For coverage that must wait, or a worker could find a record with no order just before it is linked to one. */
  onceLinked?(): Promise<unknown>;
}

async function scopeOf({ db, engine }: EngineContext): Promise<Scope> {
  const [covered, watching] = await Promise.all([Covered.load(db), loadWatching(db)]);
  const listless = [...engine.providers.payments].flatMap(([name, { lists }]) => (lists ? [] : name));
  return { covered, providers: shopProviders(engine.providers, watching), listless };
}

/** A booking from before any scan's period is kept for a balance that may come. Its own payment was never read. */
function isBeforeScans({ shop, payments, bookings, coverage }: Observation, { covered }: Scope): boolean {
  const isEarlier = ({ provider, madeBy }: WatchedRecord): boolean =>
    covered.around(provider, "bookings", Infinity) !== null && covered.around(provider, "bookings", madeBy) === null;
  return !shop && !coverage.orders && payments.length === 0 && bookings.every(isEarlier);
}

/** By the rules that an order would apply if it were made now, there is nothing to show anybody. */
function isSound(observation: Observation): boolean {
  const { hasSuggestion, payments, bookings } = observation;
  if (hasSuggestion || [...payments, ...bookings].some(({ ownOrderId }) => ownOrderId)) return false;
  const judgement = judge(observation);
  return judgement.faults.length === 0 && dueOnceTold(judgement) === null;
}

/** With `leaveSound`, one that is sound and has no order yet stays due, to be listed with the others. */
async function tell(
  context: EngineContext,
  due: WatchedOrder[],
  scope: Scope,
  leaveSound = false,
): Promise<(Order | null)[]> {
  const { db, engine } = context;
  const rows = await withoutErasedNumbers(context, due);
  const observations = await withSurroundings(db, rows, await observationsOf(db, rows, scope));
  const left = new Set<string>();
  const orders = await Promise.all(
    observations.map((observation, index) => {
      const { key, orderId } = rows[index] as WatchedOrder;
      if (orderId) return engine.watch(key, orderId, observation);
      const { shop, payments, bookings } = observation;
      // Its records have all been linked to other orders before it was ever made.
      const isEmpty = !shop && [...payments, ...bookings].every(({ ownOrderId }) => ownOrderId);
      if (isEmpty || isBeforeScans(observation, scope)) return null;
      if (leaveSound && isSound(observation)) left.add(key);
      return left.has(key) ? null : engine.watch(key, null, observation);
    }),
  );
  const told = rows.map(({ key, changes }, index) => {
    const order = orders[index];
    return {
      key,
      changes: isOvertaken(observations[index] as Observation, order?.watch) ? null : changes,
      id: order?.id,
      due: left.has(key) ? "changed" : dueOnceTold(order?.watch),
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
      UPDATE watched_orders o SET order_id = coalesce(t.id, o.order_id),
        due = CASE WHEN is_current THEN t.due ELSE coalesce(o.due, 'changed') END
      FROM locked t WHERE o.key = t.key
    )
    UPDATE watched_records SET guest = NULL
    WHERE (id, provider, kind) IN (
      SELECT id, provider, kind FROM watched_records
      WHERE key = ANY(ARRAY(SELECT key FROM locked WHERE is_current AND due IS DISTINCT FROM 'changed'))
        AND guest IS NOT NULL FOR UPDATE SKIP LOCKED)`,
  );
  await forgetGuests(
    db,
    told.flatMap(({ key, erased }) => (erased ? key : [])),
  );
  return orders;
}

async function keysDue(db: Database, due: Due, most: number, only = sql`true`): Promise<string[]> {
  const rows = await rowsOf<{ key: string }>(
    db,
    sql`SELECT key FROM watched_orders WHERE due = ${due} AND ${only} LIMIT ${most}`,
  );
  return rows.map(({ key }) => key);
}

/** Tells all the orders that are due for that reason, and reports each batch's size. */
async function tellDue(
  context: EngineContext,
  scope: Scope,
  due: Due,
  { signal, onBatch, only }: { signal?: AbortSignal; onBatch(size: number): void; only?: Prisma.Sql },
): Promise<void> {
  const { db } = context;
  while (!signal?.aborted) {
    const keys = await keysDue(db, due, KEYS_AT_ONCE, only);
    if (keys.length === 0) return;
    const lane = async (): Promise<void> => {
      while (keys.length > 0 && !signal?.aborted) {
        const batch = keys.splice(0, ORDERS_AT_ONCE);
        await tell(context, await storedOrders(db, batch), scope, due === "suspect");
        onBatch(batch.length);
      }
    };
    // After a failure, the other lanes end with the batch that they have.
    await Promise.all(Array.from({ length: LANES }, lane)).finally(() => keys.splice(0));
  }
}

/** For after a scan or an import. Every fault has its case when it returns. Gives the number of sound orders still to be listed. */
export async function matchAll(context: EngineContext, matching: Matching = {}): Promise<number> {
  const { db } = context;
  let told = 0;
  const telling = {
    signal: matching.signal,
    onBatch(size: number): void {
      told += size;
      matching.onProgress?.(told);
    },
  };
  await Promise.all([
    db.pool.query("ANALYZE watched_orders (key, due, payment_id, supplier_reference, other_records)"),
    db.pool.query("ANALYZE watched_records (id, key, kind, status, number, payment_id)"),
  ]);
  const scope = await withoutLimits(db, async (bulk) => {
    await setAsideUsual(bulk);
    await linkByIds(bulk, MAY_NEED_LINKS);
    await suggestLinks(bulk);
    await matching.onceLinked?.();
    const linked = { ...(await scopeOf(context)), scannedAt: matching.scannedAt };
    await adoptStrays(bulk);
    // Linking has marked some already. A stray record could belong to any suspect, so it waits until all are known.
    const only = sql`NOT starts_with(key, ${STRAY})`;
    await Promise.all([markSuspects(bulk, linked.covered), tellDue(context, linked, "suspect", { ...telling, only })]);
    return linked;
  });
  await tellDue(context, scope, "suspect", telling);
  const sound = await countUnlisted(db);
  if (sound > (matching.listAtOnce ?? LISTED_AT_ONCE)) return sound;
  await tellDue(context, scope, "changed", telling);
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
  let told = 0;
  for (const reason of ["suspect", "changed"] as const) {
    const keys = await keysDue(context.db, reason, ORDERS_AT_ONCE);
    if (keys.length > 0) await tell(context, await storedOrders(context.db, keys), scope);
    told += keys.length;
  }
  return told > 0;
}

/** For after a change to one order. */
export async function matchOne(context: EngineContext, key: string): Promise<Order | null> {
  await linkByIds(context.db, sql`o.key = ${key}`);
  const rows = await storedOrders(context.db, [key]);
  return (await tell(context, rows, await scopeOf(context)))[0] ?? null;
}
