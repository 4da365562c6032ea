import type { Step } from "../../orders/calls";

/** Why a call is made, in the order in which calls get their turns. */
export const PURPOSES = ["finish", "hold", "start", "quote", "list"] as const;
export type Purpose = (typeof PURPOSES)[number];

/** The steps that every checkout needs. A key that may not refund, say, stops no sale. */
export const CHECKOUT_STEPS: readonly Step[] = ["price", "create_payment", "authorise", "book", "capture"];

/** A provider often gives a quote and the change itself at one address. */
const SHARED: Partial<Record<Step, Step>> = { quote_cancellation: "cancel", quote_modification: "modify" };

/** Each step counts as one endpoint, with all the requests that it makes. Lists count with look-ups. */
export function endpointOf(step: Step): Step {
  return SHARED[step] ?? step;
}

/** Booking is finishing, since a card is held by then. */
export function purposeOf(step: Step): Purpose {
  if (step === "price" || step === "create_payment") return "start";
  return step === "authorise" ? "hold" : "finish";
}

/** A checkout passes each of its endpoints once, so what one of them teaches holds for them all. */
export function groupOf(endpoint: Step): string {
  return CHECKOUT_STEPS.includes(endpoint) ? "checkout" : endpoint;
}
