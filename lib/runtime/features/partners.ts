import { partnerJobs } from "../../webhooks/jobs";
import type { Feature } from "./feature";

/** Partners, their balances and webhooks. */
export const partnersFeature = {
  views: {},
  actions: {},
  jobs: ({ db, engine, secret, sandbox, log }) =>
    partnerJobs({ db, engine, secret, log, allowLocal: sandbox !== null }),
} satisfies Feature;
