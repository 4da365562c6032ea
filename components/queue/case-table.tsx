import { CircleCheck, RefreshCw, UserRound } from "lucide-react";
import type { ReactNode } from "react";
import { type Column, Table } from "@/components/list/table";
import { Badge } from "@/components/ui/badge";
import { Empty } from "@/components/ui/page";
import { Time, useNow } from "@/components/ui/time";
import { TONES } from "@/components/ui/tone";
import { formatMoney } from "@/lib/model/money";
import type { OpenCase } from "@/lib/model/order";
import { CAUSE_LABELS } from "@/lib/model/wording";
import type { CaseRow } from "@/lib/runtime/desk/queue";

const URGENT_MS = 24 * 3_600_000;
const DEADLINES = {
  hold_expiry: "Hold lapses",
  free_cancellation: "Free cancellation ends",
  urgent: "Wanted",
  check_in: "Check-in",
};

export function Deadline({ deadline, stacked }: Pick<OpenCase, "deadline"> & { stacked?: boolean }): ReactNode {
  const now = useNow();
  if (!deadline) return <span className="text-faint">No deadline</span>;
  return (
    <span className={stacked ? "md:flex md:flex-col-reverse" : undefined}>
      <span className={stacked ? "text-soft md:text-xs" : undefined}>{DEADLINES[deadline.kind]}</span>{" "}
      <Time at={deadline.at} className={deadline.at - now < URGENT_MS ? "font-semibold text-danger" : undefined} />
    </span>
  );
}

export function WaitingFor({ needsPerson }: Pick<OpenCase, "needsPerson">): ReactNode {
  const Icon = needsPerson ? UserRound : RefreshCw;
  return (
    <Badge tone={needsPerson ? TONES.caution : TONES.neutral}>
      <Icon className="size-3" />
      {needsPerson ? "Needs a person" : "Being checked"}
    </Badge>
  );
}

const COLUMNS: Column<CaseRow>[] = [
  {
    heading: "Case",
    phone: 1,
    cell: (row) => (
      <>
        <span className="block truncate font-medium">{CAUSE_LABELS[row.cause]}</span>
        <span title={row.verdict} className="line-clamp-2 whitespace-normal text-soft text-xs xl:line-clamp-1">
          {row.verdict}
        </span>
      </>
    ),
  },
  {
    heading: "Order",
    width: "w-44",
    spare: true,
    cell: ({ order }) => (
      <>
        <span className="block truncate">{order.guest}</span>
        <span className="block truncate font-mono text-faint text-xs">{order.reference}</span>
      </>
    ),
  },
  { heading: "Status", width: "w-36", phone: 4, cell: (row) => <WaitingFor needsPerson={row.needsPerson} /> },
  { heading: "Deadline", width: "w-40", phone: 3, cell: (row) => <Deadline deadline={row.deadline} stacked /> },
  {
    heading: "At risk",
    width: "w-28",
    right: true,
    phone: 2,
    cell: (row) => <span className="font-medium">{formatMoney(row.atRisk)}</span>,
  },
  { heading: "Opened", width: "w-28", right: true, cell: (row) => <Time at={row.openedAt} className="text-faint" /> },
];

const ALL_CLEAR = (
  <Empty icon={CircleCheck} title="Nothing is stuck">
    An order shows up here when a provider's answer is unknown, or when money or a room is at risk.
  </Empty>
);

export function CaseTable({ rows, empty }: { rows: CaseRow[]; empty?: ReactNode }): ReactNode {
  return (
    <Table
      label="Open cases"
      columns={COLUMNS}
      rows={rows}
      href={(row) => `/orders/${row.order.id}`}
      empty={empty || ALL_CLEAR}
    />
  );
}
