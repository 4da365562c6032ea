import type { Guest } from "../../orders/calls";
import type { Money } from "../../orders/money";
import type { Call } from "./types";

/** What the author of a `PAYMENTS_<NAME>_MODULE` writes. */

/** Return this only when it is certain that the call did nothing. If in any doubt, throw. */
export interface PaymentRefusal {
  /** `declined` is the bank's answer about the card, and `rejected` any other. */
  refused: "declined" | "rejected";
  /** The storefront sees it. */
  detail?: string;
}

export interface AuthoriseRequest {
  /** Ours, of up to 37 characters. Store it with the payment, so that `find` and `release` can search by it. */
  reference: string;
  amount: Money;
  /** As the storefront sent it: a stored card's id, or the object that the provider's browser library gave. */
  paymentMethod: string | Record<string, unknown>;
  browserInfo?: Record<string, unknown>;
  customer?: string;
  /** The storefront's own order number, for the provider's metadata. */
  clientReference?: string;
  guest: Pick<Guest, "email" | "ip">;
  /** The card is to be charged again later. Store it, or decline if that cannot be done. */
  keepCard?: true;
  /** The guest is not there: this is a later charge of a card that was used before. */
  guestAbsent?: true;
}

/** The money is held, and not yet taken. */
export interface Authorised {
  paymentId: string;
  /** Taken to be as asked unless given. */
  amount?: Money;
  /** An RFC 3339 time. */
  holdExpiresAt?: string;
  /** What a later charge of this card gets as its `paymentMethod`, if not the same id as this one. */
  storedMethod?: string;
}

export interface Refunded {
  refundId: string;
  /** `succeeded` unless given. Only `find` can tell what became of one that is `pending`. */
  status?: "succeeded" | "pending" | "failed";
}

export interface FoundRefund extends Refunded {
  amount: Money;
  /** The `key` that `refund` was called with. Leave it out for a refund that was made elsewhere. */
  key?: string;
}

export interface FoundPayment extends Authorised {
  /** Ours, as the provider holds it. */
  reference: string;
  /** A payment stays `captured` when it is refunded, and a hold that has lapsed is `released`. */
  status: "held" | "captured" | "released" | "declined";
  /** What is held or was captured, or else what was asked. */
  amount: Money;
  /** Every refund. It is required once the payment is captured. */
  refunds?: FoundRefund[];
}

interface About<Id> {
  paymentId: Id;
  reference: string;
  amount: Money;
}

/** A throw, a timeout or a result of another shape is an unknown outcome. */
export interface PaymentModule {
  /**
   * For how long the provider surely answers a repeated `key` with the first attempt's result, on every call that
   * changes something. Without it, a call whose outcome is unknown is never sent again by itself.
   */
  replayMs?: number;
  authorise: Call<AuthoriseRequest, Authorised | PaymentRefusal>;
  capture: Call<About<string>, { captured: true } | PaymentRefusal>;
  /**
   * Succeeds once nothing is held or taken, so also for a hold that has lapsed. `paymentId` is null if no answer ever
   * named the payment: release whatever is held under `reference`, or refuse if the provider cannot.
   */
  release: Call<About<string | null>, { released: true } | PaymentRefusal>;
  refund: Call<About<string>, Refunded | PaymentRefusal>;
  /** The payment with `paymentId` or, if that is null, the one under `reference`. Null says that there is none. */
  find?: Call<Omit<About<string | null>, "amount">, FoundPayment | null>;
}
