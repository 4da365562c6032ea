import type { Jobs } from "../../engine/worker";
import type { Context } from "../context";
import type { Feature } from "../feature";
import { mapAccount } from "./ledger/account-map";
import { ledgerJobs } from "./ledger/catch-up";
import { journalsExport, movementsExport } from "./ledger/exports";
import { accountMap, ledger, ledgerRows, orderPostings } from "./ledger/views";

const JOBS: ((context: Context) => Jobs)[] = [ledgerJobs];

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
    ledgerRows,
    accountMap,
    orderPostings,
  },
  actions: {
    mapAccount,
  },
  exports: {
    journals: journalsExport,
    movements: movementsExport,
  },
  jobs: financeJobs,
} satisfies Feature;
