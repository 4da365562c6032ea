import { reconciliationJobs } from "../../reconciliation/schedule";
import { compareNow, linkFinding, settleFindings, signOffRun, stopComparing } from "../desk/findings";
import {
  disputesExport,
  findingsExport,
  linkSuggestions,
  orderFindings,
  reconciliation,
  reconciliationRun,
  runsExport,
} from "../desk/reconciliation";
import { importUpload, previewUpload, sampleStatementExport } from "../desk/statements";
import type { Feature } from "./feature";

/** Comparing our orders with what providers say. */
export const reconciliationFeature = {
  views: { reconciliation, reconciliationRun, orderFindings, linkSuggestions },
  actions: { previewUpload, importUpload, compareNow, stopComparing, settleFindings, linkFinding, signOffRun },
  exports: {
    runs: runsExport,
    findings: findingsExport,
    disputes: disputesExport,
    "sample-statement": sampleStatementExport,
  },
  jobs: reconciliationJobs,
} satisfies Feature;
