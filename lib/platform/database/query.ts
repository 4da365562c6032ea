import type { Database } from "./database";
import { Prisma } from "./generated/client";
import { QUICK_PARSERS } from "./parsers";

type Condition = Prisma.Sql | undefined | null | false | "";

function joined(conditions: Condition[], operator: string, ofNone: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`(${Prisma.join([ofNone, ...conditions.filter(Boolean)], operator)})`;
}

export function all(conditions: Condition[]): Prisma.Sql {
  return joined(conditions, " AND ", Prisma.sql`true`);
}

export function any(conditions: Condition[]): Prisma.Sql {
  return joined(conditions, " OR ", Prisma.sql`false`);
}

/** For reads that exports repeat. Prisma's own mapping takes several times as long for each row as the driver does. */
export async function rowsOf<Row extends object>({ pool }: Database, { text, values }: Prisma.Sql): Promise<Row[]> {
  return (await pool.query<Row>({ text, values, types: QUICK_PARSERS })).rows;
}

const MOST_COUNTED = 10_000;

/** With `more`, the counting stopped there. */
export interface Count {
  count: number;
  more: boolean;
}

export function countOf(found: number, most: number): Count {
  return { count: Math.min(found, most), more: found > most };
}

/** `rows` is given the limit, for parts of it that can stop early too. */
export async function countRows({ prisma }: Database, rows: (limit: Prisma.Sql) => Prisma.Sql): Promise<Count> {
  const limit = Prisma.sql`LIMIT ${MOST_COUNTED + 1}`;
  const [{ found }] = await prisma.$queryRaw<[{ found: number }]>`
    SELECT count(*)::int AS found FROM (${rows(limit)} ${limit}) AS found`;
  return countOf(found, MOST_COUNTED);
}

/**
 * Batches until an empty one. The database reads the next while the caller works on this one, and no further.
 * `load` is given the last row so far.
 */
export async function* readAhead<Row>(load: (last?: Row) => Promise<Row[]>): AsyncGenerator<Row[]> {
  for (let rows = await load(); rows.length > 0; ) {
    const next = load(rows.at(-1));
    // If the caller gives up first, nobody awaits it.
    next.catch(() => {});
    yield rows;
    rows = await next;
  }
}
