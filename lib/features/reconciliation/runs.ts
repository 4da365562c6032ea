import type { Logger } from "pino";
import type { Engine } from "../../engine/engine";
import { appendSystemEntry } from "../../engine/store/history";
import { newId } from "../../orders/ids";
import type { Actor } from "../../orders/roles";
import type { Database } from "../../platform/database/database";
import type { Prisma, ReconciliationRun } from "../../platform/database/generated/client";
import { addJobSql } from "../../platform/database/jobs";
import { repeat } from "../../platform/repeat";
import { FileError } from "../../platform/tables/table";
import { deliverFindings, tellVouched } from "./deliver";
import { type Comparison, match } from "./match/match";
import { raw, type Session, sql } from "./match/session";
import type { Line, Source } from "./shared";

const BEAT_MS = 500;

/** A job for finance, since the bank may have shown a statement's payment already. */
export const MATCH_BANK_TASK = "match_bank_lines";

export interface RunContext {
  db: Database;
  engine: Engine;
  log: Logger;
}

export const WORKING = ["queued", "reading", "matching", "flagging"] as const;
export type Status = (typeof WORKING)[number] | "complete" | "incomplete" | "stopped" | "failed";

interface Progress {
  status: Status;
  rowsRead: number;
}

export interface Watcher {
  onProgress?(progress: Progress): void;
  /** Stops the run, unless its result is already recorded. */
  signal?: AbortSignal;
}

export interface NewRun {
  provider: string;
  source: Source;
  upcoming?: boolean;
  actor: Actor;
  fileName?: string;
  rowsToRead?: number;
  /** For a list run that is to reach further back than usual. */
  periodFrom?: string;
}

export function createRun(
  client: Prisma.TransactionClient,
  at: number,
  { actor, ...run }: NewRun,
): Promise<ReconciliationRun> {
  const startedBy = actor.type === "system" ? "system" : actor.id;
  const data = { ...run, id: newId("run", at), startedBy, startedAt: new Date(at), status: "queued" };
  return client.reconciliationRun.create({ data });
}

export interface Reading extends Pick<Comparison, "period" | "tolerance" | "lagMs"> {
  /** Resolves when the source may be read. */
  turn?(signal: AbortSignal): Promise<void>;
  lines(signal: AbortSignal): AsyncIterable<Line[]>;
  /** Further lines, chosen by what the session's `lines` table lacks. */
  stragglers?(startedAt: Date, signal: AbortSignal): Promise<Line[]>;
  /** Asked once the lines have ended: why they are not everything. */
  gap?(): string | null;
  /** Asked then too: what else was not read, though the lines may be whole. */
  caveat?(): string | undefined;
}

/** Writes the run's progress twice a second. The same write finds out whether someone has stopped the run. */
function keepBeating(
  { db, log }: RunContext,
  id: string,
  progress: Progress,
  stop: () => void,
  watcher: Watcher,
): () => Promise<void> {
  return repeat("run's heartbeat", BEAT_MS, log, async () => {
    watcher.onProgress?.(progress);
    const { status, rowsRead } = progress;
    const beaten = await db.prisma.$executeRaw`
      UPDATE reconciliation_runs SET status = ${status}, rows_read = ${rowsRead}, beat_at = now()
      WHERE id = ${id} AND status <> 'stopped'`;
    if (beaten === 0) stop();
  });
}

async function compare(
  context: RunContext,
  session: Session,
  run: ReconciliationRun,
  reading: Reading,
  progress: Progress,
  signal: AbortSignal,
): Promise<Status> {
  const { id: runId, provider } = run;
  await reading.turn?.(signal);
  progress.status = "reading";
  const startedAt = new Date(context.engine.now());
  const onRows = (count: number): void => {
    signal.throwIfAborted();
    progress.rowsRead += count;
  };
  await session.load(reading.lines(signal), onRows);
  if (reading.stragglers) await session.load([await reading.stragglers(startedAt, signal)], onRows);
  progress.status = "matching";
  const comparison = {
    ...reading,
    runId,
    provider,
    source: run.source as Source,
    startedAt,
    gap: reading.gap?.() ?? null,
  };
  const { summary: counted, gap, vouched } = await match(session, comparison);
  const summary = { ...counted, caveat: reading.caveat?.() };
  signal.throwIfAborted();
  const kept = await session.query(sql`
    UPDATE reconciliation_runs SET status = 'flagging', summary = ${JSON.stringify(summary)}, note = ${gap},
      period_from = ${summary.period?.from ?? null}, period_to = ${summary.period?.to ?? null}
    WHERE id = ${runId} AND status <> 'stopped' RETURNING id`);
  if (kept.length === 0) return "stopped";
  if (run.source === "statement") await session.query(sql`SELECT ${raw(addJobSql(MATCH_BANK_TASK, "'{}'::json"))}`);
  await session.query(sql`COMMIT`);
  progress.status = "flagging";
  const facts = { run: runId, provider, source: run.source, rows: summary.rows, matched: summary.matched };
  await appendSystemEntry(context.db.prisma, { kind: "reconciliation_finished", actor: { type: "system" }, facts });
  await deliverFindings(context, { provider });
  await tellVouched(context, run, vouched);
  return gap ? "incomplete" : "complete";
}

/** Takes a run to its end. Its findings are committed together or not at all. It closes the session. */
export async function carryOut(
  context: RunContext,
  session: Session,
  run: ReconciliationRun,
  reading: Reading,
  watcher: Watcher,
): Promise<void> {
  const runs = context.db.prisma.reconciliationRun;
  const progress: Progress = { status: "queued", rowsRead: 0 };
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  watcher.signal?.addEventListener("abort", stop, { once: true });
  const stopBeating = keepBeating(context, run.id, progress, stop, watcher);
  const ended = await compare(context, session, run, reading, progress, stopping.signal).catch((error: Error) => error);
  watcher.signal?.removeEventListener("abort", stop);
  await session.close();
  await stopBeating();
  if (ended instanceof FileError) {
    await runs.delete({ where: { id: run.id } });
    throw ended;
  }
  // A result that is committed stands, and a scheduled job tells the orders that have not heard.
  if (ended instanceof Error && progress.status === "flagging") throw ended;
  const status = typeof ended === "string" ? ended : stopping.signal.aborted ? "stopped" : "failed";
  await runs.update({ where: { id: run.id }, data: { status, rowsRead: progress.rowsRead } });
  if (status === "failed") throw ended;
}
