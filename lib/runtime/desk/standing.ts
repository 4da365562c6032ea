import type { Circumstances } from "../../model/change";
import { bookingDoubt, extraBookings, isProvenAbsent, refundable } from "../../model/knowledge";
import { formatMoney } from "../../model/money";
import type { Order } from "../../model/order";

/** One side of an order in a word or two. `heardAt` is when the provider last said so. */
export interface Standing {
  word: string;
  note: string | null;
  certain: boolean;
  heardAt: number | null;
}

export function roomStanding(order: Order, circumstances: Circumstances): Standing {
  const { booking, sighting, flight, task, watchedSince } = order.progress;
  const extra = extraBookings(order).map(({ supplierReference }) => supplierReference);
  const heardAt = Math.max(booking?.at ?? 0, sighting?.bookings ? sighting.at : 0) || null;
  const say = (word: string, note: string | null = null, certain = true): Standing => ({
    word,
    note,
    certain,
    heardAt,
  });

  if (task?.doubt && task.step === "cancel") return say("Unknown", `${task.subject} may have been cancelled`, false);
  if (booking?.status === "confirmed") {
    if (extra.length > 0) return say("Booked more than once", [booking.supplierReference, ...extra].join(", "), false);
    return booking.attested
      ? say("Booked", `${booking.supplierReference}, on a person's word`)
      : say("Booked", booking.supplierReference);
  }
  if (extra.length > 0)
    return say(extra.length > 1 ? "Booked more than once" : "Booked, not accepted", extra.join(", "), false);
  if (booking) return say(booking.status === "cancelled" ? "Cancelled" : "Not confirmed", booking.supplierReference);
  if (flight?.step === "book") return say("Being booked", "Do not book it again", false);
  if (bookingDoubt(order) && !isProvenAbsent(order, circumstances))
    return say("Unknown", "Do not book it again elsewhere", false);
  return say("Not booked", watchedSince ? "Still watched for a late booking" : null);
}

export function moneyStanding(order: Order): Standing {
  const { payment, task, settledOutside } = order.progress;
  const price = formatMoney(payment?.amount ?? order.terms.price);
  const say = (word: string, note: string | null = null, certain = true): Standing => ({
    word,
    note,
    certain,
    heardAt: payment?.at ?? null,
  });

  if (task?.doubt && task.step === "authorise") return say("Unknown", `${price} may be on hold`, false);
  if (task?.doubt && task.step === "capture") return say("Unknown", `${price} may have been charged`, false);
  if (task?.doubt && task.step === "release") return say("Unknown", `${price} may still be on hold`, false);
  if (settledOutside) return say(settledOutside === "written_off" ? "Written off" : "Paid another way");
  if (payment?.status === "held") return say(`${price} held`, "Not charged");
  if (payment?.status !== "captured") return say("Nothing held or charged");
  const returned = payment.amount.amount - refundable(order).amount;
  const refunds =
    returned > 0 ? `${formatMoney({ ...payment.amount, amount: returned })} refunded or on its way back` : null;
  return say(
    `${price} ${order.terms.card ? "charged" : "on account"}`,
    payment.disputed ? "Disputed" : refunds,
    !payment.disputed,
  );
}
