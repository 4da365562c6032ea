import { z } from "zod";
import { agreedToKeep, balanceOf, inPriceCurrency, keptAtMost } from "../balance";
import type { DecisionContext } from "../change";
import type { Draft } from "../decision/draft";
import { bookingDifferences, isLeftUnpaid } from "../differences";
import { isBooked, isCaptured, isHeld } from "../knowledge";
import { formatMoney, type Money } from "../money";
import type { Card, CommandOrigin, CommandResult, Order } from "../order";
import { addPayment, cardOnFile, endPayment } from "../payments/further";
import {
  awaitingGuest,
  type FurtherPayment,
  furtherPayments,
  isReplaced,
  openPayment,
  upFrontOf,
} from "../payments/payments";
import { isBalanceDue, paymentInDoubt } from "../payments/schedule";
import { isResting } from "../states";
import { sentence } from "../wording";
import {
  type ActionDefinition,
  type CommandOf,
  type Offer,
  off,
  on,
  refused,
  rejectUnlessOffered,
  storedCardSchema,
} from "./definition";

/** Without a card, it charges the one that the order already has. */
const schema = z.object({ action: z.literal("collect"), card: storedCardSchema.optional() });
type Schema = typeof schema;

/** Charges what the guest owes. Staff and partners both send it, and `payments/further.ts` makes the calls. */
export const collectAction: ActionDefinition<Schema> = {
  schema,
  offer,
  stake: () => null,
  perform,
  failure: (order, { operation }) => failedPaymentText(order, operation),
  stopsForNews: true,
  ownsTask: true,
};

/** What the checkout's own payment should have brought, once it is certain that it has not. */
function unpaidUpFront(order: Order): number {
  const { task, waitingCapture, ending, voidStopped } = order.progress;
  // What has gone back on another payment is not this one's to make good.
  if (isLeftUnpaid(order))
    return Math.min(upFrontOf(order.terms).amount, agreedToKeep(order) - Math.max(0, keptAtMost(order)));
  if (isResting(order.state) || ending || voidStopped || isCaptured(order) || isReplaced(order)) return 0;
  const capture = waitingCapture ?? (task?.step === "capture" && task.stuck && !order.progress.amendment ? task : null);
  const hasFailed = capture && (!isHeld(order) || (capture.refusal && !capture.unknownOutcome));
  return hasFailed ? upFrontOf(order.terms).amount : 0;
}

/** A balance can be paid early, but not by mistake along with a deposit that failed. */
function collectable(order: Order, now: number): Money {
  const unpaid = unpaidUpFront(order);
  const hasBalance = isResting(order.state) && (unpaid === 0 || isBalanceDue(order, now));
  return inPriceCurrency(order, unpaid + (hasBalance ? balanceOf(order) : 0));
}

/** A payment that waits for the guest makes way for a new one. */
export function unlessPaying(order: Order): Offer | null {
  if (paymentInDoubt(order)) return off("An earlier payment may yet turn out to have been charged.");
  return openPayment(order) && !awaitingGuest(order) ? off("Another payment is under way.") : null;
}

function offer(order: Order, { now }: DecisionContext): Offer {
  const { task, pendingCall, amendment, givingUp } = order.progress;
  const amount = collectable(order, now);
  const paying = unlessPaying(order);
  if (paying) return paying;
  if (amendment) return off("A change to the booking is under way.");
  if (amount.amount === 0) return off("The guest owes nothing that can be collected now.");
  if (task?.step === "capture" && (pendingCall?.key === task.key || (isResting(order.state) && task.unknownOutcome)))
    return off("The first card may yet be charged.");
  if (order.state !== "cancelled" && (!isBooked(order) || bookingDifferences(order).length > 0))
    return off("The supplier's record differs from the booking, and staff must settle that first.");
  const early = unpaidUpFront(order) === 0 && !isBalanceDue(order, now) ? " It is not due yet." : "";
  const then = givingUp ? " The partner has asked to cancel, which then follows." : "";
  const effect = `Checks first, then charges ${formatMoney(amount)} as a new payment, unless it has been paid meanwhile.`;
  return on(`Charge ${formatMoney(amount)}`, effect + early + then);
}

type Wanted = Pick<FurtherPayment, "purpose" | "amount" | "replaces">;

/** For a command that has been offered. Without a card, an order that has none puts it on the partner's account. */
export function startPayment(
  draft: Draft,
  { card: given, actor, keyId, operation }: CommandOrigin & { card?: Card },
  wanted: Wanted,
): CommandResult | null {
  const { order } = draft;
  const card = given ?? cardOnFile(order);
  if (!card && order.terms.card) return refused("The order has no card that can be charged again, so give one.");
  const waiting = openPayment(order);
  if (waiting) endPayment(draft, waiting, { code: "not_possible", detail: "Another payment has taken its place." });
  const isPartner = actor.type === "partner";
  const guestAbsent = !given || !isPartner || undefined;
  addPayment(draft, operation, { ...wanted, card, guestAbsent, keyId: isPartner ? keyId : undefined });
  return null;
}

function perform(draft: Draft, command: CommandOf<Schema>): CommandResult | null {
  const { order, progress, now } = draft;
  const wanted = {
    purpose: "collection",
    amount: collectable(order, now),
    replaces: unpaidUpFront(order) || undefined,
  } as const;
  const rejection = rejectUnlessOffered(draft, offer) ?? startPayment(draft, command, wanted);
  if (rejection || progress.task?.step !== "capture") return rejection;
  if (!isResting(order.state)) progress.waitingCapture = progress.task;
  progress.task = null;
  return null;
}

export function failedPaymentText(order: Order, operation: string): string | null {
  const payment = furtherPayments(order).find(({ reference }) => reference.endsWith(`_${operation.toUpperCase()}`));
  if (!payment?.ending || isCaptured(payment)) return null;
  return `${formatMoney(payment.amount)} could not be charged. ${sentence(payment.ending.detail)}`;
}
