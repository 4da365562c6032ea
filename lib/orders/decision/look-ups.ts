import { disputesOf, isUndecided } from "../balance";
import type { RequestOf, Step } from "../calls";
import { bookingDifferences, differences } from "../differences";
import { canFindPayment, checkInAt, followsRestore, freeCancellationEnd } from "../knowledge";
import { awaitedResults, resultDueAt } from "../operations";
import type { Freshness, Order, Task, Topic } from "../order";
import { freshnessOf, paymentFreshness, paymentsToAsk } from "../payments/payments";
import { balanceTimes } from "../payments/schedule";
import type { Readiness } from "../steps/index";
import { lookUpWatched } from "../watch/plan";
import { overdueFinding } from "./cases";
import { type Draft, type Move, recordFailedAttempt } from "./draft";
import { askAgainTimes, dropExcused } from "./owed-look-ups";
import {
  COMPARE_BEFORE_MS,
  COMPARE_SPREAD_MS,
  FOLLOW_EVERY_MS,
  FURTHEST_CHECK_IN_MS,
  nextWatchMs,
  RETRIES_AFTER_RESTORE_MS,
  sparingMs,
  WATCH_PAST_CHECK_IN_MS,
} from "./timing";

/** Calls that change nothing: look-ups and quotes, before a step and while an order is at rest. */

export function ask<S extends Step>(draft: Draft, step: S, request: RequestOf<S>, operation?: string): Move {
  return draft.send(step, draft.keyFor(step, operation), JSON.stringify(request));
}

export function freshnessAbout(order: Order, topic: Topic): Freshness {
  return topic === "payment" ? paymentFreshness(order) : order.progress.fresh[topic];
}

/** One at a time, where the order has several. */
function lookUpPayment(draft: Draft): Move | null {
  const { order, context } = draft;
  const next = paymentsToAsk(order).find((payment) => freshnessOf(order, payment) === "stale");
  if (!next || !canFindPayment(order, context)) return null;
  const request: RequestOf<"find_payment"> = {
    paymentId: next.seen.payment?.id ?? null,
    reference: next.reference,
    amount: next.amount,
    disputed: disputesOf(order).length > 0 || undefined,
  };
  return draft.send("find_payment", draft.keyFor("find_payment", undefined, next), JSON.stringify(request));
}

/** Starts a look-up unless this topic was already asked about since the order last waited, or cannot be. */
export function lookUp(draft: Draft, topic: "payment" | "booking"): Move | null {
  const { order, seen, agreed, progress, context } = draft;
  if (freshnessAbout(order, topic) !== "stale") return null;
  if (order.watch) return lookUpWatched(draft, topic);
  if (topic === "payment") return lookUpPayment(draft);
  if (!context.supplier.canFind || !(agreed.booking || progress.hints.booking || progress.watchedSince)) return null;
  const { booking } = seen;
  const { command, task } = progress;
  const named = command?.action === "confirm" ? command.supplierReference : undefined;
  const supplierReference = named ?? (task?.step === "cancel" ? task.subject : booking?.supplierReference);
  const isOwn = booking !== null && !booking.attested && booking.supplierReference === supplierReference;
  return ask(draft, "find", {
    reference: order.reference,
    email: order.terms.guest.email,
    ip: order.terms.guest.ip,
    since: order.createdAt - (progress.keyUsedBefore || followsRestore(context) ? RETRIES_AFTER_RESTORE_MS : 0),
    until: Math.min(draft.now, progress.lastBookBy ?? draft.now),
    supplierReference,
    isOwn: isOwn || undefined,
    forVoucher: (isOwn && order.state === "confirmed" && !task) || undefined,
  });
}

// Rechecks before a step

const NAMES: Readonly<Record<Topic, string>> = { quote: "price", payment: "hold", booking: "booking" };

function waitIfUnobtainable(draft: Draft, task: Task, topic: Topic): Readiness | null {
  if (freshnessAbout(draft.order, topic) !== "unobtainable") return null;
  const { payments, supplier } = draft.context;
  recordFailedAttempt(
    draft,
    task,
    (topic === "payment" ? payments : supplier).name,
    `The ${NAMES[topic]} could not be rechecked.`,
  );
  return "wait";
}

/** Null once the topic is fresh, or if there is nobody to ask. */
export function recheck(draft: Draft, task: Task, topic: "payment" | "booking"): Readiness | null {
  return lookUp(draft, topic) ?? waitIfUnobtainable(draft, task, topic);
}

export function requote<S extends Step>(draft: Draft, task: Task, step: S, request: RequestOf<S>): Readiness | null {
  return draft.progress.fresh.quote === "stale" ? ask(draft, step, request) : waitIfUnobtainable(draft, task, "quote");
}

// An order at rest is looked up for as long as something about it could change unannounced.

/** The same for one order, so that a day's arrivals are not all looked up in one moment. */
function spreadOf({ reference }: Order): number {
  let hash = 0;
  for (let index = 0; index < reference.length; index++) hash = (hash * 31 + reference.charCodeAt(index)) % 9973;
  return Math.floor((hash / 9973) * COMPARE_SPREAD_MS);
}

/** No supplier announces a change, so a live booking is looked up while there is still time to act on one. */
function nextComparison(order: Order): number | null {
  const { state, createdAt, seen, progress } = order;
  if (state !== "confirmed" || !seen.booking) return null;
  const last = Math.max(seen.booking.at, progress.comparedAt ?? 0);
  const times = [freeCancellationEnd(order), checkInAt(order)]
    .filter((deadline) => deadline !== null && deadline > createdAt)
    .map((deadline) => Number(deadline))
    .map((deadline) => Math.max(deadline - COMPARE_BEFORE_MS - spreadOf(order), Math.floor((createdAt + deadline) / 2)))
    .filter((at) => at > last);
  return times.length > 0 ? Math.min(...times) : null;
}

/** How soon to ask the supplier again. */
function bookingWaits({ order, progress, now, context }: Draft): number[] {
  const watchedMs = progress.watchedSince === null ? null : now - progress.watchedSince;
  return [
    ...(watchedMs === null ? [] : [sparingMs(nextWatchMs(watchedMs, context.jitter), watchedMs, context.supplier)]),
    // The supplier may put its record right.
    ...(bookingDifferences(order).length > 0 ? [FOLLOW_EVERY_MS] : []),
  ];
}

/** How soon to ask the payment provider again. Its events are not counted on. */
function paymentWaits({ order, progress, now, context }: Draft): number[] {
  const isFollowed = (id: string): boolean => !progress.resolved.includes(overdueFinding(id));
  const pending = progress.refunds.filter(({ status, acceptedAt }) => status === "pending" && acceptedAt === undefined);
  const isOpen =
    disputesOf(order).some((dispute) => isUndecided(dispute) && isFollowed(dispute.finding)) ||
    differences(order).some(({ field }) => field === "hold");
  return [...pending.map(({ at }) => nextWatchMs(now - at, context.jitter)), ...(isOpen ? [FOLLOW_EVERY_MS] : [])];
}

/** `wakeAt` is when something else that the order waits for is due. */
export function rest(draft: Draft, wakeAt: number | null = null): Move {
  const { order, progress, now, context } = draft;
  const { hints } = progress;
  const stayBegun = (checkInAt(order) ?? order.createdAt + FURTHEST_CHECK_IN_MS) + WATCH_PAST_CHECK_IN_MS;
  const mayAskSupplier = now < stayBegun && context.supplier.canFind;
  dropExcused(draft, mayAskSupplier);
  if (!context.supplier.canFind) delete hints.booking;
  if (!context.payments.canFind) delete hints.payment;
  const compareAt = mayAskSupplier ? nextComparison(order) : null;
  if (compareAt !== null && compareAt <= now) {
    progress.comparedAt = now;
    hints.booking ??= now;
    return "again";
  }
  const waits = { booking: mayAskSupplier ? bookingWaits(draft) : [], payment: paymentWaits(draft) };
  for (const topic of ["booking", "payment"] as const) {
    if (waits[topic].length === 0) continue;
    const looking = lookUp(draft, topic);
    if (looking) return looking;
    if (freshnessAbout(order, topic) === "unobtainable") hints[topic] ??= now;
  }
  const times = [...waits.booking, ...waits.payment].map((waitMs) => now + waitMs);
  if (compareAt !== null) times.push(compareAt);
  if (wakeAt !== null) times.push(wakeAt);
  for (const { since } of awaitedResults(order)) {
    if (resultDueAt(since, context) > now) times.push(resultDueAt(since, context));
  }
  times.push(...askAgainTimes(draft), ...balanceTimes(order, now));
  return draft.waitUntil(times.length > 0 ? Math.min(...times) : null);
}
