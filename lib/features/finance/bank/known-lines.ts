import { ERASED } from "../../../orders/decision/erasure";
import { groupBy } from "../../../orders/group-by";
import { fold } from "../../../platform/tables/cells";
import { type ReadLine, type ReadStatement, sumOf } from "./read/statement";

/** Tells which of a statement's lines another has already brought. Each stored line stands for one line at most. */

export interface KnownLine extends Omit<ReadLine, "line" | "reversal"> {
  id: string;
  statement: Pick<ReadStatement, "format" | "account" | "to" | "closing">;
}

type Texts = Pick<ReadLine, "description" | "reference" | "details">;

function figuresOf({ day, amount }: Pick<ReadLine, "day" | "amount">): string {
  return `${day} ${amount}`;
}

function contentOf(line: KnownLine | ReadLine): string {
  return `${figuresOf(line)} ${fold(line.description)} ${fold(line.reference)} ${line.bankId}`;
}

function mentions(line: Texts, { reference, description }: Texts): boolean {
  const whole = fold(`${line.reference} ${line.description} ${line.details}`);
  const part = fold(reference) || fold(description);
  return part !== "" && whole.includes(part);
}

function isErased({ description, reference, details }: Texts): boolean {
  return [description, reference, details].includes(ERASED);
}

/** Whether a line could be one that has since lost a text to an erasure. */
function couldBe(line: ReadLine, erased: KnownLine): boolean {
  const fields = ["description", "reference", "bankId"] as const;
  return fields.every((field) => erased[field] === ERASED || fold(erased[field]) === fold(line[field]));
}

/** A statement that opens where another closed repeats none of it, unless the lines that they share cancel out. */
function withoutPredecessors({ from, opening }: ReadStatement, known: KnownLine[]): KnownLine[] {
  const earlier = known.filter(
    ({ statement }) => opening !== null && statement.closing === opening && statement.to <= from,
  );
  if (sumOf(earlier) === 0) return known;
  const left = new Set(earlier);
  return known.filter((line) => !left.has(line));
}

/** `stored` are in its currency, and on its days. Gives the id for each of its lines that is among them. */
export function recognise(statement: ReadStatement, stored: KnownLine[]): (string | undefined)[] {
  const { account, format, lines } = statement;
  const known = withoutPredecessors(
    statement,
    stored.filter((line) => !account || !line.statement.account || line.statement.account === account),
  );
  const isAlike = (line: KnownLine): boolean => line.statement.format === format;
  const alike = groupBy(known.filter(isAlike), contentOf);
  const ids = lines.map((line) => alike.get(contentOf(line))?.pop()?.id);
  const others = groupBy(
    [...known.filter((line) => !isAlike(line)), ...[...alike.values()].flat().filter(isErased)],
    figuresOf,
  );
  // A bank words a line differently in each format, so the texts need only overlap, or the account be the same.
  const tests = [
    (line: ReadLine, other: KnownLine): boolean =>
      isAlike(other) ? couldBe(line, other) : mentions(line, other) || mentions(other, line),
    (_line: ReadLine, other: KnownLine): boolean =>
      !isAlike(other) && (isErased(other) || (account !== "" && other.statement.account === account)),
  ];
  for (const isSame of tests) {
    lines.forEach((line, index) => {
      const candidates = ids[index] ? [] : (others.get(figuresOf(line)) ?? []);
      const place = candidates.findIndex((other) => isSame(line, other));
      if (place >= 0) ids[index] = candidates.splice(place, 1)[0]?.id;
    });
  }
  return ids;
}
