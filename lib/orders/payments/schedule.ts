import { balanceOf } from "../balance";
import { ACT_BEFORE_MS, BALANCE_GAP_MS, BALANCE_TRIES_MS } from "../decision/timing";
import { bookingDifferences } from "../differences";
import { checkInAt, freeCancellationEnd } from "../knowledge";
import { mayYetBeCharged } from "../operations";
import type { Order } from "../order";
import { type FurtherPayment, furtherPayments, holdFinding } from "./payments";

/** When a balance is charged, tried again, and put to a person. */

/** One that may have been charged after all. No other is tried until the provider or a person has settled that. */
export function paymentInDoubt(order: Order): FurtherPayment | undefined {
  const { resolved } = order.progress;
  return furtherPayments(order).find((one) => mayYetBeCharged(one) && !resolved.includes(holdFinding(one)));
}

export function balanceTries(order: Order): FurtherPayment[] {
  return furtherPayments(order).filter(({ purpose }) => purpose === "balance");
}

/** A cancelled order can owe only its share of a fee, which has no date. */
export function isBalanceDue(order: Order, now: number): boolean {
  return balanceOf(order) > 0 && (order.state === "cancelled" || now >= (order.terms.balanceDueAt ?? 0));
}

/** Null if the balance will not be tried by itself, as things stand. */
export function nextBalanceTry(order: Order): number | null {
  const { terms, state, progress } = order;
  if (terms.balanceDueAt === undefined || state === "cancelled" || progress.scheduleStopped) return null;
  if (balanceOf(order) === 0 || paymentInDoubt(order) || bookingDifferences(order).length > 0) return null;
  const tries = balanceTries(order);
  const afterMs = BALANCE_TRIES_MS[tries.length];
  if (afterMs === undefined) return null;
  return Math.max(terms.balanceDueAt + afterMs, (tries.at(-1)?.at ?? -Infinity) + BALANCE_GAP_MS);
}

/** From then on an unpaid balance needs a person, who can still cancel the room for nothing. */
export function balanceUrgentAt(order: Order): number {
  return Math.min(freeCancellationEnd(order) ?? 0, checkInAt(order) ?? Infinity) - ACT_BEFORE_MS;
}

/** When an order at rest must wake for its balance. */
export function balanceTimes(order: Order, now: number): number[] {
  if (balanceOf(order) === 0) return [];
  const urgentAt = balanceTries(order).length > 0 ? balanceUrgentAt(order) : 0;
  return [order.terms.balanceDueAt ?? 0, nextBalanceTry(order) ?? 0, urgentAt].filter((time) => time > now);
}
