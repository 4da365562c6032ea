import { erasedKey } from "../../engine/store/keys";
import { readKey } from "../../orders/key-text";
import type { Database } from "../../platform/database/database";
import { type IdempotencyKey, Prisma } from "../../platform/database/generated/client";
import { PAGE_SIZE } from "../../platform/database/paging";
import { readings, spellings, squeezed, withoutLabel } from "./spellings";

const { sql } = Prisma;

export type KeyOutline = Omit<IdempotencyKey, "request" | "response">;

export const OUTLINE = sql`id, key, scope, route, fingerprint, order_id AS "orderId", status, created_at AS "createdAt",
  finished_at AS "finishedAt"`;

/** Spelt exactly as in `idempotency_keys_bare_key_idx`, or the index is not used. */
const BARE_KEY = Prisma.raw(`lower(btrim(key, ' "''\`<>()#,;.'))`);

/** Keys that pasted text spells or links to, whoever sent them. The one that was refused most lately comes first. */
export function findKeysNamed({ prisma }: Database, q: string): Promise<KeyOutline[]> {
  const linked = /key_[0-9a-z]+/.exec(squeezed(q))?.[0] ?? "";
  const texts = [q, readKey(withoutLabel(q)) ?? q, ...readings(q)];
  const named = [...new Set(texts.flatMap(spellings))];
  // A key that named an erased guest is kept as its digest, and is still in use.
  const erased = [...new Set([...texts, ...named, ...named.map((text) => text.toUpperCase())])].map(erasedKey);
  return prisma.$queryRaw`
    SELECT ${OUTLINE} FROM idempotency_keys AS keys WHERE ${BARE_KEY} = ANY(${named}) OR id = ${linked}
      OR key = ANY(${erased})
    ORDER BY (
      SELECT max(coalesce(last_at, at)) FILTER (WHERE verdict = 'refused')
      FROM (SELECT * FROM key_attempts WHERE key_id = keys.id ORDER BY id DESC LIMIT ${PAGE_SIZE}) AS latest
    ) DESC NULLS LAST, id DESC
    LIMIT ${PAGE_SIZE}`;
}

/** A key that we sent to a provider is the reference of an order or of a further payment, a hyphen and the step. */
export function referenceIn(q: string): string {
  return squeezed(q).toUpperCase().split(/[-_]/)[0] ?? "";
}
