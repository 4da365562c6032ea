import { createHash, randomBytes } from "node:crypto";
import { newId } from "../model/ids";
import type { Actor } from "../model/roles";
import type { Database } from "../store/database";
import { appendSystemEntry } from "../store/history";
import { displayName, explainDuplicate, parseInput } from "./input";

export interface Partner {
  id: string;
  name: string;
  trustedMaxCost: boolean;
  mayUseAccount: boolean;
}

export type Authenticate = (apiKey: string) => Promise<Partner | null>;

const API_KEY = /^ok_[0-9a-f]{48}$/;
/** A revoked key or a changed permission takes effect within this time. */
const CACHE_MS = 1000;
const MOST_CACHED = 10_000;

export function newApiKey(): string {
  return `ok_${randomBytes(24).toString("hex")}`;
}

/** The key is returned once. Only its digest is stored. */
export async function addPartner(
  db: Database,
  partner: { name: string; trustedMaxCost?: boolean; mayUseAccount?: boolean; apiKey?: string },
  actor: Actor = { type: "system" },
): Promise<{ id: string; apiKey: string }> {
  const { apiKey = newApiKey(), trustedMaxCost = false, mayUseAccount = false } = partner;
  const name = parseInput(displayName, partner.name);
  const id = newId("par");
  const key = { id: newId("apk"), digest: digestOf(apiKey), hint: apiKey.slice(-4) };
  await db.prisma
    .$transaction(async (transaction) => {
      await transaction.partner.create({ data: { id, name, trustedMaxCost, mayUseAccount, apiKeys: { create: key } } });
      const facts = { partnerId: id, trustedMaxCost, mayUseAccount };
      await appendSystemEntry(transaction, { kind: "partner_added", actor, facts, text: name });
    })
    .catch(explainDuplicate(`There is already a partner named ${name}.`));
  return { id, apiKey };
}

/** Concurrent requests with one key share one query. The function rejects when the database is away. */
export function createAuthenticator(db: Database): Authenticate {
  const cache = new Map<string, Promise<Partner | null>>();
  let clearedAt = performance.now();
  return async (apiKey) => {
    if (!API_KEY.test(apiKey)) return null;
    if (performance.now() - clearedAt > CACHE_MS || cache.size >= MOST_CACHED) {
      cache.clear();
      clearedAt = performance.now();
    }
    const digest = digestOf(apiKey);
    const partner = cache.get(digest) ?? findPartner(db, digest);
    cache.set(digest, partner);
    return partner;
  };
}

async function findPartner(db: Database, digest: string): Promise<Partner | null> {
  return db.prisma.partner.findFirst({
    where: { apiKeys: { some: { digest, revokedAt: null } } },
    select: { id: true, name: true, trustedMaxCost: true, mayUseAccount: true },
  });
}

/** A key is 192 random bits, so a slow hash would add nothing. */
function digestOf(apiKey: string): string {
  return createHash("sha256").update(apiKey).digest("hex");
}
