import type { Payment, Stay, SupplierBooking } from "../model/calls";
import type { Circumstances } from "../model/change";
import { extraBookings, isBookingGone, isUnlisted, refundOwed, staysDiffer } from "../model/knowledge";
import { formatMoney, type Money, sameMoney } from "../model/money";
import type { Order } from "../model/order";
import { providerLabel, STATE_LABELS } from "../model/wording";
import { refunded } from "./approvals-rule";

interface Line {
  label: string;
  value: string | Stay;
  /** How it disagrees with our record. */
  conflict: string | null;
}

/** What one party holds about the order. It names no guest, so every role may read it. */
interface View {
  party: string;
  source: string;
  /** When the source last said so. Null if it never has. */
  at: number | null;
  /** When a later look-up failed, which leaves the lines as they were. */
  failedAt: number | null;
  lines: Line[];
}

export type ThreeViews = [ours: View, payments: View, supplier: View];

const PAYMENT_WORDS: Readonly<Record<Payment["status"], string>> = {
  new: "Not authorised",
  action_required: "Waiting for the guest",
  processing: "Being authorised",
  declined: "Declined",
  held: "Held",
  captured: "Captured",
  released: "Released",
};

const BOOKING_WORDS = { confirmed: "Confirmed", cancelled: "Cancelled", pending: "Not confirmed" };

function line(label: string, value: Line["value"], conflict: string | false | null = null): Line {
  return { label, value, conflict: conflict || null };
}

function stayLine(stay: Stay | null, conflict: string | false | null = null): Line[] {
  return stay ? [line("Stay", stay, conflict)] : [];
}

function unlessZero(label: string, money: Money, conflict: string | false = false): Line[] {
  return money.amount > 0 ? [line(label, formatMoney(money), conflict)] : [];
}

function ourBooking({ state, progress: { booking, task, ending } }: Order): string {
  if (state === "cancelled") return `${booking?.supplierReference}, cancelled`;
  if (ending) return "None wanted";
  if (booking) return booking.attested ? `${booking.supplierReference}, on a person's word` : booking.supplierReference;
  return task?.step === "book" && task.doubt ? "Asked for, no answer" : "None yet";
}

function ourView(order: Order): View {
  const { quote } = order.progress;
  const amount = refunded(order, ({ external }) => !external).amount + refundOwed(order).amount;
  const lines = [
    line("State", STATE_LABELS[order.state]),
    line("Price", formatMoney(order.terms.price)),
    ...unlessZero("Refunds", { ...order.terms.price, amount }),
    line("Booking", ourBooking(order)),
    ...(quote ? [...stayLine(quote.stay), line("Cost", formatMoney(quote.cost))] : []),
  ];
  return { party: "Our record", source: "Last change of state", at: order.changedAt, failedAt: null, lines };
}

function statusConflict({ progress: { ending, settledOutside } }: Order, { status }: Payment): string | false {
  if (status === "captured") return ending !== null && "The order is not going ahead";
  return status === "released" && !ending && !settledOutside && "The order still needs this money";
}

function paymentLines(order: Order, payment: Payment): Line[] {
  const { price } = order.terms;
  const outside = refunded(order, ({ external }) => external === true);
  const unexpected = outside.amount > 0 && `${formatMoney(outside)} was not sent from here`;
  const live = payment.status === "held" || payment.status === "captured";
  return [
    line("Payment", PAYMENT_WORDS[payment.status], statusConflict(order, payment)),
    ...(live ? unlessZero("Amount", payment.amount, !sameMoney(payment.amount, price) && "Not the order's price") : []),
    ...unlessZero(
      "Refunded",
      refunded(order, ({ status }) => status !== "requested"),
      unexpected,
    ),
    ...unlessZero("Refund failed", refundOwed(order), "Still owed to the guest"),
    ...(payment.disputed ? [line("Dispute", "Raised by the guest", "The card's issuer may take the money back")] : []),
  ];
}

function paymentView(order: Order, { payments }: Circumstances): View {
  const { payment } = order.progress;
  const { card } = order.terms;
  return {
    party: card ? providerLabel(payments.name) : "Partner's account",
    source: card ? "Its latest answer" : "Last posting",
    at: payment?.at ?? null,
    failedAt: null,
    lines: payment ? paymentLines(order, payment) : [line("Payment", "None yet")],
  };
}

function bookingConflict(order: Order, booking: SupplierBooking): string | false {
  const { progress, state } = order;
  if (booking !== progress.booking) {
    if (!extraBookings(order).includes(booking)) return false;
    return progress.task?.step === "book" ? "Not accepted as this order's booking" : "Nobody has paid for it";
  }
  const wanted = !progress.ending && state !== "cancelled" && state !== "cancelling";
  return wanted && booking.status !== "confirmed" && "The order still needs this room";
}

function bookingLines(order: Order, booking: SupplierBooking): Line[] {
  const { quote } = order.progress;
  const { supplierReference, status, stay, cost } = booking;
  const heading = line(
    "Booking",
    `${supplierReference}, ${BOOKING_WORDS[status].toLowerCase()}`,
    bookingConflict(order, booking),
  );
  if (status === "cancelled") return booking.feeUnknown ? [heading] : [heading, ...unlessZero("Fee", cost)];
  return [
    heading,
    ...stayLine(stay, quote && staysDiffer(stay, quote.stay) && "Not the stay that was ordered"),
    line("Cost", formatMoney(cost), quote && !sameMoney(cost, quote.cost) && "Not the cost that was agreed"),
  ];
}

function supplierLines(order: Order, circumstances: Circumstances): Line[] {
  const { booking, others, sighting } = order.progress;
  const looked = sighting?.bookings != null;
  const unlisted = booking !== null && booking.status !== "cancelled" && looked && isUnlisted(order);
  const own = booking && !booking.attested && !unlisted ? [booking] : [];
  const missing = isBookingGone(order, circumstances) ? "The order still needs this room" : "It may yet appear";
  const lines = [
    ...(unlisted ? [line("Booking", `${booking.supplierReference} is not listed`, missing)] : []),
    ...[...own, ...others].flatMap((one) => bookingLines(order, one)),
  ];
  if (lines.length > 0) return lines;
  const asked = booking !== null || order.progress.lastBookBy !== null;
  return [line("Booking", looked ? "None listed" : asked ? "It has not said" : "Not asked for")];
}

function supplierView(order: Order, circumstances: Circumstances): View {
  const { booking, sighting } = order.progress;
  const { name, canFind } = circumstances.supplier;
  const lookedAt = sighting?.bookings ? sighting.at : 0;
  const answeredAt = booking && !booking.attested ? booking.at : 0;
  const source = lookedAt >= answeredAt ? "Its look-up" : "Its latest answer";
  const at = Math.max(lookedAt, answeredAt) || null;
  return {
    party: providerLabel(name),
    source: at ? source : canFind ? "No answer yet" : "It has no look-up",
    at,
    failedAt: sighting?.bookings === null && sighting.at >= answeredAt ? sighting.at : null,
    lines: supplierLines(order, circumstances),
  };
}

export function threeViews(order: Order, circumstances: Circumstances): ThreeViews {
  return [ourView(order), paymentView(order, circumstances), supplierView(order, circumstances)];
}
