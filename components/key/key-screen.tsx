"use client";

import type { ReactNode } from "react";
import { KeyStatus } from "@/components/keys/key-status";
import { Pager } from "@/components/list/pager";
import { type ScreenProps, useLive } from "@/components/live/use-live";
import { PrivacyNote } from "@/components/order/privacy-note";
import { StateBadge } from "@/components/states/state-badge";
import { CodeBlock } from "@/components/ui/code-block";
import { Identifier } from "@/components/ui/copy";
import { formatCount, formatDuration, plural } from "@/components/ui/format";
import { Breadcrumb, Facts, Panel, Verdict } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import type { KeyPage } from "@/lib/runtime/desk/key";
import { Attempt } from "./attempts";

function verdictOf({ status, request, repeats: { total, refused, more } }: KeyPage): string {
  const state = status === null ? "Still running." : `Finished, and answers ${status} to the same request.`;
  const purged = request === null && "Its bodies have been purged.";
  const count = more ? `over ${formatCount(total)}` : formatCount(total + 1);
  const repeated = total > refused && `Sent ${count} times, and run once.`;
  const refusals =
    refused > 0 && `${plural(refused, "request")} with another body ${refused === 1 ? "was" : "were"} refused.`;
  return [state, refusals || repeated, purged].filter(Boolean).join(" ");
}

function Body({ title, text, missing }: { title: string; text: string | null; missing: string }): ReactNode {
  if (text !== null) return <CodeBlock title={title} text={text} />;
  return (
    <p className="grid place-items-center rounded-lg border border-dashed p-6 text-center text-faint">{missing}</p>
  );
}

export function KeyScreen({ snapshot }: ScreenProps<"key">): ReactNode {
  const key = useLive(snapshot);
  const { id, order, fingerprint, createdAt, finishedAt, status, attempts } = key;
  const first = {
    id,
    verdict: "first",
    fingerprint,
    times: 1,
    firstAt: createdAt,
    lastAt: createdAt,
    request: null,
    differences: [],
  };
  const facts = {
    Scope: (
      <>
        {key.sender} <span className="ml-1 font-mono text-soft text-xs">{key.route}</span>
      </>
    ),
    Fingerprint: <Identifier value={fingerprint} what="fingerprint" />,
    Order: order && (
      <span className="flex flex-wrap items-center gap-x-2">
        <Identifier value={order.reference} what="reference" href={`/orders/${order.id}`} />
        <StateBadge state={order.state} />
      </span>
    ),
    "First seen": <Time at={createdAt} />,
    Finished: finishedAt && `after ${formatDuration(finishedAt - createdAt)}`,
  };
  return (
    <>
      <Breadcrumb parent="Keys" href="/keys">
        <Identifier value={key.key} what="key" />
        <KeyStatus status={status} />
      </Breadcrumb>
      <Verdict text={verdictOf(key)}>
        {status === null && "Sending it again starts nothing new. A new key would start a second order."}
      </Verdict>
      <Panel title="Record">
        <Facts facts={facts} />
      </Panel>
      <Panel title="Attempts" aside="Newest first" flush>
        <ol>
          {[...attempts.rows, ...(attempts.next ? [] : [first])].map((run) => (
            <Attempt key={run.id} run={run} />
          ))}
        </ol>
        <Pager page={attempts} params={snapshot.params} />
      </Panel>
      <Panel title="Bodies" aside={order && <PrivacyNote privacy={key.privacy} orderId={order.id} />}>
        <div className="grid grid-cols-1 gap-3 md:grid-cols-2">
          <Body title="Request" text={key.request} missing="The request has been purged." />
          <Body
            title={`Stored response (${status})`}
            text={key.response}
            missing={
              status === null ? "No response is stored until the work is settled." : "The response has been purged."
            }
          />
        </div>
      </Panel>
    </>
  );
}
