import type { ServerResponse } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { KeyOutcome } from "../engine/keys";
import { loadOrder } from "../engine/store/orders";
import { bookingView } from "../orders/booking-view";
import { awaitingGuest } from "../orders/payments/payments";
import { ProblemError, TurnedAway } from "../orders/problems";
import type { Database } from "../platform/database/database";
import type { ApiContext } from "./context";
import type { KeyedInput } from "./input";

const RETRY_AFTER_SECONDS = 2;

function headersFor(status: number): Record<string, string> {
  return {
    "content-type": status >= 400 ? "application/problem+json" : "application/json",
    "cache-control": "no-store",
  };
}

function locationOf(orderId: string | null | undefined): Record<string, string> {
  return orderId ? { location: `/v1/bookings/${orderId}` } : {};
}

export function json(value: unknown, status = 200, headers: Record<string, string> = {}): Response {
  return new Response(JSON.stringify(value), { status, headers: { ...headersFor(status), ...headers } });
}

/** For answers that come by the thousand, where building a web Response is much of the work. */
export function sendJson(
  outgoing: ServerResponse,
  body: string | Buffer,
  status = 200,
  more: Record<string, string> = {},
): Response {
  const headers = Object.assign(headersFor(status), more);
  headers["content-length"] = String(Buffer.byteLength(body));
  outgoing.writeHead(status, headers).end(body);
  return RESPONSE_ALREADY_SENT;
}

export function problemResponse({ env }: ApiContext, error: ProblemError): Response {
  const { problem, retryAfterSeconds } = error;
  if (error instanceof TurnedAway) env.outgoing.turnedAway = error.reason;
  return sendJson(env.outgoing, JSON.stringify(problem), problem.status, {
    ...(problem.code === "booking_in_progress" ? locationOf(problem.bookingId) : null),
    ...(problem.code === "unauthorised" ? { "www-authenticate": "Bearer" } : null),
    ...(retryAfterSeconds === undefined ? null : { "retry-after": String(retryAfterSeconds) }),
  });
}

/** A plain client takes 2xx as booked and 4xx as final, so what is not settled gets neither unless the client asked. */
export async function keyedResponse(
  db: Database,
  outcome: KeyOutcome,
  { prefersAsync, outgoing }: KeyedInput,
): Promise<Response> {
  const bookingId = outcome.orderId ?? undefined;
  outgoing.orderId = bookingId;
  if (outcome.kind === "finished") {
    const { status, body, replayed } = outcome;
    const headers = status === 201 ? locationOf(bookingId) : {};
    if (replayed) headers["idempotent-replayed"] = "true";
    return sendJson(outgoing, body, status, headers);
  }
  if (outcome.kind === "reused") {
    const { fields } = outcome;
    const named = fields.length > 0 ? ` It differs in ${fields.join(", ")}.` : "";
    const detail = `This key was first sent with another body.${named} Send the first body again, or use a new key for a new request.`;
    throw new ProblemError("idempotency_key_reused", detail, { bookingId, fields });
  }
  const order = bookingId && (prefersAsync || !outcome.needsNoGuest) ? await loadOrder(db, bookingId) : null;
  if (order && (prefersAsync || awaitingGuest(order))) return json(bookingView(order), 202, locationOf(bookingId));
  const detail =
    "The work goes on. Send the same request with the same key to get its result, and do not use a new key.";
  throw new ProblemError("booking_in_progress", detail, { bookingId }, RETRY_AFTER_SECONDS);
}
