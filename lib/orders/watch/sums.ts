import type { Money } from "../money";
import type { Evidence, WatchedBooking, WatchedPayment } from "./watch";

/** What follows from a watched order's records, before any judgement. */

export function sumOf(amounts: Money[]): number {
  return amounts.reduce((total, { amount }) => total + amount, 0);
}

/** Null if there are none, or they are in several currencies. */
export function totalOf(amounts: Money[]): Money | null {
  const currency = amounts[0]?.currency;
  return currency && amounts.every((one) => one.currency === currency) ? { amount: sumOf(amounts), currency } : null;
}

/** One for each currency. */
export function totalsOf(amounts: Money[]): Money[] {
  const totals = new Map<string, number>();
  for (const { amount, currency } of amounts) totals.set(currency, (totals.get(currency) ?? 0) + amount);
  return [...totals].map(([currency, amount]) => ({ amount, currency }));
}

export function returnedOf({ refunds, disputes }: WatchedPayment): number {
  const gone = [
    ...refunds.filter(({ status }) => status !== "failed"),
    ...disputes.filter(({ status }) => status === "lost"),
  ];
  return sumOf(gone.map(({ amount }) => amount));
}

/** What the guest has paid with it, and not got back. */
export function keptOf(payment: WatchedPayment): Money {
  const { status, amount } = payment;
  return { ...amount, amount: status === "captured" ? Math.max(0, amount.amount - returnedOf(payment)) : 0 };
}

/** The payments of which something has been kept. */
export function chargesOf({ payments }: Evidence): WatchedPayment[] {
  return payments.filter((payment) => keptOf(payment).amount > 0);
}

export function isLive({ status }: WatchedBooking): boolean {
  return status !== "cancelled";
}

/** It is cancelled, and the supplier bills something for it or has not said. */
export function hasFee(booking: WatchedBooking): boolean {
  return !isLive(booking) && booking.cost.amount > 0;
}

export function costOf(bookings: WatchedBooking[]): Money | null {
  return totalOf(bookings.map(({ cost }) => cost));
}
