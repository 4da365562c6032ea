import type { Cause } from "../../../lib/orders/order";

/** The cases that say why an order has not come to rest. A case excuses only what it is about. */
export const STUCK_CAUSES: Cause[] = [
  "booking_unknown",
  "payment_unknown",
  "change_unknown",
  "provider_unreachable",
  "booked_unpaid",
  "booking_mismatch",
  "duplicate_booking",
  "void_blocked",
  "paid_unbooked",
  "refund_failed",
  "checkout_overdue",
  "account_fault",
  "result_overdue",
  "request_overdue",
];

/** The cases that put before a person money that we stand to lose. */
export const LOSS_CAUSES: Cause[] = [
  "duplicate_booking",
  "booked_after_void",
  "booking_changed",
  "booking_cancelled",
  "paid_unbooked",
  "refunded_elsewhere",
  "charge_differs",
  "fee_differs",
  "dispute_lost",
  "capture_failed",
  "balance_unpaid",
  "result_overdue",
];
