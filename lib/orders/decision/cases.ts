import { balanceOf, disputesOf, inPriceCurrency, isUndecided, refunded } from "../balance";
import type { Change, DecisionContext } from "../change";
import { bookingDifferences, differences, isBookingField } from "../differences";
import {
  checkInAt,
  extraBookings,
  freeCancellationEnd,
  isHeld,
  isPaymentStep,
  isProvenAbsent,
  isReplayable,
  isTooLateToBook,
  knownBooking,
  liveBookings,
  providerFor,
  trustworthyFrom,
} from "../knowledge";
import { awaitedResults, resultDueAt } from "../operations";
import type { Cause, Flag, OpenCase, Order, Task } from "../order";
import { furtherPaymentOf, openPayment, paymentOf } from "../payments/payments";
import { balanceTries, balanceUrgentAt, isBalanceDue, nextBalanceTry } from "../payments/schedule";
import { largestAtRisk } from "../stakes";
import { isResting } from "../states";
import type { Draft } from "./draft";
import { isHalted } from "./interruptions";
import { unexcusedTopic } from "./owed-look-ups";
import { resultFinding } from "./results";
import {
  ACT_BEFORE_LAPSE_MS,
  ACT_BEFORE_MS,
  DISPUTE_OVERDUE_MS,
  ESCALATE_AFTER_MS,
  LIKELY_HOLD_MS,
  LOOK_UP_OVERDUE_MS,
  REFUND_OVERDUE_MS,
  WATCH_PAST_CHECK_IN_MS,
} from "./timing";

/**
 * A case is a difference, an overdue wait or a flag. Cases are derived afresh in every decision, so the same finding is
 * one case and evidence closes it.
 */

type CaseDetails = Pick<OpenCase, "cause" | "finding" | "provider" | "needsPerson" | "atRisk">;

function differing(order: Order, context: DecisionContext): CaseDetails[] {
  // A mismatch during the checkout may pass, so it is a case only once the step is stuck.
  const isShown = (cause: Cause): boolean => cause !== "booking_mismatch" || order.progress.task?.stuck === true;
  return differences(order)
    .filter(({ cause }) => isShown(cause))
    .map(({ cause, finding, side, provider, atRisk }) => ({
      cause,
      finding,
      provider: provider ?? context[side].name,
      needsPerson: true,
      atRisk,
    }));
}

function isFlagSettled({ seen }: Order, { untilLookUp, finding }: Flag): boolean {
  // An event told of money on the order's own payment, and the order now knows of it.
  if (finding === `${seen.payment?.status}:${seen.payment?.id}`) return true;
  if (!untilLookUp) return false;
  const heard = seen[untilLookUp.topic];
  return (heard?.at ?? 0) > untilLookUp.since || (untilLookUp.topic === "booking" && seen.booking?.absent === true);
}

function flagged({ order, progress }: Draft, own: CaseDetails[]): CaseDetails[] {
  if (progress.flags.length === 0) return [];
  const settled = own.length === 0 && isResting(order.state) && !progress.task;
  progress.flags = progress.flags.filter((flag) => !(flag.followsCases && settled) && !isFlagSettled(order, flag));
  return progress.flags.map(({ cause, finding, provider, atRisk }) => ({
    cause,
    finding,
    provider,
    needsPerson: true,
    atRisk,
  }));
}

/** One case for each cause. It takes the first finding, which is the one that Resolve closes. */
function byCause(found: CaseDetails[]): CaseDetails[] {
  return found
    .filter(({ cause }, index) => found.findIndex((other) => other.cause === cause) === index)
    .map((first) => {
      const alike = found.filter(({ cause }) => cause === first.cause);
      const isOneBooking = first.cause === "booking_changed" || first.cause === "booking_mismatch";
      return isOneBooking ? { ...first, atRisk: largestAtRisk(alike) ?? first.atRisk } : first;
    });
}

type Deadline = NonNullable<OpenCase["deadline"]>;

/** When a deadline stops mattering. The others stay, as missed. */
function lapseOf({ kind, at }: Deadline): number {
  if (kind === "check_in") return at + WATCH_PAST_CHECK_IN_MS;
  return kind === "free_cancellation" ? at : Infinity;
}

function holdExpiry({ seen, watch }: Order): number | null | undefined {
  return (watch?.payments ?? [seen.payment]).find((payment) => payment?.status === "held")?.holdExpiresAt;
}

/** Those that still matter, earliest first. */
export function deadlinesOf(order: Order, cause: Cause, now: number): Deadline[] {
  const evidence = cause === "disputed" ? disputesOf(order).map(({ evidenceDueAt }) => evidenceDueAt) : [];
  const ofStay = [
    { kind: "hold_expiry", at: holdExpiry(order) },
    { kind: "free_cancellation", at: liveBookings(order).length > 0 ? freeCancellationEnd(order) : null },
    { kind: "check_in", at: checkInAt(order) },
  ] as const;
  const candidates = [
    ...(evidence.some(Boolean) ? evidence.map((at) => ({ kind: "evidence", at }) as const) : ofStay),
    ...order.progress.flags.map(({ urgentAt }) => ({ kind: "urgent", at: urgentAt }) as const),
  ];
  const deadlines = candidates.flatMap(({ kind, at }) => (typeof at === "number" ? [{ kind, at }] : []));
  return deadlines.filter((one) => lapseOf(one) > now).sort((left, right) => left.at - right.at);
}

export function faultOf({ terms }: Order): CaseDetails {
  return { cause: "engine_fault", finding: "fault", provider: terms.supplier, needsPerson: true, atRisk: terms.price };
}

function halted(order: Order, context: DecisionContext): CaseDetails[] {
  const { interruptions } = order.progress;
  if (!interruptions || !isHalted(order)) return [];
  const provider = providerFor(interruptions.step, context).name;
  return [{ cause: "crash_loop", finding: "halted", provider, needsPerson: true, atRisk: order.terms.price }];
}

/** Opens or updates a case, and gives the row to write if it has changed. */
export function keepCase(draft: Draft, details: CaseDetails, deadline: Deadline | null): [OpenCase, Change["cases"]] {
  const { order, progress, now } = draft;
  const existing = progress.cases.find(({ cause }) => cause === details.cause);
  const id = existing?.id ?? `${order.id.replace("ord_", "case_")}_${++progress.counts.cases}`;
  const open = { id, ...details, deadline, openedAt: existing?.openedAt ?? now };
  if (!existing)
    draft.record({ kind: "case_opened", actor: { type: "system" }, facts: { case: id, cause: open.cause } });
  return [open, isSameCase(existing, open) ? [] : [{ ...open, closedAt: null, follows: progress.interruptedCase }]];
}

function isSameCase(left: OpenCase | undefined, right: OpenCase): boolean {
  const shown = ({ provider, needsPerson, atRisk, deadline }: OpenCase): string =>
    `${provider} ${needsPerson} ${atRisk.amount} ${atRisk.currency} ${deadline?.kind} ${deadline?.at}`;
  return left !== undefined && shown(left) === shown(right);
}

/** Opens, updates and closes cases to match the order, and returns the rows to write. */
export function reviewCases(draft: Draft): Change["cases"] {
  const { order, progress, now, context } = draft;
  // While a person's retry waits for its answer, the cases stay as they are.
  if (progress.command?.acting && progress.pendingCall && progress.task?.stuck) return [];
  const own = [
    ...(progress.faulted ? [faultOf(order)] : []),
    ...halted(order, context),
    ...overdueWaits(order, context),
    ...differing(order, context),
  ];
  const found = byCause([...own, ...flagged(draft, own)]);
  const rows: Change["cases"] = [];
  for (const closed of progress.cases.filter(({ cause }) => !found.some((details) => details.cause === cause))) {
    rows.push({ ...closed, closedAt: now });
    draft.record({ kind: "case_closed", actor: { type: "system" }, facts: { case: closed.id, cause: closed.cause } });
  }
  progress.cases = found.map((details) => {
    const [open, changed] = keepCase(draft, details, deadlinesOf(order, details.cause, now)[0] ?? null);
    rows.push(...changed);
    // The queue is sorted by deadline, so one that has lapsed must make way for the next.
    const lapse = open.deadline && !progress.pendingCall ? lapseOf(open.deadline) : Infinity;
    if (lapse < (order.dueAt ?? Infinity)) order.dueAt = lapse;
    return open;
  });
  const isAtWork = !isResting(order.state) || progress.task !== null || progress.pendingCall !== null;
  const closed = rows.find(({ closedAt }) => closedAt !== null)?.id;
  progress.interruptedCase = isAtWork && found.length === 0 ? (closed ?? progress.interruptedCase) : undefined;
  return rows;
}

// Waits that have passed their deadline

export function overdueFinding(id: string): string {
  return `overdue:${id}`;
}

function causeOf(order: Order, task: Task, context: DecisionContext): Cause {
  const { step, unknownOutcome } = task;
  const { amendment, voidStopped } = order.progress;
  if (step === "book" && order.seen.others.length > 0)
    return extraBookings(order).length > 1 ? "duplicate_booking" : "booking_mismatch";
  if (step === "capture" && bookingDifferences(order).length > 0 && !furtherPaymentOf(order, task))
    return "booking_mismatch";
  const isFurther = furtherPaymentOf(order, task) !== undefined;
  if (step === "capture" && !isFurther && (task.refusal || !isHeld(order))) return "booked_unpaid";
  if (task.lastFailure?.accountFault && !unknownOutcome) return "account_fault";
  if (order.watch && !unknownOutcome) return "provider_unreachable";
  if (order.watch) return isPaymentStep(step) ? "payment_unknown" : "change_unknown";
  if (step === "release" || (step === "cancel" && amendment?.before.supplierReference !== task.subject))
    return "void_blocked";
  if (step === "capture" && voidStopped && !unknownOutcome) return "void_blocked";
  const isUnstarted = !unknownOutcome || isProvenAbsent(order, context);
  if ((step === "book" || (step === "authorise" && !isFurther)) && isUnstarted && isTooLateToBook(order, context.now))
    return "checkout_overdue";
  if (!unknownOutcome) return "provider_unreachable";
  if (isPaymentStep(step)) return "payment_unknown";
  return step === "book" ? "booking_unknown" : "change_unknown";
}

/** Until when automatic checks can be expected to settle the task. */
function automaticUntil(task: Task, context: DecisionContext): number {
  if (task.refusal || task.lastFailure?.replayed || task.lastFailure?.final) return 0;
  const { unknownOutcome } = task;
  if (!unknownOutcome || task.step === "cancel" || isReplayable(task, context))
    return task.startedAt + ESCALATE_AFTER_MS;
  const from = isPaymentStep(task.step) ? null : trustworthyFrom(unknownOutcome.deadline, context);
  return from === null ? 0 : from + ESCALATE_AFTER_MS;
}

const FOR_A_PERSON: readonly Cause[] = [
  "duplicate_booking",
  "booking_mismatch",
  "booked_unpaid",
  "checkout_overdue",
  "account_fault",
];

function stuckTask(order: Order, context: DecisionContext): CaseDetails[] {
  const { task, voidStopped = false } = order.progress;
  if (!task?.stuck) return [];
  const cause = causeOf(order, task, context);
  const provider =
    cause === "provider_unreachable" || cause === "account_fault" ? task.lastFailure?.provider : undefined;
  const isAboutRoom = cause === "booking_mismatch" || cause === "checkout_overdue";
  // Refunds go one at a time, so those behind this one are stuck too.
  const unsent = refunded(order, ({ status }) => status === "requested");
  // No guest pays for a booking that is being undone, so what stands to be lost is its bill.
  const bill = cause === "void_blocked" && task.step === "cancel" && knownBooking(order, task.subject)?.cost;
  const atStake = isPaymentStep(task.step) ? paymentOf(order, task).amount : bill || order.terms.price;
  return [
    {
      cause,
      finding: task.subject ?? task.step,
      provider: provider ?? providerFor(isAboutRoom ? "find" : task.step, context).name,
      needsPerson: FOR_A_PERSON.includes(cause) || voidStopped || context.now >= automaticUntil(task, context),
      atRisk: task.step === "refund" && !order.watch ? inPriceCurrency(order, unsent) : atStake,
    },
  ];
}

/** From then on a person must chase a booking on request, or give it up while the guest can still book elsewhere. */
export function requestOverdueAt(order: Order): number {
  const { terms, seen, createdAt } = order;
  if (seen.booking?.absent || (terms.card && !isHeld(order))) return 0;
  const checkIn = checkInAt(order);
  const lapse = seen.payment?.holdExpiresAt ?? createdAt + LIKELY_HOLD_MS;
  return Math.min(
    terms.card || checkIn === null ? lapse - ACT_BEFORE_LAPSE_MS : Infinity,
    (checkIn ?? Infinity) - ACT_BEFORE_MS,
  );
}

function unansweredRequest(order: Order, { now, supplier }: DecisionContext): CaseDetails[] {
  if (order.state !== "supplier_pending" || now < requestOverdueAt(order)) return [];
  const atRisk = order.terms.price;
  return [{ cause: "request_overdue", finding: "on_request", provider: supplier.name, needsPerson: true, atRisk }];
}

/** It is a case from its first failure, and needs a person once the schedule has run out or time is short. */
function unpaidBalance(order: Order, { now, payments }: DecisionContext): CaseDetails[] {
  const isSold = isResting(order.state) || order.progress.amendment !== null;
  // Nothing is charged for a booking that differs, and that has a case of its own.
  if (!isSold || !isBalanceDue(order, now) || differences(order).some(({ field }) => isBookingField(field))) return [];
  const isLeft = nextBalanceTry(order) === null;
  const hasFailed = balanceTries(order).some(({ ending }) => ending);
  if (!hasFailed && (!isLeft || openPayment(order))) return [];
  const atRisk = inPriceCurrency(order, balanceOf(order));
  const needsPerson = isLeft || now >= balanceUrgentAt(order);
  return [{ cause: "balance_unpaid", finding: "balance", provider: payments.name, needsPerson, atRisk }];
}

function unansweredLookUp(
  order: Order,
  { now, payments, supplier, askable }: DecisionContext,
): Omit<CaseDetails, "needsPerson">[] {
  const { askingSince = now, task } = order.progress;
  if (now < askingSince + LOOK_UP_OVERDUE_MS || task || !isResting(order.state)) return [];
  const isAboutRoom = unexcusedTopic(order.progress) !== "payment";
  const provider = order.watch
    ? ((isAboutRoom
        ? order.terms.supplier || askable?.suppliers.keys().next().value
        : order.watch.payments[0]?.provider) ?? "")
    : (isAboutRoom ? supplier : payments).name;
  const atRisk = (isAboutRoom && order.state !== "confirmed" && liveBookings(order)[0]?.cost) || order.terms.price;
  return [{ cause: "look_up_failing", finding: `asking:${askingSince}`, provider, atRisk }];
}

function undecided(order: Order, context: DecisionContext): Omit<CaseDetails, "needsPerson">[] {
  const { now, payments } = context;
  const results = awaitedResults(order)
    .filter(({ since }) => now >= resultDueAt(since, context))
    .map(({ id, amount }) => ({ cause: "result_overdue" as const, finding: resultFinding(id), atRisk: amount }));
  const refunds = order.progress.refunds
    .filter(({ status, at, acceptedAt }) => status === "pending" && !acceptedAt && now >= at + REFUND_OVERDUE_MS)
    .map(({ id, amount }) => ({ cause: "refund_overdue" as const, finding: overdueFinding(id), atRisk: amount }));
  const disputes = disputesOf(order)
    .filter((dispute) => isUndecided(dispute) && now >= dispute.openedAt + DISPUTE_OVERDUE_MS)
    .map(({ finding, amount }) => ({ cause: "disputed" as const, finding: overdueFinding(finding), atRisk: amount }));
  return [...results, ...refunds, ...disputes].map((wait) => ({ ...wait, provider: payments.name }));
}

function overdueWaits(order: Order, context: DecisionContext): CaseDetails[] {
  const { resolved } = order.progress;
  const waits = [...unansweredLookUp(order, context), ...undecided(order, context)];
  return [
    ...stuckTask(order, context),
    ...unansweredRequest(order, context),
    ...unpaidBalance(order, context),
    ...waits.filter(({ finding }) => !resolved.includes(finding)).map((wait) => ({ ...wait, needsPerson: true })),
  ];
}
