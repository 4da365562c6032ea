import { disputesOf } from "../balance";
import { checkoutReply } from "../booking-view";
import type { Change, DecisionContext, Fact, Reply } from "../change";
import { continueCheckout } from "../checkout";
import { differences, pendingFeeText } from "../differences";
import { canFindPayment, isHeld, liveBookings } from "../knowledge";
import type { CommandResult, Order } from "../order";
import { continuePayments, reviewPayments } from "../payments/further";
import { furtherPayments } from "../payments/payments";
import { isResting } from "../states";
import { applyAuthentication, dropUsedBrowserData } from "../steps/authenticate";
import { continueGivingUp, finishGivingUp } from "../steps/give-up";
import { holdTopUp } from "../steps/modify";
import { undoCheckout } from "../steps/undo";
import { observe } from "../watch/observe";
import { restWatched } from "../watch/plan";
import { agreeToStay, recoverOverpayment } from "./agreed";
import { faultOf, keepCase, reviewCases } from "./cases";
import { admitCommand, finishCommand, runCommand } from "./commands";
import { Draft, type Move } from "./draft";
import { applyErasure, keepErased } from "./erasure";
import { applyAcceptance, applyComparison, applyDuplicate, applyFlags, applyReopening, applyReport } from "./findings";
import { allowOneMoreTry, holdBack, isWaitingItsTurn, noteAnswer, noteInterruption } from "./interruptions";
import { lookUp, rest } from "./look-ups";
import { noteHint, noteOwedLookUps } from "./owed-look-ups";
import { answerPartner, applyPartnerCommand } from "./partner-requests";
import { advanceTask, applyAnswer, applyLateAnswer, settleTask } from "./protocol";
import { assumeLostAttempt, noteRecreated } from "./restore";
import { learnReport } from "./results";
import { learnDispute } from "./seen";
import { isStillFresh, waitOutThrottling } from "./throttling";
import { RECORD_WITHIN_MS, RETRY_FAULT_MS } from "./timing";

/** Guards against a loop. An order on account runs several steps in one decision, but far fewer than this. */
const MAX_MOVES = 48;

/** The only way that an order changes. Null if the fact changes nothing. */
export function decide(before: Order, fact: Fact, context: DecisionContext): Change | null {
  if (before.progress.unreadable) throw new Error(`Order ${before.id} could not be read`);
  const draft = new Draft(before, context);
  const { order, progress } = draft;
  const { replies } = draft;
  const effect = applyFact(draft, fact);
  if (effect === "none") return null;
  noteRecreated(draft);
  agreeToStay(draft);
  recoverOverpayment(draft);
  if (effect === "proceed" && !progress.pendingCall && !holdBack(draft)) proceed(draft);
  noteOwedLookUps(draft);
  if (progress.pendingCall) order.dueAt = progress.pendingCall.deadline + RECORD_WITHIN_MS;
  else wakeAtExpiry(draft);
  keepErased(draft);
  dropUsedBrowserData(draft);

  const cases = reviewCases(draft);
  if (fact.type === "outdate" || order.state !== before.state || versionedPart(order) !== versionedPart(before))
    order.version += 1;
  const isHeldUp = progress.throttled?.by === "us" || isWaitingItsTurn(draft);
  const finished = progress.pendingCall || isHeldUp ? null : finishCommand(draft);
  if (finished) replies.push(commandReply(finished.keyId, finished.result));
  if (isResting(order.state)) answerCheckout(draft);
  answerPartner(draft);
  return { order, entries: draft.entries, ended: draft.ended, call: draft.call, cases, replies };
}

function answerCheckout(draft: Draft): void {
  if (!draft.owesCheckoutReply) return;
  draft.owesCheckoutReply = false;
  const reply = checkoutReply(draft.order);
  draft.replies.push(reply);
  draft.answerFollowers(reply);
}

function wakeAtExpiry({ order, now }: Draft): void {
  const { expiresAt = 0 } = order.terms;
  if (expiresAt > now && !isResting(order.state)) order.dueAt = Math.min(order.dueAt ?? Infinity, expiresAt);
}

/** `record`: the fact leaves a trace, but gives the order no reason to move. */
function applyFact(draft: Draft, fact: Fact): "proceed" | "record" | "none" {
  const { order, progress } = draft;
  switch (fact.type) {
    case "placed":
      draft.record({
        kind: "transition",
        to: "created",
        actor: fact.actor,
        keyId: order.keyId,
        facts: { ...order.terms.price },
      });
      return "proceed";
    case "answered":
      if (progress.pendingCall?.seq === fact.pendingCall.seq) {
        if (waitOutThrottling(draft, fact.pendingCall, fact.answer)) return "record";
        applyAnswer(draft, fact.pendingCall, fact.answer);
        noteAnswer(draft, fact.pendingCall, fact.answer);
      } else {
        applyLateAnswer(draft, fact.pendingCall, fact.answer);
        draft.forgetFreshness();
      }
      return "proceed";
    case "due":
      return wake(draft, fact) ? "proceed" : "none";
    case "observed":
      if (!order.watch || !observe(draft, fact.observation)) return "none";
      if (!progress.pendingCall) draft.forgetFreshness();
      return "proceed";
    case "hint":
      if (!canAskAbout(draft, fact.about)) return "none";
      noteHint(draft, fact.about);
      for (const id of fact.disputes ?? []) learnDispute(draft, id);
      // A watched order may already have asked about the record that this is news of.
      if (!progress.pendingCall || order.watch) draft.forgetFreshness();
      return "proceed";
    case "payment_report":
      if (!learnReport(draft, fact)) return "none";
      if (!progress.pendingCall) draft.forgetFreshness();
      return "proceed";
    case "authentication":
      return applyAuthentication(draft, fact) ? "proceed" : "record";
    case "command":
      return applyCommand(draft, fact) ? "proceed" : "record";
    case "remark":
      draft.record(fact.entry);
      return "record";
    case "flags":
      return applyFlags(draft, fact) ? "record" : "none";
    case "reopened":
      return applyReopening(draft, fact) ? "record" : "none";
    case "compared":
      return applyComparison(draft, fact) ? "record" : "none";
    case "reported":
      if (!applyReport(draft, fact)) return "none";
      return progress.task ? "record" : "proceed";
    case "accepted":
      applyAcceptance(draft, fact);
      return progress.task ? "record" : "proceed";
    case "outdate":
      if (order.version !== fact.version || progress.command) return "none";
      draft.notice(fact.text);
      return "record";
    case "duplicate":
      return applyDuplicate(draft, fact.of) ? "record" : "none";
    case "erase":
      return applyErasure(draft, fact.entry) ? "record" : "none";
    case "metadata":
      // The entry is also what has the order listed under its new values. It holds none, since any could name a guest.
      if (JSON.stringify(order.metadata) !== JSON.stringify(fact.metadata))
        draft.record({ kind: "metadata", actor: fact.actor });
      order.metadata = fact.metadata;
      return "record";
  }
}

function canAskAbout({ order, agreed, context }: Draft, topic: "payment" | "booking"): boolean {
  if (order.watch) return true;
  return topic === "payment" ? canFindPayment(order, context) : context.supplier.canFind && agreed.booking !== null;
}

function wake(draft: Draft, { ownerGone, ownerResigned, isTurn }: Extract<Fact, { type: "due" }>): boolean {
  const { order, seen, progress, now } = draft;
  const { pendingCall } = progress;
  const isEarly = pendingCall ? ownerGone : isTurn && progress.throttled?.by === "us";
  if (!isEarly && (order.dueAt === null || now < order.dueAt)) return false;
  if (pendingCall) {
    const detail = ownerGone
      ? "The process making this call stopped before it recorded an answer."
      : "No answer was recorded by the deadline.";
    applyAnswer(draft, pendingCall, { outcome: "unknown", detail });
    // A process that was told to stop was not killed by this order.
    if (ownerGone && !ownerResigned) noteInterruption(draft, pendingCall);
  }
  if (pendingCall || !isStillFresh(draft)) draft.forgetFreshness();
  // A hold lapses with no event that we can count on.
  const hasLapsed = isHeld(order) && now >= (seen.payment?.holdExpiresAt ?? Infinity);
  if (hasLapsed && canFindPayment(order, draft.context)) progress.hints.payment ??= now;
  return true;
}

function applyCommand(draft: Draft, fact: Extract<Fact, { type: "command" }>): boolean {
  const { command } = fact;
  const { replies } = draft;
  if (command.actor.type === "partner") {
    const isAccepted = applyPartnerCommand(draft, command, fact);
    if (isAccepted && !draft.progress.pendingCall) draft.forgetFreshness();
    return isAccepted;
  }
  const displaced = draft.progress.command;
  const rejection = admitCommand(draft, fact);
  if (rejection) replies.push(commandReply(command.keyId, rejection));
  else if (displaced) {
    const message = "Someone has just started an action on this order, which checks first.";
    replies.push(commandReply(displaced.keyId, { ok: true, code: "done", message }));
  }
  if (!rejection) allowOneMoreTry(draft);
  return rejection === null;
}

function proceed(draft: Draft): void {
  for (let moves = 0; moves < MAX_MOVES; moves++) {
    if (nextMove(draft) !== "parked") continue;
    if (draft.progress.pendingCall) return;
    draft.progress.faulted = undefined;
    if (draft.progress.throttled) draft.progress.throttled = undefined;
    if (draft.progress.interruptions && !draft.progress.task) draft.progress.interruptions = undefined;
    return;
  }
  throw new Error(`Order ${draft.order.id} neither waits nor calls in state ${draft.order.state}`);
}

function nextMove(draft: Draft): Move {
  assumeLostAttempt(draft);
  if (settleTask(draft)) return "again";
  reviewPayments(draft);
  const cancellation = finishGivingUp(draft);
  if (cancellation) {
    // The booking was made and paid for, which stays the answer to its checkout.
    answerCheckout(draft);
    applyPartnerCommand(draft, cancellation);
  }
  const { task, hints } = draft.progress;
  return (
    runCommand(draft) ??
    (hints.payment === undefined ? null : lookUp(draft, "payment")) ??
    (hints.booking === undefined ? null : lookUp(draft, "booking")) ??
    continueGivingUp(draft) ??
    (task ? advanceTask(draft, task) : plan(draft))
  );
}

/** Picks the next step for an order that has none under way. */
function plan(draft: Draft): Move {
  const { order, progress } = draft;
  if (order.watch) return restWatched(draft);
  const { amendment } = progress;
  const refund = progress.refunds.find(({ status }) => status === "requested");
  if (amendment) {
    const holding = amendment.action === "modify" && holdTopUp(draft, amendment);
    if (holding) return holding;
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
  const paying = progress.further || order.terms.upFront ? continuePayments(draft) : null;
  if (!isResting(order.state)) return paying ?? (progress.ending ? undoCheckout(draft) : continueCheckout(draft));
  if (!paying) return rest(draft);
  // A payment can wait for days, and the booking must still be looked up meanwhile.
  return paying === "parked" && !progress.pendingCall ? rest(draft, order.dueAt) : paying;
}

function commandReply(keyId: string, result: CommandResult): Reply {
  return { keyId, status: result.ok ? 200 : 422, body: JSON.stringify(result) };
}

/** The version rises when this changes. A look-up that learns nothing leaves it alone, so open forms stay valid. */
function versionedPart(order: Order): string {
  const { payment, booking } = order.seen;
  const { task, refunds, lastAction, lastBookBy, cases } = order.progress;
  const bookings = liveBookings(order).map(
    ({ supplierReference, cost, stay, rooms }) =>
      `${supplierReference} ${cost.amount} ${stay?.checkIn} ${stay?.checkOut} ${rooms ? rooms.all - rooms.live : 0}`,
  );
  const money = [payment?.status, order.agreed.keep, [...refunds, ...disputesOf(order)].map(({ status }) => status)];
  const further = furtherPayments(order).map(({ seen, ending }) => `${seen.payment?.status} ${ending?.code}`);
  const news =
    cases.length > 0 ? [...differences(order).map(({ finding }) => finding), pendingFeeText(order) ?? ""] : [];
  return `${[order.changedAt, order.state, money, booking?.status, bookings, task?.key, lastBookBy, lastAction?.count]} ${news.join("")}${further}${order.progress.givingUp ? "given up" : ""}`;
}

/**
 * For an order on which the decision threw. It concludes nothing: it keeps an answer as evidence, opens a case and has
 * the order tried again, so that a corrected build takes it up by itself.
 */
export function recordFault(before: Order, fact: Fact, context: DecisionContext): Change {
  const draft = new Draft(before, context);
  const { order, progress, now } = draft;
  // The call stays pending, and is given up as unknown when the order next moves.
  if (fact.type === "answered")
    draft.ended = { pendingCall: fact.pendingCall, answer: fact.answer, endedAt: now, late: true };
  keepErased(draft);
  progress.faulted = true;
  order.dueAt = Math.max(now + RETRY_FAULT_MS, (progress.pendingCall?.deadline ?? 0) + RECORD_WITHIN_MS);
  const [open, cases] = keepCase(draft, faultOf(order), null);
  progress.cases = [open, ...progress.cases.filter(({ id }) => id !== open.id)];
  return { order, entries: draft.entries, ended: draft.ended, call: null, cases, replies: [] };
}
