import { loadOrders } from "../../engine/store/orders";
import type { Staff } from "../../orders/roles";
import type { Database } from "../../platform/database/database";
import { type Mask, maskFor, masksFor } from "../masking/index";
import { hasTypedFact, peopleIn, referencesOf } from "../orders/index";
import { namesOf } from "../staff/index";
import { findGrounds, type Grounds, isOutcome } from "./grounds";
import type { RecordedEntry } from "./queries";

/** An entry with all that a page or a file needs to show it to one reader. `reason` is masked already. */
export interface Explained extends Grounds {
  entry: RecordedEntry;
  /** Its order's. */
  reference: string | undefined;
  nameOf(id: string): string;
  mask: Mask;
}

/** Few entries have anything to mask. */
function needsMask(entry: RecordedEntry): boolean {
  return entry.text !== null || hasTypedFact(entry) || isOutcome(entry);
}

export async function explain(db: Database, staff: Staff, entries: RecordedEntry[]): Promise<Explained[]> {
  const streamsOf = (some: RecordedEntry[]): string[] => some.map(({ stream }) => stream);
  const outcomes = entries.filter(isOutcome);
  const people = new Set<string>();
  for (const entry of entries) for (const id of peopleIn(entry)) people.add(id);
  const [references, maskOf, nameOf, grounds] = await Promise.all([
    referencesOf(db, streamsOf(entries)),
    masksFor(db, staff, streamsOf(entries.filter(needsMask))),
    namesOf(db, [...people]),
    outcomes.length > 0
      ? loadOrders(db, streamsOf(outcomes)).then((orders) => findGrounds(db, outcomes, orders))
      : null,
  ]);
  const orderless = maskFor(staff, undefined);
  return entries.map((entry) => {
    const mask = needsMask(entry) ? maskOf(entry.stream) : orderless;
    const given = isOutcome(entry) ? grounds?.get(entry) : undefined;
    const reason = given?.reason ? mask.typed(given.reason) : null;
    return { entry, reference: references.get(entry.stream), nameOf, mask, reason, amount: given?.amount ?? null };
  });
}
