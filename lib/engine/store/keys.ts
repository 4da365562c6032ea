import { createHmac, hash } from "node:crypto";
import pg from "pg";
import type { State } from "../../orders/states";
import { coalesce } from "../../platform/database/coalesce";
import { packColumns, unpackColumnsSql } from "../../platform/database/columns";
import type { Database } from "../../platform/database/database";
import type { Prisma } from "../../platform/database/generated/client";
import { type Attempt, createAttemptRecorder } from "./attempts";

export interface KeyAddress {
  key: string;
  /** Whose key it is: a partner's or a user's id. */
  scope: string;
  /** Method and concrete path. */
  route: string;
}

export interface NewKey extends KeyAddress {
  id: string;
  fingerprint: string;
  request: Buffer;
  /** The response, for work that is over as soon as it is committed. */
  status?: number;
  body?: string;
}

export interface KeyRecord {
  id: string;
  fingerprint: string;
  orderId: string | null;
  /** Null while the work is running. */
  status: number | null;
  response: string | null;
  /** Set while the key's payment needs the guest to authenticate the card. `asking`: a call to find out is in flight. */
  guest: "awaited" | "asking" | null;
}

const ADDRESS = { position: "int8", key: "text", erased: "text", scope: "text", route: "text" } as const;

const FIND = `
  SELECT wanted.position::int, k.id, k.fingerprint, k.order_id AS "orderId", k.status,
    convert_from(k.response, 'UTF8') AS response,
    CASE WHEN k.status IS NULL THEN (
      SELECT CASE WHEN owner IS NULL THEN 'awaited' ELSE 'asking' END FROM orders
      WHERE id = k.order_id AND CASE WHEN key_id = k.id THEN state = $1 ELSE progress ->> 'guestKeyId' = k.id END
    ) END AS guest
  FROM ${unpackColumnsSql(ADDRESS, 2)} AS wanted
  CROSS JOIN LATERAL (
    SELECT * FROM idempotency_keys WHERE (key, scope, route) = (wanted.key, wanted.scope, wanted.route)
    UNION ALL
    SELECT * FROM idempotency_keys WHERE (key, scope, route) = (wanted.erased, wanted.scope, wanted.route)
    LIMIT 1
  ) AS k`;

/** Work that changes no order and calls nobody. If it throws, the key stays unused. */
export type KeyedWork = (transaction: Prisma.TransactionClient) => Promise<{ status: number; body: unknown }>;

export interface KeyStore {
  find(address: KeyAddress): Promise<KeyRecord | undefined>;
  /** Null once purged. */
  firstRequest(id: string): Promise<Uint8Array | null>;
  recordAttempt(attempt: Attempt): Promise<void>;
  /** Commits the key, the work and its response together. False, with nothing done, if the key is taken. */
  transact(key: NewKey, at: number, work: KeyedWork): Promise<boolean>;
}

const DEADLOCK_TRIES = 3;

/** A form that locks many rows can cross a commit. PostgreSQL then undoes one of them whole, so it can run again. */
async function despiteDeadlocks<Result>(transaction: () => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await transaction();
    } catch (error) {
      // Prisma has one code for its own queries, and quotes PostgreSQL's for raw ones.
      const { code, message } = error as { code?: string; message: string };
      const deadlocked = code === "P2034" || (code === "P2010" && message.includes("40P01"));
      if (!deadlocked || tries === DEADLOCK_TRIES) throw error;
    }
  }
}

/** Every request passes through here, and a retry storm through nothing else, so these are coalesced too. */
export function createKeyStore(db: Database): KeyStore {
  const { hot, prisma } = db;
  return {
    find: coalesce(async (addresses: KeyAddress[]) => {
      const columns = packColumns(
        ADDRESS,
        addresses.map(({ key, scope, route }, position) => ({ position, key, erased: erasedKey(key), scope, route })),
      );
      const values = ["payment_action_required" satisfies State, ...columns];
      const { rows } = await hot.query<KeyRecord & { position: number }>({ name: "find-keys", text: FIND, values });
      const found = new Map(rows.map((row) => [row.position, row]));
      return addresses.map((_, position) => found.get(position));
    }),
    async firstRequest(id): Promise<Uint8Array | null> {
      return (await prisma.idempotencyKey.findUniqueOrThrow({ where: { id }, select: { request: true } })).request;
    },
    transact: ({ id, key, scope, route, fingerprint, request }, at, work) =>
      despiteDeadlocks(() =>
        prisma.$transaction(async (transaction) => {
          const data = {
            id,
            key,
            scope,
            route,
            fingerprint,
            request: new Uint8Array(request),
            createdAt: new Date(at),
          };
          if ((await transaction.idempotencyKey.createMany({ data, skipDuplicates: true })).count === 0) return false;
          const { status, body } = await work(transaction);
          const response = new TextEncoder().encode(JSON.stringify(body));
          await transaction.idempotencyKey.update({
            where: { id },
            data: { status, response, finishedAt: new Date(at) },
          });
          return true;
        }),
      ),
    recordAttempt: createAttemptRecorder(db),
  };
}

/** Whether a commit failed because another request created the same key first. */
export function isKeyTaken(error: unknown): boolean {
  return error instanceof pg.DatabaseError && error.code === "23505" && error.table === "idempotency_keys";
}

/** What stands in a key's record for the parts that could identify a guest who has been erased. */

export const ERASED_PREFIX = "erased";

export function isErased(fingerprint: string): boolean {
  return fingerprint.startsWith(ERASED_PREFIX);
}

/**
 * A plain fingerprint would confirm a guess at the guest. This one still tells bodies apart, but only with a secret
 * that the database lacks. Erasing it again changes nothing.
 */
export function erasedFingerprint(secret: string, { id, fingerprint }: { id: string; fingerprint: string }): string {
  if (isErased(fingerprint)) return fingerprint;
  return `${ERASED_PREFIX}:${createHmac("sha256", secret).update(`erased key ${id} ${fingerprint}`).digest("hex")}`;
}

/** For a key whose own text named the guest. Keys are ASCII, so no partner can send this one. */
export function erasedKey(key: string): string {
  // With no secret in it, so that a new secret cannot make the key unknown and let it book again.
  return `•••${hash("sha256", key, "base64url")}`;
}
