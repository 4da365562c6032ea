import type { Jobs } from "../../engine/worker";
import type { Entry } from "../desk/entry";
import type { Runtime } from "../runtime";

/** All that one part of the product adds to the running process. */
export interface Feature {
  views: Record<string, Entry<unknown, unknown>>;
  actions: Record<string, Entry<unknown, unknown>>;
  jobs?(runtime: Runtime): Jobs;
}
