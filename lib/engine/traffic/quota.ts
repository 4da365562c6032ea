import { HOUR_MS, MINUTE_MS } from "../../orders/durations";
import type { TrafficState } from "./state";

/** A daily quota. Providers do not say when their day starts, so a request counts for a whole day from its hour's end. */

const COUNTED_HOURS = 25;

/** How much of the quota may be in use for each kind of request to go. The rest is kept for those below it. */
const SHARES = { list: 0.6, start: 0.8, look_up: 0.9, change: 1 };
export type QuotaUse = keyof typeof SHARES;

/** A checkout that has not made its requests by then is taken to have ended early. */
const PROMISED_MINUTES = 3;

const hourOf = (time: number): number => Math.floor(time / HOUR_MS);
const minuteOf = (time: number): number => Math.floor(time / MINUTE_MS);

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

/** Newest first. */
function promises({ promised }: TrafficState, now: number): [minute: string, requests: number][] {
  return Object.entries(promised)
    .filter(([minute, requests]) => requests > 0 && Number(minute) > minuteOf(now) - PROMISED_MINUTES)
    .sort(([left], [right]) => Number(right) - Number(left));
}

/** How long until that many more requests fit. Zero if they do now. */
export function quotaWaitMs(state: TrafficState, perDay: number, use: QuotaUse, requests: number, now: number): number {
  let excess = quotaUsed(state, now) + requests - Math.floor(perDay * SHARES[use]);
  // What accepted checkouts still need is theirs.
  const promised = use === "change" ? 0 : promises(state, now).reduce((sum, [, count]) => sum + count, 0);
  if (excess <= 0) return excess + promised > 0 ? MINUTE_MS : 0;
  for (const [hour, count] of countedHours(state, now)) {
    excess -= count;
    if (excess <= 0) return (hour + COUNTED_HOURS) * HOUR_MS - now;
  }
  return COUNTED_HOURS * HOUR_MS;
}

export function promiseQuota(state: TrafficState, requests: number, now: number): void {
  state.promised = Object.fromEntries(promises(state, now));
  state.promised[minuteOf(now)] = (state.promised[minuteOf(now)] ?? 0) + requests;
}

/** The newest go first, so that what a declined checkout never used grows old and lapses. */
export function endPromises(state: TrafficState, requests: number, now: number): void {
  let left = requests;
  for (const [minute, count] of promises(state, now)) {
    state.promised[minute] = Math.max(0, count - left);
    left = Math.max(0, left - count);
  }
}

export function spendQuota(state: TrafficState, wasPromised: boolean, now: number): void {
  state.used = Object.fromEntries(countedHours(state, now));
  state.used[hourOf(now)] = (state.used[hourOf(now)] ?? 0) + 1;
  if (wasPromised) endPromises(state, 1, now);
}
