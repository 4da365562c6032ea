import type { ReactNode } from "react";
import { formatCount } from "@/components/ui/format";
import { ExportButton } from "@/components/ui/list/export-button";
import { type Column, Table } from "@/components/ui/list/table";
import { Panel } from "@/components/ui/page";
import type { ReportView } from "@/lib/features/watch/scan/views";
import { ORDER_COLUMN } from "./findings";

type Asked = ReportView["questions"];

const COLUMNS: Column<Asked["rows"][number]>[] = [
  { heading: "What was seen", phone: 1, cell: ({ text }) => <span className="block whitespace-normal">{text}</span> },
  { ...ORDER_COLUMN, phone: 2 },
  {
    heading: "To settle it",
    width: "w-1/3",
    phone: 3,
    cell: ({ settledBy }) => <span className="block whitespace-normal text-soft">{settledBy}</span>,
  },
];

export function Questions({ rows, total, zone }: Asked & { zone: string }): ReactNode {
  const aside = (
    <span className="flex flex-wrap items-center gap-x-3 gap-y-1">
      Each could be a fault or a sound order, so none is counted above.
      {rows.length < total && ` The largest ${rows.length} of ${formatCount(total)}.`}
      <span className="text-ink print:hidden">
        <ExportButton name="questions" params={{ zone }}>
          Export these
        </ExportButton>
      </span>
    </span>
  );
  return (
    <div id="questions" className="min-w-0 [&_tr]:break-inside-avoid">
      <Panel title="To check" aside={aside} flush>
        <Table label="To check" columns={COLUMNS} rows={rows} href={({ orderId }) => `/orders/${orderId}`} />
      </Panel>
    </div>
  );
}
