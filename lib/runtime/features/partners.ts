import type { Feature } from "./feature";

/** Partners, their balances and webhooks. */
export const partnersFeature = {
  views: {},
  actions: {},
} satisfies Feature;
