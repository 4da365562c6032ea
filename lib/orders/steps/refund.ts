import { agreedToKeep, inPriceCurrency, isChargedBack, isRefundOf, kept, keptOn, sum } from "../balance";
import type { ProviderRefund, RequestOf } from "../calls";
import { agreeToKeep, recoverLoss } from "../decision/agreed";
import { type Draft, ruleOut } from "../decision/draft";
import { recheck } from "../decision/look-ups";
import { awaitResult } from "../decision/results";
import { learnRefund, refundTarget, updateRefund } from "../decision/seen";
import { isReplayable, paymentIdOf, required } from "../knowledge";
import type { Money } from "../money";
import { awaitedOperation, failedCapture, resultDueAt } from "../operations";
import type { Order, PendingCall, Refund } from "../order";
import { paymentFreshness, paymentOf, paymentsOf } from "../payments/payments";
import type { Readiness, StepDefinition } from "./index";

/** One request makes a refund on each payment that it draws on. */
export function refundsUnder({ progress }: Order, operation: string): Refund[] {
  return progress.refunds.filter(({ id }) => id.endsWith(`-refund-${operation}`));
}

/** The latest payment gives back first, since its card is the likeliest to be the one that the guest still has. */
function shareOut(draft: Draft, amount: number, operation: string, details: Partial<Refund>): void {
  const { order, now } = draft;
  const made = refundsUnder(order, operation);
  let left = amount;
  for (const payment of paymentsOf(order).reverse()) {
    if (made.some((refund) => isRefundOf(order, refund, payment))) continue;
    const share = Math.min(left, keptOn(order, payment));
    if (share <= 0) continue;
    left -= share;
    const refund = { id: draft.keyFor("refund", operation, payment), amount: inPriceCurrency(order, share), at: now };
    updateRefund(draft, {
      ...refund,
      ...refundTarget(draft, payment),
      status: "requested",
      providerId: null,
      ...details,
    });
  }
}

/** Agrees to give that much back, and gives the part of it that was not owed already. */
export function requestRefund(draft: Draft, { amount }: Money, operation: string, byPartner?: true): Money {
  const { order, progress } = draft;
  const before = agreedToKeep(order);
  // An operation refunds once, however often it is asked for. After a restore, the provider can know of it first.
  const made = refundsUnder(order, operation);
  const standing = sum(made.filter(({ status }) => status !== "failed"));
  const isRepeat = standing > 0 && !progress.further;
  agreeToKeep(draft, Math.min(before, kept(order) - (isRepeat ? 0 : Math.max(0, amount - standing))));
  if (!isChargedBack(order)) {
    const failed = progress.refunds.findLast(({ status }) => status === "failed");
    const replaces = failed && kept(order) - before > 0 ? failed.id : undefined;
    shareOut(draft, amount - sum(made), operation, { replaces, byPartner });
  }
  return inPriceCurrency(order, before - agreedToKeep(order));
}

/** After a restore, the event of a lost refund passes for one made elsewhere, until a replay shows whose it is. */
export function learnOwnRefund(draft: Draft, said: ProviderRefund, call: PendingCall): void {
  const { order, progress } = draft;
  const own = progress.refunds.find(({ id, providerId }) => id === said.operation && providerId === null);
  const twin = progress.refunds.find(({ external, providerId }) => external && providerId === said.id);
  if (!own || !twin) {
    learnRefund(draft, paymentOf(order, call), said);
    return;
  }
  progress.refunds = progress.refunds.filter((refund) => refund !== twin);
  updateRefund(draft, { ...own, providerId: said.id, status: twin.status, failure: twin.failure });
  if (twin.at > own.at || twin.status === "failed") return;
  // The repeated request agreed to give it up a second time.
  const recovered = recoverLoss(draft, "refund", () => own.amount.amount);
  if (recovered > 0) agreeToKeep(draft, Math.min(kept(order), agreedToKeep(order) + recovered));
}

function refundOf({ progress }: Order, id: string | undefined): Refund {
  return required(
    progress.refunds.find((refund) => refund.id === id),
    "refund",
  );
}

export const refundStep: StepDefinition<"refund"> = {
  changes: true,
  topic: "payment",
  request(order, task): RequestOf<"refund"> {
    const payment = paymentOf(order, task);
    return {
      paymentId: paymentIdOf(payment),
      reference: payment.reference,
      amount: refundOf(order, task.subject).amount,
    };
  },
  prepare(draft, task): Readiness {
    const { order } = draft;
    const checking = recheck(draft, task, "payment");
    if (checking) return checking;
    const refuse = (detail: string): Readiness => ruleOut(draft, { code: "not_possible", detail });
    // The provider may refuse to refund what it has not finished capturing.
    const payment = paymentOf(order, task);
    const capture = awaitedOperation(payment);
    if (capture && draft.now < resultDueAt(capture.at, draft.context)) return awaitResult(draft, capture.at);
    if (failedCapture(payment)) return refuse("Not sent, because the charge had failed.");
    if (isChargedBack(order)) return refuse("Not sent, because the payment is disputed.");
    // It fitted when it was asked for, so a shortfall now comes from a refund or a dispute since.
    if (kept(order) < agreedToKeep(order) || keptOn(order, payment) < 0)
      return refuse("Not sent, because the guest has since had money back another way.");
    return "ready";
  },
  settle: ({ order }, task) => refundOf(order, task.subject).status !== "requested",
  // Once the key has expired no replay can settle it, so a look-up that shows no such refund does.
  isDisproved: ({ order, progress, now, context }, unknownOutcome) =>
    context.payments.canFind &&
    paymentFreshness(order) === "known" &&
    now >= unknownOutcome.quietAt &&
    !isReplayable(required(progress.task, "task"), context),
  refuse(draft, refusal, task): boolean {
    updateRefund(draft, { ...refundOf(draft.order, task.subject), status: "failed", failure: refusal.detail });
    return true;
  },
};
