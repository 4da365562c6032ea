import { bookingView, checkoutReply, problemReply } from "../booking-view";
import type { RequestOf } from "../calls";
import type { Fact } from "../change";
import type { Draft } from "../decision/draft";
import { awaitingGuest, firstPayment, openPayment, paymentOf } from "../payments/payments";
import { isResting } from "../states";
import type { StepDefinition } from "./index";

/** 3-D Secure at a provider that holds nothing until we hand it what the guest's browser gave. */

/** The request is answered as the checkout is, unless the guest has more to do. False if it starts nothing. */
export function applyAuthentication(draft: Draft, fact: Extract<Fact, { type: "authentication" }>): boolean {
  const { order, progress, replies } = draft;
  const { keyId, operation, browserData } = fact;
  if (!progress.further && (progress.amendment || order.state === "cancelled")) {
    replies.push(problemReply(keyId, order, "invalid_state", "The checkout has ended, and the booking has changed."));
    return false;
  }
  // The provider's event can be here before the guest is.
  if (isResting(order.state) && !progress.further) replies.push({ ...checkoutReply(order), keyId });
  else progress.followers = [...(progress.followers ?? []), keyId];
  const payment = awaitingGuest(order);
  if (!payment?.seen.payment?.action || progress.ending) return false;

  progress.browserData = browserData;
  draft.begin("authenticate", { key: draft.keyFor("authenticate", operation, payment) });
  if (!progress.pendingCall) draft.forgetFreshness();
  return true;
}

export const authenticateStep: StepDefinition<"authenticate"> = {
  changes: true,
  topic: "payment",
  request(order, task): RequestOf<"authenticate"> {
    const { reference, amount } = paymentOf(order, task);
    return { reference, amount };
  },
  settle(draft, task): boolean {
    if (paymentOf(draft.order, task).seen.payment?.status !== "action_required") return true;
    if (!task.succeeded) return false;
    // The booking shows its next action only once this step is over.
    draft.progress.task = null;
    draft.answerFollowers({ status: 202, body: JSON.stringify(bookingView(draft.order)) });
    return true;
  },
  // The provider could not use what was sent. The guest may yet bring something that it can.
  refuse(draft, { detail }): true {
    draft.answerFollowers(problemReply("", draft.order, "not_possible", detail));
    return true;
  },
};

/** It is kept only while its call may have to be sent, or sent again. */
export function dropUsedBrowserData({ order, progress }: Draft): void {
  if (!progress.browserData) return;
  const payment = progress.further ? openPayment(order) : firstPayment(order);
  const isUnused =
    payment && ((payment.seen.payment?.status ?? "new") === "new" || progress.task?.step === "authenticate");
  if (!isUnused || progress.ending) progress.browserData = undefined;
}
