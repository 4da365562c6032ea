import type { OldAndNew } from "@/components/ui/changes";
import { formatDay } from "@/components/ui/format";
import type { HistoryLine } from "@/lib/features/orders/history";
import { PARTICULARS, PERSONAL_CHANGE } from "@/lib/orders/decision/particulars";
import { providerLabel } from "@/lib/orders/wording";

const FORMATS: Record<string, (value: string) => string> = {
  checkIn: formatDay,
  checkOut: formatDay,
  supplier: providerLabel,
};

/** Of a `changed` entry, those that name nobody. */
export function changedFacts({ facts }: HistoryLine): OldAndNew[] {
  return Object.entries(PARTICULARS).flatMap(([name, { label, was }]) => {
    const shown = (value: unknown): string => (value ? (FORMATS[name] ?? String)(String(value)) : "");
    return was in facts ? { what: label, was: shown(facts[was]), now: shown(facts[name]) } : [];
  });
}

/** A line that a mask has hidden whole is left out. */
export function changesIn(entry: HistoryLine): OldAndNew[] {
  const personal = (entry.text ?? "").split("\n").flatMap((line) => {
    const [, what, was = "", now = ""] = PERSONAL_CHANGE.exec(line) ?? [];
    return what ? { what, was, now } : [];
  });
  return [...changedFacts(entry), ...personal];
}
