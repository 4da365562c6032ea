import { act } from "../desk/act";
import { escalate, note } from "../desk/notes";
import { order } from "../desk/order";
import { reveal } from "../desk/privacy";
import type { Feature } from "./feature";

/** One order's page: evidence, actions, notes and approvals. */
export const caseworkFeature = {
  views: { order },
  actions: { act, reveal, note, escalate },
} satisfies Feature;
