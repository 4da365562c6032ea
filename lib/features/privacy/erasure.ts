import type { Engine } from "../../engine/engine";
import { SYSTEM_STREAM } from "../../engine/store/history";
import { erasedKey } from "../../engine/store/keys";
import { forgetListedMetadata } from "../../engine/store/order-listings";
import { forgetMarks } from "../../engine/store/order-marks";
import { loadOrders } from "../../engine/store/orders";
import type { Entry } from "../../orders/change";
import { ERASED, holdbackOf, namesGuest } from "../../orders/decision/erasure";
import { holdersOf } from "../../orders/guests";
import type { Order } from "../../orders/order";
import { searchText } from "../../orders/search-text";
import type { Database } from "../../platform/database/database";
import type { Prisma } from "../../platform/database/generated/client";
import { FINDING_DECISIONS } from "../reconciliation/shared";
import { EMAIL } from "../search/index";
import { eraseWatched } from "../watch/index";
import { GuestMatcher } from "./guest-matcher";
import { redactKeys } from "./key-bodies";
import { BLANK_ATTEMPT, eraseMentions } from "./mentions";

/** An agency's address can be on any number of orders. A second erasure takes the next ones. */
export const MOST_ORDERS = 200;

/** How many records hold a guest's details, by where they sit. */
export type Holdings = Record<"orders" | "keys" | "attempts" | "calls" | "texts" | "approvals" | "findings", number>;

export interface Receipt {
  erased: string[];
  removed: Holdings;
  /** Texts and bodies outside these orders that named the guest. */
  mentions: number;
}

export interface Erasure {
  orderIds: string[];
  entry: Pick<Entry, "actor" | "facts">;
  /** What earlier passes did. */
  receipt: Receipt | null;
}

/** The orders with this one's email, oldest first, and one more than an erasure takes if there are that many. */
export async function ordersOfGuest(db: Database, order: Order): Promise<Order[]> {
  const email = order.terms.guest.email.toLowerCase();
  if (!email) return [order];
  const rows = await db.prisma.$queryRaw<{ id: string }[]>`
    SELECT order_id AS id FROM order_search WHERE ${EMAIL} = ${searchText(email)}
    ORDER BY order_id LIMIT ${MOST_ORDERS + 1}`;
  const orders = await loadOrders(
    db,
    rows.map(({ id }) => id),
  );
  // The index ignores accents, so it can also match a different address.
  return rows.flatMap(({ id }) => orders.get(id) ?? []).filter((one) => one.terms.guest.email.toLowerCase() === email);
}

export async function holdingsOf({ prisma }: Database, ids: string[]): Promise<Holdings> {
  const [holdings] = await prisma.$queryRaw<[Holdings]>`
    WITH keys AS (SELECT id FROM idempotency_keys WHERE order_id = ANY(${ids}))
    SELECT ${ids.length}::int AS orders, (SELECT count(*)::int FROM keys) AS keys,
      (SELECT coalesce(sum(times), 0)::float8 FROM key_attempts WHERE key_id IN (SELECT id FROM keys)) AS attempts,
      (SELECT count(*)::int FROM calls WHERE order_id = ANY(${ids}) AND salt IS NOT NULL) AS calls,
      (SELECT count(text)::int FROM history WHERE stream = ANY(${ids})) AS texts,
      (SELECT count(*)::int FROM approvals WHERE order_id = ANY(${ids})) AS approvals,
      (SELECT count(reason)::int FROM findings WHERE order_id = ANY(${ids}) OR linked_to = ANY(${ids})) AS findings`;
  return holdings;
}

function explainedFindings(ids: string[]): Prisma.FindingWhereInput {
  return { OR: [{ orderId: { in: ids } }, { linkedTo: { in: ids } }], reason: { not: null } };
}

/** Every reason given about these orders' findings. One whose decision was undone is left only in history. */
async function reasonsAbout({ prisma }: Database, ids: string[]): Promise<(string | null)[]> {
  const findings = await prisma.finding.findMany({ where: explainedFindings(ids) });
  const ofLinks = ids.map((id) => ({
    stream: SYSTEM_STREAM,
    kind: { in: FINDING_DECISIONS },
    facts: { contains: id },
  }));
  const entries = await prisma.historyEntry.findMany({
    where: { OR: [{ stream: { in: ids }, kind: { startsWith: "finding_" } }, ...ofLinks] },
  });
  return [...findings.map(({ reason }) => reason), ...entries.map(({ text }) => text)];
}

async function hideNamingKeys({ prisma }: Database, { id: orderId, terms }: Order): Promise<void> {
  const keys = await prisma.idempotencyKey.findMany({ where: { orderId }, select: { id: true, key: true } });
  for (const { id, key } of keys) {
    const isAsSent = /^[ -~]+$/.test(key);
    if (isAsSent && namesGuest(terms, key))
      await prisma.idempotencyKey.update({ where: { id }, data: { key: erasedKey(key) } });
  }
}

/** All that is stored beside an order which the engine has erased. */
async function eraseRecords(db: Database, engine: Engine, orderId: string): Promise<void> {
  const { prisma } = db;
  const where = { orderId };
  const keys = await prisma.idempotencyKey.findMany({ where, select: { id: true, response: true, fingerprint: true } });
  await redactKeys(
    db,
    keys.map((key) => ({ ...key, fingerprint: engine.keys.erasedFingerprint(key) })),
  );
  await prisma.$transaction([
    prisma.keyAttempt.updateMany({ where: { keyId: { in: keys.map(({ id }) => id) } }, data: BLANK_ATTEMPT }),
    forgetMarks(prisma, orderId),
    forgetListedMetadata(prisma, orderId),
    prisma.call.updateMany({ where, data: { request: null, answer: null, salt: null } }),
    prisma.$executeRaw`
      UPDATE history SET text = NULL, salt = NULL WHERE stream = ${orderId} AND text IS NOT NULL
        AND seq < (SELECT max(seq) FROM history WHERE stream = ${orderId} AND kind = 'erased')`,
    prisma.$executeRaw`UPDATE orders SET client_reference = terms ->> 'clientReference' WHERE id = ${orderId}`,
    prisma.$executeRaw`
      UPDATE approvals SET instruction = '{"action":"modify","changes":{}}', closed_at = coalesce(closed_at, now())
      WHERE order_id = ${orderId} AND instruction ->> 'action' = 'modify'`,
    prisma.$executeRaw`
      UPDATE approvals SET closed_at = coalesce(closed_at, now()),
        instruction = json_build_object('action', instruction ->> 'action', 'supplierReference', ${ERASED}::text)
      WHERE order_id = ${orderId} AND instruction ->> 'supplierReference' IS NOT NULL`,
    prisma.finding.updateMany({ where: explainedFindings([orderId]), data: { reason: ERASED } }),
    prisma.$executeRaw`
      UPDATE batch_items SET message = NULL WHERE batch_id = ANY(ARRAY(SELECT id FROM batches)) AND order_id = ${orderId}`,
  ]);
}

/** A watched order can have no email, and its number can name a guest who is not known otherwise. */
export function hasGuest({ terms, watch, progress }: Order): boolean {
  return watch ? progress.erasedAt === undefined : terms.guest.email !== "";
}

/**
 * Erases the orders that are not held back. Who the guest was is stored only in those orders, so whatever needs the
 * name comes first, and a pass that is cut short can be repeated.
 */
export async function runErasure(
  db: Database,
  engine: Engine,
  { orderIds, entry, receipt: before }: Erasure,
  onProgress: (percent: number) => unknown,
): Promise<Receipt> {
  const erased = [...(before?.erased ?? [])];
  const pending = await loadOrders(
    db,
    orderIds.filter((id) => !erased.includes(id)),
  );
  const ready = [...pending.values()].filter((order) => !hasGuest(order) || !holdbackOf(order, engine.now()));
  const removed = before?.removed ?? (await holdingsOf(db, []));
  let mentions = before?.mentions ?? 0;
  const guests = ready.filter(hasGuest).flatMap(({ terms }) => holdersOf(terms));
  if (guests.length > 0) {
    const reasons = await reasonsAbout(
      db,
      ready.map(({ id }) => id),
    );
    mentions += await eraseMentions({ db, engine, orderIds, reasons, entry, guest: new GuestMatcher(guests) });
  }

  for (const [index, order] of ready.entries()) {
    await onProgress(50 + Math.floor((50 * index) / ready.length));
    if (hasGuest(order)) await hideNamingKeys(db, order);
    const after = hasGuest(order) ? (await engine.tell(order.id, { type: "erase", entry }))?.order : order;
    if (!after || hasGuest(after)) continue;
    const held = await holdingsOf(db, [order.id]);
    await eraseRecords(db, engine, order.id);
    if (after.watch) await eraseWatched(db, after);
    for (const place of Object.keys(held) as (keyof Holdings)[]) removed[place] += held[place];
    erased.push(order.id);
  }
  return { erased, removed, mentions };
}
