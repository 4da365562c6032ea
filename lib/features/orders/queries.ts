import { loadOrder, loadOrders } from "../../engine/store/orders";
import type { Order } from "../../orders/order";
import { RequestError } from "../../platform/calls/outcome";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { byNewest } from "../../platform/database/paging";
import { alongIndex } from "../../platform/database/planner";
import { all, type Count, countRows, rowsOf } from "../../platform/database/query";
import {
  allowedOrders,
  countListed,
  cursorOf,
  findListed,
  idBounds,
  idLimits,
  idsFrom,
  idsWithText,
  type OrderFilter,
} from "../search/index";

const { sql } = Prisma;

/** The ids nearest to the cursor, read from the index on partner or on state. Undefined if neither suits the filter. */
function idsByIndex(db: Database, filter: OrderFilter, take: number): Promise<string[]> | undefined {
  const { states, held, partnerId, before, after } = filter;
  const byPartner = partnerId && (!states || states.join() === "confirmed");
  const values = byPartner ? [partnerId] : !partnerId && states;
  if (!values) return undefined;
  const column = byPartner ? sql`partner_id` : sql`state`;
  const direction = before ? sql`ASC` : sql`DESC`;
  return idsFrom(
    db,
    sql`SELECT id AS order_id FROM unnest(${values}::text[]) AS wanted (value), LATERAL (
      SELECT id FROM orders WHERE ${alongIndex([column, sql`id`], sql`value`, ...idLimits(filter))}
        AND id <> ${before ?? after ?? ""} AND ${all([held && sql`held`, byPartner && states && sql`state = ANY(${states})`])}
      ORDER BY ${column} ${direction}, id ${direction} LIMIT ${take}
    ) AS found ORDER BY id ${direction} LIMIT ${take}`,
  );
}

async function idsMatching(db: Database, filter: OrderFilter): Promise<string[]> {
  const { search, states, held, partnerId, reference, clientReference } = filter;
  const { id, ...paging } = byNewest(filter);
  const isNarrowed = search || reference !== undefined || clientReference !== undefined;
  const indexed = !isNarrowed && idsByIndex(db, filter, paging.take);
  if (indexed) return indexed;
  const withText = search?.text ? await idsWithText(db, search.text, filter, paging.take) : [];
  const rows = await db.prisma.order.findMany({
    where: {
      AND: [{ id }, { id: idBounds(filter) }],
      id: search && { in: [...search.ids, ...withText] },
      state: states && { in: [...states] },
      held,
      partnerId,
      reference,
      clientReference,
    },
    select: { id: true },
    ...paging,
  });
  return rows.map((row) => row.id);
}

/** The orders' own indexes are never behind, so they answer whatever they can. */
export function needsListing({ listed, search }: OrderFilter): boolean {
  return listed !== undefined || search?.metadata !== undefined;
}

/** An order, and the cursor from which its list goes on. */
export interface PlacedOrder {
  order: Order;
  cursor: string;
}

export async function findPlaces(db: Database, filter: OrderFilter): Promise<{ id: string; cursor: string }[]> {
  return needsListing(filter)
    ? (await findListed(db, filter, byNewest(filter).take)).map((row) => ({ id: row.id, cursor: cursorOf(row) }))
    : (await idsMatching(db, filter)).map((id) => ({ id, cursor: id }));
}

export async function findPlacedOrders(db: Database, filter: OrderFilter): Promise<PlacedOrder[]> {
  const places = await findPlaces(db, filter);
  const orders = await loadOrders(
    db,
    places.map(({ id }) => id),
  );
  return places.flatMap(({ id, cursor }) => {
    const order = orders.get(id);
    return order ? { order, cursor } : [];
  });
}

export async function findOrders(db: Database, filter: OrderFilter): Promise<Order[]> {
  return (await findPlacedOrders(db, filter)).map(({ order }) => order);
}

export function countOrders(db: Database, filter: OrderFilter): Promise<Count> {
  const whole = { ...filter, before: undefined, after: undefined };
  return needsListing(whole) ? countListed(db, whole) : countRows(db, (limit) => allowedOrders(whole, limit));
}

export async function idsByReference({ prisma }: Database, references: string[]): Promise<Map<string, string>> {
  const rows = await prisma.order.findMany({
    where: { reference: { in: references } },
    select: { id: true, reference: true },
  });
  return new Map(rows.map(({ id, reference }) => [reference, id]));
}

export async function referencesOf(db: Database, ids: string[]): Promise<Map<string, string>> {
  const query = Prisma.sql`SELECT id, reference FROM orders WHERE id = ANY(${[...new Set(ids)]})`;
  return new Map((await rowsOf<Pick<Order, "id" | "reference">>(db, query)).map((row) => [row.id, row.reference]));
}

export async function requireOrder(db: Database, orderId: string): Promise<Order> {
  const order = await loadOrder(db, orderId);
  if (!order) throw new RequestError("not_found", "There is no such order.");
  return order;
}
