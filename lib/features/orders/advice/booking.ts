import { REBOOK_FLOOR_MS } from "../../../orders/decision/timing";
import { DAY_MS } from "../../../orders/durations";
import {
  extraBookings,
  isBooked,
  isBookingGone,
  isProvenAbsent,
  isReplayable,
  partlyCancelled,
  trustworthyFrom,
  unknownBookingOutcome,
} from "../../../orders/knowledge";
import { type Advice, type Advisers, AUTOMATIC, accepting, advise, byHand, resolving, type Situation } from "./advice";

/** For a room that is unknown, late, doubled or not as it was ordered. */

function unknownBooking({ order, context, open, supplier }: Situation): Advice[] {
  const { lookUpResult } = order.seen;
  const { task } = order.progress;
  const unknownOutcome = unknownBookingOutcome(order);
  const from = unknownOutcome && trustworthyFrom(unknownOutcome.deadline, context);
  if (from && from >= context.now) {
    const why = `${supplier} can show a booking late, so "not found" means nothing yet. Onceover keeps looking.`;
    return [{ action: null, why, until: from }];
  }
  if (task && isReplayable(task, context) && !task.lastFailure?.replayed)
    return [open.needsPerson ? advise("retry", `${supplier} answers a repeat with the first result.`) : AUTOMATIC];
  const unpaid = advise("void", `${supplier} shows no booking, and the hold has lapsed, so one could not be paid for.`);
  if (isProvenAbsent(order, context))
    return [advise("retry", `${supplier} has no booking, and it is too late for one to appear.`), unpaid];
  const phone = "If it has the booking, confirm with the number that it gives. If not, void the order.";
  if (!context.supplier.canFind) return [advise("confirm", `${supplier} has no look-up, so phone it. ${phone}`)];
  if (unknownOutcome?.claimed)
    return [advise("check", `${supplier} says that it has a booking. If that does not show, phone it. ${phone}`)];
  if (!lookUpResult?.bookings || from)
    return [advise("check", `A failed look-up is not a "not found". If it keeps failing, phone ${supplier}. ${phone}`)];
  const floor = (unknownOutcome?.deadline ?? 0) + REBOOK_FLOOR_MS;
  if (context.now < floor) {
    const why = `${supplier} shows no booking yet, but the first attempt could still go through. Onceover keeps looking.`;
    return [{ action: null, why, until: floor }];
  }
  const why = `${supplier} shows no booking. How late it can show one is not known, so accepting that is your call.`;
  return [advise("retry", why), unpaid];
}

function mismatch({ order, supplier }: Situation): Advice[] {
  if (order.progress.task?.step === "book" && extraBookings(order).length > 0) {
    const why = `${supplier}'s booking is not the one that was ordered. Confirm it only if you accept the difference.`;
    return [advise("void", why)];
  }
  if (isBookingGone(order))
    return [advise("void", `${supplier} no longer has the booking, so the guest must not be charged.`)];
  if (!isBooked(order))
    return [advise("check", `Ask ${supplier} whether it will confirm the booking. If not, void the order.`)];
  return [advise("void", `${supplier} has changed the booking. Accept it only if the difference is bearable.`)];
}

function overdueCheckout({ order, context }: Situation): Advice[] {
  const voiding = advise(
    "void",
    "The guest has probably booked elsewhere by now. Retry only if they still want the room.",
  );
  if (context.now > order.createdAt + DAY_MS) return [voiding];
  return [
    advise("retry", "The guest has had no answer for over an hour. If they may have booked elsewhere, ask first."),
    voiding,
  ];
}

function changedBooking(situation: Situation): Advice[] {
  const { order, supplier } = situation;
  if (!isBooked(order))
    return [advise("check", `Ask ${supplier} whether the booking stands. If it does not, cancel it.`)];
  const why = `Ask ${supplier} to put its record right, and the case closes by itself. If the change is to stand, accept it.`;
  const unfinished = `A cancellation was asked for, and some rooms still stand. Cancel again or, if ${supplier} refuses, have it cancel them.`;
  const isCutShort = order.progress.cancelCutShort && partlyCancelled(order);
  return [...(isCutShort ? [advise("cancel", unfinished)] : []), advise("accept", why), byHand(situation)];
}

function extraBooking({ order, supplier, atRisk }: Situation): Advice[] {
  if (order.progress.task?.step === "book")
    return [advise("confirm", "Confirm the booking to keep. The other can then be cancelled from this page.")];
  const why = isBooked(order)
    ? "The guest needs only one booking, and the other will be billed unless it is cancelled."
    : "Nobody has paid for this booking, and it will be billed unless it is cancelled.";
  const booking = extraBookings(order)[0]?.supplierReference ?? "the booking";
  return [
    { ...advise("cancel_extra", why), title: `Cancel ${booking}, with ${atRisk} at stake` },
    resolving(`Have ${supplier} cancel ${booking}, or write off ${atRisk}`, `${why} It cannot be cancelled from here.`),
  ];
}

export const BOOKING_ADVICE: Advisers = {
  booking_unknown: unknownBooking,
  request_overdue: ({ supplier }) => [
    advise(
      "confirm",
      `${supplier} has no look-up, so ask it. If it has confirmed the room, say so. If not, void the order.`,
    ),
    advise(
      "check",
      `Ask ${supplier} for an answer. If none is coming, void the order while the guest can still book elsewhere.`,
    ),
  ],
  booking_mismatch: mismatch,
  duplicate_booking: extraBooking,
  booked_after_void: extraBooking,
  checkout_overdue: overdueCheckout,
  booking_changed: changedBooking,
  booking_cancelled: accepting("The order still says that it is confirmed."),
  change_unknown: ({ order, open, supplier }) => {
    const what = order.progress.task?.step === "cancel" ? "cancelled the booking" : "made the change";
    const why = "Onceover could not find out. The order and the guest's money follow the answer that you record.";
    return [open.needsPerson ? resolving(`Ask ${supplier} whether it ${what}`, why) : AUTOMATIC];
  },
  booking_lost: ({ supplier, atRisk }) => [
    resolving(
      `Have ${supplier} cancel any booking, with ${atRisk} at stake`,
      `Ask ${supplier} whether it has a booking under this order's reference. One that stands will be billed.`,
    ),
  ],
};
