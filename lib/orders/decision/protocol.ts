import type { Answer, Failure, Payment, Quote, RefusalReason, Step, SupplierBooking, ValueOf } from "../calls";
import {
  canFindPayment,
  isBooked,
  isPaymentStep,
  isReplayable,
  isTooLateToBook,
  isUnlisted,
  knownBooking,
  providerFor,
  STARTING_STEPS,
  staysDiffer,
  trustworthyFrom,
} from "../knowledge";
import { isWithin, type Money } from "../money";
import type { Ending, EndingCode, PendingCall, RunningCommand, Task } from "../order";
import { giveUpTask } from "../payments/card";
import { paymentOf, paymentsToAsk } from "../payments/payments";
import { costObjection } from "../stakes";
import { definitionOfStep } from "../steps/index";
import { learnOwnRefund } from "../steps/refund";
import { withoutPenalties } from "../voucher";
import { learnWatchedBookings, learnWatchedPayment, learnWatchedRefund } from "../watch/observe";
import { providerLabel } from "../wording";
import { type Draft, type Move, recordFailedAttempt, ruleOut } from "./draft";
import { lookUp } from "./look-ups";
import { noteFoundPayment, noteReusedKey } from "./restore";
import { learnAnswer, reportedFailure } from "./results";
import { learnBooking, learnLookUpResult, learnPayment, learnRefund, matchAttested } from "./seen";
import { FAILED_ATTEMPTS_BEFORE_CASE, nextLookMs, sparingMs } from "./timing";

/** The one protocol for every step: look up an unknown outcome, send only what is safe, otherwise wait. */

/** Ends the task if what is known settles it. */
export function settleTask(draft: Draft): boolean {
  const task = draft.progress.task;
  if (!task) return false;
  const step = definitionOfStep(draft.order, task);
  const isOutcomeUnknown = task.unknownOutcome !== null && !step.isDisproved?.(draft, task.unknownOutcome);
  const settled =
    step.settle(draft, task) ||
    (task.refusal !== null && !isOutcomeUnknown && step.refuse(draft, task.refusal, task)) ||
    giveUpOnAccount(draft, task);
  if (settled) draft.progress.task = null;
  return settled;
}

/** Nothing is held and the guest has long left, so an outage of our own account need not leave each order to a person. */
function giveUpOnAccount(draft: Draft, { step, lastFailure, unknownOutcome }: Task): boolean {
  const isUnstarted = STARTING_STEPS.includes(step) && !unknownOutcome && !draft.seen.booking;
  if (!lastFailure?.accountFault || !isUnstarted || !isTooLateToBook(draft.order, draft.now)) return false;
  const detail = `A fault in our account at ${providerLabel(lastFailure.provider)} kept the checkout from starting.`;
  giveUpTask(draft);
  draft.progress.ending = { code: "booking_voided", detail };
  draft.moveTo("voiding", { text: detail });
  return true;
}

export function advanceTask(draft: Draft, task: Task): Move {
  const step = definitionOfStep(draft.order, task);
  // Free cancellation can end while a refund is stuck, and the two calls go to different providers.
  if (task.step === "refund" && draft.progress.amendment) {
    Object.assign(draft.progress, { task: null, waitingRefund: task });
    return "again";
  }
  const looking = (task.unknownOutcome || task.refusal) && step.topic ? lookUp(draft, step.topic) : null;
  if (looking) return looking;
  if (task.refusal || draft.now < task.notBefore || !isSafeToSend(draft, task)) return stall(draft, task);

  const readiness = step.prepare?.(draft, task) ?? "ready";
  if (readiness === "blocked") return stall(draft, task, true);
  if (readiness === "wait") return stall(draft, task);
  if (readiness !== "ready") return readiness;
  if (isPaymentStep(task.step) && !draft.order.terms.card && !draft.order.watch) return postToAccount(draft, task);

  const request = task.unknownOutcome && task.request ? task.request : JSON.stringify(step.request(draft.order, task));
  Object.assign(task, { request, permitted: undefined, succeeded: undefined });
  if (step.topic === "payment") draft.markPayment(paymentOf(draft.order, task), "stale");
  else if (step.topic) draft.progress.fresh.booking = "stale";
  step.onSend?.(draft, task);
  return draft.send(task.step, task.key, request);
}

function isSafeToSend(draft: Draft, task: Task): boolean {
  if (!task.unknownOutcome || task.permitted) return true;
  if (task.lastFailure?.final) return false;
  // A stored error comes back for as long as the key lives, so asking for it again learns nothing.
  const replays = isReplayable(task, draft.context) && !task.lastFailure?.replayed;
  return definitionOfStep(draft.order, task).mayResend?.(draft, task, replays) ?? replays;
}

function stall(draft: Draft, task: Task, blocked = false): Move {
  const { now, context } = draft;
  const { unknownOutcome } = task;
  // A person's permission rests on the checks just made, and lapses with them.
  task.permitted = undefined;
  const { topic } = definitionOfStep(draft.order, task);
  // With no look-up, sending the key again is how one asks, and that has not been tried yet.
  const asksByReplay = topic === "payment" && !canFindPayment(draft.order, context) && isSafeToSend(draft, task);
  if (
    blocked ||
    task.refusal ||
    task.lastFailure?.accountFault ||
    (unknownOutcome && topic && !asksByReplay) ||
    task.failedAttempts >= FAILED_ATTEMPTS_BEFORE_CASE
  ) {
    task.stuck = true;
    draft.markPending(task);
  }
  const waitedMs = now - (unknownOutcome?.since ?? task.startedAt);
  const usualMs = task.notBefore > now ? task.notBefore - now : nextLookMs(waitedMs, context.jitter);
  // Whatever the step, trying it again can start with a question to the supplier.
  const dueAt = now + sparingMs(usualMs, waitedMs, context.supplier);
  const atSupplier = providerFor(task.step, context) === context.supplier;
  const windowEnd = unknownOutcome && atSupplier ? trustworthyFrom(unknownOutcome.deadline, context) : null;
  return draft.waitUntil(windowEnd !== null && windowEnd >= now ? Math.min(dueAt, windowEnd + 1) : dueAt);
}

const ACCOUNT_STATUS: Readonly<Partial<Record<Step, Payment["status"]>>> = {
  create_payment: "new",
  authorise: "held",
  capture: "captured",
  release: "released",
};

/** The partner's account is this database, so its steps happen in the commit itself. */
function postToAccount(draft: Draft, task: Task): Move {
  const status = ACCOUNT_STATUS[task.step];
  const own = paymentOf(draft.order, task);
  if (status) learnPayment(draft, own, { id: "account", status, amount: own.amount, holdExpiresAt: null });
  const refund = draft.progress.refunds.find(({ id }) => id === task.subject);
  if (refund)
    learnRefund(draft, own, { id: refund.id, operation: refund.id, amount: refund.amount, status: "succeeded" });
  return "again";
}

// Answers

type ValueHandler<S extends Step> = (draft: Draft, value: ValueOf<S>, pendingCall: PendingCall) => void;

const VALUE_HANDLERS: { [S in Step]: ValueHandler<S> } = {
  price: learnQuote,
  create_payment: learnOwnPayment,
  authorise: learnOwnPayment,
  authenticate: learnOwnPayment,
  capture: learnOwnPayment,
  release: learnOwnPayment,
  find_payment: learnFoundPayment,
  refund: learnOwnRefund,
  book: learnOwnBooking,
  cancel: learnOwnBooking,
  modify: learnChangedBooking,
  find: (draft, bookings, pendingCall) => learnLookUpResult(draft, pendingCall.at, bookings),
  quote_cancellation: (draft, { fee }, pendingCall) => learnQuotedAmount(draft, pendingCall, fee),
  quote_modification: (draft, { cost }, pendingCall) => learnQuotedAmount(draft, pendingCall, cost),
};

const WATCHED_VALUE_HANDLERS: typeof VALUE_HANDLERS = {
  ...VALUE_HANDLERS,
  find_payment: learnWatchedPayment,
  release: learnWatchedPayment,
  refund: learnWatchedRefund,
  find: learnWatchedBookings,
  cancel: (draft, booking, pendingCall) => learnWatchedBookings(draft, [booking], pendingCall),
};

const ENDING_CODES: Readonly<Record<RefusalReason, EndingCode>> = {
  sold_out: "rate_unavailable",
  price_changed: "price_changed",
  wrong_currency: "currency_mismatch",
  declined: "payment_declined",
  rejected: "supplier_refused",
  no_quote: "supplier_refused",
};

/** Takes in the outcome of the pending call. */
export function applyAnswer(draft: Draft, pendingCall: PendingCall, answer: Answer<unknown>): void {
  const { progress } = draft;
  const task = progress.task;
  const attempt = task?.step === pendingCall.step ? task : null;
  progress.pendingCall = null;
  draft.ended = { pendingCall, answer, endedAt: draft.now, late: false };
  if (attempt) noteReusedKey(draft, attempt, answer);

  if (answer.outcome === "succeeded") applySuccess(draft, attempt, pendingCall, answer);
  else if (attempt) applyFailedAttempt(draft, attempt, pendingCall, answer);
  else applyFailedLookUp(draft, pendingCall, answer);
}

function applySuccess(
  draft: Draft,
  task: Task | null,
  pendingCall: PendingCall,
  { value, evidence }: Exclude<Answer<unknown>, Failure>,
): void {
  const { progress } = draft;
  const handlers = draft.order.watch ? WATCHED_VALUE_HANDLERS : VALUE_HANDLERS;
  (handlers[pendingCall.step] as ValueHandler<Step>)(draft, value as ValueOf<Step>, pendingCall);
  // A watched order has more to ask until its last record has been looked up.
  if (!draft.order.watch) clearHint(draft, pendingCall);
  // A replay describes the booking as it was made, and the hotel may have cancelled since.
  if (pendingCall.step === "book" && evidence?.replayed) progress.fresh.booking = "stale";
  // So may the answer to a change that was sent again, and it has just replaced what a look-up showed.
  if (pendingCall.step === "modify" && (evidence?.replayed || task?.unknownOutcome)) {
    progress.fresh.booking = "stale";
    progress.hints.booking ??= draft.now;
  }
  // The process was paused between the answer and this moment.
  if (draft.now > pendingCall.deadline) draft.forgetFreshness();
  if (!task) return;

  const step = definitionOfStep(draft.order, task);
  task.succeeded = true;
  if (step.settle(draft, task)) {
    progress.task = null;
    return;
  }
  const detail = reportedFailure(paymentOf(draft.order, task), value);
  if (detail) {
    applyFailedAttempt(draft, task, pendingCall, { outcome: "refused", reason: "rejected", detail });
    return;
  }
  // The provider did something, but not what was asked or not all of it: a payment still processing, say.
  if (step.changes) markUnknown(draft, task, pendingCall, true);
  recordFailedAttempt(draft, task, pendingCall.provider, "The answer did not settle the step.");
}

/** An answer to a call that was given up. A booking or a refusal in it still holds. A payment in it may be stale. */
export function applyLateAnswer(draft: Draft, pendingCall: PendingCall, answer: Answer<unknown>): void {
  draft.ended = { pendingCall, answer, endedAt: draft.now, late: true };
  const { task, pendingCall: current } = draft.progress;
  const isOnlyUnknown =
    task?.key === pendingCall.key &&
    task.unknownOutcome?.resends === 0 &&
    task.unknownOutcome.deadline === pendingCall.deadline;
  if (
    isOnlyUnknown &&
    current?.key !== pendingCall.key &&
    (answer.outcome === "refused" || answer.outcome === "unsent")
  ) {
    task.unknownOutcome = null;
    applyFailedAttempt(draft, task, pendingCall, answer);
  }
  if (answer.outcome !== "succeeded") return;
  // With no look-up it may be the only word that there will be, and it speaks only of its own operation.
  if (
    paymentOf(draft.order, pendingCall).seen.operations &&
    isPaymentStep(pendingCall.step) &&
    task?.key === pendingCall.key &&
    current?.key !== task.key
  )
    applySuccess(draft, task, pendingCall, answer);
  if (pendingCall.step !== "book") return;
  const booking = answer.value as SupplierBooking;
  if (!knownBooking(draft.order, booking.supplierReference)) learnOwnBooking(draft, booking);
  matchAttested(draft);
}

function applyFailedAttempt(draft: Draft, task: Task, pendingCall: PendingCall, failure: Failure): void {
  const step = definitionOfStep(draft.order, task);
  recordFailedAttempt(draft, task, pendingCall.provider, failure.detail, failure);
  if (failure.outcome === "refused") {
    const code = isPaymentStep(task.step) ? "payment_declined" : ENDING_CODES[failure.reason];
    // Under a key that is still honoured, this is the first attempt's answer too.
    if (isReplayable(task, draft.context) && !task.rekeyed && !failure.unkeyed) task.unknownOutcome = null;
    task.refusal = { code, detail: failure.detail, ...costIn(failure) };
  } else if (failure.outcome === "unknown" && step.changes) {
    markUnknown(draft, task, pendingCall, failure.evidence?.status !== undefined);
    if (failure.claimed && task.unknownOutcome) task.unknownOutcome = { ...task.unknownOutcome, claimed: true };
    if (failure.final && task.lastFailure) task.lastFailure = { ...task.lastFailure, final: true };
    if (step.topic) draft.markPending(task);
  } else if (task.lastFailure?.accountFault && task.lastFailure.replayed && task.step !== "refund") {
    leaveSpentKey(task);
  }
}

/**
 * The provider has stored the fault under the key, and would repeat it after the account is mended. That also shows that
 * the key did nothing. The keys that follow are counted, so a retry after a restore passes through the same ones.
 */
function leaveSpentKey(task: Task): void {
  if (task.rekeyed) return;
  const spentKeys = (task.spentKeys ?? 0) + 1;
  const key = `${task.key.replace(/-again\d+$/, "")}-again${spentKeys}`;
  const lastFailure = task.lastFailure && { ...task.lastFailure, replayed: false };
  Object.assign(task, { key, spentKeys, lastFailure, unknownOutcome: null, notBefore: 0 });
}

function applyFailedLookUp(draft: Draft, pendingCall: PendingCall, failure: Failure): void {
  const { seen, progress } = draft;
  if (pendingCall.step === "find") {
    seen.lookUpResult = { startedAt: pendingCall.at, at: draft.now, bookings: null, detail: failure.detail };
    progress.fresh.booking = "unobtainable";
  } else if (pendingCall.step === "find_payment") {
    draft.markPayment(paymentOf(draft.order, pendingCall), "unobtainable");
  } else if (askerOfQuote(draft, pendingCall)) {
    learnQuotedAmount(draft, pendingCall, null);
  } else if (failure.outcome === "refused" && failure.reason === "no_quote") {
    progress.fresh.quote = "known";
  } else if (failure.outcome === "refused") {
    ruleOut(draft, { code: ENDING_CODES[failure.reason], detail: failure.detail, ...costIn(failure) });
  } else {
    progress.fresh.quote = "unobtainable";
  }
}

function costIn({ currentCost }: Extract<Failure, { outcome: "refused" }>): Pick<Ending, "currentCost"> {
  return currentCost ? { currentCost } : {};
}

function markUnknown(draft: Draft, task: Task, pendingCall: PendingCall, answered: boolean): void {
  const before = task.unknownOutcome;
  task.unknownOutcome = {
    since: before?.since ?? draft.now,
    deadline: pendingCall.deadline,
    quietAt: Math.max(before?.quietAt ?? 0, answered ? draft.now : pendingCall.deadline),
    resends: before ? before.resends + 1 : 0,
    ...(before?.claimed && { claimed: true }),
  };
}

function clearHint({ order, seen, progress, now }: Draft, pendingCall: PendingCall): void {
  // A look-up that does not show the booking yet has not said what became of it.
  if (pendingCall.step === "find" && isBooked(order) && isUnlisted(order) && !seen.booking?.absent) {
    if (order.state === "confirmed" && !seen.booking?.attested) progress.hints.booking ??= now;
    return;
  }
  const about = pendingCall.step === "find" ? "booking" : pendingCall.step === "find_payment" ? "payment" : null;
  const others = about === "payment" && progress.further ? paymentsToAsk(order) : [];
  const askedAt = Math.min(pendingCall.at, ...others.map((payment) => payment.seen.askedAt ?? 0));
  if (about && askedAt >= (progress.hints[about] ?? 0)) delete progress.hints[about];
}

function learnOwnPayment(draft: Draft, payment: Payment, call: PendingCall): void {
  const own = paymentOf(draft.order, call);
  if (own.seen.operations) learnAnswer(draft, own, payment, call.key);
  else learnPayment(draft, own, payment);
}

function learnFoundPayment(draft: Draft, payment: Payment, call: PendingCall): void {
  const own = paymentOf(draft.order, call);
  noteFoundPayment(draft, payment);
  learnPayment(draft, own, payment, true);
  if (draft.progress.further) own.seen.askedAt = call.at;
}

/** An answer can be a replay or come late, so it is dated 0 and never undoes a cancellation. */
function learnOwnBooking(draft: Draft, booking: SupplierBooking): void {
  learnBooking(draft, { ...booking, reference: draft.order.reference }, 0);
  draft.progress.fresh.booking = "known";
}

/** What the supplier said before a change says nothing of the booking after it. */
function learnChangedBooking(draft: Draft, booking: SupplierBooking): void {
  const { seen } = draft;
  const outdated = { holder: undefined, guests: undefined, remark: undefined, freeCancellationUntil: undefined };
  const { amendment } = draft.progress;
  const isMoved = amendment?.action === "modify" && (amendment.changes.checkIn ?? amendment.changes.checkOut);
  const voucher = isMoved ? withoutPenalties(seen.booking?.voucher) : seen.booking?.voucher;
  seen.booking &&= { ...seen.booking, ...outdated, stay: null, voucher };
  learnOwnBooking(draft, booking);
}

function learnQuote(draft: Draft, quote: Quote): void {
  const { agreed, progress, order } = draft;
  const before = agreed.booking;
  const limit = order.terms.costLimit;
  if (staysDiffer(before?.stay ?? null, quote.stay)) {
    ruleOut(draft, { code: "rate_unavailable", detail: "The rate is now for another stay." });
    return;
  }
  if (quote.payAtHotel !== order.terms.atHotel) {
    const detail = quote.payAtHotel
      ? 'The guest pays this rate at the hotel, so it cannot also be charged here. Send "settlement": "hotel".'
      : "The supplier does not say that this rate is paid at the hotel, so it would bill us for it.";
    ruleOut(draft, { code: "rate_unavailable", detail });
    return;
  }
  if (isWithin(quote.cost, limit)) {
    // A resend carries the saved request, and a look-up must still know the first attempt by its cost.
    if (!progress.task?.unknownOutcome) agreed.booking = quote;
    progress.fresh.quote = "known";
    return;
  }
  agreed.booking ??= quote;
  ruleOut(draft, costObjection("The rate now costs", quote.cost, limit));
}

/** A command can ask for fees before it acts, whatever step the order is on. */
function askerOfQuote({ progress }: Draft, { step, key }: PendingCall): Pick<RunningCommand, "quotes"> | undefined {
  if (step !== "quote_cancellation") return undefined;
  return [progress.command, progress.givingUp].find((asker) => key.endsWith(`-${asker?.operation}`)) ?? undefined;
}

function learnQuotedAmount(draft: Draft, pendingCall: PendingCall, figure: Money | null): void {
  const { task, fresh } = draft.progress;
  const asker = askerOfQuote(draft, pendingCall);
  if (asker) {
    asker.quotes = { ...asker.quotes, [JSON.parse(pendingCall.request).supplierReference]: figure };
    return;
  }
  fresh.quote = "known";
  if (task && figure) task.quoted = figure;
}
