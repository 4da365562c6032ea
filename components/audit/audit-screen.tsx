"use client";

import type { ReactNode } from "react";
import { actorOf, EntryTitle } from "@/components/history/entry-title";
import { ExportButton } from "@/components/list/export-button";
import { Filters, NoMatch, PeriodFilter, SearchBox } from "@/components/list/filters";
import { Pager } from "@/components/list/pager";
import { type Column, Table } from "@/components/list/table";
import { type ScreenProps, useLive } from "@/components/live/use-live";
import { Link } from "@/components/ui/link";
import { PageHeading } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import type { AuditRow } from "@/lib/runtime/desk/audit";

const COLUMNS: Column<AuditRow>[] = [
  {
    heading: "Order",
    width: "w-44",
    phone: 3,
    cell: ({ order }) =>
      order ? <span className="font-mono text-xs">{order.reference}</span> : <span className="text-faint">System</span>,
  },
  { heading: "What happened", width: "xl:w-88", phone: 1, cell: (row) => <EntryTitle entry={row} /> },
  {
    heading: "Reason or detail",
    spare: true,
    cell: ({ text }) => (
      <span title={text ?? undefined} className="text-soft">
        {text}
      </span>
    ),
  },
  {
    heading: "By",
    width: "w-52",
    phone: 4,
    cell: (row) =>
      row.keyId ? (
        <Link href={`/keys/${row.keyId}`} title="Open the key of this request" className="link">
          {actorOf(row)}
        </Link>
      ) : (
        <span className={row.automatic ? "text-faint" : undefined}>{actorOf(row)}</span>
      ),
  },
  { heading: "When", width: "w-28", right: true, phone: 2, cell: (row) => <Time at={row.at} className="text-faint" /> },
];

export function AuditScreen({ snapshot }: ScreenProps<"audit">): ReactNode {
  const { params } = snapshot;
  const page = useLive(snapshot);
  const empty = (
    <NoMatch title="No entry matches" params={params}>
      Nothing was recorded for this order or in these days.
    </NoMatch>
  );
  return (
    <>
      <PageHeading title="Audit">
        Every transition and staff action, newest first. Entries are only ever added.
      </PageHeading>
      <Filters params={params}>
        <SearchBox label="Search history" placeholder="Anything that identifies an order" value={params.q} />
        <PeriodFilter params={params} />
        <ExportButton name="history" params={params} />
      </Filters>
      <div className="card overflow-hidden">
        <Table
          key={snapshot.at}
          label="History"
          columns={COLUMNS}
          rows={page.rows}
          href={({ id, order }) => order && `/orders/${order.id}#${id}`}
          empty={empty}
        />
        <Pager page={page} params={params} />
      </div>
    </>
  );
}
