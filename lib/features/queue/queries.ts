import { EXPONENTS } from "../../orders/money";
import { type Cause, type OpenCase, QUERY_CAUSES } from "../../orders/order";
import type { State } from "../../orders/states";
import type { Database } from "../../platform/database/database";
import { type Case, Prisma } from "../../platform/database/generated/client";
import { type Cursor, PAGE_SIZE } from "../../platform/database/paging";
import { plannedAlone } from "../../platform/database/planner";
import { all, any } from "../../platform/database/query";
import type { Total } from "../orders/index";
import type { Search } from "../search/index";
import {
  EXPIRING_MS,
  INCIDENT_SIZE,
  NEAR_DEADLINE_MS,
  type Origin,
  type Party,
  type QueueSort,
  type QueueTab,
} from "./shared";

const { sql } = Prisma;

/** The expressions of the index `cases_queue_order`. */
const RANK = ["NOT needs_person", "coalesce(deadline, 'infinity')", "-amount", "id"];

/** The number that a row shows. Onceover knows no exchange rates, and minor units would put KWD 1.000 above €9.00. */
const FACE_VALUE = `amount::float8 / CASE ${[0, 3, 4]
  .map((exponent) => {
    const codes = [...EXPONENTS].flatMap(([code, own]) => (own === exponent ? code : []));
    return `WHEN currency = ANY('{${codes}}') THEN ${10 ** exponent}`;
  })
  .join(" ")} ELSE 100 END`;

/** Every part ascends, so that one row comparison finds the start of any page. */
const SORTS: Readonly<Record<QueueSort, string[]>> = {
  deadline: RANK.slice(1),
  largest: [`-${FACE_VALUE}`, "id"],
  smallest: [FACE_VALUE, "id"],
  oldest: ["opened_at", "id"],
  newest: ["timestamptz 'epoch' - opened_at", "id"],
};

export function queueOrder(direction: "ASC" | "DESC" = "ASC", rank = RANK): Prisma.Sql {
  return Prisma.raw(rank.map((part) => `${part} ${direction}`).join(", "));
}

/**
 * A case is asleep only while its order is as it was, and a commit that brings a deadline into the snooze ends it. The
 * subquery runs once. One for each row would be costed so high that PostgreSQL would stop to compile the statement.
 */
export function asleep(now: number): Prisma.Sql {
  return sql`(snoozed_until IS NOT NULL AND id IN (
    SELECT snoozed.id FROM cases snoozed JOIN orders ON orders.id = snoozed.order_id AND version = snoozed.snoozed_version
    WHERE snoozed.snoozed_until > ${new Date(now)}))`;
}

/** An order whose hold has lapsed has no such deadline any more, and belongs with those that are about to. */
export const LAPSED = sql`cause = ${"booked_unpaid" satisfies Cause}`;

/** Invoice queries wait in finance's own queue. */
export const FOR_OPERATIONS = sql`cause <> ALL(${[...QUERY_CAUSES]}::text[])`;

/** Who is looking, and when. */
export interface Viewpoint {
  userId: string;
  now: number;
}

function onTab(tab: QueueTab, { userId, now }: Viewpoint): Prisma.Sql {
  return {
    // Spelt so that an index on the queue's order can stop where this half ends.
    person: sql`(NOT needs_person) < true AND NOT ${asleep(now)}`,
    expiring: sql`(deadline < ${new Date(now + EXPIRING_MS)} OR ${LAPSED})`,
    mine: sql`owner_id = ${userId}`,
    check: sql`(NOT needs_person) > false AND NOT ${asleep(now)}`,
    snoozed: asleep(now),
    all: sql`true`,
  }[tab];
}

/** Each cause and provider that has an open case. */
const ORIGINS = sql`SELECT cause, provider FROM case_tallies GROUP BY 1, 2 HAVING sum(cases) > 0`;

const OF_ORIGIN = sql`closed_at IS NULL AND cause = origin.cause AND provider = origin.provider`;
const FIRST_OPENED = sql`SELECT id, opened_at FROM cases WHERE ${OF_ORIGIN} ORDER BY opened_at LIMIT 1`;

export async function oldestOpenCase({ prisma }: Database): Promise<Case | null> {
  const [oldest] = await prisma.$queryRaw<{ id: string }[]>`
    SELECT id FROM (${ORIGINS} AND ${FOR_OPERATIONS}) AS origin, LATERAL (${FIRST_OPENED}) AS first ORDER BY opened_at LIMIT 1`;
  return oldest ? prisma.case.findUnique({ where: oldest }) : null;
}

export interface CaseFilter extends Viewpoint, Partial<Origin> {
  tab: QueueTab;
  sort?: QueueSort;
  orderIds?: string[];
  search?: Search;
  /** Leaves out the cases of these incidents. */
  except?: Incident[];
  bookedAndHeld?: boolean;
}

export function fromOrigins({ cause, provider, except = [], orderIds }: CaseFilter): Prisma.Sql {
  return all([
    cause ? sql`cause = ${cause}` : !orderIds && FOR_OPERATIONS,
    provider && sql`provider = ${provider}`,
    ...except.map((origin) => sql`NOT (cause = ${origin.cause} AND provider = ${origin.provider})`),
  ]);
}

/** The listing's id is renamed, so that `order_id` is the case's. */
function foundBy({ ids, text, metadata }: Search): Prisma.Sql {
  return any([
    ids.length > 0 && sql`order_id = ANY(${ids})`,
    text,
    metadata &&
      sql`(SELECT metadata && ${metadata}::bigint[] FROM (SELECT order_id AS listed_id, metadata FROM order_listings) AS listed
        WHERE listed_id = order_id)`,
  ]);
}

export function matching(filter: CaseFilter): Prisma.Sql {
  const { tab, orderIds, search, bookedAndHeld } = filter;
  return all([
    sql`closed_at IS NULL`,
    onTab(tab, filter),
    fromOrigins(filter),
    orderIds && sql`order_id = ANY(${orderIds})`,
    search && foundBy(search),
    bookedAndHeld && sql`(SELECT held AND supplier_reference IS NOT NULL FROM orders WHERE orders.id = order_id)`,
  ]);
}

export interface QueuedCase {
  id: string;
  orderId: string;
  ownerId: string | null;
  waitingFor: Party | null;
  /** Null unless it is asleep now. */
  snoozedUntil: number | null;
}

const LISTED = sql`id, order_id, owner_id, waiting_for, snoozed_until, needs_person, deadline, amount, currency, opened_at`;

/** The few cases that are wanted can lie behind a whole incident, so these leave the planner no way to walk past one. */
function candidates(filter: CaseFilter, beyond: Prisma.Sql, nearest: Prisma.Sql): Prisma.Sql {
  const every = sql`SELECT ${LISTED} FROM cases WHERE ${matching(filter)} AND ${beyond}`;
  // Only urgency has indexes. Any other order reads the open cases once, and never walks past the closed ones.
  if (filter.sort || filter.orderIds || (filter.search && !filter.search.text)) return plannedAlone(every);
  if (!filter.except?.length && !filter.cause && !filter.provider) return every;
  const anyOrigin = matching({ ...filter, except: [], provider: undefined });
  return sql`SELECT own.* FROM (${ORIGINS} AND ${fromOrigins(filter)}) AS origin,
    LATERAL (SELECT * FROM cases WHERE ${OF_ORIGIN} AND ${anyOrigin} AND ${beyond} ${nearest}) AS own`;
}

/**
 * Unless sorted, most urgent first: those that need a person, then by deadline with none last, then by amount. Cases are
 * never deleted, so one that has closed since it became a cursor still marks its place. `from` is `after`, with that case.
 */
export function findOpenCases(
  { prisma }: Database,
  filter: CaseFilter & Cursor & { from?: string },
): Promise<QueuedCase[]> {
  const { before, after, from, sort, now, size = PAGE_SIZE + 1 } = filter;
  const rank = sort ? SORTS[sort] : RANK;
  const mark = before ?? after ?? from;
  const marked = Prisma.join(rank.map((part) => sql`(SELECT ${Prisma.raw(part)} FROM cases WHERE id = ${mark})`));
  const beyond = mark ? sql`${Prisma.raw(`(${rank}) ${before ? "<" : after ? ">" : ">="}`)} (${marked})` : sql`true`;
  const nearest = sql`ORDER BY ${queueOrder(before ? "DESC" : "ASC", rank)} LIMIT ${size}`;
  return prisma.$queryRaw`
    SELECT id, order_id AS "orderId", owner_id AS "ownerId", waiting_for AS "waitingFor",
      CASE WHEN ${asleep(now)} THEN (extract(epoch FROM snoozed_until) * 1000)::float8 END AS "snoozedUntil"
    FROM (${candidates(filter, beyond, nearest)}) AS cases ${nearest}`;
}

export interface Incident extends Origin {
  cases: number;
  needPerson: number;
  startedAt: number;
  deadline: OpenCase["deadline"];
  atRisk: Total[];
}

const DEADLINE = sql`json_build_object('at', extract(epoch FROM deadline) * 1000, 'kind', deadline_kind)`;

/** Each is a story of its own, about one person, one hotel or one card, so those never fold into an incident. */
const NEVER_INCIDENTS: Cause[] = ["escalated", "probable_duplicate", "request_overdue", "balance_unpaid"];

/** It turns new checkouts away, so it has few cases however much it costs. */
const ALWAYS_INCIDENT: Cause = "account_fault";

export function findIncidents({ prisma }: Database): Promise<Incident[]> {
  return prisma.$queryRaw`
    WITH parts AS (
      SELECT cause, provider, currency, sum(cases) AS cases, sum(amount) AS amount,
        sum(cases * needs_person::int) AS people
      FROM case_tallies WHERE cause <> ALL(${NEVER_INCIDENTS}) AND ${FOR_OPERATIONS}
      GROUP BY 1, 2, 3 HAVING sum(cases) > 0
    ), origin AS (
      SELECT cause, provider, sum(cases)::int AS cases, sum(people)::int AS "needPerson",
        json_agg(json_build_object('currency', currency, 'amount', amount, 'orders', cases)
          ORDER BY cases DESC, currency) AS "atRisk"
      FROM parts GROUP BY 1, 2 HAVING sum(cases) >= ${INCIDENT_SIZE} OR cause = ${ALWAYS_INCIDENT}
    )
    SELECT origin.*, (extract(epoch FROM opened_at) * 1000)::float8 AS "startedAt",
      CASE WHEN deadline IS NOT NULL THEN ${DEADLINE} END AS deadline
    FROM origin, LATERAL (${FIRST_OPENED}) AS first, LATERAL (
      SELECT soonest.* FROM (VALUES (true), (false)) AS half (checking), LATERAL (
        SELECT deadline, deadline_kind FROM cases WHERE ${OF_ORIGIN} AND (NOT needs_person) = checking
        ORDER BY coalesce(deadline, 'infinity') LIMIT 1
      ) AS soonest ORDER BY deadline LIMIT 1
    ) AS next
    ORDER BY next.deadline, cause, provider`;
}

interface NearDeadline extends Origin {
  id: string;
  orderId: string;
  reference: string;
  state: State;
  deadline: NonNullable<OpenCase["deadline"]>;
}

export function findNearDeadlines({ prisma }: Database, filter: CaseFilter): Promise<NearDeadline[]> {
  return prisma.$queryRaw`
    SELECT id, order_id AS "orderId", cause, provider, (SELECT reference FROM orders WHERE orders.id = order_id),
      (SELECT state FROM orders WHERE orders.id = order_id),
      ${DEADLINE} AS deadline
    FROM cases WHERE ${matching(filter)} AND needs_person AND deadline < ${new Date(filter.now + NEAR_DEADLINE_MS)}
    ORDER BY ${queueOrder()}`;
}
