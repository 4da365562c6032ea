/** How long the cards take whose trouble comes later. */
export const LATER_MS = 60_000;

/** Each is a stored method's id. As an encrypted card's number, it has `test_` before it. */
export const ADYEN_CARDS = [
  { id: "adyen_visa", label: "Visa", description: "Authorised at once. The capture is confirmed by an event." },
  { id: "adyen_declined", label: "Declined", description: "The bank declines the card." },
  {
    id: "adyen_acquirerError",
    label: "Acquirer error",
    description: "The payment ends in an error, and nothing is held.",
  },
  {
    id: "adyen_redirect",
    label: "3-D Secure by redirect",
    description: "The guest is sent to the bank's page, and back.",
  },
  {
    id: "adyen_challenge",
    label: "3-D Secure in the page",
    description: "The guest's device is identified, then the guest is challenged.",
  },
  {
    id: "adyen_alwaysAuthenticates",
    label: "3-D Secure every time",
    description: "The guest is sent to the bank's page. Without the guest, the card is declined.",
  },
  {
    id: "adyen_declinesLater",
    label: "Declined without the guest",
    description: "Pays while the guest is there. A later charge is declined until healed.",
  },
  {
    id: "adyen_pending",
    label: "Pending, then authorised",
    description: "The bank's approval comes by an event a minute later.",
  },
  {
    id: "adyen_received",
    label: "Received, then declined",
    description: "The bank's refusal comes by an event a minute later.",
  },
  { id: "adyen_partial", label: "Partly authorised", description: "Only half of the price is held." },
  {
    id: "adyen_lostAuthorisation",
    label: "Authorisation response lost",
    description: "The hold is placed, then the connection drops.",
  },
  {
    id: "adyen_lostCapture",
    label: "Capture response lost",
    description: "The money is captured, then the connection drops.",
  },
  {
    id: "adyen_captureFails",
    label: "Capture refused",
    description: "Captures are received, then refused by an event, until healed.",
  },
  {
    id: "adyen_captureFailsLater",
    label: "Capture fails later",
    description: "The capture succeeds, then fails a minute later.",
  },
  {
    id: "adyen_captureSilent",
    label: "Capture unanswered",
    description: "The capture is received, and nothing comes of it until healed.",
  },
  {
    id: "adyen_refundFails",
    label: "Refund fails later",
    description: "The first refund succeeds, then fails a minute later.",
  },
] as const;

export type CardId = (typeof ADYEN_CARDS)[number]["id"];
