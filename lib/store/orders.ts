import type { Order, Terms } from "../model/order";
import type { State } from "../model/states";
import type { Head } from "./chain";
import type { Database } from "./database";
import { type Order as OrderRow, Prisma } from "./generated/client";
import { fromStoredProgress, type StoredProgress } from "./stored-progress";

/** An order as one write left it. */
export interface StoredOrder {
  order: Order;
  revision: string;
  owner: string | null;
  head: Head;
}

/** What `toOrder` needs of a row. */
export type OrderFields = Pick<OrderRow, keyof Order>;

export const ORDER_FIELDS = Prisma.sql`id, partner_id AS "partnerId", reference, key_id AS "keyId", state, version,
  created_at AS "createdAt", changed_at AS "changedAt", due_at AS "dueAt", terms, metadata, progress`;

export function toOrder(row: OrderFields): Order {
  return {
    id: row.id,
    partnerId: row.partnerId,
    reference: row.reference,
    keyId: row.keyId,
    state: row.state as State,
    version: row.version,
    createdAt: row.createdAt.getTime(),
    changedAt: row.changedAt.getTime(),
    dueAt: row.dueAt?.getTime() ?? null,
    terms: row.terms as unknown as Terms,
    metadata: row.metadata as Record<string, string>,
    progress: fromStoredProgress(row.progress as StoredProgress),
  };
}

export async function loadStoredOrder({ prisma }: Database, id: string): Promise<StoredOrder | null> {
  const row = await prisma.order.findUnique({ where: { id } });
  if (!row) return null;
  const head = { seq: row.historySeq, hash: row.historyHash };
  return { order: toOrder(row), revision: row.revision, owner: row.owner, head };
}

export async function loadOrder(db: Database, id: string): Promise<Order | null> {
  return (await loadStoredOrder(db, id))?.order ?? null;
}
