"use client";

import { type ReactNode, useState } from "react";
import { closeRestore, compareAfterRestore } from "@/app/(desk)/restores/actions";
import { RunBadge } from "@/components/reconciliation/run-badge";
import { countFindings, periodText, sourceLabel } from "@/components/reconciliation/wording";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ReasonField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { useSubmit } from "@/components/ui/form/use-submit";
import { formatCount, formatDay, formatMoment, plural, sentenceCase } from "@/components/ui/format";
import { ExportButton } from "@/components/ui/list/export-button";
import { type Column, Table } from "@/components/ui/list/table";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Breadcrumb, Panel, Verdict } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { TONES, type ToneName } from "@/components/ui/tone";
import { NEVER_CHECKED, SIGN_WORDS } from "@/lib/features/restores/shared";
import type { RestoreView } from "@/lib/features/restores/views";
import { formatMoney } from "@/lib/orders/money";
import { providerLabel } from "@/lib/orders/wording";
import { RestoreBadge } from "./restore-badge";
import { gapsOf, restoreVerdict } from "./wording";

type Lost = RestoreView["records"][number];

const STATUSES: Record<Lost["status"], [label: string, tone: ToneName]> = {
  missing: ["No order", "bad"],
  recreated: ["Has an order again", "good"],
  decided: ["Decided by staff", "info"],
  gone: ["No longer seen", "neutral"],
};

const LOST: Column<Lost>[] = [
  { heading: "Reference", width: "w-48", phone: 1, cell: (row) => <code className="text-xs">{row.reference}</code> },
  { heading: "Record", phone: 3, cell: (row) => `${sentenceCase(row.kind)} at ${providerLabel(row.provider)}` },
  { heading: "Provider's id", spare: true, cell: (row) => <code className="text-xs">{row.theirId}</code> },
  { heading: "Check-in", width: "w-32", cell: ({ checkIn }) => checkIn && formatDay(checkIn) },
  { heading: "Amount", width: "w-28", right: true, phone: 4, cell: ({ amount }) => formatMoney(amount) },
  {
    heading: "Status",
    width: "w-40",
    phone: 2,
    cell: ({ status }) => <Badge tone={TONES[STATUSES[status][1]]}>{STATUSES[status][0]}</Badge>,
  },
];

const RUNS: Column<RestoreView["runs"][number]>[] = [
  { heading: "List", phone: 1, cell: sourceLabel },
  { heading: "Period", phone: 3, cell: ({ summary }) => summary?.period && periodText(summary.period) },
  {
    heading: "Other differences",
    right: true,
    cell: ({ summary }) => summary && formatCount(countFindings({ ...summary.outcomes, unknown_to_us: 0 })),
  },
  { heading: "Status", width: "w-40", phone: 2, cell: (run) => <RunBadge run={run} /> },
];

function Actions(restore: RestoreView): ReactNode {
  const { id, missing, nextComparisonAt, isComparing } = restore;
  // What the person saw when they chose to close it.
  const [seen, setSeen] = useState<number | null>(null);
  const { submit, pending, problem } = useSubmit(compareAfterRestore, () => {});
  return (
    <>
      <Button aria-disabled={pending || isComparing} onClick={() => isComparing || submit({ id })}>
        Compare again
      </Button>
      <Button look={isComparing ? undefined : "primary"} onClick={() => setSeen(missing)}>
        Close incident
      </Button>
      {problem}
      {seen !== null && (
        <FormDialog
          title="Close incident"
          draft={`close ${id}`}
          action={closeRestore}
          fields={["reason"]}
          input={{ id, missing: seen }}
          submit="Close incident"
          changed={missing > seen ? { text: "More records have been found.", onAccept: () => setSeen(missing) } : null}
          onClose={() => setSeen(null)}
        >
          {({ bind }) => (
            <>
              <p className="text-soft">
                This ends the banner and the alert. It cancels, releases and refunds nothing.
                {missing > 0 && ` ${plural(missing, "record")} with no order will stay open under Reconciliation.`}
                {nextComparisonAt && " The lists will still be read once more."}
              </p>
              <ReasonField {...bind("reason")} />
            </>
          )}
        </FormDialog>
      )}
    </>
  );
}

export function RestoreScreen({ snapshot }: ScreenProps<"restore">): ReactNode {
  const restore = useLive(snapshot);
  const { id, sign, keptUntil, lostUntil, noticedAt, closed, records, found, missing, nextComparisonAt } = restore;
  return (
    <>
      <Breadcrumb parent="Database restores" href="/restores">
        {SIGN_WORDS[sign].label} <RestoreBadge {...restore} />
      </Breadcrumb>
      <Verdict text={restoreVerdict(restore)}>
        {SIGN_WORDS[sign].why} What was written after {formatMoment(keptUntil)} UTC may be lost
        {lostUntil && `, up to at least ${formatMoment(lostUntil)} UTC`}. Noticed <Time at={noticedAt} />.
        {closed && (
          <>
            {" "}
            Closed by {closed.by}, <Time at={closed.at} />.
          </>
        )}
      </Verdict>
      <div className="flex flex-wrap gap-2">
        {restore.mayAct && sign !== "doubt" && !closed && <Actions {...restore} />}
        {found > 0 && <ExportButton name="lost" params={{ id }} />}
      </div>
      <Panel
        title="At providers, with a reference like ours but no order"
        aside={found > records.length && `The first ${records.length} of ${formatCount(found)}. The export has all.`}
        flush
      >
        {missing > 0 && (
          <p className="border-b px-4 py-3 text-soft">
            Ask partners to send the checkouts of that time again, with the same idempotency keys. Each then looks for
            its booking and payment. Undo at the provider whatever nobody sends again, and accept its finding.
          </p>
        )}
        <Table
          label="Lost records"
          columns={LOST}
          rows={records}
          href={({ orderId, runId }) => (orderId ? `/orders/${orderId}` : `/reconciliation/${runId}`)}
          empty="None has been found."
        />
      </Panel>
      <Panel
        title="Checked"
        aside={
          nextComparisonAt &&
          !restore.isComparing && (
            <>
              A list can lag, so they are read again <Time at={nextComparisonAt} />
            </>
          )
        }
        flush
      >
        <Table
          label="Comparisons"
          columns={RUNS}
          rows={restore.runs}
          href={(run) => `/reconciliation/${run.id}`}
          empty={restore.isComparing ? "Waiting for a worker." : "None is on record."}
        />
      </Panel>
      <Panel title="Not checked">
        <ul className="grid list-disc gap-1 pl-4">
          {[...gapsOf(restore), ...NEVER_CHECKED].map((text) => (
            <li key={text}>{text}</li>
          ))}
        </ul>
      </Panel>
    </>
  );
}
