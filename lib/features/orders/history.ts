import type { Entry } from "../../orders/change";
import type { State } from "../../orders/states";
import type { Database } from "../../platform/database/database";
import type { Call, HistoryEntry } from "../../platform/database/generated/client";
import { type Mask, maskEntryText } from "../masking/index";

export const MOST_ENTRIES = 200;
export const MOST_CALLS = 1000;
const MOST_NOTES = 20;

/** Newest first. */
export function latestEntries({ prisma }: Database, orderId: string): Promise<HistoryEntry[]> {
  return prisma.historyEntry.findMany({ where: { stream: orderId }, orderBy: { seq: "desc" }, take: MOST_ENTRIES });
}

/** The states that an order has been in, oldest first. */
export async function pathOf({ prisma }: Database, orderId: string): Promise<State[]> {
  const rows = await prisma.historyEntry.findMany({
    where: { stream: orderId, kind: "transition" },
    select: { toState: true },
    orderBy: { seq: "desc" },
    take: MOST_ENTRIES,
  });
  return rows.map(({ toState }) => toState as State).reverse();
}

/** Newest first. Apart from the timeline, so that a long one never pushes a note out of sight. */
export function latestNotes({ prisma }: Database, orderId: string): Promise<HistoryEntry[]> {
  const where = { stream: orderId, kind: { in: ["note", "escalation"] } };
  return prisma.historyEntry.findMany({ where, orderBy: { seq: "desc" }, take: MOST_NOTES });
}

export type CallOutline = Omit<Call, "request" | "answer" | "salt">;

/** Newest first, without their bodies. */
export function latestCalls({ prisma }: Database, orderId: string): Promise<CallOutline[]> {
  return prisma.call.findMany({
    where: { orderId },
    omit: { request: true, answer: true, salt: true },
    orderBy: { seq: "desc" },
    take: MOST_CALLS,
  });
}

export function loadCalls({ prisma }: Database, orderId: string, seqs: number[]): Promise<Call[]> {
  return prisma.call.findMany({ where: { orderId, seq: { in: seqs } } });
}

export const ENTRY_ID = /^(\w+)\.(\d{1,9})$/;

export function entryId({ stream, seq }: Pick<HistoryEntry, "stream" | "seq">): string {
  return `${stream}.${seq}`;
}

/** What is shown of an entry. Its salt and digest are only for verifying it. */
export type ShownEntry = Omit<HistoryEntry, "salt" | "textDigest">;

/** A history entry as people read it. */
export interface HistoryLine {
  id: string;
  at: number;
  kind: string;
  from: State | null;
  to: State | null;
  actor: string;
  /** A member of staff's role at the time, or "partner". */
  role: string | null;
  automatic: boolean;
  keyId: string | null;
  facts: NonNullable<Entry["facts"]>;
  /** The names of the users and partners that `facts` mention, by id. */
  names: Record<string, string>;
  text: string | null;
  hash: string;
}

/** The ids whose names a line needs. */
export function peopleIn({ actor, facts }: ShownEntry): string[] {
  const mentioned = facts.match(/"(?:usr|par)_\w+(?=")/g);
  return mentioned ? [actor, ...mentioned.map((quoted) => quoted.slice(1))] : [actor];
}

/** Entries that 0.1.0 wrote for a Confirm hold the reference as it was typed. */
export function hasTypedFact({ kind, facts }: ShownEntry): boolean {
  return (kind === "action" || facts.includes('"attested":true')) && facts.includes('"supplierReference"');
}

/** As JSON. */
export function maskedFacts(row: ShownEntry, mask: Mask): string {
  if (!hasTypedFact(row)) return row.facts;
  const facts = JSON.parse(row.facts);
  return JSON.stringify({ ...facts, supplierReference: mask.identifier(facts.supplierReference) });
}

export function historyLine(row: ShownEntry, nameOf: (id: string) => string, mask: Mask): HistoryLine {
  return {
    id: entryId(row),
    at: row.at.getTime(),
    kind: row.kind,
    from: row.fromState as State | null,
    to: row.toState as State | null,
    actor: nameOf(row.actor),
    role: row.role,
    automatic: row.actor === "system",
    keyId: row.keyId,
    facts: JSON.parse(maskedFacts(row, mask)),
    names: Object.fromEntries(peopleIn(row).map((id) => [id, nameOf(id)])),
    text: maskEntryText(row, mask),
    hash: row.hash,
  };
}
