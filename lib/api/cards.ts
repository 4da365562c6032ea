import type { FieldProblem, PaymentProvider } from "../connectors/contract";
import type { Partner } from "../features/partners/partners";
import type { Money } from "../orders/money";
import type { Card } from "../orders/order";
import { FROM_THE_BROWSER } from "../orders/payments/payments";
import type { GivenCardFields } from "../orders/requests";
import { invalidField } from "./input";

/** The fields about money that a checkout, a change and a further payment share. */

export function refuseFor(found: FieldProblem | null | undefined): void {
  if (found) throw invalidField(found.field, found.problem);
}

export function checkAmount(field: string, amount: Money, { currency }: Money, provider?: PaymentProvider): void {
  if (amount.currency !== currency) throw invalidField(`${field}.currency`, `must be ${currency}`);
  const problem = amount.amount > 0 && provider?.amountProblem(amount);
  if (problem) throw invalidField(field, problem);
}

export function readCard(given: GivenCardFields, provider: PaymentProvider, price: Money, keepCard?: true): Card {
  const { paymentMethod, customer, returnUrl } = given;
  if (!paymentMethod) throw invalidField("paymentMethod", "is required");
  refuseFor(provider.cardProblem?.({ paymentMethod, customer, returnUrl, keepCard }));
  return {
    provider: provider.name,
    unit: provider.unitOf(price.currency),
    paymentMethod: typeof paymentMethod === "string" ? paymentMethod : FROM_THE_BROWSER,
    customer,
    returnUrl,
  };
}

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
