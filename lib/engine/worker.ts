import { EventEmitter } from "node:events";
import { Logger as JobLogger, makeWorkerUtils, run, type TaskList, type WorkerEvents } from "graphile-worker";
import type { Logger } from "pino";
import { z } from "zod";
import { pause, repeat, waitAtMost } from "../platform/repeat";
import type { Runner } from "./runner";
import { noteScheduleRan, openSchedule } from "./schedule";
import { foldTallies } from "./store/tallies";
import { TIDY_EVERY_MS, tidyUnderWay } from "./store/under-way";
import { ADVANCE_TASK, createSweep, SWEEP_EVERY_MS, type SweepOptions } from "./sweep";

/** Background work that a feature adds, with graphile-worker's crontab lines for what is scheduled. */
export interface Jobs {
  tasks: TaskList;
  crontab?: string[];
  /** For what cannot wait a minute. Every worker runs each of these. */
  loops?: { name: string; everyMs: number; work(): Promise<void> }[];
}

const CONCURRENCY = 24;

/** A job lets go of a slow order after this, so a hanging provider never blocks the queue. */
const HOLD_SLOT_MS = 250;

const RESTART_AFTER_MS = 1000;
const CHECK_CLOCK_EVERY_MS = 100;

interface WorkerOptions extends SweepOptions {
  runner: Runner;
  log: Logger;
  jobs: Jobs[];
  /** Whether this worker queues what the crontab lines name. It runs what another has queued either way. */
  schedule: boolean;
}

function engineJobs({ db, runner }: WorkerOptions): Jobs {
  /** The providers at which the latest run outlasted its slot. Their orders hold none, so they delay no other's. */
  const slow = new Set<string>();
  return {
    tasks: {
      async [ADVANCE_TASK](payload): Promise<void> {
        const advanced = await runner.advance(z.object({ id: z.string() }).parse(payload).id);
        const provider = advanced?.order.progress.pendingCall?.provider;
        if (!provider) return;
        const parked = advanced.parked.then(() => true);
        const held = waitAtMost(HOLD_SLOT_MS, parked).then((inTime) => slow[inTime ? "delete" : "add"](provider));
        if (!slow.has(provider)) await held;
      },
      fold_tallies: () => foldTallies(db),
      note_schedule: () => noteScheduleRan(db),
    },
    crontab: ["* * * * * fold_tallies ?max=1", "* * * * * note_schedule ?max=1"],
    loops: [{ name: "vacuum of orders under way", everyMs: TIDY_EVERY_MS, work: () => tidyUnderWay(db) }],
  };
}

/** Runs jobs and the sweep until the returned function is called. */
export async function startWorker(options: WorkerOptions): Promise<() => Promise<void>> {
  const { db, lease, log } = options;
  const all = [engineJobs(options), ...options.jobs];
  const logger = new JobLogger(
    () => (level, message) => log[level === "error" ? "warn" : "debug"](message.split("\n")[0]),
  );
  const shared = { pgPool: db.pool, logger };
  const utils = await makeWorkerUtils(shared);
  const stopping = new AbortController();

  async function startRunner(): Promise<{ ended: Promise<void> }> {
    const lost = lease.workerPool;
    if (lost) await utils.forceUnlockWorkers([lost]);
    lease.workerPool = null;
    // Jobs sign requests and date their work by the machine's clock.
    const isClockSteady = lease.clock.watch();
    if (!isClockSteady()) return { ended: Promise.resolve() };
    const events: WorkerEvents = new EventEmitter();
    const crontab = all.flatMap(({ crontab }) => crontab ?? []);
    // graphile-worker's own line quotes the error, and the log drops whatever is quoted.
    events.on("job:error", ({ job, error }) => log.warn({ task: job.task_identifier, err: error }, "a job failed"));
    events.once("pool:create", ({ workerPool }) => {
      lease.workerPool = workerPool.id;
    });
    const runner = await run({
      ...shared,
      events,
      concurrency: CONCURRENCY,
      noHandleSignals: true,
      taskList: Object.assign({}, ...all.map(({ tasks }) => tasks)),
      parsedCronItems: options.schedule ? await openSchedule(db, crontab, isClockSteady) : [],
      preset: { worker: { localQueue: { size: CONCURRENCY }, completeJobBatchDelay: 0, failJobBatchDelay: 0 } },
    });
    const stop = (): void => void runner.stop().catch(() => {});
    events.once("worker:fatalError", stop);
    stopping.signal.addEventListener("abort", stop);
    if (stopping.signal.aborted) stop();
    const stopWatching = repeat("clock's check", CHECK_CLOCK_EVERY_MS, log, async () => {
      if (!isClockSteady()) stop();
    });
    return {
      ended: runner.promise.finally(() => {
        stopping.signal.removeEventListener("abort", stop);
        return stopWatching();
      }),
    };
  }

  // graphile-worker stops by itself when it cannot record a result, as happens when the database goes away.
  async function supervise(first: Promise<void>): Promise<void> {
    await first.catch(() => {});
    for (
      await pause(RESTART_AFTER_MS, stopping.signal);
      !stopping.signal.aborted;
      await pause(RESTART_AFTER_MS, stopping.signal)
    ) {
      await startRunner()
        .then(({ ended }) => ended)
        .catch((error: Error) => log.warn({ reason: error.message }, "the job runner will be restarted"));
    }
  }

  const supervised = supervise((await startRunner()).ended);
  await lease.renew();
  const stopSweep = repeat("sweep", SWEEP_EVERY_MS, log, createSweep(options, utils));
  const loops = all.flatMap(({ loops = [] }) =>
    loops.map(({ name, everyMs, work }) =>
      repeat(name, everyMs, log, async () => (lease.clock.problem ? undefined : work())),
    ),
  );
  return async () => {
    stopping.abort();
    await Promise.all([stopSweep(), ...loops.map((stop) => stop()), supervised]);
    await utils.release();
  };
}
