"use client";

import { Send } from "lucide-react";
import type { ReactNode } from "react";
import { address } from "@/components/ui/address";
import { Badge } from "@/components/ui/badge";
import { Identifier } from "@/components/ui/copy";
import { sentenceCase } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { ExportButton } from "@/components/ui/list/export-button";
import { Pager } from "@/components/ui/list/pager";
import { type Column, Table } from "@/components/ui/list/table";
import { Tabs } from "@/components/ui/list/tabs";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Breadcrumb, Empty, PageHeading, Panel } from "@/components/ui/page";
import { Time, useNow } from "@/components/ui/time";
import { TONES } from "@/components/ui/tone";
import { Deliveries } from "@/components/webhooks/deliveries";
import type { Balance } from "@/lib/features/partners/balance";
import type { EndpointRow, PartnerPage } from "@/lib/features/partners/views";
import { EVENT_TYPES } from "@/lib/orders/event-types";
import { formatMoney } from "@/lib/orders/money";
import { Permissions } from "./permissions";
import { undeliveredText } from "./wording";

const BALANCE_COLUMNS: Column<Balance & { id: string }>[] = [
  { heading: "Currency", width: "w-20", phone: 1, cell: ({ id }) => id },
  { heading: "Reserved", right: true, cell: (row) => <span className="text-soft">{formatMoney(row.reserved)}</span> },
  { heading: "Charged", right: true, cell: (row) => formatMoney(row.charged) },
  { heading: "Refunded", right: true, cell: (row) => formatMoney(row.refunded) },
  { heading: "Paid", right: true, cell: (row) => formatMoney(row.paid) },
  {
    heading: "Balance",
    right: true,
    phone: 2,
    cell: (row) => <b className="font-semibold">{formatMoney(row.owed)}</b>,
  },
];

function EndpointStatus({ enabled, pausedUntil }: EndpointRow): ReactNode {
  const now = useNow();
  if (!enabled) return <Badge tone={TONES.bad}>Disabled: it answered 410</Badge>;
  if (!pausedUntil || pausedUntil <= now) return <Badge tone={TONES.good}>Enabled</Badge>;
  return (
    <Badge tone={TONES.caution}>
      Paused, resumes <Time at={pausedUntil} />
    </Badge>
  );
}

const ENDPOINT_COLUMNS: Column<EndpointRow>[] = [
  { heading: "Address", phone: 1, cell: ({ id, url }) => <span title={id}>{url}</span> },
  {
    heading: "Events",
    phone: 3,
    cell: ({ events }) => (
      <span title={events.join(", ")} className="text-soft">
        {events.length === EVENT_TYPES.length ? "All events" : events.join(", ")}
      </span>
    ),
  },
  { heading: "Status", width: "w-52", phone: 2, cell: (row) => <EndpointStatus {...row} /> },
  { heading: "Added", width: "w-26", right: true, cell: (row) => <Time at={row.createdAt} className="text-faint" /> },
];

function tabLabel(partner: PartnerPage, status: "pending" | "failed" | "delivered" | undefined): string {
  if (!status) return "All";
  const counted = status !== "delivered" && partner.undelivered[status] > 0;
  return sentenceCase(status) + (counted ? ` (${undeliveredText(partner, status)})` : "");
}

export function PartnerScreen({ snapshot }: ScreenProps<"partner">): ReactNode {
  const { params } = snapshot;
  const partner = useLive(snapshot);
  const { id, name, balances, endpoints, deliveries, mayResend } = partner;
  const tabs = ([undefined, "pending", "failed", "delivered"] as const).map((status) => ({
    label: tabLabel(partner, status),
    href: address(`/partners/${id}`, { status }),
    current: params.status === status,
  }));
  return (
    <>
      <Breadcrumb parent="Partners" href="/partners">
        <Identifier value={id} what="partner id" />
      </Breadcrumb>
      <PageHeading title={name}>
        <Link href={address("/orders", { partner: id })} className="link">
          Its orders
        </Link>
      </PageHeading>
      <div className="grid grid-cols-1 gap-4 2xl:grid-cols-2">
        <Panel
          title="On account"
          aside={
            partner.mayReadBooks && (
              <Link href={`/finance/partners/${id}`} className="link">
                Statements, payments and credit limit
              </Link>
            )
          }
          flush
        >
          <Table
            label="Balances"
            columns={BALANCE_COLUMNS}
            rows={balances.map((balance) => ({ ...balance, id: balance.owed.currency }))}
            empty="It has booked nothing on account."
          />
        </Panel>
        <Permissions {...partner} />
      </div>
      <Panel title="Webhook endpoints" flush>
        <Table
          label="Endpoints"
          columns={ENDPOINT_COLUMNS}
          rows={endpoints}
          empty="None. The partner adds its own, with POST /v1/webhook-endpoints."
        />
      </Panel>
      <div className="mt-2 flex items-center justify-between gap-3">
        <h2 className="font-semibold">Deliveries</h2>
        <ExportButton name="deliveries" params={params} />
      </div>
      <Tabs label="Delivery status" tabs={tabs} />
      <div className="card overflow-hidden">
        <Deliveries
          key={snapshot.at}
          rows={deliveries.rows}
          mayResend={mayResend}
          withOrder
          empty={
            <Empty icon={Send} title={`No ${params.status ?? ""} deliveries`}>
              Each event for one of its endpoints is listed here, with every attempt.
            </Empty>
          }
        />
        <Pager page={deliveries} params={params} />
      </div>
    </>
  );
}
