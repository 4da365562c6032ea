import { BedDouble, CreditCard, Eye, Flag, GitCommitVertical, Info, UserRound } from "lucide-react";
import type { ReactNode } from "react";
import { changesIn } from "@/components/audit/entry-changes";
import { actorOf, EntryTitle } from "@/components/audit/entry-title";
import { factText } from "@/components/audit/entry-words";
import { Badge } from "@/components/ui/badge";
import { Changes } from "@/components/ui/changes";
import { CodeBlock } from "@/components/ui/code-block";
import { Identifier } from "@/components/ui/copy";
import { camelWords, formatCount, formatDuration, sentenceCase } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { useOwnZone } from "@/components/ui/list/use-zone";
import { Facts, Panel } from "@/components/ui/page";
import { formatExact, useNow } from "@/components/ui/time";
import { TONES, type ToneName } from "@/components/ui/tone";
import type { HistoryLine } from "@/lib/features/orders/history";
import type { CallLine, Timeline as TimelineData } from "@/lib/features/orders/timeline";
import { isPaymentStep } from "@/lib/orders/knowledge";
import { isResting } from "@/lib/orders/states";
import { providerLabel, STEP_LABELS } from "@/lib/orders/wording";
import { TimelineItem } from "./timeline-item";

/** A success goes unmarked, so that the eye lands on what went wrong. */
const MARKS: Partial<Record<CallLine["outcome"], [ToneName, string]>> = {
  refused: ["bad", "Refused"],
  unknown: ["caution", "Outcome unknown"],
  unsent: ["neutral", "Not sent"],
  in_flight: ["info", "Waiting for an answer"],
};
const COULD_NOT_TELL = ["caution", "Could not tell"] as const;

function CallDetails({ call }: { call: CallLine }): ReactNode {
  const { evidence, provider } = call;
  const facts = {
    "Our key": <Identifier value={call.key} what="provider key" />,
    Outcome: sentenceCase(call.outcome),
    Sent: formatExact(call.sentAt),
    Repeats:
      call.times > 1 && `${formatCount(call.times)} like this since ${formatExact(call.firstAt)}. This is the latest.`,
    "Sent to": evidence && <span className="font-mono text-xs">{evidence.target}</span>,
    "HTTP status":
      evidence && `${evidence.status ?? "No response"}${evidence.replayed ? ", replayed from its store of keys" : ""}`,
    "Request id": evidence?.requestId && <Identifier value={evidence.requestId} what="request id" />,
  };
  return (
    <>
      <Facts facts={facts} />
      <div className="grid gap-3 xl:grid-cols-2">
        {call.request && <CodeBlock title="Request" text={call.request} />}
        {call.answer && <CodeBlock title="Answer" text={call.answer} />}
      </div>
      {evidence?.body && <CodeBlock title={`${providerLabel(provider)}'s own response`} text={evidence.body} />}
    </>
  );
}

function CallItem({ call, previousAt }: { call: CallLine; previousAt?: number }): ReactNode {
  const mark = call.step.startsWith("find") && call.outcome === "unknown" ? COULD_NOT_TELL : MARKS[call.outcome];
  const title = (
    <>
      {STEP_LABELS[call.step]}
      {mark && <Badge tone={TONES[mark[0]]}>{mark[1]}</Badge>}
      {call.late && <Badge tone={TONES.caution}>Answered late</Badge>}
      {call.times > 1 && (
        <Badge tone={TONES.neutral}>
          {formatCount(call.times)} times in {formatDuration(call.sentAt - call.firstAt)}
        </Badge>
      )}
      <span className="text-faint text-xs">
        {call.payment && `${call.payment} · `}
        {providerLabel(call.provider)}
        {call.endedAt && ` · took ${formatDuration(call.endedAt - call.sentAt)}`}
      </span>
    </>
  );
  return (
    <TimelineItem
      id={call.id}
      icon={isPaymentStep(call.step) ? <CreditCard /> : <BedDouble />}
      title={title}
      note={call.gist}
      at={call.firstAt}
      previousAt={previousAt}
    >
      <CallDetails call={call} />
    </TimelineItem>
  );
}

function EntryDetails({ entry }: { entry: HistoryLine }): ReactNode {
  const facts = {
    By: actorOf(entry),
    At: formatExact(entry.at),
    Key: entry.keyId && <Identifier value={entry.keyId} what="key id" href={`/keys/${entry.keyId}`} />,
    ...Object.fromEntries(Object.keys(entry.facts).map((name) => [camelWords(name), factText(entry, name)])),
    Hash: <Identifier value={entry.hash} what="hash" />,
  };
  return <Facts facts={facts} />;
}

function iconOf({ kind, role }: HistoryLine): ReactNode {
  if (kind === "transition") return <GitCommitVertical />;
  if (kind === "observed") return <Eye />;
  if (kind.startsWith("case")) return <Flag className={kind === "case_opened" ? "text-caution" : undefined} />;
  return role && role !== "partner" ? <UserRound className="text-accent" /> : <Info />;
}

function SoFar({ since }: { since: number }): ReactNode {
  return `for ${formatDuration(Math.max(1000, useNow() - since))} so far`;
}

interface EntryProps {
  entry: HistoryLine;
  previousAt?: number;
  /** When the order left the state that this entry moved it to. */
  leftAt?: number;
}

function EntryItem({ entry, previousAt, leftAt }: EntryProps): ReactNode {
  const changes = entry.kind === "changed" ? changesIn(entry) : [];
  const stay =
    leftAt === undefined ? <SoFar since={entry.at} /> : leftAt > entry.at && `for ${formatDuration(leftAt - entry.at)}`;
  const title = (
    <>
      <EntryTitle entry={entry} brief />
      {entry.to && !isResting(entry.to) && stay && <span className="text-faint text-xs">{stay}</span>}
      {!entry.automatic && <span className="text-faint text-xs">by {actorOf(entry)}</span>}
    </>
  );
  return (
    <TimelineItem
      id={entry.id}
      icon={iconOf(entry)}
      title={title}
      note={changes.length > 0 ? <Changes changes={changes} /> : entry.text}
      at={entry.at}
      previousAt={previousAt}
    >
      <EntryDetails entry={entry} />
    </TimelineItem>
  );
}

export function Timeline({ orderId, items, cut }: TimelineData & { orderId: string }): ReactNode {
  const zone = useOwnZone();
  const times = items.map((item) => ("call" in item ? item.call.firstAt : item.entry.at));
  const moves = items.flatMap((item) => ("entry" in item && item.entry.to ? item.entry : []));
  const leftAt = new Map(moves.map(({ id }, index) => [id, moves[index + 1]?.at]));
  const aside = (
    <>
      {cut && "Only the latest is shown. "}
      Times in {zone}.{" "}
      <Link href={`/audit?q=${orderId}`} className="link">
        History in Audit
      </Link>
    </>
  );
  return (
    <Panel title="Timeline" aside={aside}>
      <ol className="-mx-1.5">
        {items.map((item, index) =>
          "call" in item ? (
            <CallItem key={item.call.id} call={item.call} previousAt={times[index - 1]} />
          ) : (
            <EntryItem
              key={item.entry.id}
              entry={item.entry}
              previousAt={times[index - 1]}
              leftAt={leftAt.get(item.entry.id)}
            />
          ),
        )}
      </ol>
    </Panel>
  );
}
