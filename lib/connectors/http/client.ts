import { hash, randomUUID } from "node:crypto";
import { z } from "zod";
import { meaningOf } from "../../client/rules";
import type { Answer, Failure, RefusalReason, SupplierBooking, Voucher } from "../../orders/calls";
import type { Money } from "../../orders/money";
import { moneySchema } from "../../orders/money-schema";
import { parseNullAsAbsent } from "../../orders/null-as-absent";
import { PROBLEMS, type ProblemCode } from "../../orders/problems";
import { answerOf, type Dialect, unknown } from "../answers";
import type { ClientCertificate } from "../client-certificate";
import { type Call, exchange } from "../transport";
import { givenVoucher } from "../voucher";

/** Only the fields that every such server must send are required. The rest are used where they can be read. */

export function extra<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> {
  return schema.optional().catch(undefined);
}

export const money = z.object(moneySchema.shape);
const name = z.object({ firstName: z.string(), lastName: z.string() });

export const bookingReply = z.object({
  id: z.string().min(1).max(255),
  state: z.string(),
  price: money,
  /** Null on a cancelled booking whose fee the server has not been told. */
  cost: extra(money.nullable()),
  clientReference: z.string().nullish(),
  createdAt: extra(z.iso.datetime({ offset: true })),
  settlement: extra(z.string()),
  override: extra(z.boolean()),
  payments: extra(z.array(z.object({ amount: money, status: z.string() }))),
  refunds: extra(z.array(z.object({ amount: money, status: z.string() }))),
  hotel: extra(z.string()),
  checkIn: extra(z.iso.date()),
  checkOut: extra(z.iso.date()),
  freeCancellationUntil: extra(z.iso.datetime({ offset: true })),
  guest: extra(name),
  rooms: extra(z.array(z.object({ guests: z.array(name.extend({ age: z.int().optional() })) }))),
  roomCount: extra(z.int().positive()),
  cancelledRooms: extra(z.int().nonnegative()),
  remark: extra(z.string()),
  voucher: extra(z.unknown().transform((given) => parseNullAsAbsent(givenVoucher, given).data)),
});

export type Remote = z.infer<typeof bookingReply>;

export const pageReply = z.object({ data: z.array(z.unknown()), nextCursor: z.string().nullish() });
export const cancellationReply = z.object({ fee: extra(money), refund: extra(money) });

/**
 * What we still pay after these refunds and those already made. Null if they do not add up to a part of what was charged.
 * That is the price only where the server lists no payments: a cheaper change lowers the price, and is a refund too.
 */
export function paidAfter({ price, payments, refunds = [] }: Remote, ...more: Money[]): Money | null {
  const charged = payments?.length
    ? payments.flatMap(({ amount, status }) => (status === "captured" ? [amount] : []))
    : [price];
  const returned = [...refunds.flatMap(({ amount, status }) => (status === "failed" ? [] : [amount])), ...more];
  const sum = (all: Money[]): number => all.reduce((total, { amount }) => total + amount, 0);
  const amount = sum(charged) - sum(returned);
  const isComparable = [...charged, ...returned].every(({ currency }) => currency === price.currency);
  return amount >= 0 && isComparable ? { ...price, amount } : null;
}

/** A void may have been a person's guess, unless the server says that it was not. */
export function leftNothing({ state, override }: Remote): boolean {
  return state === "price_failed" || state === "payment_failed" || (state === "voided" && override === false);
}

/** The server's penalties are what its own supplier bills it. Of our price, it keeps the same share. */
function voucherOf({ voucher, state, price, cost }: Remote): Voucher | undefined {
  if (!voucher?.penalties || cost === undefined) return voucher;
  const isComparable = voucher.penalties.every(({ amount }) => !amount || amount.currency === cost?.currency);
  if (state === "cancelled" || !cost?.amount || !isComparable) return { ...voucher, penalties: undefined };
  const ours = (fee: Money): Money => ({
    ...price,
    amount: Math.floor((price.amount * Math.min(fee.amount, cost.amount)) / cost.amount),
  });
  return {
    ...voucher,
    penalties: voucher.penalties.map((one) => ({ ...one, amount: one.amount && ours(one.amount) })),
  };
}

export function toBooking(remote: Remote): SupplierBooking {
  const { id, state, price, clientReference, hotel, checkIn, checkOut, guest, rooms, remark } = remote;
  const live = state !== "cancelled" && !leftNothing(remote);
  const all = remote.roomCount ?? rooms?.length;
  const booking = {
    supplierReference: id,
    reference: clientReference?.toUpperCase() ?? "",
    cost: price,
    stay: hotel && checkIn && checkOut ? { hotel, checkIn, checkOut } : null,
    holder: guest,
    guests: rooms?.map(({ guests }) => guests),
    remark,
    voucher: voucherOf(remote),
    ...(all && { rooms: { all, live: live ? Math.max(0, all - (remote.cancelledRooms ?? 0)) : 0 } }),
    ...(live && remote.freeCancellationUntil && { freeCancellationUntil: Date.parse(remote.freeCancellationUntil) }),
  };
  if (live) return { ...booking, status: state === "confirmed" ? "confirmed" : "pending" };
  if (leftNothing(remote)) return { ...booking, status: "cancelled", cost: { ...price, amount: 0 } };
  // Where the guest was to pay the hotel, there is no price to refund.
  const paid = remote.settlement === "hotel" ? remote.cost : remote.refunds && paidAfter(remote);
  // A server that does not know its own fee has yet to decide what it refunds.
  const fee = remote.cost === null && paid?.amount !== 0 ? null : paid;
  return { ...booking, status: "cancelled", ...(fee ? { cost: fee } : { feeUnknown: true }) };
}

const problemReply = z.object({
  code: extra(z.string()),
  detail: extra(z.string()),
  override: extra(z.boolean()),
  currentCost: extra(money),
});

const REASONS: ReadonlyMap<string | undefined, RefusalReason> = new Map([
  ["rate_unavailable", "sold_out"],
  ["price_changed", "price_changed"],
  ["currency_mismatch", "wrong_currency"],
]);

/** HTTP itself says that these were not acted on, whoever sent them. */
const NOT_ADMITTED = new Set([401, 403, 405, 413, 415]);

/** A server can fail with any other status after it has booked, so the problem must be one that the API defines. */
function isKnown(status: number, code: string | undefined): boolean {
  return NOT_ADMITTED.has(status) || PROBLEMS[code as ProblemCode]?.status === status;
}

function failure(status: number, json: unknown, changes: boolean): Failure {
  const { code, detail: said, override, currentCost } = problemReply.safeParse(json).data ?? {};
  const detail = [`HTTP ${status}${code ? ` ${code}` : ""}`, said].filter(Boolean).join(": ");
  const meaning = meaningOf(status, code);
  if (meaning === "retry") return unknown(detail);
  if (changes && !isKnown(status, code)) return { outcome: "unknown", detail, final: true };
  if (meaning === "turned_away") return { outcome: "refused", reason: "rejected", detail, unkeyed: true };
  if (meaning === "refused" && !override) {
    const reason = REASONS.get(code) ?? "rejected";
    return { outcome: "refused", reason, detail: said ?? detail, ...(currentCost && { currentCost }) };
  }
  return { outcome: "unknown", detail, final: true };
}

function dialectFor(apiKey: string, changes: boolean): Dialect {
  return {
    neverRan: new Set([429]),
    redact: (text) => text.replaceAll(apiKey, "[redacted]"),
    identify: ({ headers }) => ({ replayed: headers["idempotent-replayed"] === "true" }),
    failure: (status, json) => failure(status, json, changes),
  };
}

const MAX_KEY_LENGTH = 255;

export interface HttpAccount {
  /** Without `/v1`. */
  baseUrl: string;
  apiKey: string;
  certificate?: ClientCertificate;
}

/** How long a checkout asks the server to wait, before it says how the booking stands. */
export const CHECKOUT_WAIT_SECONDS = 2;

type Kind = "quote" | "checkout";

/** Sends one request within a call: with a body, a POST under the call's key. A quote changes nothing. */
export type Ask = <T>(path: string, reply: z.ZodType<T>, body?: object, kind?: Kind) => Promise<Answer<T>>;

export function askerFor({ baseUrl, apiKey, certificate }: HttpAccount, call: Call): Ask {
  // A cancellation's key holds the supplier's id, which can be long.
  const key = call.key.length > MAX_KEY_LENGTH ? hash("sha256", call.key) : call.key;
  return async (path, reply, body, kind) => {
    const changes = body !== undefined && kind !== "quote";
    const headers = {
      Authorization: `Bearer ${apiKey}`,
      // A server that stores every answer must not replay an old quote.
      ...(body && { "Content-Type": "application/json", "Idempotency-Key": changes ? key : randomUUID() }),
      ...(kind === "checkout" && { Prefer: `wait=${CHECKOUT_WAIT_SECONDS}` }),
    };
    const request = { baseUrl, certificate, method: body ? "POST" : "GET", path, headers, changes };
    const result = await exchange({ ...request, body: body && JSON.stringify(body) }, call);
    return answerOf(result, reply, dialectFor(apiKey, changes));
  };
}
