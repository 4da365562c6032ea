import type { Money } from "./money";

/** What we ask providers and what they can answer, in terms that belong to no provider. Times are Unix milliseconds. */

export interface Guest {
  firstName: string;
  lastName: string;
  email: string;
  phone?: string;
  /** The address that the guest ordered from. */
  ip?: string;
  /** ISO 3166-1 alpha-2. */
  country?: string;
  /** Of the billing address, like `country`. */
  postalCode?: string;
  state?: string;
}

export interface RoomGuest {
  firstName: string;
  lastName: string;
  age?: number;
}

export interface Room {
  rateId: string;
  /** Empty when the storefront named only the lead guest. */
  guests: RoomGuest[];
}

export interface Stay {
  hotel: string;
  /** Calendar dates at the hotel, `YYYY-MM-DD`. */
  checkIn: string;
  checkOut: string;
}

/** What cancelling the whole booking costs from that time until the next penalty's. Its parts add up. */
export interface Penalty {
  from: number;
  amount?: Money;
  nights?: number;
  /** Of the cost. */
  percent?: number;
}

export interface VoucherRoom {
  name?: string;
  /** The meals that are included. */
  board?: string;
  /** The hotel's own, which is the one that its front desk knows. */
  confirmationNumber?: string;
  cancelled?: boolean;
}

/** What the guest must be told. A part that is left out stays as an earlier answer gave it, and an empty list is none. */
export interface Voucher {
  /** Plain text from the supplier or the hotel, such as a tax that is payable on arrival. */
  comments?: string[];
  /** The company through which the stay is payable. */
  supplier?: { name: string; taxNumber?: string };
  /** One for each room, cancelled ones too, in the same order in every answer. */
  rooms?: VoucherRoom[];
  /** Earliest first. */
  penalties?: Penalty[];
}

export interface Quote {
  cost: Money;
  /** Null if the supplier tells the stay only with the booking. */
  stay: Stay | null;
  /** One per room, in order. A supplier may hand back a newer token than the one it was asked about. */
  rateIds: string[];
  /** How many rooms each rate is for. Absent if each is for one. */
  roomCounts?: number[];
  freeCancellationUntil: number | null;
  /** The guest pays the hotel, and the supplier bills us nothing for the stay. */
  payAtHotel?: true;
  /** Whatever the booking's own voucher leaves out is taken from this one. */
  voucher?: Voucher;
}

export interface SupplierBooking {
  supplierReference: string;
  /** Our reference as the supplier holds it, upper-cased. */
  reference: string;
  /** `pending` is anything that is neither confirmed nor cancelled. */
  status: "confirmed" | "cancelled" | "pending";
  /** What the supplier bills. For a cancelled booking that is the fee. */
  cost: Money;
  /** It is cancelled and the supplier has not said the fee, so `cost` is still the whole stay's. */
  feeUnknown?: true;
  /** Null where the supplier does not report it. */
  stay: Stay | null;
  /** The details that a modification can change, where the supplier reports them. */
  holder?: { firstName: string; lastName: string };
  guests?: RoomGuest[][];
  remark?: string;
  /** Where the supplier lists the rooms: how many it lists, and how many of those are not cancelled. */
  rooms?: { all: number; live: number };
  /** When cancelling starts to cost something, where the supplier's record of a live booking says. */
  freeCancellationUntil?: number;
  voucher?: Voucher;
}

export interface Dispute {
  id: string;
  /** It can be a part of the charge. */
  amount: Money;
  /**
   * An `inquiry` is a question from the card's issuer, which has taken no money and blocks no refund. `open` is a
   * chargeback that is not decided. `won` is any end that leaves us the money, and `lost` any that does not.
   */
  status: "inquiry" | "open" | "won" | "lost";
  openedAt: number;
  /** Null unless the provider is waiting for our evidence. */
  evidenceDueAt: number | null;
  /** How far it has gone and when it got there, where only events tell of it. */
  stage?: number;
  stageAt?: number;
  /** Two of its stages came under its id, so an event under another is of another dispute. */
  keepsId?: true;
}

export interface ProviderRefund {
  id: string;
  /** Our key for the operation, or null for a refund that was made elsewhere. */
  operation: string | null;
  amount: Money;
  status: "pending" | "succeeded" | "failed";
  failure?: string;
}

export interface Payment {
  /** Null until the provider names it, where the payment is made by authorising it. */
  id: string | null;
  /** `new` was never confirmed, and `released` can never hold money. One that was created first can be confirmed again after it is `declined`. */
  status: "new" | "action_required" | "processing" | "declined" | "held" | "captured" | "released";
  /** What is asked, held or captured, according to the status. */
  amount: Money;
  holdExpiresAt: number | null;
  declineReason?: string;
  /** What to charge the same card by later, where the provider has stored it under an id of its own. */
  storedMethod?: string;
  /** Only while the guest must authenticate. Never part of evidence. */
  clientSecret?: string;
  /** The same, where the browser's result has to come back through us: JSON for the provider's browser library. */
  action?: string;
  /** The provider has only accepted the capture or release, under this id. An event will bring the result. */
  acceptedAs?: string;
  /** Every refund of a captured payment. Only a look-up reports these three. */
  refunds?: ProviderRefund[];
  /** It has been disputed at some time, whatever came of that. */
  disputed?: boolean;
  /** Every dispute, oldest first. Absent if they were not asked for, or could not be read. */
  disputes?: Dispute[];
}

/** A signed event's word on one thing that was done to a payment. It is the evidence where there is no look-up. */
export type PaymentReport = { amount: Money } & (
  | {
      about: "authorise" | "capture" | "release" | "refund";
      /** The provider's id for that operation. */
      id: string;
      /** `reversed`: it had succeeded, and has been taken back. */
      result: "succeeded" | "failed" | "reversed";
      failure?: string;
      /** As a payment's, in the report of its authorisation. */
      storedMethod?: string;
    }
  /** Events come in any order, so the one from the furthest `stage` counts. */
  | ({ about: "dispute"; stage: number } & Omit<Dispute, "amount">)
);

export interface Modification {
  holder?: { firstName: string; lastName: string };
  /** One list per room, in order. */
  guests?: RoomGuest[][];
  remark?: string;
  checkIn?: string;
  checkOut?: string;
  /** The room to give up, by its place among all that were booked, from 0. */
  dropRoom?: number;
}

/** One booking at the supplier. Some suppliers show it only given its guest's details. */
export interface BookingAccess extends Partial<Pick<Guest, "email" | "ip">> {
  supplierReference: string;
  /** As the order last saw it. */
  cost?: Money;
}

export interface SupplierCalls {
  /** `price` is what the guest's card is charged, since a hotel can set a floor for that. `isQuote`: no order follows. */
  price: { request: { rooms: Room[]; maxCost: Money; price?: Money; payAtHotel?: true; isQuote?: true }; value: Quote };
  book: {
    request: {
      reference: string;
      guest: Guest;
      rooms: Room[];
      roomCounts?: number[];
      remark?: string;
      cost: Money;
      stay: Stay | null;
      payAtHotel?: true;
    };
    value: SupplierBooking;
  };
  /**
   * Every booking under our reference made from `since` to `until`, cancelled ones too, with every page read.
   * Given `supplierReference`, also that booking, whoever it belongs to. An empty list is a success.
   */
  find: {
    request: {
      reference: string;
      email: string;
      ip?: string;
      since: number;
      until: number;
      supplierReference?: string;
      /** That booking is known to be the order's, so if the rest cannot be read, it will do by itself. */
      isOwn?: true;
      /** Nothing waits on the answer, so a further request may fetch what the voucher lacks. */
      forVoucher?: true;
    };
    value: SupplierBooking[];
  };
  quote_cancellation: { request: BookingAccess; value: { fee: Money } };
  /**
   * In this request and the next two, `cost` is what the booking costs beforehand. An answer that leaves some rooms live
   * says that the supplier cancelled the others, and refused these.
   */
  cancel: { request: BookingAccess & { cost: Money }; value: SupplierBooking };
  quote_modification: { request: SupplierCalls["modify"]["request"]; value: { cost: Money } };
  /** `quoted` is what `quote_modification` gave, for a supplier that must be told the new cost. */
  modify: {
    request: BookingAccess & { changes: Modification; cost: Money; maxCost: Money; quoted?: Money };
    value: SupplierBooking;
  };
}

interface NewPayment {
  /** The order's. For each payment after the first, an underscore and up to 16 letters and digits follow it. */
  reference: string;
  amount: Money;
  customer?: string;
  clientReference?: string;
  /** The card is to be charged again without the guest. */
  keepCard?: true;
}

export interface PaymentCalls {
  /** Creates the payment unconfirmed, so that every call that moves money has an id to look up. */
  create_payment: { request: NewPayment; value: Payment };
  /** Makes the payment too, if the provider cannot create one first. With `guestAbsent`, nobody can authenticate. */
  authorise: {
    request: { paymentMethod: string; returnUrl?: string; guestAbsent?: true } & (
      | { paymentId: string }
      | ({ paymentId: null; guest: Pick<Guest, "email" | "ip"> } & NewPayment)
    );
    value: Payment;
  };
  /** Hands over what the guest's browser made of the payment's `action`, which comes as the call's `browserData`. */
  authenticate: { request: { reference: string; amount: Money }; value: Payment };
  capture: { request: { paymentId: string; reference: string; amount: Money }; value: Payment };
  /** With no id, it releases whatever may be held under our reference. */
  release: { request: { paymentId: string | null; reference: string; amount: Money }; value: Payment };
  refund: { request: { paymentId: string; reference: string; amount: Money }; value: ProviderRefund };
  /**
   * With no id, it looks under our reference, and finding nothing gives a `new` payment with no id. Given `disputed`, it
   * reads the disputes even if the payment shows no sign of one.
   */
  find_payment: {
    request: { paymentId: string | null; reference: string; amount: Money; disputed?: boolean };
    value: Payment;
  };
}

export type Calls = SupplierCalls & PaymentCalls;

export const STEPS = [
  "price",
  "book",
  "find",
  "quote_cancellation",
  "cancel",
  "quote_modification",
  "modify",
  "create_payment",
  "authorise",
  "authenticate",
  "capture",
  "release",
  "refund",
  "find_payment",
] as const satisfies (keyof Calls)[];

export type Step = (typeof STEPS)[number];
export type RequestOf<S extends Step> = Calls[S]["request"];
export type ValueOf<S extends Step> = Calls[S]["value"];

/** What crossed the wire, kept for people. It holds no credential or client secret. */
export interface Evidence {
  /** Method and path. */
  target: string;
  /** Absent when no response arrived. */
  status?: number;
  body?: string;
  requestId?: string;
  /** The provider answered from its store of idempotency keys, without running the request. */
  replayed?: boolean;
}

/** `no_quote`: the supplier does not say beforehand what a cancellation or a change costs. */
export type RefusalReason = "sold_out" | "price_changed" | "wrong_currency" | "declined" | "rejected" | "no_quote";

export type Failure =
  /**
   * The provider said, in a way known to mean it, that this attempt did nothing. If `unkeyed`, it may not have looked
   * at the key, so even a provider that replays has said nothing about earlier attempts. `currentCost` is what a rate
   * whose price has changed costs now.
   */
  | {
      outcome: "refused";
      reason: RefusalReason;
      detail: string;
      evidence?: Evidence;
      unkeyed?: true;
      currentCost?: Money;
    }
  /**
   * It may or may not have happened. For a look-up: could not tell. If `final`, a resend would get the same answer. If
   * `claimed`, the supplier says that it has a booking under our reference, and has not shown it. If `interrupted`, what
   * was making the call stopped, as a process can.
   */
  | {
      outcome: "unknown";
      detail: string;
      evidence?: Evidence;
      final?: true;
      claimed?: true;
      interrupted?: true;
      retryAfterMs?: number;
    }
  /**
   * It provably never ran (no connection, send-by passed, throttled) and can be sent again. An `accountFault` is in our
   * own account or requests, such as a dead key, so other orders will meet it too. `throttled` says who held it back for
   * its rate, which is no failure.
   */
  | {
      outcome: "unsent";
      detail: string;
      evidence?: Evidence;
      retryAfterMs?: number;
      accountFault?: true;
      throttled?: "provider" | "us";
    };

export type Answer<Value> = { outcome: "succeeded"; value: Value; evidence?: Evidence } | Failure;

export interface ProviderTraits {
  name: string;
  /** One call's limit, from its first byte to its last page. */
  timeoutMs: number;
  /** How long a key is surely honoured. Null for a provider that does not deduplicate. */
  replayMs: number | null;
}

export interface PaymentTraits extends ProviderTraits {
  canCreate: boolean;
  canFind: boolean;
  /** How late the result of an accepted call can come by event. Null where answers give the result. */
  resultWithinMs: number | null;
}

export interface SupplierTraits extends ProviderTraits {
  /** How late a booking can appear in the look-up. Null when nobody knows. */
  visibilityMs: number | null;
  canFind: boolean;
  canCancel: boolean;
  canModify: boolean;
  /** It takes so few requests a day that look-ups on the usual schedule would use them up. */
  hasSmallQuota?: boolean;
}
