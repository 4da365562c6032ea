import { runParts } from "../wide/parts";

const PARTS = {
  "rate-limit": () => import("./rate-limit"),
  "learnt-limit": () => import("./learnt-limit"),
  "hanging-supplier": () => import("./hanging-supplier"),
  "stuck-key": () => import("./stuck-key"),
  "stuck-keys": () => import("./stuck-keys"),
  "stalled-bodies": () => import("./stalled-bodies"),
  "partner-rate": () => import("./partner-rate"),
  storage: () => import("./storage"),
};

export function run(names: string[]) {
  return runParts(PARTS, names, undefined);
}
