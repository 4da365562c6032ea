import type { CheckoutRequest, Client, Result } from "onceover/client";

/** A quarter now, and the rest on `balanceDueAt`. The provider keeps the card under `customer`. */
export function withDeposit(order: CheckoutRequest, customer: string, balanceDueAt: string): CheckoutRequest {
  const { price } = order;
  return { ...order, customer, balanceDueAt, deposit: { ...price, amount: Math.round(price.amount / 4) } };
}

/** For the page that you send the guest to after `payment.failed`. */
export function payWithCard(onceover: Client, id: string, paymentMethod: string, formId: string): Promise<Result> {
  return onceover.collect(id, { paymentMethod, returnUrl: "https://shop.example/back" }, { key: formId });
}
