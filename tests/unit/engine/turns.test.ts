import { expect, test } from "vitest";
import { createHotelbeds } from "../../../lib/connectors/hotelbeds/index";
import { readLimits, withLimits } from "../../../lib/connectors/limits";
import { createStripe } from "../../../lib/connectors/stripe/index";
import { acceptCheckout, startTrip } from "../../../lib/engine/traffic/acceptance";
import { learnFromFlood, learntRate, lower, tryFaster } from "../../../lib/engine/traffic/learning";
import { readState } from "../../../lib/engine/traffic/state";
import { takeTurn } from "../../../lib/engine/traffic/turns";

const START = 1_000_000;

test("on a limit that endpoints share, finishing gets a turn while starting and lists must wait", () => {
  const state = readState();
  const turn = (endpoint, purpose) => takeTurn(state, { accountPerSecond: 4 }, { endpoint, purpose }, START, 0);
  expect(turn("create_payment", "start")).toEqual({ at: START });
  expect([turn("find_payment", "list"), turn("create_payment", "start"), turn("capture", "finish")]).toEqual([
    { askAgainAt: START + 260 },
    { askAgainAt: START + 135 },
    { at: START + 260 },
  ]);
});

/** Each says whether the provider takes a request at that time. */
const LIMITERS = {
  "any second"(limit: number) {
    const taken: number[] = [];
    return (at: number) => (taken.at(-limit) ?? 0) <= at - 1000 && taken.push(at) > 0;
  },
  "each second"(limit: number) {
    const taken: number[] = [];
    return (at: number) => (taken.at(-limit) ?? 0) < at - (at % 1000) && taken.push(at) > 0;
  },
  bucket(limit: number) {
    let fullAt = 0;
    return (at: number) => {
      if (fullAt > at + 1000 - 1000 / limit) return false;
      fullAt = Math.max(fullAt, at) + 1000 / limit;
      return true;
    };
  },
};

/** Keeps a queue for 40 seconds, after a flood in which `guess` got through. */
function saleAt(takes: (at: number) => boolean, guess: number) {
  const state = readState();
  learnFromFlood(state, "create_payment", guess, START);
  let [accepted, throttled] = [0, 0];
  for (let now = START; now < START + 40_000; now += 5) {
    if (now % 1000 === 0) tryFaster(state, "checkout", undefined, now);
    if (!learntRate(state, "checkout", now)) return { forgottenAfterMs: now - START };
    const turn = takeTurn(state, {}, { endpoint: "create_payment", purpose: "start" }, now, 0);
    if (!("at" in turn)) continue;
    if (takes(turn.at)) accepted++;
    else if (++throttled) lower(state, "create_payment", undefined, turn.at);
  }
  return { perSecond: accepted / 40, throttled: throttled / (accepted + throttled) };
}

// A provider that allows a burst lets twice its limit through.
const GUESSES = [
  [5, 5],
  [5, 4],
  [5, 10],
  [25, 25],
  [25, 50],
];

test.each(Object.keys(LIMITERS).flatMap((kind) => GUESSES.map(([limit, guess]) => [limit, kind, guess] as const)))(
  "a limit of %i (%s), after %i got through, is used with few 429s",
  (limit, kind, guess) => {
    const { perSecond, throttled } = saleAt(LIMITERS[kind](limit), guess);
    expect(perSecond).toBeGreaterThan(limit / 1.1);
    expect(throttled).toBeLessThan(guess > limit ? 0.06 : 0.05);
  },
);

test.each([
  [0, 4],
  [3, 15],
  [25, 15],
])("a blip that let %i through slows a sale for under %i seconds", (accepted, seconds) => {
  expect(saleAt(() => true, accepted).forgottenAfterMs).toBeLessThan(seconds * 1000);
});

test("what declined checkouts never used of a quota lapses, however steadily others come", () => {
  const state = readState();
  const capacity = { limits: { perDay: 1000 }, steps: ["price", "book"], requests: 2 } as const;
  for (let minute = 0; minute < 700; minute++) {
    const now = START + minute * 60_000;
    expect(acceptCheckout(state, capacity, "partner", now)).toBeNull();
    takeTurn(state, capacity.limits, { endpoint: "price", purpose: "start" }, now, 0);
  }
});

test("a partner whose trials all fail uses up no other partner's, and is asked back soon", () => {
  const state = readState();
  startTrip(state, "failing", "price", START);
  const trial = (partner) =>
    acceptCheckout(state, { limits: {}, steps: ["price"], requests: 1 }, partner, START + 200_000);
  expect(["noisy", "noisy", "quiet"].map(trial)).toEqual([null, { reason: "failing", waitMs: 5000 }, null]);
});

test("429s that a delay causes now and then lower nothing, but a run of them lowers even a rate that is set", () => {
  const state = readState();
  const after = (...seconds: number[]) => {
    for (const second of seconds) lower(state, "capture", 5, START + second * 1000);
    return learntRate(state, "checkout", START + 30_000);
  };
  expect([after(0, 0.2, 1, 5, 6, 10), after(20, 21, 22, 23)]).toEqual([5, 4]);
});

test("processes add up what they got through in one flood, and the limit is forgotten once 429s stop", () => {
  const state = readState();
  for (const accepted of [3, 0, 2]) learnFromFlood(state, "create_payment", accepted, START);
  learnFromFlood(state, "capture", 5, START);
  expect([START, START + 600_000].map((now) => learntRate(state, "checkout", now))).toEqual([4, undefined]);
});

test("published limits hold only at the provider's own address, and a setting replaces them", () => {
  const stripe = (secretKey: string, baseUrl?: string) => createStripe({ secretKey, baseUrl });
  const hotelbeds = (host: string) => createHotelbeds({ apiKey: "k", secret: "s", baseUrl: `https://${host}/x` });
  const set = (provider, given) => withLimits(provider, readLimits("X_", given)).limits;
  expect([
    stripe("sk_live_x").limits,
    stripe("sk_test_x").limits,
    stripe("sk_test_x", "http://127.0.0.1:1").limits,
    set(stripe("sk_live_x"), { X_RATE_LIMIT: "60" }),
    hotelbeds("api.test.hotelbeds.com").limits,
    hotelbeds("api.hotelbeds.com").limits,
    set(hotelbeds("api.test.hotelbeds.com"), { X_DAILY_QUOTA: "0" }),
  ]).toEqual([
    { perSecond: 25, accountPerSecond: 100 },
    { perSecond: 25, accountPerSecond: 25 },
    undefined,
    { perSecond: 60 },
    { perDay: 50 },
    undefined,
    {},
  ]);
  expect(() => readLimits("X_", { X_RATE_LIMIT: "fast" })).toThrow("X_RATE_LIMIT must be a whole number");
});
