import { type OpenFault, openFaults, openQuestions } from "../../lib/features/watch/findings";
import { sameMoney } from "../../lib/orders/money";
import { FAULT_KINDS, orderKey } from "../../lib/orders/watch/watch";
import type { Database } from "../../lib/platform/database/database";
import type { Sale } from "../../lib/sandbox/shop/sale";
import { foreignSales, type Month } from "./foreign-orders";
import type { ForeignStory } from "./foreign-stories";

/** Compares the open cases, the questions and the suggested links with the generator's own record of the truth. */

/** By story. */
type Tally = Record<string, number>;

function count(tally: Tally, name: string) {
  tally[name] = (tally[name] ?? 0) + 1;
}

/** `unlinked`: a record bears no number, and no order names it. `unclear`: the story itself says that no rule could tell. */
function groupOf({ story, payments, bookings, order, isSaved }: Sale, hasOrders: boolean) {
  const named = hasOrders && isSaved ? [order.paymentId, order.supplierReference] : [];
  if ([...payments, ...bookings].some(({ id, number }) => number === null && !named.includes(id))) return "unlinked";
  const { unclear } = story as ForeignStory;
  return unclear === "always" || (unclear && !hasOrders) ? "unclear" : "clear";
}

/** A fault is about its first record's order. A question is also about any record that could belong to that. */
function byRecord(all: OpenFault[], idsOf: (records: string[]) => string[]) {
  const found = new Map<string, OpenFault[]>();
  for (const one of all) for (const id of idsOf(one.records)) found.set(id, [...(found.get(id) ?? []), one]);
  return (ids: string[]) => ids.flatMap((id) => found.get(id) ?? []);
}

/** Each planted fault is found, asked or missed. An order is a false alarm or, failing that, can be asked about for nothing. */
export async function score(db: Database, month: Month, hasOrders: boolean) {
  const faultsOn = byRecord(await openFaults(db), (records) => records.slice(0, 1));
  const questionsOn = byRecord(await openQuestions(db), (records) => records);
  const suggested = await db.prisma.watchedRecord.findMany({ where: { suggestedKey: { not: null } } });
  const suggestedFor = new Map(suggested.map(({ id, suggestedKey }) => [id, suggestedKey]));
  const tallies = () => ({ clear: {} as Tally, unclear: {} as Tally, unlinked: {} as Tally });
  const result = {
    kinds: Object.fromEntries(FAULT_KINDS.map((kind) => [kind as string, { planted: 0, found: 0, asked: 0 }])),
    sound: { clear: 0, unclear: 0, unlinked: 0 },
    missed: tallies(),
    asked: tallies(),
    soundAsked: tallies(),
    /** Orders, and not findings. */
    falseAlarms: tallies(),
    /** False alarms whose words do not say what to check. */
    unhedged: {} as Tally,
    /** Found, with another sum at risk than the story's. */
    otherSums: {} as Tally,
    suggestions: { made: suggested.length, right: 0, possible: 0 },
  };

  for (const sale of foreignSales(month)) {
    const [group, { name }] = [groupOf(sale, hasOrders), sale.story];
    const ids = [...sale.payments, ...sale.bookings].map(({ id }) => id);
    const [found, questions] = [faultsOn(ids), questionsOn(ids)];
    const planted = sale.faults.filter(({ needsOrders }) => hasOrders || !needsOrders);
    if (planted.length === 0) result.sound[group] += 1;
    for (const { kind, atRisk } of planted) {
      const fault = found.find((one) => one.kind === kind);
      const ofKind = result.kinds[kind] as Record<"planted" | "found" | "asked", number>;
      ofKind.planted += 1;
      // A stray record is in doubt whenever it is put forward for an order, whatever that order lacks.
      const isAsked = !fault && questions.some((one) => one.kind === kind || kind === "no_order");
      ofKind.found += Number(!!fault);
      ofKind.asked += Number(isAsked);
      if (!fault) count((isAsked ? result.asked : result.missed)[group], name);
      if (fault && !sameMoney(fault.atRisk, atRisk)) count(result.otherSums, name);
    }
    const wrong = found.filter(({ kind }) => !planted.some((one) => one.kind === kind));
    if (wrong.length > 0) count(result.falseAlarms[group], name);
    else if (planted.length === 0 && questions.length > 0) count(result.soundAsked[group], name);
    if (wrong.some(({ text }) => !text.includes(" Check "))) count(result.unhedged, name);
    if (group === "unlinked" && sale.isSaved && hasOrders) result.suggestions.possible += 1;
    result.suggestions.right += ids.filter((id) => suggestedFor.get(id) === orderKey(sale.number)).length;
  }
  return result;
}
