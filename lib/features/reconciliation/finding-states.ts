/**
 * Conditions on a finding `f`. Their values are written into the statement, so that any plan of it can use the two
 * partial indexes of `findings`. A test holds those indexes to these conditions.
 */
import { QUERY_CAUSES } from "../../orders/order";
import { Prisma } from "../../platform/database/generated/client";
import { DECIDED_STATES, type FindingState } from "./shared";

const { sql, raw } = Prisma;

/** The finding no longer stands, so one that is shown again is new. */
const ENDED_STATES: FindingState[] = ["cleared", "linked"];

function isIn(states: readonly FindingState[]): Prisma.Sql {
  return raw(`f.state IN (${states.map((state) => `'${state}'`)})`);
}

/** A booking that was made elsewhere is listed, but is nobody's work. */
export const IS_OURS = sql`f.kind <> 'made_elsewhere'`;
export const IS_OPEN = sql`(${isIn(["open"])} AND ${IS_OURS})`;
export const IS_DECIDED = isIn(DECIDED_STATES);
export const HAS_ENDED = isIn(ENDED_STATES);
export const IS_QUERY = sql`f.cause = ANY(${[...QUERY_CAUSES]}::text[])`;

/** A finding `f` whose case was closed on the order's page is settled, though nothing wrote that down here. */
export const STATE = sql`CASE WHEN f.state = 'open' AND f.told AND f.order_id IS NOT NULL AND NOT EXISTS (
  SELECT FROM cases c WHERE c.order_id = f.order_id AND c.cause = f.cause AND c.closed_at IS NULL
) THEN 'settled' ELSE f.state END`;

/** Invoice queries that nobody has decided yet, and those that have been put to the supplier. */
export const QUERIES = {
  open: sql`(${IS_OPEN} AND ${IS_QUERY} AND ${STATE} = 'open')`,
  asked: sql`(${IS_DECIDED} AND f.state = 'disputed' AND ${IS_QUERY})`,
};
