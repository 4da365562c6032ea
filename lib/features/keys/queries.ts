import { LATEST_ROWS } from "../../engine/store/attempts";
import type { Database } from "../../platform/database/database";
import { type IdempotencyKey, type KeyAttempt, Prisma } from "../../platform/database/generated/client";
import { type Cursor, PAGE_SIZE } from "../../platform/database/paging";
import { plannedAlone } from "../../platform/database/planner";
import { all, type Count, countRows, rowsOf } from "../../platform/database/query";
import type { CallOutline } from "../orders/index";
import {
  allowedOrders,
  type Candidates,
  findBelongings,
  findMatches,
  type KeyOutline,
  OUTLINE,
  readings,
  referenceIn,
  squeezed,
} from "../search/index";

const { sql } = Prisma;

/** A search finds the keys that it names, and those of the orders that it matches. */
interface KeyFilter extends Cursor {
  named?: KeyOutline[];
  search?: Candidates;
}

/** Newest first. */
export async function findKeys(db: Database, filter: KeyFilter): Promise<KeyOutline[]> {
  const { named = [], search, before, after, size = PAGE_SIZE + 1 } = filter;
  const unseen = all([before ? sql`id > ${before}` : after && sql`id < ${after}`]);
  const keys = sql`SELECT ${OUTLINE}, order_id FROM idempotency_keys WHERE ${unseen}`;
  const order = before ? sql`ORDER BY id` : sql`ORDER BY id DESC`;
  const list = (limit: Prisma.Sql): Prisma.Sql => sql`${keys} ${order} LIMIT ${limit}`;
  if (!search) return rowsOf(db, list(sql`${size}`));
  const place = { before: before?.replace("key", "ord"), after: after?.replace("key", "ord"), size };
  const matches = await findMatches(db, search, place);
  const also = sql`id = ANY(${named.map(({ id }) => id)})`;
  const of = (orderIds: Prisma.Sql): Prisma.Sql =>
    sql`SELECT * FROM (${plannedAlone(sql`${keys} AND (${also} OR order_id = ANY(${orderIds}))`)}) AS found
      ${order} LIMIT ${size}`;
  return findBelongings(db, matches, { list, of, also, take: size });
}

export function countKeys(db: Database, { named = [], search }: KeyFilter): Promise<Count> {
  return countRows(
    db,
    (limit) => sql`SELECT unnest(${named.map(({ id }) => id)}::text[]) UNION
      SELECT id FROM idempotency_keys WHERE order_id = ANY(ARRAY(${allowedOrders({ search }, limit)}))`,
  );
}

export function loadKey({ prisma }: Database, id: string): Promise<IdempotencyKey | null> {
  return prisma.idempotencyKey.findUnique({ where: { id } });
}

/** The latest call under a key that we sent to a provider. */
export async function findProviderCall({ prisma }: Database, q: string): Promise<CallOutline | null> {
  const text = readings(q).at(-1) ?? "";
  const order = await prisma.order.findUnique({ where: { reference: referenceIn(text) }, select: { id: true } });
  return (
    order &&
    prisma.call.findFirst({
      where: { orderId: order.id, key: { in: [squeezed(text)], mode: "insensitive" } },
      omit: { request: true, answer: true, salt: true },
      orderBy: { seq: "desc" },
    })
  );
}

export interface Repeats {
  /** Requests after the first. 0.1.0 kept a row for each: `more` says that the limit on rows was reached. */
  total: number;
  refused: number;
  more: boolean;
}

export async function countRepeats(db: Database, keyIds: string[], limit: number): Promise<(keyId: string) => Repeats> {
  const rows = await rowsOf<{ id: string; total: number; refused: number; rows: number }>(
    db,
    sql`
    SELECT keys.id, count(*)::int AS rows, sum(times)::float8 AS total,
      coalesce(sum(times) FILTER (WHERE verdict = 'refused'), 0)::float8 AS refused
    FROM unnest(${keyIds}::text[]) AS keys (id),
      LATERAL (SELECT verdict, times FROM key_attempts WHERE key_id = keys.id ORDER BY id DESC LIMIT ${limit}) AS latest
    GROUP BY keys.id`,
  );
  const byKey = new Map(rows.map((row) => [row.id, row]));
  return (keyId) => {
    const { total = 0, refused = 0, rows = 0 } = byKey.get(keyId) ?? {};
    return { total, refused, more: rows === limit };
  };
}

export type AttemptOutline = Pick<KeyAttempt, "id" | "at" | "lastAt" | "times" | "verdict" | "fingerprint">;

/** Newest first, without their bodies. */
export function findAttempts(
  { prisma }: Database,
  keyId: string,
  after: string | undefined,
  take: number,
): Promise<AttemptOutline[]> {
  return prisma.keyAttempt.findMany({
    where: { keyId, id: { lt: after } },
    select: { id: true, at: true, lastAt: true, times: true, verdict: true, fingerprint: true },
    orderBy: [{ keyId: "desc" }, { id: "desc" }],
    take,
  });
}

export function loadAttempts({ prisma }: Database, ids: string[]): Promise<KeyAttempt[]> {
  return prisma.keyAttempt.findMany({ where: { id: { in: ids } } });
}

export async function latestRefusal({ prisma }: Database, keyId: string): Promise<KeyAttempt | null> {
  const rows = await prisma.keyAttempt.findMany({
    where: { keyId, verdict: "refused" },
    orderBy: [{ keyId: "desc" }, { id: "desc" }],
    take: LATEST_ROWS,
  });
  return rows.sort((one, other) => +(other.lastAt ?? other.at) - +(one.lastAt ?? one.at))[0] ?? null;
}
