import type { ReactNode } from "react";
import { orderColumns, orderHref } from "@/components/audit/order-columns";
import { HOLDING_LABELS, holdbackText } from "@/components/audit/wording";
import { Badge } from "@/components/ui/badge";
import { formatCount } from "@/components/ui/format";
import { Table } from "@/components/ui/list/table";
import { Panel } from "@/components/ui/page";
import { TONES } from "@/components/ui/tone";
import type { Holdings } from "@/lib/features/privacy/erasure";
import type { ErasureOrder } from "@/lib/features/privacy/erasure-handlers";

const KEPT = {
  "Amounts, states, stays and references": "The accounts must still add up and match the providers'.",
  "Who did what, and when": "History stays verifiable. Only its free text goes.",
  "Each idempotency key and its status": "An old request must never book again.",
  "Webhooks and statement rows": "They hold references and amounts, and no guest's details.",
  "Copies elsewhere": "Providers, partners, backups and earlier exports are out of Onceover's reach.",
};

const COLUMNS = orderColumns<ErasureOrder>({
  heading: "Erasure",
  phone: 4,
  cell: ({ erased, holdback }) =>
    holdback ? (
      <span className="block whitespace-normal max-md:max-w-36">
        <Badge tone={TONES.caution}>Held back</Badge> {holdbackText(holdback)}
      </span>
    ) : (
      <Badge tone={erased ? TONES.good : TONES.info}>{erased ? "Erased" : "Can be erased"}</Badge>
    ),
});

export function ErasureOrders({ orders }: { orders: ErasureOrder[] }): ReactNode {
  const held = orders.some(({ holdback }) => holdback);
  return (
    <Panel
      title="Orders"
      aside={held && "Once approved, an order that is held back is erased by itself when it can be."}
      flush
    >
      <Table label="The guest's orders" columns={COLUMNS} rows={orders} href={orderHref} />
    </Panel>
  );
}

/** `mentions` is known only once the erasure has searched for them. */
export function Extent({
  title,
  holdings,
  mentions,
}: {
  title: string;
  holdings: Holdings;
  mentions?: number;
}): ReactNode {
  const rows = [
    ...Object.entries(HOLDING_LABELS).map(([place, label]) => [label, formatCount(holdings[place as keyof Holdings])]),
    ["Other texts that name the guest", mentions === undefined ? "Searched on erasing" : formatCount(mentions)],
  ];
  return (
    <div className="grid gap-4 md:grid-cols-2">
      <Panel title={title}>
        <dl className="grid gap-2">
          {rows.map(([label, value]) => (
            <div key={label} className="flex justify-between gap-3">
              <dt className="text-soft">{label}</dt>
              <dd className="text-right tabular-nums">{value}</dd>
            </div>
          ))}
        </dl>
      </Panel>
      <Panel title="What is kept, and why">
        <dl className="grid gap-2">
          {Object.entries(KEPT).map(([what, why]) => (
            <div key={what}>
              <dt>{what}</dt>
              <dd className="text-soft text-xs">{why}</dd>
            </div>
          ))}
        </dl>
      </Panel>
    </div>
  );
}
