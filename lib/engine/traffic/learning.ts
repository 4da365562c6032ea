import type { Step } from "../../orders/calls";
import { MINUTE_MS, SECOND_MS } from "../../orders/durations";
import { groupOf } from "./endpoints";
import type { TrafficState } from "./state";

/** A limit that is known only from 429s. It starts at what the provider took in one second, and then follows them. */

/** Processes that met the same flood add up what each of them got through. */
const SAME_FLOOD_MS = 2 * SECOND_MS;
/** Long enough for a provider that counts by the second to object. */
const TRY_FOR_MS = 2 * SECOND_MS;
/** A rise that failed will probably fail again. A rate that fell below one that had held may have fallen too far. */
const RISE_AFTER_MS = { failedRise: 20 * SECOND_MS, fall: 4 * SECOND_MS };
/** A rate that is one too high draws a 429 about every second. */
const RUN_GAP_MS = 1500;
const RUN_LENGTH = 4;
const FORGET_AFTER_MS = 5 * MINUTE_MS;

type Learnt = TrafficState["learnt"][string];

function learntOf({ learnt }: TrafficState, group: string, now: number): Learnt | undefined {
  const one = learnt[group];
  return one && now < one.throttledAt + FORGET_AFTER_MS ? one : undefined;
}

export function learntRate(state: TrafficState, group: string, now: number): number | undefined {
  const learnt = learntOf(state, group, now);
  return learnt && Math.max(1, learnt.perSecond);
}

function begin(state: TrafficState, group: string, perSecond: number, now: number): void {
  state.learnt[group] = { perSecond, held: perSecond, since: now, raisedAt: 0, riseAt: 0, throttledAt: now };
}

export function learnFromFlood(state: TrafficState, group: string, accepted: number, now: number): void {
  const known = learntOf(state, group, now);
  if (!known) begin(state, group, accepted, now);
  else if (now < known.since + SAME_FLOOD_MS) begin(state, group, known.perSecond + accepted, known.since);
}

/**
 * A 429 at a known rate. It ends a rise at once. A rate that has held falls only after a run of them at one endpoint,
 * since a delay on the way can bunch a few requests at any rate.
 */
export function lower(state: TrafficState, endpoint: Step, setRate: number | undefined, now: number): void {
  const group = groupOf(endpoint);
  if (setRate && !learntOf(state, group, now)) begin(state, group, setRate, now);
  const learnt = learntOf(state, group, now);
  if (!learnt) return;
  learnt.throttledAt = now;
  if (learnt.perSecond > learnt.held) {
    Object.assign(learnt, { perSecond: learnt.held, raisedAt: 0, riseAt: now + RISE_AFTER_MS.failedRise });
    return;
  }
  const { run } = learnt;
  if (!run || now > run.lastAt + RUN_GAP_MS) learnt.run = { endpoint, since: now, lastAt: now, count: 1 };
  if (learnt.run !== run || run?.endpoint !== endpoint) return;
  Object.assign(run, { lastAt: now, count: run.count + 1 });
  const seconds = (now - run.since) / SECOND_MS;
  if (run.count < RUN_LENGTH || seconds < 1.5) return;
  const perSecond = Math.max(1, learnt.perSecond - Math.max(1, Math.floor((run.count - 1) / Math.ceil(seconds))));
  Object.assign(learnt, { perSecond, held: perSecond, raisedAt: 0, riseAt: now + RISE_AFTER_MS.fall, run: undefined });
}

/** Only for a rate that calls are queueing behind. It rises faster while rises succeed. */
export function tryFaster(state: TrafficState, group: string, now: number): void {
  const learnt = learntOf(state, group, now);
  if (!learnt || now < Math.max(learnt.riseAt, learnt.throttledAt + TRY_FOR_MS)) return;
  const held = Math.max(1, learnt.perSecond);
  const step = Math.max(1, Math.floor(held / (learnt.raisedAt > 0 ? 4 : 10)));
  Object.assign(learnt, { held, perSecond: held + step, raisedAt: now, riseAt: now + TRY_FOR_MS });
}
