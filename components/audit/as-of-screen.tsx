"use client";

import type { ReactNode } from "react";
import { ExportButton } from "@/components/list/export-button";
import { Filters, PeriodFilter } from "@/components/list/filters";
import { type Column, Table } from "@/components/list/table";
import type { ScreenProps } from "@/components/live/use-live";
import { StateBadge } from "@/components/states/state-badge";
import { formatCount, plural } from "@/components/ui/format";
import { Figure, Figures, Panel } from "@/components/ui/page";
import type { Money } from "@/lib/model/money";
import type { AsOf, Balance } from "@/lib/runtime/desk/as-of";
import { AuditTop } from "./audit-top";
import { orderColumns, orderHref } from "./order-columns";
import { formatMoment } from "./wording";

type StateRow = AsOf["states"][number];

function figure(heading: string, name: keyof Balance, phone?: number): Column<StateRow> {
  return { heading, right: true, phone, cell: (row) => formatCount(row[name]) };
}

const STATE_COLUMNS: Column<StateRow>[] = [
  { heading: "State", width: "w-60", phone: 1, cell: ({ id }) => <StateBadge state={id} /> },
  figure("Opening", "opening"),
  figure("Entered", "entered"),
  figure("Left", "left"),
  figure("Closing", "closing", 2),
];

const OPEN_COLUMNS = orderColumns<AsOf["openOrders"][number] & { price: Money }>(
  { heading: "Since (UTC)", cell: ({ since }) => formatMoment(since) },
  { heading: "State now", spare: true, cell: ({ stateNow }) => <StateBadge state={stateNow} /> },
);

/** The past does not change, so this page does not refresh. */
export function AsOfScreen({ snapshot: { params, data, at } }: ScreenProps<"asOf">): ReactNode {
  const { open, states, openOrders, from, moment } = data;
  const total = states.reduce((sum, { closing }) => sum + closing, 0);
  return (
    <>
      <AuditTop params={params} action={<ExportButton name="states" params={params} />}>
        At {formatMoment(moment)} UTC, {formatCount(open.closing)} of {plural(total, "order")}{" "}
        {open.closing === 1 ? "was" : "were"} open.
      </AuditTop>
      <Filters params={params}>
        <PeriodFilter params={params} />
        <label title="A time in UTC. Empty means the end of the day." className="control flex items-center gap-1.5">
          <span className="text-faint text-xs">At</span>
          <input type="time" name="time" step={1} defaultValue={params.time} className="text-sm tabular-nums" />
        </label>
      </Filters>
      <Figures className="grid-cols-2 md:grid-cols-4">
        <Figure label="Open at the start" note={`${formatMoment(from)} UTC`}>
          {formatCount(open.opening)}
        </Figure>
        <Figure label="Plus new" note={`Of which ${formatCount(open.reopened)} reopened to change or cancel`}>
          {formatCount(open.entered)}
        </Figure>
        <Figure label="Minus closed" note="Confirmed, failed, voided or cancelled">
          {formatCount(open.left)}
        </Figure>
        <Figure label="Open at the end" note={`${formatMoment(moment)} UTC`}>
          {formatCount(open.closing)}
        </Figure>
      </Figures>
      <Panel title="Orders by state" flush>
        <Table
          key={at}
          label="Orders by state"
          columns={STATE_COLUMNS}
          rows={states.filter(({ opening, entered }) => opening + entered > 0)}
          empty="No order had been placed yet."
        />
      </Panel>
      {openOrders.length > 0 && (
        <Panel
          title="Open at that moment"
          aside={open.closing > openOrders.length && `The oldest ${openOrders.length}. The export has them all.`}
          flush
        >
          <Table
            key={at}
            label="Open at that moment"
            columns={OPEN_COLUMNS}
            rows={openOrders.map((order) => ({ ...order, price: order }))}
            href={orderHref}
          />
        </Panel>
      )}
    </>
  );
}
