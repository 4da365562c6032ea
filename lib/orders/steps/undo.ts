import { owedToGuest } from "../balance";
import type { Entry } from "../change";
import { finishCheckout } from "../checkout";
import type { Draft, Move } from "../decision/draft";
import { lookUp } from "../decision/look-ups";
import { lookForLostBooking, lookForLostCharge } from "../decision/restore";
import { awaitResult } from "../decision/results";
import { nextWatchMs } from "../decision/timing";
import { isBooked, isBookingGone, liveBookings } from "../knowledge";
import { awaitedOperation } from "../operations";
import type { Ending } from "../order";
import { giveUpTask, mayHoldMoney } from "../payments/card";
import type { Actor } from "../roles";
import { beginCancellation } from "./cancel";

/** Takes back a checkout that has failed or was voided. */

/** The hold goes first: only a payment that can no longer be captured makes it safe to give up the room. */
export function undoCheckout(draft: Draft): Move {
  const { order, progress, now } = draft;
  if (owedToGuest(order).amount > 0) {
    if (!isBooked(order)) {
      return (
        lookUp(draft, "payment") ?? draft.waitUntil(now + nextWatchMs(now - order.changedAt, draft.context.jitter))
      );
    }
    progress.ending = null;
    finishCheckout(draft);
    return "again";
  }
  if (mayHoldMoney(draft, order)) return draft.begin("release");
  const [booking] = liveBookings(order);
  // A release is accepted even after a capture, so only its result shows that the guest has not paid for the room.
  const awaited = booking && progress.captureSent && awaitedOperation(order);
  if (awaited) return awaitResult(draft, awaited.at);
  if (booking) return beginCancellation(draft, booking.supplierReference);
  lookForLostBooking(draft);
  lookForLostCharge(draft);
  const declined = progress.ending?.code === "payment_declined";
  const undone = progress.ending?.cancels ? "cancelled" : "voided";
  draft.moveTo(declined ? "payment_failed" : undone, { text: declined ? progress.ending?.detail : undefined });
  return "again";
}

/** `ending` says why. The step under way is dropped, and a booking that it may have made is looked for until check-in. */
export function beginVoiding(
  draft: Draft,
  ending: Ending,
  by: Pick<Entry, "text" | "keyId"> & { actor?: Actor },
): void {
  const { order, progress } = draft;
  const isUnknown = progress.task?.step === "book" && progress.task.unknownOutcome;
  if (isUnknown || (order.state === "supplier_pending" && isBookingGone(order))) progress.watchedSince = draft.now;
  giveUpTask(draft);
  Object.assign(progress, { ending, voidStopped: undefined, waitingCapture: undefined });
  draft.moveTo("voiding", by);
}
