import type {
  Answer,
  Dispute,
  Payment,
  PaymentReport,
  PaymentTraits,
  ProviderRefund,
  SupplierBooking,
  SupplierTraits,
} from "../../../lib/orders/calls";
import type { Money } from "../../../lib/orders/money";

export interface Posted {
  paymentId: string | null;
  reference: string;
  report: PaymentReport;
  arrivesAt: number;
}

/** What the provider has on one payment. */
export interface PaymentBook {
  /** Its id starts with this. */
  name: string;
  reference: string;
  amount: Money;
  payment: Payment["status"] | null;
  /** How many were ever made. `payment` is the latest. */
  payments: number;
  /** When the bank decides on a payment that is processing. */
  decidesAt: number;
  /** The latest capture that succeeded. */
  captureId: string | null;
  refunds: ProviderRefund[];
  disputes: Dispute[];
}

/** Both providers' books for one order, as plain data that the search can copy at every branch. Its own payment is the checkout's. */
export interface World extends PaymentBook {
  further: PaymentBook[];
  /** What the guest has agreed to pay for the stay that we have booked, in minor units. */
  price: number;
  /** The first price, and each rise for a change that the supplier has made. A capture made elsewhere can push it up. */
  chargeable: number;
  /** We captured beyond that. */
  overcharged: boolean;
  /** The bank declines every charge that is made without the guest. */
  needsGuest: boolean;
  /** What the rate costs now. */
  cost: Money;
  payAtHotel?: true;
  hasTwoRooms?: true;
  /** How long the hotel takes over a request. Absent if the rate is confirmed at once. */
  answersInMs?: number;
  /** An authorisation made a new payment while the one before held money. */
  heldTwice: boolean;
  /** How many ids the provider has given to calls and events. */
  ids: number;
  /** Events on their way, those that have come, and those that never will. Each list is replaced whole. */
  events: Posted[];
  delivered: Posted[];
  lost: Posted[];
  /** Cancelling costs the whole stay. */
  feeApplies: boolean;
  /** Pending refunds never settle. */
  refundsHang: boolean;
  bookings: (SupplierBooking & {
    visibleAt: number;
    cancelledByHotel?: boolean;
    alteredAt?: number;
    confirmsAt?: number;
  })[];
  stored: Record<string, { at: number; answer: Answer<unknown> }>;
  /** Steps that fail until the outage ends. */
  down: string[];
  /** The outage is a fault in our own account, which the provider may store under the key. */
  accountFault: "turned away" | "stored" | null;
  /** Or the steps that are down are throttled, or kill whatever sends them, and this is their answer. */
  strain: Answer<unknown> | null;
  /** We captured at a moment when there was no booking. */
  capturedUnbooked: boolean;
}

export const HOUR = 3_600_000;
export const START = Date.parse("2027-03-02T09:00:00Z");
export const REFERENCE = "ONCE1";
export const PRICE = { amount: 18_400, currency: "EUR" };
export const COST = { amount: 16_000, currency: "EUR" };
export const STAY = { hotel: "Hotel Miradouro", checkIn: "2027-03-20", checkOut: "2027-03-22" };

const direct = { name: "payments", timeoutMs: 10_000, canCreate: false, resultWithinMs: null };

export const PAYMENTS = {
  card: { ...direct, name: "stripe", replayMs: 23 * HOUR, canCreate: true, canFind: true },
  "card with results by event": {
    ...direct,
    name: "adyen",
    replayMs: 144 * HOUR,
    canFind: false,
    resultWithinMs: HOUR,
  },
  "card with a look-up by reference": { ...direct, replayMs: null, canFind: true },
  "card with no replay or look-up": { ...direct, replayMs: null, canFind: false },
} satisfies Record<string, PaymentTraits>;

export interface SupplierModel extends SupplierTraits {
  /** Its quote has no stay, it turns away a repeat under our reference, and it cancels each of two rooms by itself. */
  isByRoom?: true;
}

const able = { name: "supplier", timeoutMs: 10_000, canFind: true, canCancel: true, canModify: true };

export const SUPPLIERS = {
  replays: { ...able, replayMs: 1000 * HOUR, visibilityMs: 0 },
  "look-up with a window": { ...able, replayMs: null, visibilityMs: 60_000 },
  "look-up without a window": { ...able, replayMs: null, visibilityMs: null },
  "no look-up": { ...able, replayMs: null, visibilityMs: null, canFind: false },
  "room by room": { ...able, replayMs: null, visibilityMs: HOUR / 2, canModify: false, isByRoom: true },
} satisfies Record<string, SupplierModel>;

export function emptyBook(name: string, reference: string, amount: Money): PaymentBook {
  const unused = { payment: null, payments: 0, decidesAt: Infinity, captureId: null };
  return { name, reference, amount, ...unused, refunds: [], disputes: [] };
}

export const EMPTY_WORLD: World = {
  ...emptyBook("pi", REFERENCE, PRICE),
  further: [],
  price: PRICE.amount,
  chargeable: PRICE.amount,
  overcharged: false,
  needsGuest: false,
  cost: COST,
  heldTwice: false,
  ids: 0,
  events: [],
  delivered: [],
  lost: [],
  feeApplies: false,
  refundsHang: false,
  bookings: [],
  stored: {},
  down: [],
  accountFault: null,
  strain: null,
  capturedUnbooked: false,
};

/** Stored answers are never changed, so they are shared. `structuredClone` would take most of the search's time. */
export function copyOf(world: World): World {
  const { bookings, refunds, disputes, stored, down } = world;
  return {
    ...world,
    further: world.further.map((one) => ({ ...one, refunds: copies(one.refunds), disputes: copies(one.disputes) })),
    bookings: copies(bookings),
    refunds: copies(refunds),
    disputes: copies(disputes),
    stored: { ...stored },
    down: [...down],
  };
}

export function copies<Item>(items: Item[]) {
  return items.map((item) => ({ ...item }));
}

export function endOutage(world: World) {
  Object.assign(world, { down: [], accountFault: null, strain: null });
}

export function live(world: World) {
  return world.bookings.filter(({ status }) => status !== "cancelled");
}

export function booksOf(world: World): PaymentBook[] {
  return [world, ...world.further];
}

export function totalOf(world: World, amountOn: (book: PaymentBook) => number) {
  return world.further.reduce((sum, book) => sum + amountOn(book), amountOn(world));
}

export function chargedOn({ payment, amount }: PaymentBook) {
  return payment === "captured" ? amount.amount : 0;
}

export function refundedOn({ refunds }: PaymentBook) {
  return refunds.reduce((sum, refund) => sum + (refund.status === "failed" ? 0 : refund.amount.amount), 0);
}

/** What the guest has paid and not got back, by refund or by dispute. Below zero if a refunded capture has failed. */
export function keptOn(book: PaymentBook) {
  const lost = book.disputes.reduce((sum, { status, amount }) => sum + (status === "lost" ? amount.amount : 0), 0);
  return chargedOn(book) - refundedOn(book) - lost;
}

export function kept(world: World) {
  return world.further.length > 0 || world.payment === "captured" ? totalOf(world, keptOn) : 0;
}

export const ok = (value: unknown): Answer<unknown> => ({ outcome: "succeeded", value });
export const WRONG_STATE: Answer<unknown> = {
  outcome: "unknown",
  detail: "wrong state",
  evidence: { target: "", status: 400 },
};
export const SERVER_ERROR: Answer<unknown> = {
  outcome: "unknown",
  detail: "500",
  evidence: { target: "", status: 500 },
};
export const REFUSAL = { outcome: "refused", reason: "rejected", detail: "no" } as const;

/** How a provider can bend a call that it does run. */
export type Twist =
  | "refuse"
  | "late"
  | "later than its window"
  | "dearer"
  | "the price moves"
  | "the price jumps"
  | "challenge"
  | "declined"
  | "stored error"
  | "stored error after running"
  | "stored error before running"
  | "pending"
  | "fails"
  | "captured elsewhere"
  | "ignored"
  | "one room only"
  | "one room is refused"
  | undefined;
