import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../durations";

/** Time to commit an intent and open a TLS connection. After it the intent is not sent. */
export const SEND_WITHIN_MS = 3 * SECOND_MS;

/** Time for a live owner to record an answer that came at the deadline, before the call is given up. */
export const RECORD_WITHIN_MS = 2 * SECOND_MS;

/** A blip is retried quietly. From this many setbacks on, the step is a case. */
export const SETBACKS_BEFORE_CASE = 3;

/** Automatic checks get this long to settle a case before it is put to a person. They go on afterwards. */
export const ESCALATE_AFTER_MS = 5 * MINUTE_MS;

/** Nothing is held before pricing, and the guest has long left, so the checkout can fail without a person. */
export const PRICE_GIVE_UP_MS = 15 * MINUTE_MS;

/** Issuers end a 3-D Secure challenge after about ten minutes. This leaves room for a second try. */
export const AUTHENTICATE_WITHIN_MS = 30 * MINUTE_MS;

/** Stands in for the check-in of a supplier that states the stay only in its booking. */
export const FURTHEST_CHECK_IN_MS = 365 * DAY_MS;

/** Check-in day has ended in every time zone by then. */
export const WATCH_PAST_CHECK_IN_MS = 36 * HOUR_MS;

/** How long after a restore clients are taken to be retrying what it lost. */
export const RETRIES_AFTER_RESTORE_MS = 72 * HOUR_MS;

export function backoffMs(setbacks: number, jitter: number): number {
  return Math.round(Math.min(MINUTE_MS, 250 * 2 ** setbacks) * (0.5 + jitter / 2));
}

/** Widens with the time already waited, so it needs no counter and never runs out. */
function widening(waitedMs: number, jitter: number, longestMs: number): number {
  return Math.round(Math.min(longestMs, Math.max(SECOND_MS, waitedMs / 2)) * (1 + jitter / 4));
}

export function nextLookMs(waitedMs: number, jitter: number): number {
  return widening(waitedMs, jitter, 5 * MINUTE_MS);
}

export function nextWatchMs(waitedMs: number, jitter: number): number {
  return widening(waitedMs, jitter, 6 * HOUR_MS);
}
