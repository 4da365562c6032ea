import type { ReactNode } from "react";
import { PaymentLink } from "@/components/orders/payment-link";
import { Badge } from "@/components/ui/badge";
import { Identifier } from "@/components/ui/copy";
import { formatStay } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Facts, Panel } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { TONES } from "@/components/ui/tone";
import { LINK_LABELS, STATUS_LABELS } from "@/components/watch/wording";
import type { OrderPage } from "@/lib/features/orders/order-view";
import type { WatchedEvidence as Evidence } from "@/lib/features/orders/watched-view";
import { formatMoney } from "@/lib/orders/money";
import type { Cause } from "@/lib/orders/order";
import type { Span } from "@/lib/orders/watch/watch";
import { CAUSE_LABELS, DISPUTE_LABELS, providerLabel, spanText } from "@/lib/orders/wording";

type Payment = Evidence["payments"][number];
type Booking = Evidence["bookings"][number];

const MARK_LABELS: Partial<Record<Cause, string>> = { charged_twice: "Extra charge", booked_twice: "Extra booking" };

interface CardProps {
  title: string;
  status: string | null;
  marks?: Payment["marks"];
  facts: Record<string, ReactNode>;
}

function Card({ title, status, marks = [], facts }: CardProps): ReactNode {
  const isAtFault = marks.some(({ isAnswered }) => !isAnswered);
  return (
    <li
      style={TONES.caution}
      className={`toned grid gap-2 rounded-lg border px-3 py-2.5 [&>dl]:grid-cols-[3.75rem_minmax(0,1fr)] [&>dl]:gap-x-2 [&>dl]:gap-y-1 ${isAtFault ? "border-(--tone)" : ""}`}
    >
      <p className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <strong className="font-semibold text-base tabular-nums">{title}</strong>
        <span className="mr-auto text-soft">{status && STATUS_LABELS[status]}</span>
        {marks.map(({ cause, isAnswered }) => (
          <Badge key={cause} tone={isAnswered ? TONES.neutral : TONES.caution}>
            {MARK_LABELS[cause] ?? CAUSE_LABELS[cause]}
            {isAnswered && ", resolved"}
          </Badge>
        ))}
      </p>
      <Facts facts={facts} />
    </li>
  );
}

function recordFacts({ provider, madeAt, madeBy, at, linkedBy, ownOrderId }: Payment | Booking): CardProps["facts"] {
  return {
    Made: (
      <>
        {madeBy > madeAt && "about "}
        <Time at={madeAt} /> at {providerLabel(provider)}
      </>
    ),
    "As of": <Time at={at} />,
    Linked: ownOrderId ? (
      <Link href={`/orders/${ownOrderId}`} className="link">
        Made by Onceover's own order
      </Link>
    ) : (
      LINK_LABELS[linkedBy]
    ),
  };
}

const isExact = ({ madeAt, madeBy }: Payment): boolean => madeAt === madeBy;

function lines(items: { id: string; text: string }[], what: string): ReactNode {
  return (
    items.length > 0 &&
    items.map(({ id, text }) => (
      <span key={id} className="grid">
        {text}
        <Identifier value={id} what={what} />
      </span>
    ))
  );
}

function PaymentCard({ payment, before, link }: { payment: Payment; before?: Payment; link: ReactNode }): ReactNode {
  const { id, amount, status, marks, holdExpiresAt, refundsUntil, instalment } = payment;
  const refunds = payment.refunds.map((one) => ({
    id: one.id,
    text: `${formatMoney(one.amount)}, ${one.status}${one.operation ? ", sent by Onceover" : ""}`,
  }));
  const disputes = payment.disputes.map((one) => ({
    id: one.id,
    text: `${formatMoney(one.amount)}, ${DISPUTE_LABELS[one.status].toLowerCase()}`,
  }));
  const facts = {
    Id: (
      <>
        <Identifier value={id} what="payment id" />
        {link}
      </>
    ),
    Kind: instalment && "Marked by the shop as a part of the price",
    Lapses: status === "held" && holdExpiresAt && <Time at={holdExpiresAt} />,
    Refunds: lines(refunds, "refund id") || (status === "captured" && (refundsUntil ? "None seen" : "Not read")),
    Disputes: lines(disputes, "dispute id"),
    Gap:
      before &&
      isExact(before) &&
      isExact(payment) &&
      `${spanText(Math.abs(payment.madeAt - before.madeAt))} after the one above`,
    ...recordFacts(payment),
  };
  return <Card title={formatMoney(amount)} status={status} marks={marks} facts={facts} />;
}

function BookingCard({ booking }: { booking: Booking }): ReactNode {
  const { id, cost, status, marks, stay, feeUnknown } = booking;
  const fee = feeUnknown ? "Fee not known" : cost.amount > 0 ? `${formatMoney(cost)} fee` : "No fee";
  const facts = {
    Id: <Identifier value={id} what="supplier's reference" />,
    Hotel: stay?.hotel,
    Stay: stay && formatStay(stay),
    ...recordFacts(booking),
  };
  return <Card title={status === "cancelled" ? fee : formatMoney(cost)} status={status} marks={marks} facts={facts} />;
}

function ShopCard({ shop }: { shop: NonNullable<Evidence["shop"]> }): ReactNode {
  const { amount, status, createdAt, updatedAt, paymentId, supplier, supplierReference, checkIn, checkOut, cost } =
    shop;
  const facts = {
    Payment: paymentId && <Identifier value={paymentId} what="the shop's payment id" />,
    Booking: supplierReference && <Identifier value={supplierReference} what="the shop's supplier reference" />,
    Supplier: supplier && providerLabel(supplier),
    Stay: checkIn && checkOut && formatStay({ checkIn, checkOut }),
    Cost: cost && formatMoney(cost),
    Placed: createdAt && <Time at={createdAt} />,
    "As of": <Time at={updatedAt} />,
  };
  return <Card title={amount ? formatMoney(amount) : "No amount given"} status={status} facts={facts} />;
}

function Side({ title, none, children }: { title: string; none: ReactNode; children: ReactNode[] }): ReactNode {
  return (
    <section aria-label={title} className="grid min-w-0 content-start gap-2 bg-card px-4 py-3">
      <h3 className="font-semibold">{title}</h3>
      {children.length > 0 ? <ul className="grid gap-2">{children}</ul> : <p className="text-soft">{none}</p>}
    </section>
  );
}

function absence(noun: string, span: Span | null): ReactNode {
  if (!span) return `No ${noun} is linked to it. The lists for its time have not all been read, so there may be one.`;
  return (
    <>
      No {noun} is linked to it, by lists that go from <Time at={span.from} /> up to <Time at={span.until} />.
    </>
  );
}

export function WatchedEvidence({
  shop,
  payments,
  bookings,
  coverage,
  hasSuggestion,
  links,
}: Evidence & { links: OrderPage["paymentLinks"] }): ReactNode {
  const suggestion = hasSuggestion && (
    <Link href="/watch/suggestions" className="link">
      A suggested link waits for a decision
    </Link>
  );
  const noOrder = (
    <>
      {coverage.orders ? "It is not among the orders that were imported." : "The shop's word on it is not known."}{" "}
      <Link href="/watch/setup#import" className="link">
        Import the shop's orders
      </Link>
    </>
  );
  return (
    <Panel title="What each side has" aside={suggestion} flush>
      <div className="grid gap-px bg-line lg:grid-cols-3">
        <Side title="The shop's order" none={noOrder}>
          {shop ? [<ShopCard key="shop" shop={shop} />] : []}
        </Side>
        <Side title="Payments" none={absence("payment", coverage.payments)}>
          {payments.map((payment, index) => (
            <PaymentCard
              key={payment.provider + payment.id}
              payment={payment}
              before={payments[index - 1]}
              link={<PaymentLink links={links} id={payment.id} />}
            />
          ))}
        </Side>
        <Side title="Bookings" none={absence("booking", coverage.bookings)}>
          {bookings.map((booking) => (
            <BookingCard key={booking.provider + booking.id} booking={booking} />
          ))}
        </Side>
      </div>
    </Panel>
  );
}
