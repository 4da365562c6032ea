import type { Instruction } from "./actions/index";
import { defaultRefund } from "./balance";
import type { Difference } from "./differences";
import { formatMoney, isWithin, type Money } from "./money";
import type { Amendment, Ending, Order } from "./order";

/** What a command can lose, and the one policy on it: it goes ahead, needs a second person, or is refused. */

/** One amount for each currency that an admin has listed. */
export type Thresholds = Money[];

export function refundIn(instruction: Instruction): Money | undefined {
  if (instruction.action === "refund") return instruction.amount;
  return instruction.action === "cancel" ? instruction.refund : undefined;
}

/** The amount in a request for approval. A refund's stake can be more than would be sent, so both are shown. */
export function askedText({ instruction, stake }: { instruction: Instruction; stake: Money }): string {
  const refund = refundIn(instruction);
  if (!refund || refund.amount === stake.amount) return formatMoney(stake);
  return `${formatMoney(refund)} (${formatMoney(stake)} at stake in all)`;
}

/** Several differences are about one booking, so they do not add up. Across currencies the first stands. */
export function largestAtRisk([first, ...rest]: Pick<Difference, "atRisk">[]): Money | null {
  if (!first) return null;
  return rest.reduce((most, { atRisk }) => (isWithin(most, atRisk) ? atRisk : most), first.atRisk);
}

/** Currencies are never compared, so once any threshold is set, every amount in an unlisted currency is over it. */
export function isOverThreshold(stake: Money, thresholds: Thresholds): boolean {
  return stake.amount > 0 && thresholds.length > 0 && !thresholds.some((threshold) => isWithin(stake, threshold));
}

/** A partner has no second person, so what would be our loss needs an admin's permission beforehand. */
export function partnerObjection(order: Order, amendment: Amendment, fee: Money): Ending | null {
  if (amendment.action !== "cancel" || amendment.actor.type !== "partner" || amendment.mayRefund) return null;
  const limit = defaultRefund(order, fee);
  if (!amendment.refund || isWithin(amendment.refund, limit)) return null;
  const detail = `Nothing was cancelled. A refund above ${formatMoney(limit)} needs the refunds permission.`;
  return { code: "not_permitted", detail };
}

/** For a cost that is not within its limit. `subject` leads up to the amount. */
export function costObjection(subject: string, cost: Money, limit: Money): Ending {
  if (cost.currency === limit.currency) {
    const detail = `${subject} ${formatMoney(cost)}, and the order allows ${formatMoney(limit)}.`;
    return { code: "price_changed", detail, currentCost: cost };
  }
  const detail = `The supplier bills this rate in ${cost.currency}, so the order needs a maxCost in that currency.`;
  return { code: "currency_mismatch", detail };
}

export function unlessZero(money: Money | null | undefined): Money | null {
  return money && money.amount > 0 ? money : null;
}
