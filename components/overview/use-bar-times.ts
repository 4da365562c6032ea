import { formatExact } from "@/components/ui/time";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { Period } from "@/lib/features/overview/shared";

const LABELLED_BARS = { "24h": 4, "7d": 4, "30d": 5 };
const hours = new Intl.DateTimeFormat("en-GB", { timeStyle: "short" });
const days = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });

interface Bar {
  at: number;
}

interface BarTimes {
  labelOf(bar: Bar, index: number): string | false;
  whenOf(bar: Bar): string;
  nameOf(bar: Bar): string | false;
}

/** Names a period's bars in the reader's zone. */
export function useBarTimes(period: Period): BarTimes {
  const hydrated = useHydrated();
  return {
    labelOf: ({ at }, index) =>
      hydrated && index % LABELLED_BARS[period] === 0 && (period === "24h" ? hours : days).format(at),
    whenOf: ({ at }) => `from ${formatExact(at)}`,
    nameOf: ({ at }) => hydrated && `${days.format(at)}, ${hours.format(at)}`,
  };
}
