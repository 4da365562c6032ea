import type { Jobs } from "../../engine/worker";
import type { Context } from "../context";
import type { Feature } from "../feature";
import { ledger } from "./ledger/views";

const JOBS: ((context: Context) => Jobs)[] = [];

function financeJobs(context: Context): Jobs {
  const parts = JOBS.map((jobs) => jobs(context));
  return {
    tasks: Object.assign({}, ...parts.map(({ tasks }) => tasks)),
    crontab: parts.flatMap(({ crontab = [] }) => crontab),
    loops: parts.flatMap(({ loops = [] }) => loops),
  };
}

/** The ledger, and all that ties it to payouts, the bank, suppliers and partners. */
export const financeFeature = {
  views: {
    ledger,
  },
  actions: {},
  exports: {},
  jobs: financeJobs,
} satisfies Feature;
