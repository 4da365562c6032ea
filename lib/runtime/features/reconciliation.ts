import type { Feature } from "./feature";

/** Comparing our orders with what providers say. */
export const reconciliationFeature = {
  views: {},
  actions: {},
} satisfies Feature;
