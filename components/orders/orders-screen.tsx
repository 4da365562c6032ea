"use client";

import { ReceiptText, SlidersHorizontal } from "lucide-react";
import type { ReactNode } from "react";
import { countOrders } from "@/components/orders/count-orders";
import { StateIcon } from "@/components/orders/state-badge";
import { MatchNotice } from "@/components/search/match";
import { address, type Params } from "@/components/ui/address";
import { Link } from "@/components/ui/link";
import { Count } from "@/components/ui/list/count";
import { NoMatch } from "@/components/ui/list/filters";
import { PagedTable } from "@/components/ui/list/paged-table";
import { FIRST_PAGE } from "@/components/ui/list/pager";
import { type Tab, Tabs } from "@/components/ui/list/tabs";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Empty, PageHeading } from "@/components/ui/page";
import type { OrderList } from "@/lib/features/orders/list-view";
import { NEWEST_FIRST } from "@/lib/features/search/shared";
import { isResting, RESTING_STATES, STATES, type State } from "@/lib/orders/states";
import { STATE_LABELS } from "@/lib/orders/wording";
import { ListNotes } from "./list-notes";
import { orderColumns } from "./order-columns";
import { OrderFilters } from "./order-filters";
import { SavedViews } from "./saved-views";

/** Orders pass through the other states in moments, so those share the Open tab unless one is asked for. */
const TABBED_STATES: State[] = ["pending_reconciliation", ...RESTING_STATES];

const NOT_NARROWING = ["state", "sort", "zone", "before", "after"];

function tabsFor(params: Params, counts: OrderList["counts"]): Tab[] {
  const narrowed = Object.keys(params).some((name) => !NOT_NARROWING.includes(name));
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
  const empty = list.problem ? (
    <Empty icon={SlidersHorizontal} title="These filters cannot be applied yet">
      {list.problem}
    </Empty>
  ) : params.hotel && list.hotels.length === 0 ? (
    <NoMatch title={`No hotel matches “${params.hotel}”`} params={params}>
      Only hotels that have an order are known. Check the spelling, or type part of the name.
    </NoMatch>
  ) : countOrders(list.counts) > 0 ? (
    <NoMatch
      title={params.q ? `No order matches “${params.q}”` : params.arrives ? "No arrivals" : "No orders here"}
      params={params}
    >
      {params.q
        ? `A reference, key, id or phone number has to be whole. ${list.byGuest ? "So has a metadata value. A name, email or hotel can be any part." : "Your role cannot search by guest or by metadata."}`
        : params.arrives
          ? "Of the orders that fit the other filters, none checks in then."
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
      <OrderFilters params={params} list={list} />
      <SavedViews params={params} views={list.views} />
      <ListNotes params={params} list={list} />
      <MatchNotice q={params.q} list={list} />
      <Count view="ordersCount" params={params} page={list} noun="order" />
      <PagedTable
        snapshot={snapshot}
        page={list}
        label="Orders"
        columns={orderColumns(params)}
        labels={params.sort && params.sort !== NEWEST_FIRST ? ["Previous", "Next"] : undefined}
        href={(row) => `/orders/${row.id}`}
        empty={empty}
      />
    </>
  );
}
