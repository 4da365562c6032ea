import type { CheckoutRequest, Client } from "onceover/client";

export async function asTheRateIsPaid(onceover: Client, order: CheckoutRequest): Promise<CheckoutRequest> {
  const { payAtHotel } = await onceover.quote({ rateId: order.rateId });
  return payAtHotel ? { ...order, settlement: "hotel", paymentMethod: null } : order;
}
