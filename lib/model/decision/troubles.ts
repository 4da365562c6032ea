import type { Change, Circumstances } from "../change";
import {
  checkInAt,
  extraBookings,
  isBooked,
  isBookingGone,
  isCaptured,
  isHeld,
  isPaymentStep,
  isReplayable,
  liveBookings,
  providerFor,
  refundable,
  refundOwed,
  trustworthyFrom,
} from "../knowledge";
import type { Cause, OpenCase, Order, Task } from "../order";
import { isResting } from "../states";
import type { Draft } from "./draft";
import { amendmentOf } from "./steps/amendment";
import { ESCALATE_AFTER_MS } from "./timing";

/** Cases follow from what is known, so the same finding is one case and evidence closes it. */

type Trouble = Pick<OpenCase, "cause" | "finding" | "provider" | "needsPerson" | "atRisk">;

function causeOf(order: Order, task: Task, circumstances: Circumstances): Cause {
  if (task.step === "book" && order.progress.others.length > 0) {
    return extraBookings(order).length > 1 ? "duplicate_booking" : "booking_mismatch";
  }
  if (task.step === "capture" && (!isBooked(order) || isBookingGone(order, circumstances))) return "booking_mismatch";
  if (task.step === "capture" && (task.refusal || !isHeld(order))) return "booked_unpaid";
  if (task.step === "release" || (task.step === "cancel" && !amendmentOf(order, task))) return "void_blocked";
  if (!task.doubt) return "provider_unreachable";
  if (isPaymentStep(task.step)) return "payment_unknown";
  return task.step === "book" ? "booking_unknown" : "change_unknown";
}

/** Until when automatic checks can be expected to settle the task. */
function automaticUntil(task: Task, circumstances: Circumstances): number {
  if (task.refusal || task.setback?.replayed || task.setback?.final) return 0;
  const { doubt } = task;
  if (!doubt || task.step === "cancel" || isReplayable(task, circumstances)) return task.startedAt + ESCALATE_AFTER_MS;
  const from = isPaymentStep(task.step) ? null : trustworthyFrom(doubt.deadline, circumstances);
  return from === null ? 0 : from + ESCALATE_AFTER_MS;
}

function stuckTask(order: Order, circumstances: Circumstances): Trouble[] {
  const { task, refunds } = order.progress;
  if (!task?.stuck) return [];
  const cause = causeOf(order, task, circumstances);
  const blocked = cause === "duplicate_booking" || cause === "booking_mismatch" || cause === "booked_unpaid";
  const provider = cause === "provider_unreachable" ? task.setback?.provider : undefined;
  return [
    {
      cause,
      finding: task.subject ?? task.step,
      provider: provider ?? providerFor(cause === "booking_mismatch" ? "find" : task.step, circumstances).name,
      needsPerson: blocked || circumstances.now >= automaticUntil(task, circumstances),
      atRisk: refunds.find(({ id }) => id === task.subject)?.amount ?? order.terms.price,
    },
  ];
}

function isPaidUnbooked(order: Order, circumstances: Circumstances): boolean {
  const { ending, resolved, sighting, cases } = order.progress;
  if (!isCaptured(order) || refundable(order).amount === 0 || resolved.includes("payment")) return false;
  if (order.state !== "confirmed") return ending !== null && !isBooked(order);
  // A look-up that fails takes nothing back.
  const stillOpen = sighting?.bookings === null && cases.some(({ cause }) => cause === "paid_unbooked");
  return stillOpen || isBookingGone(order, circumstances);
}

/** A look-up can show the first dispute before an event names it, so only later ones go by their ids. */
function unresolvedDispute({ progress: { disputes = [], resolved } }: Order): string | null {
  return ["dispute", ...disputes.slice(1)].find((finding) => finding && !resolved.includes(finding)) ?? null;
}

function findings(order: Order, circumstances: Circumstances): Trouble[] {
  const { payment, refunds } = order.progress;
  const { payments, supplier } = circumstances;
  const found: Omit<Trouble, "needsPerson">[] = [];
  const [extra] = isResting(order.state) || order.progress.amendment ? extraBookings(order) : [];
  if (extra) {
    const cause = isBooked(order) ? "duplicate_booking" : "booked_after_void";
    found.push({ cause, finding: extra.supplierReference, provider: supplier.name, atRisk: extra.cost });
  }
  if (isPaidUnbooked(order, circumstances)) {
    found.push({ cause: "paid_unbooked", finding: "payment", provider: supplier.name, atRisk: refundable(order) });
  }
  const failed = refunds.findLast(({ status }) => status === "failed");
  if (failed && refundOwed(order).amount > 0) {
    found.push({ cause: "refund_failed", finding: failed.id, provider: payments.name, atRisk: refundOwed(order) });
  }
  const dispute = payment?.disputed && unresolvedDispute(order);
  if (dispute) found.push({ cause: "disputed", finding: dispute, provider: payments.name, atRisk: payment.amount });
  return found.map((trouble) => ({ ...trouble, needsPerson: true }));
}

/** One case for each cause that is flagged and has none yet. */
function flagged({ order, progress }: Draft, own: Trouble[]): Trouble[] {
  if (progress.flags.length === 0) return [];
  const settled = own.length === 0 && isResting(order.state) && !progress.task;
  progress.flags = progress.flags.filter(({ followsCases }) => !(followsCases && settled));
  return progress.flags
    .filter(({ cause }, index, flags) => flags.findIndex((flag) => flag.cause === cause) === index)
    .filter(({ cause }) => !own.some((trouble) => trouble.cause === cause))
    .map(({ cause, finding, provider, atRisk }) => ({ cause, finding, provider, needsPerson: true, atRisk }));
}

function deadlineOf(order: Order, now: number): OpenCase["deadline"] {
  const { payment, quote } = order.progress;
  const freeUntil = liveBookings(order).length > 0 ? quote?.freeCancellationUntil : null;
  const candidates = [
    { kind: "hold_expiry", at: isHeld(order) ? payment?.holdExpiresAt : null },
    { kind: "free_cancellation", at: freeUntil && freeUntil > now ? freeUntil : null },
    ...order.progress.flags.map(({ urgentAt }) => ({ kind: "urgent", at: urgentAt }) as const),
    { kind: "check_in", at: checkInAt(order) },
  ] as const;
  const deadlines = candidates.flatMap(({ kind, at }) => (typeof at === "number" ? [{ kind, at }] : []));
  return deadlines.sort((left, right) => left.at - right.at)[0] ?? null;
}

/** Opens, updates and closes cases to match the order, and returns the rows to write. */
export function reviewCases(draft: Draft): Change["cases"] {
  const { order, progress, now, circumstances } = draft;
  // A step that a person is retrying is no less stuck, and no differently, until its answer is in.
  if (progress.command?.acting && progress.flight && progress.task?.stuck) return [];
  const own = [...stuckTask(order, circumstances), ...findings(order, circumstances)];
  const troubles = [...own, ...flagged(draft, own)];
  const rows: Change["cases"] = [];
  const system = { type: "system" } as const;
  const before = progress.cases;
  for (const closed of before.filter(({ cause }) => !troubles.some((trouble) => trouble.cause === cause))) {
    rows.push({ ...closed, closedAt: now });
    draft.record({ kind: "case_closed", actor: system, facts: { case: closed.id, cause: closed.cause } });
  }
  progress.cases = troubles.map((trouble) => {
    const existing = before.find(({ cause }) => cause === trouble.cause);
    const id = existing?.id ?? `${order.id.replace("ord_", "case_")}_${++progress.counts.cases}`;
    const open = { id, ...trouble, deadline: deadlineOf(order, now), openedAt: existing?.openedAt ?? now };
    if (!existing) draft.record({ kind: "case_opened", actor: system, facts: { case: id, cause: open.cause } });
    if (JSON.stringify(existing) !== JSON.stringify(open)) rows.push({ ...open, closedAt: null });
    return open;
  });
  return rows;
}
