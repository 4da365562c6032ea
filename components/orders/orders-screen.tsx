"use client";

import { Flag, ReceiptText } from "lucide-react";
import type { ReactNode } from "react";
import { countOrders } from "@/components/orders/count-orders";
import { OrderName } from "@/components/orders/order-name";
import { StateBadge, StateIcon } from "@/components/orders/state-badge";
import { Matched, MatchNotice } from "@/components/search/match";
import { address, type Params } from "@/components/ui/address";
import { formatDay, formatMoment } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Count } from "@/components/ui/list/count";
import { ExportButton } from "@/components/ui/list/export-button";
import { Filters, NoMatch, PeriodFilter, SearchBox, SelectFilter } from "@/components/ui/list/filters";
import { PagedTable } from "@/components/ui/list/paged-table";
import { FIRST_PAGE } from "@/components/ui/list/pager";
import type { Column } from "@/components/ui/list/table";
import { type Tab, Tabs } from "@/components/ui/list/tabs";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Empty, PageHeading } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import type { FoundOrder, OrderList } from "@/lib/features/orders/list-view";
import { formatMoney } from "@/lib/orders/money";
import { isResting, RESTING_STATES, STATES, type State } from "@/lib/orders/states";
import { STATE_LABELS } from "@/lib/orders/wording";

/** Orders pass through the other states in moments, so those share the Open tab unless one is asked for. */
const TABBED_STATES: State[] = ["pending_reconciliation", ...RESTING_STATES];

const COLUMNS: Column<FoundOrder>[] = [
  {
    heading: "Reference",
    width: "w-44",
    phone: 3,
    cell: (row) => (
      <span className="font-mono text-xs max-md:text-soft">
        <OrderName order={row} />
      </span>
    ),
  },
  {
    heading: "State",
    width: "w-52",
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
    spare: true,
    phone: 5,
    cell: (row) => <span className="text-soft">{row.stay?.hotel || "–"}</span>,
  },
  {
    heading: "Check-in",
    width: "w-26",
    right: true,
    spare: true,
    cell: ({ stay }) => <span className="text-soft">{stay ? formatDay(stay.checkIn) : "–"}</span>,
  },
  {
    heading: "Price",
    width: "w-32",
    right: true,
    phone: 2,
    cell: (row) => (
      <>
        <span className="font-medium">{row.price ? formatMoney(row.price) : "–"}</span>
        {(row.atHotel || row.balance) && (
          <span className="block truncate text-faint text-xs">
            {row.balance ? `${formatMoney(row.balance)} to pay` : "At the hotel"}
          </span>
        )}
      </>
    ),
  },
];

/** Beside a filter by days, "3 days ago" would not show why a row is there. */
function placedColumn(zone: string | undefined): Column<FoundOrder> {
  const cell = ({ createdAt }: FoundOrder): ReactNode =>
    zone ? (
      <span className="text-faint text-xs">{formatMoment(createdAt, zone)}</span>
    ) : (
      <Time at={createdAt} className="text-faint" />
    );
  return { heading: zone ? `Placed (${zone})` : "Placed", width: zone ? "w-48" : "w-28", right: true, phone: 6, cell };
}

function tabsFor(params: Params, counts: OrderList["counts"]): Tab[] {
  const narrowed = params.q || params.partner || params.from || params.to;
  const tab = (state: string | undefined, label: string, count?: number, icon?: ReactNode): Tab => ({
    label,
    icon,
    count: narrowed ? undefined : count,
    href: address("/orders", { ...params, ...FIRST_PAGE, state }),
    current: params.state === state,
  });
  const states = new Set([
    ...STATES.filter((state) => state === params.state && !TABBED_STATES.includes(state)),
    ...TABBED_STATES,
  ]);
  return [
    tab(undefined, "All", countOrders(counts)),
    tab(
      "open",
      "Open",
      countOrders(counts, (state) => !isResting(state)),
    ),
    ...(params.state === "held" ? [tab("held", "Money held")] : []),
    ...[...states].map((state) => tab(state, STATE_LABELS[state], counts[state], <StateIcon state={state} />)),
  ];
}

export function OrdersScreen({ snapshot }: ScreenProps<"orders">): ReactNode {
  const { params } = snapshot;
  const list = useLive(snapshot);
  const searchable = `Reference, key, payment or booking id${list.byGuest ? ", guest's name, email or phone" : ""}`;
  const empty =
    countOrders(list.counts) > 0 ? (
      <NoMatch title={params.q ? `No order matches “${params.q}”` : "No orders here"} params={params}>
        {params.q
          ? `A reference, key, id or phone number has to be whole. ${list.byGuest ? "A name or email can be any part." : "Your role cannot search by guest."}`
          : "None fits this state and these filters right now."}
        {params.q && (
          <Link href={address("/keys", { q: params.q })} className="link mt-1 block">
            Look it up as an idempotency key
          </Link>
        )}
      </NoMatch>
    ) : (
      <Empty
        icon={ReceiptText}
        title="No orders yet"
        action={
          <Link href="/reference" className="link">
            Read the API reference
          </Link>
        }
      >
        Each checkout that a storefront sends to POST /v1/hotels/bookings appears here as it happens.
      </Empty>
    );
  return (
    <>
      <PageHeading title="Orders" />
      <Tabs label="States" tabs={tabsFor(params, list.counts)} />
      <Filters params={params}>
        <SearchBox label="Search orders" placeholder={searchable} value={params.q} />
        <SelectFilter
          name="partner"
          label="Partner"
          any="Any partner"
          options={list.partners.map(({ id, name }) => [id, name])}
          params={params}
        />
        <PeriodFilter params={params} />
        <ExportButton name="orders" params={params} />
      </Filters>
      <MatchNotice q={params.q} list={list} />
      <Count view="ordersCount" params={params} page={list} noun="order" />
      <PagedTable
        snapshot={snapshot}
        page={list}
        label="Orders"
        columns={[...COLUMNS, placedColumn(params.from || params.to ? (params.zone ?? "UTC") : params.zone)]}
        href={(row) => `/orders/${row.id}`}
        empty={empty}
      />
    </>
  );
}
