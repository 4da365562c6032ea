import { amendmentPath, CHECKOUT_PATH } from "../../client/paths";
import { ATTEMPT_TIMEOUT_MS, meaningOf } from "../../client/rules";
import type { Answer, RequestOf, SupplierBooking, ValueOf } from "../../orders/calls";
import { sameMoney } from "../../orders/money";
import { NO_QUOTE, unknown } from "../answers";
import { checkCertificate } from "../client-certificate";
import type { CallContext, Supplier } from "../contract";
import { checkLookUp } from "../health";
import { startCall } from "../transport";
import {
  type Ask,
  askerFor,
  bookingReply,
  CHECKOUT_WAIT_SECONDS,
  cancellationReply,
  type HttpAccount,
  paidAfter,
  type Remote,
} from "./client";
import { find, listWith, retrieve, settled } from "./look-ups";
import { price, quoteChange, saysNotPossible } from "./quotes";
import { changesBody, roomsBody } from "./requests";

/** Onceover keeps a key for as long as its order. Another server is trusted for a day, less an hour for clocks. */
const REPLAY_MS = 23 * 3_600_000;

/** About as long as the server makes a plain request wait. */
const MAX_WAITS = 12;

interface HttpSupplierSettings extends HttpAccount {
  name: string;
  /** Which of the server's own suppliers to book with, if it has several. */
  upstream?: string;
  timeoutMs?: number;
  visibilityMs?: number | null;
}

function bookingOf(
  answer: Answer<Remote>,
  status: SupplierBooking["status"],
  isOurs: (remote: Remote) => boolean,
): Answer<SupplierBooking> {
  if (answer.outcome !== "succeeded") return answer;
  const { value, evidence } = answer;
  if (status !== "pending" && meaningOf(evidence?.status ?? 0) !== "done")
    return unknown("The supplier is still working on it", evidence);
  if (!isOurs(value)) return unknown("The answer is about another booking", evidence);
  const booking = settled(value, evidence);
  if (booking.outcome !== "succeeded" || booking.value.status === status) return booking;
  return unknown(`The answer does not show the booking as ${status}`, evidence);
}

/**
 * Only a 202 shows a booking on request, so the server's long wait is taken in short ones under the same key. A server
 * that does not wait is left to the engine's backoff.
 */
async function checkOut(ask: Ask, body: object): Promise<Answer<Remote>> {
  for (let waits = 1; ; waits++) {
    const sentAt = performance.now();
    const answer = await ask(CHECKOUT_PATH, bookingReply, body, "checkout");
    // The first request was taken, whatever kept a later one out.
    if (waits > 1 && (answer.outcome === "unsent" || (answer.outcome === "refused" && answer.unkeyed)))
      return unknown(answer.detail, answer.evidence);
    if (answer.outcome !== "succeeded" || answer.evidence?.status !== 202) return answer;
    const hasWaited = performance.now() - sentAt >= (CHECKOUT_WAIT_SECONDS * 1000) / 2;
    if (answer.value.state === "supplier_pending" || !hasWaited || waits === MAX_WAITS) return answer;
  }
}

async function book(ask: Ask, request: RequestOf<"book">, supplier?: string): Promise<Answer<SupplierBooking>> {
  const { reference, guest, rooms, remark, cost, payAtHotel } = request;
  const body = {
    ...roomsBody(rooms),
    supplier,
    settlement: payAtHotel ? "hotel" : "partner",
    price: cost,
    guest,
    remark,
    clientReference: reference,
  };
  const answer = await checkOut(ask, body);
  const isOnRequest = answer.outcome === "succeeded" && answer.value.state === "supplier_pending";
  return bookingOf(
    answer,
    isOnRequest ? "pending" : "confirmed",
    ({ clientReference }) => clientReference?.toUpperCase() === reference,
  );
}

/** The server's `fee` is what its own supplier charges it. Ours is the part of the price that it would not refund. */
async function quoteCancellation(ask: Ask, id: string): Promise<Answer<ValueOf<"quote_cancellation">>> {
  const remote = await retrieve(ask, id);
  if (remote.outcome !== "succeeded") return remote;
  const booking = settled(remote.value, remote.evidence);
  if (booking.outcome !== "succeeded") return booking;
  const { status, cost, feeUnknown } = booking.value;
  if (status === "cancelled") return feeUnknown ? NO_QUOTE : { ...booking, value: { fee: cost } };
  // The server quotes only for a confirmed booking.
  if (status === "pending") return NO_QUOTE;
  const quote = await ask(amendmentPath(id, "cancellation"), cancellationReply);
  if (quote.outcome !== "succeeded") return saysNotPossible(quote) ? NO_QUOTE : quote;
  const { fee: theirs, refund } = quote.value;
  const fee = remote.value.settlement === "hotel" ? theirs : refund && paidAfter(remote.value, refund);
  return fee ? { ...quote, value: { fee } } : NO_QUOTE;
}

async function cancel(ask: Ask, id: string): Promise<Answer<SupplierBooking>> {
  const isOurs = (remote: Remote): boolean => remote.id === id;
  const answer = bookingOf(await ask(amendmentPath(id, "cancel"), bookingReply, {}), "cancelled", isOurs);
  if (answer.outcome !== "refused" || answer.unkeyed) return answer;
  // A booking that is already cancelled is refused too, so only the booking itself can tell.
  const now = await retrieve(ask, id);
  if (now.outcome === "succeeded" && ["confirmed", "supplier_pending"].includes(now.value.state)) return answer;
  const cancelled = bookingOf(now, "cancelled", isOurs);
  return cancelled.outcome === "succeeded" ? cancelled : unknown(answer.detail, answer.evidence);
}

async function modify(ask: Ask, request: RequestOf<"modify">): Promise<Answer<SupplierBooking>> {
  const { supplierReference: id, changes, cost, quoted = cost } = request;
  const body = { ...changesBody(changes), price: sameMoney(quoted, cost) ? undefined : quoted };
  return bookingOf(await ask(amendmentPath(id, "modify"), bookingReply, body), "confirmed", (one) => one.id === id);
}

/** Each operation is one attempt. The engine resends under the saved key, and looks up when it is unsure. */
export function createHttpSupplier(settings: HttpSupplierSettings): Supplier {
  const { name, upstream, timeoutMs = ATTEMPT_TIMEOUT_MS, visibilityMs = null } = settings;
  const askIn = (context: CallContext): Ask => askerFor(settings, startCall(context, timeoutMs));
  const supplier: Supplier = {
    name,
    timeoutMs,
    replayMs: REPLAY_MS,
    visibilityMs,
    pricesLocally: true,
    check: async () => [
      ...checkCertificate(name, settings.certificate),
      ...(await checkLookUp(supplier, `SUPPLIER_${name.toUpperCase()}`)),
    ],
    operations: {
      price: (request, context) => price(askIn(context), request, upstream),
      book: (request, context) => book(askIn(context), request, upstream),
      find: (request, context) => find(askIn(context), request),
      quote_cancellation: (request, context) => quoteCancellation(askIn(context), request.supplierReference),
      cancel: (request, context) => cancel(askIn(context), request.supplierReference),
      quote_modification: (request, context) => quoteChange(askIn(context), request),
      modify: (request, context) => modify(askIn(context), request),
    },
    list: listWith(askIn),
  };
  return supplier;
}
