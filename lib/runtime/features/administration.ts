import type { Feature } from "./feature";

/** Users, API keys and settings. */
export const administrationFeature = {
  views: {},
  actions: {},
} satisfies Feature;
