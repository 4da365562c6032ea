"use client";

import { CopyPlus } from "lucide-react";
import type { ReactNode } from "react";
import { Escalate } from "@/components/casework/escalate";
import { OrderName } from "@/components/orders/order-name";
import { StateBadge } from "@/components/orders/state-badge";
import { Badge } from "@/components/ui/badge";
import { formatStay, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { type Column, Table } from "@/components/ui/list/table";
import { useLive } from "@/components/ui/live/use-live";
import { Message } from "@/components/ui/message";
import { Notice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/page";
import { TONES } from "@/components/ui/tone";
import type { MoneyPosition } from "@/lib/features/orders/money-position";
import type { Related, RelatedOrder } from "@/lib/features/support/views";
import { formatMoney } from "@/lib/orders/money";
import { DuplicateDecided } from "./duplicate-decision";
import { replyTo } from "./reply";
import { replayNote, troublesOf, WORDINGS } from "./wording";

/** Beyond this many orders, those that need no second look are folded away. */
const MOST_UNFOLDED = 6;

function amountColumn(heading: string, part: keyof MoneyPosition): Column<RelatedOrder> {
  return {
    heading,
    width: "w-24",
    right: true,
    phone: 4,
    cell: ({ card }) =>
      card[part].amount === 0 ? (
        <span data-empty className="text-faint">
          –
        </span>
      ) : (
        <span className="font-medium">
          <span className="font-normal text-faint md:hidden">{heading} </span>
          {formatMoney(card[part])}
        </span>
      ),
  };
}

function columnsFor(orderId: string, isDecided: boolean): Column<RelatedOrder>[] {
  return [
    {
      heading: "Order",
      width: "w-48",
      phone: 1,
      cell: (row) => (
        <>
          <span className="block font-mono text-xs">
            <OrderName order={row} />
          </span>
          {row.id === orderId && <span className="block text-faint text-xs">This order</span>}
        </>
      ),
    },
    {
      heading: "State",
      width: "w-46",
      phone: 2,
      cell: (row) => (
        <span className="grid justify-items-end gap-0.5 md:justify-items-start">
          <StateBadge state={row.state} />
          {row.probableDuplicate && (
            <Badge tone={isDecided ? TONES.neutral : TONES.caution}>
              <CopyPlus className="size-3" />
              {isDecided ? "Alike, and kept" : "Probable duplicate"}
            </Badge>
          )}
          {troublesOf(row).map((trouble) => (
            <Badge key={trouble} tone={TONES.caution}>
              {trouble}
            </Badge>
          ))}
        </span>
      ),
    },
    {
      heading: "Stay",
      spare: true,
      phone: 3,
      cell: ({ stay, settlement }) => (
        <>
          {stay?.hotel || "–"}
          <span className="block truncate text-faint text-xs">
            {stay && formatStay(stay)}
            {(settlement === "account" || settlement === "billed") && " · on the partner's account"}
            {settlement === "hotel" && " · payable at the hotel"}
          </span>
        </>
      ),
    },
    amountColumn("Held", "held"),
    amountColumn("Captured", "captured"),
    amountColumn("Released", "released"),
    amountColumn("Refunded", "refunded"),
  ];
}

function DuplicateCase({ duplicate, mayEscalate }: Related): ReactNode {
  if (!duplicate) return null;
  if (!duplicate.raised) return mayEscalate && <Escalate orderId={duplicate.orderId} cause="probable_duplicate" />;
  return (
    <p role="status">
      Operations has a case for this, on{" "}
      <Link href={`/orders/${duplicate.orderId}`} className="link font-mono text-xs">
        {duplicate.reference}
      </Link>
      .
    </p>
  );
}

/** It moves to the top of the page, whose heading speaks of one order and could be taken for the whole answer. */
function DuplicateWarning({ by, twin, resolved }: NonNullable<Related["duplicate"]>): ReactNode {
  return (
    <div className="order-first">
      <Notice tone={resolved ? "info" : "caution"}>
        {by === "stay"
          ? "This guest has more than one live order for this stay"
          : "The partner gave more than one live order this client reference"}
        . Another is{" "}
        <Link href={`/orders/${twin.id}`} className="font-medium underline">
          {twin.reference}
        </Link>
        . {resolved && "Operations has closed the case for this. "}
        <a href="#charges" className="font-medium underline">
          See what was charged
        </a>
      </Notice>
    </div>
  );
}

/** The guest's other orders and a verdict. It loads itself, and shows nothing when there is nothing to explain. */
export function RelatedOrders({ orderId }: { orderId: string }): ReactNode {
  const related = useLive({ view: "related", params: { id: orderId }, data: null, at: 0 });
  if (!related) return null;
  const { orders, coverage, duplicate, decision } = related;
  const { tone, answer, reason } = WORDINGS[related.verdict];
  const isShown = (order: RelatedOrder): boolean =>
    orders.length <= MOST_UNFOLDED || order.id === orderId || order.probableDuplicate || troublesOf(order).length > 0;
  const others = orders.filter((order) => !isShown(order));
  const table = (label: string, rows: RelatedOrder[]): ReactNode => (
    <div className="overflow-hidden rounded-lg border max-md:[&_td:has([data-empty])]:hidden max-md:[&_td:nth-child(n+5)]:col-start-2">
      <Table
        label={label}
        columns={columnsFor(orderId, duplicate?.resolved === true)}
        rows={rows}
        href={({ id }) => (id === orderId ? null : `/orders/${id}`)}
      />
    </div>
  );
  const compared = {
    all: `${plural(orders.length, "order")} with this email`,
    nearest: `Only the nearest ${orders.length} orders with this email`,
    erased: "Only this order, as its email was erased",
    no_email: "Only this order number, as no email is known",
  }[coverage];
  return (
    <>
      {duplicate && !(duplicate.resolved && decision) && <DuplicateWarning {...duplicate} />}
      {decision && (
        <div className="order-first">
          <DuplicateDecided {...decision} />
        </div>
      )}
      <Panel title="Was the guest charged twice?" aside={compared}>
        <div id="charges" className="grid grid-cols-1 gap-3">
          <Notice tone={tone}>
            <strong className="font-semibold">{answer}</strong> {reason} {replayNote(related)}
          </Notice>
          {table("The guest's orders", orders.filter(isShown))}
          {others.length > 0 && (
            <details>
              <summary className="link w-fit">{plural(others.length, "other order")} with this email</summary>
              <div className="mt-2">{table("Other orders", others)}</div>
            </details>
          )}
          <DuplicateCase {...related} />
          <Message title="Reply to the guest" what="reply" text={replyTo(related)} />
        </div>
      </Panel>
    </>
  );
}
