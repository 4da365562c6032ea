import { DAY_MS } from "../../orders/durations";
import { idFloor } from "../../orders/ids";
import { LEAD_MS } from "../../orders/watch/faults";
import { orderKey } from "../../orders/watch/watch";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { plannedAlone } from "../../platform/database/planner";
import { rowsOf } from "../../platform/database/query";
import { markDueSql } from "./due";

const { sql } = Prisma;

/** Links records to orders beyond the number that they bear: by the id that the shop gives, and last by suggestion. */

/** Starts the key of an order that is made for one stray record. No order number does, since keys are in capitals. */
export const STRAY = "stray ";

/** Most payments are made this soon after their order. */
const CHECKOUT_SECONDS = 15 * 60;

/** What bears a number has a key, so this says nothing new. It lets an index find the few that bear none. */
const IS_UNNUMBERED = sql`r.number IS NULL AND r.payment_id IS NULL`;
/** Shown a second test that picks the same few, the planner would expect one record, and read every order for each. */
const IS_STRAY = sql`(${IS_UNNUMBERED} AND coalesce(starts_with(r.key, ${STRAY}), true))`;

/** Only what could be a fault is worth linking. */
const IS_LIVE = sql`(r.kind = 'payment' AND r.status IN ('held', 'captured') OR r.kind = 'booking' AND r.status <> 'cancelled')`;

/** The shop's own word on which record is whose outranks the number that the record bears. `only` narrows the orders `o`. */
export async function linkByIds(db: Database, only = sql`true`): Promise<void> {
  const isElsewhere = sql`r.key IS DISTINCT FROM o.key AND r.linked_by IS DISTINCT FROM 'shared'`;
  await rowsOf(
    db,
    sql`
    WITH naming AS NOT MATERIALIZED (SELECT * FROM watched_orders o WHERE ${only}), named AS (
      SELECT r.id, r.provider, r.kind, r.key AS was, o.key FROM naming o
      JOIN watched_records r ON r.id = o.payment_id AND r.kind = 'payment' WHERE ${isElsewhere}
      UNION ALL
      SELECT r.id, r.provider, r.kind, r.key, o.key FROM naming o
      JOIN watched_records r ON r.id = o.supplier_reference AND r.kind = 'booking' AND r.provider = coalesce(o.supplier, r.provider)
      WHERE ${isElsewhere}
      UNION ALL
      SELECT r.id, r.provider, r.kind, r.key, o.key
      FROM naming o, jsonb_to_recordset(o.other_records) AS n(kind text, id text, provider text),
        LATERAL (${plannedAlone(sql`SELECT * FROM watched_records WHERE id = n.id AND kind = n.kind`)}) r
      WHERE o.other_records IS NOT NULL AND r.provider = coalesce(n.provider, r.provider) AND ${isElsewhere}
    ), chosen AS (
      -- One payment can be for several orders. It then stays with the first.
      SELECT n.id, n.provider, n.kind, n.was, CASE WHEN rival.key IS NULL THEN min(n.key) ELSE n.was END AS key,
        count(*) > 1 OR rival.key IS NOT NULL AS shared
      FROM named n LEFT JOIN LATERAL (${plannedAlone(sql`SELECT * FROM watched_orders WHERE key = n.was`)}) rival
        ON n.id = CASE n.kind WHEN 'payment' THEN rival.payment_id ELSE rival.supplier_reference END
      GROUP BY n.id, n.provider, n.kind, n.was, rival.key
    ), linked AS (
      UPDATE watched_records r SET key = c.key, linked_by = CASE WHEN shared THEN 'shared' ELSE 'id' END, suggested_key = NULL
      FROM chosen c WHERE (r.id, r.provider, r.kind) = (c.id, c.provider, c.kind) RETURNING c.key, c.was
    )
    ${markDueSql(sql`SELECT unnest(ARRAY[key, was]) FROM linked`)}`,
  );
}

/**
 * Pairs a record that belongs to no order with an order of the shop's that has no such record: a payment by its amount,
 * a booking by its dates, and both by when they were made. Only a pair in which neither has another candidate is suggested.
 * A close pair, by the minute or by the cost, has only close ones for rivals.
 */
export async function suggestLinks(db: Database): Promise<void> {
  const within = sql`${LEAD_MS}::float8 * interval '1 ms'`;
  const fits = sql`r.made_by >= o.created_at - ${within} AND r.made_at <= o.created_at + ${within} AND o.key <> ALL(r.rejected_keys)
    AND NOT EXISTS (SELECT FROM watched_records own WHERE own.key = o.key AND own.kind = r.kind
      AND own.status IN ('held', 'captured', 'confirmed', 'pending'))`;
  await rowsOf(
    db,
    sql`
    WITH strays AS NOT MATERIALIZED (SELECT * FROM watched_records r WHERE ${IS_STRAY} AND ${IS_LIVE}),
    pairs AS (
      SELECT r.id, r.provider, r.kind, o.key, abs(extract(epoch FROM r.made_at - o.created_at)) <= ${CHECKOUT_SECONDS} AS is_close
      FROM strays r JOIN watched_orders o USING (amount, currency)
      WHERE r.kind = 'payment' AND o.payment_id IS NULL AND ${fits}
      UNION ALL
      SELECT r.id, r.provider, r.kind, o.key, o.cost_currency IS NOT DISTINCT FROM r.currency
      FROM strays r JOIN watched_orders o USING (check_in, check_out)
      WHERE r.kind = 'booking' AND o.supplier_reference IS NULL AND r.provider = coalesce(o.supplier, r.provider)
        AND (o.cost_currency IS DISTINCT FROM r.currency OR o.cost = r.amount) AND ${fits}
    ), counted AS (
      SELECT *, count(*) OVER of_record = 1 AND count(*) OVER of_order = 1
        OR is_close AND sum(is_close::int) OVER of_record = 1 AND sum(is_close::int) OVER of_order = 1 AS sure
      FROM pairs WINDOW of_record AS (PARTITION BY id, provider, kind), of_order AS (PARTITION BY key, kind)
    ), wanted AS (
      SELECT r.id, r.provider, r.kind, r.key, r.suggested_key AS was, c.key AS suggested
      FROM strays r LEFT JOIN counted c ON (c.id, c.provider, c.kind) = (r.id, r.provider, r.kind) AND c.sure
      UNION ALL SELECT id, provider, kind, key, suggested_key, NULL FROM watched_records r
      WHERE suggested_key IS NOT NULL AND NOT (${IS_STRAY} AND ${IS_LIVE})
    ), changed AS (
      UPDATE watched_records r SET suggested_key = w.suggested FROM wanted w
      WHERE (r.id, r.provider, r.kind) = (w.id, w.provider, w.kind) AND w.was IS DISTINCT FROM w.suggested
      RETURNING w.key, w.was, w.suggested
    )
    ${markDueSql(sql`SELECT unnest(ARRAY[key, was, suggested]) FROM changed`, "suspect")}`,
  );
}

/** Gives an order of its own to each record that belongs to none and could be a fault: a hold, or one that the shop's orders should show. */
export async function adoptStrays(db: Database): Promise<void> {
  await rowsOf(
    db,
    sql`
    WITH adopted AS (
      UPDATE watched_records r SET key = ${STRAY} || concat_ws(' ', provider, kind, id), linked_by = 'number'
      WHERE key IS NULL AND ${IS_UNNUMBERED} AND suggested_key IS NULL AND ${IS_LIVE} AND (status = 'held' OR EXISTS (
        SELECT FROM watch_coverage c WHERE c.list = 'orders' AND r.made_at BETWEEN c."from" AND c.until))
      RETURNING key
    )
    ${markDueSql(sql`SELECT key FROM adopted`, "suspect")}`,
  );
}

/** While a team moves over, one order number can reach both checkouts. Marks the watched orders that ours has met since. */
export async function markOwnOrders(db: Database, since: number): Promise<void> {
  const rows = await rowsOf<{ number: string }>(
    db,
    sql`
    SELECT client_reference AS number FROM orders
    WHERE id >= ${idFloor("ord", since - DAY_MS)} AND client_reference IS NOT NULL AND partner_id <> '' AND changed_at >= ${new Date(since)}`,
  );
  const keys = rows.map(({ number }) => orderKey(number));
  await rowsOf(db, markDueSql(sql`SELECT key FROM watched_orders WHERE key = ANY(${keys}::text[])`, "suspect"));
}

export interface RecordName {
  provider: string;
  kind: string;
  id: string;
}

/** A person's word on a suggestion. False if that is no longer what is suggested. */
export async function decideSuggestion(
  client: Prisma.TransactionClient,
  { provider, kind, id }: RecordName,
  key: string,
  isRight: boolean,
): Promise<boolean> {
  const change = isRight
    ? sql`key = ${key}, linked_by = 'suggestion'`
    : sql`rejected_keys = r.rejected_keys || ${key}::text`;
  const marked = await client.$executeRaw`
    WITH decided AS (
      UPDATE watched_records r SET suggested_key = NULL, ${change} FROM watched_records was
      WHERE (r.id, r.provider, r.kind, r.suggested_key) = (${id}, ${provider}, ${kind}, ${key})
        AND (was.id, was.provider, was.kind) = (r.id, r.provider, r.kind)
      RETURNING was.key
    )
    ${markDueSql(sql`SELECT unnest(ARRAY[key, ${key}::text]) FROM decided`, "suspect")}`;
  return marked > 0;
}
