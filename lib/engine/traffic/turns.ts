import type { Limits } from "../../connectors/contract";
import type { Step } from "../../orders/calls";
import { SECOND_MS } from "../../orders/durations";
import { CHECKOUT_STEPS, groupOf, type Purpose } from "./endpoints";
import { learntRate } from "./learning";
import { type QuotaUse, quotaWaitMs, spendQuota } from "./quota";
import type { TrafficState } from "./state";

/** Gives out turns, evenly spaced, so that they fit however a provider counts its second. */

/** Requests do not arrive exactly as they are spaced, so a second's worth is spread over a little more. */
const SPREAD_OVER_MS = 1040;

/** How far ahead each may take a turn. That is what puts finishing first across processes. */
const AHEAD_MS: Readonly<Record<Purpose, number>> = { finish: 400, hold: 325, start: 250, quote: 250, list: 0 };

/** The load is an average over about this long. */
const LOAD_OVER_MS = 10 * SECOND_MS;

const ACCOUNT = "account";

export interface Wish {
  endpoint: Step;
  purpose: Purpose;
  /** A further request of a call that has begun. No quota refuses it. */
  continues?: true;
  /** It sends no request, so it uses no quota. It still waits, or cards would be held faster than rooms can be booked. */
  isLocal?: boolean;
}

export type Turn = { at: number } | { askAgainAt: number } | { quotaWaitMs: number };

/** Requests a second to that endpoint. Infinite while no limit is known. */
export function rateOf(state: TrafficState, limits: Limits, endpoint: Step, now: number): number {
  return Math.min(limits.perSecond ?? Infinity, learntRate(state, groupOf(endpoint), now) ?? Infinity);
}

export function spacingMs(perSecond: number): number {
  return SPREAD_OVER_MS / perSecond;
}

function loadOf({ schedules }: TrafficState, name: string, now: number): number {
  const { load = 0, loadAt = now } = schedules[name] ?? {};
  return load * Math.exp(Math.min(0, loadAt - now) / LOAD_OVER_MS);
}

function quotaUseOf({ endpoint, purpose }: Wish): QuotaUse {
  if (purpose === "list") return "list";
  if (purpose === "quote") return endpoint === "price" ? "start" : "look_up";
  return endpoint === "find" || endpoint === "find_payment" ? "look_up" : "change";
}

function move(state: TrafficState, name: string, nextAt: number, now: number): void {
  state.schedules[name] = { nextAt, load: loadOf(state, name, now) + SECOND_MS / LOAD_OVER_MS, loadAt: now };
}

/** `jitter`, from 0 to 1, keeps one process from always asking first. */
export function takeTurn(state: TrafficState, limits: Limits, wish: Wish, now: number, jitter: number): Turn {
  const { endpoint, purpose, continues } = wish;
  const { perDay, accountPerSecond } = wish.isLocal ? ({} as Limits) : limits;
  const waitMs = perDay && !continues ? quotaWaitMs(state, perDay, quotaUseOf(wish), 1, now) : 0;
  if (waitMs > 0) return { quotaWaitMs: waitMs };

  const nextAt = (name: string): number => Math.max(now, state.schedules[name]?.nextAt ?? 0);
  const at = Math.max(nextAt(endpoint), nextAt(ACCOUNT));
  const aheadMs = AHEAD_MS[purpose];
  if (at > now + aheadMs) return { askAgainAt: at - aheadMs * (0.5 + jitter / 2) };

  // A list takes half at most, since a checkout elsewhere may share the account.
  const turns = purpose === "list" ? 2 : 1;
  move(state, endpoint, at + turns * spacingMs(rateOf(state, limits, endpoint, now)), now);
  if (accountPerSecond) move(state, ACCOUNT, nextAt(ACCOUNT) + turns * spacingMs(accountPerSecond), now);
  if (perDay) spendQuota(state, purpose !== "quote" && CHECKOUT_STEPS.includes(endpoint), now);
  return { at };
}

/** The provider has just had more than its second's worth. */
export function holdBack(state: TrafficState, endpoint: Step, until: number): void {
  const { nextAt = 0, load = 0, loadAt = until } = state.schedules[endpoint] ?? {};
  state.schedules[endpoint] = { nextAt: Math.max(nextAt, until), load, loadAt };
}

/** The part of the tightest limit that is not in use, from 0 to 1. Null while no limit is known. */
export function headroomOf(state: TrafficState, limits: Limits, endpoints: Step[], now: number): number | null {
  const rates = endpoints.map((endpoint): [string, number] => [endpoint, rateOf(state, limits, endpoint, now)]);
  const shares = [...rates, [ACCOUNT, limits.accountPerSecond ?? Infinity] as const]
    .filter(([, rate]) => rate < Infinity)
    .map(([name, rate]) => (loadOf(state, name, now) * spacingMs(rate)) / SECOND_MS);
  return shares.length > 0 ? Math.max(0, 1 - Math.max(...shares)) : null;
}
