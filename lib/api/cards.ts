import type { Partner } from "../features/partners/partners";
import type { Money } from "../orders/money";
import { invalidField } from "../orders/problems";
import type { GivenCardFields } from "../orders/requests";

/** The fields about money that a checkout, a change and a further payment share. */

export function browserDataOf({ paymentMethod, browserInfo }: GivenCardFields): string | undefined {
  const card = typeof paymentMethod === "object" ? paymentMethod : undefined;
  return card || browserInfo ? JSON.stringify({ paymentMethod: card, browserInfo }) : undefined;
}

/** Selling below cost takes trust, and so does a limit in another currency, which nothing can check against the price. */
export function costLimitOf(price: Money, maxCost: Money | undefined, partner: Partner): Money {
  if (!maxCost) return price;
  if (partner.trustedMaxCost) return maxCost;
  if (maxCost.currency === price.currency) return maxCost.amount < price.amount ? maxCost : price;
  throw invalidField(
    "maxCost.currency",
    "must be the price's currency, unless an admin has trusted this partner to set another",
  );
}
