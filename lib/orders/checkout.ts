import { captured, inPriceCurrency } from "./balance";
import type { RequestOf } from "./calls";
import { agreeToBooking, recordLoss } from "./decision/agreed";
import { type Draft, type Move, recordFailedAttempt, ruleOut } from "./decision/draft";
import { lookUp, recheck, requote } from "./decision/look-ups";
import { coverLostAttempt, isPaidBefore, lookForLostBooking } from "./decision/restore";
import { awaitResult } from "./decision/results";
import { adoptBooking, soleMatch } from "./decision/seen";
import { FAILED_ATTEMPTS_BEFORE_CASE, PRICE_GIVE_UP_MS, SEND_WITHIN_MS } from "./decision/timing";
import { bookingDifferences, changesIn, isLeftUnpaid } from "./differences";
import {
  extraBookings,
  followsRestore,
  isCaptured,
  isGivenUp,
  isHeld,
  isProvenAbsent,
  isTooLateToBook,
  isUnlisted,
  required,
  trustworthyFrom,
} from "./knowledge";
import { formatMoney, isWithin, sameMoney } from "./money";
import { awaitedOperation } from "./operations";
import type { Ending, Order, Task } from "./order";
import { AUTHORISING, CAPTURING, declineOf, NOT_AUTHENTICATED, waitForGuest } from "./payments/card";
import { firstPayment, isReplaced, upFrontOf } from "./payments/payments";
import { paymentInDoubt } from "./payments/schedule";
import { isResting } from "./states";
import type { Readiness, StepDefinition } from "./steps/index";
import { awaitSupplier } from "./steps/on-request";

/**
 * The checkout: price, authorise, book, capture. The next step is picked from what is known, however it came to be
 * known, so no repair can skip one. `decision/protocol.ts` sends each step's call and deals with unknown outcomes.
 */
export function continueCheckout(draft: Draft): Move {
  const { order } = draft;
  const { state, terms, agreed, seen, progress } = order;
  if (!agreed.booking) return draft.begin("price");

  if (!terms.atHotel) {
    if (!seen.payment && draft.context.payments.canCreate) return draft.begin("create_payment");
    const awaited = awaitedOperation(order);
    if (awaited?.step === "authorise") return awaitResult(draft, awaited.at);
    if (state === "payment_action_required") return awaitGuest(draft);
    if (!seen.booking && state !== "payment_authorised") return draft.begin("authorise");
  }

  if (!seen.booking) return draft.begin("book");
  if (state === "supplier_pending") return awaitSupplier(draft);

  const { waitingCapture } = progress;
  if (waitingCapture) progress.waitingCapture = undefined;
  if (!terms.atHotel && !agreed.settledOutside && !isReplaced(order)) return draft.begin("capture", waitingCapture);
  return confirmUncaptured(draft);
}

// 1. Price. Nothing is held yet, so a failure here has nothing to undo.

export const priceStep: StepDefinition<"price"> = {
  changes: false,
  topic: null,
  request: ({ terms }) => ({
    rooms: terms.rooms,
    maxCost: terms.costLimit,
    price: terms.card ? terms.price : undefined,
    payAtHotel: terms.atHotel,
  }),
  settle(draft, task): boolean {
    if (task.refusal) return false;
    if (draft.agreed.booking) {
      draft.moveTo("priced");
      return true;
    }
    const hasTried = task.failedAttempts >= FAILED_ATTEMPTS_BEFORE_CASE && !task.lastFailure?.accountFault;
    if (!hasTried || draft.now < task.startedAt + PRICE_GIVE_UP_MS) return false;
    return failPricing(draft, { code: "rate_unavailable", detail: "The supplier could not be reached for a price." });
  },
  refuse: failPricing,
};

function failPricing(draft: Draft, refusal: Ending): true {
  const isAboutCost = refusal.code === "price_changed" || refusal.code === "currency_mismatch";
  draft.progress.ending = isAboutCost ? refusal : { ...refusal, code: "rate_unavailable" };
  lookForLostBooking(draft);
  draft.moveTo("price_failed", { text: refusal.detail });
  return true;
}

// 2. Authorise. `payments/card.ts` has what this payment shares with further ones, such as creating it first.

export const authoriseStep: StepDefinition<"authorise"> = {
  ...AUTHORISING,
  settle(draft): boolean {
    const { payment } = draft.seen;
    if (!payment) return false;
    if (awaitedOperation(draft.order)?.step === "authorise" || settleAuthorisation(draft)) return true;
    if (payment.status === "action_required") draft.moveTo("payment_action_required");
    return payment.status === "action_required";
  },
  prepare: (draft, task) => (isTooLateToBook(draft.order, draft.now) ? "blocked" : AUTHORISING.prepare(draft, task)),
};

/** Acts on a payment that has been confirmed. False while its outcome is still open. */
function settleAuthorisation(draft: Draft): boolean {
  const { order, progress } = draft;
  const refusal = declineOf(firstPayment(order));
  if (refusal) progress.ending = refusal;
  else if (isHeld(order) || isCaptured(order)) draft.moveTo("payment_authorised");
  else return false;
  return true;
}

function awaitGuest(draft: Draft): Move {
  const move = lookUp(draft, "payment") ?? (settleAuthorisation(draft) ? "again" : null);
  const waiting = move ?? waitForGuest(draft, draft.order.changedAt);
  if (waiting) return waiting;
  draft.progress.ending = { code: "booking_voided", detail: NOT_AUTHENTICATED };
  draft.moveTo("voiding", { text: NOT_AUTHENTICATED });
  return "again";
}

// 3. Book. Most suppliers do not deduplicate, so a booking is sent again only once a look-up proves it absent.

/** In the answer to a booking. One that is not confirmed yet is on request. */
const MAY_DIFFER: readonly string[] = ["cost", "status"];

/** A rate that moves this often will not be caught. */
const MAX_REPRICINGS = 3;

export const bookStep: StepDefinition<"book"> = {
  changes: true,
  topic: "booking",
  request(order): RequestOf<"book"> {
    const { cost, stay, roomCounts, payAtHotel } = required(order.agreed.booking, "quote");
    const { guest, remark } = order.terms;
    return { reference: order.reference, guest, rooms: quotedRooms(order), roomCounts, remark, cost, stay, payAtHotel };
  },
  settle(draft, task): boolean {
    const { order, seen, agreed } = draft;
    // The supplier's own answer is surely our booking, so its cost need only be within the order's limit.
    const answered = task.succeeded ? seen.others.at(-1) : undefined;
    const acceptable =
      answered !== undefined &&
      answered.status !== "cancelled" &&
      extraBookings(order).length === 1 &&
      changesIn(order, required(agreed.booking, "quote"), answered).every(({ field }) => MAY_DIFFER.includes(field)) &&
      isWithin(answered.cost, order.terms.costLimit);
    const booking = acceptable ? answered : soleMatch(draft);
    if (booking && !isPaidBefore(draft, task)) {
      const isOnRequest = booking.status === "pending";
      adoptBooking(draft, isOnRequest ? { ...booking, onRequest: true } : booking);
      agreeToBooking(draft, booking);
      coverLostAttempt(draft);
      if (!acceptable) markUnverifiedIfUnlisted(draft);
      const facts = { supplierReference: booking.supplierReference };
      draft.moveTo(isOnRequest ? "supplier_pending" : "supplier_booked", { facts });
      return true;
    }
    if (task.unknownOutcome?.resends && !task.permitted && isAbsentNow(draft)) {
      task.refusal ??= { code: "booking_voided", detail: "Two attempts to book left no booking at the supplier." };
    }
    return false;
  },
  refuse(draft, refusal, task): boolean {
    if (draft.seen.others.length > 0 || priceAgain(draft, refusal, task)) return false;
    if (task.unknownOutcome) draft.progress.watchedSince = draft.now;
    draft.progress.ending = refusal;
    draft.moveTo(refusal.code === "booking_voided" ? "voiding" : "supplier_failed", { text: refusal.detail });
    return true;
  },
  prepare(draft, task): Readiness {
    const { order } = draft;
    if (draft.seen.others.length > 0) return "blocked";
    // A supplier that replays may have forgotten the key of an attempt that a restore has lost.
    const couldRepeat = draft.context.supplier.replayMs === null || followsRestore(draft.context);
    const looksFirst = draft.progress.looksFirst && !task.unknownOutcome && couldRepeat;
    const checking = (looksFirst ? recheck(draft, task, "booking") : null) ?? recheck(draft, task, "payment");
    if (checking) return checking;
    if (!order.terms.atHotel && !isHeld(order) && !isCaptured(order)) {
      return ruleOut(draft, { code: "booking_voided", detail: "The hold lapsed before the room could be booked." });
    }
    if (isTooLateToBook(order, draft.now)) return "blocked";
    return requote(draft, task, "price", priceStep.request(order, task)) ?? takeNewCost(draft, task);
  },
  mayResend(draft, _task, replays): boolean {
    const { order, now, context } = draft;
    // A replay can make the booking, so an order that was given up waits for a look-up that can tell, if there is one.
    const canWait = isGivenUp(order, now) && trustworthyFrom(now, context) !== null;
    return (replays && !canWait) || isAbsentNow(draft);
  },
  isDisproved: isAbsentNow,
  onSend(draft, task): void {
    const { supplier } = draft.context;
    draft.progress.lastBookBy = draft.now + SEND_WITHIN_MS + supplier.timeoutMs;
    if (task.unknownOutcome && supplier.replayMs === null) draft.progress.watchedSince = draft.now;
  },
};

/** After a definite refusal of the only attempt, a price that has moved is asked for again. False if that cannot help. */
function priceAgain(draft: Draft, { code, currentCost }: Ending, task: Task): boolean {
  const { order, progress } = draft;
  const { cost } = required(order.agreed.booking, "quote");
  const { refusedCosts = [] } = task;
  if (code !== "price_changed" || task.unknownOutcome || task.request === null) return false;
  if (refusedCosts.length >= MAX_REPRICINGS || (currentCost && !isWithin(currentCost, order.terms.costLimit)))
    return false;
  const again = { request: null, refusal: null, failedAttempts: 0, notBefore: 0 };
  Object.assign(task, again, { refusedCosts: [...refusedCosts, cost] });
  progress.fresh.quote = "stale";
  return true;
}

/** The next attempt needs a key of its own. It is counted, so a retry after a restore meets it whatever the cost is then. */
function takeNewCost(draft: Draft, task: Task): Readiness {
  const refused = task.refusedCosts?.at(-1);
  if (!refused || task.request !== null) return "ready";
  const { cost } = required(draft.agreed.booking, "quote");
  if (sameMoney(cost, refused))
    return ruleOut(draft, { code: "price_changed", detail: task.lastFailure?.detail ?? "The price has changed." });
  Object.assign(task, { key: draft.keyFor("book", `repriced${task.refusedCosts?.length}`), lastFailure: null });
  draft.notice(`The cost has moved from ${formatMoney(refused)} to ${formatMoney(cost)}, which the order allows.`);
  return "ready";
}

function quotedRooms({ terms, agreed }: Order): Order["terms"]["rooms"] {
  return terms.rooms.map((room, index) => ({ ...room, rateId: agreed.booking?.rateIds[index] ?? room.rateId }));
}

export function isAbsentNow({ order, progress, context }: Draft): boolean {
  return progress.fresh.booking === "known" && isProvenAbsent(order, context);
}

/** A booking known only from a late answer is as old as that answer, so the capture waits for a look-up to show it. */
function markUnverifiedIfUnlisted({ seen }: Draft): void {
  const { booking, lookUpResult } = seen;
  const listed = lookUpResult?.bookings?.some(
    ({ supplierReference }) => supplierReference === booking?.supplierReference,
  );
  if (booking && lookUpResult && !listed) seen.booking = { ...booking, at: lookUpResult.at - 1 };
}

// 4. Capture. Money is taken only for a booking that exists as agreed.

/** The order was confirmed on a capture that was accepted, and then failed. */
function isRecapture({ state, progress }: Order): boolean {
  return isResting(state) || progress.amendment !== null;
}

export const captureStep: StepDefinition<"capture"> = {
  ...CAPTURING,
  settle(draft, task): boolean {
    const { order } = draft;
    if (!isRecapture(order)) return isCaptured(order) && finishCheckout(draft);
    // The first capture's failure is still a case, so this one ends once it cannot go ahead, and holds nothing up.
    const isWanted = isLeftUnpaid(order) && isHeld(order) && bookingDifferences(order).length === 0 && !task.refusal;
    return isCaptured(order) || (!isWanted && !task.unknownOutcome);
  },
  refuse: () => false,
  prepare(draft, task): Readiness {
    const { order } = draft;
    return !isHeld(order) || order.state === "cancelled" || paymentInDoubt(order)
      ? "blocked"
      : recheckRoom(draft, task);
  },
};

/** Before any capture. */
export function recheckRoom(draft: Draft, task: Task): Readiness {
  const { order, seen, progress, context } = draft;
  const booking = required(seen.booking, "booking");
  const checking = recheck(draft, task, "booking");
  // An attested booking is captured even if the look-up fails, but not if it shows a difference.
  if (checking && (checking === "parked" || !booking.attested)) return checking;
  // A change that waits behind this capture has not been sent, so it explains no difference.
  const unchanged = progress.amendment ? { ...order, progress: { ...progress, amendment: null } } : order;
  if (bookingDifferences(unchanged).length > 0 || progress.voidStopped) return "blocked";
  if (booking.attested || !isUnlisted(order)) return "ready";
  recordFailedAttempt(draft, task, context.supplier.name, "Its look-up does not show the booking yet.");
  return "wait";
}

export function finishCheckout(draft: Draft): true {
  const amount = inPriceCurrency(draft.order, captured(draft.order));
  draft.progress.voidStopped = undefined;
  draft.moveTo("payment_captured", { facts: { ...amount } });
  draft.moveTo("confirmed");
  return true;
}

/** The guest pays at the hotel, with another card or another way, or a person has written the price off. */
function confirmUncaptured(draft: Draft): Move {
  const { order, agreed } = draft;
  // The card must not stay held, or be charged later.
  if (isHeld(order) && !isReplaced(order)) return draft.begin("release");
  if (captured(order) > 0) {
    // A write-off is void once the money has come. Money that came twice is a difference.
    if (agreed.settledOutside === "written_off") agreed.settledOutside = null;
    finishCheckout(draft);
    return "again";
  }
  if (agreed.settledOutside === "written_off") recordLoss(draft, "write_off", upFrontOf(order.terms));
  draft.moveTo("confirmed", { facts: { settled: agreed.settledOutside ?? "at_hotel" } });
  return "again";
}
