import { alertJobs } from "../../cases/alerts";
import { batchJobs } from "../../cases/batch-runner";
import type { Jobs } from "../../engine/worker";
import {
  batch,
  batchExport,
  batches,
  batchesExport,
  captureBooked,
  checkAll,
  pauseSupplier,
  runPlan,
  steerBatch,
} from "../desk/batches";
import { handOverCases, handover } from "../desk/handover";
import { ownership, snoozeCase, takeCase, wakeCase } from "../desk/ownership";
import { queue, queueExport } from "../desk/queue";
import type { Feature } from "./feature";

/** The queue, incidents, batches and alerts. */
export const queueFeature = {
  views: { queue, ownership, batch, batches, handover },
  actions: {
    takeCase,
    snoozeCase,
    wakeCase,
    handOverCases,
    checkAll,
    captureBooked,
    runPlan,
    steerBatch,
    pauseSupplier,
  },
  exports: { queue: queueExport, batch: batchExport, batches: batchesExport },
  jobs(runtime): Jobs {
    const { alertUrl, publicUrl } = runtime.settings;
    const alerts = alertUrl ? alertJobs(runtime, alertUrl, publicUrl) : null;
    return { ...alerts, tasks: { ...batchJobs(runtime).tasks, ...alerts?.tasks } };
  },
} satisfies Feature;
