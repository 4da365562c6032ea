import type { ReactNode } from "react";
import { STATE_TONES } from "@/components/orders/appearance";
import { BarChart } from "@/components/ui/bar-chart";
import type { Overview } from "@/lib/features/overview/views";
import { useBarTimes } from "./use-bar-times";

const SERIES = [
  { name: "confirmed", label: "Confirmed", tone: STATE_TONES.confirmed },
  { name: "ended", label: "Failed, voided or cancelled", tone: STATE_TONES.voided },
  { name: "open", label: "Still open", tone: STATE_TONES.pending_reconciliation },
  { name: "watched", label: "Run elsewhere, and watched", tone: STATE_TONES.watched },
] as const;

export function VolumeChart({
  period,
  bars,
  hasOwn,
  hasWatched,
}: Overview["volume"] & Record<"hasOwn" | "hasWatched", boolean>): ReactNode {
  const { labelOf, whenOf } = useBarTimes(period);
  return (
    <BarChart
      noun="order"
      series={SERIES.filter(({ name }) => (name === "watched" ? hasWatched : hasOwn))}
      bars={bars}
      labelOf={labelOf}
      whenOf={whenOf}
    />
  );
}
