import { z } from "zod";
import type { DecisionContext } from "../change";
import type { Draft } from "../decision/draft";
import { isLeftUnpaid } from "../differences";
import {
  feeToVoid,
  isBlockedByFee,
  isBooked,
  isCaptured,
  isHeld,
  isPaymentStep,
  isUnknownBooking,
  liveBookings,
} from "../knowledge";
import { formatMoney, type Money } from "../money";
import type { CommandResult, Ending, Order } from "../order";
import { endPayment } from "../payments/further";
import { type FurtherPayment, furtherPayments, openPayment, upFrontOf } from "../payments/payments";
import { largestAtRisk, unlessZero } from "../stakes";
import { isResting } from "../states";
import { feeObjection, quoteFees } from "../steps/cancel";
import { beginVoiding } from "../steps/undo";
import {
  type ActionDefinition,
  type CommandOf,
  done,
  needsOverride,
  type Offer,
  off,
  on,
  recordOverride,
  refused,
  rejectUnlessOffered,
  storedMoneySchema,
  tooEarly,
} from "./definition";

const schema = z.object({ action: z.literal("void"), maxFee: storedMoneySchema.optional() });
type Schema = typeof schema;

export const voidAction: ActionDefinition<Schema> = {
  schema,
  offer,
  stake,
  approvalText,
  facts: ({ maxFee }) => (maxFee?.amount ? { ...maxFee } : null),
  prepare: quoteFees,
  perform,
  isUnmet,
  ownsTask: true,
  versionOptional: true,
};

function isUnmet(order: Order): boolean {
  const { state, agreed, progress } = order;
  if (progress.further && isResting(state)) return isHeld(order) || progress.further.some(isHeld);
  return isHeld(order) || !isResting(state) || (state === "confirmed" && !agreed.settledOutside);
}

/** Once the checkout has ended, Void is for a further payment: one that is stuck or awaited, or whose hold is left. */
function paymentToVoid(order: Order): FurtherPayment | undefined {
  const { task, amendment } = order.progress;
  if (!isResting(order.state) && !amendment) return undefined;
  if (task) return task.stuck && isPaymentStep(task.step) && task.step !== "refund" ? openPayment(order) : undefined;
  return openPayment(order) ?? (amendment ? undefined : furtherPayments(order).find(isHeld));
}

function offer(order: Order, context: DecisionContext): Offer {
  const { ending, amendment, task } = order.progress;
  const { payment } = order.seen;
  const further = paymentToVoid(order);
  if (further) {
    const effect = "Checks first, then releases this payment unless it has been charged. The booking stays as it is.";
    return on(`Give up the payment of ${formatMoney(further.amount)}`, effect);
  }
  if (isLeftUnpaid(order)) return off("The booking is confirmed. Cancel it instead.");
  if (payment && isHeld(order) && isResting(order.state) && !task)
    return on(`Release ${formatMoney(payment.amount)}`, "Releases the hold that the payment provider still shows.");
  if (isBlockedByFee(order))
    return on("Cancel the booking", "Cancels the booking at the supplier. The guest pays nothing.");
  if (isCaptured(order) && !ending && (isBooked(order) || isResting(order.state)))
    return off("The payment has been captured. Cancel the booking instead, which refunds it.");
  if (isResting(order.state) || amendment) return off("The checkout has ended, so there is nothing to void.");
  if (ending) return off("The order is already being undone.");
  const price = formatMoney(upFrontOf(order.terms));
  const money = isHeld(order)
    ? `releases the hold of ${price}`
    : isCaptured(order)
      ? `leaves the ${price} already captured for you to refund`
      : "makes sure that nothing can be charged";
  const override = isUnknownBooking(order, context);
  const room = liveBookings(order).length > 0 ? "the booking" : "any booking that the check finds";
  const fee = liveBookings(order).length > 0 ? "" : " If that would cost a fee, it stops and asks.";
  const risk = override ? " A booking could still appear later. It would be unpaid, and come back as a new case." : "";
  const effect = `Checks first, ${money} and cancels ${room}.${fee}${risk}`;
  return (
    tooEarly(order, context) ?? on(isHeld(order) ? `Release ${price} and void` : "Void the order", effect, override)
  );
}

function stake({ maxFee }: z.output<Schema>, order: Order, context: DecisionContext): Money | null {
  const override = needsOverride(offer(order, context)) ? order.terms.price : null;
  return largestAtRisk([override, unlessZero(maxFee)].flatMap((atRisk) => (atRisk ? [{ atRisk }] : [])));
}

function approvalText({ maxFee }: z.output<Schema>, order: Order): string {
  const price = formatMoney(order.terms.price);
  return maxFee?.amount
    ? `void this ${price} order, for a cancellation fee of up to ${formatMoney(maxFee)} that we bear`
    : `void this ${price} order while its outcome is unknown`;
}

function perform(draft: Draft, { maxFee, operation }: CommandOf<Schema>): CommandResult | null {
  const { order, progress } = draft;
  const further = paymentToVoid(order);
  if (further) {
    if (further.ending) draft.begin("release", { key: draft.keyFor("release", operation, further) });
    else endPayment(draft, further, { code: "payment_declined", detail: "Staff gave the payment up." });
    return null;
  }
  if (isResting(order.state) && isHeld(order) && !progress.task && !isLeftUnpaid(order)) {
    draft.begin("release", { key: draft.keyFor("release", operation) });
    return null;
  }
  if (progress.ending && !isBlockedByFee(order))
    return done("The order had already failed, so there was nothing more to void.");
  const rejection = rejectUnlessOffered(draft, offer);
  if (rejection) return rejection;
  const objection = voidObjection(draft, maxFee);
  if (objection) {
    progress.voidStopped = !progress.ending || undefined;
    return refused(`Nothing was voided. ${objection.detail}`);
  }
  if (progress.ending) Object.assign(progress, { ending: { ...progress.ending, maxFee }, task: null });
  else voidCheckout(draft, maxFee);
  return null;
}

/** Why voiding would cost more than the person allowed. */
function voidObjection({ order, progress, now, context }: Draft, maxFee: Money | undefined): Ending | null {
  if (!context.supplier.canCancel) return null;
  const quotes = liveBookings(order).map(({ supplierReference }) => progress.command?.quotes?.[supplierReference]);
  const { fee, isQuoted } = feeToVoid(order, quotes, now);
  return feeObjection(fee, isQuoted, maxFee ?? { ...fee, amount: 0 });
}

function voidCheckout(draft: Draft, maxFee: Money | undefined): void {
  const override = isUnknownBooking(draft.order, draft.context);
  if (override) recordOverride(draft, "void", "Voided although the booking could still appear.");
  const detail = override
    ? "Staff voided the order while the supplier's outcome was unknown."
    : "Staff voided the order.";
  beginVoiding(draft, { code: "booking_voided", override: override || undefined, detail, maxFee }, {});
}
