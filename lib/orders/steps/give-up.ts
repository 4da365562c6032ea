import { bookingView, endingReply } from "../booking-view";
import { isAbsentNow } from "../checkout";
import type { Draft, Move } from "../decision/draft";
import { lookUp } from "../decision/look-ups";
import { feeToVoid, isBooked, isGivenUp, liveBookings, unknownBookingOutcome } from "../knowledge";
import type { Ending, GivingUp } from "../order";
import { isResting } from "../states";
import { providerLabel } from "../wording";
import { feeObjection, quoteFees } from "./cancel";
import { beginVoiding } from "./undo";

/**
 * A checkout that its partner has cancelled, or whose `expiresAt` has passed. What cannot have been booked is voided, and
 * a booking that may exist is waited for, with the card still held. After an expiry, a room that turns up is then sold as
 * usual. After a cancellation it is cancelled: at once if that is free, and otherwise once the guest can bear their share.
 */

const EXPIRY: GivingUp = { action: "cancel", actor: { type: "system" }, keyId: "", operation: "expiry" };

export function continueGivingUp(draft: Draft): Move | null {
  const { order, seen, progress, now } = draft;
  if (progress.ending || progress.amendment || isResting(order.state) || !isGivenUp(order, now)) return null;
  if (unknownBookingOutcome(order) && !isAbsentNow(draft)) return null;
  if (!seen.booking && seen.others.length === 0) return giveUp(draft);
  const isOnRequest = order.state === "supplier_pending" && seen.booking?.status === "pending";
  if (isOnRequest) progress.givingUp ??= { ...EXPIRY };
  else if (progress.givingUp?.actor.type === "system") progress.givingUp = undefined;
  return progress.givingUp ? giveUpRoom(draft, progress.givingUp) : null;
}

function giveUpRoom(draft: Draft, request: GivingUp): Move | null {
  const { order, now, context } = draft;
  const bookings = liveBookings(order);
  if (bookings.length > 0 && !context.supplier.canCancel) {
    const detail = `The room is booked, and ${providerLabel(context.supplier.name)} takes no cancellations from Onceover.`;
    return refuse(draft, request, { code: "not_possible", detail });
  }
  const asking = lookUp(draft, "booking") ?? quoteFees(draft, request);
  if (asking) return asking;
  const quotes = bookings.map(({ supplierReference }) => request.quotes?.[supplierReference]);
  const { fee, isQuoted } = feeToVoid(order, quotes, now);
  if (fee.amount === 0) return giveUp(draft);
  const objection = request.maxFee && feeObjection(fee, isQuoted, request.maxFee);
  return objection ? refuse(draft, request, objection) : null;
}

function giveUp(draft: Draft): Move {
  const { order, progress } = draft;
  const { actor, keyId } = progress.givingUp ?? EXPIRY;
  const isExpiry = actor.type === "system";
  const detail = isExpiry ? "The checkout expired before the room was booked." : "The partner cancelled the checkout.";
  const cancels = isBooked(order) || undefined;
  beginVoiding(draft, { code: "booking_voided", detail, cancels }, { actor, keyId: keyId || undefined, text: detail });
  return "again";
}

/** The checkout goes on. */
function refuse(draft: Draft, { actor, keyId }: GivingUp, ending: Ending): null {
  if (actor.type === "system") return null;
  draft.progress.givingUp = undefined;
  draft.record({ kind: "refusal", actor, keyId, facts: { action: "cancel", code: ending.code }, text: ending.detail });
  draft.replies.push(endingReply(keyId, draft.order, ending));
  return null;
}

/** Once the checkout has ended. Gives the request back if there is a confirmed booking to cancel as usual. */
export function finishGivingUp({ order, progress, replies }: Draft): GivingUp | null {
  const { givingUp } = progress;
  if (!givingUp || !isResting(order.state)) return null;
  progress.givingUp = undefined;
  if (givingUp.actor.type === "system") return null;
  if (order.state === "confirmed") return { ...givingUp, quotes: undefined };
  replies.push({ keyId: givingUp.keyId, status: 200, body: JSON.stringify(bookingView(order)) });
  return null;
}
