import { checkInAt, isBooked, isCaptured, isHeld, liveBookings, refundable } from "../knowledge";
import { isResting } from "../states";
import { lookUp } from "./ask";
import type { Draft, Move } from "./draft";
import { lookForLostBooking } from "./restore";
import { finishCheckout, settleAuthorisation } from "./steps/payment";
import {
  AUTHENTICATE_WITHIN_MS,
  FURTHEST_CHECK_IN_MS,
  nextLookMs,
  nextWatchMs,
  WATCH_PAST_CHECK_IN_MS,
} from "./timing";

/** Picks the next step from what is known, however it came to be known. So no repair can skip a step. */
export function plan(draft: Draft): Move {
  const { order, progress } = draft;
  const { amendment } = progress;
  const refund = progress.refunds.find(({ status }) => status === "requested");
  if (amendment) {
    progress.fresh.quote = "stale";
    return draft.begin(amendment.action, {
      key: draft.keyFor(amendment.action, amendment.operation),
      subject: amendment.before.supplierReference,
      maxFee: amendment.action === "cancel" ? amendment.maxFee : undefined,
    });
  }
  const { waitingRefund } = progress;
  progress.waitingRefund = undefined;
  if (waitingRefund) return draft.begin("refund", waitingRefund);
  if (refund) return draft.begin("refund", { key: refund.id, subject: refund.id });
  if (isResting(order.state)) return rest(draft);
  if (progress.ending) return undo(draft);
  if (order.state === "payment_action_required") return awaitGuest(draft);
  if (!progress.quote) return draft.begin("price");
  if (!progress.payment) return draft.begin("create_payment");
  if (progress.settledOutside) return confirmUncharged(draft);
  if (progress.booking) return draft.begin("capture");
  if (order.state !== "payment_authorised") return draft.begin("authorise");
  return draft.begin("book");
}

/** The card must not stay held, or be charged later, for an order that was settled another way. */
function confirmUncharged(draft: Draft): Move {
  const { order, progress } = draft;
  if (isHeld(order)) return draft.begin("release");
  if (isCaptured(order)) {
    if (progress.settledOutside === "paid_elsewhere") {
      const text = "The card was charged although the guest has paid another way, so one payment is owed back.";
      draft.escalate("paid_twice", order.terms.price, text, draft.circumstances.payments.name);
    }
    progress.settledOutside = null;
    finishCheckout(draft);
    return "again";
  }
  draft.moveTo("confirmed", { facts: { settled: draft.progress.settledOutside ?? "" } });
  return "again";
}

function awaitGuest(draft: Draft): Move {
  const { order, now } = draft;
  const looking = lookUp(draft, "payment");
  if (looking) return looking;
  if (settleAuthorisation(draft)) return "again";
  const limit = order.changedAt + AUTHENTICATE_WITHIN_MS;
  if (now < limit)
    return draft.waitUntil(Math.min(limit, now + nextLookMs(now - order.changedAt, draft.circumstances.jitter)));
  const detail = "The guest did not authenticate the card in time.";
  draft.progress.ending = { code: "booking_voided", detail };
  draft.moveTo("voiding", { text: detail });
  return "again";
}

export function beginCancellation(draft: Draft, supplierReference: string, operation?: string): Move {
  const key = draft.keyFor("cancel", [encodeURIComponent(supplierReference), operation].filter(Boolean).join("-"));
  return draft.begin("cancel", { key, subject: supplierReference });
}

/** The hold goes first: only a payment that can no longer be captured makes it safe to give up the room. */
function undo(draft: Draft): Move {
  const { order, progress, now } = draft;
  if (isCaptured(order) && refundable(order).amount > 0 && !progress.resolved.includes("payment")) {
    if (!isBooked(order)) {
      return (
        lookUp(draft, "payment") ??
        draft.waitUntil(now + nextWatchMs(now - order.changedAt, draft.circumstances.jitter))
      );
    }
    progress.ending = null;
    finishCheckout(draft);
    return "again";
  }
  if (progress.payment && progress.payment.status !== "released" && !isCaptured(order)) return draft.begin("release");
  const [booking] = liveBookings(order);
  if (booking) return beginCancellation(draft, booking.supplierReference);
  lookForLostBooking(draft);
  const declined = progress.ending?.code === "payment_declined";
  draft.moveTo(declined ? "payment_failed" : "voided", { text: declined ? progress.ending?.detail : undefined });
  return "again";
}

/** An order at rest is looked at again only while something about it could still change unannounced. */
function rest(draft: Draft): Move {
  const { order, progress, now, circumstances } = draft;
  const watchEnd = (checkInAt(order) ?? order.createdAt + FURTHEST_CHECK_IN_MS) + WATCH_PAST_CHECK_IN_MS;
  const bookingSince = now < watchEnd && circumstances.supplier.canFind ? progress.watchedSince : null;
  const paymentSince = progress.refunds.find(({ status }) => status === "pending")?.at ?? null;
  const looking =
    (bookingSince === null ? null : lookUp(draft, "booking")) ??
    (paymentSince === null ? null : lookUp(draft, "payment"));
  if (looking) return looking;
  const waits = [bookingSince, paymentSince, progress.hints.payment, progress.hints.booking]
    .filter((since) => typeof since === "number")
    .map((since) => nextWatchMs(now - since, circumstances.jitter));
  return draft.waitUntil(waits.length > 0 ? now + Math.min(...waits) : null);
}
