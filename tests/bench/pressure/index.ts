import { runParts } from "../wide/parts";

const PARTS = {
  "stuck-key": () => import("./stuck-key"),
  "stuck-keys": () => import("./stuck-keys"),
  "stalled-bodies": () => import("./stalled-bodies"),
  "partner-rate": () => import("./partner-rate"),
  storage: () => import("./storage"),
};

export function run(names: string[]) {
  return runParts(PARTS, names, undefined);
}
