import type { Period } from "../shared";
import { dayOf, type MatchScope, type Session, type Sql, sql } from "./session";

/** Midnight falls on a quarter of an hour in every time zone. */
const QUARTER_MS = 900_000;

/** A list's first day of bookings can start in any time zone. It runs up to the present, less its lag. */
export function isNearListEdge({ period, settledBy }: MatchScope): Sql {
  if (!period) return sql`true`;
  // A stay's dates have no time zone.
  const firstDay = period.by === "booked" ? sql`${dayOf(period)} = ${period.from}` : sql`false`;
  return sql`(${firstDay} OR o.changed_at > ${settledBy}::timestamptz)`;
}

/** A booking was made between its order's creation and its last change. */
interface Reach {
  first: Date | null;
  last: Date | null;
}

/** How early and how late a statement surely reaches, going by the orders that it bills on its first and last day. */
async function reachOf(session: Session, scope: MatchScope, period: Period): Promise<Reach> {
  const onEdge = sql`${dayOf(period)} IN (${period.from}, ${period.to})`;
  const unbilled = sql`SELECT order_id FROM unmatched WHERE coalesce(amount, 0) <= 0`;
  // An expected order that is not in `unmatched` has a row in the statement.
  const [reach] = await session.query<Reach>(sql`
    SELECT min(o.changed_at) AS first, max(o.made_at) AS last FROM booking_figures o
    WHERE EXISTS (SELECT FROM our_rows o JOIN (${unbilled}) d USING (order_id) WHERE ${onEdge})
      AND o.supplier = ${scope.provider} AND ${onEdge} AND o.status <> 'cancelled' AND NOT o.at_hotel
      AND NOT EXISTS (${unbilled} AND order_id = o.order_id)`);
  const rounded = (at: Date | null | undefined, round: (quarters: number) => number): Date | null =>
    at ? new Date(round(at.getTime() / QUARTER_MS) * QUARTER_MS) : null;
  // Unless a person says that it covers its last day, it may have been drawn up at any moment of it.
  return { first: rounded(reach?.first, Math.floor), last: rounded(reach?.last, scope.endGiven ? Math.ceil : Number) };
}

/** Whether our row `o` could be absent only because of where the source was cut off. It needs the sieve's snapshot. */
export async function nearEdgeOf(session: Session, scope: MatchScope): Promise<Sql> {
  const { period, source, settledBy, endGiven } = scope;
  if (!period || source !== "statement") return isNearListEdge(scope);
  const { first, last } = await reachOf(session, scope, period);
  const [day, { from, to }] = [dayOf(period), period];
  const early = sql`(o.made_at >= ${first}::timestamptz) IS NOT TRUE`;
  const late = sql`(o.changed_at <= ${last}::timestamptz) IS NOT TRUE`;
  // A stay's dates have no time zone.
  const cutOff =
    period.by === "booked"
      ? sql`(${day} = ${from} AND ${early}) OR (${day} = ${to} AND ${late})`
      : sql`${!endGiven}::bool AND ${day} IN (${from}, ${to}) AND ${late}`;
  return sql`(${cutOff} OR o.changed_at > ${settledBy}::timestamptz)`;
}
