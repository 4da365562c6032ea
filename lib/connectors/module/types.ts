import type { Guest, Modification, Penalty, Room, RoomGuest, Stay, Voucher } from "../../orders/calls";
import type { Money } from "../../orders/money";
import type { NullAsAbsent } from "../../orders/null-as-absent";

/** What the author of a `SUPPLIER_<NAME>_MODULE` writes. */

export type { Guest, Modification, Money, Room, RoomGuest, Stay };

export interface ModuleContext {
  /** The same for every attempt at one step. Pass it on if the provider takes such a key. */
  key: string;
  /** Aborts at the call's time limit. Pass it to `fetch`. */
  signal: AbortSignal;
  /** `SUPPLIER_<NAME>_API_KEY` or `PAYMENTS_<NAME>_API_KEY`, if it is set. */
  apiKey?: string;
}

/** Return this only when it is certain that the call did nothing. If in any doubt, throw. */
export interface Refusal {
  refused: "sold_out" | "price_changed" | "wrong_currency" | "rejected";
  /** The storefront sees it. */
  detail?: string;
  /** With `price_changed`, if the supplier says. */
  currentCost?: Money;
}

/** The call surely never ran, so it is sent again later. Any function may return this. */
export interface Unsent {
  /**
   * `try_later` counts as throttling, so many of them slow the calls down. `account_fault` is something that every
   * order would meet, such as a dead key. It opens one incident.
   */
  unsent: "try_later" | "account_fault";
  detail?: string;
}

/** What the guest must be told. A part that is left out stays as an earlier result gave it. */
export interface GivenVoucher extends Omit<Voucher, "penalties"> {
  /** `from` is an RFC 3339 time. */
  penalties?: (Omit<Penalty, "from"> & { from: string })[];
}

export interface Priced {
  /** For all the rooms together. */
  cost: Money;
  stay: Stay;
  /** One for each room, if the supplier hands back newer tokens. */
  rateIds?: string[];
  /** An RFC 3339 time. */
  freeCancellationUntil?: string;
  /** The guest pays the hotel. Without this, Onceover charges them as well. */
  payAtHotel?: boolean;
  voucher?: GivenVoucher;
}

export interface BookRequest {
  /** Ours. Store it with the booking, so that `find` can search by it. */
  reference: string;
  guest: Guest;
  rooms: Room[];
  remark?: string;
  /** These two are as priced. */
  cost: Money;
  stay: Stay;
  payAtHotel?: true;
}

/** `cost` and `stay` are taken to be as priced unless given. */
export interface Booked {
  supplierReference: string;
  /** `confirmed` unless given. `pending` is a request that the hotel has yet to answer, which `find` then follows. */
  status?: "confirmed" | "pending";
  cost?: Money;
  stay?: Stay;
  voucher?: GivenVoucher;
}

export interface Found {
  supplierReference: string;
  /** Ours, as the supplier holds it, or empty for a booking that was made elsewhere. */
  reference: string;
  /** `rejected` is a request that the hotel turned down, for which nothing is billed. */
  status: "confirmed" | "cancelled" | "pending" | "rejected";
  /** For the whole stay. */
  cost: Money;
  /** What a cancelled booking is billed, if the supplier says. */
  fee?: Money;
  stay?: Stay;
  /** With these, a change whose answer was lost can be settled without a person. */
  holder?: { firstName: string; lastName: string };
  guests?: RoomGuest[][];
  remark?: string;
  /** How many rooms the supplier lists, and how many of those are not cancelled. */
  rooms?: { all: number; live: number };
  /** An RFC 3339 time, by the booking's own terms as they are now. */
  freeCancellationUntil?: string;
  voucher?: GivenVoucher;
}

/** The booking after a change. `rooms` is required after a `dropRoom`, and `cost` then includes any fee. */
export type Changed = Pick<Found, "cost" | "rooms" | "freeCancellationUntil" | "voucher">;

interface ChangeRequest {
  supplierReference: string;
  changes: Modification;
  cost: Money;
  maxCost: Money;
}

export type Call<Request, Result> = (
  request: Request,
  context: ModuleContext,
) => NullAsAbsent<Result | Unsent> | Promise<NullAsAbsent<Result | Unsent>>;

/** Times are Unix milliseconds. A throw, a timeout or a result of another shape is an unknown outcome. */
export interface SupplierModule {
  price: Call<{ rooms: Room[]; maxCost: Money }, Priced | Refusal>;
  book: Call<BookRequest, Booked | Refusal>;
  /** Every booking under `reference`, cancelled ones too, and also the one with `supplierReference` if that is given. */
  find?: Call<
    { reference: string; email: string; ip?: string; since: number; until: number; supplierReference?: string },
    Found[]
  >;
  /** What `cancel` would cost now, or null if the supplier does not say. It must change nothing. */
  quoteCancellation?: SupplierModule["cancel"];
  /** `fee` is null if the supplier does not say. A booking that was already cancelled counts as a success. */
  cancel?: Call<
    { supplierReference: string; cost: Money; email?: string; ip?: string },
    { fee: Money | null } | Refusal
  >;
  /** Gives the booking's cost after the change. Refuse a change that would cost more than `maxCost`. */
  modify?: Call<ChangeRequest, Changed | Refusal>;
  /** What the booking would cost after `modify`, even above `maxCost`. It must change nothing. */
  quoteModification?: Call<ChangeRequest, { cost: Money } | Refusal>;
  /** `modify` understands `changes.dropRoom`. */
  dropsRooms?: boolean;
  /** Every booking that the account made in the period, for reconciliation. */
  list?: Call<{ since: number; until: number }, Found[]>;
  /** Every booking whose check-in is on these dates, `YYYY-MM-DD` and both included, cancelled ones too. */
  listByCheckIn?: Call<{ from: string; to: string }, Found[]>;
}
