import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { TONES } from "@/components/ui/tone";
import type { Match } from "@/lib/features/search/order-search";
import { providerLabel } from "@/lib/orders/wording";

const LABELS: Record<Exclude<Match, "exact">, string> = {
  former_name: "Former name",
  companion: "Companion's name",
  metadata: "In metadata",
  partial: "Partial match",
};

/** Marks a row that is not the very thing that was searched for. */
export function Matched({ match, children }: { match: Match | null; children: ReactNode }): ReactNode {
  if (!match || match === "exact") return children;
  return (
    <span className="inline-flex max-w-full flex-wrap items-center gap-x-2">
      <span className="truncate">{children}</span> <Badge tone={TONES.caution}>{LABELS[match]}</Badge>
    </span>
  );
}

export function silenceText(provider: string): string {
  return `${providerLabel(provider)} did not say which payment this id belongs to`;
}

interface MatchNoticeProps {
  q: string | undefined;
  list: { rows: { match: Match | null }[]; silent: string | null };
}

/** Says so when nothing on the page is a whole match, or a provider could not be asked. */
export function MatchNotice({ q, list: { rows, silent } }: MatchNoticeProps): ReactNode {
  if (silent)
    return <Notice tone="caution">{silenceText(silent)}, so it may still be one of ours. Trying again.</Notice>;
  if (rows.length === 0 || rows.some(({ match }) => match !== "partial")) return null;
  return <Notice tone="info">What is listed matches “{q}” only in part, so it may be someone else's.</Notice>;
}
