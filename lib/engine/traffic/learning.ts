import type { Step } from "../../orders/calls";
import { MINUTE_MS, SECOND_MS } from "../../orders/durations";
import { groupOf } from "./endpoints";
import type { TrafficState } from "./state";

/** A limit that is known only from 429s. It starts from what the provider took in one second, and then follows them. */

/** Processes that met the same flood add up what each of them got through. */
const SAME_FLOOD_MS = 2 * SECOND_MS;
/** A burst can get twice the limit through, and a guess that is too low costs less than one that is too high. */
const GUESS_SHARE = 0.7;
/** Long enough for a provider that counts by the second to object. */
const TRY_FOR_MS = 2 * SECOND_MS;
/** A small rise that failed will probably fail again. Any other fall may have gone too far. */
const RISE_AFTER_MS = { atLimit: 20 * SECOND_MS, unsure: 4 * SECOND_MS };
/** A rate that is one too high draws a 429 about every second. */
const RUN_GAP_MS = 1500;
/** The least run that is believed. A rate is new for a while, since a provider that allows bursts is slow to object. */
const RUNS = { newRate: { length: 3, seconds: 0.9 }, oldRate: { length: 4, seconds: 1.5 } };
const NEW_FOR_MS = 8 * SECOND_MS;
/** Turns that were given at the earlier rate are still being used. */
const SETTLE_MS = 400;
/** While calls queue behind a true limit, the rises that fail renew it sooner. */
const FORGET_AFTER_MS = MINUTE_MS;
/** A flood that let nothing through was a pause, and shows no rate. */
const FORGET_PAUSE_AFTER_MS = 3 * SECOND_MS;

type Learnt = TrafficState["learnt"][string];

function learntOf({ learnt }: TrafficState, group: string, now: number): Learnt | undefined {
  const one = learnt[group];
  const keptMs = one?.accepted === 0 ? FORGET_PAUSE_AFTER_MS : FORGET_AFTER_MS;
  return one && now < one.throttledAt + keptMs ? one : undefined;
}

export function learntRate(state: TrafficState, group: string, now: number): number | undefined {
  const learnt = learntOf(state, group, now);
  return learnt && Math.max(1, learnt.perSecond);
}

function begin(state: TrafficState, endpoint: Step, perSecond: number, now: number): Learnt {
  const times = { since: now, riseAt: 0, fellAt: 0, throttledAt: now };
  const learnt: Learnt = { endpoint, perSecond, held: perSecond, base: perSecond, ...times, runs: {} };
  state.learnt[groupOf(endpoint)] = learnt;
  return learnt;
}

export function learnFromFlood(state: TrafficState, endpoint: Step, accepted: number, now: number): void {
  const known = learntOf(state, groupOf(endpoint), now);
  if (known && (known.endpoint !== endpoint || now >= known.since + SAME_FLOOD_MS)) return;
  const inAll = accepted + (known?.accepted ?? 0);
  begin(state, endpoint, Math.round(inAll * GUESS_SHARE), known?.since ?? now).accepted = inAll;
}

const smallStep = (perSecond: number): number => Math.max(1, Math.floor(perSecond / 10));

function fallTo(learnt: Learnt, perSecond: number, isAtLimit: boolean, now: number): void {
  const riseAt = now + (isAtLimit ? RISE_AFTER_MS.atLimit : RISE_AFTER_MS.unsure);
  Object.assign(learnt, { perSecond, held: perSecond, base: perSecond, fellAt: now, riseAt });
  learnt.runs = {};
}

/**
 * A 429 at a known rate. It ends a rise at once. A rate that has held falls only after a run of them at one endpoint,
 * since a delay on the way can bunch a few requests at any rate.
 */
export function lower(state: TrafficState, endpoint: Step, setRate: number | undefined, now: number): void {
  const learnt = learntOf(state, groupOf(endpoint), now) ?? (setRate && begin(state, endpoint, setRate, now));
  if (!learnt) return;
  learnt.throttledAt = now;
  const rise = learnt.perSecond - learnt.held;
  if (rise > 0) fallTo(learnt, learnt.held, rise <= smallStep(learnt.held), now);
  if (now < learnt.fellAt + SETTLE_MS) return;
  const before = learnt.runs[endpoint];
  const { since, count } = before && now <= before.lastAt + RUN_GAP_MS ? before : { since: now, count: 0 };
  learnt.runs[endpoint] = { since, lastAt: now, count: count + 1 };
  const seconds = (now - since) / SECOND_MS;
  const isNew = !setRate && now < Math.max(learnt.since, learnt.fellAt) + NEW_FOR_MS;
  const least = isNew ? RUNS.newRate : RUNS.oldRate;
  if (count + 1 < least.length || seconds < least.seconds) return;
  const excess = Math.min(Math.floor(learnt.perSecond / 2), Math.max(1, Math.floor(count / seconds)));
  fallTo(learnt, learnt.perSecond - excess, isNew && excess === 1, now);
}

/**
 * Only for a rate that calls are queueing behind. It rises faster while rises succeed. Once it has passed any limit that
 * could have drawn the last 429, that was a blip.
 */
export function tryFaster(state: TrafficState, group: string, setRate: number | undefined, now: number): void {
  const learnt = learntOf(state, group, now);
  if (!learnt || learnt.perSecond >= (setRate ?? Infinity)) return;
  if (now < Math.max(learnt.riseAt, learnt.throttledAt + TRY_FOR_MS)) return;
  const held = Math.max(1, learnt.perSecond);
  if (held > 2 * learnt.base + 2) {
    delete state.learnt[group];
    // It was reckoned at the slower rate.
    state.acceptedUntil = 0;
    return;
  }
  const step = Math.max(smallStep(held), held > learnt.base ? Math.floor(held / 4) : 0);
  Object.assign(learnt, { held, perSecond: held + step, riseAt: now + TRY_FOR_MS });
}
