import { expect, test } from "vitest";
import { createHotelbeds } from "../../../lib/connectors/hotelbeds/index";
import { readLimits, withLimits } from "../../../lib/connectors/limits";
import { createStripe } from "../../../lib/connectors/stripe/index";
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

/** Keeps a queue at a provider that takes `limit` in any second, starting from a first guess. */
function minuteAt(limit: number, guess: number) {
  const state = readState();
  learnFromFlood(state, "checkout", guess, START);
  const accepted: number[] = [];
  let throttled = 0;
  for (let now = START; now < START + 60_000; now += 5) {
    if (now % 1000 === 0) tryFaster(state, "checkout", now);
    const turn = takeTurn(state, {}, { endpoint: "create_payment", purpose: "start" }, now, 0);
    if (!("at" in turn)) continue;
    if ((accepted.at(-limit) ?? 0) <= turn.at - 1000) accepted.push(turn.at);
    else if (++throttled) lower(state, "create_payment", undefined, turn.at);
  }
  return { used: accepted.length / (60 * limit), throttled: throttled / accepted.length };
}

test.each([
  [5, 5, 0.05],
  [5, 3, 0.05],
  [25, 18, 0.05],
  // A provider that allows a burst makes the first guess too high, which costs more 429s in the first minute.
  [5, 10, 0.1],
  [25, 50, 0.1],
])("a limit of %i a second, first taken for %i, is used with few 429s", (limit, guess, mostThrottled) => {
  const { used, throttled } = minuteAt(limit, guess);
  expect(used).toBeGreaterThan(1 / 1.1);
  expect(throttled).toBeLessThan(mostThrottled);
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
  for (const accepted of [3, 0, 2]) learnFromFlood(state, "checkout", accepted, START);
  expect([START, START + 600_000].map((now) => learntRate(state, "checkout", now))).toEqual([5, undefined]);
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
