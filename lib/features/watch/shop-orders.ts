import type { Providers } from "../../connectors/contract";
import { HOUR_MS } from "../../orders/durations";
import { orderKey, type ShopOrder } from "../../orders/watch/watch";
import { type Columns, packColumns, type RowOf, unpackColumnsSql } from "../../platform/database/columns";
import type { Database } from "../../platform/database/database";
import { fold } from "../../platform/tables/cells";
import { removeErased } from "./erased";
import { saveWatching } from "./settings";

/** Stores what the shop says of its own orders, from a file or the API. */

/** An order in full: whatever it leaves out is no longer known. With no `updatedAt`, it is as of its source. */
export type SaidOrder = { number: string } & {
  [Field in keyof Said]?: Said[Field] | null;
};

type Said = Omit<ShopOrder, "cancelledAt"> & { email: string; name: string };

export interface Stored {
  /** The shop had said nothing of these before. */
  added: number;
  /** Whether or not anything in them changed. */
  updated: number;
  /** Left, because something newer is stored. */
  older: number;
  /** Left, because another partner sent them. */
  others: number;
}

export const SAID_COLUMNS = {
  key: "text",
  updated_at: "timestamptz",
  number: "text",
  created_at: "timestamptz",
  status: "text",
  amount: "int8",
  currency: "text",
  email: "text",
  name: "text",
  payment_id: "text",
  supplier: "text",
  supplier_reference: "text",
  check_in: "text",
  check_out: "text",
  cost: "int8",
  cost_currency: "text",
  other_records: "json",
} as const satisfies Columns;

export type SaidRow = RowOf<typeof SAID_COLUMNS>;

/** A payment or booking that an order names beside its first. */
export interface NamedRecord {
  kind: "payment" | "booking";
  id: string;
  provider: string | null;
}

const NAMES = Object.keys(SAID_COLUMNS);
const CONTENT = NAMES.slice(2);

/**
 * A shop that writes its local time as UTC is up to this far ahead, and its updates are still in order.
 * A later time is a mistake, and would keep out every update until then.
 */
const CLOCK_SKEW_MS = 15 * HOUR_MS;

/** The name of the supplier that is set up, however the shop spells it. Any other stays as it is written. */
export function supplierNamed({ suppliers }: Providers, written: string): string {
  return [...suppliers.keys()].find((name) => fold(name) === fold(written)) ?? written;
}

export function saidRow(order: SaidOrder, asOf: number): SaidRow {
  const { number, updatedAt, amount, cost } = order;
  return {
    key: orderKey(number),
    updated_at: updatedAt && updatedAt <= asOf + CLOCK_SKEW_MS ? updatedAt : asOf,
    number: number.trim(),
    created_at: order.createdAt,
    status: order.status,
    amount: amount?.amount,
    currency: amount?.currency,
    email: order.email,
    name: order.name,
    payment_id: order.paymentId,
    supplier: order.supplier,
    supplier_reference: order.supplierReference,
    check_in: order.checkIn,
    check_out: order.checkOut,
    cost: cost?.amount,
    cost_currency: cost?.currency,
    other_records: null,
  };
}

/** Gives one row, a `Stored`. `source` has `SAID_COLUMNS` and no key twice, and $1 is the partner who sent it, or null. */
export function countSql(source: string): string {
  return `
    SELECT count(*) FILTER (WHERE o.key IS NULL)::int AS added,
      count(*) FILTER (WHERE (o.partner_id <> $1::text) IS NOT TRUE AND o.updated_at <= said.updated_at)::int AS updated,
      count(*) FILTER (WHERE (o.partner_id <> $1::text) IS NOT TRUE AND o.updated_at > said.updated_at)::int AS older,
      count(*) FILTER (WHERE o.partner_id <> $1::text)::int AS others
    -- With IS NOT NULL, statistics from before an import would lead the planner to expect no such order.
    FROM ${source} AS said LEFT JOIN watched_orders o ON o.key = said.key AND num_nonnulls(o.updated_at) > 0`;
}

/** Only `jsonb` can be compared. */
function contentOf(table: string): string {
  return `(${CONTENT.map((name) => `${table}.${name}${name === "other_records" ? "::jsonb" : ""}`)})`;
}

const DIFFERS = `${contentOf("o")} IS DISTINCT FROM ${contentOf("excluded")}`;

/** `o` is what is stored, and `excluded` what is now said. */
const IS_NEWS = `(o.partner_id <> $1::text) IS NOT TRUE AND (o.updated_at > excluded.updated_at) IS NOT TRUE
  AND (o.updated_at IS DISTINCT FROM excluded.updated_at OR ${DIFFERS} OR o.partner_id IS NULL AND $1 IS NOT NULL)`;
const REPLACE = `UPDATE SET ${NAMES.slice(1).map((name) => `${name} = excluded.${name}`)},
  partner_id = coalesce(o.partner_id, $1), changes = o.changes + (${DIFFERS})::int,
  due = CASE WHEN ${DIFFERS} THEN 'changed' ELSE o.due END`;

/** Stores the orders of such a `source`. They are locked in order, so writers do not deadlock. */
export function storeSql(source: string): string {
  return `
    INSERT INTO watched_orders AS o (${NAMES.join()}, partner_id, due)
    SELECT ${NAMES.join()}, $1::text, 'changed' FROM ${source} AS said ORDER BY key
    ON CONFLICT (key) DO ${REPLACE} WHERE ${IS_NEWS}`;
}

/**
 * The same in less time, and it writes nothing for an order with no news. But it fails if another writer adds one of
 * the orders meanwhile, and it locks them in order only if it is made to read them along an index of their keys.
 */
export function mergeSql(source: string): string {
  return `
    MERGE INTO watched_orders o USING ${source} AS excluded ON o.key = excluded.key
    WHEN MATCHED AND ${IS_NEWS} THEN ${REPLACE}
    WHEN NOT MATCHED THEN INSERT (${NAMES.join()}, partner_id, due)
      VALUES (${NAMES.map((name) => `excluded.${name}`)}, $1::text, 'changed')`;
}

/** Starts watching, and marks the orders that changed. `matchAll` or `matchOne` comes next. No order may be given twice. */
export async function saveShopOrders(
  { pool, prisma }: Database,
  orders: SaidOrder[],
  asOf: number,
  partnerId: string | null = null,
): Promise<Stored> {
  await saveWatching(prisma);
  const said = orders.map((order) => saidRow(order, asOf));
  await removeErased(prisma, said);
  const columns = packColumns(SAID_COLUMNS, said);
  const source = unpackColumnsSql(SAID_COLUMNS, 2);
  const text = `WITH saved AS (${storeSql(source)}) ${countSql(source)}`;
  const { rows } = await pool.query<Stored>(text, [partnerId, ...columns]);
  return rows[0] as Stored;
}
