import pg from "pg";
import { toOrder } from "../../engine/store/orders";
import { balanceOf, captured, inPriceCurrency } from "../../orders/balance";
import type { Dispute, ProviderRefund } from "../../orders/calls";
import { nameParts } from "../../orders/guests";
import { isCaptured } from "../../orders/knowledge";
import { type Money, sameMoney } from "../../orders/money";
import type { Order } from "../../orders/order";
import { paymentsOf, upFrontOf } from "../../orders/payments/payments";
import { holderMark } from "../../orders/watch/observe";
import {
  type Observation,
  orderKey,
  type ShopOrder,
  type WatchedBooking,
  type WatchedPayment,
  type WatchedRecord,
} from "../../orders/watch/watch";
import type { Database } from "../../platform/database/database";
import {
  type WatchedOrder as OrderRow,
  Prisma,
  type WatchedRecord as RecordRow,
} from "../../platform/database/generated/client";
import { rowsOf } from "../../platform/database/query";
import type { Covered } from "./coverage";
import { STRAY } from "./links";
import type { Details } from "./records";
import type { NamedRecord } from "./shop-orders";

/** Gathers all that is stored about some watched orders, in the form that an order is told it. */

export interface Scope {
  covered: Covered;
  providers: Record<"payments" | "bookings", string[]>;
  /** The payment providers that have no list of refunds. Their events and reports bring refunds as they bring payments. */
  listless: string[];
  /** By provider: when a scan that somebody asked for began to read its refunds, all of which it has stored. */
  scannedAt?: ReadonlyMap<string, number>;
}

function moneyOf(amount: bigint | null, currency: string | null): Money | null {
  return amount === null || currency === null ? null : { amount: Number(amount), currency };
}

export function shopOf(row: OrderRow): ShopOrder | null {
  const { updatedAt, createdAt, status, paymentId, supplier, supplierReference, checkIn, checkOut } = row;
  return (
    updatedAt && {
      createdAt: createdAt?.getTime() ?? null,
      updatedAt: updatedAt.getTime(),
      status: status as ShopOrder["status"],
      amount: moneyOf(row.amount, row.currency),
      ...{ paymentId, supplier, supplierReference, checkIn, checkOut },
      cost: moneyOf(row.cost, row.costCurrency),
    }
  );
}

function namedBy(
  { paymentId, supplierReference, otherRecords }: OrderRow,
  kind: NamedRecord["kind"],
): (string | null)[] {
  const others = ((otherRecords ?? []) as unknown as NamedRecord[]).filter((one) => one.kind === kind);
  return [kind === "payment" ? paymentId : supplierReference, ...others.map(({ id }) => id)];
}

function recordOf(
  { provider, id, madeAt, madeBy, seenAt, linkedBy }: RecordRow,
  named: (string | null)[],
): WatchedRecord {
  const link = linkedBy === "number" && named.includes(id) ? "id" : (linkedBy as WatchedRecord["linkedBy"]);
  return { provider, id, madeAt: madeAt.getTime(), madeBy: madeBy.getTime(), at: seenAt.getTime(), linkedBy: link };
}

function figuresOf<Kind extends keyof Details, Status>(
  row: RecordRow,
): Details[Kind] & { id: string; status: Status; amount: Money } {
  const amount = { amount: Number(row.amount), currency: row.currency };
  return { ...(row.details as Details[Kind]), id: row.id, status: row.status as Status, amount };
}

function paymentOf(
  row: RecordRow,
  order: OrderRow,
  children: RecordRow[],
  { covered, listless, scannedAt }: Scope,
): WatchedPayment {
  const record = recordOf(row, namedBy(order, "payment"));
  const own = (kind: string): RecordRow[] =>
    children.filter((one) => one.kind === kind && one.provider === row.provider);
  const read = covered.around(row.provider, listless.includes(row.provider) ? "payments" : "refunds", record.madeAt);
  const listedUntil = read && read.until >= record.madeAt ? read.until : null;
  return {
    ...figuresOf<"payment", WatchedPayment["status"]>(row),
    ...record,
    refunds: own("refund").map((one) => figuresOf<"refund", ProviderRefund["status"]>(one)),
    disputes: own("dispute").map((one) => figuresOf<"dispute", Dispute["status"]>(one)),
    refundsUntil: listedUntil ?? (listless.includes(row.provider) ? record.at : null),
    scannedAt: scannedAt?.get(row.provider),
  };
}

function bookingOf(row: RecordRow, order: OrderRow): WatchedBooking {
  const { amount: cost, ...booking } = figuresOf<"booking", WatchedBooking["status"]>(row);
  return { ...booking, cost, ...recordOf(row, namedBy(order, "booking")) };
}

/** The shop's word comes first. It gives a name in one piece. */
function guestOf({ email, name }: OrderRow, records: RecordRow[]): Observation["guest"] {
  const fromProviders = Object.assign({}, ...records.map(({ guest }) => guest));
  return { ...fromProviders, ...(email && { email }), ...(name && nameParts(name)) };
}

/** Partners choose their own references, so the number alone does not make an order of ours the same sale. */
function withOwnOrder(said: Observation, own: Order): Observation {
  const { id: ownOrderId, createdAt, changedAt, terms, seen, progress } = own;
  const amounts = [said.shop?.amount, ...said.payments.map(({ amount }) => amount)];
  const isSameGuest = said.guest.email?.toLowerCase() === terms.guest.email.toLowerCase();
  const ours = [terms.price, upFrontOf(terms)];
  if (!isSameGuest && !amounts.some((amount) => amount && ours.some((one) => sameMoney(amount, one)))) return said;
  const record = { madeAt: createdAt, madeBy: createdAt, linkedBy: "number", ownOrderId } as const;
  const { booking } = seen;
  // Its payments count as one, since the order itself accounts for each, and equal parts would pass for a double.
  const payments = paymentsOf(own);
  const { payment } = (payments.find(isCaptured) ?? own).seen;
  const refunds = progress.refunds.map(({ id, amount, status }) => ({
    id,
    operation: id,
    amount,
    status: status === "requested" ? ("pending" as const) : status,
  }));
  const paid = terms.card &&
    payment?.id && {
      ...record,
      ...{
        provider: terms.card.provider,
        id: payment.id,
        at: payment.at,
        status: payment.status,
        amount: payment.status === "captured" ? inPriceCurrency(own, captured(own)) : payment.amount,
        instalment: balanceOf(own) > 0 || undefined,
      },
      ...{
        holdExpiresAt: payment.holdExpiresAt,
        refunds,
        disputes: payments.flatMap((one) => one.seen.payment?.disputes ?? []),
        refundsUntil: Math.max(changedAt, payment.at),
      },
    };
  const booked = booking && {
    ...record,
    ...{ provider: terms.supplier, id: booking.supplierReference, at: booking.at, status: booking.status },
    ...{ cost: booking.cost, feeUnknown: booking.feeUnknown, stay: booking.stay, holder: holderMark(booking) },
  };
  return {
    ...said,
    payments: [...said.payments, ...(paid ? [paid] : [])],
    bookings: [...said.bookings, ...(booked ? [booked] : [])],
  };
}

function grouped<Item>(items: Item[], keyOf: (item: Item) => string | null | undefined): (key: string) => Item[] {
  const groups = new Map<string | null | undefined, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return (key) => groups.get(key) ?? [];
}

const AS_PRISMA: pg.CustomTypesConfig = {
  getTypeParser: (id, format) => (id === pg.types.builtins.INT8 ? BigInt : pg.types.getTypeParser(id, format)),
};

/** As Prisma would give them, which takes several times as long for each row. */
function reader<Row extends object>(
  table: string,
  fields: Record<keyof Row, string>,
): (db: Database, rest: string, values: string[]) => Promise<Row[]> {
  const columns = Object.keys(fields).map((name) => `${name.replace(/[A-Z]/g, "_$&").toLowerCase()} AS "${name}"`);
  return async ({ pool }, rest, values) =>
    (await pool.query<Row>({ text: `SELECT ${columns} FROM ${table} ${rest}`, values: [values], types: AS_PRISMA }))
      .rows;
}

const readOrders = reader<OrderRow>("watched_orders", Prisma.WatchedOrderScalarFieldEnum);
const readRecords = reader<RecordRow>("watched_records", Prisma.WatchedRecordScalarFieldEnum);

export function storedOrders(db: Database, keys: string[]): Promise<OrderRow[]> {
  return readOrders(db, "WHERE key = ANY($1)", keys);
}

/** In the order of `rows`. */
export async function observationsOf(db: Database, rows: OrderRow[], scope: Scope): Promise<Observation[]> {
  const keys = rows.map(({ key }) => key);
  const [clock] = await rowsOf<{ readAt: number }>(
    db,
    Prisma.sql`SELECT (extract(epoch FROM clock_timestamp()) * 1000)::float8 AS "readAt"`,
  );
  const readAt = clock?.readAt;
  // Payments come first, since a supplier may have changed the number's letter case.
  const records = await readRecords(
    db,
    "WHERE key = ANY($1) OR suggested_key = ANY($1) ORDER BY kind DESC, made_at, id",
    keys,
  );
  const spellings = [...keys, ...[...rows, ...records].flatMap(({ number }) => number ?? [])];
  const paymentIds = records.filter(({ kind }) => kind === "payment").map(({ id }) => id);
  const [children, own] = await Promise.all([
    readRecords(db, "WHERE payment_id = ANY($1) ORDER BY id", paymentIds),
    db.prisma.order.findMany({ where: { clientReference: { in: [...new Set(spellings)] }, partnerId: { not: "" } } }),
  ]);
  const recordsOf = grouped(records, ({ key }) => key);
  const childrenOf = grouped(children, ({ paymentId }) => paymentId);
  const ownOf = grouped(own.map(toOrder), ({ terms }) => orderKey(terms.clientReference ?? ""));
  const hasSuggestion = new Set(records.map(({ suggestedKey }) => suggestedKey));

  return rows.map((row) => {
    const all = recordsOf(row.key);
    const shop = shopOf(row);
    const firstAt = Math.min(shop?.createdAt ?? Infinity, ...all.map(({ madeAt }) => madeAt.getTime()));
    const bookings = shop?.supplier ? [shop.supplier] : scope.providers.bookings;
    const spelt = all.find(({ number }) => number && orderKey(number) === row.key)?.number;
    const said: Observation = {
      number: row.key.startsWith(STRAY) ? null : (row.number ?? spelt ?? row.key),
      shop,
      readAt,
      guest: guestOf(row, all),
      payments: all
        .filter(({ kind }) => kind === "payment")
        .map((one) => paymentOf(one, row, childrenOf(one.id), scope)),
      bookings: all.filter(({ kind }) => kind === "booking").map((one) => bookingOf(one, row)),
      coverage: scope.covered.forOrder({ ...scope.providers, bookings }, firstAt),
      hasSuggestion: hasSuggestion.has(row.key) || all.some(({ suggestedKey }) => suggestedKey) || undefined,
    };
    return ownOf(row.key).reduce(withOwnOrder, said);
  });
}
