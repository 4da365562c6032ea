import { hash } from "node:crypto";
import { settledPosition } from "../../engine/store/history";
import { RESTING_STATES } from "../../orders/states";
import type { Database } from "../../platform/database/database";
import type { Prisma } from "../../platform/database/generated/client";
import {
  type Checkpoint,
  checkpointHash,
  checkpointSchema,
  leavesOf,
  MARK_LENGTH,
  type Seal,
  type Signer,
  signCheckpoint,
  treeOf,
} from "./checkpoint";
import { addMoves, countMoves } from "./moves";

/** Bounds the memory of one checkpoint, and what a question about a past moment has to read. */
const MOST_ENTRIES = 20_000;
/** So many unsigned entries are not left for the next ten minutes, since every such question reads them all. */
export const ENOUGH_ENTRIES = 10_000;
const SEALING_LOCK = 72_707_371;

export interface SigningContext {
  db: Database;
  signer: Signer;
  installationId: string;
  now(): number;
}

type Transaction = Prisma.TransactionClient;

/** Each stream is sealed from where its last seal ended, since one commit's entries can draw positions in any order. */
function newSeals(transaction: Transaction, checkpoint: number, from: number, to: number): Promise<Seal[]> {
  return transaction.$queryRaw`
    SELECT stream, after, last, hash, marks, ${checkpoint}::int AS checkpoint
    FROM (
      SELECT stream, max(seq) AS last FROM history WHERE position > ${from} AND position <= ${to} GROUP BY stream
    ) AS touched,
    LATERAL (
      SELECT coalesce((SELECT s.last FROM seals s WHERE s.stream = touched.stream ORDER BY s.after DESC LIMIT 1), 0)
        AS after
    ) AS sealed,
    LATERAL (
      SELECT string_agg(left(h.hash, ${MARK_LENGTH}::int), '' ORDER BY seq) AS marks,
        max(h.hash) FILTER (WHERE seq = last) AS hash
      FROM history h WHERE h.stream = touched.stream AND seq > after AND seq <= last
    ) AS entries
    WHERE last > after`;
}

/** Adding 0 to `position` keeps each look-up on its own stream's index. */
async function trackOpenOrders(transaction: Transaction, checkpoint: number, from: number, to: number): Promise<void> {
  await transaction.$executeRaw`
    WITH moved AS (
      SELECT stream, (
        SELECT to_state = ANY(${[...RESTING_STATES]}) FROM history h
        WHERE h.stream = touched.stream AND to_state IS NOT NULL AND position + 0 <= ${to} ORDER BY seq DESC LIMIT 1
      ) AS resting
      FROM (
        SELECT DISTINCT stream FROM history WHERE position > ${from} AND position <= ${to} AND to_state IS NOT NULL
      ) AS touched
    ), closed AS (
      UPDATE open_spans s SET until = ${checkpoint} FROM moved WHERE s.stream = moved.stream AND resting AND until IS NULL
    )
    INSERT INTO open_spans (stream, since) SELECT stream, ${checkpoint} FROM moved
    WHERE NOT resting AND NOT EXISTS (SELECT FROM open_spans s WHERE s.stream = moved.stream AND until IS NULL)
    ON CONFLICT DO NOTHING`;
}

/** False when fewer than `fewest` positions are left to seal. */
async function sealNext(
  context: SigningContext,
  transaction: Transaction,
  settled: number,
  fewest: number,
): Promise<boolean> {
  await transaction.$executeRaw`SELECT pg_advisory_xact_lock(${SEALING_LOCK})`;
  const before = await transaction.checkpoint.findFirst({ orderBy: { number: "desc" } });
  const from = Number(before?.position ?? 0);
  if (settled - from < fewest) return false;
  const [range] = await transaction.$queryRaw<{ position: bigint; earliestAt: Date; latestAt: Date }[]>`
    SELECT max(position) AS position, min(at) AS "earliestAt", greatest(max(at), ${before?.latestAt}) AS "latestAt"
    FROM (
      SELECT position, at FROM history WHERE position > ${from} AND position <= ${settled}
      ORDER BY position LIMIT ${MOST_ENTRIES}
    ) AS next HAVING count(*) > 0`;
  if (!range) return false;

  const [number, position] = [(before?.number ?? 0) + 1, Number(range.position)];
  const seals = await newSeals(transaction, number, from, position);
  const moves = JSON.stringify(addMoves(before, await countMoves(transaction, from, position)));
  const checkpoint = signCheckpoint(context.signer, {
    installation: context.installationId,
    number,
    at: Math.floor(context.now()),
    previous: before ? checkpointHash(checkpointSchema.parse(JSON.parse(before.document))) : "",
    position,
    seals: seals.length,
    root: treeOf(leavesOf(seals)).root,
    totals: hash("sha256", moves),
  });
  await transaction.$executeRaw`
    INSERT INTO seals (stream, after, last, hash, marks, checkpoint)
    SELECT stream, after, last, hash, marks, checkpoint FROM json_populate_recordset(NULL::seals, ${JSON.stringify(seals)}::json)`;
  await trackOpenOrders(transaction, number, from, position);
  const data = { ...range, number, at: new Date(checkpoint.at), document: JSON.stringify(checkpoint), moves };
  await transaction.checkpoint.create({ data });
  return true;
}

async function latestCheckpoint({ prisma }: Database): Promise<Checkpoint | null> {
  const row = await prisma.checkpoint.findFirst({ orderBy: { number: "desc" } });
  return row && checkpointSchema.parse(JSON.parse(row.document));
}

/** Two index look-ups, which wait for no writer. */
export async function hasEnoughToSeal({ pool }: Database): Promise<boolean> {
  const { rowCount } = await pool.query(
    `SELECT WHERE (SELECT max(position) FROM history)
      - coalesce((SELECT position FROM checkpoints ORDER BY number DESC LIMIT 1), 0) >= ${ENOUGH_ENTRIES}`,
  );
  return rowCount === 1;
}

/** Signs all that was committed before the call, but for a remainder under `fewest`. It reads only what is new. */
export async function sealHistory(
  context: SigningContext,
  signal?: AbortSignal,
  fewest = 1,
): Promise<Checkpoint | null> {
  const { db } = context;
  const settled = await settledPosition(db);
  while (await db.prisma.$transaction((transaction) => sealNext(context, transaction, settled, fewest)))
    signal?.throwIfAborted();
  return latestCheckpoint(db);
}
