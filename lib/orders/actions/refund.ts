import { z } from "zod";
import {
  agreedToKeep,
  captured,
  feeCovered,
  inPriceCurrency,
  isChargedBack,
  kept,
  refundable,
  returned,
  shareOfFee,
} from "../balance";
import { acceptIfCancelled, acceptMissingMoney, agreeToFee, agreeToKeep, recordLoss } from "../decision/agreed";
import type { Draft } from "../decision/draft";
import { awaitsFee, ownFee } from "../differences";
import { isBookingGone, required } from "../knowledge";
import { formatMoney, isWithin, lesserOf, type Money } from "../money";
import type { Cause, CommandResult, Order, Refund } from "../order";
import { largestAtRisk, unlessZero } from "../stakes";
import { isResting } from "../states";
import { refundsUnder, requestRefund } from "../steps/refund";
import { sentence } from "../wording";
import {
  type ActionDefinition,
  type CommandOf,
  ENDS_THE_ORDER,
  type Offer,
  off,
  on,
  refused,
  rejectUnlessOffered,
  storedMoneySchema,
} from "./definition";

const schema = z.object({ action: z.literal("refund"), amount: storedMoneySchema });
type Schema = typeof schema;

export const refundAction: ActionDefinition<Schema> = {
  schema,
  offer,
  stake: ({ amount }, order) => refundStake(order, amount),
  approvalText: ({ amount }, { terms }) => `refund ${formatMoney(amount)} of ${formatMoney(terms.price)}`,
  facts: ({ amount }) => ({ ...amount }),
  perform,
  failure(order, { operation }): string | null {
    const refund = failedRefundOf(order, operation);
    return refund ? `The ${failedRefundText(refund)}` : null;
  },
  stopsForNews: true,
};

function offer(order: Order): Offer {
  const limit = refundable(order);
  if (captured(order) === 0) return off("Nothing has been charged.");
  if (limit.amount === 0) return off("Everything that was charged has gone back to the guest, or is on its way.");
  if (order.progress.amendment) return off("A change to the booking is under way.");
  if (!isResting(order.state) && !order.progress.ending) return off("The checkout is not settled. Void it first.");
  if (isChargedBack(order)) return off("The payment is disputed, so the card's issuer decides on the money.");
  const room = order.state === "confirmed" && isBookingGone(order) ? ENDS_THE_ORDER : "The booking stays as it is.";
  return on("Refund", `Returns up to ${formatMoney(limit)} to the guest. ${room}`);
}

/** Earlier refunds count, so that splitting one changes nothing. So does any case that this one closes. */
export function refundStake(order: Order, refund: Money): Money | null {
  const total = inPriceCurrency(order, refund.amount === 0 ? 0 : returned(order) + refund.amount);
  const settled = order.progress.cases.filter(({ cause }) => isClosedByRefund(order, cause));
  return unlessZero(largestAtRisk([{ atRisk: total }, ...settled]));
}

/** Any refund, however small, closes these cases. */
function isClosedByRefund({ state }: Order, cause: Cause): boolean {
  return cause === "fee_unknown" || cause === "charge_differs" || (cause === "paid_unbooked" && state === "confirmed");
}

function perform(draft: Draft, { amount, operation, actor }: CommandOf<Schema>): CommandResult | null {
  const rejection = rejectUnlessOffered(draft, offer) ?? rejectExcessRefund(draft.order, amount);
  if (rejection) return rejection;
  acceptIfCancelled(draft);
  if (awaitsFee(draft.order)) answerFee(draft, amount);
  acceptMissingMoney(draft);
  recordLoss(draft, "refund", requestRefund(draft, amount, operation, actor.type === "partner" || undefined));
  return null;
}

export function rejectExcessRefund(order: Order, amount: Money | undefined): CommandResult | null {
  const limit = refundable(order);
  return amount && !isWithin(amount, limit) ? refused(`At most ${formatMoney(limit)} can be refunded.`) : null;
}

/** A refund is the person's answer to a fee that the supplier did not give when it cancelled. */
function answerFee(draft: Draft, refund: Money): void {
  const { order, agreed, seen, progress } = draft;
  const billed = ownFee(order);
  const { cost } = required(agreed.booking, "quote");
  agreeToKeep(draft, Math.min(agreedToKeep(order), billed ? shareOfFee(order, billed) : kept(order) - refund.amount));
  agreeToFee(
    draft,
    required(seen.booking, "booking").supplierReference,
    billed ? lesserOf(billed, cost) : feeCovered(order, cost),
  );
  progress.flags = progress.flags.filter(({ cause }) => cause !== "fee_unknown");
}

export function failedRefundOf(order: Order, operation: string): Refund | undefined {
  return refundsUnder(order, operation).find(({ status }) => status === "failed");
}

export function failedRefundText({ amount, failure }: Refund): string {
  return `refund of ${formatMoney(amount)} failed.${failure ? ` ${sentence(failure)}` : ""}`;
}
