// Apart from events.ts, so that a page can list them without loading zod.

export const EVENT_TYPES = [
  "booking.confirmed",
  "booking.failed",
  "booking.action_required",
  "booking.pending",
  "booking.modified",
  "booking.cancelled",
  "booking.recreated",
  "payment.succeeded",
  "payment.failed",
  "refund.succeeded",
  "refund.failed",
] as const;

export type EventType = (typeof EVENT_TYPES)[number];
