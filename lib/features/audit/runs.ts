import type { Logger } from "pino";
import { z } from "zod";
import type { Engine } from "../../engine/engine";
import { appendSystemEntry } from "../../engine/store/history";
import type { Jobs } from "../../engine/worker";
import { newId } from "../../orders/ids";
import type { Staff } from "../../orders/roles";
import type { AuditRun, Prisma } from "../../platform/database/generated/client";
import { addJob } from "../../platform/database/jobs";
import { purgeExpired, type Receipt, runErasure } from "../privacy/index";
import { keepCheckpoint, keptCheckpoints } from "./checkpoint";
import { type Draw, drawSample, type Sample } from "./pack/sample";
import { ENOUGH_ENTRIES, hasEnoughToSeal, type SigningContext, sealHistory } from "./sealing";
import { type Report, verifyHistory } from "./verify";

/** Work that takes as long as there are orders. Each run is a row that a job carries out and a page watches. */

const RUN_TASK = "audit_run";
const CHECK_VOLUME_EVERY_MS = 1000;

export interface AuditContext extends SigningContext {
  engine: Engine;
  log: Logger;
  /** Where the latest checkpoint is kept, outside the database. */
  folder: string;
}

interface RunKinds {
  pack: { input: Draw; result: Sample };
  verification: { input: object; result: Report };
  erasure: { input: { orderIds: string[]; actor: Staff }; result: Receipt };
}

export type RunKind = keyof RunKinds;

export interface AuditJob<Kind extends RunKind> extends Omit<AuditRun, "input" | "result" | "status"> {
  status: "running" | "waiting" | "done" | "failed";
  input: RunKinds[Kind]["input"];
  result: RunKinds[Kind]["result"] | null;
}

type Progress = (percent: number) => Promise<void>;
type Performed<Kind extends RunKind> = Promise<Pick<AuditJob<Kind>, "status" | "result">>;
type Performer<Kind extends RunKind> = (
  context: AuditContext,
  run: AuditJob<Kind>,
  onProgress: Progress,
) => Performed<Kind>;

const PERFORMERS: { [Kind in RunKind]: Performer<Kind> } = {
  async pack(context, { input }, onProgress): Performed<"pack"> {
    // This also waits for orders from before the cut-off whose commit is in flight.
    await sealHistory(context);
    return { status: "done", result: await drawSample(context.db, input, onProgress) };
  },
  async verification({ db, signer, folder }, _run, onProgress): Performed<"verification"> {
    const held = await keptCheckpoints(folder);
    const { publicKey } = signer;
    const result = await verifyHistory({ db, publicKey, held, onProgress: (_, percent) => onProgress(percent) });
    return { status: "done", result };
  },
  async erasure({ db, engine }, { id, input: { orderIds, actor }, result: receipt }, onProgress): Performed<"erasure"> {
    const entry = { actor, facts: { erasure: id } };
    const result = await runErasure(db, engine, { orderIds, entry, receipt }, onProgress);
    return { status: result.erased.length === orderIds.length ? "done" : "waiting", result };
  },
};

const STARTED = { pack: "sample_drawn", verification: "verification_started", erasure: "erasure_approved" };

export async function startRun<Kind extends RunKind>(
  transaction: Prisma.TransactionClient,
  actor: Staff,
  kind: Kind,
  input: RunKinds[Kind]["input"],
): Promise<{ id: string }> {
  const id = newId("aud");
  const data = { id, kind, startedBy: actor.id, startedAt: new Date(), status: "running", input: input as object };
  await transaction.auditRun.create({ data });
  await appendSystemEntry(transaction, { kind: STARTED[kind], actor, facts: { [kind]: id } });
  await addJob(transaction, RUN_TASK, { id });
  return { id };
}

/** A run that fails is tried again by the job runner, and says so meanwhile. */
export async function performRun(context: AuditContext, id: string, signal?: AbortSignal): Promise<void> {
  const { auditRun } = context.db.prisma;
  const where = { id };
  const run = await auditRun.findUniqueOrThrow({ where });
  if (run.status === "done") return;
  let shown = 0;
  const onProgress: Progress = async (percent) => {
    signal?.throwIfAborted();
    if (percent === shown) return;
    shown = percent;
    await auditRun.update({ where, data: { percent, status: "running" } });
  };
  try {
    const { status, result } = await PERFORMERS[run.kind as RunKind](context, run as never, onProgress);
    await auditRun.update({ where, data: { status, result: result as object, percent: 100 } });
  } catch (error) {
    await auditRun.update({ where, data: { status: "failed" } });
    throw error;
  }
}

export async function makeCheckpoint(context: AuditContext, signal?: AbortSignal, fewest?: number): Promise<void> {
  const { db, folder, log } = context;
  const checkpoint = await sealHistory(context, signal, fewest);
  if (checkpoint && !(await keepCheckpoint(db, folder, checkpoint)))
    log.error({ folder }, "The database has lost a checkpoint that was kept. AuditJob: onceover audit verify");
}

/** Of several workers that find enough, the first signs it and the others leave the remainder. */
async function makeCheckpointByVolume(context: AuditContext): Promise<void> {
  if (await hasEnoughToSeal(context.db)) await makeCheckpoint(context, undefined, ENOUGH_ENTRIES);
}

async function resumeErasures(context: AuditContext): Promise<void> {
  const { prisma } = context.db;
  const waiting = await prisma.auditRun.findMany({
    where: { kind: "erasure", status: "waiting" },
    select: { id: true },
  });
  for (const { id } of waiting) await addJob(prisma, RUN_TASK, { id });
}

export function auditJobs(context: AuditContext): Jobs {
  return {
    tasks: {
      [RUN_TASK]: (payload, { abortSignal }) =>
        performRun(context, z.object({ id: z.string() }).parse(payload).id, abortSignal),
      make_checkpoint: (_, { abortSignal }) => makeCheckpoint(context, abortSignal),
      resume_erasures: () => resumeErasures(context),
      purge_expired: async (_, { abortSignal }) => void (await purgeExpired(context.db, context.now(), abortSignal)),
    },
    crontab: [
      "*/10 * * * * make_checkpoint ?max=1",
      "23 * * * * resume_erasures ?max=1",
      "41 3 * * * purge_expired ?max=3&fill=1d&jobKey=purge_expired",
    ],
    loops: [
      { name: "signing of checkpoints", everyMs: CHECK_VOLUME_EVERY_MS, work: () => makeCheckpointByVolume(context) },
    ],
  };
}
