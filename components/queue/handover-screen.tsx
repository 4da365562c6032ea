"use client";

import type { ReactNode } from "react";
import { Attention } from "@/components/queue/attention";
import { CaseTable } from "@/components/queue/case-table";
import { PausedLine } from "@/components/queue/paused-line";
import { WorkersFigure } from "@/components/queue/workers-figure";
import { formatCount, plural } from "@/components/ui/format";
import { ExportButton } from "@/components/ui/list/export-button";
import { Filters, SelectFilter } from "@/components/ui/list/filters";
import { BY_URGENCY, Pager } from "@/components/ui/list/pager";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Breadcrumb, Figure, Figures, PageTop, Panel } from "@/components/ui/page";
import type { Handover } from "@/lib/features/queue/handover";
import { PARTY_LABELS } from "@/lib/features/queue/shared";
import { TakeAll } from "./take-all";

const SHIFTS = Object.entries({ 12: "Last 12 hours", 24: "Last 24 hours", 72: "Last 3 days" });

function total(parts: { cases: number }[]): number {
  return parts.reduce((sum, { cases }) => sum + cases, 0);
}

function Shift({ opened, closed, hours, waiting, approvals, workers }: Handover): ReactNode {
  const parties = waiting.map(({ party, cases }) => `${formatCount(cases)} for ${PARTY_LABELS[party]}`);
  return (
    <Figures className="grid-cols-2 md:grid-cols-4">
      <Figure label={`In the last ${plural(hours, "hour")}`} note={`${formatCount(closed)} closed`}>
        {formatCount(opened)} opened
      </Figure>
      <Figure label="Waiting for someone" note={parties.join(", ")}>
        {plural(total(waiting), "case")}
      </Figure>
      <Figure label="Awaiting approval">{plural(approvals.length, "request")}</Figure>
      <WorkersFigure workers={workers} />
    </Figures>
  );
}

export function HandoverScreen({ snapshot }: ScreenProps<"handover">): ReactNode {
  const { params } = snapshot;
  const handover = useLive(snapshot);
  const { owners, approvals, batches, colleagues } = handover;
  return (
    <>
      <Breadcrumb parent="Queue" href="/queue">
        Handover
      </Breadcrumb>
      <PageTop title="Handover" summary={`${plural(total(owners), "case")} for the next shift.`}>
        <Filters params={params}>
          <SelectFilter name="hours" label="Shift" any="Last 8 hours" options={SHIFTS} params={params} />
        </Filters>
        <ExportButton name="queue" params={{ tab: "all" }} />
      </PageTop>
      <PausedLine suppliers={handover.suppliers} />
      <Shift {...handover} />
      {colleagues.length > 0 && <TakeAll {...handover} />}
      <Attention label="Approvals and batches" approvals={approvals} batches={batches} />
      <Panel title="Next deadlines" flush>
        <CaseTable list={{ tab: "all" }} key={snapshot.at} rows={handover.rows} />
        <Pager page={handover} params={params} labels={BY_URGENCY} />
      </Panel>
    </>
  );
}
