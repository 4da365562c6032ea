import type { Answer, PaymentReport, PaymentTraits, Stay, SupplierBooking, SupplierTraits } from "./calls";
import type { Original } from "./duplicates";
import type { Money } from "./money";
import type { Command, Flag, OpenCase, Order, PendingCall } from "./order";
import type { Actor } from "./roles";
import type { Thresholds } from "./stakes";
import type { State } from "./states";
import type { Observation } from "./watch/watch";

export type ReportedDetails = Pick<SupplierBooking, "status" | "cost" | "feeUnknown"> & Omit<Stay, "hotel">;

/** What comes with a command, and is not stored with it. */
export interface CommandContext {
  reason?: string;
  /** The version on the person's screen. */
  seenVersion?: number;
  /** As for a checkout. */
  browserData?: string;
  /** For a partner's refund. Staff are held to these before their command is sent. */
  thresholds?: Thresholds;
}

/** Something that happened to an order. Handing one to the engine is the only way to change it. */
export type Fact =
  | { type: "placed"; actor: Actor }
  | { type: "answered"; pendingCall: PendingCall; answer: Answer<unknown> }
  /** The order's due time has come, or the process that owned it is gone, or it is about to have its turn at a provider. */
  | { type: "due"; ownerGone: boolean; ownerResigned?: boolean; isTurn?: true }
  /** A provider says that something changed. What changed is found out by asking, but `disputes` are known at once. */
  | { type: "hint"; about: "payment" | "booking"; disputes?: string[] }
  /** What a provider with no look-up says of the order's payment, in a signed event. */
  | { type: "payment_report"; paymentId: string | null; reference?: string | null; report: PaymentReport }
  /** The partner brings the browser's part of 3-D Secure. `operation` derives from its key. */
  | { type: "authentication"; keyId: string; operation: string; browserData: string }
  /** All that is known outside a watched order of it. */
  | { type: "observed"; observation: Observation }
  | ({ type: "command"; command: Command } & CommandContext)
  /** Goes into history and changes nothing else. */
  | { type: "remark"; entry: Omit<Entry, "at"> }
  /** Raises flags, and lowers those whose finding is named. One that a person's word `resolve`s is not raised again until it is `reopened`, and may be a `loss`. */
  | { type: "flags"; raise?: Flag[]; lower?: string[]; resolve?: string[]; loss?: Money; entry?: Omit<Entry, "at"> }
  /** A person's word no longer answers for the finding, so it can be raised again. With `withdrawLoss`, its write-off goes. */
  | { type: "reopened"; finding: string; withdrawLoss: boolean; entry: Omit<Entry, "at"> }
  /**
   * What a comparison showed of one booking: it is `extra`, an extra one is `gone`, or an attested one is `verified`.
   * `listed` means that the supplier's own list said so, rather than a file.
   */
  | {
      type: "compared";
      result: "extra" | "gone" | "verified";
      booking: SupplierBooking;
      listed: boolean;
      entry: Omit<Entry, "at">;
    }
  /** A list's or a statement's word on the order's own booking, as of that time. */
  | { type: "reported"; details: Partial<ReportedDetails>; asOf: number; entry: Omit<Entry, "at"> }
  /** A person has accepted a comparison's finding, and with it the differences of these names, if they still stand. */
  | { type: "accepted"; findings: string[]; entry: Omit<Entry, "at"> }
  /** Makes every form that was opened on this version of the order stale. */
  | { type: "outdate"; version: number; text: string }
  /** The earlier order that this one probably repeats, or null once there is none. */
  | { type: "duplicate"; of: Original | null }
  /** Takes the guest's details out of the order, unless it still needs them. */
  | { type: "erase"; entry: Pick<Entry, "actor" | "facts"> }
  | { type: "metadata"; metadata: Record<string, string>; actor: Actor };

export interface DecisionContext {
  now: number;
  /** From 0 to 1. It spreads out retries. */
  jitter: number;
  supplier: SupplierTraits;
  payments: PaymentTraits;
  /** For a watched order: the providers that can be asked about a record that they did not make for us. */
  askable?: { payments: ReadonlyMap<string, PaymentTraits>; suppliers: ReadonlyMap<string, SupplierTraits> };
  /** When the database may last have lost writes, for as long as clients could still be retrying those. */
  restoredAt?: number | null;
}

export interface Entry {
  at: number;
  /**
   * For an order: `transition`; `action` (a command was accepted), `override` (it went ahead on an unknown outcome),
   * `refusal` (it did not go ahead); `case_opened`, `case_closed`; `notice` (the engine explains itself); `reveal`.
   */
  kind: string;
  from?: State;
  to?: State;
  actor: Actor;
  keyId?: string;
  /** No personal data: these are hashed into the chain. */
  facts?: Record<string, string | number | boolean>;
  /** Reasons and other free text, which can be erased. */
  text?: string;
}

export interface EndedCall {
  pendingCall: PendingCall;
  answer: Answer<unknown>;
  endedAt: number;
  late: boolean;
}

export interface Reply {
  keyId: string;
  status: number;
  body: string;
}

/** All that one decision does. It is committed whole or not at all. */
export interface Change {
  order: Order;
  entries: Entry[];
  ended: EndedCall | null;
  /** The call to make once this is committed. */
  call: PendingCall | null;
  /** A new case takes the owner of the one that it `follows`. */
  cases: (OpenCase & { closedAt: number | null; follows?: string })[];
  replies: Reply[];
}
