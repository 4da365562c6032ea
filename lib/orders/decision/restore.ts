import type { Answer, Payment } from "../calls";
import { followsRestore, hasFlag, liveBookings, trustworthyFrom } from "../knowledge";
import type { Task } from "../order";
import { isResting } from "../states";
import type { Draft } from "./draft";
import { RETRIES_AFTER_RESTORE_MS, SEND_WITHIN_MS } from "./timing";

/** A database restore can lose a whole order or its latest steps, while the providers keep what those calls did. */

/** A first attempt that is replayed, or a new payment that is already confirmed, shows that the key was used before. */
export function noteReusedKey({ seen, progress, context, now }: Draft, task: Task, answer: Answer<unknown>): void {
  // It matters only to whether a booking may have been lost.
  if (seen.booking && progress.further) return;
  const created = task.step === "create_payment" && answer.outcome === "succeeded" ? (answer.value as Payment) : null;
  const isFirstAttempt = !task.unknownOutcome || task.unknownOutcome.inherited;
  // A stored fault in our own account shows only that the key did nothing.
  const isReplay = answer.evidence?.replayed && answer.outcome !== "unsent";
  if ((isReplay && isFirstAttempt) || (created && created.status !== "new")) progress.keyUsedBefore = true;
  // A provider that makes the payment as it authorises shows no replay, but one that keeps its keys for long makes no second.
  const { canCreate, replayMs } = context.payments;
  const mayBeSecond = !canCreate && task.step === "authorise" && (replayMs ?? 0) < RETRIES_AFTER_RESTORE_MS;
  if ((created || mayBeSecond) && !progress.keyUsedBefore && followsRestore(context)) progress.newPaymentAt = now;
}

/** Where the authorisation makes the payment, so does a look-up that finds one before any was asked for. */
export function noteFoundPayment({ seen, progress, context }: Draft, { status }: Payment): void {
  const { task, further } = progress;
  const isUnsent = task?.step === "authorise" && task.request === null && !task.unknownOutcome && !task.refusal;
  if (isUnsent && status !== "new" && !context.payments.canCreate && !seen.booking && !further)
    progress.keyUsedBefore = true;
}

/** An order can be made on the restored database a moment before the heartbeat notices. */
const NOTICED_WITHIN_MS = 5000;

/** A provider knows the key or the reference of an order that was made after the restore, so this is its second life. */
export function noteRecreated(draft: Draft): void {
  const { order, progress, context, now } = draft;
  if (progress.recreated || order.watch || isResting(order.state)) return;
  const isKnown = progress.keyUsedBefore || (progress.lastBookBy === null && liveBookings(order).length > 0);
  // An order that outlived the restore meets its own lost calls, and keeps its id.
  if (!isKnown || order.createdAt < (context.restoredAt || now) - NOTICED_WITHIN_MS) return;
  progress.recreated = true;
  draft.notice("A provider already knew this checkout, so the database has lost an earlier order under the same key.");
}

function predatesRestore({ order, context }: Draft): boolean {
  return order.createdAt < (context.restoredAt ?? 0);
}

/** The deadline of the last booking attempt that a restore may have lost. Null if there is none to wait for. */
function lostDeadline(draft: Draft): number | null {
  const { order, progress, now, context } = draft;
  const restoredAt = context.restoredAt ?? 0;
  const attemptMs = SEND_WITHIN_MS + context.supplier.timeoutMs;
  if (predatesRestore(draft)) return restoredAt + attemptMs;
  if (progress.keyUsedBefore) return order.createdAt + attemptMs;
  // Unless a payment is created first, no replay reveals a retry of a lost order, so every order waits out the supplier's window.
  const isWindowOpen = now <= (trustworthyFrom(restoredAt + attemptMs, context) ?? 0);
  return (!order.terms.card || !context.payments.canCreate) && isWindowOpen ? restoredAt + attemptMs : null;
}

/** Treats a booking attempt that a restore may have lost as one whose outcome is unknown. */
export function assumeLostAttempt(draft: Draft): void {
  const { progress, now } = draft;
  const { task, lastBookBy } = progress;
  const deadline = task?.step === "book" ? lostDeadline(draft) : null;
  if (!task || deadline === null || Math.max(lastBookBy ?? 0, task.unknownOutcome?.deadline ?? 0) >= deadline) return;
  task.unknownOutcome = {
    ...(task.unknownOutcome ?? { since: now, quietAt: now, resends: 0, inherited: true }),
    deadline,
  };
  coverLostAttempt(draft);
  // A person allowed another attempt without knowing of that one.
  task.permitted = undefined;
}

/** Makes look-ups read as far as any booking attempt that a restore may have lost. */
export function coverLostAttempt(draft: Draft): void {
  const { progress } = draft;
  progress.lastBookBy &&= Math.max(progress.lastBookBy, lostDeadline(draft) ?? 0);
}

/** Whether a booking that has turned up was made under another payment, so that capturing could charge twice. */
export function isPaidBefore({ progress, context }: Draft, task: Task): boolean {
  const isNewPayment = (progress.newPaymentAt ?? 0) > (context.restoredAt ?? 0);
  // The finding is kept, since the restore that explains it is forgotten in time, or followed by another.
  if (isNewPayment && (progress.lastBookBy === null || progress.keyUsedBefore)) task.paidBefore = true;
  return task.paidBefore === true;
}

/** For a checkout that fails. An attempt that a restore lost may have booked the room, even the last one. */
export function lookForLostBooking(draft: Draft, couldHaveBooked = lostDeadline(draft) !== null): void {
  const { order, progress, now, context } = draft;
  if (context.supplier.canFind) {
    if (followsRestore(context)) progress.hints.booking = now;
    if (couldHaveBooked) progress.watchedSince ??= now;
  } else if (couldHaveBooked && !progress.ending?.override && !hasFlag(order, "booking_lost")) {
    const text = "The database was restored, and may have lost a booking for this order. Ask the supplier.";
    draft.raise("booking_lost", order.terms.price, text);
  }
}

/**
 * For the same. A replay of the authorisation can ask for 3-D Secure again, though the guest passed it and was charged.
 * `isNamed`: a release by our reference has found a payment, and failed.
 */
export function lookForLostCharge(draft: Draft, isNamed = false): void {
  const { order, seen, context } = draft;
  if (!followsRestore(context) || !seen.operations || !seen.payment || hasFlag(order, "payment_differs")) return;
  // Once the authorisation's result is known, a release that fails opens a case by itself.
  const isKnown = seen.payment.status === "declined" || seen.operations.some(({ step }) => step === "authorise");
  if (isKnown || (!isNamed && lostDeadline(draft) === null)) return;
  const text = "The database was restored, and may have lost a charge for this order. Ask the payment provider.";
  draft.raise("payment_differs", order.terms.price, text, context.payments.name);
  lookForLostBooking(draft, true);
}
