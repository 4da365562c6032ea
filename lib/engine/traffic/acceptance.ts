import type { Limits } from "../../connectors/contract";
import type { Step } from "../../orders/calls";
import { MINUTE_MS, SECOND_MS } from "../../orders/durations";
import { promiseQuota, quotaWaitMs } from "./quota";
import type { TrafficState, Trip } from "./state";
import { rateOf, spacingMs } from "./turns";

/** Whether a provider can take one more checkout. It is asked before anything is stored or held. */

/** A guest waits about this long, and what the checkout has learnt is still fresh afterwards. */
const LONGEST_WAIT_MS = 45 * SECOND_MS;

const SOONEST_TRIAL_MS = 2 * SECOND_MS;
const LATEST_TRIAL_MS = 30 * SECOND_MS;

/** With no checkout to try it on for this long, nothing shows that the provider is still failing. */
const TRIP_LAPSES_MS = 10 * MINUTE_MS;

/** A process that has not renewed its count by then is gone. */
export const WAITING_COUNTS_MS = 5 * SECOND_MS;

export interface Objection {
  reason: Trip["reason"] | "busy" | "quota";
  waitMs: number;
}

/** The provider's limits, and the steps that a checkout takes there. */
export interface Capacity {
  limits: Limits;
  steps: readonly Step[];
}

export function tripOf({ trip }: TrafficState, now: number): Trip | null {
  return trip && now < trip.trialAt + TRIP_LAPSES_MS ? trip : null;
}

export function startTrip(state: TrafficState, reason: Trip["reason"], step: Step, now: number): void {
  if (!tripOf(state, now)) state.trip = { reason, step, since: now, trialAt: now + SOONEST_TRIAL_MS };
}

/** Over all processes: at one endpoint, or at all of them. */
export function waitingCalls({ waiting }: TrafficState, now: number, endpoint?: Step): number {
  return Object.values(waiting)
    .filter(({ at }) => now < at + WAITING_COUNTS_MS)
    .flatMap(({ calls }) => (endpoint ? (calls[endpoint] ?? []) : Object.values(calls)))
    .reduce((sum, count) => sum + count, 0);
}

/** How much of the provider's time one checkout takes. Zero while no limit is known. */
export function checkoutSpacingMs(state: TrafficState, { limits, steps }: Capacity, now: number): number {
  const ofAccount = steps.length * spacingMs(limits.accountPerSecond ?? Infinity);
  return Math.max(ofAccount, spacingMs(rateOf(state, limits, "price", now)));
}

/** Checkouts that were accepted before a limit was learnt show only as waiting calls. */
function clearAt(state: TrafficState, capacity: Capacity, now: number): number {
  const waiting = Math.max(...capacity.steps.map((step) => waitingCalls(state, now, step)));
  return Math.max(state.acceptedUntil, now + waiting * checkoutSpacingMs(state, capacity, now));
}

export function objectionTo(state: TrafficState, capacity: Capacity, now: number): Objection | null {
  const trip = tripOf(state, now);
  if (trip && now < trip.trialAt) return { reason: trip.reason, waitMs: trip.trialAt - now };
  const { perDay } = capacity.limits;
  const quotaMs = perDay ? quotaWaitMs(state, perDay, "start", capacity.steps.length, now) : 0;
  if (quotaMs > 0) return { reason: "quota", waitMs: quotaMs };
  const waitMs = clearAt(state, capacity, now) - now;
  // It is asked back while the queue is still long enough to keep the provider busy.
  return waitMs > LONGEST_WAIT_MS ? { reason: "busy", waitMs: waitMs - LONGEST_WAIT_MS / 2 } : null;
}

/** Counts the checkout in, unless there is an objection. At a provider that has tripped, it is the trial. */
export function acceptCheckout(state: TrafficState, capacity: Capacity, now: number): Objection | null {
  const objection = objectionTo(state, capacity, now);
  if (objection) return objection;
  const trip = tripOf(state, now);
  if (trip) trip.trialAt = now + Math.min(LATEST_TRIAL_MS, Math.max(SOONEST_TRIAL_MS, (now - trip.since) / 4));
  if (capacity.limits.perDay) promiseQuota(state, capacity.steps.length, now);
  const spacing = checkoutSpacingMs(state, capacity, now);
  if (spacing > 0) state.acceptedUntil = clearAt(state, capacity, now) + spacing;
  return null;
}
