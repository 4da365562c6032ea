import { requestOverdueAt } from "../decision/cases";
import type { Draft, Move } from "../decision/draft";
import { lookUp } from "../decision/look-ups";
import { nextRequestLookMs, sparingMs } from "../decision/timing";
import { required } from "../knowledge";

/** A booking on request: the supplier has taken it, and the hotel has yet to say yes. The card stays held meanwhile. */

export function awaitSupplier(draft: Draft): Move {
  const { order, seen, progress, now, context } = draft;
  const looking = lookUp(draft, "booking");
  if (looking) return looking;
  const booking = required(seen.booking, "booking");
  if (booking.status === "pending") {
    const overdueAt = requestOverdueAt(order);
    const waitedMs = now - order.changedAt;
    const lookAt = now + sparingMs(nextRequestLookMs(waitedMs, context.jitter), waitedMs, context.supplier);
    return draft.waitUntil(overdueAt > now ? Math.min(overdueAt, lookAt) : lookAt);
  }
  if (booking.status === "confirmed") {
    seen.booking = { ...booking, onRequest: undefined };
    draft.moveTo("supplier_booked", { facts: { supplierReference: booking.supplierReference } });
  } else {
    // What was never confirmed has no fee, unless the supplier names one.
    if (booking.feeUnknown) seen.booking = { ...booking, cost: { ...booking.cost, amount: 0 }, feeUnknown: undefined };
    progress.ending = { code: "supplier_refused", detail: "The supplier turned the request down." };
    draft.moveTo("supplier_failed", { text: progress.ending.detail });
  }
  return "again";
}
