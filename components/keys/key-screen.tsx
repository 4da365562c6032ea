"use client";

import type { ReactNode } from "react";
import { KeyStatus } from "@/components/keys/key-status";
import { PrivacyNote } from "@/components/masking/privacy-note";
import { StateBadge } from "@/components/orders/state-badge";
import { CodeBlock } from "@/components/ui/code-block";
import { CopyButton, Identifier } from "@/components/ui/copy";
import { formatDuration } from "@/components/ui/format";
import { Pager } from "@/components/ui/list/pager";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Message } from "@/components/ui/message";
import { Breadcrumb, Facts, Panel, Verdict } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { useHydrated } from "@/components/ui/use-hydrated";
import { Attempt } from "./attempts";
import { Namesakes } from "./namesakes";
import { readingOf } from "./reading";

function Body({ title, text, missing }: { title: string; text: string | null; missing: string }): ReactNode {
  if (text !== null) return <CodeBlock title={title} text={text} />;
  return (
    <p className="grid place-items-center rounded-lg border border-dashed p-6 text-center text-faint">{missing}</p>
  );
}

export function KeyScreen({ snapshot }: ScreenProps<"key">): ReactNode {
  const key = useLive(snapshot);
  const { id, order, fingerprint, createdAt, finishedAt, status, attempts } = key;
  const { verdict, explanation } = readingOf(key);
  const hydrated = useHydrated();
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
    Expires:
      key.request === null ? "Its request and answer are deleted, and the key stays used" : "Never: the key stays used",
  };
  return (
    <>
      <Breadcrumb parent="Idempotency keys" href="/keys">
        <Identifier value={key.key} what="key" />
        <KeyStatus status={status} repeats={key.repeats} />
      </Breadcrumb>
      <Verdict text={verdict}>Sent by {key.sender}</Verdict>
      <Namesakes {...key} />
      <div className="grid grid-cols-1 gap-4 xl:grid-cols-2">
        <Message title={`Explanation for ${key.sender}`} what="explanation" text={explanation}>
          {hydrated && <CopyButton text={`${location.origin}/keys/${id}`} what="link" labelled />}
        </Message>
        <Panel title="The key">
          <Facts facts={facts} />
        </Panel>
      </div>
      <Panel title="Attempts" aside="Newest first" flush>
        <ol>
          {[...attempts.rows, ...(attempts.next ? [] : [first])].map((run) => (
            <Attempt key={run.id} run={run} />
          ))}
        </ol>
        <Pager page={attempts} params={snapshot.params} />
      </Panel>
      <Panel title="Request and answer" aside={order && <PrivacyNote privacy={key.privacy} orderId={order.id} />}>
        <div className="grid grid-cols-1 gap-3 md:grid-cols-2">
          <Body title="Request" text={key.request} missing="The request is no longer kept." />
          <Body
            title={`Stored response (${status})`}
            text={key.response}
            missing={
              status === null ? "No response is stored until the work is settled." : "The response is no longer kept."
            }
          />
        </div>
      </Panel>
    </>
  );
}
