import type { ListedBooking, ListedPayment, PaymentLists, ReadPage, Supplier } from "../../../connectors/contract";
import type { Traffic } from "../../../engine/traffic/traffic";
import { UNKNOWN_LAG_MS } from "../../../orders/decision/timing";
import { DAY_MS } from "../../../orders/durations";
import { nameParts } from "../../../orders/guests";
import type { Span } from "../../../orders/watch/watch";
import { ListReader } from "../../list-reader";
import type { ForeignRecord } from "../records";
import type { KeyTally } from "./keys";

/** Each provider's lists in one form, with the rows of our own checkout left out. */

/** A supplier may add a day at each end of a range, and take four weeks at once. Both lengths fit that well. */
const SLICE_MS = 12 * DAY_MS;
const CHECK_IN_SLICE_MS = 26 * DAY_MS;

export interface ScanList {
  provider: string;
  name: "bookings" | "upcoming stays" | "payments" | "refunds" | "disputes";
  span: Span;
  sliceMs: number;
  /** How late a row can appear. Null where the span is not of when its rows were made. */
  lagMs: number | null;
  reader: ListReader;
  open(slice: Span): ReadPage<ForeignRecord>;
}

export interface Reading {
  /** Starts the references of our own checkout. */
  prefix: string;
  orderField: string | null;
  tally: KeyTally;
  traffic: Traffic;
}

function converted<Row>(read: ReadPage<Row>, recordOf: (row: Row) => ForeignRecord | false): ReadPage<ForeignRecord> {
  return async (context) => {
    const answer = await read(context);
    if (answer.outcome !== "succeeded") return answer;
    const { rows, next } = answer.value;
    const records = rows.flatMap((row) => recordOf(row) || []);
    return { ...answer, value: { ...answer.value, rows: records, next: next && converted(next, recordOf) } };
  };
}

function dateAt(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** `checkIns` is of whole days, of which `until` starts the first that is left out. */
export function supplierLists(
  { name: provider, list, listByCheckIn, visibilityMs }: Supplier,
  { prefix, traffic }: Reading,
  span: Span,
  checkIns: Span | null,
): ScanList[] {
  if (!list) return [];
  const reader = new ListReader(traffic, provider);
  const recordOf =
    (earliest: number) =>
    ({ madeAt = earliest, madeBy = Infinity, ...booking }: ListedBooking): ForeignRecord | false =>
      !booking.reference.startsWith(prefix) && { kind: "booking", booking, number: booking.reference, madeAt, madeBy };
  const made: ScanList = {
    ...{ provider, name: "bookings", span, sliceMs: SLICE_MS, lagMs: visibilityMs ?? UNKNOWN_LAG_MS, reader },
    open: ({ from, until }) => converted(list({ since: from, until }), recordOf(from)),
  };
  if (!listByCheckIn || !checkIns) return [made];
  const upcoming: ScanList = {
    ...{ provider, name: "upcoming stays", span: checkIns, sliceMs: CHECK_IN_SLICE_MS, lagMs: null, reader },
    open: ({ from, until }) =>
      converted(listByCheckIn({ from: dateAt(from), to: dateAt(until - 1) }), recordOf(span.from)),
  };
  return [made, upcoming];
}

function paymentOf(row: ListedPayment, orderField: string | null): ForeignRecord {
  const { id, status, amount, holdExpiresAt, madeAt, instalment, metadata, email, name } = row;
  const number = orderField !== null && Object.hasOwn(metadata, orderField) ? (metadata[orderField] ?? null) : null;
  const guest = email || name ? { ...(email && { email }), ...(name && nameParts(name)) } : undefined;
  return { kind: "payment", id, status, amount, holdExpiresAt, madeAt, instalment, number, guest };
}

export function paymentLists(
  provider: string,
  { payments, refunds, disputes, lagMs }: PaymentLists,
  { prefix, orderField, tally, traffic }: Reading,
  spanOf: (list: "payments" | "refunds") => Span,
): [ScanList, ScanList, ScanList] {
  const common = { provider, sliceMs: SLICE_MS, lagMs, reader: new ListReader(traffic, provider) };
  const period = ({ from, until }: Span): Parameters<typeof payments>[0] => ({ since: from, until, forScan: true });
  return [
    {
      ...{ ...common, name: "payments", span: spanOf("payments") },
      open: (slice) =>
        converted(payments(period(slice)), (row) => {
          if (row.reference.startsWith(prefix)) return false;
          tally.add(row);
          return paymentOf(row, orderField);
        }),
    },
    {
      ...{ ...common, name: "refunds", span: spanOf("refunds") },
      open: (slice) =>
        converted(
          refunds(period(slice)),
          ({ paymentId, reference, ...refund }) =>
            paymentId !== "" && !reference.startsWith(prefix) && { kind: "refund", paymentId, refund },
        ),
    },
    {
      ...{ ...common, name: "disputes", span: spanOf("refunds") },
      open: (slice) =>
        converted(
          disputes(period(slice)),
          ({ paymentId, ...dispute }) => paymentId !== "" && { kind: "dispute", paymentId, dispute },
        ),
    },
  ];
}
