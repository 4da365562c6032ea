import type { Feature } from "../feature";
import { scorecardJobs } from "./counting";
import { overview, pulse } from "./views";

/** The first page, and the counts in the navigation. */
export const overviewFeature = {
  views: { pulse, overview },
  jobs: scorecardJobs,
} satisfies Feature;
