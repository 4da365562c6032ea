import { Flag } from "lucide-react";
import type { ReactNode } from "react";
import { OrderName } from "@/components/orders/order-name";
import { StateBadge } from "@/components/orders/state-badge";
import { Matched } from "@/components/search/match";
import { address, type Params } from "@/components/ui/address";
import { formatDay, formatMoment } from "@/components/ui/format";
import { FIRST_PAGE } from "@/components/ui/list/pager";
import type { Column } from "@/components/ui/list/table";
import { Time } from "@/components/ui/time";
import type { FoundOrder } from "@/lib/features/orders/list-view";
import { NEWEST_FIRST, type Sort } from "@/lib/features/search/shared";
import { formatMoney } from "@/lib/orders/money";
import { providerLabel } from "@/lib/orders/wording";

type OrderColumn = Omit<Column<FoundOrder>, "sort"> & {
  /** What a first click on its heading sorts by. */
  sort?: Sort;
};

const BELOW = "block truncate text-faint text-xs";

const COLUMNS: OrderColumn[] = [
  {
    heading: "Order",
    width: "w-44",
    phone: 3,
    cell: (row) => (
      <span className="font-mono text-xs max-md:text-soft">
        <OrderName order={row} />
        {row.clientReference && (
          <span title={`The partner's number: ${row.clientReference}`} className={BELOW}>
            {row.clientReference}
          </span>
        )}
      </span>
    ),
  },
  {
    heading: "State",
    width: "w-43",
    phone: 4,
    cell: (row) => (
      <span className="inline-flex items-center gap-1.5 align-middle">
        <StateBadge state={row.state} />
        {row.hasCase && (
          <Flag role="img" aria-label="Has an open case" className="size-3.5 text-caution">
            <title>Has an open case</title>
          </Flag>
        )}
      </span>
    ),
  },
  {
    heading: "Guest",
    phone: 1,
    cell: (row) => (
      <Matched match={row.match}>
        <span className="font-medium">{row.guest || "–"}</span>
      </Matched>
    ),
  },
  {
    heading: "Hotel",
    sort: "hotel",
    spare: true,
    phone: 5,
    cell: ({ stay, supplier }) => (
      <>
        <span title={stay?.hotel} className="text-soft">
          {stay?.hotel || "–"}
        </span>
        <span className={`${BELOW} max-md:hidden`}>{providerLabel(supplier)}</span>
      </>
    ),
  },
  {
    heading: "Check-in",
    sort: "checkIn",
    width: "w-26",
    right: true,
    phone: 6,
    cell: ({ stay }) => (
      <span className="text-soft">
        {stay && <span className="text-faint md:hidden">Check-in </span>}
        {stay ? formatDay(stay.checkIn) : "–"}
      </span>
    ),
  },
  {
    heading: "Price",
    sort: "-amount",
    width: "w-32",
    right: true,
    phone: 2,
    cell: (row) => (
      <>
        <span className="font-medium">{row.price ? formatMoney(row.price) : "–"}</span>
        {row.atHotel || row.balance ? (
          <span className={BELOW}>{row.balance ? `${formatMoney(row.balance)} to pay` : "At the hotel"}</span>
        ) : (
          <span className={`${BELOW} max-md:hidden`}>{row.payments.map(providerLabel).join(", ")}</span>
        )}
      </>
    ),
  },
];

/** Beside a filter by days, "3 days ago" would not show why a row is there. */
function placedColumn(zone: string | undefined): OrderColumn {
  const cell = ({ createdAt }: FoundOrder): ReactNode =>
    zone ? (
      <span className="text-faint text-xs">{formatMoment(createdAt, zone)}</span>
    ) : (
      <Time at={createdAt} className="text-faint" />
    );
  return {
    heading: zone ? `Placed (${zone})` : "Placed",
    width: zone ? "w-46" : "w-28",
    right: true,
    sort: "-placed",
    cell,
  };
}

function sortingOf(first: Sort, params: Params): Column<FoundOrder>["sort"] {
  const current = params.sort ?? NEWEST_FIRST;
  const second = first.startsWith("-") ? first.slice(1) : `-${first}`;
  const next = current === first ? second : first;
  const direction = current.startsWith("-") ? "descending" : "ascending";
  return {
    href: address("/orders", { ...params, ...FIRST_PAGE, sort: next === NEWEST_FIRST ? undefined : next }),
    direction: current === first || current === second ? direction : undefined,
  };
}

export function orderColumns(params: Params): Column<FoundOrder>[] {
  const zone = params.from || params.to ? (params.zone ?? "UTC") : params.arrives ? undefined : params.zone;
  return [...COLUMNS, placedColumn(zone)].map(({ sort, ...column }) => ({
    ...column,
    sort: sort && sortingOf(sort, params),
  }));
}
