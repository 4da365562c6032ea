import {
  agreedToKeep,
  agreedToPay,
  balanceOf,
  captured,
  disputesOf,
  inPriceCurrency,
  isUndecided,
  type KnownDispute,
  refunded,
} from "../../orders/balance";
import type { Stay } from "../../orders/calls";
import type { DecisionContext } from "../../orders/change";
import { allDifferences, changesIn, type Difference } from "../../orders/differences";
import { extraBookings, isBookingGone, isUnlisted } from "../../orders/knowledge";
import { formatMoney, type Money } from "../../orders/money";
import type { Order, SeenBooking } from "../../orders/order";
import { type AnyPayment, isReplaced, paymentsOf } from "../../orders/payments/payments";
import { FLAG_TEXTS } from "../../orders/verdict";
import { CAUSE_LABELS, DISPUTE_LABELS, LOSS_LABELS, providerLabel, STATE_LABELS } from "../../orders/wording";
import { paymentName, paymentWord } from "./payment-lines";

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

function ourBooking({ state, seen: { booking }, progress: { task, ending } }: Order): string {
  if (state === "cancelled") return `${booking?.supplierReference}, cancelled`;
  if (ending) return "None wanted";
  if (state === "supplier_pending") return `${booking?.supplierReference}, on request`;
  if (booking) return booking.attested ? `${booking.supplierReference}, on a person's word` : booking.supplierReference;
  return task?.step === "book" && task.unknownOutcome ? "Asked for, no answer" : "None yet";
}

function ourView(order: Order): View {
  const { booking, losses = [] } = order.agreed;
  const { price } = order.terms;
  const keep = agreedToPay(order);
  const rooms = booking?.confirmed?.rooms ?? 1;
  const lines = [
    line("State", STATE_LABELS[order.state]),
    line("Price", formatMoney(price)),
    ...(captured(order) > 0 && keep !== price.amount
      ? [line("Guest pays", formatMoney({ ...price, amount: keep }))]
      : []),
    ...unlessZero("Still to pay", inPriceCurrency(order, balanceOf(order))),
    line("Booking", ourBooking(order)),
    ...(booking ? stayLine(booking.stay) : []),
    ...(rooms > 1 ? [line("Rooms", String(rooms))] : []),
    ...(booking ? [line("Cost", formatMoney(booking.cost))] : []),
    ...losses.map(({ kind, amount }) => line("Our loss", `${formatMoney(amount)} ${LOSS_LABELS[kind]}`)),
  ];
  return { party: "Our record", source: "What was agreed", at: null, failedAt: null, lines };
}

function statusConflict(order: Order, payment: AnyPayment): string | false {
  const status = payment.seen.payment?.status;
  const isFirst = payment.reference === order.reference;
  const isWanted = isFirst
    ? agreedToKeep(order) > 0 && !isReplaced(order) && !order.agreed.settledOutside
    : !payment.ending;
  if (status === "held") return !isWanted && "The order has no use for this hold";
  return status === "released" && isWanted && "The order still needs this money";
}

function disputeLine(dispute: KnownDispute): Line {
  const { status, amount } = dispute;
  const value = status === "unread" ? "Raised by the guest" : `${DISPUTE_LABELS[status]}, ${formatMoney(amount)}`;
  return line("Dispute", value, isUndecided(dispute) && "The card's issuer may take the money back");
}

/** What a list, an event or a statement has said of the order, beyond its provider's own record of it. */
function reportedLines({ progress }: Order, provider: string): Line[] {
  const causes = progress.flags.filter((flag) => flag.provider === provider).map(({ cause }) => cause);
  return [...new Set(causes)].flatMap((cause) => {
    const text = FLAG_TEXTS[cause];
    return text ? [line("Open point", CAUSE_LABELS[cause], text)] : [];
  });
}

function statusLines(order: Order): Line[] {
  const payments = paymentsOf(order);
  return payments.flatMap((one) => {
    const { payment } = one.seen;
    const conflict = statusConflict(order, one);
    if (payments.length > 1)
      return payment ? line(paymentName(one), `${paymentWord(one)}, ${formatMoney(payment.amount)}`, conflict) : [];
    const isLive = payment?.status === "held" || payment?.status === "captured";
    return [
      line(paymentName(one), paymentWord(one), conflict),
      ...(isLive ? unlessZero("Amount", payment.amount) : []),
    ];
  });
}

function paymentLines(order: Order): Line[] {
  const money = (amount: number): Money => inPriceCurrency(order, amount);
  const unbalanced = allDifferences(order).filter(({ field }) => field === "owed" || field === "shortfall");
  return [
    ...statusLines(order),
    ...unlessZero("Refunded", money(refunded(order, ({ status }) => status !== "requested"))),
    ...unlessZero("Not by us", money(refunded(order, ({ external }) => external === true))),
    ...disputesOf(order).map(disputeLine),
    ...unbalanced.map(({ field, atRisk, text }) =>
      line(field === "owed" ? "Owed" : "Short", formatMoney(atRisk), text),
    ),
  ];
}

function paymentView(order: Order, { payments }: DecisionContext): View {
  const { card, atHotel } = order.terms;
  if (atHotel) {
    const lines = [line("Payment", "None is made here")];
    return { party: "The hotel", source: "It takes the guest's payment itself", at: null, failedAt: null, lines };
  }
  const own = order.seen.payment ? paymentLines(order) : [line("Payment", "None yet")];
  return {
    party: card ? providerLabel(payments.name) : "Partner's account",
    source: order.seen.operations ? "Its answers and events" : card ? "Its latest answer" : "Last posting",
    at: Math.max(...paymentsOf(order).map(({ seen }) => seen.payment?.at ?? 0)) || null,
    failedAt: null,
    lines: [...own, ...reportedLines(order, payments.name)],
  };
}

function isWanted({ progress, state }: Order): boolean {
  return !progress.ending && state !== "cancelled" && state !== "cancelling";
}

function bookingConflict(order: Order, booking: SeenBooking): string | false {
  if (extraBookings(order).includes(booking))
    return order.progress.task?.step === "book" ? "Not accepted as this order's booking" : "Nobody has paid for it";
  if (booking !== order.seen.booking) return false;
  if (order.state === "supplier_pending" && booking.status === "pending") return false;
  if (isWanted(order)) return booking.status !== "confirmed" && "The order still needs this room";
  return booking.status !== "cancelled" && "The order has no use for this room";
}

function bookingLines(order: Order, booking: SeenBooking): Line[] {
  const { supplierReference, status, stay, cost, rooms } = booking;
  const heading = line(
    "Booking",
    `${supplierReference}, ${BOOKING_WORDS[status].toLowerCase()}`,
    bookingConflict(order, booking),
  );
  if (status === "cancelled") {
    const isHigher = allDifferences(order).some(({ finding }) => finding.startsWith(`fee:${supplierReference}:`));
    return booking.feeUnknown ? [heading] : [heading, ...unlessZero("Fee", cost, isHigher && "More than was agreed")];
  }
  const changes = order.agreed.booking ? changesIn(order, order.agreed.booking, booking) : [];
  const differs = (field: Difference["field"]): boolean => changes.some((change) => change.field === field);
  const ifDiffers = (field: Difference["field"], shown: Line): Line[] => (differs(field) ? [shown] : []);
  return [
    heading,
    ...stayLine(stay, differs("stay") && "Not the stay that was ordered"),
    ...ifDiffers("rooms", line("Rooms", String(rooms?.live), "Not the rooms that were ordered")),
    line("Cost", formatMoney(cost), differs("cost") && "Not the cost that was agreed"),
    ...ifDiffers("holder", line("Guest", "Another name", "Not the name that it was booked in")),
    ...ifDiffers("cancellation_terms", line("Terms", "Stricter", "Free cancellation ends sooner than agreed")),
  ];
}

function supplierLines(order: Order): Line[] {
  const { booking, others, lookUpResult } = order.seen;
  const looked = lookUpResult?.bookings != null;
  const unlisted = booking?.absent || (booking && booking.status !== "cancelled" && looked && isUnlisted(order));
  const own = booking && !booking.attested && !booking.vouched && !unlisted ? [booking] : [];
  const missing = isWanted(order) && (isBookingGone(order) ? "The order still needs this room" : "It may yet appear");
  const lines = [
    ...(unlisted ? [line("Booking", `${booking?.supplierReference} is not listed`, missing)] : []),
    ...[...own, ...others].flatMap((one) => bookingLines(order, one)),
  ];
  if (lines.length > 0) return lines;
  if (booking?.vouched) return [line("Booking", "It has not been heard since the change")];
  const asked = booking !== null || order.progress.lastBookBy !== null;
  return [line("Booking", looked ? "None listed" : asked ? "It has not said" : "Not asked for")];
}

function supplierView(order: Order, context: DecisionContext): View {
  const { booking, lookUpResult } = order.seen;
  const { name, canFind } = context.supplier;
  const lookedAt = lookUpResult?.bookings ? lookUpResult.at : 0;
  const answeredAt = booking && !booking.attested && !booking.vouched ? booking.at : 0;
  const source = lookedAt >= answeredAt ? "Its look-up" : "Its latest word";
  const at = Math.max(lookedAt, answeredAt) || null;
  return {
    party: providerLabel(name),
    source: at ? source : canFind ? "No answer yet" : "It has no look-up",
    at,
    failedAt: lookUpResult?.bookings === null && lookUpResult.at >= answeredAt ? lookUpResult.at : null,
    lines: [...supplierLines(order), ...reportedLines(order, name)],
  };
}

export function threeViews(order: Order, context: DecisionContext): ThreeViews {
  return [ourView(order), paymentView(order, context), supplierView(order, context)];
}
