import type { Cause } from "../../orders/order";

/** The overview's vocabulary, which the server and the screens share. */

/** Bars start at whole multiples of their length, in UTC. */
export const PERIODS = {
  "24h": { label: "24 hours", bars: 24, hours: 1 },
  "7d": { label: "7 days", bars: 28, hours: 6 },
  "30d": { label: "30 days", bars: 30, hours: 24 },
} as const;

export type Period = keyof typeof PERIODS;

/** A call to a provider failed, or its result was unknown, late or not as ordered. */
export const STUCK_CAUSES: readonly Cause[] = [
  "booking_unknown",
  "payment_unknown",
  "change_unknown",
  "provider_unreachable",
  "account_fault",
  "result_overdue",
  "capture_failed",
  "booked_unpaid",
  "request_overdue",
  "booking_mismatch",
  "void_blocked",
  "checkout_overdue",
  "refund_failed",
  "refund_overdue",
];

/** In seconds. A time to resolve is counted under the first of these that it does not exceed. */
export const RESOLVE_STEPS = [
  ...[10, 30],
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * 60),
  ...[1, 2, 4, 8, 12, 24].map((hours) => hours * 3600),
  ...[2, 3, 7, 14, 30].map((days) => days * 86_400),
];

export const COUNTS = ["placed", "alone", "helped", "open", "prevented", "found", "foundWatched", "suspected"] as const;
export type Count = (typeof COUNTS)[number];
