import type { FieldProblem, GivenCard } from "../contract";

/** Stripe's test tokens, and the sandbox's, make a new card each time that they are used. */
const TEST_TOKEN = /^pm_(card|sandbox)_/;

export function cardProblem({ paymentMethod, customer, keepCard }: GivenCard): FieldProblem | null {
  // An id is kept with the order, so a card's number must not pass for one.
  if (typeof paymentMethod !== "string" || !/^[a-z]/i.test(paymentMethod))
    return { field: "paymentMethod", problem: "must be the id of a Stripe payment method" };
  if (keepCard && !customer && !TEST_TOKEN.test(paymentMethod))
    return { field: "customer", problem: "is required, since Stripe charges a card again only if a customer has it" };
  return null;
}
