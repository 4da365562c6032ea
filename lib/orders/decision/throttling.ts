import type { Answer } from "../calls";
import type { PendingCall } from "../order";
import type { Draft } from "./draft";
import { backoffMs, STAYS_FRESH_MS, THROTTLED_FOR_MS } from "./timing";

/**
 * A call that was throttled, or whose turn has not come, did nothing and is no failed attempt. The order waits with no
 * call pending, and its next intent gets a send-by time of its own. So no wait is ever part of an unknown outcome.
 */

/** False for any other answer, and once throttling has lasted so long that it is an outage like any other. */
export function waitOutThrottling(draft: Draft, pendingCall: PendingCall, answer: Answer<unknown>): boolean {
  const { progress, now, context } = draft;
  const { throttled: before, command } = progress;
  if (answer.outcome !== "unsent" || !answer.throttled) {
    if (before?.step === pendingCall.step) progress.throttled = undefined;
    return false;
  }
  const { throttled: by, retryAfterMs = 0 } = answer;
  const { step, since } = before ?? { step: pendingCall.step, since: pendingCall.at };
  const task = progress.task?.step === pendingCall.step ? progress.task : null;
  if (now + (by === "provider" ? retryAfterMs : 0) >= since + THROTTLED_FOR_MS) {
    if (task && now >= since + THROTTLED_FOR_MS) task.stuck = true;
    return false;
  }
  // A person is waiting for this check, and is better told that it could not be made.
  if (by === "provider" && command && !command.acting) return false;

  const times = (before?.times ?? 0) + (by === "provider" ? 1 : 0);
  const waitMs =
    by === "us" ? Math.min(retryAfterMs, STAYS_FRESH_MS) : Math.max(retryAfterMs, backoffMs(times, context.jitter));
  const dueAt = now + waitMs;
  if (task && by === "provider") task.notBefore = dueAt;
  progress.pendingCall = null;
  progress.throttled = { step, since, by, times };
  draft.ended = { pendingCall, answer, endedAt: now, late: false };
  draft.waitUntil(dueAt);
  return true;
}

/** Whether the order may go on with what it knew when it began to wait. A watched one keeps its own list of what to ask. */
export function isStillFresh({ order, progress: { throttled }, now }: Draft): boolean {
  return throttled !== undefined && !order.watch && now < throttled.since + STAYS_FRESH_MS;
}
