import type { OpenCase } from "../../model/order";
import {
  EXPIRING_MS,
  INCIDENT_SIZE,
  NEAR_DEADLINE_MS,
  type Origin,
  type Party,
  QUEUE_TABS,
  type QueueTab,
} from "../../model/queue";
import type { Database } from "../database";
import { type Case, Prisma } from "../generated/client";
import { type Cursor, PAGE_SIZE } from "./paging";
import type { Total } from "./totals";

const { sql } = Prisma;

/** The expressions of the index `cases_queue_order`. */
const RANK = ["NOT needs_person", "coalesce(deadline, 'infinity')", "-amount", "id"];
const RANK_ROW = Prisma.raw(RANK.join(", "));

export function queueOrder(direction: "ASC" | "DESC" = "ASC"): Prisma.Sql {
  return Prisma.raw(RANK.map((part) => `${part} ${direction}`).join(", "));
}

/**
 * Nothing has to wake a case: it is asleep only while the order and the deadline are as they were. The subquery runs
 * once. One for each row would be costed so high that PostgreSQL would stop to compile the statement.
 */
function asleep(now: number): Prisma.Sql {
  return sql`(snoozed_until IS NOT NULL AND id IN (
    SELECT snoozed.id FROM cases snoozed JOIN orders ON orders.id = snoozed.order_id AND version = snoozed.snoozed_version
    WHERE snoozed.snoozed_until > ${new Date(now)} AND snoozed.snoozed_until < coalesce(snoozed.deadline, 'infinity')))`;
}

/** An order whose hold has lapsed has no such deadline any more, and belongs with those that are about to. */
function expiring(now: number): Prisma.Sql {
  return sql`(deadline < ${new Date(now + EXPIRING_MS)} OR cause = 'booked_unpaid')`;
}

/** Who is looking, and when. */
export interface Viewpoint {
  userId: string;
  now: number;
}

function onTab(tab: QueueTab, { userId, now }: Viewpoint): Prisma.Sql {
  return {
    person: sql`needs_person AND NOT ${asleep(now)}`,
    expiring: expiring(now),
    mine: sql`owner_id = ${userId}`,
    check: sql`NOT needs_person AND NOT ${asleep(now)}`,
    snoozed: asleep(now),
    all: sql`true`,
  }[tab];
}

export type OpenCaseCounts = Record<QueueTab, number>;

export async function countOpenCases({ prisma }: Database, viewpoint: Viewpoint): Promise<OpenCaseCounts> {
  const counts = QUEUE_TABS.map(
    (tab) => sql`(count(*) FILTER (WHERE ${onTab(tab, viewpoint)}))::int AS ${Prisma.raw(`"${tab}"`)}`,
  );
  const [row] = await prisma.$queryRaw<[OpenCaseCounts]>`
    SELECT ${Prisma.join(counts)} FROM cases WHERE closed_at IS NULL`;
  return row;
}

export async function oldestOpenCase({ prisma }: Database): Promise<Case | null> {
  const [oldest] = await prisma.$queryRaw<{ id: string }[]>`
    WITH open AS MATERIALIZED (SELECT id, opened_at FROM cases WHERE closed_at IS NULL)
    SELECT id FROM open ORDER BY opened_at LIMIT 1`;
  return oldest ? prisma.case.findUnique({ where: oldest }) : null;
}

export interface CaseFilter extends Viewpoint, Partial<Origin> {
  tab: QueueTab;
  orderIds?: string[];
  /** Leaves out the cases of these incidents. */
  except?: Incident[];
  bookedAndHeld?: boolean;
}

export function matching(filter: CaseFilter): Prisma.Sql {
  const { tab, cause, provider, orderIds, bookedAndHeld, except = [] } = filter;
  const conditions = [
    sql`closed_at IS NULL`,
    onTab(tab, filter),
    cause && sql`cause = ${cause}`,
    provider && sql`provider = ${provider}`,
    orderIds && sql`order_id = ANY(${orderIds})`,
    bookedAndHeld &&
      sql`EXISTS (SELECT FROM orders WHERE orders.id = order_id AND held AND supplier_reference IS NOT NULL)`,
    ...except.map((origin) => sql`NOT (cause = ${origin.cause} AND provider = ${origin.provider})`),
  ];
  return Prisma.join(conditions.filter(Boolean), " AND ");
}

export interface QueuedCase {
  id: string;
  orderId: string;
  ownerId: string | null;
  waitingFor: Party | null;
  /** Null unless it is asleep now. */
  snoozedUntil: number | null;
}

/**
 * Most urgent first: those that need a person, then by deadline with none last, then by amount. Cases are never
 * deleted, so one that has closed since it became a cursor still marks its place.
 */
export function findOpenCases({ prisma }: Database, filter: CaseFilter & Cursor): Promise<QueuedCase[]> {
  const { before, after, now, size = PAGE_SIZE + 1 } = filter;
  const mark = before ?? after;
  const marked = Prisma.join(RANK.map((part) => sql`(SELECT ${Prisma.raw(part)} FROM cases WHERE id = ${mark})`));
  return prisma.$queryRaw`
    SELECT id, order_id AS "orderId", owner_id AS "ownerId", waiting_for AS "waitingFor",
      CASE WHEN ${asleep(now)} THEN (extract(epoch FROM snoozed_until) * 1000)::float8 END AS "snoozedUntil"
    FROM cases WHERE ${matching(filter)}
      ${mark ? sql`AND (${RANK_ROW}) ${Prisma.raw(before ? "<" : ">")} (${marked})` : Prisma.empty}
    ORDER BY ${queueOrder(before ? "DESC" : "ASC")} LIMIT ${size}`;
}

export async function countOrdersMatching({ prisma }: Database, filter: CaseFilter): Promise<number> {
  const [{ orders }] = await prisma.$queryRaw<[{ orders: number }]>`
    SELECT count(*)::int AS orders FROM (SELECT FROM cases WHERE ${matching(filter)} GROUP BY order_id) AS matched`;
  return orders;
}

export interface Incident extends Origin {
  cases: number;
  needPerson: number;
  startedAt: number;
  deadline: OpenCase["deadline"];
  atRisk: Total[];
}

/** Each case that a person raised is a story of its own, so those never fold into an incident. */
export function findIncidents({ prisma }: Database): Promise<Incident[]> {
  return prisma.$queryRaw`
    WITH parts AS (
      SELECT cause, provider, currency, deadline_kind, count(*) AS cases, sum(amount) AS amount,
        count(*) FILTER (WHERE needs_person) AS people, min(opened_at) AS opened_at, min(deadline) AS deadline
      FROM cases WHERE closed_at IS NULL AND cause NOT IN ('escalated', 'probable_duplicate') GROUP BY 1, 2, 3, 4
    )
    SELECT cause, provider, sum(cases)::int AS cases, sum(people)::int AS "needPerson",
      (extract(epoch FROM min(opened_at)) * 1000)::float8 AS "startedAt",
      json_agg(json_build_object('at', extract(epoch FROM deadline) * 1000, 'kind', deadline_kind) ORDER BY deadline)
        FILTER (WHERE deadline IS NOT NULL) -> 0 AS deadline,
      (SELECT json_agg(total ORDER BY orders DESC, currency) FROM (
        SELECT currency, sum(amount) AS amount, sum(cases) AS orders FROM parts own
        WHERE own.cause = parts.cause AND own.provider = parts.provider GROUP BY currency
      ) AS total) AS "atRisk"
    FROM parts GROUP BY cause, provider HAVING sum(cases) >= ${INCIDENT_SIZE}
    ORDER BY min(deadline), cause, provider`;
}

export interface NearDeadline extends Origin {
  id: string;
  orderId: string;
  reference: string;
  deadline: NonNullable<OpenCase["deadline"]>;
}

export function findNearDeadlines({ prisma }: Database, filter: CaseFilter): Promise<NearDeadline[]> {
  return prisma.$queryRaw`
    SELECT id, order_id AS "orderId", cause, provider, (SELECT reference FROM orders WHERE orders.id = order_id),
      json_build_object('at', extract(epoch FROM deadline) * 1000, 'kind', deadline_kind) AS deadline
    FROM cases WHERE ${matching(filter)} AND needs_person AND deadline < ${new Date(filter.now + NEAR_DEADLINE_MS)}
    ORDER BY ${queueOrder()}`;
}
