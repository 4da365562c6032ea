import type { Client, Money, Result } from "onceover/client";

/** `shown` is the quote's `fee` as the guest agreed to it, and `formId` was made when that form was drawn. */
export function cancelAsAgreed(onceover: Client, bookingId: string, shown: Money, formId: string): Promise<Result> {
  return onceover.cancel(bookingId, { maxFee: shown }, { key: formId });
}
