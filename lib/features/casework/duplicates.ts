import { z } from "zod";
import { settledPosition } from "../../engine/store/history";
import { saveListings } from "../../engine/store/order-listings";
import { findOriginals, saveMarks } from "../../engine/store/order-marks";
import { loadOrders } from "../../engine/store/orders";
import type { Jobs } from "../../engine/worker";
import { likenessOf } from "../../orders/duplicates";
import type { Database } from "../../platform/database/database";
import { addJobSql } from "../../platform/database/jobs";
import type { EngineContext } from "../context";
import type { Transaction } from "../keyed-forms";

/**
 * Finds orders that were placed twice, and costs a checkout no write. Whatever can make or end a duplicate is in
 * history, so workers follow that. They mark the orders that changed, and add a job for each that may repeat another.
 * Having read those orders, they also write their rows for the list's filters.
 */

const REVIEW_TASK = "review_duplicate";
const FOLLOW_EVERY_MS = 1000;
/** About 300 checkouts. */
const ENTRIES_AT_ONCE = 2000;
const OLD_ORDERS_AT_ONCE = 1000;

interface Marking {
  position: number;
  lastOldId: string;
  nextOldId: string | null;
}

const MARKING = `SELECT position::float8, last_old_id AS "lastOldId", next_old_id AS "nextOldId" FROM order_marking`;

const ADD_REVIEWS = `
  SELECT count(${addJobSql(REVIEW_TASK, "json_build_object('id', id)", "now()", `'${REVIEW_TASK} ' || id`)})
  FROM unnest($1::text[]) AS id`;

/** One worker marks at a time, so of two orders that arrive together, the second to be marked finds the first. */
function inTurn(
  { prisma }: Database,
  work: (transaction: Transaction, marking: Marking) => Promise<boolean>,
): Promise<boolean> {
  return prisma.$transaction(async (transaction) => {
    const [marking] = await transaction.$queryRawUnsafe<Marking[]>(`${MARKING} FOR UPDATE SKIP LOCKED`);
    return marking !== undefined && work(transaction, marking);
  });
}

async function mark(db: Database, transaction: Transaction, { lastOldId }: Marking, ids: string[]): Promise<void> {
  const orders = [...(await loadOrders(db, ids)).values()];
  await saveListings(transaction, orders);
  const watched = orders.filter(({ watch }) => watch);
  const followers = await saveMarks(
    transaction,
    orders.filter(({ watch }) => !watch),
  );
  const ofWatched = watched.length > 0 ? await saveMarks(transaction, watched) : [];
  const originals = await findOriginals(transaction, ids);
  const suspects = orders.filter(({ id, progress }) => progress.duplicateOf || originals.has(id));
  const recent = [...followers, ...suspects.map(({ id }) => id)].filter((id) => id > lastOldId);
  // A watched order is news however old its id is.
  const toReview = [...new Set([...recent, ...ofWatched, ...suspects.flatMap(({ id, watch }) => (watch ? id : []))])];
  if (toReview.length > 0) await transaction.$executeRawUnsafe(ADD_REVIEWS, toReview);
}

/** True if there is more to do. */
function markChanges(db: Database, settled: number): Promise<boolean> {
  return inTurn(db, async (transaction, marking) => {
    const [changed] = await transaction.$queryRaw<{ ids: string[]; position: number }[]>`
      SELECT array_agg(DISTINCT stream) AS ids, max(position)::float8 AS position FROM (
        SELECT stream, position FROM history WHERE position > ${marking.position} AND position <= ${settled}
        ORDER BY position LIMIT ${ENTRIES_AT_ONCE}
      ) AS next HAVING count(*) > 0`;
    if (!changed) return false;
    await mark(db, transaction, marking, changed.ids);
    await transaction.$executeRaw`UPDATE order_marking SET position = ${changed.position}`;
    return changed.position < settled;
  });
}

/** Marks some of the orders that were there at the upgrade. True if there is more to do. */
export function markOldOrders(db: Database): Promise<boolean> {
  return inTurn(db, async (transaction, marking) => {
    const rows = await transaction.$queryRaw<{ id: string }[]>`
      SELECT id FROM orders WHERE id <= ${marking.nextOldId ?? ""} ORDER BY id DESC LIMIT ${OLD_ORDERS_AT_ONCE + 1}`;
    const ids = rows.map(({ id }) => id);
    const [next = null] = ids.splice(OLD_ORDERS_AT_ONCE);
    await mark(db, transaction, marking, ids);
    await transaction.$executeRaw`UPDATE order_marking SET next_old_id = ${next}`;
    return next !== null;
  });
}

/** Catches up with history. While nothing happens, it is one read. */
export async function markOrders(db: Database): Promise<void> {
  const [marking] = await db.prisma.$queryRawUnsafe<(Marking & { latest: number })[]>(
    `SELECT *, (SELECT coalesce(max(position), 0)::float8 FROM history) AS latest FROM (${MARKING}) AS marking`,
  );
  if (marking?.nextOldId) await markOldOrders(db);
  if (!marking || marking.position >= marking.latest) return;
  const settled = await settledPosition(db);
  while (await markChanges(db, settled));
}

/** Tells the order what it repeats. Should that be out of date on arrival, its entry in history brings another review. */
export async function reviewDuplicate({ db, engine }: EngineContext, id: string): Promise<void> {
  const originalId = (await findOriginals(db.prisma, [id])).get(id);
  if (!originalId) return void (await engine.tell(id, { type: "duplicate", of: null }));
  const orders = await loadOrders(db, [id, originalId]);
  const [order, original] = [orders.get(id), orders.get(originalId)];
  const by = order && original && likenessOf(order, original);
  // These can share a mark and still be no duplicates.
  if (!by && (order?.watch || original?.watch)) return void (await engine.tell(id, { type: "duplicate", of: null }));
  // One of them has changed since it was marked, and marking that change brings another review.
  if (!by) return;
  const { reference, partnerId } = original;
  await engine.tell(id, { type: "duplicate", of: { id: originalId, reference, partnerId, by } });
}

export function duplicateJobs(context: EngineContext): Jobs {
  return {
    tasks: { [REVIEW_TASK]: (payload) => reviewDuplicate(context, z.object({ id: z.string() }).parse(payload).id) },
    loops: [{ name: "search for duplicates", everyMs: FOLLOW_EVERY_MS, work: () => markOrders(context.db) }],
  };
}
