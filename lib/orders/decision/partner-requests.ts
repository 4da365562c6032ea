import type { Offer } from "../actions/definition";
import { definitionOf, offerFor, stakeOf } from "../actions/index";
import { failedRefundText } from "../actions/refund";
import { bookingView, endingReply, problemReply } from "../booking-view";
import type { CommandContext, DecisionContext, Reply } from "../change";
import { isCaptured, stayOf } from "../knowledge";
import { formatMoney } from "../money";
import type { Command, Ending, Order, WaitingRequest } from "../order";
import { awaitingGuest, type FurtherPayment, furtherPayments, openPayment } from "../payments/payments";
import { paymentInDoubt } from "../payments/schedule";
import { isOverThreshold } from "../stakes";
import { isResting } from "../states";
import { failAmendment } from "../steps/amendment";
import { refundsUnder } from "../steps/refund";
import type { Draft } from "./draft";

/** A partner's request is never the running command. The order holds its key, and answers it once it is settled. */

/** Why a partner may not ask for this. It has no second person, so what would need one is refused. */
function objectionTo({ order, context }: Draft, command: Command, { thresholds = [] }: CommandContext): string | null {
  const stake = command.action === "refund" ? stakeOf(command, order, context) : null;
  if (stake && isOverThreshold(stake, thresholds))
    return `Nothing was refunded. With ${formatMoney(stake)} at stake it needs a second person, so staff must send it.`;
  if (command.action !== "modify" || command.mayRefund || order.terms.atHotel) return null;
  const { price = order.terms.price, changes } = command;
  const isMoved = (end: "checkIn" | "checkOut"): boolean =>
    Boolean(changes[end]) && changes[end] !== stayOf(order)?.[end];
  const isOtherStay = isMoved("checkIn") || isMoved("checkOut") || changes.dropRoom !== undefined;
  return price.amount < order.terms.price.amount && !isOtherStay
    ? "Nothing was changed. A lower price for the same dates and rooms needs the refunds permission."
    : null;
}

function wait({ progress }: Draft, request: WaitingRequest): void {
  progress.waitingRequests = [...(progress.waitingRequests ?? []), request];
}

/** A guest can walk away from a top-up's 3-D Secure, and until they pass it the supplier has not been asked. */
function awaitsTopUp(order: Order): boolean {
  return order.progress.amendment?.action === "modify" && awaitingGuest(order)?.purpose === "top_up";
}

/** For a quote. A change that waits for the guest would make way. */
export function offerToPartner(action: "cancel" | "modify", order: Order, context: DecisionContext): Offer {
  return offerFor(action, awaitsTopUp(order) ? { ...order, state: "confirmed" } : order, context);
}

function giveUpWaitingChange(draft: Draft, command: Command): boolean {
  const isInTheWay = command.action === "cancel" || (command.action === "modify" && command.price !== undefined);
  if (!isInTheWay || !awaitsTopUp(draft.order)) return false;
  const detail = "Nothing was changed: another request took its place before the guest authenticated the card.";
  failAmendment(draft, { code: "not_possible", detail });
  answerAmended(draft);
  return true;
}

/** False if it is refused, and leaves the order as it was. */
export function applyPartnerCommand(draft: Draft, command: Command, given: CommandContext = {}): boolean {
  const { order, progress, replies } = draft;
  const { action, actor, keyId, operation } = command;
  const movesMoney = action === "refund" || action === "collect";
  if (action !== "cancel" && action !== "modify" && !movesMoney) throw new Error(`A partner cannot ${action}`);
  const record = (): void =>
    draft.record({ kind: "action", actor, keyId, facts: { action, ...definitionOf(action).facts?.(command) } });
  if (action === "cancel" && !isResting(order.state) && !progress.amendment) {
    if (progress.givingUp?.actor.type === "partner") {
      const detail = "The checkout is already being cancelled, by a request under another key.";
      replies.push(problemReply(keyId, order, "invalid_state", detail));
      return false;
    }
    progress.givingUp = command;
    record();
    return true;
  }
  const objection = objectionTo(draft, command, given);
  if (objection) {
    replies.push(problemReply(keyId, order, "not_permitted", objection));
    return false;
  }
  const hasMadeWay = giveUpWaitingChange(draft, command);
  const [entries, open] = [draft.entries.length, openPayment(order)];
  const rejection = definitionOf(action).perform(draft, command);
  if (rejection) {
    const isSettled = order.state === "confirmed" || (movesMoney && order.state === "cancelled");
    replies.push(problemReply(keyId, order, isSettled ? "not_possible" : "invalid_state", rejection.message));
    return hasMadeWay;
  }
  if (openPayment(order) !== open) progress.browserData = given.browserData;
  if (!movesMoney) return true;
  // The request goes into history before what it caused.
  const caused = draft.entries.splice(entries);
  record();
  draft.entries.push(...caused.map((entry) => ({ ...entry, actor, keyId })));
  const subject = action === "refund" ? operation : (openPayment(order)?.reference ?? "");
  wait(draft, { keyId, about: action === "refund" ? "refund" : "payment", subject });
  return true;
}

/** A reply is stored, so it leaves out the secret of another request's payment that waits for the guest. */
function reply(order: Order, keyId: string, status: number, failure: Ending | null | undefined): Reply {
  if (failure) return endingReply(keyId, order, failure);
  const booking = bookingView(order);
  const payments = booking.payments.map((payment) => ({ ...payment, clientSecret: undefined, action: undefined }));
  return { keyId, status, body: JSON.stringify({ ...booking, payments }) };
}

/** A payment that was given up is answered for once nothing more can be charged on it. */
function paymentReply(order: Order, keyId: string, payment: FurtherPayment | undefined): Reply | null {
  if (!payment || payment === openPayment(order)) return null;
  if (isCaptured(payment)) return reply(order, keyId, 201, null);
  const mayBeCharged =
    payment.ending?.code !== "payment_declined" && order.progress.task?.key.startsWith(payment.reference);
  return mayBeCharged || paymentInDoubt(order) === payment ? null : reply(order, keyId, 201, payment.ending);
}

function replyTo(order: Order, { keyId, about, subject, failure }: WaitingRequest): Reply | null {
  if (about === "change") return reply(order, keyId, 200, failure);
  if (about === "payment")
    return paymentReply(
      order,
      keyId,
      furtherPayments(order).find(({ reference }) => reference === subject),
    );
  const refunds = refundsUnder(order, subject);
  if (refunds.some(({ status }) => status === "requested")) return null;
  // If a part has gone, the request must not be repeated under a new key. The rest is owed, and has a case.
  const failed = refunds.every(({ status }) => status === "failed") ? refunds[0] : undefined;
  return reply(order, keyId, 201, failed && { code: "not_possible", detail: `The ${failedRefundText(failed)}` });
}

function answerAmended(draft: Draft): void {
  const { order, amended, replies } = draft;
  if (amended?.amendment.actor.type !== "partner") return;
  const { amendment, failure } = amended;
  const { keyId, operation: subject } = amendment;
  if (amendment.action === "cancel" || !amendment.price) replies.push(reply(order, keyId, 200, failure));
  else wait(draft, { keyId, about: "change", subject, failure: failure ?? undefined });
  draft.amended = null;
}

/** At the end of each decision. */
export function answerPartner(draft: Draft): void {
  const { order, progress, replies } = draft;
  answerAmended(draft);
  if (progress.further) progress.guestKeyId = awaitingGuest(order) && openPayment(order)?.keyId;
  if (progress.pendingCall) return;
  const ofLast = progress.followers && paymentReply(order, "", progress.further?.at(-1));
  if (ofLast) draft.answerFollowers(ofLast);
  if (!progress.waitingRequests) return;
  const waiting = progress.waitingRequests.filter((request) => {
    const answer = replyTo(order, request);
    if (answer) replies.push(answer);
    return !answer;
  });
  progress.waitingRequests = waiting.length > 0 ? waiting : undefined;
}
