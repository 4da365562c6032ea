import { HOUR_MS } from "../../orders/durations";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { asleep, type CaseFilter, FOR_OPERATIONS, fromOrigins, LAPSED, matching, type Viewpoint } from "./queries";
import { EXPIRING_MS, QUEUE_TABS, type QueueTab } from "./shared";

/** Counts come from the tallies. Only what depends on the moment or on an owner is read from the cases. */

const { sql } = Prisma;
const MOST_COUNTED = 1000;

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
    mine: each(1, sql`owner_id = ${userId}`),
    snoozed: each(1, asleep(now)),
    all: sql`${tallied} case_tallies`,
  }[tab];
}

function sumOf(tab: QueueTab, viewpoint: Viewpoint, condition = FOR_OPERATIONS): Prisma.Sql {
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

export interface OrderCount {
  orders: number;
  /** An order can have several. */
  cases: number;
  /** The tab's other cases, which its incidents stand for. */
  inIncidents: number;
  /** Counting stopped, so there can be more. */
  more: boolean;
}

/** An order counts by its largest case, or else by a shadowed one that matches where the largest does not. */
function fromTallies(filter: CaseFilter): Prisma.Sql {
  const cases = sumOf(filter.tab, filter, fromOrigins(filter));
  const inIncidents = filter.except?.length
    ? sumOf(filter.tab, filter, sql`${FOR_OPERATIONS} AND NOT (${fromOrigins(filter)})`)
    : sql`0`;
  return sql`SELECT false AS more, ${cases} AS cases, ${inIncidents} AS "inIncidents", ${sumOf(filter.tab, filter, sql`NOT shadowed AND ${fromOrigins(filter)}`)} + (
    SELECT count(DISTINCT order_id)::int FROM cases lesser WHERE ${matching(filter)} AND shadowed
      AND NOT EXISTS (SELECT FROM cases WHERE order_id = lesser.order_id AND NOT shadowed AND ${matching(filter)})
  ) AS orders`;
}

/** No tally knows a search, so its cases are counted one by one. */
function fromCases(filter: CaseFilter): Prisma.Sql {
  return sql`SELECT count(*) = ${MOST_COUNTED} AS more, count(*)::int AS cases, 0 AS "inIncidents",
      count(DISTINCT order_id)::int AS orders
    FROM (SELECT order_id FROM cases WHERE ${matching(filter)} LIMIT ${MOST_COUNTED}) AS found`;
}

export async function countOrdersMatching({ prisma }: Database, filter: CaseFilter): Promise<OrderCount> {
  const [count] = await prisma.$queryRaw<[OrderCount]>(filter.search ? fromCases(filter) : fromTallies(filter));
  return count;
}
