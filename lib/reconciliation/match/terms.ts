import type { Period, Source } from "../../model/findings";
import { type Sql, sql } from "./session";

/** What one run compares, and how far its source can be trusted. */
export interface Terms {
  runId: string;
  provider: string;
  source: Source;
  startedAt: Date;
  period: Period | null;
  /** Whether the source was read to its end. */
  complete: boolean;
  /** An order that changed after this may not be in the source yet. */
  settledBy: Date;
  /** A booking that we cancelled after this may still show as it was. */
  currentAt: Date;
  /** Minor units, by currency. */
  tolerances: Record<string, number>;
}

function dayOf({ by }: Period): Sql {
  return { booked: sql`to_char(o.made_at, 'YYYY-MM-DD')`, checkIn: sql`o.check_in`, checkOut: sql`o.check_out` }[by];
}

/** Whether the source ought to show our row `o`. */
export function isExpected({ period, complete }: Terms): Sql {
  if (!period || !complete) return sql`false`;
  return sql`(o.status <> 'cancelled' AND ${dayOf(period)} BETWEEN ${period.from} AND ${period.to})`;
}

/** A provider's day can start in any time zone, so the first and last are never sure. A list runs up to the present. */
export function isNearEdge({ period, source, settledBy }: Terms): Sql {
  if (!period) return sql`true`;
  const edges = source === "statement" ? [period.from, period.to] : [period.from];
  return sql`(${dayOf(period)} = ANY(${edges}::text[]) OR o.changed_at > ${settledBy}::timestamptz)`;
}

/** Tells a row `l` from any other in every file that has it, wherever it stands. */
export const ROW_KEY = sql`
  md5(coalesce(upper(l.their_id), l.reference, concat_ws('|', l.amount, l.currency, l.booked, l.check_in, l.check_out,
    row_number() OVER (PARTITION BY l.their_id, l.reference, l.amount, l.currency, l.booked, l.check_in, l.check_out))))`;
