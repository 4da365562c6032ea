"use client";

import { Landmark, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { readPayouts } from "@/app/(desk)/finance/payouts/actions";
import { FinanceTop } from "@/components/finance/finance-top";
import { address } from "@/components/ui/address";
import { Button } from "@/components/ui/button";
import { Failure } from "@/components/ui/form/failure";
import { useAction } from "@/components/ui/form/use-action";
import { formatCount, formatDay, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Pager } from "@/components/ui/list/pager";
import { type Column, Table } from "@/components/ui/list/table";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Notice } from "@/components/ui/notice";
import { Empty, Panel } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { useHydrated } from "@/components/ui/use-hydrated";
import { payoutPath } from "@/lib/features/finance/payouts/shared";
import type { PayoutsPage } from "@/lib/features/finance/payouts/views";
import { formatMoney } from "@/lib/orders/money";
import { providerLabel } from "@/lib/orders/wording";
import { FindingList } from "./findings";
import { ReportPanel } from "./report-panel";
import { PayoutStatus } from "./status";

const COLUMNS: Column<PayoutsPage["payouts"]["rows"][number]>[] = [
  {
    heading: "Payout",
    phone: 1,
    cell: ({ provider, id }) => (
      <>
        {providerLabel(provider)} <span className="font-mono text-soft text-xs">{id}</span>
      </>
    ),
  },
  { heading: "Due at the bank", width: "w-32", phone: 3, cell: ({ arrivalDate }) => formatDay(arrivalDate) },
  { heading: "Status", width: "w-24", phone: 4, cell: (row) => <PayoutStatus {...row} /> },
  { heading: "Rows", width: "w-20", right: true, spare: true, cell: ({ rows }) => formatCount(rows) },
  { heading: "Findings", width: "w-20", right: true, cell: ({ openFindings }) => openFindings || "" },
  { heading: "Fees", width: "w-28", right: true, spare: true, cell: ({ fees }) => formatMoney(fees) },
  {
    heading: "Unexplained",
    width: "w-28",
    right: true,
    cell: ({ remainder }) => (remainder.amount ? formatMoney(remainder) : ""),
  },
  { heading: "Amount", width: "w-32", right: true, phone: 2, cell: ({ amount }) => formatMoney(amount) },
];

function summaryOf({ open, providers }: PayoutsPage): string {
  if (open > 0) return `${plural(open, "finding")} in the payouts ${open === 1 ? "needs" : "need"} a person.`;
  return providers.some(({ read }) => read)
    ? "No finding is open in the payouts that have been read."
    : "No payouts have been read yet.";
}

function Source({ name, hasList, read }: PayoutsPage["providers"][number]): ReactNode {
  const label = providerLabel(name);
  const when = read ? (
    <>
      {label}: {read.byFile ? "a report was imported" : "last read"} <Time at={read.at} />.
    </>
  ) : (
    `${label}: ${hasList ? "not read yet. They are read each day." : "no report has been imported."}`
  );
  if (!read?.notes.length) return <p className="text-soft">{when}</p>;
  return (
    <div className="w-full">
      <Notice tone="caution">
        {when} {read.notes.slice(0, 5).join(" ")}
      </Notice>
    </div>
  );
}

export function PayoutsScreen({ snapshot }: ScreenProps<"payouts">): ReactNode {
  const page = useLive(snapshot);
  const { params } = snapshot;
  const { payouts, findings, providers } = page;
  const { send, outcome, pending } = useAction(readPayouts);
  const hydrated = useHydrated();
  const mayKeep = findings.mayDecide && providers.length > 0;
  const action = mayKeep && (
    <Button disabled={!hydrated || pending} onClick={() => send({})}>
      <RefreshCw />
      Read payouts now
    </Button>
  );
  const other = (
    <Link
      href={address("/finance/payouts", { month: params.month, findings: params.findings ? undefined : "settled" })}
      className="link"
    >
      Show {params.findings ? "open" : "settled"} findings
    </Link>
  );
  return (
    <>
      <FinanceTop action={action}>{summaryOf(page)}</FinanceTop>
      {outcome?.ok && (
        <Notice tone="info" role="status">
          Reading has begun. New payouts appear here by themselves.
        </Notice>
      )}
      {outcome && !outcome.ok && <Failure {...outcome} />}
      <div className="flex flex-wrap gap-x-6 gap-y-2">
        {providers.map((provider) => (
          <Source key={provider.name} {...provider} />
        ))}
      </div>
      <Panel title={params.findings ? "Settled findings" : "Open findings"} aside={other} flush>
        {findings.count > 0 ? <FindingList {...findings} /> : <p className="p-4 text-soft">There are none.</p>}
      </Panel>
      <Panel title={params.month ? `Payouts made in ${params.month}` : "Payouts"} aside="Newest first" flush>
        <Table
          key={JSON.stringify(params)}
          label="Payouts"
          columns={COLUMNS}
          rows={payouts.rows}
          href={payoutPath}
          empty={
            <Empty icon={Landmark} title="No payouts">
              They appear once they are read from a provider, or its report is imported.
            </Empty>
          }
        />
        <Pager page={payouts} params={params} />
      </Panel>
      {mayKeep && <ReportPanel providers={providers} />}
    </>
  );
}
