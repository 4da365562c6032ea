import { loadOrders } from "../../../engine/store/orders";
import { capturedOn, isRefundOf } from "../../../orders/balance";
import { groupBy } from "../../../orders/group-by";
import type { Money } from "../../../orders/money";
import type { Order } from "../../../orders/order";
import { furtherPayments, type OrderPayment, paymentsOf } from "../../../orders/payments/payments";
import type { Database } from "../../../platform/database/database";
import { Prisma } from "../../../platform/database/generated/client";
import { rowsOf } from "../../../platform/database/query";
import { listed } from "./rows";

/** What our own side knows of the payments that a provider's rows name. */

const { sql } = Prisma;

export interface Item extends Money {
  id: string | null;
  status: string;
}

export interface PaymentRecord {
  tie: "order" | "watched";
  /** A watched order may have no page. */
  orderId: string | null;
  madeAt: number;
  captured: Money;
  refunds: Item[];
  disputes: Item[];
}

const ORDERS_AT_ONCE = 2000;

/**
 * The orders whose only payment is one of these, with the only capture that the ledger has of it. Most payments need
 * no more than this, and reading their orders would take ten times as long.
 */
export function plainCaptures(
  db: Database,
  provider: string,
  paymentIds: string[],
): Promise<(Money & { paymentId: string; orderId: string })[]> {
  const account = `provider:${provider}`;
  return rowsOf(
    db,
    sql`SELECT payment_id AS "paymentId", o.id AS "orderId", sale.amount, sale.currency
    FROM (${listed(paymentIds)}) AS wanted (payment_id)
    CROSS JOIN LATERAL (SELECT id FROM ONLY orders WHERE payment_id = wanted.payment_id LIMIT 1) AS o
    CROSS JOIN LATERAL (
      SELECT min(amounts[array_position(accounts, ${account})])::float8 AS amount, min(currency) AS currency
      FROM journals WHERE order_id = o.id AND kind IN ('sale', 'payment') AND source IS NULL AND ${account} = ANY(accounts)
      HAVING count(*) = 1) AS sale
    WHERE o.id NOT IN (SELECT order_id FROM further_payments)`,
  );
}

function recordOf(order: Order, payment: OrderPayment): PaymentRecord {
  const seen = payment.seen.payment;
  return {
    tie: "order",
    orderId: order.id,
    madeAt: furtherPayments(order).find(({ reference }) => reference === payment.reference)?.at ?? order.createdAt,
    captured: { amount: capturedOn(payment), currency: (seen ?? payment).amount.currency },
    refunds: order.progress.refunds
      .filter((refund) => isRefundOf(order, refund, payment))
      .map(({ providerId: id, status, amount }) => ({ id, status, ...amount })),
    disputes: (seen?.disputes ?? []).map(({ id, status, amount }) => ({ id, status, ...amount })),
  };
}

async function ownRecords(db: Database, provider: string, ids: string[]): Promise<Map<string, PaymentRecord>> {
  const owners = await rowsOf<{ id: string }>(
    db,
    sql`SELECT id FROM orders WHERE payment_id = ANY(${ids})
    UNION SELECT order_id FROM further_payments WHERE payment_id = ANY(${ids})`,
  );
  const records = new Map<string, PaymentRecord>();
  for (let from = 0; from < owners.length; from += ORDERS_AT_ONCE) {
    const orders = await loadOrders(
      db,
      owners.slice(from, from + ORDERS_AT_ONCE).map(({ id }) => id),
    );
    for (const order of orders.values()) {
      if (order.watch || order.terms.card?.provider !== provider) continue;
      for (const payment of paymentsOf(order))
        if (payment.seen.payment?.id) records.set(payment.seen.payment.id, recordOf(order, payment));
    }
  }
  return records;
}

/** By the payment's id. A watched payment that belongs to no order is left out. */
export async function recordsOf(db: Database, provider: string, ids: string[]): Promise<Map<string, PaymentRecord>> {
  if (ids.length === 0) return new Map();
  const records = await ownRecords(db, provider, ids);
  const others = ids.filter((id) => !records.has(id));
  const payments = await rowsOf<Item & { id: string; orderId: string | null; madeAt: Date }>(
    db,
    sql`SELECT r.id, r.status, r.amount::float8, r.currency, w.order_id AS "orderId", made_by AS "madeAt"
    FROM watched_records r LEFT JOIN watched_orders w USING (key)
    WHERE r.id = ANY(${others}) AND provider = ${provider} AND kind = 'payment' AND r.key IS NOT NULL`,
  );
  const items = await rowsOf<Item & { kind: string; paymentId: string }>(
    db,
    sql`SELECT id, kind, status, amount::float8, currency, payment_id AS "paymentId" FROM watched_records
    WHERE payment_id = ANY(${others}) AND provider = ${provider}`,
  );
  const grouped = groupBy(items, ({ kind, paymentId }) => `${kind} ${paymentId}`);
  for (const { id, status, amount, currency, orderId, madeAt } of payments) {
    const captured = { amount: status === "captured" ? amount : 0, currency };
    const [refunds = [], disputes = []] = [grouped.get(`refund ${id}`), grouped.get(`dispute ${id}`)];
    records.set(id, { tie: "watched", orderId, madeAt: madeAt.getTime(), captured, refunds, disputes });
  }
  return records;
}

/** The order and the payment that each of our references stands for. */
export async function paymentsByReference(
  db: Database,
  references: string[],
): Promise<Map<string, { orderId: string; paymentId: string | null }>> {
  if (references.length === 0) return new Map();
  const rows = await rowsOf<{ reference: string; orderId: string; paymentId: string | null }>(
    db,
    sql`SELECT reference, id AS "orderId", payment_id AS "paymentId" FROM orders WHERE reference = ANY(${references})
    UNION ALL SELECT reference, order_id, payment_id FROM further_payments WHERE reference = ANY(${references})`,
  );
  return new Map(rows.map((row) => [row.reference, row]));
}
