import { audit } from "../desk/audit";
import type { Feature } from "./feature";

/** History, checkpoints, packs and erasure. */
export const auditFeature = {
  views: { audit },
  actions: {},
} satisfies Feature;
