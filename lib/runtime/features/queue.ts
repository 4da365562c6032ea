import { ownership, snoozeCase, takeCase, wakeCase } from "../desk/ownership";
import { queue } from "../desk/queue";
import type { Feature } from "./feature";

/** The queue, incidents, batches and alerts. */
export const queueFeature = {
  views: { queue, ownership },
  actions: { takeCase, snoozeCase, wakeCase },
} satisfies Feature;
