import type { Database } from "../database";
import type { IdempotencyKey, KeyAttempt } from "../generated/client";
import type { CallOutline } from "./history";
import { referenceIn } from "./orders";
import { byNewest, type Cursor } from "./paging";
import { spellings } from "./spellings";

export type KeyOutline = Omit<IdempotencyKey, "request" | "response">;

export function findKeys(
  { prisma }: Database,
  filter: Cursor & { q?: string; orderIds?: string[] },
): Promise<KeyOutline[]> {
  const { id, ...paging } = byNewest(filter);
  const exact = filter.q && { in: spellings(filter.q) };
  return prisma.idempotencyKey.findMany({
    where: { id, OR: exact ? [{ key: exact }, { id: exact }, { orderId: { in: filter.orderIds ?? [] } }] : undefined },
    omit: { request: true, response: true },
    ...paging,
  });
}

export function loadKey({ prisma }: Database, id: string): Promise<IdempotencyKey | null> {
  return prisma.idempotencyKey.findUnique({ where: { id } });
}

/** The latest call under a key that we sent to a provider. */
export async function findProviderCall({ prisma }: Database, q: string): Promise<CallOutline | null> {
  const order = await prisma.order.findUnique({ where: { reference: referenceIn(q) }, select: { id: true } });
  const reference = referenceIn(q);
  const keys = spellings(q).map((key) => reference + key.slice(reference.length));
  return (
    order &&
    prisma.call.findFirst({
      where: { orderId: order.id, key: { in: keys } },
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
