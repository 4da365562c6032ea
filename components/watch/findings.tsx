import type { ReactNode } from "react";
import { address } from "@/components/ui/address";
import { formatCount, formatDay } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { PagedTable } from "@/components/ui/list/paged-table";
import { FIRST_PAGE } from "@/components/ui/list/pager";
import type { Column } from "@/components/ui/list/table";
import type { Snapshot } from "@/components/ui/live/use-live";
import type { Finding } from "@/lib/features/watch/findings";
import type { ReportView } from "@/lib/features/watch/scan/views";
import { causeOfFault } from "@/lib/orders/differences";
import { formatMoney } from "@/lib/orders/money";
import { CAUSE_LABELS, providerLabel } from "@/lib/orders/wording";
import { clockAt } from "@/lib/orders/zones";

export const ORDER_COLUMN: Column<Finding> = {
  heading: "Order",
  width: "w-36",
  phone: 3,
  cell: ({ orderNumber }) =>
    orderNumber ? (
      <span className="font-mono text-xs">{orderNumber}</span>
    ) : (
      <span className="text-faint">No number</span>
    ),
};

function columnsIn(zone: string): Column<Finding>[] {
  return [
    {
      heading: "Fault",
      phone: 1,
      cell: ({ kind, text }) => (
        <>
          <span className="block font-medium">{CAUSE_LABELS[causeOfFault(kind)]}</span>
          <span className="block whitespace-normal text-soft text-xs">{text}</span>
        </>
      ),
    },
    ORDER_COLUMN,
    {
      heading: "Payment or booking",
      width: "w-72",
      spare: true,
      cell: ({ provider, evidence }) => (
        <>
          <span className="block text-soft text-xs">{providerLabel(provider)}</span>
          <span className="block truncate font-mono text-xs">
            {evidence.flatMap(({ id, isAtFault }) => (isAtFault ? id : [])).join(", ")}
          </span>
        </>
      ),
    },
    {
      heading: "Placed",
      width: "w-28",
      right: true,
      phone: 4,
      cell: ({ madeAt }) => <span className="text-soft">{formatDay(clockAt(madeAt, zone).slice(0, 10))}</span>,
    },
    {
      heading: "At risk",
      width: "w-28",
      right: true,
      phone: 2,
      cell: ({ atRisk }) => <span className="font-medium">{formatMoney(atRisk)}</span>,
    },
  ];
}

interface FindingsProps extends Pick<ReportView, "report" | "findings"> {
  snapshot: Snapshot<"watchReport">;
  zone: string;
}

export function Findings({ snapshot, report, findings, zone }: FindingsProps): ReactNode {
  const { params } = snapshot;
  const total = params.kind ? (report.kinds.find(({ kind }) => kind === params.kind)?.count ?? 0) : report.faults;
  const aside = (
    <>
      {findings.rows.length < total &&
        `${formatCount(findings.rows.length)} of ${formatCount(total)}. The export has them all. `}
      {params.kind ? (
        <Link href={address("/watch", { ...params, ...FIRST_PAGE, kind: undefined })} scroll={false} className="link">
          Show every kind
        </Link>
      ) : (
        `Largest first${new Set(findings.rows.map(({ atRisk }) => atRisk.currency)).size > 1 ? ", in each currency" : ""}`
      )}
    </>
  );
  return (
    <div id="findings" className="min-w-0 print:break-before-page [&_tr]:break-inside-avoid">
      <PagedTable
        snapshot={snapshot}
        page={findings}
        title="Findings"
        aside={aside}
        label="Findings"
        labels={["Larger amounts", "Smaller amounts"]}
        columns={columnsIn(zone)}
        href={({ orderId }) => `/orders/${orderId}`}
        empty="No fault of this kind is open."
      />
    </div>
  );
}
