import type { ReactNode } from "react";
import { TextField } from "@/components/ui/form/fields";
import { formatDay, plural } from "@/components/ui/format";
import { useLookUp } from "@/components/ui/live/use-live";
import { Notice } from "@/components/ui/notice";
import { Facts } from "@/components/ui/page";
import type { Booking } from "@/lib/orders/booking-view";
import { formatMoney } from "@/lib/orders/money";
import { ActionForm, type Session } from "./action-form";

function ReadOut({ reference, guest, hotel, checkIn, checkOut, roomCount, cost, price }: Booking): ReactNode {
  const facts = {
    "Our reference": (
      <span className="font-mono">
        {reference.match(/.{1,4}/g)?.map((part, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: the groups of one reference never move
          <span key={index} className="mr-1.5 inline-block">
            {part}
          </span>
        ))}
      </span>
    ),
    Guest: `${guest.firstName} ${guest.lastName}`,
    Hotel: [hotel, plural(roomCount, "room")].filter(Boolean).join(", "),
    Dates: checkIn && checkOut && `${formatDay(checkIn)} to ${formatDay(checkOut)}`,
    Cost: cost && (
      <>
        {formatMoney(cost)} <span className="text-faint">(the guest pays {formatMoney(price)})</span>
      </>
    ),
  };
  return (
    <section aria-label="Read out on the phone" className="grid gap-2 rounded-lg border bg-sunken p-3">
      <h3 className="font-medium">Read out on the phone</h3>
      <Facts facts={facts} />
    </section>
  );
}

export function ConfirmForm({ session }: { session: Session }): ReactNode {
  const { seen, form } = session;
  const { contact, note } = form.values;
  // A request has its number already.
  const known = seen.booking.state === "supplier_pending" ? seen.booking.supplierReference : null;
  const reference = form.bind("supplierReference", known ?? "");
  const supplierReference = reference.value.trim();
  const other = useLookUp(
    "orderWithBooking",
    supplierReference ? { id: seen.booking.id, supplierReference } : null,
  ).data;
  // The control gives the reader's local time, which only their browser can place.
  const calledAt = form.values.calledAt ? new Date(form.values.calledAt).toJSON() : undefined;
  return (
    <ActionForm session={session} input={{ action: "confirm", supplierReference, calledAt, contact, note }}>
      <ReadOut {...seen.booking} />
      <TextField
        label="Supplier reference"
        hint="As the supplier or the hotel gave it to you."
        required
        {...reference}
      />
      {other && (
        <Notice tone="caution" role="status">
          That number is on order{" "}
          <a href={`/orders/${other.id}`} target="_blank" rel="noreferrer" className="font-semibold underline">
            {other.reference}
          </a>
          . Ask them to read it again.
        </Notice>
      )}
      <div className="grid gap-x-3 gap-y-4 sm:grid-cols-2">
        <TextField label="Spoke to (optional)" {...form.bind("contact")} />
        <TextField label="Time of the call (optional)" type="datetime-local" {...form.bind("calledAt")} />
      </div>
      <TextField label="Note (optional)" maxLength={2000} {...form.bind("note")} />
    </ActionForm>
  );
}
