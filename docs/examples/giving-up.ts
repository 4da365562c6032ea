import type { CheckoutRequest, Client, Result } from "onceover/client";

/** Take `startedAt` from the basket, not the clock: every retry must send the same body. */
export function expiring(order: CheckoutRequest, startedAt: Date): CheckoutRequest {
  return { ...order, expiresAt: new Date(startedAt.getTime() + 15 * 60_000).toISOString() };
}

/** If the room was booked meanwhile and has a fee, this is refused with `fee_too_high`, and the sale stands. */
export function giveUp(onceover: Client, bookingId: string): Promise<Result> {
  return onceover.cancel(bookingId, { maxFee: { amount: 0, currency: "EUR" } }, { key: "give-up" });
}
