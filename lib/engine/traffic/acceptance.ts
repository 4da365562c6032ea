import type { Limits } from "../../connectors/contract";
import type { Step } from "../../orders/calls";
import { MINUTE_MS, SECOND_MS } from "../../orders/durations";
import { endPromises, promiseQuota, quotaWaitMs } from "./quota";
import type { TrafficState, Trip } from "./state";
import { rateOf, spacingMs } from "./turns";

/** Whether a provider can take one more checkout. It is asked before anything is stored or held. */

/** A guest waits about this long, and what the checkout has learnt is still fresh afterwards. */
const LONGEST_WAIT_MS = 45 * SECOND_MS;

const SOONEST_TRIAL_MS = 2 * SECOND_MS;
const LATEST_TRIAL_MS = 30 * SECOND_MS;

/** Where the wait can end early: any partner's trial can reopen a provider, and a learnt limit can rise. */
const ASK_AGAIN_WITHIN_MS = 5 * SECOND_MS;

/** With no checkout to try it on for this long, nothing shows that the provider is still failing. */
const TRIP_LAPSES_MS = 10 * MINUTE_MS;

/** A process that has not renewed its count by then is gone. */
export const WAITING_COUNTS_MS = 5 * SECOND_MS;

export interface Objection {
  reason: Trip["reason"] | "busy" | "quota";
  waitMs: number;
}

/** The provider's limits, and the steps and requests that a checkout takes there. */
export interface Capacity {
  limits: Limits;
  steps: readonly Step[];
  requests: number;
}

export function tripOf({ trip }: TrafficState, now: number): Trip | null {
  return trip && now < Math.max(trip.since, ...Object.values(trip.trials)) + TRIP_LAPSES_MS ? trip : null;
}

export function startTrip(state: TrafficState, reason: Trip["reason"], step: Step, now: number): void {
  if (!tripOf(state, now)) state.trip = { reason, step, since: now, trials: {} };
}

/** Over all processes: at one endpoint, or at all of them. */
export function waitingCalls({ waiting }: TrafficState, now: number, endpoint?: Step): number {
  return Object.values(waiting)
    .filter(({ at }) => now < at + WAITING_COUNTS_MS)
    .flatMap(({ calls }) => (endpoint ? (calls[endpoint] ?? []) : Object.values(calls)))
    .reduce((sum, count) => sum + count, 0);
}

/** How much of the provider's time one checkout takes. Zero while no limit is known. */
export function checkoutSpacingMs(state: TrafficState, { limits, requests }: Capacity, now: number): number {
  const ofAccount = requests * spacingMs(limits.accountPerSecond ?? Infinity);
  return Math.max(ofAccount, spacingMs(rateOf(state, limits, "price", now)));
}

/** Checkouts that were accepted before a limit was learnt show only as waiting calls. */
function clearAt(state: TrafficState, capacity: Capacity, now: number): number {
  const waiting = Math.max(...capacity.steps.map((step) => waitingCalls(state, now, step)));
  return Math.max(state.acceptedUntil, now + waiting * checkoutSpacingMs(state, capacity, now));
}

/** Each partner has trials of its own, so one whose checkouts all fail cannot keep a provider shut for the others. */
export function objectionTo(state: TrafficState, capacity: Capacity, partner: string, now: number): Objection | null {
  const trip = tripOf(state, now);
  const waitMs = trip ? (trip.trials[partner] ?? trip.since + SOONEST_TRIAL_MS) - now : 0;
  if (trip && waitMs > 0) return { reason: trip.reason, waitMs: Math.min(waitMs, ASK_AGAIN_WITHIN_MS) };
  return fullness(state, capacity, now);
}

/** Why there is no room for one more checkout, if so. */
export function fullness(
  state: TrafficState,
  capacity: Capacity,
  now: number,
): (Objection & { reason: "busy" | "quota" }) | null {
  const { perDay } = capacity.limits;
  const quotaMs = perDay ? quotaWaitMs(state, perDay, "start", capacity.requests, now) : 0;
  if (quotaMs > 0) return { reason: "quota", waitMs: quotaMs };
  const waitMs = clearAt(state, capacity, now) - now;
  if (waitMs <= LONGEST_WAIT_MS) return null;
  const isLearnt = rateOf(state, capacity.limits, "price", now) < (capacity.limits.perSecond ?? Infinity);
  // It is asked back while the queue is still long enough to keep the provider busy.
  return { reason: "busy", waitMs: isLearnt ? ASK_AGAIN_WITHIN_MS : waitMs - LONGEST_WAIT_MS / 2 };
}

/** Counts the checkout in, unless there is an objection. At a provider that has tripped, it is the trial. */
export function acceptCheckout(
  state: TrafficState,
  capacity: Capacity,
  partner: string,
  now: number,
): Objection | null {
  const objection = objectionTo(state, capacity, partner, now);
  if (objection) return objection;
  const trip = tripOf(state, now);
  if (trip) trip.trials[partner] = now + Math.min(LATEST_TRIAL_MS, Math.max(SOONEST_TRIAL_MS, (now - trip.since) / 4));
  if (capacity.limits.perDay) promiseQuota(state, capacity.requests, now);
  const spacing = checkoutSpacingMs(state, capacity, now);
  if (spacing > 0) state.acceptedUntil = clearAt(state, capacity, now) + spacing;
  return null;
}

/** For a checkout that was counted in, and then turned away elsewhere. */
export function withdrawCheckout(state: TrafficState, capacity: Capacity, now: number): void {
  endPromises(state, capacity.requests, now);
  state.acceptedUntil -= checkoutSpacingMs(state, capacity, now);
}
