import type { Money } from "../../orders/money";
import { QUERY_CAUSES } from "../../orders/order";
import { PASSING_STATES, RESTING_STATES, STATES, type State } from "../../orders/states";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import type { Origin } from "../queue/shared";

/** The tallies, and the passing orders that they leave out. One statement, so that an order that moves is counted once. */
const EVERY_ORDER = Prisma.sql`(
  SELECT hour, state, hold_currency, orders, hold_amount FROM tallies
  UNION ALL
  SELECT date_trunc('hour', created_at), state, CASE WHEN held THEN currency END, 1,
    coalesce((terms #>> '{upFront,amount}')::bigint, amount)
  FROM orders WHERE state = ANY(${PASSING_STATES})) AS parts`;

export async function countWorkers({ prisma }: Database): Promise<number> {
  const [row] = await prisma.$queryRaw<{ workers: number }[]>`
    SELECT count(*)::int AS workers FROM processes
    WHERE worker_pool IS NOT NULL AND beat_at > now() - interval '5 seconds'`;
  return row?.workers ?? 0;
}

export async function countByState({ prisma }: Database): Promise<Record<State, number>> {
  const rows = await prisma.$queryRaw<{ state: State; orders: number }[]>`
    SELECT state, sum(orders)::int AS orders FROM ${EVERY_ORDER} GROUP BY state`;
  const counts = Object.fromEntries(STATES.map((state) => [state, 0])) as Record<State, number>;
  for (const { state, orders } of rows) counts[state] += orders;
  return counts;
}

export interface HourlyCount {
  hour: Date;
  state: State;
  orders: number;
}

/** Orders by the hour that they were created in and the state that they are in now. */
export function countByHour({ prisma }: Database, since: Date): Promise<HourlyCount[]> {
  return prisma.$queryRaw`
    SELECT hour, state, sum(orders)::int AS orders FROM ${EVERY_ORDER} WHERE hour >= ${since} GROUP BY 1, 2`;
}

/** A sum in one currency, and how many orders make it up. */
export type Total = Money & { orders: number };

function byCurrency({ prisma }: Database, parts: Prisma.Sql): Promise<Total[]> {
  return prisma.$queryRaw`
    SELECT currency, sum(amount)::float8 AS amount, sum(orders)::int AS orders FROM (${parts}) AS parts
    GROUP BY currency HAVING sum(orders) > 0 ORDER BY orders DESC, currency`;
}

const HOLD = Prisma.sql`hold_currency AS currency, hold_amount AS amount`;

export function sumHeld(db: Database): Promise<Total[]> {
  return byCurrency(db, Prisma.sql`SELECT ${HOLD}, orders FROM ${EVERY_ORDER} WHERE hold_currency IS NOT NULL`);
}

/** Orders that are not at rest and have a hold. */
export async function countUnfinishedHolds({ prisma }: Database): Promise<number> {
  const [row] = await prisma.$queryRaw<{ holds: number | null }[]>`
    SELECT sum(orders)::int AS holds FROM ${EVERY_ORDER}
    WHERE hold_currency IS NOT NULL AND state <> ALL(${[...RESTING_STATES]}::text[])`;
  return row?.holds ?? 0;
}

/** For the orders that have an open case with that cause and provider. */
export function sumHeldIn(db: Database, { cause, provider }: Origin): Promise<Total[]> {
  return byCurrency(
    db,
    Prisma.sql`SELECT ${HOLD}, cases AS orders FROM case_tallies
      WHERE cause = ${cause} AND provider = ${provider} AND hold_currency IS NOT NULL`,
  );
}

/** An order with several open cases counts once, for the largest that is no invoice query. */
export function sumAtRisk(db: Database): Promise<Total[]> {
  const isQuery = Prisma.sql`cause = ANY(${[...QUERY_CAUSES]}::text[])`;
  return byCurrency(
    db,
    Prisma.sql`SELECT currency, amount, cases AS orders FROM case_tallies WHERE NOT shadowed AND NOT ${isQuery}
      UNION ALL (
        SELECT DISTINCT ON (order_id) currency, amount, 1 FROM cases lesser
        WHERE closed_at IS NULL AND shadowed AND NOT ${isQuery} AND order_id IN (
          SELECT order_id FROM cases WHERE closed_at IS NULL AND NOT shadowed AND ${isQuery})
        ORDER BY order_id, amount DESC)`,
  );
}
