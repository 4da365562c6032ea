import type { Answer } from "../calls";
import { MINUTE_MS, SECOND_MS } from "../durations";
import type { Order, PendingCall } from "../order";
import type { Draft } from "./draft";
import { FOLLOW_EVERY_MS } from "./timing";

/**
 * An order that kills whatever makes its call would kill one process after another. The orders beside it would look as
 * guilty if all were taken up together each time. So after each interruption an order waits a random part of the next
 * of these times. That separates them: the innocent get their answers, and the guilty one is interrupted again.
 */
const SPREADS_MS = [0, 10 * SECOND_MS, MINUTE_MS];

export const MOST_INTERRUPTIONS = SPREADS_MS.length + 1;

/** Nothing is sent for it until a person acts. */
export function isHalted({ progress }: Order): boolean {
  return (progress.interruptions?.count ?? 0) >= MOST_INTERRUPTIONS;
}

/** The process that was making the call has stopped, or the module has. */
export function noteInterruption(draft: Draft, { step }: PendingCall): void {
  const { progress, now, context } = draft;
  const count = (progress.interruptions?.count ?? 0) + 1;
  const notBefore = now + Math.round((SPREADS_MS[count - 1] ?? 0) * context.jitter);
  progress.interruptions = { count, step, notBefore };
  progress.throttled = undefined;
  if (count < MOST_INTERRUPTIONS) return;
  // A person's permission to send again rested on checks that will be old by the next action.
  if (progress.task) progress.task.permitted = undefined;
  if (!progress.command) return;
  // Left running, it would keep every other action out.
  const message = "It was not finished, because the process or module that was working on it stopped.";
  progress.command.acting = true;
  progress.command.result ??= { ok: false, code: "failed", message };
}

/** Only an answer to the same step clears the order, since a look-up can work where the booking kills. */
export function noteAnswer(draft: Draft, call: PendingCall, answer: Answer<unknown>): void {
  if (answer.outcome === "unknown" && answer.interrupted) noteInterruption(draft, call);
  else if (answer.outcome !== "unsent" && draft.progress.interruptions?.step === call.step)
    draft.progress.interruptions = undefined;
}

/** A person's action gets one try. */
export function allowOneMoreTry({ progress }: Draft): void {
  const { interruptions } = progress;
  if (!interruptions) return;
  const count = Math.min(interruptions.count, MOST_INTERRUPTIONS - 1);
  progress.interruptions = { ...interruptions, count, notBefore: 0 };
}

export function isWaitingItsTurn({ progress, now }: Draft): boolean {
  return now < (progress.interruptions?.notBefore ?? 0);
}

/** True if the order must not move yet, in which case it waits. */
export function holdBack(draft: Draft): boolean {
  const { order, progress, now } = draft;
  // A halted order wakes only to bring its cases up to date.
  if (isHalted(order)) draft.waitUntil(now + FOLLOW_EVERY_MS);
  else if (progress.interruptions && isWaitingItsTurn(draft)) draft.waitUntil(progress.interruptions.notBefore);
  else return false;
  return true;
}
