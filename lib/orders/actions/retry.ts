import { z } from "zod";
import type { DecisionContext } from "../change";
import type { Draft } from "../decision/draft";
import { freshnessAbout } from "../decision/look-ups";
import { isLeftUnpaid } from "../differences";
import {
  isBlockedByFee,
  isGivenUp,
  isPaymentStep,
  isProvenAbsent,
  isReplayable,
  isUnknownBooking,
  STARTING_STEPS,
} from "../knowledge";
import { formatMoney } from "../money";
import type { CommandResult, Order, Task } from "../order";
import { furtherPaymentOf, openPayment, paymentOf, upFrontOf } from "../payments/payments";
import { isResting } from "../states";
import { providerLabel, STEP_LABELS, spanText } from "../wording";
import {
  type ActionDefinition,
  type CommandOf,
  done,
  needsOverride,
  type Offer,
  off,
  on,
  recordOverride,
  refused,
  rejectUnlessOffered,
  tooEarly,
  uncapturable,
} from "./definition";
import { failedRefundText } from "./refund";

const schema = z.object({ action: z.literal("retry"), newKey: z.boolean().optional() });
type Schema = typeof schema;

export const retryAction: ActionDefinition<Schema> = {
  schema,
  offer,
  stake: (_instruction, order, context) => (needsOverride(offer(order, context)) ? order.terms.price : null),
  approvalText: (_instruction, { terms }) =>
    `retry this ${formatMoney(terms.price)} order while its outcome is unknown`,
  needsNoWait: ({ progress: { task }, context }, { newKey }) => !newKey && task !== null && isReplayable(task, context),
  perform,
  failure,
  isUnmet: isLeftUnpaid,
  ownsTask: true,
  versionOptional: true,
};

function offer(order: Order, context: DecisionContext): Offer {
  const { task } = order.progress;
  const price = formatMoney(upFrontOf(order.terms));
  if (!task && isLeftUnpaid(order) && !openPayment(order)) {
    const effect = `Checks the booking, then asks again for ${price}. No more than was held can be captured.`;
    return uncapturable(order) ?? on(`Capture ${price}`, effect);
  }
  if (!task || (task.failedAttempts === 0 && !task.stuck)) return off("No step is stuck.");
  if (wouldGuess(order, task, context))
    return off(`${providerLabel(context.payments.name)} cannot be asked what came of it, so it could happen twice.`);
  if (task.step === "book") return bookingOffer(order, context);
  if (task.step === "modify" && task.unknownOutcome && !isReplayable(task, context))
    return off("A change is never sent twice.");
  if (isBlockedByFee(order)) return off("Cancelling costs more than was allowed. Void shows the fee.");
  const further = furtherPaymentOf(order, task);
  if (task.step === "capture" && !further) {
    return (
      uncapturable(order) ??
      on(`Capture ${price}`, `Checks first, then captures ${price} unless that has already happened.`)
    );
  }
  const step = STEP_LABELS[task.step].toLowerCase();
  const goesOn = STARTING_STEPS.includes(task.step);
  const next = further
    ? ` The payment of ${formatMoney(further.amount)} then goes on.`
    : ` The checkout then goes on to book the room${andCapture(order)}.`;
  const then = goesOn ? next : "";
  return on(`Retry: ${step}`, `Checks first, then tries again to ${step}. It cannot happen twice.${then}`);
}

function andCapture({ terms }: Order): string {
  return terms.atHotel ? "" : ` and capture ${formatMoney(upFrontOf(terms))}`;
}

/** The key no longer protects the call, and no look-up would show the first attempt. Only a release cannot repeat. */
function wouldGuess(order: Order, task: Task, context: DecisionContext): boolean {
  const { seen } = paymentOf(order, task);
  if (!isPaymentStep(task.step) || !task.unknownOutcome || isReplayable(task, context)) return false;
  return task.step !== "release" && (seen.operations !== undefined || seen.payment?.id === null);
}

function bookingOffer(order: Order, context: DecisionContext): Offer {
  const { others, payment } = order.seen;
  const { task } = order.progress;
  if (isGivenUp(order, context.now)) return off("The partner has given the checkout up, so it is not booked again.");
  if (others.length > 0)
    return off("The supplier already has a booking under our reference, so another would be a duplicate.");
  if (payment?.status === "released") return off("The hold has lapsed, so a new booking could not be paid for.");
  const first = context.supplier.canFind ? "Looks for the booking first. If there is none, books" : "Books";
  const effect = `${first} the room${andCapture(order).replace("capture", "captures")}.`;
  if (!task?.unknownOutcome || isReplayable(task, context)) return on(`Book${andCapture(order)}`, effect);
  const override = isUnknownBooking(order, context);
  const risk = override ? " The first attempt could still appear, and would then be a second booking to cancel." : "";
  // A gateway can give up while the supplier behind it is still booking.
  const leftMs = task.unknownOutcome.inherited ? 0 : task.unknownOutcome.deadline - context.now;
  const running = leftMs > 0 ? off(`The first attempt may still be running, for up to ${spanText(leftMs)}.`) : null;
  return tooEarly(order, context) ?? running ?? on(`Book again${andCapture(order)}`, effect + risk, override);
}

/** A payment can be authorised, captured and released only once, whatever the key. A refund can repeat. */
export function mayUseNewKey(order: Order): boolean {
  const { task } = order.progress;
  if (!task || !paymentOf(order, task).seen.payment?.id) return false;
  return task.lastFailure?.replayed === true && ["authorise", "capture", "release"].includes(task.step);
}

function perform(draft: Draft, command: CommandOf<Schema>): CommandResult | null {
  const { order, progress, context } = draft;
  const { task } = progress;
  if (!isResting(order.state)) Object.assign(progress, { goAheadAt: draft.now, voidStopped: undefined });
  if (!task && isLeftUnpaid(order)) {
    const rejection = rejectUnlessOffered(draft, offer);
    if (!rejection) draft.begin("capture", { key: draft.keyFor("capture", command.operation) });
    return rejection;
  }
  if (!task) return done("The check settled it, so nothing was repeated.");
  const rejection = rejectUnlessOffered(draft, offer);
  if (rejection) return rejection;
  if (task.unknownOutcome && !isReplayable(task, context) && task.step !== "create_payment") {
    if (freshnessAbout(order, isPaymentStep(task.step) ? "payment" : "booking") === "unobtainable") {
      return refused("The look-up failed, so it is not safe to send this again.");
    }
    if (task.step === "book" && !isProvenAbsent(order, context)) {
      recordOverride(draft, "retry", "Booked again although the first attempt could still appear.");
    }
  }
  if (command.newKey && !mayUseNewKey(order)) return refused("A new key is not safe for this step.");
  // A provider may have stored the fault under the key, without marking it as a replay.
  const maySpendKey = task.lastFailure?.accountFault && (task.step === "capture" || task.step === "release");
  if (command.newKey || ((task.refusal || maySpendKey) && !task.unknownOutcome)) {
    const key = draft.keyFor(task.step, command.operation, paymentOf(order, task));
    Object.assign(task, { key, rekeyed: task.unknownOutcome !== null, startedAt: draft.now });
    draft.record({ kind: "notice", text: `Sent under the new key ${key}.` });
  }
  Object.assign(task, { permitted: true, notBefore: 0, refusal: null });
  return null;
}

function failure({ progress: { task, cases, refunds } }: Order, { at }: { at: number }): string | null {
  const hasRefundFailed = cases.some(({ cause, openedAt }) => cause === "refund_failed" && openedAt >= at);
  const refund = hasRefundFailed && refunds.findLast(({ status }) => status === "failed");
  if (refund) return `The ${failedRefundText(refund)}`;
  if (!task?.lastFailure?.replayed || !task.unknownOutcome) return null;
  return `Retry did not succeed: the attempt to ${STEP_LABELS[task.step].toLowerCase()} met a stored error.`;
}
