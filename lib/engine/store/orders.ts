import { faultOf } from "../../orders/decision/cases";
import { newOrder } from "../../orders/new-order";
import type { Cause, OpenCase, Order, Terms } from "../../orders/order";
import type { State } from "../../orders/states";
import type { Database } from "../../platform/database/database";
import { type Order as OrderRow, Prisma } from "../../platform/database/generated/client";
import { rowsOf } from "../../platform/database/query";
import type { Head } from "./history";
import { fromStoredProgress } from "./progress";
import { upgradeTerms } from "./progress-upgrade";

/** An order as one write left it. */
export interface StoredOrder {
  order: Order;
  revision: string;
  owner: string | null;
  /** Whether the price is on hold at the payment provider. */
  held: boolean;
  head: Head;
  /** Whether its row is in `orders_under_way`. */
  underWay: boolean;
}

/** What `toOrder` needs of a row. */
export type OrderFields = Pick<OrderRow, Exclude<keyof Order, "agreed" | "seen" | "watch">>;

const PLAIN_FIELDS = Prisma.sql`id, partner_id AS "partnerId", reference, key_id AS "keyId", state, version,
  created_at AS "createdAt", changed_at AS "changedAt", due_at AS "dueAt"`;

export const ORDER_FIELDS = Prisma.sql`${PLAIN_FIELDS}, terms, metadata, progress`;

const UNREADABLE = "unreadable";

export function unreadableRevision({ id }: Order, now: number): string {
  return `${UNREADABLE} ${id} ${now}`;
}

function unreadableCase(order: Order): OpenCase {
  const id = `${order.id.replace("ord_", "case_")}_${UNREADABLE}`;
  return { id, ...faultOf(order), deadline: null, openedAt: order.changedAt };
}

/** One row that cannot be read must not take down every list that holds it, so it comes as an order that says so. */
export function toOrder(row: OrderFields): Order {
  const { id, partnerId, reference, keyId } = row;
  const [terms, metadata] = [upgradeTerms(row.terms as unknown as Terms), row.metadata as Record<string, string>];
  const order = newOrder({ id, partnerId, reference, keyId, createdAt: row.createdAt.getTime(), terms, metadata });
  order.state = row.state as State;
  order.version = row.version;
  order.changedAt = row.changedAt.getTime();
  order.dueAt = row.dueAt?.getTime() ?? null;
  const read = fromStoredProgress(order, row.progress);
  return read ?? { ...order, progress: { ...order.progress, unreadable: true, cases: [unreadableCase(order)] } };
}

type StoredRow = OrderFields & Omit<StoredOrder, "order" | "head"> & Head;

const LOAD_STORED = `
  SELECT ${ORDER_FIELDS.text}, revision, owner, held, history_seq AS seq, head_hash AS hash,
    tableoid <> 'orders'::regclass AS "underWay"
  FROM orders WHERE id = $1`;

export async function loadStoredOrder({ pool }: Database, id: string): Promise<StoredOrder | null> {
  const [row] = (await pool.query<StoredRow>({ name: "load-order", text: LOAD_STORED, values: [id] })).rows;
  if (!row) return null;
  const order = toOrder(row);
  // It can be read again, so its next change closes the case.
  if (row.revision.startsWith(UNREADABLE) && !order.progress.unreadable)
    order.progress.cases = [...order.progress.cases, unreadableCase(order)];
  const { revision, owner, held, seq, hash, underWay } = row;
  return { order, revision, owner, held, head: { seq, hash }, underWay };
}

/** From their own rows, for an order whose progress cannot be read. A row keeps no finding. */
export async function loadOpenCases({ prisma }: Database, orderId: string): Promise<OpenCase[]> {
  const rows = await prisma.case.findMany({ where: { orderId, closedAt: null } });
  return rows.map(({ id, cause, provider, needsPerson, amount, currency, deadline, deadlineKind, openedAt }) => ({
    id,
    cause: cause as Cause,
    finding: "",
    provider,
    needsPerson,
    atRisk: { amount: Number(amount), currency },
    deadline: deadline && ({ at: deadline.getTime(), kind: deadlineKind } as OpenCase["deadline"]),
    openedAt: openedAt.getTime(),
  }));
}

export async function loadOrder(db: Database, id: string): Promise<Order | null> {
  return (await loadStoredOrder(db, id))?.order ?? null;
}

export async function loadOrders(db: Database, ids: string[]): Promise<Map<string, Order>> {
  const rows = await rowsOf<OrderFields>(db, Prisma.sql`SELECT ${ORDER_FIELDS} FROM orders WHERE id = ANY(${ids})`);
  return new Map(rows.map((row) => [row.id, toOrder(row)]));
}

type Documents = "terms" | "metadata" | "progress";
type UnparsedOrder = Omit<OrderFields, Documents> & Record<Documents, string>;

/** For a pass over many orders. Parsed one at a time, none lives long enough for the garbage collector to copy it. */
export async function loadUnparsedOrders(db: Database, ids: string[]): Promise<Map<string, UnparsedOrder>> {
  const query = Prisma.sql`SELECT ${PLAIN_FIELDS}, terms::text, metadata::text, progress::text FROM orders WHERE id = ANY(${ids})`;
  return new Map((await rowsOf<UnparsedOrder>(db, query)).map((row) => [row.id, row]));
}

export function parseOrder(row: UnparsedOrder): Order {
  const { terms, metadata, progress } = row;
  return toOrder({ ...row, terms: JSON.parse(terms), metadata: JSON.parse(metadata), progress: JSON.parse(progress) });
}
