import type { Dispute, Payment, ProviderRefund, SupplierBooking } from "../../orders/calls";
import type { Money } from "../../orders/money";
import { holderMark, payerMark } from "../../orders/watch/observe";
import { type Observation, orderKey, type WatchedBooking, type WatchedPayment } from "../../orders/watch/watch";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { rowsOf } from "../../platform/database/query";
import { markDueSql } from "./due";
import { removeErased } from "./erased";

const { sql } = Prisma;

/** Stores what providers say of records that another checkout made, from any list, file or event. */

interface Made {
  /** The order number that it bears. */
  number: string | null;
  madeAt: number;
  /** The latest that it can have been made, if the provider gives only a date or nothing. */
  madeBy?: number;
  guest?: Observation["guest"];
}

export type ForeignRecord =
  | ({ kind: "payment"; id: string; instalment?: true } & Made & Pick<Payment, "status" | "amount" | "holdExpiresAt">)
  | ({ kind: "booking"; booking: SupplierBooking } & Made)
  | { kind: "refund"; paymentId: string; refund: ProviderRefund }
  | { kind: "dispute"; paymentId: string; dispute: Dispute };

/** The column `details`, by the record's kind. */
export interface Details {
  payment: Pick<WatchedPayment, "holdExpiresAt" | "instalment" | "holder">;
  booking: Pick<WatchedBooking, "feeUnknown" | "stay" | "holder">;
  refund: Pick<ProviderRefund, "operation">;
  dispute: Pick<Dispute, "openedAt" | "evidenceDueAt" | "stage">;
}

interface Row extends Money {
  kind: ForeignRecord["kind"];
  id: string;
  key?: string | null;
  number?: string | null;
  paymentId?: string;
  madeAt: number;
  madeBy: number;
  status: string;
  checkIn?: string;
  checkOut?: string;
  details: Details[keyof Details];
  guest?: Observation["guest"];
}

function ofMade(
  { number, madeAt, madeBy = madeAt, guest }: Made,
  seenAt: number,
): Pick<Row, "key" | "number" | "madeAt" | "madeBy" | "guest"> {
  const key = (number && orderKey(number)) || null;
  // Nothing would ever erase the details of a guest who has no order.
  return {
    key,
    number: key && number?.trim(),
    madeAt,
    madeBy: Math.min(madeBy, seenAt),
    guest: key ? guest : undefined,
  };
}

function rowOf(record: ForeignRecord, seenAt: number): Row {
  const { kind } = record;
  const undated = { madeAt: seenAt, madeBy: seenAt };
  switch (kind) {
    case "payment": {
      const { id, status, amount, holdExpiresAt, instalment } = record;
      const details = { holdExpiresAt, instalment, holder: payerMark(record.guest) };
      return { kind, id, status, ...amount, details, ...ofMade(record, seenAt) };
    }
    case "booking": {
      const { supplierReference: id, status, cost, feeUnknown, stay, holder } = record.booking;
      const details = { feeUnknown, stay, holder: holderMark(record.booking) };
      const made = ofMade({ guest: holder, ...record }, seenAt);
      return { kind, id, status, ...cost, checkIn: stay?.checkIn, checkOut: stay?.checkOut, details, ...made };
    }
    case "refund": {
      const { id, status, amount, operation } = record.refund;
      return { kind, id, status, ...amount, paymentId: record.paymentId, details: { operation }, ...undated };
    }
    case "dispute": {
      const { id, status, amount, ...details } = record.dispute;
      return { kind, id, status, ...amount, paymentId: record.paymentId, details, ...undated };
    }
  }
}

/** A repeat changes nothing, and an older word never replaces a newer. Marks the orders that have news. */
export async function saveRecords(
  db: Database,
  provider: string,
  records: ForeignRecord[],
  seenAt: number,
): Promise<void> {
  if (records.length > 0) await rowsOf(db, await saveRecordsSql(db.prisma, provider, records, seenAt));
}

export async function saveRecordsSql(
  client: Prisma.TransactionClient,
  provider: string,
  records: ForeignRecord[],
  seenAt: number,
): Promise<Prisma.Sql> {
  const rows = records.map((record) => rowOf(record, seenAt));
  await removeErased(client, rows);
  const isFirm = sql`r.linked_by IN ('id', 'shared', 'suggestion')`;
  // A record can belong to an erased order, and bear another number.
  const isErased = sql`EXISTS (SELECT FROM watched_orders o WHERE o.key = r.key AND o.erased)`;
  const number = sql`CASE WHEN ${isFirm} AND ${isErased} THEN NULL ELSE coalesce(excluded.number, r.number) END`;
  return sql`
    WITH input AS (
      SELECT DISTINCT ON (id, kind) * FROM json_to_recordset(${JSON.stringify(rows)}::json) AS r(kind text, id text, key text, number text,
        "paymentId" text, "madeAt" float8, "madeBy" float8, status text, amount bigint, currency text, "checkIn" text,
        "checkOut" text, details jsonb, guest jsonb)
      ORDER BY id, kind
    ), saved AS (
      INSERT INTO watched_records AS r (provider, kind, id, key, linked_by, payment_id, number, made_at, made_by, seen_at,
        status, amount, currency, check_in, check_out, details, guest)
      SELECT ${provider}::text, kind, id, key, CASE WHEN key IS NOT NULL THEN 'number' END, "paymentId", number,
        to_timestamp("madeAt" / 1000), to_timestamp("madeBy" / 1000), ${new Date(seenAt)}::timestamptz, status, amount, currency,
        "checkIn", "checkOut", details, guest
      FROM input
      ON CONFLICT (id, provider, kind) DO UPDATE SET
        key = CASE WHEN ${isFirm} OR excluded.key IS NULL THEN r.key ELSE excluded.key END,
        linked_by = CASE WHEN ${isFirm} OR excluded.key IS NULL THEN r.linked_by ELSE excluded.linked_by END,
        number = ${number}, made_at = least(r.made_at, excluded.made_at),
        made_by = least(r.made_by, excluded.made_by), seen_at = excluded.seen_at, status = excluded.status,
        amount = excluded.amount, currency = excluded.currency, check_in = excluded.check_in,
        check_out = excluded.check_out, details = excluded.details,
        guest = CASE WHEN ${isFirm} AND ${isErased} THEN NULL ELSE excluded.guest END
      -- A hold comes nearer to its end with no change to its record.
      WHERE excluded.seen_at >= r.seen_at AND (excluded.status = 'held' OR excluded.made_at < r.made_at AND r.payment_id IS NULL
        OR (r.status, r.amount, r.currency, r.details, r.number) IS DISTINCT FROM
          (excluded.status, excluded.amount, excluded.currency, excluded.details, ${number}))
      RETURNING r.id, r.kind, r.key, r.payment_id
    ), unposted AS (
      INSERT INTO unposted_records (record_id) SELECT id FROM saved
    )
    ${markDueSql(sql`
      SELECT key FROM saved
      UNION ALL SELECT was.key FROM saved JOIN watched_records was
        ON (was.id, was.provider, was.kind) = (coalesce(saved.payment_id, saved.id), ${provider},
          CASE WHEN saved.payment_id IS NULL THEN saved.kind ELSE 'payment' END)`)}`;
}
