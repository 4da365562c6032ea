import { isRefundOf } from "../balance";
import type { Dispute, Payment, PaymentReport } from "../calls";
import type { DecisionContext, Fact } from "../change";
import { openCase, refundStanding, required } from "../knowledge";
import { formatMoney, sameMoney } from "../money";
import { type AwaitedResult, awaitedResults, mayBeCaptured, resultDueAt, standingOf } from "../operations";
import type { Cause, Order, PaymentOperation, Refund } from "../order";
import { type OrderPayment, paymentNamed, paymentOf } from "../payments/payments";
import { isResting } from "../states";
import { OPERATION_LABELS, providerLabel } from "../wording";
import { Draft, type Move } from "./draft";
import { lookForLostCharge } from "./restore";
import { learnPayment, refundTarget, updateRefund } from "./seen";
import { FOLLOW_EVERY_MS, nextLookMs } from "./timing";

/** Folds in what is heard of a payment that cannot be looked up: answers, signed events, and a person's word. */

type Result = Exclude<PaymentReport, { about: "dispute" }>;
type Reported = Omit<Extract<Fact, { type: "payment_report" }>, "type">;
type Heard = Omit<PaymentOperation, "at">;

/** A payment has one authorisation, whatever ids its answers and events bear. */
const AUTHORISATION = "authorisation";

/** Stands in for the id that an answer would have given. */
const UNANSWERED = "unanswered";

/** The same, for an operation whose reversal is heard of before it is. */
const UNMATCHED = "unmatched";

const AUTHORISATION_RESULTS: Readonly<Partial<Record<Payment["status"], PaymentOperation["status"]>>> = {
  processing: "pending",
  held: "succeeded",
  declined: "failed",
};

/** An answer can be a replay of an old one, so it is only one more word on its own operation. */
export function learnAnswer(draft: Draft, own: OrderPayment, said: Payment, key: string): void {
  const { seen } = own;
  const before = required(seen.payment, "payment");
  const { status, amount, acceptedAs, action, clientSecret, holdExpiresAt, declineReason: failure } = said;
  seen.payment = { ...before, id: said.id ?? before.id, holdExpiresAt: holdExpiresAt ?? before.holdExpiresAt };
  if (said.storedMethod) seen.payment.storedMethod = said.storedMethod;
  const authorised = AUTHORISATION_RESULTS[status];
  if (authorised) {
    learnOperation(draft, own, { id: AUTHORISATION, step: "authorise", status: authorised, amount, failure });
  } else if (status === "captured" || status === "released") {
    learnOperation(draft, own, {
      id: acceptedAs ?? key,
      step: status === "captured" ? "capture" : "release",
      status: acceptedAs ? "pending" : "succeeded",
      amount,
      precautionary: (status === "released" && before.status === "action_required") || undefined,
    });
  } else if (seen.operations?.length === 0) {
    seen.payment = { ...seen.payment, status, action, clientSecret, at: draft.now };
  }
}

/** False if it is no news. */
export function learnReport(draft: Draft, { paymentId, reference, report }: Reported): boolean {
  const { order, progress, context } = draft;
  const own = paymentNamed(order, paymentId, reference);
  if (!own) return false;
  const { seen } = own;
  const { payment, operations } = seen;
  if (!payment || !operations || (payment.id ?? paymentId) !== (paymentId ?? payment.id)) return false;
  const { refunds } = progress;
  if (report.about === "dispute") learnDisputeStage(draft, own, report);
  else if (report.about === "refund") learnRefundResult(draft, own, report);
  else learnOperation(draft, own, operationOf(operations, report, report.about));
  const storedMethod = report.about === "authorise" && !payment.storedMethod && report.storedMethod;
  if (storedMethod) seen.payment = { ...required(seen.payment, "payment"), storedMethod };
  if (seen.payment === payment && progress.refunds === refunds) return false;

  seen.payment = { ...required(seen.payment, "payment"), id: payment.id ?? paymentId };
  if (report.about === "release" && report.result === "failed" && paymentId && seen === draft.seen)
    lookForLostCharge(draft, true);
  if (report.about !== "dispute" && seen.operations !== operations) {
    // A release by our reference that found no payment has no amount.
    const what = `the ${OPERATION_LABELS[report.about]}${report.amount.amount > 0 ? ` of ${formatMoney(report.amount)}` : ""}`;
    const result = report.result === "succeeded" ? "succeeded." : `failed: ${report.failure ?? "no reason was given"}`;
    draft.notice(`${providerLabel(context.payments.name)} reports that ${what} ${result}`);
  }
  return true;
}

export function isNews(order: Order, reported: Reported, context: DecisionContext): boolean {
  return learnReport(new Draft(order, context), reported);
}

function operationOf(known: PaymentOperation[], report: Result, step: PaymentOperation["step"]): Heard {
  const { id, result, amount, failure } = report;
  const heard = { id, step, amount, failure, status: result === "succeeded" ? result : "failed" } as const;
  if (step === "authorise") return { ...heard, id: AUTHORISATION };
  // A capture that came back has most likely used up the hold, so a release that then fails has found nothing.
  if (step === "release" && result === "failed" && known.findLast((one) => one.step === "capture")?.reversedAs)
    return { ...heard, status: "succeeded", precautionary: true };
  if (result !== "reversed") return heard;
  // A reversal may bear an id of its own, and must not pass for another attempt while the first stands.
  const alike = known.filter((one) => one.step === step && sameMoney(one.amount, amount));
  const taken =
    known.find((one) => one.id === id || one.reversedAs === id) ??
    alike.find((one) => one.status !== "failed") ??
    // A person may have seen the failure first. Left on their word, it would give way to the success that it undid.
    alike.findLast((one) => one.vouched && one.id !== UNANSWERED);
  return { ...heard, id: taken?.id ?? UNMATCHED, reversedAs: id };
}

/** A failure undoes a success, whichever is heard first. But a hold that was ever reported may be there. */
function outranks(heard: Heard, known: PaymentOperation): boolean {
  if (heard.status === "pending") return false;
  if (known.status === "pending" || known.vouched) return true;
  if (heard.reversedAs && !known.reversedAs) return true;
  if (heard.step === "release" && heard.precautionary) return false;
  return heard.status !== known.status && (heard.status === "failed") !== (heard.step === "authorise");
}

function learnOperation({ now }: Draft, own: OrderPayment, heard: Heard): void {
  const { seen } = own;
  const isNamed = heard.id !== UNANSWERED && !seen.operations?.some(({ id }) => id === heard.id);
  const isItsReversal = (one: PaymentOperation): boolean => isNamed && one.id === UNMATCHED && one.step === heard.step;
  if (seen.operations?.some(isItsReversal)) {
    seen.operations = seen.operations.map((one) => (isItsReversal(one) ? { ...one, id: heard.id } : one));
    seen.payment = { ...required(seen.payment, "payment"), at: now };
    return;
  }
  const all = seen.operations ?? [];
  // A person's word on a call that was never answered makes way for the provider's, under the provider's id.
  const known =
    all.find(({ id, step }) => id === heard.id && step === heard.step) ??
    all.find(({ id, step }) => id === UNANSWERED && step === heard.step && heard.status !== "pending");
  if (known && !outranks(heard, known)) return;
  const operation = { ...heard, at: known?.at ?? now };
  seen.operations = known ? all.map((one) => (one === known ? operation : one)) : [...all, operation];

  const { status, because } = required(standingOf(seen.operations), "operation");
  const before = required(seen.payment, "payment");
  const { amount, failure } = required(because.at(-1), "operation");
  const captures = because.filter((one) => one.step === "capture" && one.status === "succeeded");
  const amounts = captures.map((one) => one.amount.amount);
  // Parts cannot add up to more than was held, so beyond that they are one capture, reported under two ids.
  const total = Math.max(
    0,
    ...amounts,
    Math.min(
      amounts.reduce((sum, part) => sum + part, 0),
      own.amount.amount,
    ),
  );
  seen.payment = {
    ...before,
    status,
    amount: status === "released" ? before.amount : total > 0 ? { ...amount, amount: total } : amount,
    declineReason: status === "declined" ? failure : undefined,
    action: undefined,
    clientSecret: undefined,
    at: now,
  };
}

/** An event does not bear our key. Should it take someone else's refund for ours, the guest still has the same back. */
function refundMeant(order: Order, own: OrderPayment, { id, result, amount }: Result): Refund | undefined {
  const refunds = order.progress.refunds.filter((refund) => isRefundOf(order, refund, own));
  const alike = refunds.filter((refund) => sameMoney(refund.amount, amount));
  const unnamed = alike.filter(({ providerId }) => providerId === null);
  const made = result === "reversed" ? alike : [];
  return (
    refunds.find((refund) => refund.providerId === id || refund.reversedAs === id) ??
    // One whose outcome is unknown may never have been made, so it is left to its own result or to a person.
    made.findLast(({ status }) => status === "succeeded") ??
    unnamed.find((refund) => refundStanding(order, refund) === "unknown") ??
    made.findLast(({ status }) => status === "pending") ??
    made.findLast(({ vouched }) => vouched) ??
    unnamed.findLast(({ vouched, reversedAs }) => (reversedAs ? result !== "reversed" : vouched))
  );
}

function learnRefundResult(draft: Draft, own: OrderPayment, report: Result): void {
  const { id, result, amount, failure } = report;
  const known = refundMeant(draft.order, own, report);
  const refund = known ?? { id, ...refundTarget(draft, own), amount, at: draft.now, providerId: null, external: true };
  // A reversal may bear an id of its own, so it leaves the refund to be named by its answer or its result.
  const providerId = refund.providerId ?? (result === "reversed" ? null : id);
  const status = result === "succeeded" ? result : "failed";
  // A reversal under an id of its own was taken for this refund's. Now that this has its own, that was another's.
  if (result === "reversed" && known?.reversedAs && known.reversedAs !== id) {
    updateRefund(draft, { ...known, reversedAs: id });
    learnRefundResult(draft, own, { ...report, id: known.reversedAs });
    return;
  }
  if (known && !known.vouched && (known.status === "failed" || known.status === status)) {
    if (providerId !== known.providerId) updateRefund(draft, { ...known, providerId });
    return;
  }
  const reversedAs = result === "reversed" ? id : undefined;
  updateRefund(draft, { ...refund, providerId, status, failure, reversedAs, vouched: undefined });
}

/** One dispute passes each stage once, and in order. */
function couldFollow({ stage = 0, stageAt = 0 }: Dispute, said: Dispute & { stage: number }): boolean {
  const laterBy = said.openedAt - stageAt;
  return laterBy === 0 || Math.sign(laterBy) === Math.sign(said.stage - stage);
}

function learnDisputeStage(
  draft: Draft,
  own: OrderPayment,
  { about: _about, ...report }: Extract<PaymentReport, { about: "dispute" }>,
): void {
  const price = own.amount;
  // An issuer can state it in the card's currency, which cannot be set against the price.
  const said = report.amount.currency === price.currency ? report : { ...report, amount: price };
  const payment = required(own.seen.payment, "payment");
  const all = payment.disputes ?? [];
  const isWhole = ({ amount }: Dispute): boolean => sameMoney(amount, price);
  // Its events need not share an id. Unless they have, two for the whole charge at once are taken for one.
  const known =
    all.find((one) => one.id === said.id) ??
    all.findLast((one) => !one.keepsId && isWhole(one) && isWhole(said) && couldFollow(one, said));
  if (known && (known.stage ?? 0) >= said.stage) return;
  const { id, openedAt } = known ?? said;
  const dispute = { ...said, id, openedAt, stageAt: said.openedAt, keepsId: known?.id === said.id || undefined };
  const disputes = known ? all.map((one) => (one === known ? dispute : one)) : [...all, dispute];
  learnPayment(draft, own, { ...payment, disputed: true, disputes });
}

/** Why the provider has already reported as failed the call that this answer says it accepted. */
export function reportedFailure({ seen }: OrderPayment, answer: unknown): string | null {
  const operation = seen.operations?.find(({ id }) => id === (answer as Payment).acceptedAs);
  return operation?.status === "failed" ? (operation.failure ?? "The provider reported that it failed.") : null;
}

/** Nothing can be asked, so the order only wakes to see whether the silence has become a case. */
export function awaitResult(draft: Draft, since: number): Move {
  const { order, progress, now, context } = draft;
  const dueAt = resultDueAt(since, context);
  if (dueAt > now) return draft.waitUntil(dueAt);
  // An order at rest may ask its supplier each time that it wakes.
  const isAtRest = isResting(order.state) && !progress.task && !progress.amendment;
  return draft.waitUntil(now + (isAtRest ? FOLLOW_EVERY_MS : nextLookMs(now - since, context.jitter)));
}

// A person's word

type Question = Omit<AwaitedResult, "since">;

/** The call whose outcome a person could read in the provider's own dashboard, since we cannot ask for it. */
export function unansweredCall(order: Order): Question | null {
  const { task, refunds } = order.progress;
  if (!order.seen.operations || !task?.stuck) return null;
  const { reference, amount } = paymentOf(order, task);
  const refund = refunds.find(({ id }) => id === task.subject);
  if (refund) return task.unknownOutcome && { id: refund.id, reference, step: "refund", amount: refund.amount };
  if (mayBeCaptured(order)) return { id: UNANSWERED, reference, step: "capture", amount };
  const { step } = task;
  const isOpen = step === "release" || (step === "capture" && task.unknownOutcome);
  return isOpen ? { id: UNANSWERED, reference, step, amount } : null;
}

/** The call that a person is asked about when they close that case. */
export function questionOf(order: Order, cause: Cause): Question | null {
  const finding = openCase(order, cause)?.finding;
  if (cause === "result_overdue") return awaitedResults(order).find(({ id }) => resultFinding(id) === finding) ?? null;
  return cause === "payment_unknown" || cause === "void_blocked" ? unansweredCall(order) : null;
}

export function vouchForResult(draft: Draft, question: Question, status: "succeeded" | "failed"): void {
  const { id, reference, step, amount } = question;
  const own = required(paymentNamed(draft.order, null, reference), "payment");
  const { task, refunds } = draft.progress;
  const failure = status === "failed" ? "A person found that it had not gone through." : undefined;
  const word = { status, failure, vouched: true } as const;
  const refund = refunds.find((one) => one.id === id);
  if (step !== "refund") learnOperation(draft, own, { id, step, amount, ...word });
  else updateRefund(draft, { ...required(refund, "refund"), ...word });
  if (id === UNANSWERED && failure && task?.step === step)
    Object.assign(task, { unknownOutcome: null, refusal: { code: "payment_declined", detail: failure } });
}

export function resultFinding(id: string): string {
  return `result:${id}`;
}
