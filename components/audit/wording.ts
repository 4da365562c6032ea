import { formatDay } from "@/components/ui/format";
import type { Control } from "@/lib/features/audit/controls";
import type { Holdings } from "@/lib/features/privacy/erasure";
import type { Holdback } from "@/lib/orders/decision/erasure";

export function dayOf(at: number): string {
  return new Date(at).toISOString().slice(0, 10);
}

export const CONTROL_LABELS: Readonly<Record<Control, string>> = {
  overrides: "Overrides",
  refusals: "Refusals",
  approvals: "Approvals",
  reveals: "Guests unmasked",
  settings: "Roles and settings",
  data: "Exports and erasures",
};

export const HOLDING_LABELS: Readonly<Record<keyof Holdings, string>> = {
  orders: "Orders, with their metadata",
  keys: "Stored requests and responses",
  attempts: "Repeated and refused requests",
  calls: "Provider requests and answers",
  texts: "Notes and reasons",
  approvals: "Approval requests",
  findings: "Reasons on statement rows",
};

export function holdbackText(holdback: Holdback): string {
  if (holdback.why === "stay") return `The stay is not over until ${formatDay(dayOf(holdback.until))}`;
  return {
    open_case: "It has an open case",
    unfinished: "It is not finished",
    watched: "A provider may still have news of it",
  }[holdback.why];
}
