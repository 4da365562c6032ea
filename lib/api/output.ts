import type { KeyOutcome } from "../engine/keys";
import { bookingView } from "../model/booking-view";
import { ProblemError } from "../model/problems";
import type { Database } from "../store/database";
import { loadOrder } from "../store/orders";
import type { KeyedInput } from "./input";

const RETRY_AFTER_SECONDS = 2;

function respond(status: number, body: string | Buffer, headers: Record<string, string>): Response {
  const type = status >= 400 ? "application/problem+json" : "application/json";
  return new Response(body as BodyInit, {
    status,
    headers: { "content-type": type, "cache-control": "no-store", ...headers },
  });
}

function locationOf(orderId: string | null | undefined): Record<string, string> {
  return orderId ? { location: `/v1/bookings/${orderId}` } : {};
}

export function json(value: unknown, status = 200, headers: Record<string, string> = {}): Response {
  return respond(status, JSON.stringify(value), headers);
}

export function problemResponse({ problem, retryAfterSeconds }: ProblemError): Response {
  return json(problem, problem.status, {
    ...(problem.code === "booking_in_progress" ? locationOf(problem.bookingId) : null),
    ...(problem.code === "unauthorised" ? { "www-authenticate": "Bearer" } : null),
    ...(retryAfterSeconds === undefined ? null : { "retry-after": String(retryAfterSeconds) }),
  });
}

/** A plain client takes 2xx as booked and 4xx as final, so what is not settled gets neither unless the client asked. */
export async function keyedResponse(
  db: Database,
  outcome: KeyOutcome,
  { prefersAsync }: KeyedInput,
): Promise<Response> {
  const bookingId = outcome.orderId ?? undefined;
  if (outcome.kind === "finished") {
    const { status, body, replayed } = outcome;
    return respond(status, body, {
      ...(status === 201 ? locationOf(bookingId) : null),
      ...(replayed ? { "idempotent-replayed": "true" } : null),
    });
  }
  if (outcome.kind === "reused") {
    const { fields } = outcome;
    const named = fields.length > 0 ? ` It differs in ${fields.join(", ")}.` : "";
    const detail = `This key was first sent with another body.${named} Send the first body again, or use a new key for a new request.`;
    throw new ProblemError("idempotency_key_reused", detail, { bookingId, fields });
  }
  const order = bookingId ? await loadOrder(db, bookingId) : null;
  if (order && (prefersAsync || order.state === "payment_action_required"))
    return json(bookingView(order), 202, locationOf(bookingId));
  const detail =
    "The work goes on. Send the same request with the same key to get its result, and do not use a new key.";
  throw new ProblemError("booking_in_progress", detail, { bookingId }, RETRY_AFTER_SECONDS);
}
