import { loadOrders } from "../../engine/store/orders";
import { isDuplicateResolved } from "../../orders/decision/findings";
import { likenessOf, UNDONE_STATES } from "../../orders/duplicates";
import type { Order, Resolution } from "../../orders/order";
import type { Staff } from "../../orders/roles";
import type { Database } from "../../platform/database/database";
import type { HistoryEntry } from "../../platform/database/generated/client";
import { maskEntryText, maskFor } from "../masking/index";
import { idsByReference } from "../orders/index";
import { namesOf } from "../staff/index";

type Named = Pick<Order, "id" | "reference">;

/** What became of two orders that were taken for one. Both orders' pages say it. */
export interface DuplicateDecision {
  other: Named;
  /** `undone` is the order that was cancelled or voided. `parted`: both stand, but one has changed. */
  outcome: { kind: "kept"; resolution: Resolution } | { kind: "undone"; undone: Named[] } | { kind: "parted" };
  /** Null if no person or partner did it. */
  by: string | null;
  at: number;
  reason: string | null;
}

type Entry = Omit<HistoryEntry, "facts"> & { facts: Record<string, string | undefined> };

const KINDS = ["duplicate_found", "duplicate_ended", "action"];

/** Oldest first. */
async function entriesOf({ prisma }: Database, orders: Order[]): Promise<Entry[]> {
  const rows = await prisma.historyEntry.findMany({
    where: {
      stream: { in: orders.map(({ id }) => id) },
      OR: [{ kind: { in: KINDS } }, { toState: { in: ["cancelling", "voiding"] } }],
    },
    orderBy: [{ at: "asc" }, { seq: "asc" }],
  });
  return rows.map((row) => ({ ...row, facts: JSON.parse(row.facts) }));
}

function named({ id, reference }: Order): Named {
  return { id, reference };
}

/** The entry that decided it, and how. */
function decisionOn(pair: Order[], entries: Entry[]): { entry: Entry; outcome: DuplicateDecision["outcome"] } | null {
  const of = (orders: Order[]): Entry[] => entries.filter(({ stream }) => orders.some(({ id }) => id === stream));
  const [one, other] = pair as [Order, Order];
  const undone = pair.filter(({ state }) => UNDONE_STATES.includes(state));
  if (undone.length > 0) {
    // A person's action has their reason. A partner's cancellation has only its transition.
    const began = of(undone).findLast(({ toState }) => toState !== null);
    const action = of(undone).findLast(({ facts }) => facts.action === "cancel" || facts.action === "void");
    const entry = (action && action.actor === began?.actor ? action : began) ?? of(pair).at(-1);
    return entry ? { entry, outcome: { kind: "undone", undone: undone.map(named) } } : null;
  }
  if (!likenessOf(one, other)) {
    const entry = of(pair).findLast(({ kind }) => kind === "duplicate_ended");
    const isErased = pair.some(({ progress }) => progress.erasedAt !== undefined);
    if (entry && !isErased) return { entry, outcome: { kind: "parted" } };
  }
  if (pair.some(({ progress }) => progress.cases.some(({ cause }) => cause === "probable_duplicate"))) return null;
  const entry = of(pair.filter(isDuplicateResolved)).findLast(({ facts }) => facts.cause === "probable_duplicate");
  return entry ? { entry, outcome: { kind: "kept", resolution: entry.facts.resolution as Resolution } } : null;
}

/** `near` are the orders with its email, and those that are like it. The latest decision is given. */
export async function duplicateDecision(
  db: Database,
  staff: Staff,
  own: Order,
  near: Order[],
): Promise<DuplicateDecision | null> {
  // Only an order that has had a case can have been taken for a duplicate.
  const suspects = near.filter(({ progress }) => progress.counts.cases > 0);
  if (suspects.length === 0) return null;
  const found = (await entriesOf(db, suspects)).filter(({ kind }) => kind === "duplicate_found");
  const references = found.flatMap(({ stream, facts }) => (stream === own.id && facts.original) || []);
  const ids = [
    ...(references.length > 0 ? (await idsByReference(db, references)).values() : []),
    ...found.flatMap(({ stream, facts }) => (facts.original === own.reference ? stream : [])),
    // Support can raise the case before a worker has found the earlier order.
    ...near.flatMap((other) => (likenessOf(own, other) && [own, other].some(isDuplicateResolved) ? other.id : [])),
  ];
  if (ids.length === 0) return null;
  const others = [...(await loadOrders(db, ids)).values()];
  const entries = await entriesOf(db, [own, ...others]);
  const [latest] = others
    .flatMap((other) => {
      const decision = decisionOn([own, other], entries);
      return decision ? { other, ...decision } : [];
    })
    .sort((left, right) => +right.entry.at - +left.entry.at);
  if (!latest) return null;
  const { other, entry, outcome } = latest;
  const mask = maskFor(staff, entry.stream === own.id ? own : other);
  return {
    other: named(other),
    outcome,
    by: entry.actor === "system" ? null : (await namesOf(db, [entry.actor]))(entry.actor),
    at: +entry.at,
    reason: entry.kind === "action" ? maskEntryText(entry, mask) : null,
  };
}
