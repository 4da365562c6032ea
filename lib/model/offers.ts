import type { Circumstances } from "./change";
import {
  bookingDoubt,
  extraBookings,
  isBooked,
  isCaptured,
  isHeld,
  isProvenAbsent,
  isReplayable,
  liveBookings,
  refundable,
  trustworthyFrom,
} from "./knowledge";
import { formatMoney } from "./money";
import type { Action, Cause, Order, Resolution } from "./order";
import { isResting } from "./states";
import { providerLabel, STEP_LABELS, spanText } from "./wording";

/** What each action would do to the money and the room, or why it is off. The server asks again before acting. */
export type Offer =
  | {
      available: true /** The submit button. */;
      label: string;
      effect: string /** The outcome is still unknown. */;
      override: boolean;
    }
  | { available: false; why: string };

type Offerer = (order: Order, circumstances: Circumstances) => Offer;

const off = (why: string): Offer => ({ available: false, why });
const on = (label: string, effect: string, override = false): Offer => ({ available: true, label, effect, override });

/** While the supplier's window is open, waiting will give a certain answer, so guessing is not offered. */
function tooEarly(order: Order, circumstances: Circumstances): Offer | null {
  const doubt = bookingDoubt(order);
  const from = doubt && trustworthyFrom(doubt.deadline, circumstances);
  if (!from || from < circumstances.now) return null;
  return off(
    `It is too early to tell: the booking can still appear for another ${spanText(from - circumstances.now)}.`,
  );
}

function isUnknownBooking(order: Order, circumstances: Circumstances): boolean {
  return bookingDoubt(order) !== null && !isProvenAbsent(order, circumstances);
}

/** A payment can be authorised, captured and released only once, whatever the key. A refund can repeat. */
export function mayUseNewKey({ progress: { task } }: Order): boolean {
  return task?.setback?.replayed === true && ["authorise", "capture", "release"].includes(task.step);
}

function retryBooking(order: Order, circumstances: Circumstances): Offer {
  const price = formatMoney(order.terms.price);
  const { others, payment, task } = order.progress;
  if (others.length > 0)
    return off("The supplier already has a booking under our reference, so another would be a duplicate.");
  if (payment?.status === "released") return off("The hold has lapsed, so a new booking could not be paid for.");
  const first = circumstances.supplier.canFind ? "Looks for the booking first. If there is none, books" : "Books";
  const effect = `${first} the room and captures ${price}.`;
  if (task && isReplayable(task, circumstances)) return on(`Book and capture ${price}`, effect);
  const override = isUnknownBooking(order, circumstances);
  const risk = override ? " The first attempt could still appear, and would then be a second booking to cancel." : "";
  return tooEarly(order, circumstances) ?? on(`Book again and capture ${price}`, effect + risk, override);
}

function retry(order: Order, circumstances: Circumstances): Offer {
  const { task } = order.progress;
  const price = formatMoney(order.terms.price);
  if (!task || (task.setbacks === 0 && !task.stuck)) return off("No step is stuck.");
  if (task.step === "book") return retryBooking(order, circumstances);
  if (task.step === "modify" && task.doubt && !isReplayable(task, circumstances))
    return off("A change is never sent twice.");
  if (task.step === "capture") {
    if (!isBooked(order)) return off("The supplier no longer shows the booking as confirmed.");
    if (!isHeld(order)) return off("The hold has lapsed, so there is nothing to capture.");
    return on(`Capture ${price}`, `Checks both providers, then captures ${price} unless that has already happened.`);
  }
  const step = STEP_LABELS[task.step].toLowerCase();
  const goesOn = ["price", "create_payment", "authorise"].includes(task.step);
  const then = goesOn ? ` The checkout then goes on to book the room and capture ${price}.` : "";
  return on(`Retry: ${step}`, `Checks first, then tries again to ${step}. It cannot happen twice.${then}`);
}

function voidOrder(order: Order, circumstances: Circumstances): Offer {
  const { ending, amendment, quote } = order.progress;
  if (isCaptured(order) && !ending && (isBooked(order) || isResting(order.state)))
    return off("The payment has been captured. Cancel the booking instead, which refunds it.");
  if (isResting(order.state) || amendment) return off("The checkout has ended, so there is nothing to void.");
  if (ending) return off("The order is already being undone.");
  const price = formatMoney(order.terms.price);
  const money = isHeld(order)
    ? `releases the hold of ${price}`
    : isCaptured(order)
      ? `leaves the ${price} already captured for you to refund`
      : "makes sure that nothing can be charged";
  const override = isUnknownBooking(order, circumstances);
  const free = (quote?.freeCancellationUntil ?? 0) > circumstances.now;
  const room = liveBookings(order).length > 0 ? "the booking" : "any booking that the check finds";
  const fee = free || !quote ? "" : " The supplier may charge a fee for that.";
  const risk = override ? " A booking could still appear later. It would be unpaid, and come back as a new case." : "";
  const effect = `Checks first, ${money} and cancels ${room}.${fee}${risk}`;
  return (
    tooEarly(order, circumstances) ??
    on(isHeld(order) ? `Release ${price} and void` : "Void the order", effect, override)
  );
}

function confirm(order: Order): Offer {
  const { task, booking, others } = order.progress;
  const price = formatMoney(order.terms.price);
  if (isResting(order.state) || order.progress.ending || order.progress.amendment)
    return off("The checkout has ended.");
  if (task?.step === "capture" && task.stuck) {
    if (!isBooked(order)) return off("The supplier no longer shows the booking as confirmed.");
    if (!isHeld(order)) return off("The hold has lapsed, so there is nothing to capture.");
    if (task.refusal || task.doubt) return off("The booking is not in question. Retry repeats the capture.");
  } else if (task?.step !== "book" || (!task.doubt && others.length === 0)) {
    return off(booking ? "The booking is not in question." : "No booking attempt is in doubt.");
  }
  if (!isHeld(order) && !isCaptured(order)) {
    return on(
      "Record the booking",
      "Records the booking. The hold has lapsed, so nothing is charged and the order stays open as unpaid.",
      true,
    );
  }
  const effect = `Checks with the supplier, then captures ${price} and confirms the order. It books nothing.`;
  return on(`Capture ${price} and confirm`, effect, true);
}

function amendable(order: Order): Offer | null {
  return order.state === "confirmed"
    ? null
    : off(`Only a confirmed booking can be changed, and this one is ${order.state}.`);
}

function cancel(order: Order, { supplier }: Circumstances): Offer {
  const possible = supplier.canCancel || !isBooked(order);
  const effect = "Cancels the booking at the supplier, then refunds the guest.";
  return (
    amendable(order) ??
    (possible
      ? on("Cancel the booking", effect)
      : off(`${providerLabel(supplier.name)} takes no cancellations from Onceover.`))
  );
}

function modify(order: Order, { supplier }: Circumstances): Offer {
  if (!supplier.canModify) return off(`${providerLabel(supplier.name)} takes no changes from Onceover.`);
  const booked = isBooked(order) ? null : off("The supplier no longer shows the booking as confirmed.");
  return (
    amendable(order) ?? booked ?? on("Change the booking", "Changes the booking at the supplier. The price stays.")
  );
}

function refund(order: Order): Offer {
  const limit = refundable(order);
  if (!isCaptured(order)) return off("Nothing has been charged.");
  if (limit.amount === 0) return off("Everything that was charged has been refunded, or is on its way.");
  if (order.progress.amendment) return off("A change to the booking is under way.");
  if (!isResting(order.state) && !order.progress.ending) return off("The checkout is not settled. Void it first.");
  if (order.progress.payment?.disputed)
    return off("The payment is disputed, so the card's issuer decides on the money.");
  return on("Refund", `Returns up to ${formatMoney(limit)} to the guest. The booking stays as it is.`);
}

function cancelExtra(order: Order, { supplier }: Circumstances): Offer {
  const [extra] = extraBookings(order);
  if (!extra || !isResting(order.state)) return off("The order has no extra booking.");
  if (order.progress.task) return off("Another step is still under way.");
  if (!supplier.canCancel) return off(`${providerLabel(supplier.name)} takes no cancellations from Onceover.`);
  return on(
    `Cancel ${extra.supplierReference}`,
    "Cancels the extra booking at the supplier. The guest's money does not move.",
  );
}

/** The ways that a person's word can close a case. Anything else needs a provider's. */
export function resolutionsFor(order: Order, cause: Cause): Resolution[] {
  const { task } = order.progress;
  switch (cause) {
    case "booked_unpaid":
      return task?.step === "capture" && (!task.doubt || !isHeld(order)) ? ["paid_elsewhere", "written_off"] : [];
    case "booked_after_void":
      return ["paid_elsewhere", "written_off", "handled_elsewhere"];
    case "duplicate_booking":
      return task?.step === "book" ? [] : ["written_off", "handled_elsewhere"];
    case "change_unknown":
      return task?.step === "cancel" || task?.step === "modify" ? ["change_applied", "change_not_applied"] : [];
    case "void_blocked":
      return task?.step === "cancel" ? ["written_off", "handled_elsewhere"] : [];
    case "escalated":
    case "probable_duplicate":
    case "paid_unbooked":
    case "refund_failed":
      return ["handled_elsewhere"];
    case "disputed":
    case "missing_at_supplier":
    case "billed_twice":
    case "amount_differs":
    case "status_differs":
    case "dates_differ":
    case "payment_differs":
      return ["written_off", "handled_elsewhere"];
    default:
      return [];
  }
}

function resolve(order: Order): Offer {
  const possible = order.progress.cases.some(({ cause }) => resolutionsFor(order, cause).length > 0);
  if (!possible) return off("No open case can be closed on a person's word.");
  return on("Close the case", "Records how the case was settled outside Onceover. It books and charges nothing.", true);
}

const OFFERERS: Readonly<Record<Action, Offerer>> = {
  check: () => on("Check now", "Asks both providers what they have, and settles the order if that is enough."),
  retry,
  void: voidOrder,
  confirm,
  cancel,
  modify,
  refund,
  cancel_extra: cancelExtra,
  resolve,
};

export function offerFor(action: Action, order: Order, circumstances: Circumstances): Offer {
  return OFFERERS[action](order, circumstances);
}
