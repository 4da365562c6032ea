import type { RequestOf } from "../calls";
import type { Draft, Move } from "../decision/draft";
import { recheck } from "../decision/look-ups";
import { AUTHENTICATE_WITHIN_MS, nextLookMs } from "../decision/timing";
import { followsRestore, paymentIdOf, required } from "../knowledge";
import { formatMoney, sameMoney } from "../money";
import type { Ending, Order, Task } from "../order";
import type { Readiness, StepDefinition } from "../steps/index";
import { furtherPaymentOf, type OrderPayment, paymentOf } from "./payments";

/** What the calls of every payment share, be it the checkout's own or a further one. */

const MAX_PAYMENT_KEYS = 3;

function newPayment(order: Order, task: Task): RequestOf<"create_payment"> {
  const { reference, amount, card, purpose } = paymentOf(order, task);
  const { clientReference, balanceDueAt } = order.terms;
  const { replaces, guestAbsent } = furtherPaymentOf(order, task) ?? {};
  // A card that the guest gives in place of the deposit's is the one that the balance is charged to.
  const isDeposit = purpose === "deposit" || (balanceDueAt !== undefined && replaces !== undefined && !guestAbsent);
  return { reference, amount, customer: card?.customer, clientReference, keepCard: isDeposit || undefined };
}

/** A payment fails only once it is released, so that nothing can be held on it later. */
export function decline({ order, progress }: Draft, refusal: Ending, task: Pick<Task, "key">): true {
  (furtherPaymentOf(order, task) ?? progress).ending = refusal;
  return true;
}

/** Where it can be, a payment is created first, so that the call which holds money has an id to look up. */
export const createPaymentStep: StepDefinition<"create_payment"> = {
  changes: true,
  topic: null,
  request: newPayment,
  settle: ({ order, context }, task) => paymentOf(order, task).seen.payment !== null || !context.payments.canCreate,
  refuse: decline,
  // An unconfirmed payment holds nothing, so a second one is harmless.
  mayResend: () => true,
  prepare(draft, task): Readiness {
    if (!task.lastFailure?.replayed) return "ready";
    const generation = Number(task.subject ?? 1) + 1;
    if (generation > MAX_PAYMENT_KEYS && !task.permitted) return "blocked";
    draft.notice("The provider stored an error for the unconfirmed payment, so a new one is made under a new key.");
    Object.assign(task, {
      key: draft.keyFor(task.step, String(generation), paymentOf(draft.order, task)),
      subject: String(generation),
      lastFailure: null,
    });
    return "ready";
  },
};

/** From here on there may be a hold, so there is a payment to release, though the provider has not named it. */
function expectPayment({ order, context, now }: Draft, task: Task): void {
  const { seen, amount } = paymentOf(order, task);
  seen.payment ??= { id: null, status: "new", amount, holdExpiresAt: null, at: now };
  if (!context.payments.canFind) seen.operations ??= [];
}

export const AUTHORISING = {
  changes: true,
  topic: "payment",
  request(order, task): RequestOf<"authorise"> {
    const { card, seen } = paymentOf(order, task);
    const { paymentMethod, returnUrl } = required(card, "card");
    const guestAbsent = furtherPaymentOf(order, task)?.guestAbsent;
    const paymentId = seen.payment?.id;
    if (paymentId) return { paymentId, paymentMethod, returnUrl, guestAbsent };
    const { email, ip } = order.terms.guest;
    return { paymentId: null, paymentMethod, returnUrl, guestAbsent, guest: { email, ip }, ...newPayment(order, task) };
  },
  refuse(draft, refusal, task): true {
    const { seen } = paymentOf(draft.order, task);
    if (seen.payment?.id === null) seen.payment = { ...seen.payment, status: "declined" };
    return decline(draft, refusal, task);
  },
  prepare(draft, task): Readiness {
    const { context } = draft;
    // An attempt that a restore has lost may have made a payment, and no key is sure to stop a second.
    if (!followsRestore(context) || context.payments.canCreate || !context.payments.canFind) return "ready";
    expectPayment(draft, task);
    return recheck(draft, task, "payment") ?? "ready";
  },
  onSend: expectPayment,
} satisfies Omit<StepDefinition<"authorise">, "settle">;

/** Why the provider's word on a payment that was confirmed rules it out. */
export function declineOf({ seen: { payment }, amount, card }: OrderPayment): Ending | null {
  const declined = (detail: string): Ending => ({ code: "payment_declined", detail });
  if (payment?.status === "declined") return declined(payment.declineReason ?? "The card was declined.");
  if (payment?.status === "released") return declined("The payment was cancelled at the provider.");
  if (payment?.status === "action_required" && !card?.returnUrl)
    return declined("The card needs 3-D Secure, which needs a returnUrl.");
  const isTaken = payment?.status === "held" || payment?.status === "captured";
  return isTaken && !sameMoney(payment.amount, amount)
    ? declined(`The card allowed ${formatMoney(payment.amount)}.`)
    : null;
}

export const NOT_AUTHENTICATED = "The guest did not authenticate the card in time.";

/** 3-D Secure: the guest has a limited time to authenticate the card. Null once it is over. */
export function waitForGuest(draft: Draft, since: number): Move | null {
  const { now, context } = draft;
  const limit = since + AUTHENTICATE_WITHIN_MS;
  const lookAt = context.payments.canFind ? now + nextLookMs(now - since, context.jitter) : limit;
  return now < limit ? draft.waitUntil(Math.min(limit, lookAt)) : null;
}

export const CAPTURING = {
  changes: true,
  topic: "payment",
  request(order, task): RequestOf<"capture"> {
    const payment = paymentOf(order, task);
    return { paymentId: paymentIdOf(payment), reference: payment.reference, amount: payment.amount };
  },
  onSend({ order, progress }, task): void {
    if (paymentOf(order, task).seen.operations) (furtherPaymentOf(order, task) ?? progress).captureSent = true;
  },
} satisfies Omit<StepDefinition<"capture">, "settle" | "refuse">;

/** Drops the step under way, and keeps of an unnamed payment only what that step leaves in doubt. */
export function giveUpTask({ order, progress, context }: Draft): void {
  const { task } = progress;
  progress.task = null;
  if (!task) return;
  const { seen } = paymentOf(order, task);
  if (!seen.payment || seen.payment.id !== null) return;
  if (task.step === "authenticate" && task.unknownOutcome)
    seen.payment = { ...seen.payment, status: "new", action: undefined };
  const wasNeverMade = task.step === "authorise" && !task.unknownOutcome && !followsRestore(context);
  if (wasNeverMade && seen.payment.status === "new") seen.payment = null;
}

/** Only a payment that was created first can be confirmed again after a decline. */
export function mayHoldMoney({ context }: Draft, { seen: { payment } }: Pick<OrderPayment, "seen">): boolean {
  if (!payment || payment.status === "released" || payment.status === "captured") return false;
  return payment.status !== "declined" || context.payments.canCreate;
}

export const releaseStep: StepDefinition<"release"> = {
  changes: true,
  topic: "payment",
  request(order, task): RequestOf<"release"> {
    const { seen, reference, amount } = paymentOf(order, task);
    return { paymentId: required(seen.payment, "payment").id, reference, amount };
  },
  // It must not hold up a change to the booking. The hold then shows as a difference.
  settle: (draft, task) =>
    !mayHoldMoney(draft, paymentOf(draft.order, task)) || (draft.progress.amendment !== null && !task.unknownOutcome),
  refuse: () => false,
};
