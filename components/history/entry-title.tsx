import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { StateBadge } from "@/components/states/state-badge";
import { Badge } from "@/components/ui/badge";
import { sentenceCase } from "@/components/ui/format";
import { TONES } from "@/components/ui/tone";
import { formatMoney } from "@/lib/model/money";
import type { Action, Cause } from "@/lib/model/order";
import { ACTION_LABELS, CAUSE_LABELS } from "@/lib/model/wording";
import type { HistoryLine } from "@/lib/runtime/desk/history-line";

function words({ kind, facts }: HistoryLine): string {
  const action = ACTION_LABELS[facts.action as Action];
  const cause = CAUSE_LABELS[facts.cause as Cause];
  switch (kind) {
    case "action":
      return `Chose ${action}${facts.supplierReference ? ` with ${facts.supplierReference}` : ""}`;
    case "override":
    case "refusal":
      return action;
    case "case_opened":
    case "case_closed":
      return `${sentenceCase(kind)}: ${cause}`;
    case "refund":
      return `Refund of ${formatMoney({ amount: Number(facts.amount), currency: String(facts.currency) })} ${facts.status}`;
    case "reveal":
      return "Revealed the guest's details";
    default:
      return sentenceCase(kind);
  }
}

export function EntryTitle({ entry }: { entry: HistoryLine }): ReactNode {
  const { kind, from, to } = entry;
  return (
    <span className="inline-flex max-w-full flex-wrap items-center gap-1.5 align-middle">
      {from && (
        <>
          <StateBadge state={from} />
          <ArrowRight role="img" aria-label="to" className="size-3 text-faint" />
        </>
      )}
      {to ? <StateBadge state={to} /> : <span className="min-w-0 whitespace-normal font-medium">{words(entry)}</span>}
      {kind === "override" && <Badge tone={TONES.caution}>Override</Badge>}
      {kind === "refusal" && <Badge tone={TONES.bad}>Refused</Badge>}
    </span>
  );
}

export function actorOf({ actor, role }: HistoryLine): string {
  return role ? `${actor} (${role})` : actor;
}
