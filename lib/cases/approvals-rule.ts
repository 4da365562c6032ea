import type { Circumstances } from "../model/change";
import { isWithin, type Money } from "../model/money";
import { offerFor } from "../model/offers";
import type { Cause, Instruction, Order, Refund } from "../model/order";

/** One amount for each currency that an admin has listed. */
export type Thresholds = Money[];

export function isOverride(action: Instruction["action"], order: Order, circumstances: Circumstances): boolean {
  const offer = offerFor(action, order, circumstances);
  return offer.available && offer.override;
}

/** Closing such a case overrides nothing. */
export function isRaisedByPeople(cause: Cause): boolean {
  return cause === "escalated" || cause === "probable_duplicate";
}

/** The sum of the refunds that have not failed, whoever made them. */
export function refunded({ terms, progress }: Order, counts: (refund: Refund) => boolean = () => true): Money {
  const made = progress.refunds.filter((refund) => refund.status !== "failed" && counts(refund));
  return { ...terms.price, amount: made.reduce((sum, { amount }) => sum + amount.amount, 0) };
}

/** Earlier refunds count, so that splitting one changes nothing. */
function totalRefund(order: Order, refund: Money): Money | null {
  return refund.amount === 0 ? null : { ...refund, amount: refunded(order).amount + refund.amount };
}

/** The amount that one person's word would put at stake. Null for an action that never needs a second person. */
export function stakeOf(instruction: Instruction, order: Order, circumstances: Circumstances): Money | null {
  const { price } = order.terms;
  switch (instruction.action) {
    case "confirm":
      return price;
    case "retry":
    case "void":
      return isOverride(instruction.action, order, circumstances) ? price : null;
    case "refund":
      return totalRefund(order, instruction.amount);
    case "cancel":
      return instruction.refund ? totalRefund(order, instruction.refund) : price;
    case "resolve":
      if (isRaisedByPeople(instruction.cause)) return null;
      return order.progress.cases.find(({ cause }) => cause === instruction.cause)?.atRisk ?? price;
    default:
      return null;
  }
}

/** Currencies are never compared, so once any threshold is set, every amount in an unlisted currency is over it. */
export function isOverThreshold(stake: Money, thresholds: Thresholds): boolean {
  return thresholds.length > 0 && !thresholds.some((threshold) => isWithin(stake, threshold));
}
