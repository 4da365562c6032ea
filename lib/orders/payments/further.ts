import { balanceOf, inPriceCurrency } from "../balance";
import type { DecisionContext } from "../change";
import { recheckRoom } from "../checkout";
import { type Draft, type Move, ruleOut } from "../decision/draft";
import { ERASED } from "../decision/erasure";
import { lookUp } from "../decision/look-ups";
import { awaitResult } from "../decision/results";
import { BOOK_WITHIN_MS } from "../decision/timing";
import { hasFlag, isCaptured, isHeld, isPaymentStep, STARTING_STEPS } from "../knowledge";
import type { Money } from "../money";
import { awaitedOperation, failedCapture, isReleaseTried, mayYetBeCharged } from "../operations";
import type { Card, Ending, Order, TaskStep } from "../order";
import { isResting } from "../states";
import type { Readiness, StepDefinition } from "../steps/index";
import {
  AUTHORISING,
  CAPTURING,
  decline,
  declineOf,
  giveUpTask,
  mayHoldMoney,
  NOT_AUTHENTICATED,
  waitForGuest,
} from "./card";
import {
  FROM_THE_BROWSER,
  type FurtherPayment,
  furtherPaymentOf,
  furtherPayments,
  isReplaced,
  type OrderPayment,
  openPayment,
  paymentOf,
  paymentsOf,
} from "./payments";
import { balanceTries, nextBalanceTry, paymentInDoubt } from "./schedule";

/**
 * A payment after the checkout's own: create, authorise, capture. It is captured only while the order still lacks that
 * much, and is otherwise released. A new one starts only once no earlier one can be charged.
 */

type NewPayment = Pick<FurtherPayment, "purpose" | "amount" | "card" | "keyId" | "guestAbsent" | "replaces">;

/** `name` derives from the request's key or the schedule, so a retry after a restore meets the same payment. */
export function addPayment(draft: Draft, name: string, payment: NewPayment): FurtherPayment {
  const { order, progress, now } = draft;
  // Not a hyphen, which Adyen reads as a break between several references.
  const reference = `${order.reference}_${name.toUpperCase()}`;
  const added = { ...payment, reference, at: now, seen: { payment: null } };
  progress.further = [...furtherPayments(order), added];
  return added;
}

/** The card that last paid, if it can be charged again without the guest. */
export function cardOnFile(order: Order): Card | null {
  const { card, seen } = paymentsOf(order).findLast(isPaidByKeptCard) ?? { card: order.terms.card, seen: order.seen };
  const paymentMethod = seen.payment?.storedMethod ?? card?.paymentMethod;
  if (!card || !paymentMethod || paymentMethod === FROM_THE_BROWSER || card.paymentMethod === ERASED) return null;
  return { provider: card.provider, unit: card.unit, paymentMethod, customer: card.customer };
}

/** A card given for a top-up alone is not the order's. */
function isPaidByKeptCard(payment: OrderPayment): boolean {
  return isCaptured(payment) && payment.purpose !== "top_up";
}

export function endPayment(draft: Draft, payment: FurtherPayment, ending: Ending): void {
  const { task } = draft.progress;
  payment.ending = ending;
  if (task && isPaymentStep(task.step) && furtherPaymentOf(draft.order, task) === payment) giveUpTask(draft);
}

function whyUnwanted(order: Order, { purpose, amount, replaces = 0 }: FurtherPayment): string | null {
  const { amendment, ending } = order.progress;
  if (ending || amendment?.action === "cancel") return "The booking is being cancelled.";
  // The balance grows by a top-up only once its change is made.
  if (purpose === "top_up" && amendment?.price && amendment.price.amount > order.terms.price.amount) return null;
  const isMadeGood = replaces > 0 && (isCaptured(order) || isReplaced(order) || order.agreed.settledOutside);
  return isMadeGood || amount.amount - replaces > balanceOf(order) ? "The order no longer lacks that much." : null;
}

function endingOf({ order, progress: { task }, now }: Draft, payment: FurtherPayment): Ending | null {
  const failed = failedCapture(payment);
  if (failed) return { code: "payment_declined", detail: failed.failure ?? "The capture failed." };
  const refusal = declineOf(payment);
  if (refusal) return refusal;
  const detail = whyUnwanted(order, payment);
  if (detail) return { code: "not_possible", detail };
  // Whoever asked for it has long left.
  const isUnstarted = task && STARTING_STEPS.includes(task.step) && !task.unknownOutcome;
  return isUnstarted && payment.purpose !== "balance" && now > payment.at + BOOK_WITHIN_MS
    ? { code: "payment_declined", detail: "The payment could not be started within the hour." }
    : null;
}

/** Ends each payment that has failed, or that the order has no more use for. A capture can fail long after it was accepted. */
export function reviewPayments(draft: Draft): void {
  for (const payment of furtherPayments(draft.order)) {
    if (isHeld(payment)) payment.wasHeld = true;
    const ending = payment.ending || isCaptured(payment) ? null : endingOf(draft, payment);
    if (ending) endPayment(draft, payment, ending);
  }
  const open = openPayment(draft.order);
  if (!open || !mayRepeatLostPayment(draft, open)) return;
  stopForRestore(draft, open.amount);
  endPayment(draft, open, { code: "not_possible", detail: "A restore may have lost this same charge." });
}

function begin(draft: Draft, step: TaskStep, payment: Pick<OrderPayment, "reference">): Move {
  return draft.begin(step, { key: draft.keyFor(step, undefined, payment) });
}

/** Null once the money is held. */
export function holdPayment(draft: Draft, payment: FurtherPayment): Move | null {
  const status = payment.seen.payment?.status;
  if (status === "held") return null;
  if (!status && draft.context.payments.canCreate) return begin(draft, "create_payment", payment);
  const awaited = awaitedOperation(payment);
  if (awaited) return awaitResult(draft, awaited.at);
  if (status !== "action_required") return begin(draft, "authorise", payment);
  const waiting = lookUp(draft, "payment") ?? waitForGuest(draft, payment.at);
  if (!waiting) endPayment(draft, payment, { code: "payment_declined", detail: NOT_AUTHENTICATED });
  return waiting ?? "again";
}

/** A release whose result is a failure is not sent again. The hold then shows as a difference. */
function releaseUnused(draft: Draft): Move | null {
  const { order } = draft;
  // A checkout that another card has paid for is confirmed first, since the release can get stuck.
  if (isResting(order.state) && isReplaced(order) && isHeld(order) && !isReleaseTried(order))
    return begin(draft, "release", order);
  for (const payment of furtherPayments(order)) {
    if (payment.ending && mayHoldMoney(draft, payment) && !isReleaseTried(payment))
      return begin(draft, "release", payment);
    const awaited = mayYetBeCharged(payment) && awaitedOperation(payment);
    if (awaited) return awaitResult(draft, awaited.at);
  }
  return null;
}

/** A restore may have lost a try that was due before it, and nothing would stop a second charge. */
function mayRepeatLostTry(dueAt: number, { restoredAt, payments, now }: DecisionContext): boolean {
  const isFoundByReference = payments.canFind && !payments.canCreate;
  return (
    dueAt < (restoredAt ?? 0) && !isFoundByReference && now + payments.timeoutMs >= dueAt + (payments.replayMs ?? 0)
  );
}

/** The same for a payment that had got no further than its first call when the database was backed up. */
function mayRepeatLostPayment({ progress: { task }, context }: Draft, { at, card, seen }: FurtherPayment): boolean {
  // An authorisation whose outcome is unknown is sent again only while its key lasts.
  const isAsked =
    (seen.payment?.id ?? null) !== null || (seen.payment && (task?.step !== "authorise" || task.unknownOutcome));
  return card !== null && !isAsked && mayRepeatLostTry(at, context);
}

function stopForRestore(draft: Draft, atRisk: Money): void {
  draft.progress.scheduleStopped = true;
  const text = "The database was restored, and may have lost a charge for this order. Ask the payment provider.";
  draft.raise("payment_differs", atRisk, text, draft.context.payments.name);
}

function tryBalance(draft: Draft): Move | null {
  const { order, progress, now, context } = draft;
  const dueAt = order.state === "confirmed" ? nextBalanceTry(order) : null;
  if (dueAt === null || now < dueAt) return null;
  // The hotel may have cancelled since it was last heard from.
  const looking = lookUp(draft, "booking");
  if (looking) return looking;
  const [amount, card] = [inPriceCurrency(order, balanceOf(order)), cardOnFile(order)];
  if (mayRepeatLostTry(dueAt, context)) {
    stopForRestore(draft, amount);
    return "again";
  }
  if (hasFlag(order, "payment_differs")) {
    progress.scheduleStopped = true;
    draft.notice("The balance is left to a person, since the provider's records differ and it may have been paid.");
    return "again";
  }
  const name = `B${balanceTries(order).length + 1}`;
  const payment = addPayment(draft, name, { purpose: "balance", amount, card, guestAbsent: true });
  if (card) return "again";
  progress.scheduleStopped = true;
  endPayment(draft, payment, { code: "payment_declined", detail: "The provider kept no card to charge again." });
  return "again";
}

/** Null if no further payment needs anything now. */
export function continuePayments(draft: Draft): Move | null {
  const { order } = draft;
  const open = openPayment(order);
  // Money that is held for the order is taken before any other is let go.
  if (open && isHeld(open)) return begin(draft, "capture", open);
  const releasing = releaseUnused(draft);
  if (releasing) return releasing;
  if (!open) return tryBalance(draft);
  if (!paymentInDoubt(order)) return holdPayment(draft, open);
  endPayment(draft, open, {
    code: "not_possible",
    detail: "An earlier payment may yet turn out to have been charged.",
  });
  return "again";
}

/** In place of the checkout's own. `reviewPayments` acts on a decline. */
export const FURTHER_STEPS: Partial<Record<TaskStep, StepDefinition>> = {
  authorise: {
    ...AUTHORISING,
    settle({ order }, task): boolean {
      const payment = paymentOf(order, task);
      const status = payment.seen.payment?.status ?? "new";
      return awaitedOperation(payment) !== null || (status !== "new" && status !== "processing");
    },
  },
  capture: {
    ...CAPTURING,
    settle: ({ order }, task) => isCaptured(paymentOf(order, task)),
    refuse: decline,
    prepare(draft, task): Readiness {
      const readiness = draft.order.state === "cancelled" ? "ready" : recheckRoom(draft, task);
      if (readiness !== "blocked" || task.unknownOutcome) return readiness;
      return ruleOut(draft, { code: "not_possible", detail: "Not charged, because the booking is not as agreed." });
    },
  },
};
