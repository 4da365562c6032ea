import type { Booking, Client, ModifyRequest } from "onceover/client";

/** Passes the supplier's difference on, where it bills in the price's currency. Show the guest the new `price`. */
export async function priced(onceover: Client, booking: Booking, changes: ModifyRequest): Promise<ModifyRequest> {
  const { difference } = await onceover.quoteModification(booking.id, changes);
  return { ...changes, price: { ...booking.price, amount: booking.price.amount + difference.amount } };
}
