import { formatDay } from "@/components/ui/format";
import type { ToneName } from "@/components/ui/tone";
import type { Run } from "@/lib/features/reconciliation/queries";
import {
  type Basis,
  type FindingState,
  KINDS,
  type Outcome,
  type Period,
  type Source,
} from "@/lib/features/reconciliation/shared";
import type { Field } from "@/lib/features/reconciliation/statement/mapping";
import { providerLabel } from "@/lib/orders/wording";

const OUTCOME_LABELS: Readonly<Record<Outcome, string>> = {
  duplicate_booking: "Booked or billed twice",
  missing_at_supplier: "Missing at the supplier",
  status_differs: "Status differs",
  amount_differs: "Amount differs",
  dates_differ: "Dates differ",
  unknown_to_us: "No order",
  made_elsewhere: "Made elsewhere",
  in_flight: "Under way",
  near_edge: "Not expected here",
  changed_since: "Changed since",
  fee_unknown: "Fee not known",
  ended: "Nothing owed",
  watched: "Watched order",
  linked: "Linked",
};

const PAYMENT_LABELS: Partial<Record<Outcome, string>> = {
  duplicate_booking: "Paid twice",
  missing_at_supplier: "Missing at the provider",
};

export function outcomeLabel(outcome: Outcome, source: Source): string {
  return (source === "payments" && PAYMENT_LABELS[outcome]) || OUTCOME_LABELS[outcome];
}

export const FINDING_STATES: Readonly<Record<FindingState, [label: string, tone: ToneName]>> = {
  open: ["Open", "caution"],
  accepted: ["Accepted", "good"],
  disputed: ["Queried", "info"],
  linked: ["Linked", "good"],
  cleared: ["No longer seen", "neutral"],
  settled: ["Settled on the order", "good"],
};

export const RUN_STATES: Readonly<Record<Run["status"], [label: string, tone: ToneName]>> = {
  queued: ["Waiting", "info"],
  reading: ["Reading", "info"],
  matching: ["Matching", "info"],
  flagging: ["Opening cases", "info"],
  complete: ["Complete", "neutral"],
  incomplete: ["Incomplete", "caution"],
  stopped: ["Stopped", "neutral"],
  failed: ["Failed", "bad"],
};

export const BASIS_LABELS: Readonly<Record<Basis, string>> = {
  booked: "Booking date",
  checkIn: "Check-in",
  checkOut: "Check-out",
};

export function sourceLabel({ provider, source, upcoming }: Pick<Run, "provider" | "source" | "upcoming">): string {
  if (upcoming) return `${providerLabel(provider)} upcoming stays`;
  return `${providerLabel(provider)} ${source === "bookings" ? "booking list" : source}`;
}

export function periodText({ from, to }: Period): string {
  return from === to ? formatDay(from) : `${formatDay(from)} to ${formatDay(to)}`;
}

/** Rows made elsewhere are listed, but are nobody's fault. */
export function countFindings(outcomes: Partial<Record<Outcome, number>>): number {
  return KINDS.reduce((sum, kind) => sum + (kind === "made_elsewhere" ? 0 : (outcomes[kind] ?? 0)), 0);
}

export const COLUMN_LABELS: Readonly<Record<Field, string>> = {
  reference: "Our reference",
  supplierReference: "Supplier's reference",
  amount: "Amount",
  currency: "Currency",
  status: "Status",
  ...BASIS_LABELS,
  type: "Charge or credit",
  credit: "Credit amount",
};
