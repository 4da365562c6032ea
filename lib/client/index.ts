import type { Booking } from "../orders/booking-view";
import type { WebhookBody } from "../orders/events";
import type { Money } from "../orders/money";
import type { Problem } from "../orders/problems";
import type { ChangeQuote, QuoteRequest, RateQuote } from "../orders/quotes";
import type {
  AuthenticationRequest,
  BookingFilter,
  CancelRequest,
  CheckoutRequest,
  CollectRequest,
  ModifyRequest,
  RefundRequest,
} from "../orders/requests";
import type { State } from "../orders/states";
import type { WatchedOrder, WatchedOrderRequest } from "../orders/watch/shop-request";
import { amendmentPath, bookingPath, CHECKOUT_PATH, listPath, QUOTES_PATH, watchedOrderPath } from "./paths";
import { type ClientOptions, OnceoverError, type Reply, type Sending, send } from "./send";

export type {
  AuthenticationRequest,
  Booking,
  BookingFilter,
  CancelRequest,
  ChangeQuote,
  CheckoutRequest,
  ClientOptions,
  CollectRequest,
  ModifyRequest,
  Money,
  Problem,
  QuoteRequest,
  RateQuote,
  RefundRequest,
  State,
  WatchedOrder,
  WatchedOrderRequest,
  WebhookBody,
};
export { OnceoverError };

/** All that `resume` needs to ask again, in any process. It is plain JSON, and holds the guest's details. */
export interface SavedRequest {
  key: string;
  path: string;
  body: string;
}

export interface WaitOptions {
  /** Gives `pending` after this long (0 to 25) in place of retrying until the request is settled. */
  waitSeconds?: number;
  /** Stops the waiting, which gives `pending`. The server's work goes on. */
  signal?: AbortSignal;
}

/** Awaited before anything is sent. If it throws, nothing is. */
export type Persist = (request: SavedRequest) => unknown;

/** Either a key that you can always derive again, or a hook that keeps the new one. */
export type KeyOptions = WaitOptions & ({ key: string; persist?: Persist } | { key?: undefined; persist: Persist });

export type Result = { request: SavedRequest } & (
  | { outcome: "done"; booking: Booking; replayed: boolean }
  /** The guest must pass 3-D Secure. Then call `resume`. */
  | { outcome: "action_required"; booking: Booking; clientSecret: string }
  /** The same, where the browser's result must come back through Onceover. Give it to `authenticate`. */
  | { outcome: "authentication_required"; booking: Booking; action: Record<string, unknown> }
  /** It may or may not happen. Call `resume` or wait for a webhook, and never use a new key. */
  | { outcome: "pending"; bookingId: string | null }
  | { outcome: "refused"; problem: Problem }
);

export interface Client {
  book(checkout: CheckoutRequest, options: KeyOptions): Promise<Result>;
  /** Ends as the checkout does. */
  authenticate(id: string, result: AuthenticationRequest, options: KeyOptions): Promise<Result>;
  cancel(id: string, terms: CancelRequest, options: KeyOptions): Promise<Result>;
  modify(id: string, changes: ModifyRequest, options: KeyOptions): Promise<Result>;
  /** Charges what the guest owes. Without a `paymentMethod`, to the card that the booking has. */
  collect(id: string, card: CollectRequest, options: KeyOptions): Promise<Result>;
  refund(id: string, refund: RefundRequest, options: KeyOptions): Promise<Result>;
  resume(request: SavedRequest, options?: WaitOptions): Promise<Result>;
  get(id: string): Promise<Booking>;
  /** Newest first, through every page. */
  list(filter?: BookingFilter): AsyncGenerator<Booking>;
  transitions(id: string): Promise<{ from: State | null; to: State; at: string }[]>;
  /** Like the other quotes, it changes nothing, and throws if there is none. */
  quote(rate: QuoteRequest): Promise<RateQuote>;
  quoteModification(id: string, changes: ModifyRequest): Promise<ChangeQuote>;
  quoteCancellation(id: string): Promise<{ fee: Money; refund: Money }>;
  setMetadata(id: string, metadata: Record<string, string | null>): Promise<Booking>;
  /** For an order that your own checkout ran. It replaces all that was said of it before, unless that is newer. */
  putWatchedOrder(orderNumber: string, order: WatchedOrderRequest): Promise<WatchedOrder>;
}

function resultOf(request: SavedRequest, reply: Reply): Result {
  const { meaning, problem, replayed } = reply;
  const booking = reply.json as Booking;
  if (meaning === "done") return { request, outcome: "done", booking, replayed };
  if (meaning === "refused" && problem) return { request, outcome: "refused", problem };
  if (meaning === "retry") return { request, outcome: "pending", bookingId: reply.bookingId ?? null };
  if (meaning !== "waiting") throw new OnceoverError(reply);
  // An older server lists no payments.
  const { clientSecret, action } = booking.payments?.at(-1) ?? booking.payment;
  if (action) return { request, outcome: "authentication_required", booking, action };
  if (clientSecret) return { request, outcome: "action_required", booking, clientSecret };
  return { request, outcome: "pending", bookingId: booking.id };
}

export function createClient(options: ClientOptions): Client {
  async function read<Value>(path: string, sending?: Omit<Sending, "path">): Promise<Value> {
    const reply = await send(options, { method: "GET", path, ...sending });
    if (reply.meaning !== "done") throw new OnceoverError(reply);
    return reply.json as Value;
  }

  async function resume(request: SavedRequest, { waitSeconds, signal }: WaitOptions = {}): Promise<Result> {
    const { key, path, body } = request;
    const headers = {
      // Quoted where a header would not carry the key's text as it is.
      "idempotency-key": /^[ "]| $/.test(key) ? JSON.stringify(key) : key,
      ...(waitSeconds !== undefined && { prefer: `wait=${waitSeconds}` }),
    };
    return resultOf(request, await send(options, { method: "POST", path, body, headers, signal }));
  }

  async function post(path: string, body: object, keyed: KeyOptions): Promise<Result> {
    if (keyed?.key === undefined && !keyed?.persist) {
      throw new TypeError("Pass key or persist. A key that lives only in memory is lost with the process.");
    }
    const request = { key: keyed.key ?? crypto.randomUUID(), path, body: JSON.stringify(body) };
    await keyed.persist?.(request);
    return resume(request, keyed);
  }

  return {
    book: (checkout, keyed) => post(CHECKOUT_PATH, checkout, keyed),
    authenticate: (id, result, keyed) => post(amendmentPath(id, "authentication"), result, keyed),
    cancel: (id, terms, keyed) => post(amendmentPath(id, "cancel"), terms, keyed),
    modify: (id, changes, keyed) => post(amendmentPath(id, "modify"), changes, keyed),
    collect: (id, card, keyed) => post(`${bookingPath(id)}/payments`, card, keyed),
    refund: (id, refund, keyed) => post(`${bookingPath(id)}/refunds`, refund, keyed),
    resume,
    get: (id) => read(bookingPath(id)),
    async *list(filter = {}): AsyncGenerator<Booking> {
      let cursor: string | null = null;
      do {
        const page: { data: Booking[]; nextCursor: string | null } = await read(
          listPath({ ...filter, limit: 100, cursor }),
        );
        yield* page.data;
        cursor = page.nextCursor;
      } while (cursor);
    },
    transitions: async (id) =>
      (await read<{ data: Awaited<ReturnType<Client["transitions"]>> }>(`${bookingPath(id)}/transitions`)).data,
    quote: (rate) => read(QUOTES_PATH, { method: "POST", body: JSON.stringify(rate) }),
    quoteModification: (id, changes) =>
      read(amendmentPath(id, "modification"), { method: "POST", body: JSON.stringify(changes) }),
    quoteCancellation: (id) => read(amendmentPath(id, "cancellation")),
    setMetadata: (id, metadata) => read(bookingPath(id), { method: "PATCH", body: JSON.stringify({ metadata }) }),
    putWatchedOrder(orderNumber, order): Promise<WatchedOrder> {
      // Dated here, so that a retry cannot replace an update that was sent after it.
      const body = JSON.stringify({ ...order, updatedAt: order.updatedAt ?? new Date().toISOString() });
      return read(watchedOrderPath(orderNumber), { method: "PUT", body });
    },
  };
}
