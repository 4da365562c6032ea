import { checkCertificate } from "../client-certificate";
import type { CallContext, Supplier } from "../contract";
import { checkLookUp } from "../health";
import { startCall } from "../transport";
import { book } from "./book";
import { cancel, quoteCancellation } from "./cancel";
import { checkoutProblem } from "./checkout-problem";
import { type Ask, askerFor, type RapidAccount } from "./client";
import { changeProblem, dropRoom, quoteDrop } from "./drop-room";
import { SAFE_FIELDS } from "./itinerary";
import { find } from "./look-ups";
import { notifications } from "./notifications";
import { price } from "./price";

/** What Rapid advises for a booking. */
const TIMEOUT_MS = 90_000;

interface RapidSettings extends RapidAccount {
  timeoutMs?: number;
  /** How late a booking can appear in a look-up. Rapid promises no bound, so there is no default. */
  visibilityMs?: number | null;
}

/** It has no list. */
export function createRapid(settings: RapidSettings): Supplier {
  const { baseUrl, certificate, timeoutMs = TIMEOUT_MS, visibilityMs = null } = settings;
  const askIn = (context: CallContext): Ask => askerFor(settings, startCall(context, timeoutMs));
  const supplier: Supplier = {
    name: "rapid",
    timeoutMs,
    replayMs: null,
    refusesRepeats: true,
    visibilityMs,
    needsGuest: true,
    safeFields: SAFE_FIELDS,
    events: notifications(settings),
    check: async () => [...(await checkLookUp(supplier, "RAPID")), ...checkCertificate("rapid", certificate)],
    checkoutProblem: (terms) => checkoutProblem(terms, baseUrl),
    changeProblem,
    operations: {
      price: (request, context) => price(askIn(context), request, baseUrl),
      book: (request, context) => book(askIn(context), request),
      find: (request, context) => find(askIn(context), request),
      quote_cancellation: (request, context) => quoteCancellation(askIn(context), request),
      cancel: (request, context) => cancel(askIn(context), request),
      quote_modification: (request, context) => quoteDrop(askIn(context), request),
      modify: (request, context) => dropRoom(askIn(context), request),
    },
  };
  return supplier;
}
