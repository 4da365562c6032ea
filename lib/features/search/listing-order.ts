import { ifPriced } from "../../orders/money";
import { refuseField } from "../../platform/calls/outcome";
import { Prisma } from "../../platform/database/generated/client";
import type { Cursor } from "../../platform/database/paging";
import { all } from "../../platform/database/query";
import type { StoredFacets } from "./facets";
import { NEWEST_FIRST, type Sort, type SortKey } from "./shared";

/** A sorted list is a run of sections, such as one for each currency. Within each, rows go by a value and then by id. */

const { sql, raw } = Prisma;

/** Where a row stands in its list. */
export interface Position {
  section: string;
  value: number;
  id: string;
}

interface Way {
  /** Of `order_listings`. Without one, a section's rows go by id alone. */
  column?: "check_in" | "amount";
  /** A list by hotel has a section for each, and needs none from the facets. */
  sectionOf(facets: StoredFacets): string;
}

/** After every name and currency. */
const LAST = "~";

const WAYS: Record<SortKey, Way> = {
  placed: { sectionOf: () => "" },
  hotel: { sectionOf: () => "" },
  checkIn: { column: "check_in", sectionOf: ({ hasStay }) => (hasStay ? "" : LAST) },
  amount: { column: "amount", sectionOf: ({ currency }) => (ifPriced({ amount: 0, currency }) ? currency : LAST) },
  supplier: { sectionOf: ({ supplier }) => supplier || LAST },
  payments: { sectionOf: ({ payments }) => payments.join(" ") || LAST },
};

/** The order in which rows are read, which is away from the cursor. */
export interface ReadingOrder extends Way {
  key: SortKey;
  sectionsRise: boolean;
  rowsRise: boolean;
  from: Position | null;
  /** Reading stops short of this row. */
  until?: Position;
}

/** It holds the row's own place, so that the next page follows on even if that order has changed. */
export function cursorOf({ section, value, id }: Position): string {
  return section || value ? `${id}.${value}.${section}` : id;
}

function positionIn(cursor: string, name: keyof Cursor): Position {
  const [, id, value = "0", section = ""] = /^([^.]+)(?:\.(-?\d{1,16})\.(.*))?$/s.exec(cursor) ?? [];
  return id ? { id, value: Number(value), section } : refuseField(name, "is not a place in this list");
}

export function readingOrder({ before, after }: Cursor, sort: Sort = NEWEST_FIRST): ReadingOrder {
  const key = sort.replace("-", "") as SortKey;
  const [way, rises, isBackwards] = [WAYS[key], key === sort, Boolean(before)];
  // Where the sections are what is sorted, each has its newest first. Otherwise they keep their own order.
  const [sectionsRise, rowsRise] = way.column || key === "placed" ? [true, rises] : [rises, false];
  return {
    ...way,
    key,
    sectionsRise: sectionsRise !== isBackwards,
    rowsRise: rowsRise !== isBackwards,
    from: before ? positionIn(before, "before") : after ? positionIn(after, "after") : null,
  };
}

/** Spelt as in the listing's indexes, or they are not used. */
export const ID = sql`order_id COLLATE "C"`;

export function direction(rises: boolean): Prisma.Sql {
  return raw(rises ? "ASC" : "DESC");
}

export function rowOrder({ column, rowsRise }: ReadingOrder): Prisma.Sql {
  return Prisma.join([...(column ? [raw(column)] : []), ID].map((key) => sql`${key} ${direction(rowsRise)}`));
}

export function sectionsLeft({ from, until, sectionsRise }: ReadingOrder): Prisma.Sql {
  const [onwards, back] = sectionsRise ? [sql`>=`, sql`<=`] : [sql`<=`, sql`>=`];
  return all([from && sql`section ${onwards} ${from.section}`, until && sql`section ${back} ${until.section}`]);
}

/** In that row's section, the rows on one side of it, and in any other all of them. An index can start or stop at this. */
function besides(row: Position, isAbove: boolean, column: Way["column"]): Prisma.Sql {
  const edge = (own: unknown, [low, high]: unknown[], type: string): Prisma.Sql =>
    sql`CASE WHEN section = ${row.section} THEN ${own}::${raw(type)} ELSE ${isAbove ? low : high}::${raw(type)} END`;
  const [side, id] = [raw(isAbove ? ">" : "<"), edge(row.id, ["", LAST], "text")];
  if (!column) return sql`${ID} ${side} ${id}`;
  const value = edge(row.value, [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER], "bigint");
  return sql`(${raw(column)}, ${ID}) ${side} (${value}, ${id})`;
}

export function rowsLeft({ from, until, column, rowsRise }: ReadingOrder): Prisma.Sql {
  return all([from && besides(from, rowsRise, column), until && besides(until, !rowsRise, column)]);
}
