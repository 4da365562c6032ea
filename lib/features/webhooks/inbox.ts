import type { ReadEvent } from "../../connectors/contract";
import { coalesce } from "../../platform/database/coalesce";
import type { Database } from "../../platform/database/database";
import { APPLY_EVENTS_TASK, addJobSql, WATCH_EVENTS_TASK } from "../../platform/database/jobs";

export type EventOutcome =
  /** Not looked at yet. */
  | "waiting"
  /** Its order is not ready for it. */
  | "parked"
  /** It told the order nothing new. */
  | "known"
  /** It is about nothing that an order records, and there is no look-up. */
  | "noted"
  /** The order asked the provider, or took its word. */
  | "applied"
  /** Money on a payment that the order does not account for. */
  | "stray"
  /** Another payment under the order's reference, with no money on it. */
  | "unused"
  /** Our prefix, and no such order. */
  | "orphaned"
  /** Not ours. While orders are watched, it is handed on to those. */
  | "foreign";

/** A provider can resend an event for up to 30 days. */
const KEEP_FOREIGN_MS = 31 * 86_400_000;

/** Of the metadata, only the order number is kept, and only in the job. */
const WATCHED_EVENT = `json_build_object('provider', provider, 'paymentId', "paymentId", 'claim', claim, 'at', at,
  'number', coalesce(origin ->> 'number', origin -> 'metadata' ->> order_field), 'madeAt', origin -> 'madeAt')`;

const STORE = `
  WITH input AS (
    SELECT DISTINCT ON (r.id) r.*, count(*) OVER (PARTITION BY r.id) AS copies, own.id AS "orderId",
      own.id IS NOT NULL OR (r.reference IS NOT NULL AND ("paymentId" IS NOT NULL OR claim IS NOT NULL)) AS ours
    FROM json_to_recordset($1) AS r(id text, provider text, type text, "paymentId" text, reference text, claim json,
      origin json, at float8)
    LEFT JOIN LATERAL (
      SELECT id FROM ONLY orders WHERE payment_id = "paymentId"
      UNION ALL SELECT order_id FROM further_payments WHERE payment_id = "paymentId"
      UNION ALL SELECT id FROM orders_under_way WHERE payment_id = "paymentId" AND reference = r.reference
      UNION ALL SELECT id FROM orders_under_way WHERE payment_id = "paymentId" AND r.reference IS NULL LIMIT 1
    ) AS own ON true
    ORDER BY r.id
  ), stored AS (
    INSERT INTO provider_events AS e (id, provider, type, payment_id, reference, claim, order_id, outcome, copies, received_at)
    SELECT id, provider, type, CASE WHEN ours THEN "paymentId" END, reference, CASE WHEN ours THEN claim END, "orderId",
      CASE WHEN ours THEN 'waiting' ELSE 'foreign' END, copies, to_timestamp(at / 1000.0)
    FROM input
    ON CONFLICT (id) DO UPDATE SET copies = e.copies + excluded.copies
    RETURNING id, copies
  )
  SELECT ${addJobSql(APPLY_EVENTS_TASK, "json_build_object('ids', json_agg(id))")}
  FROM stored JOIN input USING (id, copies) WHERE ours HAVING count(*) > 0
  UNION ALL
  SELECT ${addJobSql(WATCH_EVENTS_TASK, `json_build_object('events', json_agg(${WATCHED_EVENT}))`)}
  FROM stored JOIN input USING (id, copies)
  CROSS JOIN (SELECT order_field FROM watch_settings) AS watching WHERE NOT ours AND claim IS NOT NULL HAVING count(*) > 0`;

/** Resolves once the event and the job that applies it are committed. A repeat is only counted. */
export function createInbox({
  pool,
}: Database): (event: ReadEvent & { provider: string; at: number }) => Promise<void> {
  return coalesce(async (events: ReadEvent[]) => {
    await pool.query({ name: "store-events", text: STORE, values: [JSON.stringify(events)] });
    return events.map(() => undefined);
  });
}

export async function forgetForeignEvents({ prisma }: Database, now: number): Promise<void> {
  // A week's window keeps this off the older rows, which are all ours and stay.
  const receivedAt = { lt: new Date(now - KEEP_FOREIGN_MS), gt: new Date(now - KEEP_FOREIGN_MS - 7 * 86_400_000) };
  await prisma.providerEvent.deleteMany({ where: { outcome: "foreign", receivedAt } });
}
