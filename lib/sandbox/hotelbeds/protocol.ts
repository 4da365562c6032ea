import { createHash } from "node:crypto";
import type { SandboxOperation } from "../commands";
import {
  type AccountFault,
  type Action,
  json,
  type Protocol,
  Rejection,
  type Reply,
  type WireRequest,
} from "../protocol";
import type { BookingRecord } from "../records";
import type { World } from "../world";
import { Bookings } from "./bookings";
import { REQUESTS, validated, validatedBody } from "./requests";
import {
  bookingObject,
  checkedHotelObject,
  confirmationObject,
  ERRORS,
  productError,
  rejection,
  success,
  systemError,
} from "./wire";

export const HOTELBEDS_PATH = "/hotel-api/1.0";

const MAX_SKEW_SECONDS = 300;
const MAX_PAGE = 25;

function detail(booking: BookingRecord): Reply {
  return success({ booking: bookingObject(booking, "detail") });
}

export class HotelbedsProtocol implements Protocol {
  readonly provider = "hotelbeds";
  private readonly bookings: Bookings;

  constructor(
    private readonly world: World,
    private readonly credentials: { apiKey: string; secret: string },
  ) {
    this.bookings = new Bookings(world);
  }

  route(request: WireRequest): Action {
    const { method, url, headers, body } = request;
    if (!this.signed(request)) throw new Rejection(json(401, { error: "The key or signature is not valid" }));
    if (body && !headers["content-type"]?.startsWith("application/json"))
      throw new Rejection({ status: 415, body: "" });
    const [, resource, id = "", ...rest] = url.pathname.slice(HOTELBEDS_PATH.length).split("/");
    const query = Object.fromEntries(url.searchParams);
    switch ([method, resource, ...(id ? [":id"] : []), ...rest].join(" ")) {
      case "POST checkrates":
        return this.checkRate(body);
      case "POST bookings":
        return this.book(body);
      case "GET bookings":
        return this.list(query);
      case "GET bookings :id":
        return id === "reconfirmations" ? this.confirmations(query) : this.retrieve(id);
      case "DELETE bookings :id":
        return this.cancel(id, query);
      case "PUT bookings :id":
        return this.change(id, body);
      default:
        throw new Rejection(json(596, { error: `The sandbox does not serve ${method} ${url.pathname}` }));
    }
  }

  replyHeaders({ headers }: WireRequest): Record<string, string> {
    return /\bgzip\b/.test(String(headers["accept-encoding"])) ? { "content-encoding": "gzip" } : {};
  }

  refusal(operation: SandboxOperation): Reply {
    const selling = operation === "price" || operation === "book";
    return productError(selling ? ERRORS.soldOut : "The hotel's contract does not allow this").reply;
  }

  accountFault(kind: AccountFault): Reply {
    if (kind === "dead_key") return json(401, { error: "Request signature verification failed" });
    return rejection(500, "CONFIGURATION_ERROR", "This apikey is not associated with a valid client").reply;
  }

  unfamiliarError(): Reply {
    return productError("The channel's reply could not be matched").reply;
  }

  failure(status: 429 | 500 | 503): Reply {
    if (status === 429) return json(429, { error: "Too many requests" });
    return (status === 500 ? systemError() : rejection(503, "SERVICE_OVERLOAD", "The service is away")).reply;
  }

  /** Clients sign with the real time, wherever the sandbox's own clock stands. */
  private signed({ headers }: WireRequest): boolean {
    const { apiKey, secret } = this.credentials;
    if (headers["api-key"] !== apiKey) return false;
    const now = Math.floor(Date.now() / 1000);
    const signedAt = (time: number): boolean =>
      createHash("sha256").update(`${apiKey}${secret}${time}`).digest("hex") === headers["x-signature"];
    for (let skew = 0; skew <= MAX_SKEW_SECONDS; skew += 1) {
      if (signedAt(now - skew) || signedAt(now + skew)) return true;
    }
    return false;
  }

  private on(id: string, operation: SandboxOperation, run: (booking: BookingRecord) => Reply): Action {
    const reference = this.world.bookings.get(id)?.reference ?? "";
    return { operation, reference, run: () => run(this.bookings.get(id)) };
  }

  private checkRate(body: string): Action {
    const [{ rateKey }] = validatedBody(body, REQUESTS.checkRate).rooms;
    const run = (): Reply => success({ hotel: checkedHotelObject(this.bookings.offer(rateKey)) });
    return { operation: "price", reference: rateKey, run };
  }

  private book(body: string): Action {
    const request = validatedBody(body, REQUESTS.book);
    const run = (lateMs: number): Reply => {
      const { booking, lost } = this.bookings.book(request, lateMs);
      return { ...detail(booking), lost };
    };
    return { operation: "book", reference: request.clientReference, run };
  }

  private list(query: object): Action {
    const request = validated(query, REQUESTS.list);
    const { from, to, clientReference: reference = "" } = request;
    const run = (): Reply => {
      this.bookings.failIfLookupDown(reference);
      const all = this.bookings.list(request);
      const page = all.slice(from - 1, Math.min(to, from - 1 + MAX_PAGE));
      const rows = page.length > 0 ? page.map((booking) => bookingObject(booking, "row")) : undefined;
      return success({ bookings: { bookings: rows, from, to: from - 1 + page.length, total: all.length } });
    };
    return { operation: "find", reference, run };
  }

  private retrieve(id: string): Action {
    return this.on(id, "find", (booking) => {
      this.bookings.failIfLookupDown(booking.reference);
      return detail(booking);
    });
  }

  /** Every hotel here gives its numbers at once, but as at Hotelbeds, no other answer has them. */
  private confirmations(query: object): Action {
    const { from, to, references } = validated(query, REQUESTS.confirmations);
    const named = references.flatMap((id) => this.world.bookings.get(id) ?? []);
    const run = (): Reply => {
      const confirmed = named.filter(({ status }) => status === "confirmed");
      return success({ bookings: confirmed.slice(from - 1, to).map(confirmationObject) });
    };
    return { operation: "find_confirmations", reference: named[0]?.reference ?? "", run };
  }

  /** A simulation answers exactly as the real thing would, CANCELLED status included. */
  private cancel(id: string, query: object): Action {
    const real = validated(query, REQUESTS.cancel).cancellationFlag === "CANCELLATION";
    return this.on(id, real ? "cancel" : "quote_cancellation", (booking) =>
      this.settle(this.bookings.cancelled(booking, "client"), real),
    );
  }

  private change(id: string, body: string): Action {
    const request = validatedBody(body, REQUESTS.change);
    const real = request.mode === "UPDATE";
    const action = this.on(id, real ? "modify" : "quote_modification", (booking) => {
      if (real && booking.behaviour === "change_refused") throw productError(ERRORS.soldOut);
      return this.settle(this.bookings.changed(booking, request.booking), real);
    });
    return { ...action, ignore: () => detail(this.bookings.get(id)) };
  }

  private settle(booking: BookingRecord, real: boolean): Reply {
    return detail(real ? this.world.bookings.put(booking) : booking);
  }
}
