import type { Answer, Payment } from "../../orders/calls";
import { formatMoney, type Money, sameMoney } from "../../orders/money";
import type { PaymentLists } from "../contract";
import { checkEmptyList, checkPaging, periodOf, readPage, rowIn } from "./lists";
import { leftToRefund, type PaymentTrial, type TestPayment } from "./payment-trial";
import type { Check } from "./run";
import { insist, need, outcomeText, succeeded } from "./trial";

/** What the engine relies on: one payment's life from hold to refund, then holds that end in other ways. */

const EVENT_FAILED = "Its event says that it failed.";

function paymentThatIs(trial: PaymentTrial, status: Payment["status"]): TestPayment {
  need(trial.paid().status === status, `The payment is not ${status}.`);
  return trial.paid();
}

function needReplay({ provider }: PaymentTrial): void {
  need(provider.replayMs, "It is assumed not to replay keys.");
}

function needNoCreate(trial: PaymentTrial): void {
  need(!trial.has("create_payment"), "It is never asked to, since a payment has its id before it is authorised.");
}

/** By its event or its look-up, if it has either. */
async function showsAs(trial: PaymentTrial, payment: TestPayment, status: Payment["status"]): Promise<void> {
  insist(await trial.settle(payment), EVENT_FAILED);
  const shown = trial.has("find_payment") ? await trial.find(payment) : payment;
  insist(shown.status === status, `It is shown as ${shown.status}.`);
  insist(sameMoney(shown.amount, payment.amount), `It is shown with ${formatMoney(shown.amount)}.`);
}

export function insistDeclined(answer: Answer<Payment>): void {
  if (answer.outcome === "succeeded") insist(answer.value.status === "declined", `It is ${answer.value.status}.`);
  else insist(answer.outcome === "refused" && answer.reason === "declined", outcomeText(answer));
}

/** In its answer, or else in its event. */
async function insistRefused(
  trial: PaymentTrial,
  payment: TestPayment,
  answer: Answer<{ status: string }>,
): Promise<void> {
  if (answer.outcome === "refused") return;
  insist(succeeded(answer).status === "failed" || !(await trial.settle(payment)), "It went through.");
}

function partOf({ provider, options: { amount } }: PaymentTrial): Money {
  const unit = provider.unitOf(amount.currency);
  const part = Math.floor(amount.amount / 4 / unit) * unit;
  return { ...amount, amount: need(part, "The amount is too small to refund in parts.") };
}

function partKey(trial: PaymentTrial): string {
  return `${trial.paid().reference}-refund`;
}

async function refund(trial: PaymentTrial, payment: TestPayment, amount: Money, key?: string): Promise<void> {
  const made = succeeded(await trial.refund(payment, amount, key));
  insist(made.status !== "failed", "The refund failed.");
  insist(sameMoney(made.amount, amount), `It refunded ${formatMoney(made.amount)}.`);
  insist(await trial.settle(payment), EVENT_FAILED);
}

function listsOf(trial: PaymentTrial): PaymentLists {
  const lists = need(trial.provider.lists, "It has no lists.");
  trial.paid();
  return lists;
}

export const PAYMENT_CHECKS: Check<PaymentTrial>[] = [
  {
    name: "holds the amount on a card",
    async run(trial): Promise<void> {
      const payment = trial.newPayment();
      const { status, amount, declineReason = "" } = succeeded(await trial.authorise(payment));
      insist(status === "held", `The payment is ${status}. ${declineReason}`.trim());
      trial.payment = payment;
      insist(sameMoney(amount, payment.amount), `It holds ${formatMoney(amount)}.`);
    },
  },
  {
    name: "gives the same hold for the same key",
    async run(trial): Promise<void> {
      needReplay(trial);
      const payment = paymentThatIs(trial, "held");
      const { id, status } = succeeded(await trial.authorise(payment));
      insist(id === payment.id, `It authorised again, as ${id}.`);
      insist(status === "held", `The payment is ${status}.`);
    },
  },
  {
    name: "shows the hold, in a look-up or an event",
    async run(trial): Promise<void> {
      const payment = paymentThatIs(trial, "held");
      need(trial.isByEvent || trial.has("find_payment"), "It has neither.");
      trial.needResults();
      if (trial.isByEvent) insist(await trial.resultOf("authorise", payment.id ?? ""), EVENT_FAILED);
      await showsAs(trial, payment, "held");
    },
  },
  {
    name: "finds the payment by our reference alone, and nothing under another",
    async run(trial): Promise<void> {
      needNoCreate(trial);
      const payment = trial.paid();
      const { id } = await trial.find(payment, null);
      insist(id === payment.id, `The look-up shows ${id ?? "nothing"}.`);
      const request = { paymentId: null, reference: payment.reference.slice(0, -1), amount: payment.amount };
      const other = succeeded(await trial.call("find_payment", request));
      insist(other.id === null, `The look-up shows ${other.id} under ${request.reference}.`);
    },
  },
  {
    name: "captures the hold",
    async run(trial): Promise<void> {
      const payment = paymentThatIs(trial, "held");
      succeeded(await trial.capture(payment));
      await showsAs(trial, payment, "captured");
    },
  },
  {
    name: "gives the same capture for the same key",
    async run(trial): Promise<void> {
      needReplay(trial);
      const { acceptedAs } = succeeded(await trial.capture(paymentThatIs(trial, "captured")));
      insist(acceptedAs === trial.recall("capture").value.acceptedAs, `It captured again, as ${acceptedAs}.`);
    },
  },
  {
    name: "refunds a part of the charge",
    run: async (trial) => refund(trial, paymentThatIs(trial, "captured"), partOf(trial), partKey(trial)),
  },
  {
    name: "gives the same refund for the same key",
    async run(trial): Promise<void> {
      needReplay(trial);
      const first = trial.recall("refund").value;
      const { id } = succeeded(await trial.refund(trial.paid(), partOf(trial), partKey(trial)));
      insist(id === first.id, `It refunded again, as ${id}.`);
    },
  },
  {
    name: "shows the refund in its look-up, with our key",
    async run(trial): Promise<void> {
      const { id } = trial.recall("refund").value;
      const { refunds = [] } = await trial.find(trial.paid());
      const [found, ...more] = refunds;
      insist(found?.id === id && more.length === 0, `The look-up shows [${refunds.map((one) => one.id).join(", ")}].`);
      insist(found.operation === partKey(trial), "It does not bear our key.");
      insist(sameMoney(found.amount, partOf(trial)), `It is shown with ${formatMoney(found.amount)}.`);
    },
  },
  {
    name: "refuses to refund more than is left",
    async run(trial): Promise<void> {
      const payment = paymentThatIs(trial, "captured");
      need(payment.refunds.size > 0, "Nothing has been refunded.");
      trial.needResults();
      await insistRefused(trial, payment, await trial.refund(payment, payment.amount));
    },
  },
  {
    name: "refunds the rest",
    async run(trial): Promise<void> {
      const payment = paymentThatIs(trial, "captured");
      need(leftToRefund(payment).amount > 0, "Nothing is left.");
      await refund(trial, payment, leftToRefund(payment));
    },
  },
  {
    name: "declines a bad card",
    async run(trial): Promise<void> {
      const card = need(trial.options.declinedCard, "No card was given that it declines.");
      trial.paid();
      insistDeclined(await trial.authorise(trial.newPayment(), card));
    },
  },
  {
    name: "releases a hold, which then cannot be captured",
    async run(trial): Promise<void> {
      const payment = await trial.hold();
      succeeded(await trial.release(payment));
      await showsAs(trial, payment, "released");
      await insistRefused(trial, payment, await trial.capture(payment));
    },
  },
  {
    name: "releases a hold by our reference alone",
    async run(trial): Promise<void> {
      needNoCreate(trial);
      const payment = await trial.hold();
      const answer = await trial.release(payment, null);
      need(answer.outcome !== "refused", `${outcomeText(answer)} A person would have to release such a hold.`);
      succeeded(answer);
      await showsAs(trial, payment, "released");
      await insistRefused(trial, payment, await trial.capture(payment));
    },
  },
  {
    name: "charges a kept card again without the guest",
    async run(trial): Promise<void> {
      const { card, customer, amount } = trial.options;
      trial.paid();
      trial.needResults();
      const problem = trial.provider.cardProblem?.({ paymentMethod: card, customer, keepCard: true });
      need(!problem, `${problem?.field} ${problem?.problem}.`);
      const deposit = Object.assign(trial.newPayment(), { marks: { keepCard: true } as const });
      const { storedMethod = card } = succeeded(await trial.authorise(deposit));
      succeeded(await trial.capture(deposit));
      need(typeof storedMethod === "string", "Its answer gives no id by which to charge the card again.");
      const balance = trial.newPayment(amount, `${deposit.reference}_B1`);
      balance.marks = { guestAbsent: true };
      const { status, declineReason = "" } = succeeded(await trial.authorise(balance, storedMethod));
      insist(status === "held", `The second payment is ${status}. ${declineReason}`.trim());
      succeeded(await trial.capture(balance));
      await showsAs(trial, balance, "captured");
    },
  },
  {
    name: "lists the payment",
    async run(trial): Promise<void> {
      const { payments, lagMs } = listsOf(trial);
      const { id, reference } = trial.paid();
      await trial.eventually(lagMs, async () => {
        const row = await rowIn(trial, payments(periodOf(trial)), (one) => one.id === id);
        insist(row?.reference === reference, row ? "Its row does not bear our reference." : "The list leaves it out.");
      });
    },
  },
  {
    name: "lists the refund",
    async run(trial): Promise<void> {
      const { refunds, lagMs } = listsOf(trial);
      const { id } = trial.recall("refund").value;
      await trial.eventually(lagMs, async () => {
        const row = await rowIn(trial, refunds(periodOf(trial)), (one) => one.id === id);
        insist(row?.paymentId === trial.paid().id, row ? "Its row names another payment." : "The list leaves it out.");
      });
    },
  },
  { name: "lets us list disputes", run: async (trial) => readPage(trial, listsOf(trial).disputes(periodOf(trial))) },
  {
    name: "gives an empty list for a time with no payments",
    run: async (trial) => checkEmptyList(trial, listsOf(trial).payments),
  },
  {
    name: "pages its list without a gap or a repeat",
    run: async (trial) => checkPaging(trial, listsOf(trial).payments, (row) => row.id),
  },
];
