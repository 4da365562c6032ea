import { groupBy } from "../../../../orders/group-by";
import { formatMoney } from "../../../../orders/money";
import { fold } from "../../../../platform/tables/cells";
import { ReadingError } from "../../../../platform/tables/reading/questions";
import { type ReadLine, type ReadStatement, sumOf } from "./statement";

/** The balances of a table: in a column beside its lines, or in rows of their own. */

export interface TableLine extends ReadLine {
  account: string;
  balance: number | null;
}

export type BalanceKind = "opening" | "closing" | "other";

const LABELS: [BalanceKind, RegExp][] = [
  [
    "opening",
    /^((opening|starting|start|beginning|previous)balance|(balance)?broughtforward|balancebf|anfangssaldo|alter(kontostand|saldo)|beginsaldo|soldeinitial|anciensolde|saldo(inicial|iniziale|anterior))$/,
  ],
  [
    "closing",
    /^((closing|ending|end|final|new)balance|(balance)?carriedforward|balancecf|(end|schluss)saldo|neuer(kontostand|saldo)|eindsaldo|soldefinal|nouveausolde|saldofinale?)$/,
  ],
  ["other", /^((available|current|account)?balance|saldo|kontostand|solde)$/],
];

/** Only a text that is nothing else, since "Balance for booking 12" is a payment. */
export function balanceIn(text: string): BalanceKind | undefined {
  if (text.length > 60) return undefined;
  const label = fold(text.replace(/(\b(as at|as of|at|on|am|vom|au) )?\d.*$|\(.*\)/i, ""));
  const [kind] = LABELS.find(([, pattern]) => pattern.test(label)) ?? [];
  return kind === "other" && /\d/.test(text) && !/\d[./-]\d/.test(text) ? undefined : kind;
}

type Walk = { opening: number } | { broken: TableLine; expected: number; sound: number };

function walk(lines: TableLine[], stated: number | null): Walk {
  let [sum, sound] = [0, 0];
  let opening = stated;
  for (const line of lines) {
    sum += line.amount;
    if (line.balance === null) continue;
    opening ??= line.balance - sum;
    if (opening + sum !== line.balance) return { broken: line, expected: opening + sum, sound };
    sound++;
  }
  return { opening: opening ?? 0 };
}

/** Oldest first is not the only order: banks also reverse the days, the lines of a day, or both. */
function ordersOf(lines: TableLine[]): TableLine[][] {
  const byDay = (all: TableLine[]): TableLine[] => all.toSorted((left, right) => left.day.localeCompare(right.day));
  const [first = "", last = ""] = [lines[0]?.day, lines.at(-1)?.day];
  const [likely, other] = first > last ? [lines.toReversed(), lines] : [lines, lines.toReversed()];
  const days = [...groupBy(byDay(lines), ({ day }) => day).values()];
  // Some repeat the day's closing balance on each of its lines.
  const repeats = days.length > 1 && days.every((day) => day.every(({ balance }) => balance === day[0]?.balance));
  const daily = days.flatMap((day) => day.map((line) => (line === day.at(-1) ? line : { ...line, balance: null })));
  return [likely, byDay(likely), byDay(other), ...(repeats ? [daily] : [])];
}

/** Throws unless each balance follows from the one before it, or from `start` where the file states one. */
export function runningBalances(lines: TableLine[], start: number | null): Pick<ReadStatement, "opening" | "closing"> {
  const known = lines.filter(({ balance }) => balance !== null).length;
  // One balance among several lines could be from before them or after.
  if (known === 0 || (known === 1 && lines.length > 1 && start === null)) return { opening: null, closing: null };
  const walks = ordersOf(lines).map((order) => walk(order, start));
  const sound = walks.find((one) => "opening" in one);
  if (sound) return { opening: sound.opening, closing: sound.opening + sumOf(lines) };
  const [furthest] = walks.filter((one) => "broken" in one).sort((left, right) => right.sound - left.sound);
  const { broken, expected } = furthest as Extract<Walk, { sound: number }>;
  const [stated, due] = [broken.balance ?? 0, expected].map((amount) => formatMoney({ ...broken, amount }));
  throw new ReadingError(
    `Line ${broken.line} has a balance of ${stated}, but the lines before it make ${due}. A line is missing or misread.`,
    "balances",
  );
}
