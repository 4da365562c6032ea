import type { Progress } from "../order";
import { paymentsOf } from "../payments/payments";
import type { Draft } from "./draft";
import { ASK_ON_FOR_MS, LOOK_UP_OVERDUE_MS, nextWatchMs, sparingMs } from "./timing";

/** A hint is a look-up that is owed. One that keeps failing is a case, and is asked for on after a person has closed that. */

const TOPICS = ["payment", "booking"] as const;
type OwedTopic = (typeof TOPICS)[number];

/** No look-up that has already started can answer it, even if another process's clock has dated that one later. */
export function noteHint({ order, progress, now }: Draft, topic: OwedTopic): void {
  const { pendingCall } = progress;
  const isAsking = pendingCall?.step === (topic === "payment" ? "find_payment" : "find");
  progress.hints[topic] = isAsking ? Math.max(now, pendingCall.at + 1) : now;
  if (topic === "payment" && progress.further) for (const { seen } of paymentsOf(order)) seen.askedAt = undefined;
  // Whoever closed the case about this look-up did not know of this news.
  progress.excused &&= { ...progress.excused, [topic]: undefined };
}

/** The first look-up that is owed, and that no person has answered for. */
export function unexcusedTopic({ hints, excused }: Progress): OwedTopic | undefined {
  return TOPICS.find((topic) => hints[topic] !== undefined && excused?.[topic] === undefined);
}

export function noteOwedLookUps({ progress, now }: Draft): void {
  const { hints, excused } = progress;
  if (excused) {
    const left = TOPICS.filter((topic) => excused[topic] !== undefined && hints[topic] !== undefined);
    progress.excused = left.length > 0 ? Object.fromEntries(left.map((topic) => [topic, excused[topic]])) : undefined;
  }
  progress.askingSince = unexcusedTopic(progress) ? (progress.askingSince ?? now) : undefined;
}

/** A person can say how a booking stands, but not what an event told of a payment. Scans read a watched order's again. */
export function excuseLookUps({ order, progress, now }: Draft): void {
  const { payment, booking } = progress.hints;
  progress.excused = { payment: payment && (progress.excused?.payment ?? now), booking: booking && now };
  progress.hints = payment === undefined || order.watch ? {} : { payment };
  // The watch for a late booking would owe this look-up again, and each time as a new case.
  if (booking !== undefined && progress.watchedSince !== null) progress.hints.booking = booking;
}

/** Gives up the excused look-ups that can no longer be of use. */
export function dropExcused({ progress: { hints, excused }, now }: Draft, mayAskSupplier: boolean): void {
  if (excused?.booking !== undefined && !mayAskSupplier) delete hints.booking;
  if (now >= (excused?.payment ?? Infinity) + ASK_ON_FOR_MS) delete hints.payment;
}

/** When to try again, and when the failure becomes a case. */
export function askAgainTimes({ progress, now, context }: Draft): number[] {
  const { hints, askingSince = now, excused } = progress;
  const times = TOPICS.filter((topic) => hints[topic] !== undefined).flatMap((topic) => {
    const excusedAt = excused?.[topic];
    const waitedMs = excusedAt === undefined ? now - askingSince : now - excusedAt + LOOK_UP_OVERDUE_MS;
    const usualMs = nextWatchMs(waitedMs, context.jitter);
    const isSparing = hints.booking !== undefined;
    const nextAt = now + (isSparing ? sparingMs(usualMs, waitedMs, context.supplier) : usualMs);
    return excusedAt === undefined ? [nextAt, askingSince + LOOK_UP_OVERDUE_MS] : [nextAt];
  });
  return times.filter((time) => time > now);
}
