"use client";

import { Scale } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { compareNow } from "@/app/(desk)/reconciliation/actions";
import { Button } from "@/components/ui/button";
import { useSubmit } from "@/components/ui/form/use-submit";
import { formatCount, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { ExportButton } from "@/components/ui/list/export-button";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/table";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Empty, PageHeading, Panel } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import type { Run } from "@/lib/features/reconciliation/queries";
import type { Reconciliation } from "@/lib/features/reconciliation/views";
import { providerLabel } from "@/lib/orders/wording";
import { FindingList } from "./finding-list";
import { ImportPanel } from "./import-panel";
import { RunBadge } from "./run-badge";
import { countFindings, periodText, sourceLabel } from "./wording";

function findingsText({ summary, note }: Run): string | null {
  if (!summary) return null;
  const count = countFindings(summary.outcomes);
  if (!note) return plural(count, "finding");
  return count > 0 ? `At least ${formatCount(count)}` : "Not known";
}

const COLUMNS: Column<Run>[] = [
  {
    heading: "Compared with",
    phone: 1,
    cell: (run) => (
      <>
        <span className="block truncate font-medium">{sourceLabel(run)}</span>
        <span className="block truncate text-faint text-xs">{run.fileName}</span>
      </>
    ),
  },
  { heading: "Status", width: "w-32", phone: 2, cell: (run) => <RunBadge run={run} /> },
  {
    heading: "Period",
    width: "w-52",
    spare: true,
    cell: ({ summary }) => summary?.period && periodText(summary.period),
  },
  {
    heading: "Rows",
    width: "w-24",
    right: true,
    cell: ({ summary, rowsRead }) => formatCount(summary?.rows ?? rowsRead),
  },
  {
    heading: "Findings",
    width: "w-28",
    right: true,
    phone: 3,
    cell: findingsText,
  },
  { heading: "By", width: "w-32", spare: true, cell: ({ startedBy }) => startedBy },
  { heading: "Started", width: "w-28", right: true, phone: 4, cell: ({ startedAt }) => <Time at={startedAt} /> },
];

function ListSource({ list, mayAct }: { list: Reconciliation["lists"][number]; mayAct: boolean }): ReactNode {
  const router = useRouter();
  const { submit, pending, problem } = useSubmit(compareNow, (id) => router.push(`/reconciliation/${id}`));
  const { provider, upcoming, latest } = list;
  return (
    <li className="grid gap-2 border-t px-4 py-2.5 first:border-t-0">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <div className="grid gap-0.5">
          <span>
            <span className="font-medium">{sourceLabel(list)}</span>{" "}
            <span className="ml-1 text-faint text-xs">
              {upcoming ? "Every live booking, daily" : "The last 7 days, every 6 hours"}
            </span>
          </span>
          {latest ? (
            <Link href={`/reconciliation/${latest.id}`} className="flex items-center gap-2 text-soft hover:underline">
              <RunBadge run={latest} /> <Time at={latest.startedAt} />
            </Link>
          ) : (
            <span className="text-faint">Not compared yet</span>
          )}
        </div>
        {mayAct && (
          <Button
            aria-label={`Compare now with ${sourceLabel(list)}`}
            aria-disabled={pending}
            onClick={() => submit({ provider, upcoming })}
          >
            Compare now
          </Button>
        )}
      </div>
      {problem}
    </li>
  );
}

export function ReconciliationScreen({ snapshot }: ScreenProps<"reconciliation">): ReactNode {
  const page = useLive(snapshot);
  const { lists, orderless, mayAct } = page;
  const empty = (
    <Empty icon={Scale} title="Nothing has been compared yet">
      Each comparison with a provider's list or statement is kept here.
    </Empty>
  );
  return (
    <>
      <PageHeading title="Reconciliation">
        Our orders against what suppliers and payment providers say. A difference opens a case on its order, and never
        moves money.
      </PageHeading>
      {orderless.count > 0 && (
        <Panel
          title={`${plural(orderless.count, "record")} with a reference like ours, but no order`}
          aside="Settle these with the provider, then record it here"
          flush
        >
          <FindingList {...page} items={orderless.items} on="overview" />
        </Panel>
      )}
      <div className="flex flex-wrap gap-4 *:grow *:basis-104">
        {page.mayCheckBills && <ImportPanel suppliers={page.suppliers} sandbox={page.sandbox} />}
        <Panel title="Compare with a provider's own list" flush>
          <ul>
            {lists.map((list) => (
              <ListSource key={sourceLabel(list)} list={list} mayAct={mayAct} />
            ))}
            {page.unlisted.map((name) => (
              <li key={name} className="grid gap-0.5 border-t px-4 py-2.5 first:border-t-0">
                <span className="font-medium">{providerLabel(name)}</span>
                <span className="text-faint">
                  It has no list.{" "}
                  {page.suppliers.includes(name)
                    ? "Import its statement to compare."
                    : `Its report is compared by onceover reconcile --supplier ${name} --file.`}
                </span>
              </li>
            ))}
          </ul>
        </Panel>
      </div>
      <PagedTable
        title="Runs: each is one comparison"
        aside={<ExportButton name="runs" />}
        snapshot={snapshot}
        page={page}
        label="Runs"
        columns={COLUMNS}
        href={({ id }) => `/reconciliation/${id}`}
        empty={empty}
      />
    </>
  );
}
