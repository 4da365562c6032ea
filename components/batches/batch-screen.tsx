"use client";

import type { ReactNode } from "react";
import { steerBatch } from "@/app/(desk)/queue/actions";
import { OrderName } from "@/components/orders/order-name";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { useSubmit } from "@/components/ui/form/use-submit";
import { formatSums, plural } from "@/components/ui/format";
import { CountLine } from "@/components/ui/list/count";
import { ExportButton } from "@/components/ui/list/export-button";
import { Filters, SelectFilter } from "@/components/ui/list/filters";
import { PagedTable } from "@/components/ui/list/paged-table";
import { BY_URGENCY } from "@/components/ui/list/pager";
import type { Column } from "@/components/ui/list/table";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Breadcrumb, Figure, Figures, Verdict } from "@/components/ui/page";
import { Progress } from "@/components/ui/progress";
import { Time } from "@/components/ui/time";
import { TONES, type ToneName } from "@/components/ui/tone";
import { useHydrated } from "@/components/ui/use-hydrated";
import { GROUP_WORDING, ITEM_STATUS_LABELS, type ItemStatus, isPlanGroup } from "@/lib/features/batches/shared";
import type { BatchPage, ItemRow } from "@/lib/features/batches/views";
import { formatMoney } from "@/lib/orders/money";
import type { ActionInput } from "@/lib/server/desk";
import { Plan } from "./plan";
import { batchProgress, ordersToGo, paceText } from "./wording";

const STATUS_TONES: Partial<Record<ItemStatus, ToneName>> = {
  done: "good",
  started: "info",
  skipped: "caution",
  open: "caution",
  approval: "caution",
};

const COLUMNS: Column<ItemRow>[] = [
  {
    heading: "Order",
    width: "w-48",
    phone: 1,
    cell: ({ order }) => (
      <>
        <span className="block truncate font-medium">{order.guest}</span>
        <span className="block truncate font-mono text-faint text-xs">
          <OrderName order={order} />
        </span>
      </>
    ),
  },
  { heading: "The check found", width: "w-44", spare: true, cell: ({ group }) => group && GROUP_WORDING[group].label },
  {
    heading: "Result",
    width: "w-36",
    phone: 2,
    cell: ({ status }) => <Badge tone={TONES[STATUS_TONES[status] ?? "neutral"]}>{ITEM_STATUS_LABELS[status]}</Badge>,
  },
  {
    heading: "Detail",
    phone: 3,
    cell: ({ message }) => <span className="block whitespace-normal text-soft text-xs">{message}</span>,
  },
  {
    heading: "Price",
    width: "w-28",
    right: true,
    phone: 4,
    cell: ({ order }) => (order.price ? formatMoney(order.price) : "–"),
  },
];

/** Each keeps its place and its meaning, so that a second press never lands on the opposite of the first. */
function Steering({ id, phase, stopped }: BatchPage): ReactNode {
  const { submit, problem } = useSubmit(steerBatch);
  const isPlan = phase === "preview";
  const button = (label: string, command: ActionInput<"steerBatch">["command"], isOn: boolean): ReactNode => (
    <Button
      look={isOn && command === "resume" ? "primary" : "plain"}
      aria-disabled={!isOn}
      onClick={() => isOn && submit({ id, command })}
    >
      {label}
    </Button>
  );
  return (
    <div className="grid justify-items-end gap-2 max-md:w-full">
      <div className="flex gap-2">
        {button("Leave the rest open", "end", stopped || isPlan)}
        {button("Resume", "resume", stopped && !isPlan)}
        {button("Stop", "stop", !stopped && !isPlan)}
      </div>
      {problem}
    </div>
  );
}

function BatchProgress({ batch }: { batch: BatchPage }): ReactNode {
  const { orders, stopped, perSecond, workers } = batch;
  const going = workers > 0 ? `${paceText(perSecond)}. It goes on if you close this page.` : null;
  return (
    <Progress max={orders} value={orders - ordersToGo(batch)}>
      {stopped
        ? "Orders that were under way finish. No more are started."
        : (going ?? "It goes on when a worker is back.")}
    </Progress>
  );
}

function Groups({ groups, phase }: BatchPage): ReactNode {
  return (
    <Figures className="md:auto-cols-fr md:grid-flow-col">
      {groups.map(({ group, orders, totals }) => {
        const { label, effect } = GROUP_WORDING[group];
        const sums = formatSums(totals);
        const planned =
          phase === "running" || phase === "done" ? "As they stood before the plan ran." : "The plan can act on these.";
        const note = isPlanGroup(group) ? planned : effect;
        return (
          <Figure key={group} label={label} note={`${sums}. ${note}`}>
            {plural(orders, "order")}
          </Figure>
        );
      })}
    </Figures>
  );
}

export function BatchScreen({ snapshot }: ScreenProps<"batch">): ReactNode {
  const { params } = snapshot;
  const batch = useLive(snapshot);
  const hydrated = useHydrated();
  const { phase, groups, mayAct } = batch;
  const groupOptions = groups.map(({ group }): [string, string] => [group, GROUP_WORDING[group].label]);
  return (
    <>
      <Breadcrumb parent="Batches" href="/queue/batches">
        {batch.title}
      </Breadcrumb>
      <div className="flex flex-wrap items-start justify-between gap-3">
        <Verdict text={batchProgress(batch)}>
          Begun <Time at={batch.createdAt} />. In the name of {batch.by}.
        </Verdict>
        {mayAct && phase !== "done" && <Steering {...batch} />}
      </div>
      {(phase === "checking" || phase === "running") && <BatchProgress batch={batch} />}
      {groups.length > 0 && <Groups {...batch} />}
      {phase === "preview" && mayAct && hydrated && <Plan batch={batch} />}
      <Filters params={{ ...params, id: undefined }}>
        <SelectFilter
          name="group"
          label="The check found"
          any="Whatever the check found"
          options={groupOptions}
          params={params}
        />
        <SelectFilter
          name="status"
          label="Result"
          any="Any result"
          options={Object.entries(ITEM_STATUS_LABELS)}
          params={params}
        />
        <ExportButton name="batch" params={params} />
      </Filters>
      {!!batch.matching && <CountLine>{plural(batch.matching, "order")}</CountLine>}
      <PagedTable
        snapshot={snapshot}
        page={batch}
        label="Orders in this batch"
        columns={COLUMNS}
        href={({ order }) => `/orders/${order.id}`}
        empty="No order of this batch matches."
        labels={BY_URGENCY}
      />
    </>
  );
}
