import { z } from "zod";
import type { BookingRecord, Books, PaymentRecord, PayoutRecord, RefundRecord } from "./records";
import { isUnder } from "./references";
import type { Shop } from "./shop/index";
import { PROVIDER_NAMES, type ProviderName } from "./stand-ins";

/** The control protocol, shared by its server and its client. */

const SUPPLIER_OPERATIONS = [
  "price",
  "book",
  "find",
  "find_confirmations",
  "quote_cancellation",
  "cancel",
  "quote_modification",
  "modify",
] as const;
const PAYMENT_OPERATIONS = [
  "create_payment",
  "authorise",
  "authenticate",
  "capture",
  "release",
  "refund",
  "find_payment",
  "find_disputes",
  "find_methods",
  "find_payouts",
  "find_payout_rows",
] as const;
/** Those that a provider can answer as if they had worked. */
const IGNORABLE: unknown[] = ["modify", "capture", "release", "refund"];

const FAULT_KINDS = [
  // The provider's own refusal. For a modification at Adyen: `received`, then an event that it failed.
  "refuse",
  // 401.
  "dead_key",
  // Stripe stores this under the key, and still reads, releases and refunds.
  "account_disabled",
  // 503.
  "down",
  // 429, with a `Retry-After` of `ms` or one second.
  "throttle",
  // 429 past `limit` requests in any second to one operation.
  "rate_limit",
  // 403 past `limit` requests in any day.
  "quota",
  // In each of these pairs the first takes no effect, and the second does. A dropped connection:
  "drop_request",
  "drop_response",
  // A 500 that is not stored under the key:
  "error_before",
  "error_after",
  // A 500 that is replayed for the key:
  "stored_error_before",
  "stored_error_after",
  // Shaped like a refusal, in words that no document has:
  "unfamiliar_error_before",
  "unfamiliar_error_after",
  // Answered as if it had worked, with no effect and no event.
  "ignore",
  // Takes effect, and answers 200 with something that is not JSON.
  "garbage",
  // No answer until released. The first takes effect then, and the second at once.
  "hang_before",
  "hang_after",
  // Takes effect and answers after `ms`.
  "delay",
  // Look-ups miss the booking for `ms`.
  "late",
] as const;

const filter = z.strictObject({
  provider: z.enum(PROVIDER_NAMES).optional(),
  operation: z.enum([...SUPPLIER_OPERATIONS, ...PAYMENT_OPERATIONS]).optional(),
  /** Our reference. A price check has none, so there it is the rate id. */
  reference: z.string().optional(),
});

const limit = z.int().positive().optional();
const waitMs = z
  .int()
  .nonnegative()
  .max(2 ** 31 - 1);
/** Our reference, or the provider's own id. Under a reference, the newest record is meant. */
const target = z.string().min(1);

const alteration = z.strictObject({
  checkIn: z.iso.date().optional(),
  checkOut: z.iso.date().optional(),
  status: z.enum(["pending", "confirmed"]).optional(),
  cancelRoom: z.literal(true).optional(),
  holder: z.strictObject({ name: z.string().min(1), surname: z.string().min(1) }).optional(),
  refundable: z.boolean().optional(),
});

const disturbance = z.strictObject({ lateMs: waitMs, twice: z.boolean(), reversed: z.boolean(), held: z.boolean() });

const slip = z.discriminatedUnion("kind", [
  /** The capture is never paid out. */
  z.strictObject({ kind: z.literal("withheld"), target }),
  z.strictObject({ kind: z.literal("short"), target, amount: z.int() }),
  /** A payment that no checkout made. */
  z.strictObject({ kind: z.literal("stray"), amount: z.int().positive() }),
  z.strictObject({ kind: z.literal("fee"), amount: z.int().positive() }),
]);

export const COMMANDS = {
  books: z.strictObject({ reference: z.string().optional(), limit }),
  requests: filter.extend({ limit }),
  faults: z.strictObject({}),
  setFault: filter
    .extend({ kind: z.enum(FAULT_KINDS), times: limit, ms: waitMs.optional(), limit })
    .refine(({ kind, limit }) => (limit !== undefined) === (kind === "rate_limit" || kind === "quota"), {
      path: ["limit"],
      error: "goes with rate_limit and quota, which require it",
    })
    .refine(({ kind, ms }) => ms !== undefined || (kind !== "delay" && kind !== "late"), {
      path: ["ms"],
      error: "is required for delay and late",
    })
    .refine(({ kind, operation }) => kind !== "ignore" || IGNORABLE.includes(operation), {
      path: ["operation"],
      error: "must be modify, capture, release or refund for ignore",
    }),
  clearFaults: z.strictObject({ id: z.int().optional() }),
  waitForHeld: filter.extend({ timeoutMs: waitMs.default(30_000) }),
  releaseHeld: filter.extend({ discard: z.boolean().default(false) }),
  advanceClock: z.strictObject({ ms: z.int().nonnegative().max(1e12) }),
  heal: z.strictObject({ reference: z.string().optional() }),
  assume: z.strictObject({ provider: z.enum(PROVIDER_NAMES), points: z.record(z.string(), z.unknown()) }),
  expireHold: z.strictObject({ target }),
  authenticate: z.strictObject({ target, passes: z.boolean() }),
  failCapture: z.strictObject({ target }),
  failRefund: z.strictObject({ target }),
  refundInDashboard: z.strictObject({ target, amount: z.int().positive().optional() }),
  dispute: z.strictObject({ target, amount: z.int().positive().optional(), inquiry: z.boolean().default(false) }),
  updateDispute: z.strictObject({ target, step: z.enum(["answered", "escalated"]) }),
  closeDispute: z.strictObject({ target, outcome: z.enum(["won", "lost"]) }),
  sendEventsTo: z.strictObject({ baseUrl: z.url({ protocol: /^https?$/ }) }),
  disturbEvents: disturbance.partial(),
  events: z.strictObject({ reference: z.string().optional() }),
  replayEvents: z.strictObject({ reference: z.string().optional() }),
  changeRate: z.strictObject({
    rateId: z.string(),
    amount: z.int().positive().optional(),
    soldOut: z.boolean().optional(),
  }),
  cancelByHotel: z.strictObject({ target }),
  revealBooking: z.strictObject({ target }),
  addBooking: z.strictObject({ reference: z.string().min(1).max(20), rateId: z.string().optional() }),
  alterCost: z.strictObject({ target, amount: z.int().nonnegative() }),
  alterBooking: alteration.extend({ target }),
  openShop: z.strictObject({}),
  payOut: z.strictObject({
    provider: z.enum(PROVIDER_NAMES).optional(),
    manual: z.boolean().default(false),
    slips: z.array(slip).default([]),
  }),
  failPayout: z.strictObject({ id: z.string(), arrived: z.boolean().default(true) }),
  payouts: z.strictObject({}),
  payoutReport: z.strictObject({ provider: z.enum(PROVIDER_NAMES), id: z.string().optional() }),
  bankFile: z.strictObject({ currency: z.string().default("EUR") }),
};

export type Command = keyof typeof COMMANDS;
export type CommandInput<C extends Command> = z.input<(typeof COMMANDS)[C]>;
export type Filter = z.infer<typeof filter>;
export type SandboxOperation = NonNullable<Filter["operation"]>;
export type FaultKind = (typeof FAULT_KINDS)[number];
export type Fault = CommandInput<"setFault">;
/** `times` counts down. */
export type ActiveFault = Fault & { id: number };

export interface LoggedRequest extends Required<Filter> {
  at: number;
  method: string;
  path: string;
  key: string | null;
  body: string;
  faults: FaultKind[];
  /** Null until answered, and for good if the connection was dropped. */
  status: number | null;
  replayed: boolean;
}

export type Alteration = z.infer<typeof alteration>;
export type Slip = z.infer<typeof slip>;
export type Disturbance = z.infer<typeof disturbance>;

export interface SentEvent {
  provider: ProviderName;
  id: string;
  type: string;
  reference: string;
  /** How many times the endpoint has answered it with 2xx. */
  accepted: number;
}

export interface CommandResults {
  books: Books;
  requests: LoggedRequest[];
  faults: ActiveFault[];
  setFault: ActiveFault;
  clearFaults: null;
  waitForHeld: LoggedRequest;
  releaseHeld: number;
  advanceClock: number;
  heal: null;
  assume: Record<string, unknown>;
  expireHold: PaymentRecord;
  authenticate: PaymentRecord & { details?: Record<string, string> };
  failCapture: PaymentRecord;
  failRefund: RefundRecord;
  refundInDashboard: RefundRecord;
  dispute: PaymentRecord;
  updateDispute: PaymentRecord;
  closeDispute: PaymentRecord;
  sendEventsTo: null;
  disturbEvents: Disturbance;
  events: SentEvent[];
  replayEvents: number;
  changeRate: null;
  cancelByHotel: BookingRecord;
  revealBooking: BookingRecord;
  addBooking: BookingRecord;
  alterCost: BookingRecord;
  alterBooking: BookingRecord;
  openShop: Shop;
  payOut: PayoutRecord[];
  failPayout: PayoutRecord;
  payouts: PayoutRecord[];
  payoutReport: string;
  bankFile: string;
}

export function matches(wanted: Filter, request: Required<Filter>): boolean {
  const isAlike = (field: "provider" | "operation"): boolean => (wanted[field] ?? request[field]) === request[field];
  return isAlike("provider") && isAlike("operation") && isUnder(wanted.reference, request.reference);
}
