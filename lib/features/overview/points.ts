import type { Step } from "../../orders/calls";
import { isPaymentStep } from "../../orders/knowledge";
import { type Cause, QUERY_CAUSES } from "../../orders/order";
import type { State } from "../../orders/states";
import { type Count, RESOLVE_STEPS, STUCK_CAUSES } from "./shared";

/** What one order's records add to the scorecard. docs/operations.md defines each figure. */

export const ALL_PROVIDERS = "";
export const STUCK: State = "pending_reconciliation";

/** `step` and a number is a time to resolve, by its place in `RESOLVE_STEPS`. One past the last is anything longer. */
export interface Point {
  at: number;
  provider: string;
  figure: Count | `step${number}`;
}

interface PastCase {
  cause: Cause;
  provider: string;
  openedAt: number;
  closedAt: number | null;
}

export interface OrderRecords {
  placedAt: number;
  watched: boolean;
  supplier: string;
  /** The provider of its checkout's payment, if that was by card. */
  card: string | null;
  /** Oldest first. */
  cases: PastCase[];
  /** What staff and partners did to it. A decision on a comparison's finding has no name. */
  actions: { at: number; action: string | null }[];
  /** The outcome of each booking call that left, and of any answer that came late. */
  bookCalls: string[];
  /** Into the state `STUCK`, with the step that it was stuck on, and out of it. Oldest first. */
  moves: { at: number; to: State; step: Step | null }[];
}

/** A stretch of time in which the order was always stuck or in the queue. */
interface Spell {
  from: number;
  until: number;
  /** The providers of the cases that show it stuck, and of the steps that it was stuck on. */
  ofCases: string[];
  ofSteps: string[];
}

function partsOf({ cases, moves, supplier, card }: OrderRecords): Spell[] {
  const ofCases = cases
    .filter(({ cause }) => !QUERY_CAUSES.includes(cause))
    .map(({ cause, provider, openedAt: from, closedAt }) => {
      return {
        from,
        until: closedAt ?? Infinity,
        ofCases: STUCK_CAUSES.includes(cause) ? [provider] : [],
        ofSteps: [],
      };
    });
  const ofSteps = moves.flatMap(({ at: from, to, step }, index) => {
    const provider = (step && (isPaymentStep(step) ? card : supplier)) ?? ALL_PROVIDERS;
    return to === STUCK ? { from, until: moves[index + 1]?.at ?? Infinity, ofCases: [], ofSteps: [provider] } : [];
  });
  return [...ofCases, ...ofSteps].sort((left, right) => left.from - right.from);
}

/** A case that turns into another has settled nothing, so parts that touch or overlap are one spell. */
function spellsOf(records: OrderRecords): Spell[] {
  const spells: Spell[] = [];
  for (const part of partsOf(records)) {
    const last = spells.at(-1);
    if (last && part.from <= last.until) {
      last.until = Math.max(last.until, part.until);
      last.ofCases.push(...part.ofCases);
      last.ofSteps.push(...part.ofSteps);
    } else spells.push(part);
  }
  return spells;
}

/** A case knows better than the step: a capture can be stuck because the supplier cannot be asked. */
function stuckAt({ ofCases, ofSteps }: Spell): string[] {
  const providers = ofCases.length > 0 ? ofCases : ofSteps;
  return providers.length > 0 ? [ALL_PROVIDERS, ...providers] : [];
}

function endingOf(spells: Spell[], { actions }: OrderRecords): Point["figure"][] {
  const seconds = spells.reduce((sum, { from, until }) => sum + (until - from) / 1000, 0);
  if (seconds === Infinity) return ["open"];
  const isHelped = actions.some(({ at }) => spells.some(({ from, until }) => at >= from && at <= until));
  return [isHelped ? "helped" : "alone", `step${RESOLVE_STEPS.filter((step) => step < seconds).length}`];
}

function stuckPoints(records: OrderRecords): Point[] {
  const spells = records.watched ? [] : spellsOf(records);
  return [...new Set(spells.flatMap(stuckAt))].flatMap((provider) => {
    const own = spells.filter((spell) => stuckAt(spell).includes(provider));
    return endingOf(own, records).map((figure) => ({ at: records.placedAt, provider, figure }));
  });
}

function atProvider(figure: Count, at: number, provider: string): Point[] {
  return [...new Set([ALL_PROVIDERS, provider])].map((one) => ({ at, provider: one, figure }));
}

const DOUBLE_CAUSES: readonly Cause[] = ["duplicate_booking", "paid_twice", "booked_twice", "charged_twice"];

/** A case can close and open again over one double, so only the first of each cause counts. */
function doublesFound({ cases, watched }: OrderRecords): Point[] {
  const firsts = cases.filter((one) => one === cases.find(({ cause }) => cause === one.cause));
  return firsts.flatMap(({ cause, provider, openedAt }) => {
    // Two orders that look alike are no provider's doing.
    if (cause === "probable_duplicate") return atProvider("suspected", openedAt, ALL_PROVIDERS);
    return DOUBLE_CAUSES.includes(cause) ? atProvider(watched ? "foundWatched" : "found", openedAt, provider) : [];
  });
}

/** The one case in which the records show that sending again could have made a second of something. */
function doublesPrevented(records: OrderRecords, booksTwice: boolean): Point[] {
  const { supplier, cases, actions, bookCalls, moves } = records;
  const recoveredAt = moves.find(({ to }) => to === "supplier_booked" || to === "supplier_pending")?.at;
  if (!booksTwice || recoveredAt === undefined || bookCalls.join() !== "unknown") return [];
  const isAttested = actions.some(({ at, action }) => action === "confirm" && at <= recoveredAt);
  const isDoubled = cases.some(({ cause }) => cause === "duplicate_booking");
  return isAttested || isDoubled ? [] : atProvider("prevented", recoveredAt, supplier);
}

/** `booksTwice` says that the order's supplier would take a repeated request for a new one. */
export function pointsOf(records: OrderRecords, booksTwice: boolean): Point[] {
  return [...stuckPoints(records), ...doublesFound(records), ...doublesPrevented(records, booksTwice)];
}
