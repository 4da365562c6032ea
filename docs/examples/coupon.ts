import type { CheckoutRequest } from "onceover/client";

/** The supplier may still bill as much as it could without the coupon. `off` is in minor units. */
export function withCoupon(order: CheckoutRequest, off: number): CheckoutRequest {
  const { price } = order;
  return { ...order, price: { ...price, amount: price.amount - off }, maxCost: price };
}
