import { groupBy } from "../../../orders/group-by";
import type { Expected } from "./expected";
import type { MatchedBy } from "./shared";

/** Which lines pay which expected payments. It is pure. */

export interface PairableLine {
  id: string;
  day: string;
  amount: number;
  currency: string;
  /** All that the bank says of it. */
  text: string;
  reversal: boolean;
  rejected: string[];
  /** Set if it stands matched by amount, which a reference can overrule. */
  expectedId: string | null;
}

export interface Pair {
  lineId: string;
  expected: Expected;
  by: MatchedBy;
}

/** A shorter reference turns up by chance. */
const SHORTEST = 6;

function runsOf(text: string): string[] {
  return text.toLowerCase().match(/[a-z]+|\d+/g) ?? [];
}

/**
 * Finds references in a text. Banks change their case, drop their punctuation and break them across lines. One must
 * start and end where a run of letters or digits does, so that number 12 is not found in 123.
 */
export function referenceFinder(all: Expected[]): (text: string) => Expected[] {
  const references = all.flatMap((expected) =>
    expected.references.map((reference) => ({ expected, folded: runsOf(reference).join("") })),
  );
  const usable = references.filter(({ folded }) => folded.length >= SHORTEST);
  const byStart = groupBy(usable, ({ folded }) => folded.slice(0, SHORTEST));
  return (text) => {
    const runs = runsOf(text);
    const whole = runs.join("");
    const edges = new Set([0]);
    let length = 0;
    for (const run of runs) {
      length += run.length;
      edges.add(length);
    }
    const found = [...edges].flatMap((start) =>
      (byStart.get(whole.slice(start, start + SHORTEST)) ?? []).filter(
        ({ folded }) => whole.startsWith(folded, start) && edges.has(start + folded.length),
      ),
    );
    return [...new Set(found.map(({ expected }) => expected))];
  };
}

/** What is left of it, once `paid` has been. */
export function outstandingOf({ amount, otherAmount }: Expected, paid = 0): number {
  return paid !== 0 && paid === otherAmount ? 0 : amount - paid;
}

function amountsDue(expected: Expected, paid = 0): number[] {
  const left = outstandingOf(expected, paid);
  const amounts = paid === 0 ? [left, expected.otherAmount ?? left] : [left];
  return [...new Set(amounts)].filter((amount) => amount * expected.amount > 0);
}

function pays(line: PairableLine, expected: Expected, paid = 0): boolean {
  if (line.currency !== expected.currency || line.rejected.includes(expected.id)) return false;
  const isPart = (due: number): boolean => !!expected.inParts && line.amount / due > 0 && line.amount / due < 1;
  return amountsDue(expected, paid).some((due) => due === line.amount || isPart(due));
}

function pairByAmount(lines: PairableLine[], all: Expected[], paid: Map<string, number>): Pair[] {
  const due = all.flatMap((expected) =>
    amountsDue(expected, paid.get(expected.id)).map((amount) => ({ expected, key: `${amount} ${expected.currency}` })),
  );
  const byAmount = groupBy(due, ({ key }) => key);
  const fits = lines.flatMap(({ id, day, amount, currency, rejected }) =>
    (byAmount.get(`${amount} ${currency}`) ?? [])
      .filter(({ expected: { id, days } }) => days && day >= days.from && day <= days.to && !rejected.includes(id))
      .map(({ expected }): Pair => ({ lineId: id, expected, by: "amount" })),
  );
  const [ofLine, ofExpected] = [groupBy(fits, ({ lineId }) => lineId), groupBy(fits, ({ expected }) => expected.id)];
  return fits.filter(
    ({ lineId, expected }) => ofLine.get(lineId)?.length === 1 && ofExpected.get(expected.id)?.length === 1,
  );
}

/**
 * `lines` are oldest first, and `settled` has what other lines have paid of each expected payment. Gives the pairs to
 * make, and the matches by amount to undo first.
 */
export function pairUp(
  lines: PairableLine[],
  all: Expected[],
  settled: ReadonlyMap<string, number>,
): { pairs: Pair[]; overruled: string[] } {
  const paid = new Map(settled);
  const pay = (id: string, amount: number): unknown => paid.set(id, (paid.get(id) ?? 0) + amount);
  const find = referenceFinder(all);
  const pairs: Pair[] = [];
  const claimed = new Set<string>();
  const nameless: PairableLine[] = [];
  const overruled: string[] = [];
  for (const line of lines) {
    const named = find(line.text).filter(({ id }) => !line.rejected.includes(id));
    const [expected, another] = named.filter((one) => pays(line, one, paid.get(one.id)));
    if (named.length === 0) nameless.push(line);
    else if (line.expectedId && named.some(({ id }) => id === line.expectedId)) pay(line.expectedId, line.amount);
    else {
      if (line.expectedId) overruled.push(line.id);
      if (!expected || another) {
        // A person must judge it, and meanwhile what it names is taken for no other line.
        for (const { id } of named) claimed.add(id);
        continue;
      }
      pairs.push({ lineId: line.id, expected, by: "reference" });
      pay(expected.id, line.amount);
    }
  }
  const byId = new Map(pairs.map(({ expected }) => [expected.id, expected]));
  const open = nameless.filter((line) => {
    if (!line.expectedId) return !line.reversal;
    const taken = byId.get(line.expectedId);
    if (taken && !pays(line, taken, paid.get(taken.id))) return overruled.push(line.id) > 0;
    pay(line.expectedId, line.amount);
    return false;
  });
  const unclaimed = all.filter(({ id }) => !claimed.has(id));
  return { pairs: [...pairs, ...pairByAmount(open, unclaimed, paid)], overruled };
}
