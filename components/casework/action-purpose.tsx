import type { ReactNode } from "react";
import type { Action } from "@/lib/orders/actions/index";
import { ACTION_PURPOSES } from "@/lib/orders/wording";

/** Tells Void, Cancel and Resolve apart. It stands beside the button, whose name is fixed, and shows on a phone too. */
export function ActionPurpose({ action, className }: { action: Action; className: string }): ReactNode {
  const purpose = ACTION_PURPOSES[action];
  return purpose && <p className={`font-medium text-soft ${className}`}>{purpose}</p>;
}
