import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { rowsOf } from "../../platform/database/query";
import type { Covered } from "./coverage";

const { sql } = Prisma;

/** Finds the few orders that could be at fault. It decides only who goes first: all are judged by the same rules when told. */

/** These two are of an order `o`, on the connection that `setAsideUsual` was given. */
const IS_UNUSUAL = sql`o.key IN (SELECT key FROM unusual)`;
export const MAY_NEED_LINKS = sql`o.key IN (SELECT key FROM unusual WHERE may_need_links)`;

/**
 * Nearly every order names one charge and one booking, which agree with it and are all that it has. Such an order needs
 * no linking and is no suspect. This one pass over everything, which can use several cores, keeps the keys of the rest.
 */
export async function setAsideUsual({ pool }: Database): Promise<void> {
  await pool.query(`
    CREATE TEMP TABLE unusual AS SELECT o.key, o.other_records IS NOT NULL OR o.payment_id <> coalesce(paid.id, '')
      OR o.supplier_reference <> coalesce(room.id, '') OR o.supplier <> room.provider AS may_need_links
    FROM watched_orders o
    LEFT JOIN watched_records paid ON paid.key = o.key AND paid.kind = 'payment'
    LEFT JOIN watched_records room ON room.key = o.key AND room.kind = 'booking'
    WHERE (o.status IS DISTINCT FROM 'cancelled' AND o.other_records IS NULL
      AND (paid.id, paid.status, paid.amount, paid.currency) = (o.payment_id, 'captured', o.amount, o.currency)
      AND paid.id NOT IN (SELECT payment_id FROM watched_records WHERE payment_id IS NOT NULL)
      AND (room.id, room.provider) = (o.supplier_reference, coalesce(o.supplier, room.provider))
      AND room.status <> 'cancelled' AND (room.amount > o.cost) IS NOT TRUE) IS NOT TRUE;
    ANALYZE unusual`);
}

/** Marks the orders with news that are not plainly sound, or that have a case which it could close. */
export async function markSuspects(db: Database, covered: Covered): Promise<void> {
  const [needsPayment, needsBooking] = [Number(covered.has("payments")), Number(covered.has("bookings"))];
  const isLive = sql`kind = 'booking' AND status <> 'cancelled'`;
  await rowsOf(
    db,
    sql`
    WITH sides AS (
      SELECT key, count(*) FILTER (WHERE status = 'captured') AS charges, bool_or(status = 'held') AS has_hold,
        coalesce(sum(amount::float8) FILTER (WHERE status = 'captured'), 0) AS paid,
        min(currency COLLATE "C") FILTER (WHERE status = 'captured') AS currency,
        max(currency COLLATE "C") FILTER (WHERE status = 'captured') AS other_currency,
        count(*) FILTER (WHERE ${isLive}) AS rooms, bool_or(status = 'cancelled') AS has_cancelled,
        max(amount) FILTER (WHERE ${isLive}) AS cost,
        min(check_in COLLATE "C") FILTER (WHERE ${isLive}) < max(check_in COLLATE "C") FILTER (WHERE ${isLive}) AS stays_differ
      FROM watched_records o WHERE ${IS_UNUSUAL} GROUP BY key
    ), returned AS (
      SELECT (SELECT key FROM watched_records WHERE (id, provider, kind) = (back.payment_id, back.provider, 'payment')) AS key,
        bool_and(kind = 'refund' AND status = 'succeeded') AS is_settled, sum(amount) AS amount
      FROM watched_records back WHERE payment_id IS NOT NULL GROUP BY 1
    ), suspects AS (
      SELECT o.key FROM watched_orders o LEFT JOIN sides s USING (key) LEFT JOIN returned USING (key)
      WHERE o.due = 'changed' AND ${IS_UNUSUAL} AND CASE
        WHEN s.key IS NULL THEN o.order_id IS NOT NULL
        WHEN has_hold OR NOT is_settled OR s.currency <> other_currency THEN true
        -- No room stands, and no money is kept.
        WHEN rooms = 0 AND coalesce(returned.amount, 0) = paid THEN false
        WHEN returned.key IS NOT NULL OR o.status = 'cancelled' OR s.cost > o.cost THEN true
        WHEN o.updated_at IS NULL AND ${covered.has("orders")} THEN true
        -- The price is paid, in any number of parts, for one stay or two different ones.
        WHEN (o.amount, o.currency) = (paid, s.currency) AND (rooms = 1 OR rooms = 2 AND stays_differ) THEN false
        ELSE has_cancelled OR charges NOT BETWEEN ${needsPayment} AND 1 OR rooms NOT BETWEEN ${needsBooking} AND 1
          OR (o.amount, o.currency) <> (paid, s.currency) END
      UNION SELECT r.key FROM watched_records r JOIN orders own ON own.client_reference = r.number AND own.partner_id <> ''
      UNION SELECT o.key FROM cases c JOIN watched_orders o ON o.order_id = c.order_id WHERE c.closed_at IS NULL AND o.due = 'changed'
    )
    UPDATE watched_orders SET due = 'suspect' WHERE key = ANY(ARRAY(SELECT key FROM suspects)) AND due = 'changed'`,
  );
}
