import { idFloor } from "../../model/ids";
import { searchText } from "../../model/search-text";
import type { State } from "../../model/states";
import type { Database } from "../database";
import { Prisma } from "../generated/client";
import { EMAIL } from "./guests";
import { findKeysNamed, referenceIn } from "./keys";
import type { Cursor } from "./paging";
import { spellings, squeezed, storedSpellings, unwrap } from "./spellings";

export interface OrderFilter extends Cursor {
  q?: string;
  /** Whether `q` may match guests' names and emails. */
  byGuest?: boolean;
  states?: readonly State[];
  held?: boolean;
  /** Narrows the search by guest to orders with an open case. */
  inQueue?: boolean;
  partnerId?: string;
  from?: number;
  until?: number;
}

const MOST_WORDS = 6;

/** A term in more than one of this many orders is found sooner by reading them in order than by its index. */
const COMMON_IN = 200;
/** Enough orders to tell whether a term is common. */
const SAMPLED = 2000;
/** Under a filter each order's text is looked up by itself, which is slower than reading them in order. */
const MOST_LOOKED_UP = 20_000;

export function idBounds({ from, until }: OrderFilter): { gte?: string; lt?: string } {
  return {
    gte: from === undefined ? undefined : idFloor("ord", from),
    lt: until === undefined ? undefined : idFloor("ord", until),
  };
}

function all(conditions: (Prisma.Sql | undefined | false | "")[]): Prisma.Sql {
  return Prisma.join([Prisma.sql`true`, ...conditions.filter(Boolean)], " AND ");
}

/** The rows of `order_search` that the page's cursor and the period allow. */
function rangeOf(filter: OrderFilter): Prisma.Sql {
  const { before, after } = filter;
  const { gte, lt } = idBounds(filter);
  return all([
    before ? Prisma.sql`order_id > ${before}` : after && Prisma.sql`order_id < ${after}`,
    gte && Prisma.sql`order_id >= ${gte}`,
    lt && Prisma.sql`order_id < ${lt}`,
  ]);
}

/** The ids of the orders that the list's own filters allow. Null if they allow all. */
function allowedBy({ states, held, partnerId }: OrderFilter): Prisma.Sql | null {
  const own = [
    // The index gives one state in order, but not a list of them.
    states && (states.length === 1 ? Prisma.sql`state = ${states[0]}` : Prisma.sql`state = ANY(${states})`),
    held && Prisma.sql`held`,
    partnerId && Prisma.sql`partner_id = ${partnerId}`,
  ];
  return own.some(Boolean) ? Prisma.sql`SELECT id AS order_id FROM orders WHERE ${all(own)}` : null;
}

function queuedIf({ inQueue }: OrderFilter): Prisma.Sql {
  return all([inQueue && Prisma.sql`order_id IN (SELECT order_id FROM cases WHERE closed_at IS NULL)`]);
}

function narrowingOf(filter: OrderFilter): Prisma.Sql {
  const allowed = allowedBy(filter);
  return all([queuedIf(filter), allowed !== null && Prisma.sql`order_id IN (${allowed})`]);
}

function nearestFirst({ before }: Cursor): Prisma.Sql {
  return before ? Prisma.sql`ORDER BY order_id` : Prisma.sql`ORDER BY order_id DESC`;
}

async function idsFrom({ prisma }: Database, query: Prisma.Sql): Promise<string[]> {
  return (await prisma.$queryRaw<{ order_id: string }[]>(query)).map((row) => row.order_id);
}

/**
 * The planner cannot tell how often words occur together, and a wrong guess reads every order. So this tries the
 * nearest orders, which is enough for a common term, and leaves a rare one to the trigram index.
 */
async function idsWithText(db: Database, match: Prisma.Sql, filter: OrderFilter, take: number): Promise<string[]> {
  const [range, narrowing, order] = [rangeOf(filter), narrowingOf(filter), nearestFirst(filter)];
  const allowed = allowedBy(filter);
  const source = allowed ?? Prisma.sql`SELECT * FROM order_search`;
  const test = allowed ? Prisma.sql`(SELECT ${match} FROM order_search WHERE order_id = nearest.order_id)` : match;
  const among = (nearest: number): Promise<string[]> =>
    idsFrom(
      db,
      Prisma.sql`
        SELECT order_id FROM (SELECT * FROM (${source}) AS source WHERE ${range} ${order} LIMIT ${nearest}) AS nearest
        WHERE ${test} AND ${queuedIf(filter)} ${order} LIMIT ${take}`,
    );
  const reach = Math.min(take * COMMON_IN, allowed ? MOST_LOOKED_UP : Number.POSITIVE_INFINITY);
  let near = await among(SAMPLED);
  if (near.length < take && near.length * reach >= take * SAMPLED) near = await among(reach);
  if (near.length === take) return near;
  return idsFrom(
    db,
    Prisma.sql`
      WITH found AS MATERIALIZED (SELECT order_id FROM order_search WHERE ${match} AND ${range} AND ${narrowing})
      SELECT order_id FROM found ${order} LIMIT ${take}`,
  );
}

function literal(text: string): string {
  return text.replace(/[\\%_]/g, "\\$&");
}

/** Of a reference that ends in a long number, the index is asked for that alone. A start such as `web-` is in them all. */
function holding(part: string): Prisma.Sql {
  const telling = /\d{5,}$/.exec(part)?.[0] ?? part;
  return Prisma.sql`text LIKE ${`%${literal(telling)}%`} AND strpos(text, ${part}) > 0`;
}

/** The trigram index needs three letters in a row, or else the start of a word. */
function containing(word: string): Prisma.Sql {
  if (/[\p{L}\p{N}]{3}/u.test(word)) return holding(word);
  return Prisma.sql`(text LIKE ${`${literal(word)}%`} OR text LIKE ${`% ${literal(word)}%`})`;
}

async function idsByGuest(db: Database, q: string, filter: OrderFilter, take: number): Promise<string[]> {
  // A whole address finds only its owner: someone who sees emails masked could not tell ann@ from joann@.
  const owner = Prisma.sql`SELECT order_id FROM order_search WHERE ${EMAIL} = ${squeezed(q)}`;
  if (q.includes("@") && (await idsFrom(db, Prisma.sql`${owner} ORDER BY order_id LIMIT 1`)).length > 0) {
    const rest = Prisma.sql`${rangeOf(filter)} AND ${narrowingOf(filter)} ${nearestFirst(filter)} LIMIT ${take}`;
    return idsFrom(db, Prisma.sql`${owner} AND ${rest}`);
  }
  const words = searchText(unwrap(q))
    .split(/[ ,"“”]/)
    .filter((word) => /[\p{L}\p{N}]/u.test(word));
  return words.length > 0 ? idsWithText(db, all(words.slice(0, MOST_WORDS).map(containing)), filter, take) : [];
}

/** For a role that may not search by guest. The search text ends in the client reference, but also holds names. */
async function clientReferencesLike(db: Database, q: string, filter: OrderFilter, take: number): Promise<string[]> {
  const wanted = searchText(unwrap(q));
  if (!/[\p{L}\p{N}]/u.test(wanted)) return [];
  const end = ` ${wanted}`;
  const ids = await idsWithText(db, Prisma.sql`${holding(end)} AND right(text, length(${end})) = ${end}`, filter, take);
  const rows = await db.prisma.order.findMany({ where: { id: { in: ids } }, select: { clientReference: true } });
  return rows.flatMap(({ clientReference: text }) => (text && searchText(text) === wanted ? text : []));
}

/** The ways in which `q` can name an order. Each has an index of its own. */
export async function matching(
  db: Database,
  q: string,
  filter: OrderFilter,
  take: number,
): Promise<Prisma.OrderWhereInput[]> {
  const [keys, supplierReferences, paymentIds, byGuest, clientReferences] = await Promise.all([
    findKeysNamed(db, q),
    storedSpellings(db, "supplier_reference", q),
    storedSpellings(db, "payment_id", q),
    filter.byGuest ? idsByGuest(db, q, filter, take) : [],
    filter.byGuest ? [] : clientReferencesLike(db, q, filter, take),
  ]);
  // An order's id can sit in a pasted link, and a case's id is built on it.
  const own = spellings(q).flatMap((text) => /(?:ord|case)_([0-9a-z]+)/.exec(text)?.[1] ?? []);
  return [
    { id: { in: [...keys.flatMap(({ orderId }) => orderId ?? []), ...own.map((id) => `ord_${id}`), ...byGuest] } },
    { reference: referenceIn(q) },
    { supplierReference: { in: [unwrap(q), ...supplierReferences] } },
    { paymentId: { in: paymentIds } },
    { clientReference: { in: [q, ...clientReferences] } },
  ];
}
