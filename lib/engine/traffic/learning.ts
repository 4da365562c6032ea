import { MINUTE_MS, SECOND_MS } from "../../orders/durations";
import type { TrafficState } from "./state";

/** A limit that is known only from 429s. It starts at what the provider took in one second, and then follows them. */

/** Processes that met the same flood add up what each of them got through. */
const SAME_FLOOD_MS = 2 * SECOND_MS;
/** Long enough for a provider that counts by the second to object. */
const TRY_FOR_MS = 2 * SECOND_MS;
/** A rise that failed will probably fail again. A rate that fell below one that had held may have fallen too far. */
const RISE_AFTER_MS = { failedRise: 20 * SECOND_MS, fall: 4 * SECOND_MS };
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

export function learnFromFlood(state: TrafficState, group: string, accepted: number, now: number): void {
  const known = learntOf(state, group, now);
  if (!known)
    state.learnt[group] = {
      perSecond: accepted,
      held: accepted,
      since: now,
      raisedAt: 0,
      loweredAt: 0,
      throttledAt: now,
    };
  else if (now < known.since + SAME_FLOOD_MS)
    Object.assign(known, { perSecond: known.perSecond + accepted, held: known.perSecond + accepted });
}

/** Each 429 is one request too many in a second. A rate that has held before is not given up for a single one. */
export function lower(state: TrafficState, group: string, sentAt: number, now: number): void {
  const learnt = learntOf(state, group, now);
  if (!learnt) return;
  const isAlone = now > learnt.throttledAt + TRY_FOR_MS;
  const isOfFormerRate = sentAt < Math.max(learnt.loweredAt + SECOND_MS, learnt.since + SAME_FLOOD_MS);
  learnt.throttledAt = now;
  if (learnt.perSecond <= learnt.held) {
    if (isAlone || isOfFormerRate) return;
    learnt.held = 0;
  }
  learnt.perSecond = Math.max(1, learnt.perSecond - 1);
  learnt.loweredAt = now;
}

/** Only for a rate that calls are queueing behind. It rises faster while rises succeed. */
export function tryFaster(state: TrafficState, group: string, now: number): void {
  const learnt = learntOf(state, group, now);
  if (!learnt) return;
  const { raisedAt, loweredAt, throttledAt } = learnt;
  const riseAt = loweredAt + RISE_AFTER_MS[learnt.held > 0 ? "failedRise" : "fall"];
  if (now < Math.max(raisedAt, throttledAt) + TRY_FOR_MS || (loweredAt > raisedAt && now < riseAt)) return;
  const held = Math.max(1, learnt.perSecond);
  const step = Math.max(1, Math.floor(held / (raisedAt > loweredAt ? 4 : 10)));
  Object.assign(learnt, { held, perSecond: held + step, raisedAt: now });
}
