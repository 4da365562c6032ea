import { Prisma, type PrismaClient } from "./generated/client";

/** Where PostgreSQL's planner guesses wrong, and how it is steered. docs/performance.md has each setting's gain. */

const { sql } = Prisma;

export const PLANNER_SETTINGS = {
  /**
   * A checkout's statements are planned once, perhaps while the tables are empty, and must still use their indexes. A pass
   * over a table of one row then looks dear enough to compile.
   */
  prepared: "SET enable_seqscan = off; SET jit = off; SET plan_cache_mode = force_generic_plan",
  /**
   * For joins of a million rows, which otherwise spill to disk. They keep few rows, where the planner expects too many
   * to share between cores, and what follows finds its pages in memory.
   */
  bulk: "SET work_mem = '128MB'; SET jit = off; SET parallel_tuple_cost = 0; SET random_page_cost = 1.1",
  /** Within a transaction. Rows come along their index, so a write locks them in order, and a grouping never spills. */
  inKeyOrder: ["seqscan", "sort", "hashjoin", "hashagg"].map((way) => `SET LOCAL enable_${way} = off`).join("; "),
  /** Within a transaction. An index gives the first row at once, where a sort of a whole table outlasts the time limit. */
  streamed: "SET LOCAL enable_sort = off; SET LOCAL jit = off",
};

/** An index on two columns. */
type Index = readonly [first: Prisma.Sql, second: Prisma.Sql];

/**
 * The rows with one value in the index's first column, and a second from `low` to `high`. Sort them by both columns.
 * Given `=`, the planner drops the first from the order, and may walk another index past every other value. Given `<`
 * and `>`, it expects no rows, and sorts them all.
 */
export function alongIndex([first, second]: Index, value: Prisma.Sql, low: Prisma.Sql, high: Prisma.Sql): Prisma.Sql {
  return sql`(${first}, ${second}) >= (${value}, ${low}) AND (${first}, ${second}) <= (${value}, ${high})`;
}

/**
 * The second column of the entry next to (`value`, `from`), if its first is `value` too. Given `=`, the planner could
 * walk an index of the second column, which is quick for a common value and reads the whole table for a rare one.
 */
export function nextInIndex(
  table: Prisma.Sql,
  [first, second]: Index,
  [value, from]: Index,
  side: "earlier" | "later",
): Prisma.Sql {
  const [beyond, direction] = side === "earlier" ? [sql`<`, sql`DESC`] : [sql`>`, sql`ASC`];
  return sql`(
    SELECT ${second} FROM (
      SELECT ${first}, ${second} FROM ${table}
      WHERE ${first} IS NOT NULL AND (${first}, ${second}) ${beyond} (${value}, ${from})
      ORDER BY ${first} ${direction}, ${second} ${direction} LIMIT 1
    ) AS next WHERE next.${first} = ${value})`;
}

/** A subquery that is planned by itself, so that no order, limit or join around it leads to a pass over its table. */
export function plannedAlone(query: Prisma.Sql): Prisma.Sql {
  return sql`${query} OFFSET 0`;
}

/** A term in more than one of this many orders is found sooner by reading a list in order than by its index. */
const COMMON_IN = 500;

export interface Walk {
  /** The first rows of the list, in its order. */
  list(limit: Prisma.Sql): Prisma.Sql;
  /** Of a row, which is called `walked`. */
  test: Prisma.Sql;
  take: number;
}

export interface Walked<Row> {
  rows: Row[];
  /** It stopped with rows left to read, and fewer found than were wanted. */
  gaveUp: boolean;
}

/**
 * Reads a list in order until enough rows pass, or it is clear that few will. The planner cannot tell how often words
 * occur together, and a wrong guess reads every order, so it is shown neither the test nor how far the walk may go.
 */
export async function walk<Row>(prisma: PrismaClient, { list, test, take }: Walk): Promise<Walked<Row>> {
  const reach = take * COMMON_IN;
  const found = await prisma.$queryRaw<(Row & { beyond: boolean })[]>`
    SELECT * FROM (
      SELECT *, row_number() OVER () > ${reach} AS beyond FROM (${list(sql`(SELECT ${reach + 1}::int)`)}) AS list
    ) AS walked WHERE beyond OR ${test} LIMIT ${take}`;
  const rows = found.filter(({ beyond }) => !beyond);
  return { rows, gaveUp: rows.length < found.length };
}
