import { formatCount, plural } from "@/components/ui/format";
import { BATCH_RATES, DEFAULT_BATCH_RATE, ITEM_STATUS_LABELS } from "@/lib/features/batches/shared";
import type { ViewData } from "@/lib/server/desk";

export type BatchSummary = ViewData<"batches">["rows"][number];

export function paceText(perSecond: number): string {
  return `Up to ${plural(perSecond, "order")} a second`;
}

export const RATE_OPTIONS = BATCH_RATES.map((rate): [string, string] => [String(rate), paceText(rate)]);

export function rateOf(option: string): (typeof BATCH_RATES)[number] {
  return BATCH_RATES.find((rate) => String(rate) === option) ?? DEFAULT_BATCH_RATE;
}

const ENDINGS = ["done", "open", "approval", "skipped", "left"] as const;

export function batchPath({ id }: { id: string }): string {
  return `/queue/batches/${id}`;
}

export function ordersToGo({ counts: { waiting = 0, started = 0 } }: BatchSummary): number {
  return waiting + started;
}

export function batchProgress(batch: BatchSummary): string {
  const { phase, stopped, orders, counts } = batch;
  const toGo = `${formatCount(ordersToGo(batch))} of ${plural(orders, "order")} to go.`;
  if (phase === "preview") return `Checked ${plural(orders, "order")}. The plan is ready to run.`;
  if (phase !== "done") return `${stopped ? "Stopped" : phase === "checking" ? "Checking" : "Running"}. ${toGo}`;
  const results = ENDINGS.flatMap((status) =>
    counts[status] ? `${formatCount(counts[status])} ${ITEM_STATUS_LABELS[status].toLowerCase()}` : [],
  );
  return `Finished. ${results.join("; ")}.`;
}
