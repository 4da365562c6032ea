import { z } from "zod";
import { storedCardSchema } from "../../orders/actions/definition";
import { ACTIONS, instructionSchema } from "../../orders/actions/index";
import {
  type Penalty,
  type RoomGuest,
  STEPS,
  type SupplierBooking,
  type Voucher,
  type VoucherRoom,
} from "../../orders/calls";
import type { Original } from "../../orders/duplicates";
import {
  type Agreed,
  type AgreedBooking,
  type Amendment,
  CAUSES,
  type Command,
  type CommandResult,
  DEADLINE_KINDS,
  ENDING_CODES,
  type Ending,
  type Flag,
  type GivingUp,
  LOSS_KINDS,
  type LookUpResult,
  type Loss,
  type OpenCase,
  type Order,
  type PaymentOperation,
  type PendingCall,
  type Progress,
  type Refund,
  type RunningCommand,
  type Seen,
  type SeenBooking,
  type Task,
  type UnknownOutcome,
  type WaitingRequest,
} from "../../orders/order";
import { FURTHER_PURPOSES, type FurtherPayment, type SeenPayment } from "../../orders/payments/payments";
import { ROLES } from "../../orders/roles";
import { upgradeFirstFormat, withCurrentNames } from "./progress-upgrade";
import { dispute, mark, money, number, onlyTrue, paymentStatus, record, type Shape, stay, text } from "./shapes";
import { storedWatch } from "./watch";

/** The stored form of what an order has agreed, seen and done. SQL reads some of these names too. */

const FORMAT = 2;

const name = z.object({ firstName: text, lastName: text });
const guests = z.array(z.array(record<RoomGuest>({ ...name.shape, age: number.optional() })));

const voucher = record<Voucher>({
  comments: z.array(text).optional(),
  supplier: z.object({ name: text, taxNumber: text.optional() }).optional(),
  rooms: z
    .array(
      record<VoucherRoom>({
        name: text.optional(),
        board: text.optional(),
        confirmationNumber: text.optional(),
        cancelled: mark,
      }),
    )
    .optional(),
  penalties: z
    .array(
      record<Penalty>({
        from: number,
        amount: money.optional(),
        nights: number.optional(),
        percent: number.optional(),
      }),
    )
    .optional(),
}).optional();

const supplierBooking: Shape<SupplierBooking> = {
  supplierReference: text,
  reference: text,
  status: z.enum(["confirmed", "cancelled", "pending"]),
  cost: money,
  feeUnknown: onlyTrue,
  stay: stay.nullable(),
  holder: name.optional(),
  guests: guests.optional(),
  remark: text.optional(),
  rooms: z.object({ all: number, live: number }).optional(),
  freeCancellationUntil: number.optional(),
  voucher,
};

const seenBooking: Shape<SeenBooking> = {
  ...supplierBooking,
  cancelledAt: number.optional(),
  vouched: mark,
  unverified: mark,
  onRequest: onlyTrue,
};

const payment = record<NonNullable<Seen["payment"]>>({
  id: text.nullable(),
  status: paymentStatus,
  amount: money,
  holdExpiresAt: number.nullable(),
  declineReason: text.optional(),
  storedMethod: text.optional(),
  clientSecret: text.optional(),
  action: text.optional(),
  disputed: mark,
  disputes: z.array(dispute).optional(),
  at: number,
});

const operation = record<PaymentOperation>({
  id: text,
  step: z.enum(["authorise", "capture", "release"]),
  status: z.enum(["pending", "succeeded", "failed"]),
  amount: money,
  at: number,
  failure: text.optional(),
  precautionary: onlyTrue,
  vouched: onlyTrue,
  reversedAs: text.optional(),
});

const seenPayment: Shape<SeenPayment> = {
  payment: payment.nullable().default(null),
  operations: z.array(operation).optional(),
  askedAt: number.optional(),
};

const seen: Shape<Seen> = {
  ...seenPayment,
  booking: record<NonNullable<Seen["booking"]>>({ ...seenBooking, at: number, attested: mark, absent: mark })
    .nullable()
    .default(null),
  others: z.array(record<SeenBooking>(seenBooking)).default([]),
  lookUpResult: record<LookUpResult>({
    startedAt: number,
    at: number,
    bookings: z.array(record<SupplierBooking>(supplierBooking)).nullable(),
    detail: text.optional(),
  })
    .nullable()
    .default(null),
  namedDisputes: z.array(text).optional(),
};

/** The agreed booking is stored as `quote`, beside the one that is seen. */
const agreed: Shape<Omit<Agreed, "booking"> & { quote: Agreed["booking"] }> = {
  quote: record<AgreedBooking>({
    cost: money,
    stay: stay.nullable(),
    rateIds: z.array(text),
    roomCounts: z.array(number).optional(),
    freeCancellationUntil: number.nullable(),
    payAtHotel: onlyTrue,
    voucher,
    confirmed: z
      .object({ holder: text.optional(), rooms: number.optional(), freeCancellationUntil: number.optional() })
      .optional(),
    worth: number.optional(),
    cancelledRooms: number.optional(),
  })
    .nullable()
    .default(null),
  keep: number.optional(),
  later: number.optional(),
  balancePaidElsewhere: number.optional(),
  settledOutside: z.enum(["paid_elsewhere", "written_off"]).nullable().default(null),
  fees: z.record(text, money).optional(),
  losses: z
    .array(
      record<Loss>({
        kind: z.enum(LOSS_KINDS),
        amount: money,
        at: number,
        finding: z.string().optional(),
        cause: z.enum(CAUSES).optional(),
      }),
    )
    .optional(),
};

const ending = record<Ending>({
  code: z.enum(ENDING_CODES),
  detail: text,
  override: mark,
  maxFee: money.optional(),
  currentCost: money.optional(),
  cancels: onlyTrue,
});

const furtherPayment = record<FurtherPayment>({
  reference: text,
  purpose: z.enum(FURTHER_PURPOSES),
  amount: money,
  card: storedCardSchema.nullable(),
  seen: record<SeenPayment>(seenPayment),
  at: number,
  keyId: text.optional(),
  guestAbsent: onlyTrue,
  replaces: number.optional(),
  captureSent: onlyTrue,
  wasHeld: onlyTrue,
  ending: ending.optional(),
});

const waitingRequest = record<WaitingRequest>({
  keyId: text,
  about: z.enum(["payment", "refund", "change"]),
  subject: text,
  failure: ending.optional(),
});

const task: Shape<Task> = {
  step: z.enum(STEPS).exclude(["find", "find_payment", "quote_cancellation", "quote_modification"]),
  key: text,
  subject: text.optional(),
  provider: text.optional(),
  request: text.nullable(),
  startedAt: number,
  failedAttempts: number,
  lastFailure: z
    .object({ provider: text, detail: text, replayed: z.boolean(), final: onlyTrue, accountFault: onlyTrue })
    .nullable(),
  notBefore: number,
  unknownOutcome: record<UnknownOutcome>({
    since: number,
    deadline: number,
    quietAt: number,
    resends: number,
    inherited: onlyTrue,
    claimed: onlyTrue,
  }).nullable(),
  refusal: ending.nullable(),
  succeeded: mark,
  maxFee: money.optional(),
  quoted: money.optional(),
  refusedCosts: z.array(money).optional(),
  spentKeys: number.optional(),
  rekeyed: mark,
  paidBefore: onlyTrue,
  permitted: mark,
  stuck: mark,
};

const pendingCall = record<PendingCall>({
  seq: number,
  step: z.enum(STEPS),
  provider: text,
  key: text,
  request: text,
  at: number,
  sendBy: number,
  deadline: number,
  revision: text.optional(),
});

const cause = z.enum(CAUSES);
/** What every member of a union has, but for its action. */
type Common<Union> = Pick<Union, Exclude<keyof Union, "action">>;

const sender: Shape<Common<Command>> = {
  actor: z.discriminatedUnion("type", [
    z.object({ type: z.literal("staff"), id: text, name: text, role: z.enum(ROLES) }),
    z.object({ type: z.literal("partner"), id: text, name: text }),
    z.object({ type: z.literal("system") }),
  ]),
  keyId: text,
  operation: text,
  approvedBy: text.optional(),
  noOverride: mark,
};

const quotes = z.record(text, money.nullable()).optional();

const command = instructionSchema.and(
  record<Common<RunningCommand>>({
    ...sender,
    at: number,
    acting: z.boolean(),
    result: record<CommandResult>({
      ok: z.boolean(),
      code: z.enum(["done", "stale", "busy", "not_allowed", "refused", "failed", "in_progress"]),
      message: text,
      version: number.optional(),
    }).optional(),
    known: z.array(text).optional(),
    quotes,
  }),
);

const amendment = z.discriminatedUnion("action", [ACTIONS.cancel.schema, ACTIONS.modify.schema]).and(
  record<Omit<Common<Amendment>, "mayRefund">>({
    ...sender,
    before: record<SupplierBooking>(supplierBooking),
    returned: number.optional(),
  }),
);

const refund = record<Refund>({
  id: text,
  amount: money,
  payment: text.optional(),
  byPartner: onlyTrue,
  status: z.enum(["requested", "pending", "succeeded", "failed"]),
  at: number,
  providerId: text.nullable(),
  failure: text.optional(),
  external: mark,
  replaces: text.optional(),
  acceptedAt: number.optional(),
  vouched: onlyTrue,
  reversedAs: text.optional(),
});

const trouble = { cause, finding: text, provider: text, atRisk: money };

const flag = record<Flag>({
  ...trouble,
  urgentAt: number.optional(),
  followsCases: mark,
  untilLookUp: z.object({ topic: z.enum(["payment", "booking"]), since: number }).optional(),
});

const openCase = record<OpenCase>({
  ...trouble,
  id: text,
  needsPerson: z.boolean(),
  deadline: z.object({ at: number, kind: z.enum(DEADLINE_KINDS) }).nullable(),
  openedAt: number,
});

const freshness = z.enum(["stale", "known", "unobtainable"]);

/** A task's request is left out while the pending call holds the same. */
type StoredTask = Omit<Task, "request"> & Partial<Pick<Task, "request">>;

const progress: Shape<Omit<Progress, "task" | "unreadable"> & { task: StoredTask | null }> = {
  task: record<StoredTask>({ ...task, request: text.nullish() })
    .nullable()
    .default(null),
  waitingRefund: record<Task>(task).optional(),
  waitingCapture: record<Task>(task).optional(),
  further: z.array(furtherPayment).optional(),
  scheduleStopped: onlyTrue,
  waitingRequests: z.array(waitingRequest).optional(),
  guestKeyId: text.optional(),
  givingUp: record<GivingUp>({ ...ACTIONS.cancel.schema.shape, ...sender, quotes }).optional(),
  pendingCall: pendingCall.nullable().default(null),
  browserData: text.optional(),
  followers: z.array(text).optional(),
  captureSent: onlyTrue,
  fresh: z.object({
    quote: freshness,
    payment: freshness,
    booking: freshness,
    further: z.record(text, freshness).optional(),
  }),
  asked: z.array(text).optional(),
  hints: z.object({ payment: number.optional(), booking: number.optional() }),
  askingSince: number.optional(),
  excused: z.object({ payment: number.optional(), booking: number.optional() }).optional(),
  comparedAt: number.optional(),
  goAheadAt: number.optional(),
  voidStopped: mark,
  cancelCutShort: mark,
  interruptedCase: text.optional(),
  throttled: z.object({ step: z.enum(STEPS), since: number, by: z.enum(["provider", "us"]), times: number }).optional(),
  interruptions: z.object({ count: number, step: z.enum(STEPS), notBefore: number }).optional(),
  faulted: mark,
  ending: ending.nullable().default(null),
  command: command.nullable().default(null),
  lastAction: z
    .object({
      action: z.literal(instructionSchema.options.map(({ shape }) => shape.action.value)),
      by: text,
      at: number,
      count: number,
    })
    .nullable()
    .default(null),
  amendment: amendment.nullable().default(null),
  lastBookBy: number.nullable().default(null),
  watchedSince: number.nullable().default(null),
  keyUsedBefore: z.boolean().default(false),
  recreated: onlyTrue,
  newPaymentAt: number.optional(),
  looksFirst: z.boolean().default(false),
  refunds: z.array(refund).default([]),
  flags: z.array(flag).default([]),
  resolved: z.array(text).default([]),
  cases: z.array(openCase).default([]),
  duplicateOf: record<Original>({
    id: text,
    reference: text,
    partnerId: text,
    by: z.enum(["stay", "client_reference"]),
  }).optional(),
  erasedAt: number.optional(),
  counts: z.object({ calls: number, cases: number }),
};

const progressSchema = z.compile(
  z.object({
    /** Absent in what 0.1.0 wrote. */
    format: z.literal(FORMAT).optional(),
    ...agreed,
    ...seen,
    ...progress,
    watch: storedWatch.optional(),
    /** 0.1.0's name for `namedDisputes`, with null for one that was resolved before any event named it. */
    disputes: z.array(text.nullable()).optional(),
  }),
);

/** What a field reads as when it is left out. */
const DEFAULTS: ReadonlyMap<string, unknown> = new Map(
  Object.entries({ ...agreed, ...seen, ...progress }).map(([field, schema]) => [
    field,
    schema.safeParse(undefined).data,
  ]),
);

function isDefault(field: string, value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0 && DEFAULTS.get(field) !== undefined;
  return value === undefined || ((value === null || value === false) && DEFAULTS.get(field) === value);
}

export function toStoredProgress({ agreed, seen, progress, watch }: Order): object {
  const { task, pendingCall } = progress;
  const stored: Record<string, unknown> = { format: FORMAT, watch };
  for (const part of [agreed, seen, progress] as unknown as Record<string, unknown>[]) {
    for (const field in part) {
      const value = part[field];
      if (!isDefault(field, value))
        stored[field === "booking" && part === (agreed as object) ? "quote" : field] = value;
    }
  }
  if (task && task.request === pendingCall?.request) stored.task = { ...task, request: undefined };
  return stored;
}

/** The order with that progress. Null if it is damaged, or in the format of a later release. */
export function fromStoredProgress(order: Order, stored: unknown): Order | null {
  const { data } = progressSchema.safeParse(withCurrentNames(stored));
  if (!data) return null;
  const {
    format,
    quote,
    keep,
    later,
    balancePaidElsewhere,
    settledOutside,
    fees,
    losses,
    payment,
    operations,
    askedAt,
    booking,
    others,
    lookUpResult,
    namedDisputes,
    disputes,
    task,
    watch,
    ...rest
  } = data;
  const request = task?.request === undefined ? (rest.pendingCall?.request ?? null) : task.request;
  const read = {
    ...order,
    ...(watch && { watch }),
    agreed: { booking: quote, keep, later, settledOutside, balancePaidElsewhere, fees, losses },
    seen: { payment, operations, askedAt, booking, others, lookUpResult, namedDisputes },
    progress: Object.assign(rest, { task: task && Object.assign(task, { request }) }),
  };
  return format ? read : upgradeFirstFormat(read, disputes);
}
