import { type ReactNode, useState } from "react";
import { decidePayoutFindings } from "@/app/(desk)/finance/payouts/actions";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ReasonField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { formatCount, formatDay, formatSums, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { TONES } from "@/components/ui/tone";
import { useHydrated } from "@/components/ui/use-hydrated";
import { FINDINGS, payoutPath } from "@/lib/features/finance/payouts/shared";
import type { Findings, ShownFinding } from "@/lib/features/finance/payouts/views";
import { formatMoney, type Money } from "@/lib/orders/money";
import { totalsOf } from "@/lib/orders/watch/sums";

const DECISIONS = {
  accepted: {
    name: "Accept",
    effect:
      "Takes the provider's or the bank's figure, and posts the difference to write-offs. If evidence settles it later, that is reversed.",
  },
  explained: {
    name: "Explain",
    effect: "Records why, and posts nothing. Any difference stays at the provider, or in transit.",
  },
  open: { name: "Reopen", effect: "Opens it again, and reverses anything that was written off." },
};

interface Choice {
  status: keyof typeof DECISIONS;
  findings: ShownFinding[];
}

function effectOf(totals: Money[]): string {
  const [losses, gains] = [totals.filter(({ amount }) => amount < 0), totals.filter(({ amount }) => amount >= 0)];
  const lost =
    losses.length > 0 && `write off ${formatSums(losses.map((loss) => ({ ...loss, amount: -loss.amount })))}`;
  return [lost, gains.length > 0 && `take in ${formatSums(gains)}`].filter(Boolean).join(" and ");
}

function Decide({ status, findings, onClose }: Choice & { onClose(): void }): ReactNode {
  const { name, effect } = DECISIONS[status];
  const title = `${name} ${findings.length > 1 ? plural(findings.length, "finding") : "this finding"}`;
  const sumOf = (some: ShownFinding[]): string => effectOf(totalsOf(some.map(({ amount }) => amount)));
  const [asked, posted] = [
    findings.filter(({ acceptance }) => acceptance === "ask"),
    findings.filter(({ acceptance }) => acceptance !== "ask"),
  ];
  const accept = posted.length > 0 ? `Accept and ${sumOf(posted)}` : `Ask to ${sumOf(asked)}`;
  return (
    <FormDialog
      title={title}
      draft={`${findings[0]?.id} ${findings.length} ${status}`}
      action={decidePayoutFindings}
      fields={["reason"]}
      input={{ status, findings: findings.map(({ id, amount }) => ({ id, amount: amount.amount })) }}
      submit={status === "accepted" ? accept : title}
      onClose={onClose}
    >
      {({ bind }) => (
        <>
          {findings.length === 1 && <p>{findings[0]?.detail}</p>}
          <p className="text-soft">{effect}</p>
          {status === "accepted" && asked.length > 0 && (
            <Notice tone="caution">
              {plural(asked.length, "finding is", "findings are")} over the approval threshold, so someone else must
              accept too before it is posted.
            </Notice>
          )}
          <ReasonField {...bind("reason")} />
        </>
      )}
    </FormDialog>
  );
}

function Buttons({
  findings,
  suffix,
  onChoose,
}: {
  findings: ShownFinding[];
  suffix?: string;
  onChoose(choice: Choice): void;
}): ReactNode {
  const hydrated = useHydrated();
  const isOpen = findings.every(({ status }) => status === "open");
  const mayAccept = findings.every(({ kind, acceptance }) => FINDINGS[kind].mayAccept && acceptance !== "wait");
  const offered: Choice["status"][] = isOpen ? (mayAccept ? ["accepted", "explained"] : ["explained"]) : ["open"];
  return (
    <div className="flex gap-2">
      {offered.map((status) => (
        <Button key={status} disabled={!hydrated} onClick={() => onChoose({ status, findings })}>
          {DECISIONS[status].name} {suffix}
        </Button>
      ))}
    </div>
  );
}

function Finding({ finding, children }: { finding: ShownFinding; children: ReactNode }): ReactNode {
  const { kind, status, amount, detail, orderId, payoutId, paymentId, reason, decidedBy, at } = finding;
  return (
    <li className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2 border-t px-4 py-3 first:border-t-0">
      <div className="grid min-w-0 flex-1 basis-80 gap-1">
        <p className="flex flex-wrap items-center gap-2">
          <Badge tone={TONES[status === "open" ? "caution" : "neutral"]}>{FINDINGS[kind].label}</Badge>
          <span className="font-medium tabular-nums">{formatMoney(amount)}</span>
          <span className="text-faint text-xs">{formatDay(new Date(at).toISOString().slice(0, 10))}</span>
        </p>
        <p className="wrap-anywhere">{detail}</p>
        <p className="wrap-anywhere flex flex-wrap gap-x-3 text-soft text-xs">
          {orderId && (
            <Link href={`/orders/${orderId}`} className="link">
              The order
            </Link>
          )}
          {payoutId && (
            <Link href={payoutPath({ id: payoutId })} className="link">
              The payout
            </Link>
          )}
          <span className="font-mono">{paymentId}</span>
          {status === "open" && decidedBy && `${decidedBy} asks a second person to accept it: ${reason}`}
          {status === "closed" && "Closed by evidence."}
          {(status === "accepted" || status === "explained") && `${decidedBy ?? "Someone"} ${status} it: ${reason}`}
        </p>
      </div>
      {children}
    </li>
  );
}

export function FindingList({ rows, count, mayDecide }: Findings): ReactNode {
  const [choice, setChoice] = useState<Choice | null>(null);
  const open = rows.filter(({ status }) => status === "open");
  const areAlike = mayDecide && open.length > 1 && open.every(({ kind }) => kind === open[0]?.kind);
  return (
    <>
      <ul aria-label="Findings">
        {rows.map((finding) => (
          <Finding key={finding.id} finding={finding}>
            {mayDecide && finding.status !== "closed" && <Buttons findings={[finding]} onChoose={setChoice} />}
          </Finding>
        ))}
      </ul>
      {(areAlike || count > rows.length) && (
        <div className="flex flex-wrap items-center justify-between gap-2 border-t px-4 py-2.5 text-soft">
          <p>
            Showing {formatCount(rows.length)} of {formatCount(count)}.
          </p>
          {areAlike && <Buttons findings={open} suffix={`these ${open.length}`} onChoose={setChoice} />}
        </div>
      )}
      {choice && <Decide {...choice} onClose={() => setChoice(null)} />}
    </>
  );
}
