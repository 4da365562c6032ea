import type { Order } from "../../model/order";
import type { Database } from "../database";
import { toOrder } from "../orders";
import { idBounds, idsWithText, type OrderFilter } from "./order-search";
import { byNewest } from "./paging";
import { searchFor } from "./search";

export async function loadOrders({ prisma }: Database, ids: string[]): Promise<Map<string, Order>> {
  const rows = await prisma.order.findMany({ where: { id: { in: ids } } });
  return new Map(rows.map((row) => [row.id, toOrder(row)]));
}

export async function findOrders(db: Database, filter: OrderFilter): Promise<Order[]> {
  const { states, held, partnerId } = filter;
  const { id, ...paging } = byNewest(filter);
  const search = await searchFor(db, filter);
  const withText = search?.text ? await idsWithText(db, search.text, filter, paging.take) : [];
  const rows = await db.prisma.order.findMany({
    where: {
      AND: [{ id }, { id: idBounds(filter) }],
      id: search && { in: [...search.ids, ...withText] },
      state: states && { in: [...states] },
      held,
      partnerId,
    },
    ...paging,
  });
  return rows.map(toOrder);
}

export async function idsByReference({ prisma }: Database, references: string[]): Promise<Map<string, string>> {
  const rows = await prisma.order.findMany({
    where: { reference: { in: references } },
    select: { id: true, reference: true },
  });
  return new Map(rows.map(({ id, reference }) => [reference, id]));
}
