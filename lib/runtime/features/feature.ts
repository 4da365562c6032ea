import type { Jobs } from "../../engine/worker";
import type { Entry } from "../desk/entry";
import type { Export } from "../desk/export";
import type { Runtime } from "../runtime";

/** All that one part of the product adds to the running process. */
export interface Feature {
  views: Record<string, Entry<unknown, unknown>>;
  actions: Record<string, Entry<unknown, unknown>>;
  /** Each is served as CSV at /export/NAME. */
  exports?: Record<string, Export<unknown>>;
  jobs?(runtime: Runtime): Jobs;
}
