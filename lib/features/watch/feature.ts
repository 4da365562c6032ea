import type { Feature } from "../feature";
import { watchEventJobs } from "./events";
import { providerFileUpload } from "./file-upload";
import { importOrdersUpload, previewOrdersUpload } from "./import/uploads";
import { tellSome } from "./match";
import { checkQuestion } from "./questions";
import { startScan, stopScan } from "./scan/actions";
import { SCAN_SCHEDULE, scanTasks } from "./scan/jobs";
import { faultsExport, questionsExport, watchReport, watchScan } from "./scan/views";
import { allowRepairs, watchSetup } from "./setup";
import { decideLink, undoLink, watchSuggestions } from "./suggestions";
import { uncoverOrders } from "./uncover";

const TELL_EVERY_MS = 1000;
/** A turn ends by then, so that a process can stop. */
const TURN_MS = 900;

/** Orders that another checkout ran. */
export const watchFeature = {
  views: { watchScan, watchReport, watchSetup, watchSuggestions },
  actions: {
    previewOrdersUpload,
    importOrdersUpload,
    startScan,
    stopScan,
    checkQuestion,
    decideLink,
    undoLink,
    uncoverOrders,
    providerFileUpload,
    allowRepairs,
  },
  exports: { faults: faultsExport, questions: questionsExport },
  jobs: (context) => ({
    tasks: { ...watchEventJobs(context).tasks, ...scanTasks(context) },
    crontab: SCAN_SCHEDULE,
    loops: [
      {
        name: "listing of watched orders",
        everyMs: TELL_EVERY_MS,
        async work(): Promise<void> {
          const endAt = performance.now() + TURN_MS;
          while (performance.now() < endAt && (await tellSome(context)));
        },
      },
    ],
  }),
} satisfies Feature;
