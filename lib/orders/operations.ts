import type { Payment } from "./calls";
import type { DecisionContext } from "./change";
import type { Money } from "./money";
import type { Order, PaymentOperation } from "./order";
import { type FurtherPayment, furtherPaymentOf, type OrderPayment, paymentsOf } from "./payments/payments";

/** Where a payment stands that cannot be looked up. It follows from its operations, in whatever order they were heard of. */

/** An order stands for the checkout's own payment. */
type Paying = Pick<OrderPayment, "seen">;

/** The first that applies. A result outranks a call that was only accepted, and a capture can fail only on a hold. */
const STANDINGS: readonly [PaymentOperation["step"], PaymentOperation["status"], Payment["status"]][] = [
  ["capture", "succeeded", "captured"],
  ["release", "succeeded", "released"],
  ["capture", "pending", "captured"],
  ["release", "pending", "released"],
  ["authorise", "succeeded", "held"],
  ["capture", "failed", "held"],
  ["authorise", "pending", "processing"],
  ["authorise", "failed", "declined"],
  // There was nothing to release, as far as is known.
  ["release", "failed", "released"],
];

/** The payment's status, and the operations that give it that. Null while there are none. */
export function standingOf(
  operations: PaymentOperation[],
): { status: Payment["status"]; because: PaymentOperation[] } | null {
  for (const [step, result, status] of STANDINGS) {
    const because = operations.filter((one) => one.step === step && one.status === result);
    if (because.length > 0) return { status, because };
  }
  return null;
}

/** The accepted call that the payment's status rests on, while no event has confirmed it. */
export function awaitedOperation({ seen: { operations } }: Paying): PaymentOperation | null {
  const latest = operations && standingOf(operations)?.because.at(-1);
  if (!operations || latest?.status !== "pending") return null;
  const mayHold = operations.some(({ step, status }) => step === "authorise" && status !== "failed");
  return latest.precautionary && !mayHold ? null : latest;
}

/** The capture that failed, if none has been accepted since. */
export function failedCapture({ seen: { operations, payment } }: Paying): PaymentOperation | null {
  if (payment?.status === "captured") return null;
  return operations?.findLast(({ step }) => step === "capture") ?? null;
}

/** A release that does not go through may have met a capture that nothing has told of. */
export function mayBeCaptured(order: Order): boolean {
  const { task } = order.progress;
  if (task?.step !== "release") return false;
  const further = furtherPaymentOf(order, task);
  const { operations, payment } = (further ?? order).seen;
  if (!(further ?? order.progress).captureSent || payment?.status !== "held") return false;
  const isRuledOut = operations?.findLast(({ step }) => step === "capture")?.vouched;
  return !isRuledOut && (task.refusal !== null || task.unknownOutcome !== null);
}

export function isReleaseTried({ seen }: Paying): boolean {
  return seen.operations?.some(({ step }) => step === "release") ?? false;
}

/** Its capture was sent and then given up, and no result has shown that it took nothing. */
export function mayYetBeCharged(payment: FurtherPayment): boolean {
  const { captureSent, ending, seen } = payment;
  if (!captureSent || !ending || seen.payment?.status === "captured" || failedCapture(payment)) return false;
  return !seen.operations?.some(({ step, status }) => step === "release" && status === "succeeded");
}

/** No event says what a capture that came back, or a release that failed, has left of the hold. */
export function isHoldInDoubt({ seen: { operations = [], payment } }: Paying): boolean {
  const hasComeBack = operations.some(({ reversedAs }) => reversedAs);
  const releases = operations.filter(({ step }) => step === "release");
  if (payment?.status === "held") return hasComeBack || releases.length > 0;
  // A provider fails the release of a payment that it does not have. A person may mean only that none was made.
  return (
    (hasComeBack || releases.some(({ vouched }) => vouched)) &&
    payment?.status === "released" &&
    releases.every((one) => (hasComeBack && one.precautionary) || one.status === "failed")
  );
}

export interface AwaitedResult {
  id: string;
  /** Of its payment. */
  reference: string;
  step: PaymentOperation["step"] | "refund";
  amount: Money;
  since: number;
}

/** Every accepted call whose result has not come, refunds last. */
export function awaitedResults(order: Order): AwaitedResult[] {
  if (!order.seen.operations) return [];
  const operations = paymentsOf(order).flatMap((payment) => {
    const operation = awaitedOperation(payment);
    return operation ? [{ ...operation, reference: payment.reference, since: operation.at }] : [];
  });
  const refunds = order.progress.refunds.flatMap(({ id, payment, amount, status, acceptedAt: since }) =>
    status === "pending" && since !== undefined
      ? [{ id, reference: payment ?? order.reference, step: "refund" as const, amount, since }]
      : [],
  );
  return [...operations, ...refunds];
}

/** From then on, silence is a case. */
export function resultDueAt(since: number, { payments }: DecisionContext): number {
  return since + (payments.resultWithinMs ?? 0);
}
