import { balanceOf, capturedOn, inPriceCurrency } from "../balance";
import { ownFee } from "../differences";
import { isCaptured } from "../knowledge";
import { formatMoney } from "../money";
import type { Order } from "../order";
import { isResting } from "../states";
import { type PaymentStatus, paymentStatus } from "../status";
import { PURPOSE_LABELS, spanText } from "../wording";
import { type FurtherPayment, furtherPayments, openPayment, paymentsOf } from "./payments";
import { balanceTries, isBalanceDue, nextBalanceTry } from "./schedule";

/** The verdict's words on an order that has, or is to have, several payments. */

const LIST = new Intl.ListFormat("en-GB");

/** Such as "a deposit of €50.00 and a balance of €134.00". */
export function chargesText(order: Order): string {
  const parts = paymentsOf(order)
    .filter(isCaptured)
    .map((one) => `a ${PURPOSE_LABELS[one.purpose]} of ${formatMoney(inPriceCurrency(order, capturedOn(one)))}`);
  return LIST.format(parts);
}

const UNDER_WAY: Readonly<Partial<Record<PaymentStatus, string>>> = {
  authenticating: "is waiting for the guest to authenticate the card",
  held: "is on hold",
  capturing: "is being charged",
  releasing: "is being released",
};

function underWay(order: Order, payment: FurtherPayment): string[] {
  const words = UNDER_WAY[paymentStatus(order, payment)];
  // A hold that is left is a difference, with words of its own.
  if (payment !== openPayment(order) && words !== UNDER_WAY.releasing && words !== UNDER_WAY.capturing) return [];
  return [
    `The ${PURPOSE_LABELS[payment.purpose]} of ${formatMoney(payment.amount)} ${words ?? "is being authorised"}.`,
  ];
}

function balanceLine(order: Order, now: number): string[] {
  const balance = balanceOf(order);
  if (balance === 0 || openPayment(order) || !(isResting(order.state) || order.progress.amendment)) return [];
  const amount = formatMoney(inPriceCurrency(order, balance));
  if (order.state === "cancelled")
    return [`The guest still owes ${amount}${ownFee(order)?.amount ? " of the cancellation fee" : ""}.`];
  const dueInMs = (order.terms.balanceDueAt ?? 0) - now;
  if (!isBalanceDue(order, now)) return [`The balance of ${amount} is due in ${spanText(dueInMs)}.`];
  const next = nextBalanceTry(order);
  const again = balanceTries(order).length > 0 ? " again" : "";
  const then = next === null ? "is not being tried by itself" : `will be tried${again} in ${spanText(next - now)}`;
  return [`The balance of ${amount} is unpaid, and ${then}.`];
}

export function furtherLines(order: Order, now: number): string[] {
  return [...furtherPayments(order).flatMap((payment) => underWay(order, payment)), ...balanceLine(order, now)];
}
