import type { Feature } from "../feature";
import { alertJobs } from "./alerts";
import { handOverCases, handover } from "./handover";
import { nextCase } from "./next-case";
import { ownership, snoozeCase, takeCase, wakeCase } from "./ownership";
import { pauseSupplier } from "./pauses";
import { snoozeCases, takeCases } from "./selection";
import { queue, queueExport } from "./views";

/** Open cases, their owners, incidents, pauses and alerts. */
export const queueFeature = {
  views: { queue, nextCase, ownership, handover },
  actions: { takeCase, takeCases, snoozeCase, snoozeCases, wakeCase, handOverCases, pauseSupplier },
  exports: { queue: queueExport },
  jobs: (context) =>
    context.settings.alertUrl
      ? alertJobs(context, context.settings.alertUrl, context.settings.publicUrl)
      : { tasks: {} },
} satisfies Feature;
