import { idFloor } from "../../model/ids";
import type { Order } from "../../model/order";
import { searchText } from "../../model/search-text";
import type { State } from "../../model/states";
import type { Database } from "../database";
import { Prisma } from "../generated/client";
import { toOrder } from "../orders";
import { byNewest, type Cursor, PAGE_SIZE } from "./paging";
import { spellings, unwrap } from "./spellings";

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
const MOST_IDS = 1000;

export async function loadOrders({ prisma }: Database, ids: string[]): Promise<Map<string, Order>> {
  const rows = await prisma.order.findMany({ where: { id: { in: ids } } });
  return new Map(rows.map((row) => [row.id, toOrder(row)]));
}

/** A key that we sent to a provider is the order's reference, a hyphen and the step. */
export function referenceIn(q: string): string {
  return unwrap(q).toUpperCase().split("-")[0] ?? "";
}

/** Each alternative has an index of its own. */
async function identifiedBy({ prisma }: Database, q: string): Promise<Prisma.OrderWhereInput[]> {
  const exact = { in: spellings(q) };
  const keys = await prisma.idempotencyKey.findMany({
    where: { OR: [{ key: exact }, { id: exact }] },
    select: { orderId: true },
    take: PAGE_SIZE,
  });
  // An order's id can sit in a pasted link, and a case's id is built on it.
  const own = /(?:ord|case)_([0-9a-z]+)/.exec(q.toLowerCase())?.[1];
  return [
    { id: { in: [...keys.flatMap(({ orderId }) => orderId ?? []), ...(own ? [`ord_${own}`] : [])] } },
    { reference: referenceIn(q) },
    { supplierReference: exact },
    { paymentId: exact },
    { clientReference: exact },
  ];
}

/** The trigram index needs three letters in a row, or else the start of a word. */
function containing(word: string): Prisma.Sql {
  const literal = word.replace(/[\\%_]/g, "\\$&");
  if (/[\p{L}\p{N}]{3}/u.test(word)) return Prisma.sql`text LIKE ${`%${literal}%`}`;
  return Prisma.sql`(text LIKE ${`${literal}%`} OR text LIKE ${`% ${literal}%`})`;
}

function idBounds({ from, until }: OrderFilter): { gte?: string; lt?: string } {
  return {
    gte: from === undefined ? undefined : idFloor("ord", from),
    lt: until === undefined ? undefined : idFloor("ord", until),
  };
}

async function idsByGuest({ prisma }: Database, q: string, filter: OrderFilter, take: number): Promise<string[]> {
  const words = searchText(unwrap(q))
    .split(/[ ,]/)
    .filter((word) => /[\p{L}\p{N}]/u.test(word));
  if (words.length === 0) return [];
  const { before, after, states, held, inQueue, partnerId } = filter;
  const { gte, lt } = idBounds(filter);
  const conditions = [
    ...words.slice(0, MOST_WORDS).map(containing),
    before ? Prisma.sql`order_id > ${before}` : after && Prisma.sql`order_id < ${after}`,
    gte && Prisma.sql`order_id >= ${gte}`,
    lt && Prisma.sql`order_id < ${lt}`,
    states && Prisma.sql`state = ANY(${states})`,
    held && Prisma.sql`held`,
    inQueue && Prisma.sql`order_id IN (SELECT order_id FROM cases WHERE closed_at IS NULL)`,
    partnerId && Prisma.sql`partner_id = ${partnerId}`,
  ];
  const rows = await prisma.$queryRaw<{ id: string }[]>`
    SELECT order_id AS id FROM order_search ${states || held || partnerId ? Prisma.sql`JOIN orders ON id = order_id` : Prisma.empty}
    WHERE ${Prisma.join(conditions.filter(Boolean), " AND ")}
    ORDER BY order_id ${before ? Prisma.sql`ASC` : Prisma.sql`DESC`} LIMIT ${take}`;
  return rows.map(({ id }) => id);
}

async function matching(db: Database, q: string, filter: OrderFilter, take: number): Promise<Prisma.OrderWhereInput[]> {
  const [exact, ids] = await Promise.all([identifiedBy(db, q), filter.byGuest ? idsByGuest(db, q, filter, take) : []]);
  return [...exact, { id: { in: ids } }];
}

export async function findOrders(db: Database, filter: OrderFilter): Promise<Order[]> {
  const { q, states, held, partnerId } = filter;
  const { id, ...paging } = byNewest(filter);
  const rows = await db.prisma.order.findMany({
    where: {
      AND: [{ id }, { id: idBounds(filter) }],
      OR: q ? await matching(db, q, filter, paging.take) : undefined,
      state: states && { in: [...states] },
      held,
      partnerId,
    },
    ...paging,
  });
  return rows.map(toOrder);
}

/** The orders that a search names, for lists of things that belong to orders. Undefined when nothing is searched for. */
export async function findOrderIds(
  db: Database,
  search: Pick<OrderFilter, "q" | "byGuest" | "inQueue">,
): Promise<string[] | undefined> {
  if (!search.q) return undefined;
  const where = { OR: await matching(db, search.q, search, MOST_IDS) };
  const rows = await db.prisma.order.findMany({ where, select: { id: true }, orderBy: { id: "desc" }, take: MOST_IDS });
  return rows.map(({ id }) => id);
}

export async function idsByReference({ prisma }: Database, references: string[]): Promise<Map<string, string>> {
  const rows = await prisma.order.findMany({
    where: { reference: { in: references } },
    select: { id: true, reference: true },
  });
  return new Map(rows.map(({ id, reference }) => [reference, id]));
}
