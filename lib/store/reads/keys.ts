import type { Database } from "../database";
import { type IdempotencyKey, type KeyAttempt, Prisma } from "../generated/client";
import type { CallOutline } from "./history";
import { byNewest, type Cursor, PAGE_SIZE } from "./paging";
import { spellings, squeezed } from "./spellings";

export type KeyOutline = Omit<IdempotencyKey, "request" | "response">;

/** Spelt exactly as in `idempotency_keys_bare_key_idx`, or the index is not used. */
const BARE_KEY = Prisma.raw(`lower(btrim(key, ' "''\`<>()#,;.'))`);

/** Keys that pasted text spells or links to, whoever sent them. The one that was refused most lately comes first. */
export function findKeysNamed({ prisma }: Database, q: string): Promise<KeyOutline[]> {
  const linked = /key_[0-9a-z]+/.exec(squeezed(q))?.[0] ?? "";
  return prisma.$queryRaw`
    SELECT id, key, scope, route, fingerprint, order_id AS "orderId", status, created_at AS "createdAt",
      finished_at AS "finishedAt"
    FROM idempotency_keys AS keys WHERE ${BARE_KEY} = ANY(${spellings(q)}) OR id = ${linked}
    ORDER BY (
      SELECT max(id) FILTER (WHERE verdict = 'refused')
      FROM (SELECT id, verdict FROM key_attempts WHERE key_id = keys.id ORDER BY id DESC LIMIT ${PAGE_SIZE}) AS latest
    ) DESC NULLS LAST, id DESC
    LIMIT ${PAGE_SIZE}`;
}

export async function findKeys(
  db: Database,
  filter: Cursor & { q?: string; orderIds?: string[] },
): Promise<KeyOutline[]> {
  const { id, ...paging } = byNewest(filter);
  const named = filter.q && (await findKeysNamed(db, filter.q)).map((row) => row.id);
  return db.prisma.idempotencyKey.findMany({
    where: { id, OR: named ? [{ id: { in: named } }, { orderId: { in: filter.orderIds ?? [] } }] : undefined },
    omit: { request: true, response: true },
    ...paging,
  });
}

/** A key that we sent to a provider is the order's reference, a hyphen and the step. */
export function referenceIn(q: string): string {
  return squeezed(q).toUpperCase().split("-")[0] ?? "";
}

export function loadKey({ prisma }: Database, id: string): Promise<IdempotencyKey | null> {
  return prisma.idempotencyKey.findUnique({ where: { id } });
}

/** The latest call under a key that we sent to a provider. */
export async function findProviderCall({ prisma }: Database, q: string): Promise<CallOutline | null> {
  const order = await prisma.order.findUnique({ where: { reference: referenceIn(q) }, select: { id: true } });
  return (
    order &&
    prisma.call.findFirst({
      where: { orderId: order.id, key: { in: [squeezed(q)], mode: "insensitive" } },
      omit: { request: true, answer: true, salt: true },
      orderBy: { seq: "desc" },
    })
  );
}

export interface Repeats {
  /** Requests after the first. It stops at the limit that was asked for, and `more` then says so. */
  total: number;
  refused: number;
  more: boolean;
}

export async function countRepeats(
  { prisma }: Database,
  keyIds: string[],
  limit: number,
): Promise<(keyId: string) => Repeats> {
  const rows = await prisma.$queryRaw<{ id: string; total: number; refused: number }[]>`
    SELECT keys.id, count(*)::int AS total, count(*) FILTER (WHERE verdict = 'refused')::int AS refused
    FROM unnest(${keyIds}::text[]) AS keys (id),
      LATERAL (SELECT verdict FROM key_attempts WHERE key_id = keys.id ORDER BY id DESC LIMIT ${limit}) AS latest
    GROUP BY keys.id`;
  const byKey = new Map(rows.map((row) => [row.id, row]));
  return (keyId) => {
    const { total = 0, refused = 0 } = byKey.get(keyId) ?? {};
    return { total, refused, more: total === limit };
  };
}

export type AttemptOutline = Pick<KeyAttempt, "id" | "at" | "verdict" | "fingerprint">;

/** Newest first, without their bodies. */
export function findAttempts(
  { prisma }: Database,
  keyId: string,
  after: string | undefined,
  take: number,
): Promise<AttemptOutline[]> {
  return prisma.keyAttempt.findMany({
    where: { keyId, id: { lt: after } },
    select: { id: true, at: true, verdict: true, fingerprint: true },
    orderBy: [{ keyId: "desc" }, { id: "desc" }],
    take,
  });
}

export function loadAttempts({ prisma }: Database, ids: string[]): Promise<KeyAttempt[]> {
  return prisma.keyAttempt.findMany({ where: { id: { in: ids } } });
}

export function latestRefusal({ prisma }: Database, keyId: string): Promise<KeyAttempt | null> {
  return prisma.keyAttempt.findFirst({
    where: { keyId, verdict: "refused" },
    orderBy: [{ keyId: "desc" }, { id: "desc" }],
  });
}
