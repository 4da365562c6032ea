import type { SupplierTraits } from "../calls";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../durations";

/** Time to commit an intent and open a TLS connection. After it the intent is not sent. */
export const SEND_WITHIN_MS = 3 * SECOND_MS;

/** Time for a live owner to record an answer that came at the deadline, before the call is given up. */
export const RECORD_WITHIN_MS = 2 * SECOND_MS;

/** A blip is retried quietly. From this many failed attempts on, the step is a case. */
export const FAILED_ATTEMPTS_BEFORE_CASE = 3;

/** Automatic checks get this long to settle a case before it is put to a person. They go on afterwards. */
export const ESCALATE_AFTER_MS = 5 * MINUTE_MS;

/** While an order only waits for a provider's rate, what it has learnt may be acted on for this long. One call can take longer. */
export const STAYS_FRESH_MS = MINUTE_MS;

/** Throttling that lasts this long is an outage. */
export const THROTTLED_FOR_MS = 5 * MINUTE_MS;

/** Nothing is held before pricing, and the guest has long left, so the checkout can fail without a person. */
export const PRICE_GIVE_UP_MS = 15 * MINUTE_MS;

/** Issuers end a 3-D Secure challenge after about ten minutes. This leaves room for a second try. */
export const AUTHENTICATE_WITHIN_MS = 30 * MINUTE_MS;

/** After this, a guest who had no answer may have booked elsewhere, so only a person starts a hold or a booking. */
export const BOOK_WITHIN_MS = HOUR_MS;

/** With no stated window, booking again is not recommended until this long after the first call's deadline. */
export const REBOOK_FLOOR_MS = 10 * MINUTE_MS;

/** Where nobody knows how far a supplier's records can lag, they get this long to catch up. */
export const UNKNOWN_LAG_MS = HOUR_MS;

/** A live booking is looked up this long before free cancellation ends and before check-in, and up to the spread more. */
export const COMPARE_BEFORE_MS = 24 * HOUR_MS;
export const COMPARE_SPREAD_MS = 6 * HOUR_MS;

/** How often an open dispute or a standing difference is looked up. */
export const FOLLOW_EVERY_MS = 6 * HOUR_MS;

/** A look-up that is owed for this long is a case. */
export const LOOK_UP_OVERDUE_MS = HOUR_MS;

/** Once a person has closed that case, the payment provider is still asked for this long. */
export const ASK_ON_FOR_MS = 120 * DAY_MS;

/** A card refund settles within days, unless the account lacks the funds. */
export const REFUND_OVERDUE_MS = 7 * DAY_MS;

/** Issuers decide within about three months. */
export const DISPUTE_OVERDUE_MS = 120 * DAY_MS;

/** A balance is tried when it is due, and after a failure this long after that. */
export const BALANCE_TRIES_MS = [0, DAY_MS, 3 * DAY_MS, 5 * DAY_MS];

/** Tries that an outage has delayed are still this far apart. */
export const BALANCE_GAP_MS = 12 * HOUR_MS;

/** What leaves a person time to act before free cancellation ends, or before check-in day. */
export const ACT_BEFORE_MS = 48 * HOUR_MS;

/** The same before a hold lapses. */
export const ACT_BEFORE_LAPSE_MS = DAY_MS;

/** Where the provider does not say. The shortest that card schemes commonly allow online is about this. */
export const LIKELY_HOLD_MS = 5 * DAY_MS;

/** How soon an order on which the decision threw is tried again. */
export const RETRY_FAULT_MS = MINUTE_MS;

/** Stands in for the check-in of a supplier that states the stay only in its booking. */
export const FURTHEST_CHECK_IN_MS = 365 * DAY_MS;

/** Check-in day has ended in every time zone by then. */
export const WATCH_PAST_CHECK_IN_MS = 36 * HOUR_MS;

/** How long after a restore clients are taken to be retrying what it lost. */
export const RETRIES_AFTER_RESTORE_MS = 72 * HOUR_MS;

/** A provider can ask for a day's pause, which a hold and a guest cannot give. It gets seconds, growing to minutes. */
export function backoffMs(failedAttempts: number, jitter: number, askedForMs = 0): number {
  const granted = Math.min(askedForMs, 5 * SECOND_MS * 2 ** failedAttempts, 5 * MINUTE_MS);
  return Math.max(granted, Math.round(Math.min(MINUTE_MS, 250 * 2 ** failedAttempts) * (0.5 + jitter / 2)));
}

/** Widens with the time already waited, so it needs no counter and never runs out. */
function widening(waitedMs: number, jitter: number, longestMs: number): number {
  return Math.round(Math.min(longestMs, Math.max(SECOND_MS, waitedMs / 2)) * (1 + jitter / 4));
}

/** At a supplier with a small quota each wait is longer than all before it together, so a day takes about ten look-ups. */
export function sparingMs(usualMs: number, waitedMs: number, { hasSmallQuota }: SupplierTraits): number {
  return hasSmallQuota ? Math.max(usualMs, Math.min(12 * HOUR_MS, 5 * SECOND_MS + 3 * waitedMs)) : usualMs;
}

export function nextLookMs(waitedMs: number, jitter: number): number {
  return widening(waitedMs, jitter, 5 * MINUTE_MS);
}

/** For a booking on request, which a hotel's own staff answer. */
export function nextRequestLookMs(waitedMs: number, jitter: number): number {
  return widening(waitedMs, jitter, HOUR_MS);
}

export function nextWatchMs(waitedMs: number, jitter: number): number {
  return widening(waitedMs, jitter, 6 * HOUR_MS);
}
