import { auditJobs } from "../../audit/runs";
import { asOf, asOfExport } from "../desk/as-of";
import { audit, controls } from "../desk/audit";
import { officeOf } from "../desk/audit-runs";
import { checkpoints, downloadCheckpoint, verifyAll } from "../desk/checkpoints";
import { eraseGuest, erasure, receipt } from "../desk/erasure";
import { downloadPack, drawPack, pack, packs } from "../desk/packs";
import { retention, setRetention } from "../desk/retention";
import type { Feature } from "./feature";

/** History, checkpoints, packs and erasure. */
export const auditFeature = {
  views: { audit, controls, asOf, checkpoints, packs, pack, erasure, receipt, retention },
  actions: { verifyAll, downloadCheckpoint, drawPack, downloadPack, eraseGuest, setRetention },
  exports: { states: asOfExport },
  jobs: (runtime) => auditJobs(officeOf(runtime)),
} satisfies Feature;
