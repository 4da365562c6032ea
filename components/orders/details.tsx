import type { ReactNode } from "react";
import { PrivacyNote } from "@/components/masking/privacy-note";
import { address } from "@/components/ui/address";
import { Identifier } from "@/components/ui/copy";
import { formatDay } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { useOwnZone } from "@/components/ui/list/use-zone";
import { Facts, Panel } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import type { OrderPage } from "@/lib/features/orders/order-view";
import { formatMoney } from "@/lib/orders/money";
import { providerLabel } from "@/lib/orders/wording";
import { arrivalsAt } from "./arrivals";
import { PaymentLink } from "./payment-link";

const SETTLEMENTS = { card: "", partner: ", on the partner's account", hotel: ", payable at the hotel" };

function time(iso: string | null): ReactNode {
  return iso && <Time at={Date.parse(iso)} />;
}

function freeCancellation({ freeCancellationUntil: until, createdAt }: OrderPage["booking"]): ReactNode {
  if (!until) return null;
  return Date.parse(until) <= Date.parse(createdAt) ? "No" : <>deadline {time(until)}</>;
}

function identifier(value: string | null, what: string): ReactNode {
  return value && <Identifier value={value} what={what} />;
}

function Hotel({ hotel }: { hotel: string }): ReactNode {
  return (
    <>
      <Link href={address("/orders", { hotel })} className="link">
        {hotel}
      </Link>
      <Link href={arrivalsAt(hotel, useOwnZone())} className="link block w-fit text-xs">
        Who arrives tomorrow?
      </Link>
    </>
  );
}

export function WatchedDetails({ booking, watched, privacy }: OrderPage): ReactNode {
  const { firstName, lastName, email } = booking.guest;
  const name = `${firstName} ${lastName}`.trim();
  const identifiers = {
    "Shop's order number": identifier(watched?.number ?? null, "order number"),
    "Onceover's reference": identifier(booking.reference, "reference"),
    "Order id": identifier(booking.id, "order id"),
  };
  return (
    <>
      <Panel title="Guest" aside={<PrivacyNote privacy={privacy} orderId={booking.id} />}>
        {name || email ? (
          <Facts facts={{ Name: name, Email: email }} />
        ) : (
          <p className="text-soft">No record names the guest.</p>
        )}
      </Panel>
      <Panel title="Identifiers">
        <Facts facts={identifiers} stacked />
      </Panel>
    </>
  );
}

export function Details({
  booking,
  partner,
  privacy,
  checkoutKey,
  margin,
  payments,
  paymentLinks,
}: OrderPage): ReactNode {
  const { guest, rooms, payment } = booking;
  const party = rooms.flatMap((room) => room.guests).map(({ firstName, lastName }) => `${firstName} ${lastName}`);
  const guestFacts = {
    Name: `${guest.firstName} ${guest.lastName}`,
    Email: guest.email,
    Phone: guest.phone,
    Party: party.join(", "),
    Remark: booking.remark,
  };
  const stayFacts = {
    Hotel: booking.hotel && <Hotel hotel={booking.hotel} />,
    "Check-in": booking.checkIn && formatDay(booking.checkIn),
    "Check-out": booking.checkOut && formatDay(booking.checkOut),
    Rooms: booking.roomCount,
    Price: formatMoney(booking.price) + SETTLEMENTS[booking.settlement],
    Deposit: booking.deposit && formatMoney(booking.deposit),
    "Balance due": booking.balance.amount > 0 && booking.state !== "cancelled" && time(booking.balanceDueAt),
    "Supplier cost": booking.cost && `${formatMoney(booking.cost)} at ${providerLabel(booking.supplier)}`,
    Margin: margin && <span className={margin.amount < 0 ? "text-caution" : undefined}>{formatMoney(margin)}</span>,
    "Hold lapses": time(booking.payments.findLast(({ holdExpiresAt }) => holdExpiresAt)?.holdExpiresAt ?? null),
    "Checkout expiry": time(booking.expiresAt),
    "Free to cancel": freeCancellation(booking),
  };
  const identifiers = {
    Partner: (
      <Link href={`/orders?partner=${partner.id}`} className="link">
        {partner.name}
      </Link>
    ),
    "Partner's key": checkoutKey && (
      <Identifier value={checkoutKey.text} what="idempotency key" href={`/keys/${checkoutKey.id}`} />
    ),
    "Partner's reference": identifier(booking.clientReference, "client reference"),
    "Supplier's reference": identifier(booking.supplierReference, "supplier's reference"),
    [payments.length > 1 ? "First payment" : "Payment"]: payment.id && (
      <>
        {identifier(payment.id, "payment id")}
        <PaymentLink links={paymentLinks} id={payment.id} />
      </>
    ),
    "Order id": identifier(booking.id, "order id"),
  };
  return (
    <>
      <Panel title="Guest" aside={<PrivacyNote privacy={privacy} orderId={booking.id} />}>
        <Facts facts={guestFacts} />
      </Panel>
      <Panel title="Stay and price">
        <Facts facts={stayFacts} />
      </Panel>
      <Panel title="Identifiers">
        <Facts facts={identifiers} stacked />
      </Panel>
      {Object.keys(booking.metadata).length > 0 && (
        <Panel title="Metadata">
          <Facts facts={booking.metadata} />
        </Panel>
      )}
    </>
  );
}
