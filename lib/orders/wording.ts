import type { Action } from "./actions/index";
import type { Dispute, Step } from "./calls";
import type { AwaitedResult } from "./operations";
import type { Cause, Loss, Resolution } from "./order";
import type { OrderPayment } from "./payments/payments";
import type { State } from "./states";

export const STATE_LABELS: Readonly<Record<State, string>> = {
  created: "Created",
  priced: "Priced",
  payment_authorised: "Authorised",
  supplier_booked: "Booked",
  payment_captured: "Captured",
  confirmed: "Confirmed",
  price_failed: "Price failed",
  payment_failed: "Payment failed",
  payment_action_required: "Awaiting guest",
  supplier_pending: "On request",
  supplier_failed: "Supplier refused",
  pending_reconciliation: "Stuck",
  voiding: "Voiding",
  voided: "Voided",
  modifying: "Modifying",
  cancelling: "Cancelling",
  cancelled: "Cancelled",
  watched: "Watched",
};

export const STEP_LABELS: Readonly<Record<Step, string>> = {
  price: "Check the price",
  create_payment: "Create the payment",
  authorise: "Authorise the card",
  authenticate: "Finish authenticating the card",
  book: "Book the room",
  capture: "Capture the payment",
  release: "Release the hold",
  find: "Look up the booking",
  find_payment: "Look up the payment",
  quote_cancellation: "Ask for the cancellation fee",
  cancel: "Cancel the booking",
  quote_modification: "Ask what the change costs",
  modify: "Change the booking",
  refund: "Send the refund",
};

export const OPERATION_LABELS: Readonly<Record<AwaitedResult["step"], string>> = {
  authorise: "authorisation",
  capture: "capture",
  release: "release",
  refund: "refund",
};

export const PURPOSE_LABELS: Readonly<Record<OrderPayment["purpose"], string>> = {
  price: "payment",
  deposit: "deposit",
  balance: "balance",
  top_up: "top-up",
  collection: "collected payment",
};

export const CAUSE_LABELS: Readonly<Record<Cause, string>> = {
  booking_unknown: "Booking outcome unknown",
  payment_unknown: "Payment outcome unknown",
  provider_unreachable: "Provider unreachable",
  account_fault: "Fault in our account",
  result_overdue: "Result overdue",
  capture_failed: "Capture failed",
  booked_unpaid: "Booked, unpaid",
  balance_unpaid: "Balance unpaid",
  request_overdue: "Still on request",
  booking_mismatch: "Booking differs from the order",
  duplicate_booking: "Booked more than once",
  void_blocked: "Could not be undone",
  checkout_overdue: "Not booked within the hour",
  booking_changed: "Booking changed at the supplier",
  booking_cancelled: "Cancelled by the supplier",
  booking_lost: "Booking possibly lost in a restore",
  booked_after_void: "Booked after the order ended",
  paid_unbooked: "Paid, no booking",
  change_unknown: "Change outcome unknown",
  refund_failed: "Refund failed",
  refund_overdue: "Refund still pending",
  refund_owed: "Refund owed",
  refunded_elsewhere: "Refunded elsewhere, at a loss",
  paid_twice: "Paid twice",
  charge_differs: "Charged less than the price",
  hold_left: "Hold left on the card",
  fee_differs: "Cancellation fee higher than agreed",
  fee_waived: "Cancellation fee lower than agreed",
  fee_unknown: "Cancellation fee not known",
  disputed: "Payment disputed",
  dispute_lost: "Dispute lost",
  look_up_failing: "Provider's record cannot be had",
  engine_fault: "Onceover cannot process the order",
  crash_loop: "Halted after repeated crashes",
  escalated: "Escalated",
  probable_duplicate: "Probably ordered twice",
  missing_at_supplier: "Missing at the supplier",
  billed_twice: "Billed twice",
  amount_differs: "Billed another amount",
  status_differs: "Status differs at the supplier",
  dates_differ: "Dates differ at the supplier",
  payment_differs: "Payment differs from the order",
  charged_twice: "Charged twice",
  booked_twice: "Booked twice",
  cancelled_unrefunded: "Cancelled, not refunded",
  hold_lapsing: "Hold about to lapse",
  order_differs: "Amount differs from the shop's",
  no_order: "No order in the shop",
};

export const ACTION_LABELS: Readonly<Record<Action, string>> = {
  check: "Check now",
  retry: "Retry",
  void: "Void",
  confirm: "Confirm",
  cancel: "Cancel",
  modify: "Change",
  collect: "Collect",
  refund: "Refund",
  cancel_extra: "Cancel booking",
  accept: "Accept",
  resolve: "Resolve",
  repair: "Undo",
};

/** What each is for, where its name could be taken for another's. */
export const ACTION_PURPOSES: Readonly<Partial<Record<Action, string>>> = {
  void: "For an unfinished checkout or payment",
  cancel: "For a confirmed booking",
  cancel_extra: "For a booking that nobody has paid for",
  resolve: "For closing a case by hand",
  accept: "For a difference that can stand",
};

export const RESOLUTION_LABELS: Readonly<Record<Resolution, string>> = {
  paid_elsewhere: "The guest has paid another way",
  written_off: "Write the amount off",
  handled_elsewhere: "Dealt with outside Onceover",
  change_applied: "The supplier says that it made the change",
  change_not_applied: "The supplier says that it did not make the change",
  booking_gone: "The supplier says that it has no such booking, or has cancelled it",
  as_intended: "This is as the guest and the shop intended",
  result_succeeded: "The provider's own dashboard shows that it went through",
  result_failed: "The provider's own dashboard shows that it did not go through",
};

export const DISPUTE_LABELS: Readonly<Record<Dispute["status"], string>> = {
  inquiry: "Inquiry",
  open: "Open",
  won: "Decided for us",
  lost: "Decided for the guest",
};

export const LOSS_LABELS: Readonly<Record<Loss["kind"], string>> = {
  fee: "cancellation fee",
  refund: "refunded at our own cost",
  cost: "higher cost",
  dispute: "lost in a dispute",
  write_off: "written off",
};

export function providerLabel(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1);
}

const UNITS = [
  { name: "day", ms: 86_400_000 },
  { name: "hour", ms: 3_600_000 },
  { name: "minute", ms: 60_000 },
] as const;

/** Rounded down, unless it is just short of the next: a hold of 7 days that began a moment ago does not have 6 left. */
export function wholeUnits(ms: number, unitMs: number): number {
  return Math.floor(ms / unitMs + 1 / 50);
}

/** "6 hours", "40 seconds". The larger unit starts at two, so that "1 day" never hides 47 hours. */
export function spanText(ms: number): string {
  const unit = UNITS.find((candidate) => wholeUnits(ms, candidate.ms) >= 2);
  const count = unit ? wholeUnits(ms, unit.ms) : Math.max(1, Math.round(ms / 1000));
  return `${count} ${unit?.name ?? "second"}${count === 1 ? "" : "s"}`;
}

/** Makes a provider's message fit between our own sentences. */
export function sentence(text: string): string {
  const trimmed = text.trim();
  return trimmed.charAt(0).toUpperCase() + trimmed.slice(1) + (/[.!?]$/.test(trimmed) ? "" : ".");
}
