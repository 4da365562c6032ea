import { queue } from "../desk/queue";
import type { Feature } from "./feature";

/** The queue, incidents, batches and alerts. */
export const queueFeature = {
  views: { queue },
  actions: {},
} satisfies Feature;
