import type { Database } from "../../platform/database/database";
import type { EventOutcome } from "./inbox";

/** Counts stop here, so that a dead endpoint's backlog or a busy account cannot slow a page. */
export const MOST_COUNTED = 1000;
const EVENTS_SUMMED = 10_000;

export interface Backlog {
  pending: number;
  failed: number;
}

export async function countUndelivered({ pool }: Database, partnerIds: string[]): Promise<Map<string, Backlog>> {
  const count = (status: keyof Backlog): string => `(SELECT count(*)::int FROM (
    SELECT FROM webhook_deliveries WHERE partner_id = partner.id AND status = '${status}'
    ORDER BY id DESC LIMIT ${MOST_COUNTED}) AS found) AS ${status}`;
  const { rows } = await pool.query<Backlog & { id: string }>(
    `SELECT id, ${count("pending")}, ${count("failed")} FROM unnest($1::text[]) AS partner(id)`,
    [partnerIds],
  );
  return new Map(rows.map(({ id, ...backlog }) => [id, backlog]));
}

export interface EventTotals {
  events: number;
  duplicates: number;
  lastAt: number | null;
  byOutcome: Partial<Record<EventOutcome, number>>;
}

/** That provider's share of the latest events. */
export async function sumEvents({ prisma }: Database, provider: string): Promise<EventTotals> {
  const rows = await prisma.$queryRaw<{ outcome: EventOutcome; events: number; duplicates: number; last: Date }[]>`
    SELECT outcome, count(*)::int AS events, sum(copies - 1)::int AS duplicates, max(received_at) AS last
    FROM (SELECT provider, outcome, copies, received_at FROM provider_events ORDER BY received_at DESC LIMIT ${EVENTS_SUMMED}) AS latest
    WHERE provider = ${provider} GROUP BY outcome ORDER BY last DESC`;
  return {
    events: rows.reduce((sum, { events }) => sum + events, 0),
    duplicates: rows.reduce((sum, { duplicates }) => sum + duplicates, 0),
    lastAt: rows[0]?.last.getTime() ?? null,
    byOutcome: Object.fromEntries(rows.map(({ outcome, events }) => [outcome, events])),
  };
}

interface PartnerBacklog {
  partner: string;
  /** Up to `MOST_COUNTED`. */
  pending: number;
  oldestSeconds: number;
}

export interface WebhookBacklog {
  partners: PartnerBacklog[];
  /** How long a delivery that could be sent has waited for its attempt. */
  overdueSeconds: number;
  unapplied: { outcome: EventOutcome; events: number; oldestSeconds: number }[];
}

/** What is still to be sent to partners, and what providers sent that is still to be applied. */
export async function readWebhookBacklog(db: Database): Promise<WebhookBacklog> {
  const { prisma } = db;
  const oldest = await prisma.$queryRaw<Omit<PartnerBacklog, "pending">[]>`
    SELECT id AS partner, greatest(0, extract(epoch FROM now() - (
      SELECT created_at FROM webhook_deliveries WHERE partner_id = partners.id AND status = 'pending' ORDER BY id LIMIT 1
    )))::float8 AS "oldestSeconds" FROM partners`;
  const counts = await countUndelivered(
    db,
    oldest.map(({ partner }) => partner),
  );
  const [{ overdueSeconds }] = await prisma.$queryRaw<[{ overdueSeconds: number }]>`
    SELECT greatest(0, extract(epoch FROM now() - min(greatest(due_at, paused_until))))::float8 AS "overdueSeconds"
    FROM webhook_endpoints e,
      LATERAL (SELECT due_at FROM webhook_deliveries WHERE endpoint_id = e.id AND due_at IS NOT NULL ORDER BY 1 LIMIT 1) d
    WHERE e.status = 'enabled'`;
  const unapplied = await prisma.$queryRaw<WebhookBacklog["unapplied"]>`
    SELECT outcome, count(received_at)::int AS events,
      greatest(0, extract(epoch FROM now() - min(received_at)))::float8 AS "oldestSeconds"
    FROM (VALUES ('waiting'), ('parked')) AS kinds (outcome)
    LEFT JOIN (SELECT outcome, received_at FROM provider_events WHERE outcome IN ('waiting', 'parked')) e USING (outcome)
    GROUP BY outcome`;
  const partners = oldest.map((one) => ({ ...one, pending: counts.get(one.partner)?.pending ?? 0 }));
  return { partners, overdueSeconds, unapplied };
}
