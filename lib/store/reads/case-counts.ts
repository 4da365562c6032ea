import { HOUR_MS } from "../../model/durations";
import { EXPIRING_MS, QUEUE_TABS, type QueueTab } from "../../model/queue";
import type { Database } from "../database";
import { Prisma } from "../generated/client";
import { asleep, type CaseFilter, fromOrigins, LAPSED, matching, type Viewpoint } from "./cases";

/** Counts come from the tallies. Only what depends on the moment is read from the cases, and that is little. */

const { sql } = Prisma;

/** Rows whose `cases` add up to what is on the tab. */
function talliesOf(tab: QueueTab, { userId, now }: Viewpoint): Prisma.Sql {
  const tallied = sql`SELECT cause, provider, shadowed, cases FROM`;
  const each = (sign: number, condition: Prisma.Sql): Prisma.Sql =>
    sql`SELECT cause, provider, shadowed, ${sign}::int AS cases FROM cases WHERE closed_at IS NULL AND ${condition}`;
  const awake = (half: Prisma.Sql): Prisma.Sql =>
    sql`${tallied} case_tallies WHERE ${half} UNION ALL ${each(-1, sql`${half} AND ${asleep(now)}`)}`;
  const limit = new Date(now + EXPIRING_MS);
  const lastHour = new Date(Math.floor(+limit / HOUR_MS) * HOUR_MS);
  return {
    person: awake(sql`needs_person`),
    check: awake(sql`NOT needs_person`),
    expiring: sql`${tallied} deadline_tallies WHERE hour < ${lastHour} OR ${LAPSED}
      UNION ALL ${each(1, sql`deadline >= ${lastHour} AND deadline < ${limit} AND NOT ${LAPSED}`)}`,
    mine: sql`${tallied} case_tallies WHERE owner_id = ${userId}`,
    snoozed: each(1, asleep(now)),
    all: sql`${tallied} case_tallies`,
  }[tab];
}

function sumOf(tab: QueueTab, viewpoint: Viewpoint, condition = sql`true`): Prisma.Sql {
  return sql`(SELECT coalesce(sum(cases), 0)::int FROM (${talliesOf(tab, viewpoint)}) AS parts WHERE ${condition})`;
}

export type OpenCaseCounts = Record<QueueTab, number>;

export async function countOpenCases<Tab extends QueueTab = QueueTab>(
  { prisma }: Database,
  viewpoint: Viewpoint,
  tabs: readonly Tab[] = QUEUE_TABS as readonly QueueTab[] as Tab[],
): Promise<Record<Tab, number>> {
  const counts = tabs.map((tab) => sql`${sumOf(tab, viewpoint)} AS ${Prisma.raw(`"${tab}"`)}`);
  const [row] = await prisma.$queryRaw<[Record<Tab, number>]>`SELECT ${Prisma.join(counts)}`;
  return row;
}

/** An order counts by its largest case, or else by a shadowed one that matches where the largest does not. */
export async function countOrdersMatching({ prisma }: Database, filter: CaseFilter): Promise<number> {
  const distinct = sql`SELECT count(DISTINCT order_id)::int FROM cases lesser WHERE ${matching(filter)}`;
  const count = filter.orderIds
    ? sql`(${distinct})`
    : sql`${sumOf(filter.tab, filter, sql`NOT shadowed AND ${fromOrigins(filter)}`)} + (${distinct} AND shadowed
        AND NOT EXISTS (SELECT FROM cases WHERE order_id = lesser.order_id AND NOT shadowed AND ${matching(filter)}))`;
  const [{ orders }] = await prisma.$queryRaw<[{ orders: number }]>`SELECT ${count} AS orders`;
  return orders;
}
