import type { RequestOf } from "../../orders/calls";
import { unencryptedProblem } from "../cards";
import type { FieldProblem, GivenCard } from "../contract";
import { toAdyenAmount } from "./amounts";

/** What Adyen needs of a card, and the request that places the hold. */

/** Other methods take the money at once, whatever is asked. */
const CARD_TYPES: readonly unknown[] = [undefined, "scheme", "card", "applepay", "googlepay", "paywithgoogle"];
const STORED_ID = /^\w{1,64}$/;
const MAX_RETURN_URL = 1024;
const MAX_ORIGIN = 80;
const MAX_METADATA_VALUE = 80;
const MIN_SHOPPER_REFERENCE = 3;
/** Adyen wants one even where no guest will be sent anywhere. */
const NO_RETURN_URL = "https://return.invalid/";

export function cardProblem({ paymentMethod, customer, returnUrl = "", keepCard }: GivenCard): FieldProblem | null {
  // An id is kept with the order, so a card's number or the browser's object as text must not pass for one.
  if (typeof paymentMethod === "string" && !STORED_ID.test(paymentMethod))
    return {
      field: "paymentMethod",
      problem: "must be a stored method's id, or the browser's object itself and not as text",
    };
  const card = typeof paymentMethod === "string" ? { storedPaymentMethodId: paymentMethod } : paymentMethod;
  const unencrypted = unencryptedProblem(card, "Adyen's");
  if (unencrypted) return unencrypted;
  if (!CARD_TYPES.includes(card.type))
    return {
      field: "paymentMethod.type",
      problem: "must be a card or a wallet, since the money is held before the room is booked",
    };
  if (card.storedPaymentMethodId && !customer)
    return { field: "customer", problem: "is required with a stored payment method: it is Adyen's shopperReference" };
  if (keepCard && !customer)
    return { field: "customer", problem: "is required, since Adyen stores a card only under a shopperReference" };
  if (customer && customer.length < MIN_SHOPPER_REFERENCE)
    return { field: "customer", problem: `must have at least ${MIN_SHOPPER_REFERENCE} characters for Adyen` };
  if (returnUrl.length > MAX_RETURN_URL)
    return { field: "returnUrl", problem: `must have at most ${MAX_RETURN_URL} characters for Adyen` };
  return null;
}

interface BrowserData {
  paymentMethod?: Record<string, unknown>;
  browserInfo?: Record<string, unknown>;
}

/** An app returns to an address of its own scheme, and has no origin. */
function webChannel(returnUrl: string | undefined): { channel: "Web"; origin: string } | null {
  const origin = returnUrl && new URL(returnUrl).origin;
  return origin?.startsWith("http") && origin.length <= MAX_ORIGIN ? { channel: "Web", origin } : null;
}

type NewPayment = Extract<RequestOf<"authorise">, { paymentId: null }>;

/** Undefined for a card that Adyen has not stored. */
export function storedIdOf({ paymentMethod }: NewPayment, browserData = "{}"): string | undefined {
  const { paymentMethod: card }: BrowserData = JSON.parse(browserData);
  const id = card ? card.storedPaymentMethodId : paymentMethod;
  return typeof id === "string" && STORED_ID.test(id) ? id : undefined;
}

/** How the card schemes are told who starts the payment. A balance or a top-up follows no fixed schedule. */
function interactionOf({ keepCard, guestAbsent }: NewPayment, isStored: boolean): object {
  if (isStored) {
    const recurringProcessingModel = guestAbsent ? "UnscheduledCardOnFile" : "CardOnFile";
    return { shopperInteraction: "ContAuth", recurringProcessingModel };
  }
  const storing = keepCard && { storePaymentMethod: true, recurringProcessingModel: "UnscheduledCardOnFile" };
  return { shopperInteraction: "Ecommerce", ...storing };
}

export function paymentBody(request: NewPayment, browserData = "{}"): object {
  const { reference, amount, customer, clientReference, guest, guestAbsent } = request;
  const returnUrl = guestAbsent ? undefined : request.returnUrl;
  const { paymentMethod: card, browserInfo }: BrowserData = JSON.parse(browserData);
  const paymentMethod = { type: "scheme", ...(card ?? { storedPaymentMethodId: request.paymentMethod }) };
  return {
    amount: toAdyenAmount(amount),
    reference,
    paymentMethod,
    returnUrl: returnUrl ?? NO_RETURN_URL,
    additionalData: { manualCapture: "true" },
    metadata: {
      onceover_reference: reference,
      client_reference: clientReference?.slice(0, MAX_METADATA_VALUE).toWellFormed(),
    },
    shopperReference: customer,
    shopperEmail: guest.email,
    shopperIP: guestAbsent ? undefined : guest.ip,
    ...interactionOf(request, "storedPaymentMethodId" in paymentMethod),
    browserInfo,
    ...webChannel(returnUrl),
    // The browser library can then show a challenge in the page. Otherwise the guest is sent to their bank.
    authenticationData: browserInfo && returnUrl && { threeDSRequestData: { nativeThreeDS: "preferred" } },
  };
}
