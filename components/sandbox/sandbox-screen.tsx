"use client";

import { BookOpen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { disturbEvents } from "@/app/(desk)/sandbox/actions";
import { Badge } from "@/components/ui/badge";
import { plural, sentenceCase } from "@/components/ui/format";
import { type Column, Table } from "@/components/ui/list/table";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Notice } from "@/components/ui/notice";
import { Empty, PageHeading, Panel } from "@/components/ui/page";
import { TONES, type ToneName } from "@/components/ui/tone";
import type { SandboxPage } from "@/lib/features/sandbox/handlers";
import { formatMoney } from "@/lib/orders/money";
import { providerLabel } from "@/lib/orders/wording";
import { Breakages } from "./breakages";
import { Happenings } from "./happenings";
import { OrderForm } from "./order-form";
import { Payouts } from "./payouts";
import { Switches } from "./switches";
import { Tour } from "./tour";

type Booking = SandboxPage["bookings"][number];
type Payment = SandboxPage["payments"][number];

const PAYMENT_STATUSES: Record<Payment["status"], [ToneName, string]> = {
  requires_payment_method: ["neutral", "Unpaid"],
  requires_action: ["caution", "Awaiting guest"],
  processing: ["caution", "Pending"],
  requires_capture: ["info", "Held"],
  succeeded: ["good", "Captured"],
  canceled: ["neutral", "Cancelled"],
};

const BOOKING_TONES: Record<Booking["status"], ToneName> = {
  confirmed: "good",
  pending: "caution",
  cancelled: "neutral",
};

const OF_A_PAYMENT = "Onceover hears of it only through a signed event, or from the guest's browser.";
const OF_A_BOOKING = "If no notification tells Onceover, Check now on the order shows it.";

const IDENTIFIERS: Column<Booking | Payment> = {
  heading: "Our reference, theirs",
  phone: 1,
  cell: (row) => (
    <>
      <span className="block truncate font-mono text-xs">{row.reference}</span>
      <span className="block truncate font-mono text-soft text-xs">
        <span className="font-sans">{providerLabel(row.provider)}</span> {row.id}
      </span>
    </>
  ),
};

const BOOKING_COLUMNS: Column<Booking>[] = [
  IDENTIFIERS,
  {
    heading: "Status",
    width: "w-28",
    phone: 4,
    cell: ({ status }) => <Badge tone={TONES[BOOKING_TONES[status]]}>{sentenceCase(status)}</Badge>,
  },
  { heading: "Billed", width: "w-24", right: true, phone: 2, cell: (row) => formatMoney(row.amount) },
];

const PAYMENT_COLUMNS: Column<Payment>[] = [
  IDENTIFIERS,
  {
    heading: "Status",
    width: "w-30",
    phone: 4,
    cell: ({ status }) => <Badge tone={TONES[PAYMENT_STATUSES[status][0]]}>{PAYMENT_STATUSES[status][1]}</Badge>,
  },
  { heading: "Amount", width: "w-24", right: true, phone: 2, cell: (row) => formatMoney(row.amount) },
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
  const [chosen, setChosen] = useState<{ row: Booking | Payment; intro: string } | null>(null);
  const latest = [...bookings, ...payments].find(({ id }) => id === chosen?.row.id);
  function simulating<Row extends Booking | Payment>(columns: Column<Row>[], intro: string): Column<Row>[] {
    if (!mayAct) return columns;
    const cell = (row: Row): ReactNode => (
      <button
        type="button"
        onClick={() => setChosen({ row, intro: `It happens at ${providerLabel(row.provider)}. ${intro}` })}
        className="link"
      >
        Simulate
      </button>
    );
    return [...columns, { heading: "What next", width: "w-26", right: true, phone: 3, cell }];
  }
  return (
    <>
      <PageHeading title="Sandbox">
        Stand-ins for the payment providers and suppliers that keep their own books. Break one, place an order, and see
        that it is still booked and charged once.
      </PageHeading>
      {!sandbox.mayAct && (
        <Notice tone="neutral">
          Your role can read the books. Placing orders and breaking providers takes ops or admin.
        </Notice>
      )}
      <Tour {...sandbox} />
      <div className="grid grid-cols-1 gap-4 xl:grid-cols-2">
        <OrderForm {...sandbox} />
        <Breakages {...sandbox} />
        <Panel title="Disturb the providers' events" aside="Each order's page lists its own" className="xl:col-span-2">
          <Switches
            choices={disturbances}
            action={disturbEvents}
            mayAct={mayAct}
            className="xl:grid-cols-2 xl:gap-x-12"
          />
        </Panel>
        <Payouts {...sandbox.payouts} />
        {mayAct && (
          <Panel title="Another shop to scan" className="xl:col-span-2">
            <p className="text-soft text-sm">
              Its own checkout has used this Stripe and Hotelbeds for a month, and made some mistakes. A scan finds them
              by the order number in <code>order_id</code>. The books below leave its records out.{" "}
              <a href="/export/shop-orders" download className="link">
                Download its orders to import
              </a>
            </p>
          </Panel>
        )}
        <Panel
          title="The suppliers' books"
          aside={`Newest first · ${plural(totals.liveBookings, "live booking")} in all`}
          flush
        >
          <Table
            label="Bookings"
            columns={simulating(BOOKING_COLUMNS, OF_A_BOOKING)}
            rows={bookings}
            href={orderOf}
            empty={EMPTY}
          />
        </Panel>
        <Panel
          title="The payment providers' books"
          aside={`Newest first · ${plural(totals.captures, "capture")} and ${plural(totals.liveHolds, "hold")} in all`}
          flush
        >
          <Table
            label="Payments"
            columns={simulating(PAYMENT_COLUMNS, OF_A_PAYMENT)}
            rows={payments}
            href={orderOf}
            empty={EMPTY}
          />
        </Panel>
      </div>
      {chosen && <Happenings row={latest ?? chosen.row} intro={chosen.intro} onClose={() => setChosen(null)} />}
    </>
  );
}
