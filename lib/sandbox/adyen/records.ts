import type { PaymentRecord, RefundRecord } from "../records";
import type { CardId } from "./cards";

/** A capture, cancellation or refund: Adyen's reference for it, and the merchant's if one was given. */
export interface Modification {
  id: string;
  reference?: string;
}

export type Capture = Modification & { amount: number; currency: string };
export type Step = "redirect" | "fingerprint" | "challenge";

export interface AdyenPayment extends PaymentRecord {
  /** `reference` as it was sent. The books file the payment under the metadata's, if there is one. */
  merchantReference: string;
  paymentMethod: CardId;
  manualCapture: boolean;
  /** The id under which it stored the card, where the answer is to say so. */
  storedId?: string;
  authorisedAt: number | null;
  /** What the browser has to do next. */
  step: Step | null;
  /** What the browser has been handed, by its token. */
  proofs: Record<string, { step: Step; passes: boolean }>;
  /** The capture that succeeded, and one that has been received but not yet carried out. */
  capture: (Capture & { failsAt: number | null }) | null;
  queuedCapture: Capture | null;
  refunds: (RefundRecord & { reference?: string })[];
}
