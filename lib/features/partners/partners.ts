import { setTimeout as sleep } from "node:timers/promises";
import { PARTNER_CACHE_MS } from "../../engine/store/accounts";
import { appendSystemEntry } from "../../engine/store/history";
import { newId } from "../../orders/ids";
import type { Actor } from "../../orders/roles";
import { displayName, explainDuplicate, parseInput } from "../../platform/calls/inputs";
import type { Database } from "../../platform/database/database";
import type { Prisma } from "../../platform/database/generated/client";
import { API_KEY, digestOf, keyRow, newApiKey } from "./api-keys";
import type { PartnerPermissions } from "./shared";

export interface Partner extends PartnerPermissions {
  id: string;
  name: string;
}

type NewPartner = { name: string; apiKey?: string } & Partial<PartnerPermissions>;

export type Authenticate = (apiKey: string) => Promise<Partner | null>;

const MOST_CACHED = 10_000;

const FIND_PARTNER = `
  SELECT p.id, p.name, p.trusted_max_cost AS "trustedMaxCost", p.may_use_account AS "mayUseAccount",
    p.may_refund AS "mayRefund",
    k.used_at IS NULL OR k.used_at < now() - interval '1 minute' AS "useIsNews"
  FROM api_keys k JOIN partners p ON p.id = k.partner_id
  WHERE k.digest = $1 AND (k.revoked_at IS NULL OR k.revoked_at > now())`;

/** The key is returned once. Only its digest is stored. */
export async function insertPartner(
  transaction: Prisma.TransactionClient,
  actor: Actor,
  partner: NewPartner,
): Promise<{ id: string; apiKey: string }> {
  const { apiKey = newApiKey(), trustedMaxCost = false, mayUseAccount = false, mayRefund = false } = partner;
  const permissions = { trustedMaxCost, mayUseAccount, mayRefund };
  const name = parseInput(displayName, partner.name);
  const id = newId("par");
  const key = keyRow(apiKey);
  await transaction.partner
    .create({ data: { id, name, ...permissions, apiKeys: { create: key } } })
    .catch(explainDuplicate(`There is already a partner named ${name}.`));
  const facts = { partnerId: id, ...permissions, apiKeyId: key.id, hint: key.hint };
  await appendSystemEntry(transaction, { kind: "partner_added", actor, facts, text: name });
  return { id, apiKey };
}

export function addPartner(db: Database, partner: NewPartner): Promise<{ id: string; apiKey: string }> {
  return db.prisma.$transaction((transaction) => insertPartner(transaction, { type: "system" }, partner));
}

/** Concurrent requests with one key share one query. The function rejects when the database is away. */
export function createAuthenticator(db: Database): Authenticate {
  const cache = new Map<string, Promise<Partner | null>>();
  let clearedAt = performance.now();
  return async (apiKey) => {
    if (!API_KEY.test(apiKey)) return null;
    if (performance.now() - clearedAt > PARTNER_CACHE_MS || cache.size >= MOST_CACHED) {
      cache.clear();
      clearedAt = performance.now();
    }
    const digest = digestOf(apiKey);
    const cached = cache.get(digest);
    if (cached) return cached;
    const lookUp = findPartner(db, digest);
    cache.set(digest, lookUp);
    lookUp.catch(() => cache.delete(digest));
    return lookUp;
  };
}

/**
 * Once this has followed a commit, no process still acts on what was there before. Unlike a broadcast, it cannot miss
 * a process that was frozen or disconnected.
 */
export function outlastCaches(): Promise<void> {
  return sleep(2 * PARTNER_CACHE_MS);
}

async function findPartner({ pool }: Database, digest: string): Promise<Partner | null> {
  const query = { name: "find-partner", text: FIND_PARTNER, values: [digest] };
  const [row] = (await pool.query<Partner & { useIsNews: boolean }>(query)).rows;
  if (!row) return null;
  const { useIsNews, ...partner } = row;
  // No checkout waits for this or fails with it. If it is lost, the next look-up writes it.
  if (useIsNews) pool.query("UPDATE api_keys SET used_at = now() WHERE digest = $1", [digest]).catch(() => {});
  return partner;
}
