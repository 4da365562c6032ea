import type { Money } from "../model/money";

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
  status: "confirmed" | "cancelled";
  hotelCode: number;
  hotel: string;
  checkIn: string;
  checkOut: string;
  /** What the supplier bills: after a cancellation, the fee. */
  cost: Money;
  refundable: boolean;
  holder: { name: string; surname: string };
  rooms: Pax[][];
  remark?: string;
  modifications: number;
  createdAt: number;
  /** Look-ups miss the booking before this. */
  visibleAt: number;
}

export interface RefundRecord {
  id: string;
  amount: number;
  status: "pending" | "succeeded" | "failed";
  metadata: Record<string, string>;
  createdAt: number;
  failsAt: number | null;
}

/** Amounts are in Stripe's units, as they were sent. */
export interface PaymentRecord {
  id: string;
  /** From the metadata. Empty if there was none. */
  reference: string;
  status: "requires_payment_method" | "requires_action" | "requires_capture" | "succeeded" | "canceled";
  amount: number;
  /** Upper-case. */
  currency: string;
  /** On hold now. */
  held: number;
  captured: number;
  /** How many holds were ever placed, and how many captures made. */
  holds: number;
  captures: number;
  refunds: RefundRecord[];
  disputed: boolean;
  holdExpiresAt: number | null;
  cancellationReason: string | null;
  decline: { code: string; decline_code: string; message: string } | null;
  paymentMethod: string | null;
  customer: string | null;
  clientSecret: string;
  metadata: Record<string, string>;
  createdAt: number;
}

export interface Totals {
  bookings: number;
  liveBookings: number;
  payments: number;
  liveHolds: number;
  captures: number;
  /** Failed refunds are not counted, here or in `money`. */
  refunds: number;
  /** By currency. `billed` is the supplier's; the rest are Stripe's. */
  money: Record<string, { held: number; captured: number; refunded: number; billed: number }>;
}

export interface Books {
  /** Oldest first, with bookings that look-ups cannot see yet. */
  bookings: BookingRecord[];
  payments: PaymentRecord[];
  totals: Totals;
}
