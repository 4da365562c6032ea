import { appendSystemEntry } from "../../engine/store/history";
import { loadOrders } from "../../engine/store/orders";
import { UNKNOWN_STAY_MS } from "../../orders/decision/erasure";
import { DAY_MS } from "../../orders/durations";
import { idFloor } from "../../orders/ids";
import type { Order } from "../../orders/order";
import type { Staff } from "../../orders/roles";
import { isResting } from "../../orders/states";
import { isLive } from "../../orders/watch/sums";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { rowsOf } from "../../platform/database/query";
import { redactKeys } from "./key-bodies";

const { sql } = Prisma;

export const DEFAULT_DAYS = { bodies: 90, attempts: 90, events: 90, evidence: 400, reports: 400 };
export type RetainedKind = keyof typeof DEFAULT_DAYS;
export type Retention = Record<RetainedKind, number>;

const ROWS_AT_ONCE = 500;

export async function loadRetention(client: Prisma.TransactionClient): Promise<Retention> {
  const rows = await client.retentionPeriod.findMany();
  return { ...DEFAULT_DAYS, ...Object.fromEntries(rows.map(({ kind, days }) => [kind, days])) };
}

export async function saveRetention(transaction: Prisma.TransactionClient, actor: Staff, to: Retention): Promise<void> {
  // Two admins at once must each record the value that they really replaced.
  await transaction.$executeRaw`LOCK TABLE retention_periods IN SHARE ROW EXCLUSIVE MODE`;
  for (const [kind, before] of Object.entries(await loadRetention(transaction))) {
    const days = to[kind as RetainedKind];
    if (days === before) continue;
    await transaction.retentionPeriod.upsert({ where: { kind }, create: { kind, days }, update: { days } });
    const text = `Keeps ${kind} for ${days} days, instead of ${before}.`;
    await appendSystemEntry(transaction, {
      kind: "retention_changed",
      actor,
      facts: { data: kind, days, before },
      text,
    });
  }
}

/** Whether the order is unfinished, watched, has an open case, or has a stay that is not over. */
function isNeeded({ state, dueAt, createdAt, agreed, seen, progress, watch }: Order, now: number): boolean {
  if (dueAt !== null || !isResting(state) || progress.cases.length > 0) return true;
  if (state !== "confirmed" && !watch?.bookings.some(isLive)) return false;
  const yesterday = new Date(now - DAY_MS).toISOString().slice(0, 10);
  const checkOuts = [agreed.booking, seen.booking].flatMap((booking) => booking?.stay?.checkOut ?? []);
  return checkOuts.length > 0 ? checkOuts.some((day) => day >= yesterday) : createdAt > now - UNKNOWN_STAY_MS;
}

/** The ids of the rows that `expired` selects, as `id` and `order_id`, but for those whose order is still needed. */
async function unneeded(db: Database, now: number, expired: Prisma.Sql): Promise<string[]> {
  const rows = await rowsOf<{ id: string; order_id: string | null }>(db, expired);
  const orders = await loadOrders(db, [...new Set(rows.flatMap((row) => row.order_id ?? []))]);
  return rows.flatMap(({ id, order_id }) => {
    const order = orders.get(order_id ?? "");
    return order && isNeeded(order, now) ? [] : id;
  });
}

interface Rule {
  kind: RetainedKind;
  /** The table whose ids are walked, and what they start with if they sort by time. */
  table: string;
  column?: string;
  prefix?: string;
  size?: number;
  purge(db: Database, ids: string[], before: Date, now: number): Promise<number>;
}

/**
 * On a shared account, nearly every run holds the last record of someone else's booking. Such findings must not keep a
 * run from being purged.
 */
const IS_ROUTINE = sql`(kind = 'made_elsewhere' AND state = 'open')`;

const RULES: Rule[] = [
  {
    kind: "bodies",
    table: "idempotency_keys",
    prefix: "key",
    async purge(db, ids, before, now): Promise<number> {
      const expired = sql`SELECT id, order_id FROM idempotency_keys
        WHERE id = ANY(${ids}) AND request IS NOT NULL AND finished_at < ${before}`;
      const keys = await db.prisma.$queryRaw<{ id: string; response: Uint8Array }[]>`
        SELECT id, response FROM idempotency_keys WHERE id = ANY(${await unneeded(db, now, expired)})`;
      return redactKeys(db, keys);
    },
  },
  {
    kind: "bodies",
    table: "watched_orders",
    column: "key",
    async purge(db, keys, before, now): Promise<number> {
      const expired = sql`SELECT key AS id, order_id FROM watched_orders
        WHERE key = ANY(${keys}) AND order_id IS NOT NULL AND updated_at < ${before} AND num_nonnulls(email, name) > 0`;
      const blanked = await db.prisma.$executeRaw`
        UPDATE watched_orders SET email = NULL, name = NULL WHERE key = ANY(${await unneeded(db, now, expired)}) AND due IS NULL`;
      // A number whose records all turned out to be other orders' has no order, so no erasure might reach it.
      const dropped = await db.prisma.$executeRaw`
        DELETE FROM watched_orders o WHERE key = ANY(${keys}) AND num_nonnulls(order_id, updated_at, due) = 0
          AND NOT EXISTS (SELECT FROM watched_records r WHERE r.key = o.key)`;
      return blanked + dropped;
    },
  },
  {
    kind: "attempts",
    table: "key_attempts",
    prefix: "att",
    async purge(db, ids, before, now): Promise<number> {
      const expired = sql`SELECT id, (SELECT order_id FROM idempotency_keys WHERE id = key_id) FROM key_attempts
        WHERE id = ANY(${ids}) AND coalesce(last_at, at) < ${before}`;
      return db.prisma.$executeRaw`DELETE FROM key_attempts WHERE id = ANY(${await unneeded(db, now, expired)})`;
    },
  },
  {
    kind: "events",
    table: "webhook_deliveries",
    prefix: "msg",
    async purge(db, ids, _before, now): Promise<number> {
      const expired = sql`SELECT id, order_id FROM webhook_deliveries WHERE id = ANY(${ids})`;
      return db.prisma.$executeRaw`
        DELETE FROM webhook_deliveries WHERE id = ANY(${await unneeded(db, now, expired)}) AND status <> 'pending'`;
    },
  },
  {
    kind: "events",
    table: "provider_events",
    async purge(db, ids, before, now): Promise<number> {
      const expired = sql`SELECT id, order_id FROM provider_events WHERE id = ANY(${ids}) AND received_at < ${before}`;
      return db.prisma.$executeRaw`DELETE FROM provider_events WHERE id = ANY(${await unneeded(db, now, expired)})`;
    },
  },
  {
    kind: "evidence",
    table: "orders",
    prefix: "ord",
    async purge(db, ids, before, now): Promise<number> {
      const isExpired = sql`salt IS NOT NULL AND ended_at < ${before}`;
      const expired = sql`SELECT DISTINCT order_id AS id, order_id FROM calls WHERE order_id = ANY(${ids}) AND ${isExpired}`;
      return db.prisma.$executeRaw`
        UPDATE calls SET request = NULL, answer = NULL, salt = NULL
        WHERE order_id = ANY(${await unneeded(db, now, expired)}) AND ${isExpired}`;
    },
  },
  {
    kind: "reports",
    table: "batches",
    prefix: "bat",
    size: 1,
    purge: ({ prisma }, ids) => prisma.$executeRaw`
      WITH gone AS (DELETE FROM batches WHERE id = ANY(${ids}) AND phase = 'done' RETURNING id),
        items AS (DELETE FROM batch_items WHERE batch_id IN (SELECT id FROM gone))
      SELECT FROM gone`,
  },
  {
    kind: "reports",
    table: "reconciliation_runs",
    size: 1,
    purge: ({ prisma }, ids, before) => prisma.$executeRaw`
      WITH gone AS (
        DELETE FROM reconciliation_runs r WHERE id = ANY(${ids}) AND started_at < ${before} AND signed_at IS NULL
          AND NOT EXISTS (SELECT FROM findings WHERE (run_id = r.id OR r.id = ANY(shown_in)) AND NOT ${IS_ROUTINE})
        RETURNING id
      ), items AS (DELETE FROM reconciliation_items WHERE run_id IN (SELECT id FROM gone)),
        routine AS (DELETE FROM findings WHERE run_id IN (SELECT id FROM gone) AND ${IS_ROUTINE})
      SELECT FROM gone`,
  },
];

/** Every pass starts from the oldest row, so whatever was held back is looked at again. */
export async function purgeExpired(db: Database, now: number, signal?: AbortSignal): Promise<Retention> {
  const days = await loadRetention(db.prisma);
  const purged: Retention = { bodies: 0, attempts: 0, events: 0, evidence: 0, reports: 0 };
  for (const { kind, table, column = "id", prefix, size = ROWS_AT_ONCE, purge } of RULES) {
    const before = now - days[kind] * DAY_MS;
    const isOld = prefix ? sql`AND id < ${idFloor(prefix, before)}` : Prisma.empty;
    for (let after: string | undefined = ""; after !== undefined && !signal?.aborted; ) {
      const rows: { id: string }[] = await db.prisma.$queryRaw`
        SELECT id FROM (SELECT ${Prisma.raw(column)} AS id FROM ${Prisma.raw(table)}) AS walked
        WHERE id > ${after} ${isOld} ORDER BY id LIMIT ${size}`;
      const ids = rows.map(({ id }) => id);
      purged[kind] += await purge(db, ids, new Date(before), now);
      after = ids.at(-1);
    }
  }
  if (Object.values(purged).some(Boolean))
    await appendSystemEntry(db.prisma, { kind: "purged", actor: { type: "system" }, facts: purged });
  return purged;
}
