import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { StateBadge } from "@/components/orders/state-badge";
import { Badge } from "@/components/ui/badge";
import { TONES } from "@/components/ui/tone";
import type { HistoryLine } from "@/lib/features/orders/history";
import type { State } from "@/lib/orders/states";
import { entryWords } from "./entry-words";

/** An order returns to Confirmed after a refused request too. Under 0.1.0, only the entry's text showed that. */
function refusalIn({ facts, from, to, text }: HistoryLine): string | null {
  const wasRefused = (action: string, state: State): boolean =>
    facts.refused === action || (from === state && to === "confirmed" && text !== null);
  if (wasRefused("cancel", "cancelling")) return "Cancellation refused";
  return wasRefused("modify", "modifying") ? "Change refused" : null;
}

/** `brief` is for a timeline, where the row above already shows where the order came from. */
export function EntryTitle({ entry, brief }: { entry: HistoryLine; brief?: boolean }): ReactNode {
  const { kind, from, to } = entry;
  const refusal = refusalIn(entry);
  return (
    <span className="inline-flex max-w-full flex-wrap items-center gap-1.5 align-middle">
      {refusal && <Badge tone={TONES.bad}>{refusal}</Badge>}
      {refusal && brief && <span className="text-soft">back to</span>}
      {from && !brief && (
        <>
          <StateBadge state={from} />
          <ArrowRight role="img" aria-label="to" className="size-3 text-faint" />
        </>
      )}
      {to ? (
        <StateBadge state={to} />
      ) : (
        <span className="min-w-0 whitespace-normal font-medium">
          {brief && kind === "changed" ? "Changed" : entryWords(entry)}
        </span>
      )}
      {kind === "override" && <Badge tone={TONES.caution}>Override</Badge>}
      {entry.facts.urgent === true && <Badge tone={TONES.bad}>Urgent</Badge>}
      {(kind === "refusal" || kind === "forbidden") && <Badge tone={TONES.bad}>Refused</Badge>}
    </span>
  );
}

export function actorOf({ actor, role }: HistoryLine): string {
  return role ? `${actor} (${role})` : actor;
}
