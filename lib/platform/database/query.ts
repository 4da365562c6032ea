import pg from "pg";
import type { Database } from "./database";
import { Prisma } from "./generated/client";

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

const { builtins, getTypeParser } = pg.types;
const parseAnyTime = getTypeParser(builtins.TIMESTAMPTZ);

/** Reads `2027-01-31 18:05:00.25+00` in a fraction of the driver's time, and leaves it every other form. */
function parseTime(text: string): Date {
  if (text.length > 26 || text[4] !== "-" || text[0] === "0" || !text.endsWith("+00")) return parseAnyTime(text);
  const digit = (at: number): number => (at < text.length - 3 ? text.charCodeAt(at) - 48 : 0);
  const pair = (at: number): number => digit(at) * 10 + digit(at + 1);
  const ms = pair(20) * 10 + digit(22);
  return new Date(Date.UTC(pair(0) * 100 + pair(2), pair(5) - 1, pair(8), pair(11), pair(14), pair(17), ms));
}

const types = new pg.TypeOverrides();
types.setTypeParser(builtins.TIMESTAMPTZ, parseTime);

/** For reads that exports repeat. Prisma's own mapping takes several times as long for each row as the driver does. */
export async function rowsOf<Row extends object>({ pool }: Database, { text, values }: Prisma.Sql): Promise<Row[]> {
  return (await pool.query<Row>({ text, values, types })).rows;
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
