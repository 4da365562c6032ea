import type { Circumstances } from "./change";
import {
  extraBookings,
  isBooked,
  isCaptured,
  isHeld,
  isProvenAbsent,
  providerFor,
  refundable,
  refundOwed,
  trustworthyFrom,
} from "./knowledge";
import { formatMoney } from "./money";
import type { Cause, Order, Task } from "./order";
import { providerLabel, STEP_LABELS, spanText } from "./wording";

/**
 * Where the room and the money stand, in plain words. Every role reads it, so it quotes no provider: their messages
 * can name the guest.
 */
export function verdict(order: Order, circumstances: Circumstances): string {
  const { task } = order.progress;
  const troubled = task && (task.stuck || order.state === "pending_reconciliation");
  const parts = [
    (troubled && stuckStep(order, task, circumstances)) || standing(order, circumstances),
    hold(order, circumstances.now),
    ...news(order),
  ];
  return parts.filter(Boolean).join(" ");
}

function hold(order: Order, now: number): string | null {
  if (!isHeld(order) || !order.terms.card) return null;
  const expiresAt = order.progress.payment?.holdExpiresAt;
  const price = formatMoney(order.terms.price);
  if (!expiresAt) return `${price} is on hold.`;
  return expiresAt > now
    ? `The hold of ${price} lapses in ${spanText(expiresAt - now)}.`
    : `The hold of ${price} has passed its deadline.`;
}

function unknownBooking(order: Order, task: Task, circumstances: Circumstances): string {
  const supplier = providerLabel(circumstances.supplier.name);
  const { sighting, others } = order.progress;
  const live = extraBookings(order).length;
  if (live > 1) return `${supplier} shows ${live} bookings for this one order, and nothing is charged.`;
  if (live === 1) return `${supplier} shows a booking that differs from the order, and nothing is charged.`;
  if (others.length > 0) return `${supplier} shows this order's booking as cancelled, and nothing is charged.`;
  if (!task.doubt) return `Not booked yet: ${providerLabel(task.setback?.provider ?? supplier)} cannot be reached.`;
  if (isProvenAbsent(order, circumstances)) return `Not booked: ${supplier} has no record of the attempt.`;
  if (!circumstances.supplier.canFind)
    return `The room may or may not be booked, and ${supplier} has no look-up to ask.`;
  if (sighting?.bookings === null) return `The room may or may not be booked, and ${supplier}'s look-up is failing.`;
  const from = trustworthyFrom(task.doubt.deadline, circumstances);
  if (from === null)
    return `The room may or may not be booked: ${supplier} shows nothing yet, but can show bookings late.`;
  const left =
    from > circumstances.now ? ` It can still appear for another ${spanText(from - circumstances.now)}.` : "";
  return `Too early to tell whether the room is booked.${left}`;
}

function unpaidBooking(order: Order, task: Task, circumstances: Circumstances): string | null {
  if (!isBooked(order))
    return `${providerLabel(circumstances.supplier.name)} no longer shows the booking as confirmed, so it was not charged.`;
  if (!isHeld(order)) return "Booked but unpaid: the hold lapsed before it was captured.";
  if (task.refusal) return "Booked but unpaid: the capture was refused.";
  return task.doubt ? null : "Booked, not yet charged.";
}

function stuckStep(order: Order, task: Task, circumstances: Circumstances): string {
  if (task.step === "book") return unknownBooking(order, task, circumstances);
  const unpaid = task.step === "capture" && unpaidBooking(order, task, circumstances);
  if (unpaid) return unpaid;
  const provider = providerLabel(providerFor(task.step, circumstances).name);
  const step = STEP_LABELS[task.step].toLowerCase();
  const room =
    task.step === "capture" ? "Booked. " : order.progress.booking || order.progress.ending ? "" : "Nothing is booked. ";
  if (task.setback?.replayed && task.doubt) {
    return `${room}Asked to ${step}, ${provider} replayed its stored error, so nothing new was tried. Check now looks up what really happened.`;
  }
  if (task.doubt) return `${room}${provider} was asked to ${step}, and the outcome is not known yet.`;
  return task.refusal ? `${room}${provider} refused to ${step}.` : `${room}${provider} cannot be reached to ${step}.`;
}

function confirmed(order: Order, { supplier }: Circumstances): string {
  const { booking, settledOutside, payment } = order.progress;
  const price = formatMoney(payment?.amount ?? order.terms.price);
  if (booking?.status === "cancelled")
    return `Charged ${price}, but ${providerLabel(supplier.name)} has cancelled the booking.`;
  const room = booking?.attested ? "Booked on a person's word" : "Booked";
  if (settledOutside)
    return `${room}. The card was not charged: ${settledOutside === "written_off" ? "the price was written off" : "the guest paid another way"}.`;
  return order.terms.card ? `${room} and charged ${price}, once.` : `${room}, with ${price} on the partner's account.`;
}

function standing(order: Order, circumstances: Circumstances): string {
  const { ending } = order.progress;
  const nothing = isCaptured(order) ? "" : " Nothing was charged.";
  switch (order.state) {
    case "created":
      return "Checking the price. Nothing is booked or held yet.";
    case "priced":
    case "pending_reconciliation":
      return ending
        ? "The card was declined, and the payment is being closed."
        : "Authorising the card. Nothing is booked yet.";
    case "payment_action_required":
      return "Waiting for the guest to authenticate the card. Nothing is booked or held yet.";
    case "payment_authorised":
      return "Booking the room. Nothing is charged yet.";
    case "supplier_booked":
    case "payment_captured":
      return "Booked, not yet charged.";
    case "confirmed":
      return confirmed(order, circumstances);
    case "price_failed":
      return `Not booked: the rate ${ending?.code === "price_changed" ? "costs more than the order allows" : "is not available"}.${nothing}`;
    case "payment_failed":
      return `Not booked: the card was declined.${nothing}`;
    case "supplier_failed":
      return "The supplier refused the booking, and the hold is being released.";
    case "voiding":
      return isCaptured(order)
        ? "Charged, but there is no booking. It needs a refund."
        : "Being undone at both providers.";
    case "voided":
      return `${ending?.code === "booking_voided" ? "Voided" : "The supplier refused the booking"}, and nothing is held.${nothing}`;
    case "modifying":
      return "Booked and paid. A change is under way at the supplier.";
    case "cancelling":
      return "Being cancelled at the supplier.";
    case "cancelled":
      return "Cancelled at the supplier.";
  }
}

const DIFFERENCES: Readonly<Partial<Record<Cause, string>>> = {
  missing_at_supplier: "The supplier's records leave the booking out.",
  billed_twice: "The supplier has billed for it twice.",
  amount_differs: "The supplier bills another amount.",
  status_differs: "The supplier's records give the booking another status.",
  dates_differ: "The supplier's records give other dates.",
  payment_differs: "The payment provider's records differ from ours.",
};

function news(order: Order): string[] {
  const { payment, refunds, task } = order.progress;
  const lines: string[] = [];
  const extra = task?.step === "book" || order.state === "voiding" ? undefined : extraBookings(order)[0];
  if (extra)
    lines.push(
      `The supplier ${isBooked(order) ? "also " : "now "}holds booking ${extra.supplierReference}, which nobody has paid for.`,
    );
  const owed = refundOwed(order);
  const returned = payment && isCaptured(order) ? payment.amount.amount - refundable(order).amount : 0;
  const settled = refunds.every(({ status }) => status === "succeeded" || status === "failed");
  if (returned > 0)
    lines.push(`${formatMoney({ ...owed, amount: returned })} ${settled ? "has been" : "is being"} refunded.`);
  if (owed.amount > 0) lines.push(`A refund failed, and ${formatMoney(owed)} is still owed.`);
  lines.push(...new Set(order.progress.flags.flatMap(({ cause }) => DIFFERENCES[cause] ?? [])));
  if (payment?.disputed) lines.push("The guest has disputed the payment.");
  return lines;
}
