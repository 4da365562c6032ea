import { idFloor } from "../../orders/ids";
import { isOnHappyPath, type State } from "../../orders/states";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { type Cursor, PAGE_SIZE } from "../../platform/database/paging";
import { alongIndex, type Walk, type Walked, walk } from "../../platform/database/planner";
import { all, any } from "../../platform/database/query";
import type { Sort } from "./shared";

const { sql } = Prisma;

/** What only an order's listing can be filtered and sorted by. Both ends of a range are in it. */
export interface ListedFilter {
  supplier?: string;
  payments?: string;
  hotels?: number[];
  /** Leaves out orders that have failed or lost their room. */
  arrives?: true;
  checkIn?: { from?: string; to?: string };
  currency?: string;
  /** Minor units of `currency`. */
  amount?: { min?: number; max?: number };
  sort?: Sort;
}

export interface OrderFilter extends Cursor {
  listed?: ListedFilter;
  search?: Candidates;
  states?: readonly State[];
  held?: boolean;
  partnerId?: string;
  reference?: string;
  clientReference?: string;
  from?: number;
  until?: number;
}

/** An email, a phone number or a client reference that this many orders share is found by a test, as a name is. */
export const MOST_NAMED = 100;
/** Enough matches to tell that a term is common. */
const SAMPLED = 4;

export function idBounds({ from, until }: OrderFilter): { gte?: string; lt?: string } {
  return {
    gte: from === undefined ? undefined : idFloor("ord", from),
    lt: until === undefined ? undefined : idFloor("ord", until),
  };
}

/** The ids that the page's cursor and the period allow. */
function rangeOf(filter: OrderFilter, id = sql`order_id`): Prisma.Sql {
  const { before, after } = filter;
  const { gte, lt } = idBounds(filter);
  return all([
    before ? sql`${id} > ${before}` : after && sql`${id} < ${after}`,
    gte && sql`${id} >= ${gte}`,
    lt && sql`${id} < ${lt}`,
  ]);
}

/** These sort before and after every order's id. */
const [FIRST_ID, LAST_ID] = ["o", "p"];

/** The ends of the same range. One of them can be the cursor, which is outside it. */
export function idLimits(filter: OrderFilter): [low: Prisma.Sql, high: Prisma.Sql] {
  const { before, after } = filter;
  const { gte, lt } = idBounds(filter);
  return [
    sql`greatest(${FIRST_ID}, ${gte ?? null}, ${before ?? null})`,
    sql`least(${LAST_ID}, ${lt ?? null}, ${before ? null : (after ?? null)})`,
  ];
}

/** Orders' ids and texts, and the columns of the index that gives them in order. */
interface Source {
  rows: Prisma.Sql;
  sortedBy: string[];
}

const EVERY_ORDER: Source = { rows: sql`SELECT order_id, text FROM order_search`, sortedBy: ["order_id"] };

function ownFilters({ held, partnerId }: OrderFilter): Prisma.Sql {
  return all([held && sql`held`, partnerId && sql`partner_id = ${partnerId}`]);
}

function joinedSource(filter: OrderFilter, states?: State[]): Source {
  // The index gives one state in order, but not a list of them.
  const state = states && (states.length === 1 ? sql`state = ${states[0]}` : sql`state = ANY(${states})`);
  const allowed = all([state, ownFilters(filter), rangeOf(filter, sql`id`)]);
  return { ...EVERY_ORDER, rows: sql`${EVERY_ORDER.rows} JOIN orders ON id = order_id WHERE ${allowed}` };
}

function unusualSource(filter: OrderFilter, states: State[]): Source {
  const rows = sql`SELECT * FROM unusual_search WHERE ${ownFilters(filter)}`;
  if (states.length > 1) return { ...EVERY_ORDER, rows: sql`${rows} AND state = ANY(${states})` };
  const inState = alongIndex([sql`state`, sql`order_id`], sql`${states[0]}`, ...idLimits(filter));
  return { rows: sql`${rows} AND ${inState}`, sortedBy: ["state", "order_id"] };
}

/** Between them these have each order that the list's own filters allow. */
function sourcesOf(filter: OrderFilter): Source[] {
  const { states, held, partnerId } = filter;
  if (!states) return [held || partnerId ? joinedSource(filter) : EVERY_ORDER];
  const usual = states.filter(isOnHappyPath);
  const unusual = states.filter((state) => !isOnHappyPath(state));
  return [
    ...(usual.length > 0 ? [joinedSource(filter, usual)] : []),
    ...(unusual.length > 0 ? [unusualSource(filter, unusual)] : []),
  ];
}

/** Every order that the list's own filters allow, of those that a search names or matches. */
export function allowedOrders(filter: OrderFilter, limit: Prisma.Sql): Prisma.Sql {
  const { states, search } = filter;
  const allowed = all([
    states && sql`state = ANY(${states})`,
    ownFilters(filter),
    rangeOf(filter, sql`id`),
    search && sql`id = ANY(${search.ids})`,
  ]);
  const text = search?.text;
  const withText = (text ? sourcesOf(filter) : []).map(
    ({ rows }) => sql`(SELECT order_id FROM (${rows}) AS source WHERE ${text} AND ${rangeOf(filter)} ${limit})`,
  );
  return Prisma.join([sql`SELECT id FROM orders WHERE ${allowed}`, ...withText], " UNION ");
}

function nearestFirst({ before }: Cursor, columns = ["order_id"]): Prisma.Sql {
  return Prisma.raw(`ORDER BY ${columns.map((column) => `${column} ${before ? "ASC" : "DESC"}`).join(", ")}`);
}

export async function idsFrom({ prisma }: Database, query: Prisma.Sql): Promise<string[]> {
  return (await prisma.$queryRaw<{ order_id: string }[]>(query)).map((row) => row.order_id);
}

async function walkOrders(
  db: Database,
  test: Prisma.Sql,
  filter: OrderFilter,
  take: number,
  source = EVERY_ORDER,
): Promise<Walked<string>> {
  const list = (limit: Prisma.Sql): Prisma.Sql =>
    sql`SELECT order_id, text FROM (${source.rows}) AS source WHERE ${rangeOf(filter)}
      ${nearestFirst(filter, source.sortedBy)} LIMIT ${limit}`;
  const { rows, gaveUp } = await walk<{ order_id: string }>(db.prisma, { list, test, take });
  return { rows: rows.map((row) => row.order_id), gaveUp };
}

/** Whether a walk from the cursor would soon end. */
async function isCommon(db: Database, text: Prisma.Sql, filter: OrderFilter): Promise<boolean> {
  return !(await walkOrders(db, text, filter, SAMPLED)).gaveUp;
}

/** These include the `take` matches nearest to the cursor. A walk finds a common term, and the trigrams a rare one. */
export async function idsWithText(
  db: Database,
  text: Prisma.Sql,
  filter: OrderFilter,
  take: number,
): Promise<string[]> {
  const common = await isCommon(db, text, filter);
  const idsIn = async (source: Source): Promise<string[]> => {
    const walked = common && (await walkOrders(db, text, filter, take, source));
    if (walked && !walked.gaveUp) return walked.rows;
    return idsFrom(
      db,
      sql`WITH found AS MATERIALIZED (
        SELECT order_id FROM (${source.rows}) AS source WHERE ${text} AND ${rangeOf(filter)}
      ) SELECT order_id FROM found ${nearestFirst(filter)} LIMIT ${take}`,
    );
  };
  return (await Promise.all(sourcesOf(filter).map(idsIn))).flat();
}

/** The orders that some text names, and a test for the rest. An order is found by either. */
export interface Candidates {
  ids: string[];
  /** A condition on a row's `text` and `order_id`. */
  text?: Prisma.Sql;
  /** The digests of a metadata value that too many orders have to name them. Only orders and cases are found by it. */
  metadata?: number[];
}

/** `exact`: the text is the whole of an identifier, or of the lead guest's name, email or phone number. */
export type Match = "exact" | "former_name" | "companion" | "metadata" | "partial";

/** The orders that a search matches, for a list of things that belong to orders. */
export interface Matches {
  /** Their ids, as an array. */
  every: Prisma.Sql;
  /** Set when they are many. It tests `walked.order_id`. */
  test?: Prisma.Sql;
}

/** Where a page starts, among the orders. It decides how fast the page is found, and never what is on it. */
export type Place = Pick<OrderFilter, "before" | "after" | "until" | "size">;

/** The subquery hides the ids from the planner, which would weigh each. */
function few(ids: string[]): Matches {
  return { every: sql`ARRAY(SELECT unnest(${ids}::text[]))` };
}

/**
 * Most of what belongs to an order is about as old as the order. So one walk finds the matches around the page's place,
 * and only a row of an order from elsewhere has its text looked up.
 */
export async function findMatches(db: Database, { ids, text }: Candidates, place: Place): Promise<Matches> {
  if (!text) return few(ids);
  const withText = sql`SELECT order_id FROM order_search WHERE ${text}`;
  const byIndex = async (): Promise<Matches> => few([...ids, ...(await idsFrom(db, withText))]);
  if (!(await isCommon(db, text, place))) return byIndex();
  const { before, after, until, size = PAGE_SIZE + 1 } = place;
  const { rows: near, gaveUp } = await walkOrders(db, text, place, size);
  // With no match to mark how far it came, the walk rules out no order.
  if (gaveUp && near.length === 0) return byIndex();
  const furthest = gaveUp || near.length === size ? near.at(-1) : undefined;
  if (!furthest && !before && !after && until === undefined) return few([...ids, ...near]);
  const id = sql`walked.order_id`;
  const known = all([
    rangeOf({ before, after, until }, id),
    furthest && sql`${id} ${before ? sql`<=` : sql`>=`} ${furthest}`,
  ]);
  return {
    every: sql`(ARRAY(${withText}) || ${ids}::text[])`,
    test: any([
      sql`${id} = ANY(${[...ids, ...near]})`,
      sql`NOT ${known} AND (SELECT ${text} FROM order_search WHERE order_id = ${id})`,
    ]),
  };
}

interface Belongings extends Omit<Walk, "test"> {
  /** The first rows of these orders, found by their ids. */
  of(orderIds: Prisma.Sql): Prisma.Sql;
  /** Rows that are wanted whichever order they have. */
  also?: Prisma.Sql;
}

/** The first rows of a list that belong to matching orders. The list must have an `order_id`. */
export async function findBelongings<Row>(db: Database, { every, test }: Matches, list: Belongings): Promise<Row[]> {
  const walked = test && (await walk<Row>(db.prisma, { ...list, test: any([list.also, test]) }));
  return walked && !walked.gaveUp ? walked.rows : db.prisma.$queryRaw(list.of(every));
}
