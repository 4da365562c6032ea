"use client";

import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { Approvals } from "@/components/approvals/approvals";
import { Actions } from "@/components/casework/actions";
import { Notes } from "@/components/casework/notes";
import { OrderPostings } from "@/components/finance/ledger/order-postings";
import { StateBadge } from "@/components/orders/state-badge";
import { PathDiagram } from "@/components/overview/state-diagram";
import { Deadline, WaitingFor } from "@/components/queue/case-table";
import { NextCase } from "@/components/queue/next-case";
import { Ownership } from "@/components/queue/ownership";
import { OrderFindings } from "@/components/reconciliation/order-findings";
import { RelatedOrders } from "@/components/support/related-orders";
import { Identifier } from "@/components/ui/copy";
import { formatStay } from "@/components/ui/format";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Notice } from "@/components/ui/notice";
import { Breadcrumb, Figure, Figures, Panel, Verdict } from "@/components/ui/page";
import { Time, useNow } from "@/components/ui/time";
import { OrderEvents } from "@/components/webhooks/order-events";
import type { OrderPage } from "@/lib/features/orders/order-view";
import type { Standing } from "@/lib/features/orders/standing";
import { formatMoney } from "@/lib/orders/money";
import { CAUSE_LABELS } from "@/lib/orders/wording";
import { Details, WatchedDetails } from "./details";
import { PaymentLink } from "./payment-link";
import { Payments } from "./payments";
import { Refunds } from "./refunds";
import { ThreeViews } from "./three-views";
import { Timeline } from "./timeline";
import { Voucher } from "./voucher";
import { WatchedEvidence } from "./watched-evidence";

function StandingFigure({ label, standing, link }: { label: string; standing: Standing; link?: ReactNode }): ReactNode {
  const { word, note, certain, heardAt } = standing;
  const notes = (note || heardAt || link) && (
    <>
      {note}
      {note && heardAt && " · "}
      {heardAt && (
        <>
          {note ? "last" : "Last"} heard <Time at={heardAt} />
        </>
      )}
      {link}
    </>
  );
  return (
    <Figure label={label} note={notes}>
      <span className={certain ? undefined : "text-caution"}>{word}</span>
    </Figure>
  );
}

function NextCheck({ dueAt }: { dueAt: number }): ReactNode {
  return useNow() < dueAt ? (
    <>
      Next automatic check <Time at={dueAt} />
    </>
  ) : (
    "An automatic check is due"
  );
}

function CaseFigure({ cases, dueAt, watched }: OrderPage): ReactNode {
  const notes = (
    <>
      {cases.map(({ id, needsPerson, atRisk, deadline }) => (
        <span key={id} className="mb-0.5 flex flex-wrap items-center gap-x-2">
          <WaitingFor needsPerson={needsPerson} />
          {formatMoney(atRisk)} at risk
          {deadline && <Deadline deadline={deadline} />}
        </span>
      ))}
      {dueAt ? <NextCheck dueAt={dueAt} /> : cases.length === 0 && !watched && "No further check is planned"}
    </>
  );
  return (
    <Figure label="Open case" note={notes}>
      {cases.map(({ cause }) => CAUSE_LABELS[cause]).join("; ") || "None"}
    </Figure>
  );
}

function Path({ path }: Pick<OrderPage, "path">): ReactNode {
  return (
    <Panel title="Path">
      <div className="max-md:hidden">
        <PathDiagram path={path} />
      </div>
      <ol className="flex flex-wrap gap-1.5 md:hidden">
        {path.map((state, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a state can recur, and the path only grows
          <li key={index} className="flex items-center gap-1.5">
            {index > 0 && <ArrowRight className="size-3 text-faint" />}
            <StateBadge state={state} />
          </li>
        ))}
      </ol>
    </Panel>
  );
}

export function OrderScreen({ snapshot }: ScreenProps<"order">): ReactNode {
  const order = useLive(snapshot);
  const { booking, watched } = order;
  const { guest, hotel, checkIn, checkOut } = booking;
  const about = [
    watched && "Run by another checkout",
    `${guest.firstName} ${guest.lastName}`.trim(),
    hotel,
    checkIn && checkOut && formatStay({ checkIn, checkOut }),
  ];
  // Several payments each have their link below.
  const [only, another] = order.paymentLinks;
  // Support asks about the guest first, and operations about the timeline.
  const related = <RelatedOrders orderId={booking.id} />;
  return (
    <>
      <Breadcrumb parent="Orders" href="/orders">
        <Identifier
          value={watched?.number ?? booking.reference}
          what={watched?.number ? "order number" : "reference"}
        />
        <StateBadge state={booking.state} />
        <NextCase orderId={booking.id} hasCase={order.cases.length > 0} />
      </Breadcrumb>
      <Verdict text={order.verdict}>
        {about.filter(Boolean).join(" · ")} · placed <Time at={Date.parse(booking.createdAt)} />
      </Verdict>
      <Figures className="grid-cols-2 max-md:*:last:col-span-2 md:grid-cols-4 md:*:last:col-span-2">
        <StandingFigure label="Room" standing={order.room} />
        <StandingFigure
          label="Money"
          standing={order.money}
          link={only && !another && <PaymentLink links={[only]} id={only.id} />}
        />
        <CaseFigure {...order} />
      </Figures>
      {order.abandoned && (
        <Notice tone="caution">
          The worker that was handling this order is gone, and no other has taken over yet. The order carries on by
          itself once one does, so do not book it again.
        </Notice>
      )}
      {order.cases.length > 0 && (
        // It loads after the page, and must not move the buttons below when it does.
        <div className="min-h-8">
          <Ownership orderId={booking.id} />
        </div>
      )}
      <Approvals order={order} />
      <Actions order={order} />
      <Payments {...order} />
      <Refunds {...order} />
      <OrderFindings orderId={booking.id} />
      <ThreeViews {...order} />
      {watched && <WatchedEvidence {...watched} links={order.paymentLinks} />}
      <Voucher {...order} />
      {!order.may.act && related}
      <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_23rem]">
        <div className="grid grid-cols-1 gap-4">
          <Timeline orderId={booking.id} {...order.timeline} />
          {!watched && <OrderEvents orderId={booking.id} />}
        </div>
        <div className="grid grid-cols-1 gap-4">
          <Notes {...order} />
          {watched ? <WatchedDetails {...order} /> : <Details {...order} />}
        </div>
      </div>
      {order.may.act && related}
      <OrderPostings orderId={booking.id} state={booking.state} />
      {!watched && <Path path={order.path} />}
    </>
  );
}
