import { idFloor } from "../model/ids";
import type { Order } from "../model/order";
import type { State } from "../model/states";
import type { Database } from "./database";
import { toOrder } from "./orders";

/** What a partner reads back. */

export interface BookingFilter {
  limit: number;
  cursor?: string;
  state?: State;
  clientReference?: string;
  reference?: string;
  createdFrom?: number;
  createdTo?: number;
}

export async function listBookings(
  { prisma }: Database,
  partnerId: string,
  filter: BookingFilter,
): Promise<{ orders: Order[]; nextCursor: string | null }> {
  const { limit, cursor, state, clientReference, reference, createdFrom, createdTo } = filter;
  const bounds = [
    { lt: cursor },
    { gte: createdFrom === undefined ? undefined : idFloor("ord", createdFrom) },
    { lt: createdTo === undefined ? undefined : idFloor("ord", createdTo + 1) },
  ];
  const rows = await prisma.order.findMany({
    where: { partnerId, state, clientReference, reference, AND: bounds.map((id) => ({ id })) },
    orderBy: { id: "desc" },
    take: limit + 1,
  });
  const orders = rows.slice(0, limit).map(toOrder);
  return { orders, nextCursor: rows.length > limit ? (orders.at(-1)?.id ?? null) : null };
}

export async function listTransitions(
  { prisma }: Database,
  orderId: string,
): Promise<{ from: string | null; to: string | null; at: Date }[]> {
  const rows = await prisma.historyEntry.findMany({
    where: { stream: orderId, kind: "transition" },
    orderBy: { seq: "asc" },
  });
  return rows.map(({ fromState, toState, at }) => ({ from: fromState, to: toState, at }));
}
