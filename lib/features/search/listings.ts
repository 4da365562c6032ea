import { dayNumber } from "../../engine/store/order-listings";
import { groupBy } from "../../orders/group-by";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { plannedAlone } from "../../platform/database/planner";
import { all, any, type Count, countRows, rowsOf } from "../../platform/database/query";
import { isAllowed, loadFacets, type StoredFacets } from "./facets";
import {
  direction,
  ID,
  type Position,
  type ReadingOrder,
  readingOrder,
  rowOrder,
  rowsLeft,
  sectionsLeft,
} from "./listing-order";
import { type Candidates, idBounds, type OrderFilter } from "./order-search";

/**
 * Reads `order_listings`. Each index starts with the facets or the hotel, so a page is the first rows of each allowed
 * one, merged. A filter that nothing passes then costs at most one pass over one index, and none over the table.
 */

const { sql, raw } = Prisma;

const COLUMNS = sql`order_id, facets_id, hotel_id, check_in, amount`;
/** For each row that is wanted, how many a search tests in its first try, and in its second. */
const REACHES = [12, 150];
/** So many rows are sorted sooner than every hotel is asked for its share of them. */
const MOST_SORTED = 30_000;
/** So many listings are found by their ids sooner than the table is read. */
const MOST_LOOKED_UP = 20_000;

/** The rows that are read to see which facets are common. */
const HEAD = 40;

interface Listed extends Position {
  facetsId: number;
}

interface Listing {
  db: Database;
  filter: OrderFilter;
  order: ReadingOrder;
  /** Those that the filter allows. */
  facets: StoredFacets[];
  /** Whether that leaves any out. */
  isNarrowed: boolean;
}

async function openListing(db: Database, filter: OrderFilter): Promise<Listing> {
  const every = await loadFacets(db);
  const facets = every.filter((one) => isAllowed(one, filter));
  const order = readingOrder(filter, filter.listed?.sort);
  return { db, filter, order, facets, isNarrowed: facets.length < every.length };
}

/** An index given a list for a later column starts again for each value, so the sum keeps a list out of it. */
function among(column: string, ids: number[]): Prisma.Sql {
  return ids.length === 1 ? sql`${raw(column)} = ${ids[0]}::bigint` : sql`${raw(column)} + 0 = ANY(${ids}::bigint[])`;
}

function facetIds({ facets }: Listing): number[] {
  return facets.map(({ id }) => id);
}

/** A listing does not say, so this costs a look-up for each row. */
function isHeld(orderId: Prisma.Sql): Prisma.Sql {
  return sql`(SELECT held FROM orders WHERE orders.id = ${orderId})`;
}

/** All but the facets and the hotel. */
function rangesOf({ filter }: Listing): Prisma.Sql {
  const { checkIn = {}, amount = {} } = filter.listed ?? {};
  const { gte, lt } = idBounds(filter);
  return all([
    gte && sql`${ID} >= ${gte}`,
    lt && sql`${ID} < ${lt}`,
    checkIn.from && sql`check_in >= ${dayNumber(checkIn.from)}::int`,
    checkIn.to && sql`check_in <= ${dayNumber(checkIn.to)}::int`,
    amount.min !== undefined && sql`amount >= ${amount.min}::bigint`,
    amount.max !== undefined && sql`amount <= ${amount.max}::bigint`,
    filter.held && isHeld(sql`order_id`),
  ]);
}

function ofHotels({ filter }: Listing): Prisma.Sql | undefined {
  return filter.listed?.hotels && among("hotel_id", filter.listed.hotels);
}

function ofFacets(listing: Listing): Prisma.Sql | false {
  return listing.isNarrowed && among("facets_id", facetIds(listing));
}

/** The values of an index's first column, each with its section. */
interface Groups {
  column: Prisma.Sql;
  rows: Prisma.Sql;
  /** What is left of the filter. */
  rest: Prisma.Sql;
}

function groupsOf(listing: Listing): Groups {
  const { order, facets, filter } = listing;
  const hotels = filter.listed?.hotels;
  if (order.key === "hotel" || (hotels && order.key === "placed")) {
    const section = order.key === "hotel" ? sql`text` : sql`''::text`;
    return {
      column: sql`hotel_id`,
      rows: sql`SELECT id, ${section} AS section FROM hotels WHERE ${all([hotels && sql`id = ANY(${hotels}::bigint[])`])}`,
      rest: all([ofFacets(listing), rangesOf(listing)]),
    };
  }
  return {
    column: sql`facets_id`,
    rows: sql`SELECT id, section COLLATE "C" AS section
      FROM unnest(${facetIds(listing)}::bigint[], ${facets.map(order.sectionOf)}::text[]) AS facets (id, section)`,
    rest: all([ofHotels(listing), rangesOf(listing)]),
  };
}

/** The first of `rows`, which have a listing's columns and a section. */
function firstOf({ order }: Listing, rows: Prisma.Sql, take: number): Prisma.Sql {
  return sql`SELECT section, ${raw(order.column ?? "0")}::float8 AS value, order_id AS id,
    facets_id::float8 AS "facetsId" FROM ${rows}
    ORDER BY section ${direction(order.sectionsRise)}, ${rowOrder(order)} LIMIT ${take}`;
}

/** The first rows of the list, along its index. */
function merged(listing: Listing, take: number): Prisma.Sql {
  const { order } = listing;
  const { column, rows, rest } = groupsOf(listing);
  const inOrder = sql`SELECT * FROM (${rows}) AS every WHERE ${sectionsLeft(order)}
    ORDER BY section ${direction(order.sectionsRise)}`;
  const own = sql`SELECT ${COLUMNS} FROM order_listings WHERE ${column} = groups.id AND ${rowsLeft(order)} AND ${rest}
    ORDER BY ${rowOrder(order)} LIMIT ${take}`;
  return firstOf(listing, sql`(${plannedAlone(inOrder)}) AS groups, LATERAL (${own}) AS listed`, take);
}

/** The same of only these listings, which are all read and then sorted. */
function sorted(listing: Listing, listings: Prisma.Sql, take: number): Prisma.Sql {
  const { order } = listing;
  const { column, rows } = groupsOf(listing);
  const left = sql`listed JOIN (${rows}) AS groups ON ${column} = groups.id
    WHERE ${sectionsLeft(order)} AND ${rowsLeft(order)}`;
  return sql`WITH listed AS MATERIALIZED (${listings}) ${firstOf(listing, left, take)}`;
}

/** Every row that the filter allows, in no order. */
function allowed(listing: Listing): Prisma.Sql {
  const hotels = listing.filter.listed?.hotels;
  const [column, ids, rest] = hotels
    ? [sql`hotel_id`, hotels, ofFacets(listing)]
    : [sql`facets_id`, facetIds(listing), undefined];
  const own = sql`SELECT ${COLUMNS} FROM order_listings WHERE ${column} = groups.id AND ${all([rest, rangesOf(listing)])}`;
  return sql`SELECT own.* FROM unnest(${ids}::bigint[]) AS groups (id), LATERAL (${plannedAlone(own)}) AS own`;
}

/** Those of them that a search finds, by the search's own indexes. Without a limit, it is known to find few. */
function matching(listing: Listing, { ids, text, metadata }: Candidates, limit?: Prisma.Sql): Prisma.Sql {
  const passes = all([ofFacets(listing), ofHotels(listing), rangesOf(listing)]);
  const withText = text && sql`SELECT order_id FROM order_search WHERE ${text}`;
  const ways = [
    sql`order_id = ANY(ARRAY(SELECT unnest(${ids}::text[])))`,
    ...(withText ? [limit ? sql`order_id IN (${withText})` : sql`order_id = ANY(ARRAY(${withText}))`] : []),
    ...(metadata ? [sql`metadata && ${metadata}::bigint[]`] : []),
  ];
  return Prisma.join(
    ways.map((way) => sql`(SELECT ${COLUMNS} FROM order_listings WHERE ${way} AND ${passes} ${limit ?? Prisma.empty})`),
    " UNION ",
  );
}

async function firstRows(listing: Listing, take: number): Promise<Prisma.Sql> {
  const { db, order, filter } = listing;
  if (order.key !== "hotel" || filter.listed?.hotels) return merged(listing, take);
  const heldOrNot = allowed({ ...listing, filter: { ...filter, held: undefined } });
  const counted = sql`SELECT count(*)::int FROM (${heldOrNot} LIMIT ${MOST_SORTED}) AS some_rows`;
  const [{ count = 0 } = {}] = await rowsOf<{ count: number }>(db, counted);
  if (count >= MOST_SORTED) return merged(listing, take);
  if (!filter.held) return sorted(listing, heldOrNot, take);
  return sql`SELECT * FROM (${sorted(listing, heldOrNot, MOST_SORTED)}) AS every WHERE ${isHeld(sql`every.id`)} LIMIT ${take}`;
}

/**
 * A row that is about `reach` down the list, going by the facets that are commonest at its head. Without one to stop at,
 * each group would have to give that many rows. Undefined if those facets run out first.
 */
async function horizonOf(listing: Listing, head: Listed[], reach: number): Promise<Position | undefined> {
  const [commonest = []] = [...groupBy(head, (row) => String(row.facetsId)).values()].sort(
    (a, b) => b.length - a.length,
  );
  const facets = listing.facets.filter(({ id }) => id === commonest[0]?.facetsId);
  const share = Math.ceil((reach * commonest.length) / head.length);
  const own = merged({ ...listing, facets, isNarrowed: true }, share);
  return (await rowsOf<Position>(listing.db, sql`SELECT * FROM (${own}) AS own OFFSET ${share - 1}`))[0];
}

/** Tests the list's first rows, which soon finds a common term. Null if the term is too rare for that. */
async function walkFor(listing: Listing, search: Candidates, take: number): Promise<Position[] | null> {
  const { db, order } = listing;
  const { ids, text, metadata } = search;
  const test = any([
    sql`walked.id = ANY(${ids}::text[])`,
    text && sql`(SELECT ${text} FROM order_search WHERE order_id = walked.id)`,
    metadata && sql`(SELECT metadata && ${metadata}::bigint[] FROM order_listings WHERE order_id = walked.id)`,
  ]);
  // Hotels are read one after another, so they need no horizon.
  const head = order.key === "hotel" ? [] : await rowsOf<Listed>(db, merged(listing, HEAD));
  for (const reach of REACHES.map((each) => each * take)) {
    const until = head.length === HEAD ? await horizonOf(listing, head, reach) : undefined;
    const list = await firstRows({ ...listing, order: { ...order, until } }, reach + 1);
    const rows = await rowsOf<Position & { beyond: boolean }>(
      db,
      sql`SELECT * FROM (SELECT *, row_number() OVER () > ${reach} AS beyond FROM (${list}) AS list) AS walked
        WHERE beyond OR ${test} LIMIT ${take}`,
    );
    const found = rows.filter(({ beyond }) => !beyond);
    if (found.length === take || (!until && found.length === rows.length)) return found;
    // At this rate the longer try would not fill the page either.
    if (found.length * 15 < take) break;
  }
  return null;
}

/** The `take` rows nearest to the cursor, nearest first. */
export async function findListed(db: Database, filter: OrderFilter, take: number): Promise<Position[]> {
  const listing = await openListing(db, filter);
  const { search } = filter;
  if (listing.facets.length === 0 || filter.listed?.hotels?.length === 0) return [];
  if (!search) return rowsOf(db, await firstRows(listing, take));
  const walked = (search.text || search.metadata) && (await walkFor(listing, search, take));
  return walked || rowsOf(db, sorted(listing, matching(listing, search), take));
}

/** A term that few orders have, as their ids. The planner would join even those to a pass over every listing. */
async function namedIfFew(db: Database, search: Candidates): Promise<Candidates> {
  if (!search.text) return search;
  const found = await rowsOf<{ id: string }>(
    db,
    sql`WITH found AS MATERIALIZED (SELECT order_id FROM order_search WHERE ${search.text})
      SELECT order_id AS id FROM found LIMIT ${MOST_LOOKED_UP}`,
  );
  if (found.length === MOST_LOOKED_UP) return search;
  return { ids: [...search.ids, ...found.map(({ id }) => id)], metadata: search.metadata };
}

export async function countListed(db: Database, filter: OrderFilter): Promise<Count> {
  const [listing, search] = await Promise.all([
    openListing(db, filter),
    filter.search && namedIfFew(db, filter.search),
  ]);
  return countRows(db, (limit) =>
    search ? sql`SELECT FROM (${matching(listing, search, limit)}) AS matches` : allowed(listing),
  );
}
