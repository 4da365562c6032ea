import { offerFor } from "../../../orders/actions/index";
import { mayUseNewKey } from "../../../orders/actions/retry";
import type { DecisionContext } from "../../../orders/change";
import { MOST_INTERRUPTIONS } from "../../../orders/decision/interruptions";
import { questionOf, unansweredCall } from "../../../orders/decision/results";
import { isBlockedByFee, isReplayable, providerFor } from "../../../orders/knowledge";
import { formatMoney } from "../../../orders/money";
import type { Order } from "../../../orders/order";
import { furtherPaymentOf, openPayment } from "../../../orders/payments/payments";
import { isResting } from "../../../orders/states";
import { OPERATION_LABELS, PURPOSE_LABELS, providerLabel, RESOLUTION_LABELS } from "../../../orders/wording";
import { type Advice, type Advisers, AUTOMATIC, advise, resolving, type Situation } from "./advice";

/** For a call that has no answer, or keeps failing. */

/** Whether a Retry would only be given the same stored error, with no new key that is safe. */
export function meetsStoredError(order: Order, context: DecisionContext): boolean {
  const { task } = order.progress;
  if (!task?.lastFailure?.replayed || !task.unknownOutcome || task.step === "create_payment") return false;
  return !mayUseNewKey(order) && isReplayable(task, context);
}

function inTheirDashboard({ order, open }: Situation, provider: string): Advice {
  const asked = questionOf(order, open.cause);
  const what = asked ? `${OPERATION_LABELS[asked.step]} of ${formatMoney(asked.amount)}` : "payment";
  return resolving(
    `See at ${provider} whether the ${what} went through`,
    `${provider} has no look-up. Find the payment in its own dashboard, and record what that shows.`,
  );
}

function withoutLookUp(situation: Situation, provider: string): Advice[] {
  if (unansweredCall(situation.order)) return [inTheirDashboard(situation, provider)];
  const why = `${provider} has not said whether it holds the money, and cannot be asked. Void releases any hold under our reference.`;
  return [advise("void", why)];
}

function stuckStep(situation: Situation): Advice[] {
  const { order, context, open } = situation;
  const { task } = order.progress;
  if (!open.needsPerson) return [AUTOMATIC];
  const provider = providerLabel(open.provider);
  if (task && meetsStoredError(order, context)) {
    const why = `${provider} replays a stored error for this key, and under a new key the step could happen twice. Retry once the key has expired.`;
    return [{ action: null, why, until: task.startedAt + (providerFor(task.step, context).replayMs ?? 0) }];
  }
  if (task?.lastFailure?.replayed) {
    const isRekeyed = mayUseNewKey(order) || task.step === "create_payment";
    const then = isRekeyed
      ? "Retry uses a new one, which is safe for this step"
      : "That key is expiring or has expired";
    return [advise("retry", `${provider} stored an error under this step's key. ${then}.`)];
  }
  if (task?.unknownOutcome && order.seen.operations) return withoutLookUp(situation, provider);
  if (task?.unknownOutcome && task.step !== "capture")
    return [advise("check", `Only ${provider} knows what happened, and its answer settles this.`)];
  return [advise("retry", `The step has not gone through at ${provider}, and repeating it is safe.`)];
}

/** The same advice, but it says which payment it is about, and that giving that up costs no room. */
function stuckPayment(situation: Situation): Advice[] {
  const { order, context } = situation;
  const { task } = order.progress;
  const payment = task && task.step !== "refund" ? furtherPaymentOf(order, task) : undefined;
  if (!payment) return stuckStep(situation);
  const about = `This is about the ${PURPOSE_LABELS[payment.purpose]} of ${formatMoney(payment.amount)}.`;
  const mayVoid =
    payment === openPayment(order) &&
    (isResting(order.state) || order.progress.amendment) &&
    offerFor("void", order, context).available;
  const giveUp = mayVoid ? " Void gives this payment up, and leaves the booking as it is." : "";
  return stuckStep(situation).map((one) => ({ ...one, why: `${about} ${one.why}${giveUp}` }));
}

function blockedVoid(situation: Situation): Advice[] {
  const { order, supplier } = situation;
  if (isBlockedByFee(order))
    return [advise("void", "Cancelling the room costs a fee, which nobody has agreed to yet.")];
  if (order.progress.voidStopped)
    return [
      advise(
        "void",
        "Cancelling the room costs a fee. Void again to bear it, or Retry to keep the room and charge the guest.",
      ),
    ];
  const refused = unansweredCall(order)
    ? inTheirDashboard(situation, situation.payments)
    : resolving(
        `Have ${supplier} cancel the booking, or write off ${situation.atRisk}`,
        `${supplier} refused to cancel, and will bill the room unless it relents.`,
      );
  return [...(order.progress.task?.refusal ? [refused] : []), ...stuckStep(situation)];
}

/** It answers for every case of the order, since nothing is checked or tried meanwhile. */
export const HALTED: Advice = {
  action: null,
  title: "Find the cause of the crashes, then choose Check now",
  why: `The process or module that was working on this order stopped ${MOST_INTERRUPTIONS} times in a row, so the order may be what stops it. Give its reference to whoever runs Onceover. Nothing more is sent for it until a person acts on it, which allows one more try.`,
};

export const STUCK_ADVICE: Advisers = {
  payment_unknown: stuckPayment,
  provider_unreachable: stuckPayment,
  account_fault: ({ open }) => [
    {
      action: null,
      title: `Mend our account or key at ${providerLabel(open.provider)}`,
      why: "The timeline has its answer. Onceover keeps trying, and goes on by itself.",
    },
  ],
  result_overdue: (situation) => [
    {
      ...inTheirDashboard(situation, situation.payments),
      why: `Check that ${situation.payments}'s webhook reaches us: a late event closes this. Or record what its own dashboard shows.`,
    },
  ],
  void_blocked: blockedVoid,
  look_up_failing: ({ order, open, supplier }) => [
    ...(order.seen.booking?.attested && order.progress.hints.booking !== undefined
      ? [
          resolving(
            `Phone ${supplier} to ask whether the booking stands`,
            `${supplier} does not show this booking, so record its answer. To cancel, do that on the call, choose “${RESOLUTION_LABELS.booking_gone}”, then Refund.`,
          ),
        ]
      : []),
    advise(
      "check",
      `Onceover keeps asking. If ${providerLabel(open.provider)} still cannot say, phone it and record its answer with Resolve.`,
    ),
  ],
  crash_loop: () => [HALTED],
  engine_fault: () => [
    advise(
      null,
      "This is a fault in Onceover. Give the order's reference to whoever runs it. It is tried again each minute.",
    ),
  ],
};
