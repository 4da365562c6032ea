import type { PayoutRow } from "../../../connectors/contract";
import type { Money } from "../../../orders/money";
import { packColumns, unpackColumnsSql } from "../../../platform/database/columns";
import type { Database } from "../../../platform/database/database";
import { Prisma } from "../../../platform/database/generated/client";
import { plannedAlone } from "../../../platform/database/planner";
import { rowsOf } from "../../../platform/database/query";
import type { Transaction } from "../../keyed-forms";
import type { Tie } from "./shared";

const { sql } = Prisma;

export interface StoredRow extends Omit<PayoutRow, "gross" | "original"> {
  provider: string;
  payoutId: string;
  currency: string;
  gross: number;
  original: number | null;
  originalCurrency: string | null;
  tie: Tie;
  orderId: string | null;
}

const COLUMNS = {
  provider: "text",
  payoutId: "text",
  id: "text",
  kind: "text",
  category: "text",
  at: "timestamptz",
  gross: "int8",
  fee: "int8",
  original: "int8",
  originalCurrency: "text",
  rate: "text",
  paymentId: "text",
  itemId: "text",
  reference: "text",
  tie: "text",
  orderId: "text",
} as const;

const FIELDS = Object.keys(COLUMNS) as (keyof typeof COLUMNS)[];
const NAMES = FIELDS.map((field) => field.replace(/[A-Z]/, (letter) => `_${letter.toLowerCase()}`));
const INSERT = `INSERT INTO payout_rows (${NAMES}) SELECT * FROM ${unpackColumnsSql(COLUMNS, 1)} AS r`;
const ROWS_AT_ONCE = 20_000;

export function storedRow(provider: string, payoutId: string, row: PayoutRow): StoredRow {
  const { id, kind, category, at, gross, fee, original, rate, paymentId, itemId, reference } = row;
  return {
    provider,
    payoutId,
    id,
    kind,
    category,
    at,
    currency: gross.currency,
    gross: gross.amount,
    fee,
    original: original?.amount ?? null,
    originalCurrency: original?.currency ?? null,
    rate,
    paymentId,
    itemId,
    reference,
    tie: "finding",
    orderId: null,
  };
}

/** As the guest saw it, as far as the row says. */
export function seenAmount({ original, originalCurrency, gross, currency }: StoredRow): Money {
  return original !== null && originalCurrency
    ? { amount: original, currency: originalCurrency }
    : { amount: gross, currency };
}

export function feeOf({ kind, gross, fee }: StoredRow): number {
  return kind === "fee" ? fee - gross : fee;
}

export function keyOf({ payoutId, id }: StoredRow): string {
  return `${payoutId} ${id}`;
}

/** The planner is not shown how many there are, or it spends longer compiling the query than running it. */
export function listed(ids: string[]): Prisma.Sql {
  return sql`SELECT unnest((SELECT ${ids}::text[])) AS id`;
}

/** The rows that `match` each of `wanted`, found by index. Just after an import, the planner would read them all. */
export function rowsForEach(wanted: Prisma.Sql, match: Prisma.Sql): Prisma.Sql {
  return sql`(SELECT found.* FROM (${wanted}) AS wanted,
    LATERAL (${plannedAlone(sql`SELECT * FROM payout_rows WHERE ${match}`)}) AS found)`;
}

/** `rest` ends a WHERE, in which the row is called `r`. */
export function loadRows(
  db: Database,
  provider: string,
  rest: Prisma.Sql,
  source = sql`payout_rows`,
): Promise<StoredRow[]> {
  return rowsOf(
    db,
    sql`SELECT r.provider, payout_id AS "payoutId", r.id, kind, category, (date_part('epoch', at) * 1000) AS at,
      (SELECT currency FROM payouts p WHERE (p.id, p.provider) = (r.payout_id, r.provider)),
      gross::float8, fee::float8, original::float8, original_currency AS "originalCurrency", rate,
      payment_id AS "paymentId", item_id AS "itemId", reference, tie, order_id AS "orderId"
    FROM ${source} r
    WHERE r.provider = ${provider} AND ${rest}`,
  );
}

/** Writes only what differs from `before`. */
export async function saveRows(transaction: Transaction, before: StoredRow[], after: StoredRow[]): Promise<void> {
  const stale = new Map(before.map((row) => [keyOf(row), row]));
  const fresh = after.filter((row) => {
    const old = stale.size > 0 && stale.get(keyOf(row));
    return !(old && FIELDS.every((field) => old[field] === row[field]) && stale.delete(keyOf(row)));
  });
  if (stale.size > 0) {
    const [payouts, ids, providers] = (["payoutId", "id", "provider"] as const).map((field) =>
      [...stale.values()].map((row) => row[field]),
    );
    await transaction.$executeRaw`DELETE FROM payout_rows WHERE (payout_id, id, provider) IN (
      SELECT * FROM unnest(${payouts}::text[], ${ids}::text[], ${providers}::text[]))`;
  }
  for (let from = 0; from < fresh.length; from += ROWS_AT_ONCE)
    await transaction.$executeRawUnsafe(INSERT, ...packColumns(COLUMNS, fresh.slice(from, from + ROWS_AT_ONCE)));
}
