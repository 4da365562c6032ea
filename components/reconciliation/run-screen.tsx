"use client";

import { type ReactNode, useState } from "react";
import { signOffRun, stopComparing, undoSignOff } from "@/app/(desk)/reconciliation/actions";
import { Button } from "@/components/ui/button";
import { ReasonField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { useSubmit } from "@/components/ui/form/use-submit";
import { formatCount, plural } from "@/components/ui/format";
import { ExportButton } from "@/components/ui/list/export-button";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Notice } from "@/components/ui/notice";
import { Breadcrumb, Verdict } from "@/components/ui/page";
import { Progress } from "@/components/ui/progress";
import { Time } from "@/components/ui/time";
import type { Run } from "@/lib/features/reconciliation/queries";
import { NO_PERIOD, type Summary, unlistedText } from "@/lib/features/reconciliation/shared";
import type { RunPage } from "@/lib/features/reconciliation/views";
import { RunBadge } from "./run-badge";
import { RunFindings } from "./run-findings";
import { RunSummary } from "./run-summary";
import { BASIS_LABELS, countFindings, periodText, RUN_STATES, sourceLabel } from "./wording";

function openText(count: number): string {
  return count === 0 ? "No finding is open." : `${plural(count, "finding")} ${count === 1 ? "is" : "are"} open.`;
}

function resultOf(summary: Summary, isIncomplete: boolean, open: number): string {
  const matched = `${formatCount(summary.matched)} of ${plural(summary.rows, "row")} matched.`;
  const found = open > 0 ? ` ${openText(open)}` : "";
  if (isIncomplete) return `The run is incomplete, so it may have missed differences. ${matched}${found}`;
  if (!summary.period) return `${matched}${found} Missing orders were not looked for.`;
  return `${matched} ${openText(open)}`;
}

function verdictOf({ run: { summary, working, status, rowsRead, note }, open }: RunPage): string {
  if (summary) return resultOf(summary, note !== null, countFindings(open));
  if (!working)
    return `The run ${status === "stopped" ? "was stopped" : "could not finish"}. Nothing was concluded, and it is safe to start again.`;
  return status === "queued"
    ? "Waiting for its turn. It goes on if you leave."
    : `${RUN_STATES[status][0]} ${plural(rowsRead, "row")}. It goes on if you leave.`;
}

function Working({ run, mayAct }: { run: Run; mayAct: boolean }): ReactNode {
  const { submit, problem } = useSubmit(stopComparing);
  const known = run.status === "reading" && run.rowsToRead ? { value: run.rowsRead, max: run.rowsToRead } : null;
  return (
    <div className="card grid gap-3 p-4">
      <div className="flex items-center gap-3">
        <Progress aria-label={RUN_STATES[run.status][0]} {...known} />
        {mayAct && !run.summary && <Button onClick={() => submit({ runId: run.id })}>Stop</Button>}
      </div>
      {problem}
    </div>
  );
}

function SignOff({ run, open }: RunPage): ReactNode {
  const [asking, setAsking] = useState(false);
  const left = countFindings(open);
  return (
    <>
      <Button look="primary" onClick={() => setAsking(true)}>
        Sign off
      </Button>
      {asking && (
        <FormDialog
          title="Sign off this run"
          draft={`sign ${run.id}`}
          action={signOffRun}
          fields={[]}
          input={{ runId: run.id }}
          submit="Sign off"
          onClose={() => setAsking(false)}
        >
          {() => (
            <>
              <p className="text-soft">Records in history that you have been through it.</p>
              {left > 0 && (
                <Notice tone="caution">{openText(left)} History will say so, and they stay in the queue.</Notice>
              )}
            </>
          )}
        </FormDialog>
      )}
    </>
  );
}

function UndoSignOff({ run }: RunPage): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button onClick={() => setAsking(true)}>Undo sign-off</Button>
      {asking && (
        <FormDialog
          title="Undo the sign-off"
          draft={`unsign ${run.id}`}
          action={undoSignOff}
          fields={["reason"]}
          input={{ runId: run.id }}
          submit="Undo the sign-off"
          onClose={() => setAsking(false)}
        >
          {(form) => (
            <>
              <p className="text-soft">
                History keeps the sign-off, and records that it was undone. No finding changes.
              </p>
              <ReasonField {...form.bind("reason")} />
            </>
          )}
        </FormDialog>
      )}
    </>
  );
}

export function RunScreen({ snapshot }: ScreenProps<"reconciliationRun">): ReactNode {
  const page = useLive(snapshot);
  const { run } = page;
  const mayAct = page.mayAct || (page.mayCheckBills && run.source === "statement");
  const { summary, signed } = run;
  const period = summary?.period;
  const about = [
    run.fileName,
    period && `${periodText(period)}, by ${BASIS_LABELS[period.by].toLowerCase()}`,
    `started by ${run.startedBy}`,
  ];
  return (
    <>
      <Breadcrumb parent="Reconciliation" href="/reconciliation">
        {sourceLabel(run)} <RunBadge run={run} />
      </Breadcrumb>
      <Verdict text={verdictOf(page)}>
        <span className="wrap-anywhere">{about.filter(Boolean).join(" · ")}</span> <Time at={run.startedAt} />
        {signed && (
          <>
            {` · signed off by ${signed.by} `}
            <Time at={signed.at} />
          </>
        )}
      </Verdict>
      {run.working && <Working run={run} mayAct={mayAct} />}
      {run.note && (
        <Notice tone="caution">{run.note} So no order counts as missing, and no earlier finding was closed.</Notice>
      )}
      {summary?.caveat && <Notice tone="caution">{summary.caveat}</Notice>}
      {summary?.unlisted && <Notice tone="info">{unlistedText(summary.unlisted)} Exports leave them out too.</Notice>}
      {summary && !period && <Notice tone="caution">{NO_PERIOD} Import it again with a period to check that.</Notice>}
      {summary && (
        <>
          <div className="flex flex-wrap gap-2">
            {mayAct && run.status === "complete" && !signed && <SignOff {...page} />}
            {mayAct && signed && <UndoSignOff {...page} />}
            <ExportButton name="disputes" params={{ run: run.id }}>
              Export queries
            </ExportButton>
            <ExportButton name="findings" params={{ run: run.id }}>
              Export all findings
            </ExportButton>
          </div>
          <RunSummary summary={summary} />
          <RunFindings page={page} summary={summary} params={snapshot.params} />
        </>
      )}
    </>
  );
}
