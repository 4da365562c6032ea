import type { Action, Instruction } from "./actions/index";
import type { Guest, Quote, Room, RoomGuest, Step, SupplierBooking } from "./calls";
import type { Original } from "./duplicates";
import type { Money } from "./money";
import type { FurtherPayment, SeenPayment } from "./payments/payments";
import type { Actor } from "./roles";
import type { State } from "./states";
import type { Watch } from "./watch/watch";

/** An order as plain data. Times are Unix milliseconds on the database's clock. */

export interface Card {
  provider: string;
  /** The smallest amount that the provider takes in the price's currency, in minor units. */
  unit: number;
  paymentMethod: string;
  customer?: string;
  returnUrl?: string;
}

/** What the partner asked for. Only a modification changes it, apart from `variants`. */
export interface Terms {
  supplier: string;
  rooms: Room[];
  guest: Guest;
  price: Money;
  /** The most that the supplier may bill. */
  costLimit: Money;
  /** Null when the price goes on the partner's account, or is paid at the hotel. */
  card: Card | null;
  atHotel?: true;
  /** What the checkout's own payment is for, if not the price: a deposit, or the price before a change. */
  upFront?: Money;
  /** When the rest of the price is charged, after a deposit. */
  balanceDueAt?: number;
  /** After this, a checkout that cannot have been booked is voided. */
  expiresAt?: number;
  remark?: string;
  clientReference?: string;
  /** Names and remarks that changes, ours or the supplier's, have brought or replaced. Masking and erasure look for these too. */
  variants?: { holders: RoomGuest[]; companions: RoomGuest[]; remarks: string[] };
}

/** A call whose intent is saved and whose outcome is not. */
export interface PendingCall {
  /** Its place in the order's journal. */
  seq: number;
  step: Step;
  provider: string;
  key: string;
  /** JSON text, so that storage cannot reorder it. */
  request: string;
  at: number;
  sendBy: number;
  deadline: number;
  /** The write that saved it. */
  revision?: string;
}

/** The steps that an order can be stuck on. The others only ask. */
export type TaskStep = Exclude<Step, "find" | "find_payment" | "quote_cancellation" | "quote_modification">;

/** Present from the first unknown outcome until the step is settled. */
export interface UnknownOutcome {
  since: number;
  /** Send-by plus timeout of the latest attempt that may have had an effect. */
  deadline: number;
  /** Until then an unanswered attempt may still be running. */
  quietAt: number;
  /** Attempts after the first whose outcome is unknown too. */
  resends: number;
  /** It is not of a recorded attempt, but of one that a restore may have lost. */
  inherited?: true;
  /** The supplier has said that it has a booking under our reference, so no look-up proves that there is none. */
  claimed?: true;
}

export interface Task {
  step: TaskStep;
  key: string;
  /** The booking to cancel or the refund to send. */
  subject?: string;
  /** Whose record that is, on a watched order. */
  provider?: string;
  /** The latest attempt's request. While an outcome is unknown, every resend carries it. */
  request: string | null;
  startedAt: number;
  /** Attempts and rechecks that settled nothing. */
  failedAttempts: number;
  /** The latest of them. `final`: a resend would get the same answer, though it is not a stored one. */
  lastFailure: { provider: string; detail: string; replayed: boolean; final?: true; accountFault?: true } | null;
  /** The end of the pause after that failure. */
  notBefore: number;
  unknownOutcome: UnknownOutcome | null;
  /** A definite no, which ends or blocks the step once no earlier attempt's outcome is unknown. */
  refusal: Ending | null;
  /** The provider answered the attempt itself with a success. */
  succeeded?: boolean;
  /** The most that a cancellation may cost. */
  maxFee?: Money;
  /** The supplier's figure for a cancellation or a change. */
  quoted?: Money;
  /** Each cost at which the supplier has refused to book, because the price had moved. */
  refusedCosts?: Money[];
  /** How many keys it has left behind because the provider stored a fault in our account under them. */
  spentKeys?: number;
  /** A person moved it to a new key while the outcome under the old one was unknown. */
  rekeyed?: boolean;
  /** The booking that turned up was made before a restore, under a payment that is not this order's. */
  paidBefore?: true;
  /** A person allowed one more attempt. */
  permitted?: boolean;
  /** It has waited for long enough to be a case. */
  stuck?: boolean;
}

export const ENDING_CODES = [
  "payment_declined",
  "rate_unavailable",
  "price_changed",
  "currency_mismatch",
  "supplier_refused",
  "booking_voided",
  "fee_too_high",
  "not_permitted",
  "not_possible",
] as const;

export type EndingCode = (typeof ENDING_CODES)[number];

/** Why a checkout, a cancellation or a change will not go through. */
export interface Ending {
  code: EndingCode;
  detail: string;
  /** A person decided this while the outcome was unknown. */
  override?: boolean;
  /** What is left of the fee that a person allowed for cancelling the order's bookings. */
  maxFee?: Money;
  /** What a rate whose price has changed costs now. */
  currentCost?: Money;
  /** The partner gave the checkout up once its room was booked, so it ends as a cancellation. */
  cancels?: true;
}

/** The supplier's latest look-up. `bookings` is null when it could not tell. */
export interface LookUpResult {
  startedAt: number;
  at: number;
  bookings: SupplierBooking[] | null;
  detail?: string;
}

export interface Refund {
  /** Also the operation's idempotency key at the provider. */
  id: string;
  amount: Money;
  /** The reference of the further payment that it goes back to. Absent for the checkout's own. */
  payment?: string;
  /** `requested` covers an unknown outcome too, and counts against what is refundable. */
  status: "requested" | "pending" | "succeeded" | "failed";
  at: number;
  providerId: string | null;
  failure?: string;
  /** Made in the provider's own dashboard. */
  external?: boolean;
  /** A partner asked for it by itself, and not with a cancellation or a change. */
  byPartner?: true;
  /** The failed refund that this one makes good. */
  replaces?: string;
  /** When the provider accepted it, if an event is to bring the result. */
  acceptedAt?: number;
  /** Only a person's word stands behind its status, so the provider's own replaces it. */
  vouched?: true;
  /** The id under which the provider reported that it had come back. */
  reversedAs?: string;
}

export const RESOLUTIONS = [
  "paid_elsewhere",
  "written_off",
  "handled_elsewhere",
  "change_applied",
  "change_not_applied",
  "booking_gone",
  "result_succeeded",
  "result_failed",
  "as_intended",
] as const;

export type Resolution = (typeof RESOLUTIONS)[number];

/** Who sent a command, and on what conditions. */
export interface CommandOrigin {
  actor: Actor;
  /** The key record that will hold the result. */
  keyId: string;
  /** Derived from that key. It tells apart provider keys of a step that can recur. */
  operation: string;
  /** The second person who agreed to it. */
  approvedBy?: string;
  /** It is refused if its checks show that it would be an override. */
  noOverride?: boolean;
}

export type Command = Instruction & CommandOrigin;

/** A cancellation or modification of a confirmed booking, from its request until it is settled. */
export type Amendment = Extract<Command, { action: "cancel" | "modify" }> & {
  before: SupplierBooking;
  /** How much the guest had got back when it was asked for. */
  returned?: number;
};

/** A cancellation that came before the checkout had settled. */
export type GivingUp = Extract<Command, { action: "cancel" }> & Pick<RunningCommand, "quotes">;

/** A partner's request that is answered once the calls which it started have ended. */
export interface WaitingRequest {
  keyId: string;
  about: "payment" | "refund" | "change";
  /** The payment's reference, or else the request's operation. */
  subject: string;
  /** Why the change was not made. */
  failure?: Ending;
}

/** How a command ended. It is the stored response of a dashboard action. */
export interface CommandResult {
  ok: boolean;
  /** `stale`: the order changed after the person saw it. `failed`: it was sent, and all or part of it came to nothing. */
  code: "done" | "stale" | "busy" | "not_allowed" | "refused" | "failed" | "in_progress";
  message: string;
  /** After a refusal that found no news, the version at which it left the order. A corrected form may name it. */
  version?: number;
}

export const CAUSES = [
  "booking_unknown",
  "payment_unknown",
  "provider_unreachable",
  "account_fault",
  "result_overdue",
  "capture_failed",
  "booked_unpaid",
  "balance_unpaid",
  "request_overdue",
  "booking_mismatch",
  "duplicate_booking",
  "void_blocked",
  "checkout_overdue",
  "booking_changed",
  "booking_cancelled",
  "booking_lost",
  "booked_after_void",
  "paid_unbooked",
  "change_unknown",
  "refund_failed",
  "refund_overdue",
  "refund_owed",
  "refunded_elsewhere",
  "paid_twice",
  "charge_differs",
  "hold_left",
  "fee_differs",
  "fee_waived",
  "fee_unknown",
  "disputed",
  "dispute_lost",
  "look_up_failing",
  "engine_fault",
  "crash_loop",
  "escalated",
  "probable_duplicate",
  "missing_at_supplier",
  "billed_twice",
  "amount_differs",
  "status_differs",
  "dates_differ",
  "payment_differs",
  "charged_twice",
  "booked_twice",
  "cancelled_unrefunded",
  "hold_lapsing",
  "order_differs",
  "no_order",
] as const;

export type Cause = (typeof CAUSES)[number];

/** Only the supplier's bill is wrong, so finance works these. No guest's room or money depends on one. */
export const QUERY_CAUSES: readonly Cause[] = ["billed_twice", "amount_differs"];

export const DEADLINE_KINDS = ["hold_expiry", "free_cancellation", "check_in", "evidence", "urgent"] as const;

export interface OpenCase {
  id: string;
  cause: Cause;
  /** What was found. Resolving the case resolves this, and no later finding of the same cause. */
  finding: string;
  provider: string;
  /** False while automatic checks can still be expected to settle it. */
  needsPerson: boolean;
  atRisk: Money;
  deadline: { at: number; kind: (typeof DEADLINE_KINDS)[number] } | null;
  openedAt: number;
}

/** Something that needs a person and that no provider's word on the order shows, such as a bill or an escalation. */
export interface Flag extends Pick<OpenCase, "cause" | "finding" | "provider" | "atRisk"> {
  /** Wanted by then, whatever the providers' deadlines are. */
  urgentAt?: number;
  /** It was raised about the order's other cases, and closes with the last of them. */
  followsCases?: boolean;
  /** A list raised it, and the first look-up that tells more takes its place. */
  untilLookUp?: { topic: "payment" | "booking"; since: number };
}

export type Topic = "quote" | "payment" | "booking";

/** `stale` was not asked since the order last waited, and `unobtainable` was asked in vain. */
export type Freshness = "stale" | "known" | "unobtainable";

export interface AgreedBooking extends Quote {
  /**
   * From the supplier's own confirmation. Suppliers respell names and count rooms in their own ways, so their later
   * records are held to these, and not to the request. `holder` is folded by `searchText`.
   */
  confirmed?: { holder?: string; rooms?: number; freeCancellationUntil?: number };
  /** What is left of the price, in minor units, once rooms or nights have been lost. */
  worth?: number;
  /** How many of the ordered rooms it has lost. */
  cancelledRooms?: number;
}

export const LOSS_KINDS = ["fee", "refund", "cost", "dispute", "write_off"] as const;

/** Money of our own that a command gave up. */
export interface Loss {
  kind: (typeof LOSS_KINDS)[number];
  amount: Money;
  at: number;
  /** The comparison's finding whose acceptance it was. */
  finding?: string;
  /** The case that it closed. A write-off with neither this nor a finding is of the price. */
  cause?: Cause;
}

/** What the order stands for, beyond its terms. Only a command that history names changes it. */
export interface Agreed {
  /** As it was priced and booked, or last changed or accepted. */
  booking: AgreedBooking | null;
  /** What the guest should end up paying, in minor units. Absent while that is all that the booking is worth, or nothing if no sale is made. */
  keep?: number;
  /** What further payments should add to the checkout's own. Absent while that is the rest of the price. */
  later?: number;
  /** How a person settled the checkout's own payment, when the card could not be charged. */
  settledOutside: "paid_elsewhere" | "written_off" | null;
  /** How much of a balance a person has recorded as paid another way. */
  balancePaidElsewhere?: number;
  /** The most that the supplier may bill for each cancelled booking, by its reference. */
  fees?: Record<string, Money>;
  losses?: Loss[];
}

export interface SeenBooking extends SupplierBooking {
  /** When it was first seen cancelled. */
  cancelledAt?: number;
  /** A person says that the supplier made our change, and the supplier has not been heard since. */
  vouched?: boolean;
  /** Only a statement file has named it. */
  unverified?: boolean;
  /** The supplier has taken the request, and has never confirmed it. */
  onRequest?: true;
}

/** One authorisation, capture or release, at a provider whose payments cannot be looked up. */
export interface PaymentOperation {
  id: string;
  step: "authorise" | "capture" | "release";
  status: "pending" | "succeeded" | "failed";
  amount: Money;
  /** When it was first heard of. */
  at: number;
  failure?: string;
  /** There may have been nothing for this release to find: the guest never authenticated, or a capture came back. */
  precautionary?: true;
  /** As for a refund. */
  vouched?: true;
  reversedAs?: string;
}

/** Each provider's latest word on the booking and on the checkout's own payment. Any answer, look-up, event or list changes it. */
export interface Seen extends SeenPayment {
  /**
   * The booking that this order pays for. `attested` means that only a person's word stands behind it, and `absent`
   * that the supplier has proved not to have it.
   */
  booking: (SeenBooking & { at: number; attested?: boolean; absent?: boolean }) | null;
  /** Every other booking ever seen under our reference. A later, emptier look-up forgets none of them. */
  others: SeenBooking[];
  lookUpResult: LookUpResult | null;
  /** The ids of the order's disputes, as events named them. */
  namedDisputes?: string[];
}

/** A person's command, from its request until it has its result. */
export type RunningCommand = Command & {
  at: number;
  /** Its checks are over. */
  acting: boolean;
  /** Set if its checks decided it. */
  result?: CommandResult;
  /** What the person could see of the money and the room. Anything more that the checks find stops the command. */
  known?: string[];
  /** The fees that its checks were quoted, by booking. Null where the supplier gave none. */
  quotes?: Record<string, Money | null>;
};

/** Where the work on the order stands. */
export interface Progress {
  task: Task | null;
  /** A stuck refund, set aside so that it does not hold up a change to the booking. */
  waitingRefund?: Task;
  /** The checkout's stuck capture, set aside while another card is tried. */
  waitingCapture?: Task;
  further?: FurtherPayment[];
  /** The balance is not tried again unless someone asks. */
  scheduleStopped?: true;
  waitingRequests?: WaitingRequest[];
  /** The request whose further payment waits for the guest to authenticate. SQL reads it. */
  guestKeyId?: string;
  givingUp?: GivingUp;
  pendingCall: PendingCall | null;
  /** JSON from the guest's browser, such as an encrypted card. It is stored nowhere else, and only until it is used. */
  browserData?: string;
  /** The keys of requests that brought a 3-D Secure result, and wait to hear what came of it. */
  followers?: string[];
  /** A capture has been sent to a provider that cannot be asked about it. */
  captureSent?: true;
  /** `further` is by the payment's reference. */
  fresh: Record<Topic, Freshness> & { further?: Record<string, Freshness> };
  /** The records of a watched order that have been asked about since it last waited. */
  asked?: string[];
  /** A look-up is owed, which must start after this time. */
  hints: { payment?: number; booking?: number };
  /** Since when any has been owed that is not excused. */
  askingSince?: number;
  /** When a person closed the case about one that is still owed. */
  excused?: { payment?: number; booking?: number };
  /** When the booking was last due to be compared with the supplier's record. */
  comparedAt?: number;
  /** When a person last told the checkout to go on. */
  goAheadAt?: number;
  /** A fee stopped a Void, so the capture waits for a person to choose between the two. */
  voidStopped?: boolean;
  /** A cancellation left some of the booking's rooms standing. */
  cancelCutShort?: boolean;
  /** A case that closed while work went on. Any case that comes of that work takes its owner. */
  interruptedCase?: string;
  /** A call at that step has been held back for the provider's rate since then, lately `by` it or by us, and so many `times` by it. */
  throttled?: { step: Step; since: number; by: "provider" | "us"; times: number };
  /** How many times in a row its call was cut short because its process or module stopped, and the latest such step. */
  interruptions?: { count: number; step: Step; notBefore: number };
  /** The decision threw on this order. */
  faulted?: boolean;
  /** Its stored progress could not be read, so all of this is a stand-in, and nothing may be written over it. */
  unreadable?: boolean;
  ending: Ending | null;
  command: RunningCommand | null;
  /** Who last changed the order by hand, for whoever loses a race with them. */
  lastAction: { action: Action; by: string; at: number; count: number } | null;
  amendment: Amendment | null;
  /** The deadline of the latest booking attempt, which bounds the dates that a look-up reads. */
  lastBookBy: number | null;
  /** Set when an order moved on past an unknown booking, which could still appear. */
  watchedSince: number | null;
  /** A provider already knew this order's key, so a restore has lost calls that were made under it. */
  keyUsedBefore: boolean;
  /** A restore lost a whole order under this key, so the partner may know this one by another id. */
  recreated?: true;
  /** When its payment was made, if that was after a restore and the provider replayed no earlier one. */
  newPaymentAt?: number;
  /** The order has waited, or followed a restore, so this record could be missing a booking. It asks before it books. */
  looksFirst: boolean;
  refunds: Refund[];
  flags: Flag[];
  /** Findings that a person has resolved, which open no case again. */
  resolved: string[];
  cases: OpenCase[];
  /** It stays after a person has resolved the case, for as long as both orders have a room. */
  duplicateOf?: Original;
  /** When the guest's details were erased. */
  erasedAt?: number;
  counts: { calls: number; cases: number };
}

export interface Order {
  id: string;
  partnerId: string;
  /** Ours, as providers know it. */
  reference: string;
  /** The key record of the checkout. */
  keyId: string;
  state: State;
  /** Rises when something changes that a person's decision could depend on. */
  version: number;
  createdAt: number;
  /** When the state last changed. */
  changedAt: number;
  /** When to look at the order again. Every order that is not at rest has one. */
  dueAt: number | null;
  terms: Terms;
  metadata: Record<string, string>;
  agreed: Agreed;
  seen: Seen;
  progress: Progress;
  /** Only if another checkout ran it. `seen` is then empty, and `terms` and `agreed` repeat parts of this for lists. */
  watch?: Watch;
}
