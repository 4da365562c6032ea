import { hash } from "node:crypto";
import { z } from "zod";
import type { Answer, Failure, RefusalReason } from "../../orders/calls";
import { accountFault, answerOf, type Dialect, refused, throttled, unknown } from "../answers";
import type { ClientCertificate } from "../client-certificate";
import { type Call, exchange } from "../transport";

/** What a request is for, which decides what its error leaves in doubt. Only the last two can change anything. */
type Effect = "reads" | "prices" | "simulates" | "books" | "amends";

function changes(effect: Effect): boolean {
  return effect === "books" || effect === "amends";
}

/** The gateway, which checks the key and the quota, gives only a message. */
const gatewayError = z.object({ error: z.string().min(1) });
const errorSchema = z.object({ error: z.object({ code: z.string(), message: z.string().nullish() }) });
const auditSchema = z.object({ auditData: z.object({ token: z.string().regex(/^[\w-]{1,100}$/) }) });

/** A code may end in the request's token. With HTTP 400, these say that the request was not processed. */
const INVALID = /^(INVALID_REQUEST|INVALID_DATA|ALLOTMENT.EXCEEDED)\b/;
/** These come as HTTP 500, also for a confirmation that failed part-way. So only the message tells what happened. */
const BUSINESS = /\b(PRODUCT_ERROR|CONFIGURATION_ERROR)\b/;

/** The refusals that Hotelbeds' description lists. */
const WORDINGS: readonly [RegExp, RefusalReason][] = [
  [/price has (increased|changed)|exceeds the allowed tolerance/i, "price_changed"],
  [/insufficient allotment|allotment.exceeded|stop sale|release violated/i, "sold_out"],
  [/contract is closed|(context|branch) (is )?not active|cannot find channel quotation/i, "rejected"],
];
/** Its gateway has answered with HTTP 403 for too many requests in a second. */
const OVER_RATE = /over qps/i;
const INACTIVE_ACCOUNT = /not associated with a valid client/i;
/** It gives no wording for a cancellation or change that is forbidden, so only one that plainly says so is taken. */
const FORBIDDEN = /does not allow|not allowed/i;
/** A booking number, or talk of a failed confirmation or a repeat, means that a booking may exist. */
const MAY_EXIST = /\b\d{1,3}-\d{5,}\b|confirmation error|duplicate|already (exists|booked|confirmed)/i;

function failureOf(status: number, json: unknown, effect: Effect): Failure | null {
  const error = errorSchema.safeParse(json).data?.error;
  const detail = error ? error.message || error.code : gatewayError.safeParse(json).data?.error;
  if (status === 403 && detail && OVER_RATE.test(detail)) return throttled(detail);
  // Hotelbeds asks that a check which met a conflict or a repeated error is not sent again.
  if (effect === "prices" && (status === 409 || status === 410)) {
    return refused("rejected", detail ?? `The rate could not be checked (HTTP ${status})`);
  }
  if (!error || detail === undefined) return detail === undefined ? null : unknown(detail);
  const { code } = error;
  const listed = WORDINGS.find(([wording]) => wording.test(`${code} ${detail}`))?.[1];
  const invalid = status === 400 && INVALID.test(code);
  const business = status === 500 && BUSINESS.test(code);
  if (changes(effect) && MAY_EXIST.test(detail)) return unknown(detail);

  if ((invalid || business) && INACTIVE_ACCOUNT.test(detail)) return accountFault(detail);
  const aboutAccount = business && !listed && code.includes("CONFIGURATION_ERROR");
  // To a simulation it can be about that one booking, and to a change it does not say that nothing was done.
  if (aboutAccount && (effect === "prices" || effect === "reads")) return accountFault(detail);
  const aboutTolerance = effect === "books" && /tolerance/i.test(detail) && !/price/i.test(detail) && !listed;
  if (aboutTolerance && (invalid || (aboutAccount && FORBIDDEN.test(detail)))) {
    return accountFault(
      `Hotelbeds refuses our price tolerance. Agree it with them, or set HOTELBEDS_TOLERANCE=account: ${detail}`,
    );
  }

  const known = listed !== undefined || (effect === "amends" && FORBIDDEN.test(detail));
  const isRefusal = changes(effect)
    ? invalid || (business && known)
    : invalid || business || (status === 404 && !code.startsWith("SYSTEM_ERROR"));
  return isRefusal ? refused(listed ?? "rejected", detail) : unknown(detail);
}

/** An error about the product or the account, in words that do not say whether anything was done. */
export function isUnexplained({ outcome, evidence }: Failure): boolean {
  return outcome === "unknown" && evidence?.status === 500 && BUSINESS.test(evidence.body ?? "");
}

export function hotelbedsDialect(apiKey: string, effect: Effect): Dialect {
  return {
    // Audit data can echo the request's own details.
    redact: (text) => text.replaceAll(apiKey, "[redacted]"),
    identify: (_response, json) => ({ requestId: auditSchema.safeParse(json).data?.auditData.token }),
    failure: (status, json) => failureOf(status, json, effect),
  };
}

export interface HotelbedsAccount {
  apiKey: string;
  secret: string;
  /** Ends in `/hotel-api/1.0`. */
  baseUrl: string;
  certificate?: ClientCertificate;
}

interface ApiRequest {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  body?: object;
  effect?: Effect;
  /** For a request that the call can do without. It also gets no more than half of the time that is left. */
  patienceMs?: number;
}

/** Sends one signed request within a call. */
export type Ask = <T>(request: ApiRequest, reply: z.ZodType<T>) => Promise<Answer<T>>;

export function askerFor({ apiKey, secret, baseUrl, certificate }: HotelbedsAccount, call: Call): Ask {
  return async ({ method, path, body, effect = "reads", patienceMs }, reply) => {
    const seconds = Math.floor(Date.now() / 1000);
    const headers = {
      "Api-key": apiKey,
      "X-Signature": hash("sha256", `${apiKey}${secret}${seconds}`),
      Accept: "application/json",
      "Accept-Encoding": "gzip",
      ...(body && { "Content-Type": "application/json" }),
    };
    const now = performance.now();
    const deadline = patienceMs ? now + Math.min(patienceMs, (call.deadline - now) / 2) : call.deadline;
    const result = await exchange(
      { baseUrl, certificate, method, path, headers, body: body && JSON.stringify(body), changes: changes(effect) },
      { ...call, deadline },
    );
    return answerOf(result, reply, hotelbedsDialect(apiKey, effect));
  };
}

export function bookingPath(supplierReference: string): string {
  return `/bookings/${encodeURIComponent(supplierReference.toWellFormed())}`;
}
