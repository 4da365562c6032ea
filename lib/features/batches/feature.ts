import type { Feature } from "../feature";
import { captureBooked, checkAll, checkOrders, runPlan, steerBatch } from "./actions";
import { batchJobs } from "./jobs";
import { batch, batchExport, batches, batchesExport } from "./views";

/** One action on many orders, at a pace. */
export const batchesFeature = {
  views: { batch, batches },
  actions: { checkAll, checkOrders, captureBooked, runPlan, steerBatch },
  exports: { batch: batchExport, batches: batchesExport },
  jobs: batchJobs,
} satisfies Feature;
