import type { Feature } from "../feature";
import { closeRestore, compareAfterRestore } from "./actions";
import { followUpRestores } from "./follow-up";
import { lostExport, restore, restores } from "./views";

const FOLLOW_UP_EVERY_MS = 2000;

/** What follows when the database may have lost writes. The heartbeat notices that. */
export const restoresFeature = {
  views: { restores, restore },
  actions: { closeRestore, compareAfterRestore },
  exports: { lost: lostExport },
  jobs: (context) => ({
    tasks: {},
    loops: [{ name: "follow-up of restores", everyMs: FOLLOW_UP_EVERY_MS, work: () => followUpRestores(context) }],
  }),
} satisfies Feature;
