import { FEATURES } from "../features/index";
import type { Runtime } from "../runtime";
import { type Entry, enter } from "./entry";
import { downloadOf } from "./export";
import { ACTIONS, type ActionData, VIEWS, type ViewData, type ViewName } from "./facade";
import { signIns } from "./sign-ins";

const EXPORTS = new Map(FEATURES.flatMap(({ exports = {} }) => Object.entries(exports)));

/** Next runs its own bundle in this process, so a global is what the two share. */
export function installDesk(runtime: Runtime): void {
  globalThis.onceoverDesk = {
    ...signIns(runtime),
    mode: runtime.installation.mode,
    views: Object.keys(VIEWS) as ViewName[],
    read: (name, staff, params) => enter(runtime, VIEWS[name] as Entry<unknown, ViewData<typeof name>>, staff, params),
    run: (name, staff, input) => enter(runtime, ACTIONS[name] as Entry<unknown, ActionData<typeof name>>, staff, input),
    download: async (name, staff, params) => {
      const entry = EXPORTS.get(name);
      if (!entry) return { ok: false, problem: "not_found", message: "There is no such export." };
      return enter(runtime, downloadOf(name, entry), staff, params);
    },
  };
}
