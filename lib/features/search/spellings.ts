import { searchText } from "../../orders/search-text";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { all } from "../../platform/database/query";

export function withoutLabel(pasted: string): string {
  return pasted.replace(/\p{Cf}/gu, "").replace(/^\W*(?:idempotency-key["']?\s*:|mailto:)/i, "");
}

/** Pasted text without the label, spaces, quotes and invisible characters that come along with it. */
function unwrap(pasted: string): string {
  return withoutLabel(pasted).replace(/^[\s"'`“”„‘’«»<>()#,;.]+|[\s"'`“”„‘’«»<>()#,;.]+$/g, "");
}

/** As `searchText` folds it, and with no spaces, since people read references out in groups. */
export function squeezed(pasted: string): string {
  return searchText(unwrap(pasted)).replaceAll(" ", "");
}

/** The few lower-case values that pasted text may stand for. A space can also be part of the value. */
export function spellings(pasted: string): string[] {
  return [...new Set([unwrap(pasted).toLowerCase(), searchText(unwrap(pasted)), squeezed(pasted)])].filter(Boolean);
}

const LABEL_WORD =
  "(?:booking|charge|client|confirmation|e-?mail|id|is|key|mobile|my|no|nr|number|order|our|payment|phone|ref|reference|refund|reservation|supplier|tel|your)";
/** Known words, or any before a colon and a space. A bare colon is common inside keys. */
const LABEL = new RegExp(`^(?:(?:${LABEL_WORD}[\\s.#:]+)+(?=.*[\\d@])|[\\p{L} .'’/-]{1,40}:\\s+)`, "iu");
const MOST_PIECES = 3;
const SHORTEST_PIECE = 6;

/** The text itself, and what follows a label such as "Ref:". */
export function readings(pasted: string): string[] {
  return [...new Set([pasted, unwrap(pasted).replace(LABEL, "")].map(unwrap))].filter(Boolean);
}

/** What could be a reference inside a sentence: each long word with a digit, and all from the first digit's word on. */
export function pieces(pasted: string): string[] {
  const words = unwrap(pasted).split(/\s+/);
  const hasDigit = (word: string): boolean => /\d/.test(word);
  const found = [words.slice(words.findIndex(hasDigit)).join(" "), ...words].map(unwrap);
  const whole = readings(pasted);
  return [...new Set(found)]
    .filter((piece) => hasDigit(piece) && piece.length >= SHORTEST_PIECE && !whole.includes(piece))
    .slice(0, MOST_PIECES);
}

export function wordsOf(text: string): string[] {
  return searchText(text)
    .split(/[ ,]/)
    .map((word) => word.replace(/^["“”<>]+|["“”<>]+$/g, ""))
    .filter((word) => /[\p{L}\p{N}]/u.test(word));
}

const GAPS = ["-", "/", ".", "_", " "];
const GAP = /[\p{Pd}−/._\s]+/u;

export function withoutGaps(text: string): string {
  return searchText(text).split(GAP).join("");
}

/**
 * Spaces only group digits for reading. A hyphen is taken at its word, since 1-23456 and 12-3456 are two bookings: the
 * stored number may then have a gap only where the typed one has.
 */
export function gapsAgree(typed: string, stored: string): boolean {
  const places = (text: string): number[] =>
    text.split(GAP).map((_, index, groups) => groups.slice(0, index).join("").length);
  return !GAP.test(typed.replace(/\s/g, "")) || places(stored).every((place) => places(typed).includes(place));
}

type Place = "orders.supplier_reference" | "orders.payment_id" | "further_payments.payment_id";

/**
 * An index on `lower()` would slow every checkout, so this walks the column's own index a letter at a time, keeping the
 * prefixes that some value starts with. A value may have any of `gaps` between two letters.
 */
async function walkSpellings({ prisma }: Database, place: Place, texts: string[], gaps: string[]): Promise<string[]> {
  const [table, column] = place.split(".").map((name) => Prisma.raw(name));
  const rows = await prisma.$queryRaw<{ prefix: string }[]>`
    WITH RECURSIVE walk (prefix, rest) AS (
      SELECT '', rest FROM unnest(${texts}::text[]) AS rest
      UNION
      SELECT prefix || letter, substr(rest, 1 + used)
      FROM walk, LATERAL (
        SELECT left(rest, 1), 1 UNION SELECT upper(left(rest, 1)), 1 UNION SELECT unnest(${gaps}::text[]), 0
      ) AS steps (letter, used)
      WHERE rest <> '' AND starts_with(
        (SELECT ${column} FROM ${table} WHERE ${column} ~>=~ (prefix || letter) ORDER BY ${column} USING ~<~ LIMIT 1),
        prefix || letter)
    )
    SELECT prefix FROM walk WHERE rest = ''`;
  return rows.map(({ prefix }) => prefix);
}

/** The values in a column that match in any letter case. */
export function storedSpellings(db: Database, place: Place, pasted: string): Promise<string[]> {
  return walkSpellings(db, place, spellings(pasted), []);
}

/** The suppliers' references with these letters and digits, however either is grouped. */
export function storedGroupings(db: Database, typed: string): Promise<string[]> {
  return walkSpellings(db, "orders.supplier_reference", [withoutGaps(typed)].filter(Boolean), GAPS);
}

/** Conditions on a row's search `text`, which a trigram index can answer. */

const { sql } = Prisma;

function literal(text: string): string {
  return text.replace(/[\\%_]/g, "\\$&");
}

/** Of a reference that ends in a long number, the index is asked for that alone. A start such as `web-` is in them all. */
export function holding(part: string): Prisma.Sql {
  const telling = /\d{5,}$/.exec(part)?.[0] ?? part;
  return all([sql`text LIKE ${`%${literal(telling)}%`}`, telling !== part && sql`strpos(text, ${part}) > 0`]);
}

/** The trigram index needs three letters in a row, or else the start of a word. */
export function containing(word: string): Prisma.Sql {
  if (/[\p{L}\p{N}]{3}/u.test(word)) return holding(word);
  return sql`(text LIKE ${`${literal(word)}%`} OR text LIKE ${`% ${literal(word)}%`})`;
}

/** The search text ends in the client reference. */
export function endingIn(reference: string): Prisma.Sql {
  const end = ` ${reference}`.trimEnd();
  return sql`${holding(end)} AND right(text, length(${end})) = ${end}`;
}
