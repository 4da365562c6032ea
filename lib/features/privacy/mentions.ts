import type { Engine } from "../../engine/engine";
import { CHECKOUT_ROUTE } from "../../engine/keys";
import { appendSystemEntry, SYSTEM_STREAM } from "../../engine/store/history";
import { ERASED_PREFIX } from "../../engine/store/keys";
import { loadOrder } from "../../engine/store/orders";
import type { Entry } from "../../orders/change";
import { ERASED } from "../../orders/decision/erasure";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { FINDING_DECISIONS } from "../reconciliation/shared";
import { type GuestMatcher, readableBody } from "./guest-matcher";
import { redactKeys } from "./key-bodies";

/** A guest can be named outside their own orders: in a note on another, a batch's reason or a misdirected request. */

const ROWS_AT_ONCE = 500;

/** Text that people type or a bank writes, in tables that are not history. */
const TYPED_COLUMNS = [
  ["batches", "reason"],
  ["batch_items", "message"],
  ["findings", "reason"],
  ["reconciliation_runs", "note"],
  ["reconciliation_runs", "file_name"],
  ["bank_lines", "description"],
  ["bank_lines", "reference"],
  ["bank_lines", "details"],
  ["bank_lines", "reason"],
  ["bank_statements", "file_name"],
  ["payout_findings", "reason"],
  ["payout_readings", "file_name"],
  ["partner_payments", "reference"],
] as const;

export const BLANK_ATTEMPT = { request: null, differences: [], fingerprint: ERASED_PREFIX };

export interface Search {
  db: Database;
  engine: Engine;
  guest: GuestMatcher;
  /** The guest's own orders, which are erased whole or held back whole. */
  orderIds: string[];
  /** Of the findings on the orders that are being erased. The system's history has a copy of each. */
  reasons: (string | null)[];
  entry: Pick<Entry, "actor" | "facts">;
}

async function mentions({ db, guest, orderIds }: Search, text: string, orderId: string | null): Promise<boolean> {
  if (orderId && orderIds.includes(orderId)) return false;
  if (guest.hasContact(text)) return true;
  if (!guest.hasName(text)) return false;
  const order = orderId && (await loadOrder(db, orderId));
  return !(order && guest.hasNamesakeIn(order.terms));
}

/** Goes through the rows in batches, and counts those that `erase` says it erased. */
async function sift<Row>(
  load: (after: Row | undefined) => Promise<Row[]>,
  erase: (row: Row) => Promise<boolean>,
): Promise<number> {
  let erased = 0;
  for (let rows = await load(undefined); rows.length > 0; rows = await load(rows.at(-1))) {
    for (const row of rows) if (await erase(row)) erased += 1;
  }
  return erased;
}

function inHistory(search: Search): Promise<number> {
  const { prisma } = search.db;
  return sift<{ position: bigint; stream: string; seq: number; kind: string; text: string }>(
    (after) => prisma.$queryRaw`
      SELECT position, stream, seq, kind, text FROM history WHERE text IS NOT NULL AND position > ${after?.position ?? 0}
      ORDER BY position LIMIT ${ROWS_AT_ONCE}`,
    async ({ stream, seq, kind, text }) => {
      const isCopy = FINDING_DECISIONS.includes(kind) && search.reasons.includes(text);
      if (!isCopy && !(await mentions(search, text, stream))) return false;
      // Recorded first, because `audit verify` fails on text that is gone with no entry to say why.
      const entry = { kind: "text_erased", actor: search.entry.actor, facts: { ...search.entry.facts, entry: seq } };
      if (stream === SYSTEM_STREAM) await appendSystemEntry(prisma, entry);
      else await search.engine.tell(stream, { type: "remark", entry });
      await prisma.historyEntry.updateMany({ where: { stream, seq }, data: { text: null, salt: null } });
      return true;
    },
  );
}

type Bodies = { id: string; orderId: string | null; request: Uint8Array | null; response: Uint8Array | null };

function inForms(search: Search): Promise<number> {
  // Spelt out, so that the partial index is used.
  const isForm = Prisma.raw(`route <> '${CHECKOUT_ROUTE}'`);
  return sift<Bodies & { fingerprint: string }>(
    (after) => search.db.prisma.$queryRaw`
      SELECT id, order_id AS "orderId", request, response, fingerprint FROM idempotency_keys
      WHERE ${isForm} AND id > ${after?.id ?? ""} AND request IS NOT NULL ORDER BY id LIMIT ${ROWS_AT_ONCE}`,
    async (key) => {
      if (!(await mentions(search, readableBody(key.request), key.orderId))) return false;
      await redactKeys(search.db, [{ ...key, fingerprint: search.engine.keys.erasedFingerprint(key) }]);
      await search.db.prisma.keyAttempt.updateMany({ where: { keyId: key.id }, data: BLANK_ATTEMPT });
      return true;
    },
  );
}

function inRefusedAttempts(search: Search): Promise<number> {
  const { prisma } = search.db;
  return sift<Omit<Bodies, "response">>(
    (after) => prisma.$queryRaw`
      SELECT a.id, k.order_id AS "orderId", a.request FROM key_attempts a JOIN idempotency_keys k ON k.id = a.key_id
      WHERE a.request IS NOT NULL AND a.id > ${after?.id ?? ""} ORDER BY a.id LIMIT ${ROWS_AT_ONCE}`,
    async ({ id, orderId, request }) => {
      if (!(await mentions(search, readableBody(request), orderId))) return false;
      await prisma.keyAttempt.updateMany({ where: { id }, data: BLANK_ATTEMPT });
      return true;
    },
  );
}

async function inTypedColumns(search: Search): Promise<number> {
  const { prisma } = search.db;
  let erased = 0;
  for (const names of TYPED_COLUMNS) {
    const [table, column] = names.map((name) => Prisma.raw(name));
    const rows = await prisma.$queryRaw<{ text: string }[]>`
      SELECT DISTINCT ${column} AS text FROM ${table} WHERE ${column} IS NOT NULL`;
    const named = rows
      .map(({ text }) => text)
      .filter((text) => search.guest.hasContact(text) || search.guest.hasName(text));
    erased += await prisma.$executeRaw`UPDATE ${table} SET ${column} = ${ERASED} WHERE ${column} = ANY(${named})`;
  }
  return erased;
}

async function inSavedViews({ db: { prisma }, guest }: Search): Promise<number> {
  const named = (await prisma.savedView.findMany()).filter(({ name, params }) =>
    [name, ...Object.values(params as Record<string, string>)].some(
      (text) => guest.hasContact(text) || guest.hasName(text),
    ),
  );
  return (await prisma.savedView.deleteMany({ where: { id: { in: named.map(({ id }) => id) } } })).count;
}

/** Erases each text or body that names the guest, and counts them. */
export async function eraseMentions(search: Search): Promise<number> {
  let erased = 0;
  for (const erase of [inHistory, inForms, inRefusedAttempts, inTypedColumns, inSavedViews])
    erased += await erase(search);
  return erased;
}
