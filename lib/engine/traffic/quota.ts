import { HOUR_MS, MINUTE_MS } from "../../orders/durations";
import type { TrafficState } from "./state";

/** A daily quota. Providers do not say when their day starts, so a request counts for a whole day from its hour's end. */

const COUNTED_HOURS = 25;

/** How much of the quota may be in use for each kind of request to go. The rest is kept for those below it. */
const SHARES = { list: 0.6, start: 0.8, look_up: 0.9, change: 1 };
export type QuotaUse = keyof typeof SHARES;

/** A checkout that has not made its requests by then is taken to have ended early. */
const PROMISE_MS = 2 * MINUTE_MS;

const hourOf = (time: number): number => Math.floor(time / HOUR_MS);

/** Oldest first. */
function countedHours({ used }: TrafficState, now: number): [hour: number, requests: number][] {
  return Object.entries(used)
    .map(([hour, requests]): [number, number] => [Number(hour), requests])
    .filter(([hour]) => hour > hourOf(now) - COUNTED_HOURS)
    .sort(([left], [right]) => left - right);
}

export function quotaUsed(state: TrafficState, now: number): number {
  return countedHours(state, now).reduce((sum, [, requests]) => sum + requests, 0);
}

function promisedOf({ promised }: TrafficState, now: number): number {
  return promised && now < promised.until ? promised.requests : 0;
}

/** How long until that many more requests fit. Zero if they do now. */
export function quotaWaitMs(state: TrafficState, perDay: number, use: QuotaUse, requests: number, now: number): number {
  let excess = quotaUsed(state, now) + requests - Math.floor(perDay * SHARES[use]);
  // What accepted checkouts still need is theirs.
  const promised = use === "change" ? 0 : promisedOf(state, now);
  if (excess <= 0) return excess + promised > 0 ? MINUTE_MS : 0;
  for (const [hour, count] of countedHours(state, now)) {
    excess -= count;
    if (excess <= 0) return (hour + COUNTED_HOURS) * HOUR_MS - now;
  }
  return COUNTED_HOURS * HOUR_MS;
}

export function promiseQuota(state: TrafficState, requests: number, now: number): void {
  state.promised = { requests: promisedOf(state, now) + requests, until: now + PROMISE_MS };
}

export function spendQuota(state: TrafficState, wasPromised: boolean, now: number): void {
  state.used = Object.fromEntries(countedHours(state, now));
  state.used[hourOf(now)] = (state.used[hourOf(now)] ?? 0) + 1;
  if (wasPromised && state.promised) state.promised.requests = Math.max(0, state.promised.requests - 1);
}
