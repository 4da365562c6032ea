import type { Order } from "../../model/order";
import type { Database } from "../database";
import { toOrder } from "../orders";
import { idBounds, matching, type OrderFilter } from "./order-search";
import { byNewest } from "./paging";

export const MOST_IDS = 1000;

export async function loadOrders({ prisma }: Database, ids: string[]): Promise<Map<string, Order>> {
  const rows = await prisma.order.findMany({ where: { id: { in: ids } } });
  return new Map(rows.map((row) => [row.id, toOrder(row)]));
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
