import { settledPosition } from "../../engine/store/history";
import type { Jobs } from "../../engine/worker";
import type { State } from "../../orders/states";
import { Prisma } from "../../platform/database/generated/client";
import { plannedAlone } from "../../platform/database/planner";
import type { EngineContext } from "../context";
import type { Transaction } from "../keyed-forms";
import { ALL_PROVIDERS, type OrderRecords, type Point, pointsOf, STUCK } from "./points";
import { PERIODS } from "./shared";

/**
 * Keeps the scorecard's totals by following history from its first entry. So a checkout writes nothing for them, and
 * orders from before there was a scorecard count like any other.
 */

const { sql } = Prisma;

const COUNT_EVERY_MS = 5000;
const ENTRIES_AT_ONCE = 5000;
/** A long catch-up lets go this often, so that a worker can stop. */
const TURNS_AT_ONCE = 40;

const CREATED: State = "created";
const CARD = sql`terms #>> '{card,provider}' AS card`;
const BAR_HOURS = Object.values(PERIODS).map(({ hours }) => hours);

type Counted = Point & { count: number };

interface Stretch {
  position: number;
  placed: string[];
  troubled: string[];
}

async function nextStretch(transaction: Transaction, after: number, settled: number): Promise<Stretch | undefined> {
  const [stretch] = await transaction.$queryRaw<Stretch[]>`
    SELECT max(position)::float8 AS position,
      coalesce(array_agg(stream) FILTER (WHERE to_state = ${CREATED}), '{}') AS placed,
      coalesce(array_agg(DISTINCT stream) FILTER (
        WHERE kind IN ('case_opened', 'case_closed') OR ${STUCK} IN (from_state, to_state)), '{}') AS troubled
    FROM (
      SELECT position, stream, kind, from_state, to_state FROM history
      WHERE position > ${after} AND position <= ${settled} ORDER BY position LIMIT ${ENTRIES_AT_ONCE}
    ) AS next HAVING count(*) > 0`;
  return stretch;
}

function ms(time: string): Prisma.Sql {
  return Prisma.raw(`(extract(epoch FROM ${time}) * 1000)::float8`);
}

function placedPoints(transaction: Transaction, ids: string[]): Promise<Counted[]> {
  const placed = sql`SELECT date_trunc('hour', created_at, 'UTC') AS hour, supplier, ${CARD}
    FROM orders WHERE id = ANY(${ids})`;
  return transaction.$queryRaw`
    SELECT ${ms("hour")} AS at, provider, 'placed' AS figure, count(*)::int AS count
    FROM (${plannedAlone(placed)}) AS placed, unnest(ARRAY[${ALL_PROVIDERS}, supplier, card]) AS provider
    WHERE provider IS NOT NULL GROUP BY hour, provider`;
}

function recordsOf(transaction: Transaction, ids: string[]): Promise<(OrderRecords & { id: string; had: Point[] })[]> {
  const entries = plannedAlone(
    sql`SELECT seq, at, kind, actor, facts, from_state, to_state FROM history WHERE stream = o.id`,
  );
  return transaction.$queryRaw`
    SELECT id, ${ms("created_at")} AS "placedAt", state = ${"watched" satisfies State} AS watched, supplier, ${CARD}, told.*,
      coalesce((SELECT points FROM scorecard_orders WHERE order_id = o.id), '[]') AS had,
      ARRAY(SELECT outcome FROM calls WHERE order_id = o.id AND step = 'book' AND outcome <> 'unsent') AS "bookCalls",
      coalesce((
        SELECT json_agg(json_build_object('cause', cause, 'provider', provider, 'openedAt', ${ms("opened_at")},
          'closedAt', ${ms("closed_at")}) ORDER BY opened_at, id)
        FROM cases WHERE order_id = o.id), '[]') AS cases
    FROM orders o, LATERAL (
      SELECT coalesce(json_agg(json_build_object('at', ${ms("at")}, 'to', to_state, 'step', facts::json -> 'step') ORDER BY seq)
          FILTER (WHERE ${STUCK} IN (from_state, to_state)), '[]') AS moves,
        coalesce(json_agg(json_build_object('at', ${ms("at")}, 'action', facts::json -> 'action'))
          FILTER (WHERE actor <> 'system' AND (kind = 'action' OR starts_with(kind, 'finding_'))), '[]') AS actions
      FROM (${entries}) AS entries
    ) AS told
    WHERE id = ANY(${ids})`;
}

/** Saves what each order adds now, and gives the difference from what it added before. */
async function rescore({ engine }: EngineContext, transaction: Transaction, ids: string[]): Promise<Counted[]> {
  const orders = (await recordsOf(transaction, ids)).map((records) => {
    const supplier = engine.providers.suppliers.get(records.supplier);
    const booksTwice = supplier?.replayMs === null && !supplier.refusesRepeats;
    return { id: records.id, had: records.had, points: pointsOf(records, booksTwice) };
  });
  const scored = orders.filter(({ had, points }) => had.length + points.length > 0);
  await transaction.$executeRaw`
    INSERT INTO scorecard_orders (order_id, points)
    SELECT id, points FROM json_to_recordset(${JSON.stringify(scored)}::json) AS scored (id text, points json)
    ON CONFLICT (order_id) DO UPDATE SET points = excluded.points`;
  return scored.flatMap(({ had, points }) => [
    ...had.map((point) => ({ ...point, count: -1 })),
    ...points.map((point) => ({ ...point, count: 1 })),
  ]);
}

function addUp(transaction: Transaction, points: Counted[]): Promise<number> {
  return transaction.$executeRaw`
    INSERT INTO scorecard_tallies AS tally (hours, start, provider, figure, count)
    SELECT hours, to_timestamp(floor(at / 3600000 / hours) * 3600 * hours), provider, figure, sum(count)
    FROM json_to_recordset(${JSON.stringify(points)}::json) AS point (at float8, provider text, figure text, count int),
      unnest(${BAR_HOURS}::int[]) AS hours
    GROUP BY 1, 2, 3, 4 HAVING sum(count) <> 0
    ON CONFLICT (hours, start, provider, figure) DO UPDATE SET count = tally.count + excluded.count`;
}

/** One worker counts at a time, and the totals move together with its place in history. True if there is more to do. */
function countStretch(context: EngineContext, settled: number): Promise<boolean> {
  return context.db.prisma.$transaction(async (transaction) => {
    const [progress] = await transaction.$queryRaw<{ position: number }[]>`
      SELECT position::float8 FROM scorecard_progress FOR UPDATE SKIP LOCKED`;
    const stretch = progress && (await nextStretch(transaction, progress.position, settled));
    if (!stretch) return false;
    const { position, placed, troubled } = stretch;
    const changes = troubled.length > 0 ? await rescore(context, transaction, troubled) : [];
    await addUp(transaction, [...(await placedPoints(transaction, placed)), ...changes]);
    await transaction.scorecardProgress.updateMany({ data: { position } });
    return position < settled;
  });
}

/** When the oldest entry that is not yet counted was written. Null if there is none. */
export async function uncountedSince({ prisma }: EngineContext["db"]): Promise<number | null> {
  const [entry] = await prisma.$queryRaw<{ at: number }[]>`
    SELECT ${ms("recorded_at")} AS at FROM history
    WHERE position > coalesce((SELECT position FROM scorecard_progress), 0) ORDER BY position LIMIT 1`;
  return entry?.at ?? null;
}

/** While nothing happens, it is one read. True if there is more to do. */
export async function countScores(context: EngineContext): Promise<boolean> {
  const { db } = context;
  if ((await uncountedSince(db)) === null) return false;
  if ((await db.prisma.scorecardProgress.count()) === 0)
    await db.prisma.scorecardProgress.createMany({ data: { id: 1, position: 0 }, skipDuplicates: true });
  const settled = await settledPosition(db);
  for (let turn = 0; turn < TURNS_AT_ONCE; turn++) if (!(await countStretch(context, settled))) return false;
  return true;
}

export function scorecardJobs(context: EngineContext): Jobs {
  const work = async (): Promise<void> => void (await countScores(context));
  return { tasks: {}, loops: [{ name: "overview's count", everyMs: COUNT_EVERY_MS, work }] };
}
