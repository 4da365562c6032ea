import type { Answer, RequestOf, SupplierCalls, ValueOf } from "../../orders/calls";
import type { CallContext, Operation, Supplier } from "../contract";
import { startCall } from "../transport";
import { book } from "./book";
import { cancel, modify, quoteCancellation, quoteModification } from "./change";
import { type Ask, askerFor, type HotelbedsAccount } from "./client";
import { checkHotelbeds } from "./health";
import { bookingList, find } from "./look-ups";
import { price } from "./price";
import { SAFE_FIELDS } from "./replies";
import { guestProblem } from "./rooms";

/** Hotelbeds takes up to 60 seconds over a booking or a change. The rest is for its answer, and a read beside it. */
const TIMEOUT_MS = 90_000;

/** What a new test key may send in a day. */
const TEST_QUOTA = 50;

interface HotelbedsSettings extends HotelbedsAccount {
  timeoutMs?: number;
  /** How late a booking can appear in the list. Hotelbeds publishes no bound, so there is no default. */
  visibilityMs?: number | null;
  /** Hotelbeds wants a written agreement for it. */
  sendsTolerance?: boolean;
  sellsPackages?: boolean;
}

export function isTestSystem({ hostname }: URL): boolean {
  return hostname.endsWith(".test.hotelbeds.com");
}

export function createHotelbeds(settings: HotelbedsSettings): Supplier {
  const { timeoutMs = TIMEOUT_MS, visibilityMs = null, sendsTolerance = true, sellsPackages = false } = settings;
  const askIn = (context: CallContext): Ask => askerFor(settings, startCall(context, timeoutMs));
  const url = new URL(settings.baseUrl);
  const byCheckIn = bookingList(askIn, "CHECKIN");

  function operation<S extends keyof SupplierCalls>(
    run: (ask: Ask, request: RequestOf<S>) => Promise<Answer<ValueOf<S>>>,
  ): Operation<S> {
    return (request, context) => run(askIn(context), request);
  }

  const supplier: Supplier = {
    name: "hotelbeds",
    timeoutMs,
    replayMs: null,
    visibilityMs,
    safeFields: SAFE_FIELDS,
    check: () => checkHotelbeds(supplier, settings),
    checkoutProblem: guestProblem,
    list: bookingList(askIn, "CREATION"),
    listByCheckIn: ({ from, to }) => byCheckIn({ since: Date.parse(from), until: Date.parse(to) }),
    limits: isTestSystem(url) ? { perDay: TEST_QUOTA } : undefined,
    operations: {
      price: operation<"price">((ask, request) => price(ask, request, sellsPackages)),
      book: operation<"book">((ask, request) => book(ask, request, sendsTolerance)),
      find: operation<"find">(find),
      quote_cancellation: operation<"quote_cancellation">(quoteCancellation),
      cancel: operation<"cancel">(cancel),
      quote_modification: operation<"quote_modification">(quoteModification),
      modify: operation<"modify">(modify),
    },
  };
  return supplier;
}
