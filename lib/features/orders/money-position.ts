import { inPriceCurrency, refunded } from "../../orders/balance";
import type { Money } from "../../orders/money";
import { awaitedOperation } from "../../orders/operations";
import type { Order } from "../../orders/order";
import { firstPayment, furtherPayments, type OrderPayment } from "../../orders/payments/payments";

/** Where an order's money is, by the payment provider's latest word. */
export interface MoneyPosition {
  held: Money;
  captured: Money;
  /** Held once, and let go without a charge. */
  released: Money;
  /** Refunds that the provider has accepted. */
  refunded: Money;
}

/** A capture or release that is only accepted has moved nothing yet, so what stands is the hold, if there was one. */
function confirmedStatus(own: OrderPayment): string | undefined {
  const { payment, operations } = own.seen;
  if (!awaitedOperation(own)) return payment?.status;
  return operations?.some(({ step, status }) => step === "authorise" && status === "succeeded") ? "held" : undefined;
}

export type PaymentPosition = Omit<MoneyPosition, "refunded">;

/** A payment that was abandoned before it held anything is `released` too, so that counts only if it `wasHeld`. */
export function positionOfPayment(own: OrderPayment, wasHeld = false): PaymentPosition {
  const { payment } = own.seen;
  const none = { ...own.amount, amount: 0 };
  const when = (status: string): Money => (payment && confirmedStatus(own) === status ? payment.amount : none);
  return { held: when("held"), captured: when("captured"), released: wasHeld ? when("released") : none };
}

/** Over all its payments. `wasHeld` is of the checkout's own, which only history can say. */
export function positionOf(order: Order, wasHeld = false): MoneyPosition {
  const first = positionOfPayment(firstPayment(order), wasHeld);
  const further = furtherPayments(order).map((one) => positionOfPayment(one, one.wasHeld));
  const total = (part: keyof PaymentPosition): Money => ({
    currency: first[part].currency,
    amount: further.reduce((sum, one) => sum + one[part].amount, first[part].amount),
  });
  return {
    held: total("held"),
    captured: total("captured"),
    released: total("released"),
    refunded: inPriceCurrency(
      order,
      refunded(order, ({ status }) => status !== "requested"),
    ),
  };
}
