"use client";

import { BookOpen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { disturbEvents } from "@/app/(desk)/sandbox/actions";
import { type Column, Table } from "@/components/list/table";
import { type ScreenProps, useLive } from "@/components/live/use-live";
import { Badge } from "@/components/ui/badge";
import { plural, sentenceCase } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import { Empty, PageHeading, Panel } from "@/components/ui/page";
import { TONES, type ToneName } from "@/components/ui/tone";
import { formatMoney } from "@/lib/model/money";
import type { SandboxPage } from "@/lib/runtime/desk/sandbox";
import { Breakages } from "./breakages";
import { Happenings } from "./happenings";
import { OrderForm } from "./order-form";
import { Switches } from "./switches";

type Booking = SandboxPage["bookings"][number];
type Payment = SandboxPage["payments"][number];

const PAYMENT_STATUSES: Record<Payment["status"], [ToneName, string]> = {
  requires_payment_method: ["neutral", "Unpaid"],
  requires_action: ["caution", "Awaiting guest"],
  requires_capture: ["info", "Held"],
  succeeded: ["good", "Captured"],
  canceled: ["neutral", "Cancelled"],
};

const ITS_ID: Column<Booking | Payment> = {
  heading: "Its id",
  phone: 3,
  cell: (row) => <span className="font-mono text-soft text-xs">{row.id}</span>,
};

const IDENTIFIERS: Column<Booking | Payment>[] = [
  {
    heading: "Our reference",
    width: "w-44",
    phone: 1,
    cell: (row) => <span className="font-mono text-xs">{row.reference}</span>,
  },
  ITS_ID,
];

const BOOKING_COLUMNS: Column<Booking>[] = [
  ...IDENTIFIERS,
  {
    heading: "Status",
    width: "w-28",
    phone: 4,
    cell: ({ status }) => (
      <Badge tone={status === "confirmed" ? TONES.good : TONES.neutral}>{sentenceCase(status)}</Badge>
    ),
  },
  { heading: "Billed", width: "w-28", right: true, phone: 2, cell: (row) => formatMoney(row.amount) },
];

const PAYMENT_COLUMNS: Column<Payment>[] = [
  ...IDENTIFIERS,
  {
    heading: "Status",
    width: "w-30",
    phone: 4,
    cell: ({ status }) => <Badge tone={TONES[PAYMENT_STATUSES[status][0]]}>{PAYMENT_STATUSES[status][1]}</Badge>,
  },
  { heading: "Amount", width: "w-28", right: true, phone: 2, cell: (row) => formatMoney(row.amount) },
];

const EMPTY = (
  <Empty icon={BookOpen} title="Nothing in the books yet">
    Place an order to see it arrive.
  </Empty>
);

function orderOf({ orderId }: Booking | Payment): string | null {
  return orderId && `/orders/${orderId}`;
}

export function SandboxScreen({ snapshot }: ScreenProps<"sandbox">): ReactNode {
  const sandbox = useLive(snapshot);
  const { bookings, payments, totals, disturbances, mayAct } = sandbox;
  const [chosen, setChosen] = useState<Payment | null>(null);
  const payment = payments.find(({ id }) => id === chosen?.id) ?? chosen;
  const simulate: Column<Payment> = {
    heading: "At Stripe",
    width: "w-22",
    right: true,
    phone: 3,
    cell: (row) => (
      <button type="button" onClick={() => setChosen(row)} className="link">
        Simulate
      </button>
    ),
  };
  // There is no room for both.
  const paymentColumns = mayAct
    ? [...PAYMENT_COLUMNS.filter((column) => column !== ITS_ID), simulate]
    : PAYMENT_COLUMNS;
  return (
    <>
      <PageHeading title="Sandbox">
        Stand-ins for Stripe and Hotelbeds that keep their own books. Break one, place an order, and see that it is
        still booked and charged once.
      </PageHeading>
      {!sandbox.mayAct && (
        <Notice tone="neutral">
          Your role can read the books. Placing orders and breaking providers takes ops or admin.
        </Notice>
      )}
      <div className="grid grid-cols-1 gap-4 xl:grid-cols-2">
        <OrderForm {...sandbox} />
        <Breakages {...sandbox} />
        <Panel title="Disturb Stripe's events" aside="Each order's page lists its own" className="xl:col-span-2">
          <Switches
            choices={disturbances}
            action={disturbEvents}
            mayAct={mayAct}
            className="xl:grid-cols-2 xl:gap-x-12"
          />
        </Panel>
        <Panel
          title="Hotelbeds' books"
          aside={`Newest first · ${plural(totals.liveBookings, "live booking")} in all`}
          flush
        >
          <Table label="Bookings" columns={BOOKING_COLUMNS} rows={bookings} href={orderOf} empty={EMPTY} />
        </Panel>
        <Panel
          title="Stripe's books"
          aside={`Newest first · ${plural(totals.captures, "capture")} and ${plural(totals.liveHolds, "hold")} in all`}
          flush
        >
          <Table label="Payments" columns={paymentColumns} rows={payments} href={orderOf} empty={EMPTY} />
        </Panel>
      </div>
      {payment && <Happenings payment={payment} onClose={() => setChosen(null)} />}
    </>
  );
}
