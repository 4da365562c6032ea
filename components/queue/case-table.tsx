import { AlarmClock, CircleCheck, RefreshCw, UserRound } from "lucide-react";
import type { ReactNode } from "react";
import { OrderName } from "@/components/orders/order-name";
import { Matched } from "@/components/search/match";
import type { Params } from "@/components/ui/address";
import { Badge } from "@/components/ui/badge";
import { type Column, Table, type TableProps } from "@/components/ui/list/table";
import { Empty } from "@/components/ui/page";
import { Time, useNow } from "@/components/ui/time";
import { TONES } from "@/components/ui/tone";
import type { HandoverRow } from "@/lib/features/queue/handover";
import type { CaseRow } from "@/lib/features/queue/rows";
import {
  DEADLINE_LABELS,
  NEAR_DEADLINE_MS,
  onwardFrom,
  PARTY_LABELS,
  type QueueSort,
} from "@/lib/features/queue/shared";
import { formatMoney } from "@/lib/orders/money";
import type { OpenCase } from "@/lib/orders/order";
import { CAUSE_LABELS } from "@/lib/orders/wording";
import { casePath, listPath } from "./paths";

type Row = CaseRow & Partial<HandoverRow>;

export function Deadline({ deadline, stacked }: Pick<OpenCase, "deadline"> & { stacked?: boolean }): ReactNode {
  const now = useNow();
  if (!deadline) return <span className="text-faint">No deadline</span>;
  return (
    <span className={stacked ? "md:flex md:flex-col-reverse" : undefined}>
      <span className={stacked ? "text-soft md:text-xs" : undefined}>{DEADLINE_LABELS[deadline.kind]}</span>{" "}
      <Time
        at={deadline.at}
        className={deadline.at - now < NEAR_DEADLINE_MS ? "font-semibold text-danger" : undefined}
      />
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

/** `isSplit` says that all the rows need a person, or that none does, and their tab has said which. */
function Status({ row, isSplit }: { row: CaseRow; isSplit?: boolean }): ReactNode {
  if (row.awaitsApproval) return <Badge tone={TONES.info}>Awaiting approval</Badge>;
  if (!row.snoozedUntil) return !isSplit && <WaitingFor needsPerson={row.needsPerson} />;
  return (
    <Badge tone={TONES.neutral}>
      <AlarmClock className="size-3" />
      Back <Time at={row.snoozedUntil} />
    </Badge>
  );
}

function CaseCell({ row, isSplit }: { row: Row; isSplit?: boolean }): ReactNode {
  return (
    <>
      <span className="flex flex-wrap items-center gap-x-2">
        <span className="truncate font-medium">{CAUSE_LABELS[row.cause]}</span> <Status row={row} isSplit={isSplit} />
        {row.waitingFor && <span className="text-soft text-xs"> Waiting for {PARTY_LABELS[row.waitingFor]}</span>}
      </span>
      <span className="block truncate md:hidden">
        {row.order.guest} {row.order.state === "watched" && <OrderName order={row.order} />}
      </span>
      <span title={row.verdict} className="line-clamp-2 whitespace-normal text-soft text-xs">
        {row.verdict}
      </span>
      {row.note && (
        <span title={row.note.text} className="line-clamp-2 whitespace-normal text-xs">
          {row.note.by}: “{row.note.text}”
        </span>
      )}
    </>
  );
}

const COLUMNS: Column<Row>[] = [
  {
    heading: "Order",
    width: "w-44",
    spare: true,
    cell: ({ order, match }) => (
      <>
        <span className="block truncate">
          <Matched match={match}>{order.guest}</Matched>
        </span>
        <span className="block truncate font-mono text-faint text-xs">
          <OrderName order={order} />
        </span>
      </>
    ),
  },
  { heading: "Deadline", width: "w-40", phone: 3, cell: (row) => <Deadline deadline={row.deadline} stacked /> },
  {
    heading: "At risk",
    width: "w-28",
    right: true,
    phone: 2,
    cell: (row) => <span className="font-medium">{formatMoney(row.atRisk)}</span>,
  },
  { heading: "Opened", width: "w-26", cell: ({ openedAt }) => <Time at={openedAt} className="text-soft" /> },
  {
    heading: "Owner",
    width: "w-30",
    phone: 4,
    cell: ({ owner }) => (
      <span className="block truncate max-md:max-w-24">
        {owner ?? <span className="text-faint max-md:hidden">Nobody</span>}
      </span>
    ),
  },
];

/** Each press of a heading takes its next sort, and the last leads back to urgency. */
const HEADING_SORTS: Record<string, Partial<Record<QueueSort, "ascending" | "descending">>> = {
  Deadline: { deadline: "ascending" },
  "At risk": { largest: "descending", smallest: "ascending" },
  Opened: { oldest: "ascending", newest: "descending" },
};

function withSort(column: Column<Row>, list: Params): Column<Row> {
  const sorts = Object.entries(HEADING_SORTS[column.heading] ?? {});
  if (sorts.length === 0) return column;
  const index = sorts.findIndex(([sort]) => sort === list.sort);
  return {
    ...column,
    sort: { direction: sorts[index]?.[1], href: listPath({ ...list, sort: sorts[index + 1]?.[0] }) },
  };
}

const ALL_CLEAR = (
  <Empty icon={CircleCheck} title="Nothing is stuck">
    An order shows up here when a provider's answer is unknown, or when money or a room is at risk.
  </Empty>
);

interface CaseTableProps extends Pick<TableProps<Row>, "rows" | "empty" | "selection"> {
  /** The queue's filters that give these rows. */
  list?: Params;
  sortable?: boolean;
  isSplit?: boolean;
}

export function CaseTable({ rows, list = {}, sortable, isSplit, selection, empty }: CaseTableProps): ReactNode {
  const first = { heading: "Case", phone: 1, cell: (row: Row) => <CaseCell row={row} isSplit={isSplit} /> };
  function href(row: Row): string {
    const index = rows.findIndex(({ id }) => id === row.id);
    return casePath(row.order.id, list, onwardFrom(row, index < 0 ? undefined : rows[index + 1]));
  }
  return (
    <Table
      label="Open cases"
      columns={[first, ...COLUMNS.map((column) => (sortable ? withSort(column, list) : column))]}
      rows={rows}
      href={href}
      selection={selection}
      empty={empty || ALL_CLEAR}
    />
  );
}
