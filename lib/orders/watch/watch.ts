import type { Dispute, Guest, Payment, ProviderRefund, SupplierBooking } from "../calls";
import type { Money } from "../money";

/** An order that somebody else's checkout ran: what the shop says of it, beside the providers' records. */

/** `confirmed` does not say how much has been paid. `pending` is not paid yet, or not in full. */
export const SHOP_STATUSES = ["pending", "confirmed", "paid", "cancelled"] as const;

/** The agreed side. Whatever the shop did not say is null. */
export interface ShopOrder {
  createdAt: number | null;
  /** The shop's word is as of then. */
  updatedAt: number;
  status: (typeof SHOP_STATUSES)[number] | null;
  amount: Money | null;
  paymentId: string | null;
  supplier: string | null;
  supplierReference: string | null;
  checkIn: string | null;
  checkOut: string | null;
  cost: Money | null;
  /** When it was first heard to be cancelled, if it had been heard of before. */
  cancelledAt?: number;
}

/**
 * `id`: the shop's order names the record. `shared`: several of its orders do. `number`: the record bears the order's
 * number. `suggestion`: a person accepted a likely match. `look_up`: the order's own look-up found it under its number.
 */
export const LINKS = ["id", "shared", "number", "suggestion", "look_up"] as const;

export interface WatchedRecord {
  provider: string;
  id: string;
  /** The earliest and the latest that it can have been made. They differ where a list gives only a date. */
  madeAt: number;
  madeBy: number;
  /** When the provider said this. */
  at: number;
  linkedBy: (typeof LINKS)[number];
  /** The order of our own checkout that made it. */
  ownOrderId?: string;
  /** A few characters that tell lead guests or payers apart, and name none. */
  holder?: string;
}

export interface WatchedPayment extends WatchedRecord, Pick<Payment, "status" | "amount" | "holdExpiresAt"> {
  refunds: ProviderRefund[];
  disputes: Dispute[];
  /** Until when its refunds are known. Null if they have not been read, so that it could have been refunded in full. */
  refundsUntil: number | null;
  /** When a scan that somebody asked for last began to read its refunds. */
  scannedAt?: number;
  /** The shop has marked it as a part of the price. */
  instalment?: true;
}

export interface WatchedBooking
  extends WatchedRecord,
    Pick<SupplierBooking, "status" | "cost" | "feeUnknown" | "stay"> {
  /** These two are known if it was seen live before it was cancelled. */
  costWhenLive?: Money;
  cancelledAt?: number;
}

/** Whatever was made in this time has been read. */
export interface Span {
  from: number;
  until: number;
}

/** What complete lists and files have shown. A side is null if it is not watched, or if any of its providers is unread. */
export type Coverage = Record<"payments" | "bookings" | "orders", Span | null>;

export const FAULT_KINDS = [
  "charged_twice",
  "booked_twice",
  "paid_unbooked",
  "booked_unpaid",
  "cancelled_unrefunded",
  "hold_lapsing",
  "amount_differs",
  "no_order",
] as const;

export type FaultKind = (typeof FAULT_KINDS)[number];

export interface Fault {
  kind: FaultKind;
  provider: string;
  /** The payments or bookings that are too many, or that lack their counterpart. */
  records: string[];
  atRisk: Money;
  /** It names no guest. */
  text: string;
}

/** The records fit this fault, and a sound order too. It opens no case, and counts in no sum. */
export interface Question extends Fault {
  /** What a person can do or look at to tell which. */
  settledBy: string;
}

/** A record that is not linked to the order, and could belong with it. */
export interface Candidate {
  kind: "payment" | "booking";
  provider: string;
  id: string;
  amount: Money;
  /** A link is suggested for it. Otherwise it is a likely match by its name, time and amount. */
  isSuggested: boolean;
}

export interface Evidence {
  /** As the shop writes it. Null for a record that bears none, and belongs to no order. */
  number: string | null;
  shop: ShopOrder | null;
  /** Oldest first. */
  payments: WatchedPayment[];
  bookings: WatchedBooking[];
  coverage: Coverage;
  /** A suggested link that nobody has decided on could supply what the order lacks. */
  hasSuggestion?: true;
  candidates?: Candidate[];
  /** The most that the shop usually charges in that currency for each minor unit that the supplier bills. */
  usualPrice?: { currency: string; perCost: number };
  /** When the stored records began to be read, by the database's clock, which every process shares. */
  readAt?: number;
}

export interface Judgement {
  faults: Fault[];
  questions?: Question[];
  /** Something is absent that a later list could show, so it is no fault yet. */
  waiting: boolean;
}

export interface Watch extends Evidence, Judgement {}

/** All that is known of one order outside it. */
export interface Observation extends Evidence {
  guest: Partial<Pick<Guest, "firstName" | "lastName" | "email">>;
}

/** Shops write `#1042`, and suppliers keep references in capitals. */
export function orderKey(number: string): string {
  return number.trim().replace(/^#\s*/, "").toUpperCase();
}
