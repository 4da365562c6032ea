import { FIRST_PAYMENT_PROVIDER } from "../../../engine/store/progress-upgrade";
import type { Step } from "../../../orders/calls";
import { idFloor } from "../../../orders/ids";
import { MOVING_STATES } from "../../../orders/states";
import { plannedAlone } from "../../../platform/database/planner";
import { IS_DECIDED, IS_OPEN } from "../finding-states";
import { isExpected, type MatchScope, ROW_KEY, raw, type Session, type Sql, sql } from "./session";
import type { Survey } from "./survey";

/**
 * What our orders expect a provider to show, in one shape for every source: a row for each booking, payment or refund.
 * An order's `main` row is the one that its reference stands for.
 */

const CHANGING_STEPS: Step[] = ["book", "capture", "release", "cancel", "modify", "refund"];

/** A stay that is paid at the hotel is listed at its cost, and billed at nothing. */
function bookings({ provider: supplier, source }: MatchScope): Sql {
  const unbilled = source === "statement" ? sql`at_hotel` : sql`false`;
  return sql`
    SELECT order_id, reference, their_id, true AS main, coalesce(status, 'cancelled') AS status,
      CASE WHEN ${unbilled} AND status = 'confirmed' THEN 0 ELSE amount END AS amount, currency,
      quoted, extra_fees, unquoted, check_in, check_out, attested, ${unbilled} AS unbilled, settled, made_at, changed_at
    FROM booking_figures WHERE supplier = ${supplier}
    UNION ALL
    SELECT id, reference, supplier_reference, true, 'pending', NULL, NULL, NULL, 0, NULL, NULL, NULL, false, false, false,
      created_at, changed_at
    FROM orders WHERE supplier = ${supplier} AND state = ANY(${MOVING_STATES}::text[])`;
}

// These read each order's JSON, which costs less than fetching its payment from the provider did.

/** Of an order `o`, and an `item` that is one of its payments or refunds. */
const PAYMENT_ROW = sql`
  o.id AS order_id, o.reference, item.their_id, item.main, item.status,
  CASE WHEN item.status = 'cancelled' THEN 0 ELSE item.amount END AS amount, o.currency, NULL::bigint AS quoted,
  0::bigint AS extra_fees, NULL::text[] AS unquoted, NULL::text AS check_in, NULL::text AS check_out,
  false AS attested, false AS unbilled,
  NOT item.open AND o.state <> ALL(${MOVING_STATES}::text[]) AND o.progress #>> '{task,step}' IS NULL AS settled,
  item.made_at, greatest(o.changed_at, item.at) AS changed_at`;

const CARD_PROVIDER = sql`coalesce(o.terms #>> '{card,provider}', ${FIRST_PAYMENT_PROVIDER})`;

/** The checkout's own payment, and the refunds of any. An order that is paid elsewhere counts as having no payment here. */
function payments(provider: string): Sql {
  return sql`
  SELECT ${PAYMENT_ROW} FROM orders o, LATERAL (
    SELECT CASE WHEN ${CARD_PROVIDER} = ${provider} THEN o.payment_id END AS id OFFSET 0
  ) own, LATERAL (
    SELECT own.id AS their_id, true AS main,
      CASE WHEN own.id IS NOT NULL AND payment ->> 'status' IN ('held', 'captured') THEN payment ->> 'status'
        ELSE 'cancelled' END AS status,
      (payment #>> '{amount,amount}')::bigint AS amount, false AS open, o.created_at AS made_at, NULL::timestamptz AS at
    FROM json_extract_path(o.progress, 'payment') payment
    UNION ALL
    SELECT refund ->> 'providerId', false, CASE refund ->> 'status' WHEN 'failed' THEN 'cancelled' ELSE 'refunded' END,
      -(refund #>> '{amount,amount}')::bigint, false, o.created_at, to_timestamp((refund ->> 'at')::float8 / 1000)
    FROM json_array_elements(o.progress -> 'refunds') refund
    WHERE own.id IS NOT NULL AND refund ->> 'providerId' IS NOT NULL
  ) item
    WHERE o.partner_id <> ''`;
}

/** Each is dated by itself, since a balance can come months after its order. An open one can wait for the guest. */
function furtherPayments(provider: string): Sql {
  return sql`
  SELECT ${PAYMENT_ROW} FROM further_payments f JOIN orders o ON o.id = f.order_id, LATERAL (
    SELECT f.payment_id AS their_id, false AS main,
      CASE WHEN payment ->> 'status' IN ('held', 'captured') THEN payment ->> 'status' ELSE 'cancelled' END AS status,
      (payment #>> '{amount,amount}')::bigint AS amount,
      further -> 'ending' IS NULL AND payment ->> 'status' <> 'captured' AS open, f.made_at, f.made_at AS at
    FROM json_array_elements(o.progress -> 'further') further, json_extract_path(further, 'seen', 'payment') payment
    WHERE further ->> 'reference' = f.reference
  ) item
    WHERE ${CARD_PROVIDER} = ${provider}`;
}

/** With `since`, only what was made from then on. */
function oursFor(scope: MatchScope, since?: number): Sql {
  const { source, provider } = scope;
  const ofOrders = sql`
    SELECT * FROM (${source === "payments" ? payments(provider) : bookings(scope)}) o
    ${since === undefined ? sql`` : sql`WHERE order_id >= ${idFloor("ord", since)}`}`;
  if (source !== "payments") return ofOrders;
  return sql`${ofOrders} UNION ALL
    SELECT * FROM (${furtherPayments(provider)}) o ${since === undefined ? sql`` : sql`WHERE made_at >= ${new Date(since)}::timestamptz`}`;
}

const MARGIN_MS = 2 * 86_400_000;

/**
 * Nearly every row is the only one for its order and agrees with it exactly. One join sets those aside. The rest go
 * into `their_rows`, and the orders that they could belong to into `our_rows`.
 */
export async function sieve(session: Session, scope: MatchScope, { key: column }: Survey): Promise<void> {
  const { source, provider, period } = scope;
  const key = raw(column);
  // Older orders are left out of the join for speed. A row for one of them is then unmatched, and is looked up below.
  const since = source !== "statement" && period?.by === "booked" ? Date.parse(period.from) - MARGIN_MS : undefined;
  await session.keep(
    "unmatched",
    sql`
    SELECT o.order_id, l.amount, l.their_id, l.reference
    FROM lines l FULL JOIN (${oursFor(scope, since)}) o ON o.${key} = l.${key}
    WHERE CASE WHEN l.line IS NULL THEN ${isExpected(scope)} ELSE (
      o.settled AND NOT o.attested AND o.unquoted IS NULL AND l.amount = o.amount AND l.currency = o.currency
      AND coalesce(l.reference = o.reference, true) AND (l.their_id IS NULL OR l.their_id = o.their_id)
      AND coalesce(l.status = o.status, true)
      AND coalesce(l.check_in = o.check_in, true) AND coalesce(l.check_out = o.check_out, true)
    ) IS NOT TRUE END
    UNION ALL
    SELECT NULL, NULL, ${raw(column === "their_id" ? "their_id, NULL" : "NULL, reference")}
    FROM lines WHERE ${key} IS NOT NULL GROUP BY ${key} HAVING count(*) > 1`,
  );
  const theirId = raw(source === "payments" ? "payment_id" : "supplier_reference");
  await session.keep(
    "orders_to_examine",
    sql`
    SELECT order_id FROM unmatched WHERE order_id IS NOT NULL
    UNION SELECT o.id FROM unmatched d JOIN orders o USING (reference)
    UNION SELECT o.id FROM unmatched d, unnest(ARRAY[d.their_id, upper(d.their_id), lower(d.their_id)]) spelling
      JOIN orders o ON o.${theirId} = spelling
    UNION SELECT f.order_id FROM unmatched d JOIN further_payments f ON f.payment_id = d.their_id
      WHERE ${source === "payments"}::bool
    UNION SELECT order_id FROM billed_before
    UNION SELECT linked_to FROM findings WHERE provider = ${provider} AND linked_to IS NOT NULL
    UNION SELECT order_id FROM findings f WHERE provider = ${provider} AND ${IS_OPEN} AND order_id IS NOT NULL
    UNION SELECT order_id FROM findings f
      WHERE provider = ${provider} AND ${IS_DECIDED} AND ${source}::text = ANY(seen_by) AND order_id IS NOT NULL`,
  );
  await session.keep(
    "our_rows",
    sql`
    SELECT o.*, upper(o.their_id) AS their_key, b.billed_in, NOT o.settled OR EXISTS (
      SELECT FROM calls c WHERE c.order_id = o.order_id AND c.ended_at > ${scope.startedAt}::timestamptz
        AND c.step = ANY(${CHANGING_STEPS}::text[])
    ) AS in_flight, EXISTS (
      SELECT FROM calls c WHERE c.order_id = o.order_id AND c.ended_at > ${scope.currentAt}::timestamptz
        AND c.step = 'modify' AND c.outcome IN ('succeeded', 'unknown')
    ) AS modified
    FROM orders_to_examine s LEFT JOIN billed_before b USING (order_id),
      LATERAL (${plannedAlone(sql`SELECT * FROM (${oursFor(scope)}) o WHERE o.order_id = s.order_id`)}) o`,
  );
  await session.keep(
    "keys",
    sql`
    SELECT unnest(ARRAY[their_id, reference]) AS key FROM unmatched
    UNION SELECT unnest(ARRAY[their_id, reference]) FROM our_rows`,
  );
  // Keeps each unmatched row, and each row that shares a reference with one or with an order being examined.
  const other = raw(column === "their_id" ? "reference" : "their_id");
  await session.keep(
    "their_rows",
    sql`
    SELECT l.*, ${ROW_KEY} AS row_key
    FROM lines l LEFT JOIN keys k ON k.key = coalesce(l.${key}, l.${other})
    WHERE k.key IS NOT NULL OR coalesce(l.${key}, l.${other}) IS NULL`,
  );
}
