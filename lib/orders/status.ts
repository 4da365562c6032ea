import { bookingDifferences } from "./differences";
import { hasFlag, isMissing, unsettledPaymentStep } from "./knowledge";
import { awaitedOperation, isHoldInDoubt, mayBeCaptured } from "./operations";
import type { Order } from "./order";
import { firstPayment, paymentOf } from "./payments/payments";

/** Where the room and the money stand, as values. The headline, the order's page and the reply to a guest word these. */

export type BookingStatus =
  /** The supplier has proved not to have it. */
  | "absent"
  | "cancelled"
  /** The latest look-up leaves it out, which proves nothing yet. */
  | "unlisted"
  | "not_as_agreed"
  /** A list or a statement does not show it as booked. */
  | "contradicted"
  | "pending"
  /** Only a person has said that it exists. */
  | "attested"
  | "booked";

/** The order's own booking, whatever else the supplier holds under its reference. Null if it never had one. */
export function bookingStatus(order: Order): BookingStatus | null {
  const { booking } = order.seen;
  if (!booking) return null;
  if (booking.absent) return "absent";
  if (booking.status !== "confirmed") return booking.status;
  if (isMissing(order)) return "unlisted";
  if (bookingDifferences(order).length > 0 || hasFlag(order, "dates_differ")) return "not_as_agreed";
  if (hasFlag(order, "missing_at_supplier", "status_differs")) return "contradicted";
  return booking.attested ? "attested" : "booked";
}

export type PaymentStatus =
  /** One of our calls may have changed the card since the provider last spoke. */
  | "authorising"
  | "capturing"
  | "releasing"
  /** The provider has accepted the call, and has not yet said that it succeeded. */
  | "capture_accepted"
  | "release_accepted"
  /** The guest or the issuer can turn it into a hold at any moment. */
  | "authenticating"
  | "processing"
  | "held"
  | "hold_in_doubt"
  | "captured"
  | "none";

const UNSETTLED = { authorise: "authorising", capture: "capturing", release: "releasing" } as const;

/** By default, of the checkout's own payment. */
export function paymentStatus(order: Order, payment = firstPayment(order)): PaymentStatus {
  const { task } = order.progress;
  const isInDoubt = task && mayBeCaptured(order) && paymentOf(order, task).reference === payment.reference;
  const step = isInDoubt ? "capture" : unsettledPaymentStep(order, payment);
  if (step) return UNSETTLED[step];
  const awaited = awaitedOperation(payment)?.step;
  if (awaited === "capture" || awaited === "release") return `${awaited}_accepted`;
  if (isHoldInDoubt(payment)) return "hold_in_doubt";
  const status = payment.seen.payment?.status;
  if (status === "action_required") return "authenticating";
  return status === "processing" || status === "held" || status === "captured" ? status : "none";
}
