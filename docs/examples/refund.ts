import type { Client, Money, Result } from "onceover/client";

/** One complaint refunds once, however often this is called. */
export function makeAmends(onceover: Client, bookingId: string, amount: Money, complaintId: string): Promise<Result> {
  return onceover.refund(bookingId, { amount }, { key: complaintId });
}
