import type { Money } from "../orders/money";
import type { ProviderName } from "./stand-ins";

/** What the sandbox providers write in their books. Times are Unix milliseconds on the sandbox's clock. */

export interface Pax {
  type: "AD" | "CH";
  name?: string;
  surname?: string;
  age?: number;
}

export interface BookingRecord {
  /** The supplier's reference. */
  id: string;
  /** The client's reference, upper-cased. */
  reference: string;
  status: "confirmed" | "pending" | "cancelled";
  hotelCode: number;
  hotel: string;
  checkIn: string;
  checkOut: string;
  /** What the supplier bills: after a cancellation, the fee. */
  cost: Money;
  /** What a cancelled booking cost before, and will again if it is reinstated. */
  costIfLive?: Money;
  refundable: boolean;
  holder: { name: string; surname: string };
  rooms: Pax[][];
  /** How many of the rooms each rate key was for, in order. Absent if each was for one. */
  roomCounts?: number[];
  /** How many rooms were cancelled singly. Those that the client did not drop are counted from the last. */
  cancelledRooms?: number;
  /** At Hotelbeds, each room that the client gave up, and its fee, which is part of `cost`. */
  dropped?: { index: number; fee: number }[];
  /** That of its rate. */
  behaviour?: string;
  remark?: string;
  modifications: number;
  createdAt: number;
  /** Look-ups miss the booking before this. */
  visibleAt: number;
  /** The other shop made it. */
  ofShop?: true;
}

export interface RefundRecord {
  id: string;
  amount: number;
  status: "pending" | "succeeded" | "failed";
  metadata: Record<string, string>;
  createdAt: number;
  failsAt: number | null;
}

export interface DisputeRecord {
  id: string;
  amount: number;
  /** Those that begin with `warning_` are an inquiry's. */
  status:
    | "warning_needs_response"
    | "warning_under_review"
    | "warning_closed"
    | "needs_response"
    | "under_review"
    | "won"
    | "lost";
  createdAt: number;
  evidenceDueAt: number;
}

/** In Stripe's words at any provider. Stripe's amounts are as they were sent, and the others' are in ISO 4217's units. */
export interface PaymentRecord {
  id: string;
  /** From the metadata. Empty if there was none. */
  reference: string;
  status: "requires_payment_method" | "requires_action" | "processing" | "requires_capture" | "succeeded" | "canceled";
  amount: number;
  /** Upper-case. */
  currency: string;
  /** On hold now. */
  held: number;
  captured: number;
  /** How many holds were ever placed, and how many captures made that have not failed since. */
  holds: number;
  captures: number;
  refunds: RefundRecord[];
  /** It has been disputed at some time. */
  disputed: boolean;
  /** Oldest first. */
  disputes: DisputeRecord[];
  holdExpiresAt: number | null;
  cancellationReason: string | null;
  decline: { code: string; decline_code: string; message: string } | null;
  paymentMethod: string | null;
  customer: string | null;
  /** The card is to be stored once it is authorised. */
  keepsCard?: boolean;
  /** Where the receipt goes. */
  email?: string;
  /** The other shop made it. */
  ofShop?: true;
  clientSecret: string;
  metadata: Record<string, string>;
  createdAt: number;
}

/** One movement of a provider's balance. */
export interface Movement {
  /** It derives from what moved, so nothing is paid out twice. */
  id: string;
  kind: "capture" | "capture_failed" | "refund" | "refund_failed" | "dispute" | "dispute_won" | "fee" | "payout_failed";
  paymentId: string | null;
  reference: string;
  /** The refund, dispute or payout. */
  itemId: string | null;
  /** As the guest saw it. Positive if it comes to the merchant. */
  amount: Money;
  /** These two are in the payout's currency. */
  gross: number;
  fee: number;
  rate: number | null;
  createdAt: number;
}

export interface PayoutRecord {
  id: string;
  provider: ProviderName;
  /** From 1, at each provider. */
  number: number;
  amount: Money;
  manual: boolean;
  bankReference: string;
  movements: Movement[];
  createdAt: number;
  failedAt: number | null;
  /** The bank has credited it. If it has failed since, the bank has sent it back. */
  arrived: boolean;
}

export interface Totals {
  bookings: number;
  /** Pending ones too. */
  liveBookings: number;
  payments: number;
  liveHolds: number;
  captures: number;
  /** Failed refunds are not counted, here or in `money`. */
  refunds: number;
  /** By currency. `billed` is the suppliers'; the rest are the payment providers'. */
  money: Record<string, { held: number; captured: number; refunded: number; billed: number }>;
}

export interface Books {
  /** Oldest first, with bookings that look-ups cannot see yet. */
  bookings: (BookingRecord & { provider: ProviderName })[];
  payments: (PaymentRecord & { provider: ProviderName })[];
  totals: Totals;
}
