import type { Money } from "../../orders/money";
import type { Database } from "../../platform/database/database";
import { Prisma, type ReconciliationRun } from "../../platform/database/generated/client";
import { type Cursor, PAGE_SIZE } from "../../platform/database/paging";
import { namesOf } from "../staff/index";
import { isExtraBooking } from "./deliver";
import { amountInQuestion, explain } from "./explain";
import { IS_DECIDED, IS_QUERY, STATE } from "./finding-states";
import { IS_LISTED } from "./match/summary";
import { type Status, WORKING } from "./runs";
import type { DecidedState, Detail, FindingState, Outcome, Source, Summary } from "./shared";

const { sql, empty } = Prisma;

/** A run with no heartbeat for this long has lost its process. */
const SILENT_MS = 60_000;

export interface Item {
  /** Its place in its list. */
  id: string;
  provider: string;
  outcome: Outcome;
  orderId: string | null;
  runId: string;
  detail: Detail;
  text: string;
  inQuestion: Money | null;
  findingId: string | null;
  state: FindingState | null;
  reason: string | null;
  settledBy: string | null;
  linkedTo: string | null;
  /** Its fix is to cancel a booking, which is done on the order's page. */
  cancellable: boolean;
  /** Only a statement's bill is wrong, so finance can decide it. */
  isQuery: boolean;
}

type ItemRow = Omit<Item, "text" | "inQuestion" | "cancellable">;

const FINDING = sql`f.id AS "findingId", ${STATE} AS state, f.reason, f.settled_by AS "settledBy", f.linked_to AS "linkedTo",
  (${IS_QUERY} AND f.detail ->> 'source' = 'statement') IS TRUE AS "isQuery"`;

async function toItems(db: Database, rows: ItemRow[]): Promise<Item[]> {
  const nameOf = await namesOf(
    db,
    rows.flatMap(({ settledBy }) => settledBy ?? []),
  );
  return rows.map((row) => ({
    ...row,
    text: explain(row),
    inQuestion: amountInQuestion(row.detail),
    settledBy: row.settledBy && nameOf(row.settledBy),
    cancellable: row.findingId !== null && isExtraBooking(row.outcome, row.detail),
  }));
}

export interface ItemFilter extends Cursor {
  outcomes?: readonly Outcome[];
  state?: FindingState;
}

/** A run's items, nearest to the cursor first. */
export async function findItems(db: Database, runId: string, filter: ItemFilter): Promise<Item[]> {
  const { outcomes, state, before, after, size = PAGE_SIZE + 1 } = filter;
  const rows = await db.prisma.$queryRaw<ItemRow[]>`
    SELECT i.seq::text AS id, r.provider, i.outcome, i.order_id AS "orderId", i.run_id AS "runId", i.detail, ${FINDING}
    FROM reconciliation_items i JOIN reconciliation_runs r ON r.id = i.run_id LEFT JOIN findings f ON f.id = i.finding_id
    WHERE i.run_id = ${runId} AND ${IS_LISTED} ${outcomes ? sql`AND i.outcome IN (${Prisma.join([...outcomes])})` : empty}
      ${state ? sql`AND f.state = ${state}` : empty}
      ${before ? sql`AND i.seq < ${Number(before)} ORDER BY i.seq DESC` : sql`AND i.seq > ${Number(after ?? 0)} ORDER BY i.seq`}
    LIMIT ${size}`;
  return toItems(db, rows);
}

/** Findings whichever run saw them: those of one order or, with none given, the open ones that have no order. */
export async function findFindings(db: Database, orderId?: string): Promise<Item[]> {
  const rows = await db.prisma.$queryRaw<ItemRow[]>`
    SELECT f.id, f.provider, f.kind AS outcome, f.order_id AS "orderId", f.run_id AS "runId", f.detail, ${FINDING}
    FROM findings f WHERE ${orderId ? sql`f.order_id = ${orderId}` : sql`f.state = 'open' AND f.kind = 'unknown_to_us'`}
    ORDER BY f.opened_at DESC, f.id LIMIT ${PAGE_SIZE}`;
  return toItems(db, rows);
}

/** The findings that meet a condition on `f`, nearest to the cursor first. */
export async function findWhere(db: Database, where: Prisma.Sql, { before, after }: Cursor): Promise<Item[]> {
  const rows = await db.prisma.$queryRaw<ItemRow[]>`
    SELECT f.id, f.provider, f.kind AS outcome, f.order_id AS "orderId", f.run_id AS "runId", f.detail, ${FINDING}
    FROM findings f WHERE ${where}
      ${before ? sql`AND f.id < ${before} ORDER BY f.id DESC` : sql`AND f.id > ${after ?? ""} ORDER BY f.id`}
    LIMIT ${PAGE_SIZE + 1}`;
  return toItems(db, rows);
}

/** The run's findings that still need a person, by kind. */
export async function countOpen(
  client: Prisma.TransactionClient,
  runId: string,
): Promise<Partial<Record<Outcome, number>>> {
  const rows = await client.$queryRaw<{ outcome: Outcome; count: number }[]>`
    SELECT i.outcome, count(*)::int FROM reconciliation_items i JOIN findings f ON f.id = i.finding_id
    WHERE i.run_id = ${runId} AND i.outcome NOT IN ('made_elsewhere', 'linked') AND ${STATE} = 'open' GROUP BY 1`;
  return Object.fromEntries(rows.map(({ outcome, count }) => [outcome, count]));
}

/** How many of the run's findings of one kind stand accepted, and how many disputed. */
export async function countDecided(db: Database, runId: string, kind: Outcome): Promise<Record<DecidedState, number>> {
  const [counts] = await db.prisma.$queryRaw<[Record<DecidedState, number>]>`
    SELECT count(*) FILTER (WHERE state = 'accepted')::int AS accepted, count(*) FILTER (WHERE state = 'disputed')::int AS disputed
    FROM findings f WHERE ${IS_DECIDED}
      AND id IN (SELECT finding_id FROM reconciliation_items WHERE run_id = ${runId} AND outcome = ${kind})`;
  return counts;
}

export interface Run
  extends Pick<ReconciliationRun, "id" | "provider" | "upcoming" | "fileName" | "rowsRead" | "rowsToRead" | "note"> {
  source: Source;
  status: Status;
  working: boolean;
  startedBy: string;
  startedAt: number;
  summary: Summary | null;
  signed: { by: string; at: number } | null;
}

export async function findRuns(db: Database, query: Prisma.ReconciliationRunFindManyArgs): Promise<Run[]> {
  const rows = await db.prisma.reconciliationRun.findMany(query);
  const nameOf = await namesOf(
    db,
    rows.flatMap(({ startedBy, signedBy }) => [startedBy, signedBy ?? startedBy]),
  );
  return rows.map(({ id, provider, upcoming, fileName, rowsRead, rowsToRead, note, ...row }) => {
    const unfinished = (WORKING as readonly string[]).includes(row.status);
    // A list run that is queued has no process yet.
    const waiting = row.status === "queued" && row.source !== "statement";
    const working = unfinished && (waiting || Date.now() - row.beatAt.getTime() < SILENT_MS);
    const ended = !row.summary ? "failed" : note ? "incomplete" : "complete";
    return {
      ...{ id, provider, upcoming, fileName, rowsRead, rowsToRead, note, working },
      source: row.source as Source,
      status: unfinished && !working ? ended : (row.status as Status),
      startedBy: nameOf(row.startedBy),
      startedAt: row.startedAt.getTime(),
      summary: row.summary as Summary | null,
      signed: row.signedBy && row.signedAt ? { by: nameOf(row.signedBy), at: row.signedAt.getTime() } : null,
    };
  });
}

export async function findRun(db: Database, id: string): Promise<Run | undefined> {
  return (await findRuns(db, { where: { id } }))[0];
}

/** The run's orders that have no row, closest in amount and arrival to this one first. They are only suggestions. */
export async function suggestOrders(
  db: Database,
  runId: string,
  { theirs }: Detail,
): Promise<(Detail & { orderId: string })[]> {
  const rows = await db.prisma.$queryRaw<{ orderId: string; detail: Detail }[]>`
    SELECT order_id AS "orderId", detail FROM reconciliation_items i
    WHERE run_id = ${runId} AND outcome IN ('missing_at_supplier', 'near_edge')
      AND NOT EXISTS (SELECT FROM findings WHERE linked_to = i.order_id)
    ORDER BY detail #>> '{ours,currency}' <> ${theirs?.currency ?? ""},
      abs((detail #>> '{ours,amount}')::bigint - ${theirs?.amount ?? 0}::bigint),
      detail #>> '{ours,checkIn}' <> ${theirs?.checkIn ?? ""}, seq
    LIMIT 20`;
  return rows.map(({ orderId, detail }) => ({ ...detail, orderId }));
}

/** Bookings and payments under our prefix that no order accounts for. They have no order to carry a case. */
const ORDERLESS = { state: "open", kind: "unknown_to_us" } as const;

export function countOrderlessFindings({ prisma }: Database): Promise<number> {
  return prisma.finding.count({ where: ORDERLESS });
}
