import type { Money } from "../../model/money";
import { isResting, STATES, type State } from "../../model/states";
import type { Database } from "../database";
import { Prisma } from "../generated/client";
import { type CaseFilter, matching } from "./cases";

/** Orders at rest are summed from their tallies. Only those still moving, which are few, are counted row by row. */
export const MOVING_STATES = STATES.filter((state) => !isResting(state));

export async function countWorkers({ prisma }: Database): Promise<number> {
  const [row] = await prisma.$queryRaw<{ workers: number }[]>`
    SELECT count(*)::int AS workers FROM processes
    WHERE worker_pool IS NOT NULL AND beat_at > now() - interval '5 seconds'`;
  return row?.workers ?? 0;
}

/** One statement, so that an order coming to rest is counted once. */
export async function countByState({ prisma }: Database): Promise<Record<State, number>> {
  const rows = await prisma.$queryRaw<{ state: State; orders: number }[]>`
    SELECT state, sum(orders)::int AS orders FROM tallies GROUP BY state
    UNION ALL
    SELECT state, count(*)::int FROM orders WHERE state = ANY(${MOVING_STATES}) GROUP BY state`;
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
    SELECT hour, state, sum(orders)::int AS orders FROM tallies WHERE hour >= ${since} GROUP BY 1, 2
    UNION ALL
    SELECT date_trunc('hour', created_at), state, count(*)::int FROM orders
    WHERE state = ANY(${MOVING_STATES}) AND created_at >= ${since} GROUP BY 1, 2`;
}

/** A sum in one currency, and how many orders make it up. */
export type Total = Money & { orders: number };

/** With a filter, only for the orders that have such a case. */
export function sumHeld({ prisma }: Database, filter?: CaseFilter): Promise<Total[]> {
  const among = filter ? Prisma.sql`AND id IN (SELECT order_id FROM cases WHERE ${matching(filter)})` : Prisma.empty;
  return prisma.$queryRaw`
    SELECT currency, sum(amount)::float8 AS amount, count(*)::int AS orders FROM orders
    WHERE state = ANY(${MOVING_STATES}) AND held ${among} GROUP BY currency ORDER BY orders DESC, currency`;
}

/** An order with several open cases counts once, for the largest. */
export function sumAtRisk({ prisma }: Database): Promise<Total[]> {
  return prisma.$queryRaw`
    SELECT currency, sum(amount)::float8 AS amount, count(*)::int AS orders
    FROM (
      SELECT DISTINCT ON (order_id) currency, amount FROM cases WHERE closed_at IS NULL ORDER BY order_id, amount DESC
    ) AS largest
    GROUP BY currency ORDER BY orders DESC, currency`;
}
