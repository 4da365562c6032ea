import type { Answer, RequestOf, SupplierCalls, ValueOf } from "../../model/calls";
import type { Operation, Supplier } from "../provider";
import { startCall } from "../transport";
import { book, price } from "./book";
import { cancel, modify, quoteCancellation, quoteModification } from "./change";
import { type Ask, askerFor, type HotelbedsAccount } from "./client";
import { find } from "./find";
import { bookingList } from "./list";

/** Hotelbeds' own limit for a booking. */
const TIMEOUT_MS = 60_000;

export interface HotelbedsSettings extends HotelbedsAccount {
  timeoutMs?: number;
  /** How late a booking can appear in the list. Hotelbeds publishes no bound, so there is no default. */
  visibilityMs?: number | null;
}

export function createHotelbeds(settings: HotelbedsSettings): Supplier {
  const { timeoutMs = TIMEOUT_MS, visibilityMs = null } = settings;

  function operation<S extends keyof SupplierCalls>(
    run: (ask: Ask, request: RequestOf<S>) => Promise<Answer<ValueOf<S>>>,
  ): Operation<S> {
    return (request, context) => run(askerFor(settings, startCall(context, timeoutMs)), request);
  }

  return {
    name: "hotelbeds",
    timeoutMs,
    replayMs: null,
    visibilityMs,
    list: bookingList((context) => askerFor(settings, startCall(context, timeoutMs))),
    operations: {
      price: operation<"price">(price),
      book: operation<"book">(book),
      find: operation<"find">(find),
      quote_cancellation: operation<"quote_cancellation">(quoteCancellation),
      cancel: operation<"cancel">(cancel),
      quote_modification: operation<"quote_modification">(quoteModification),
      modify: operation<"modify">(modify),
    },
  };
}
