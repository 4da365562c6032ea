import type { RequestOf } from "../calls";
import type { DecisionContext } from "../change";
import type { Draft, Move } from "../decision/draft";
import { askAgainTimes } from "../decision/owed-look-ups";
import { FOLLOW_EVERY_MS } from "../decision/timing";
import type { Order } from "../order";
import { findingOf, LAPSING_WITHIN_MS, LEAD_MS } from "./faults";
import { watchOf } from "./observe";
import { type FaultKind, orderKey, type Watch, type WatchedRecord } from "./watch";

/** What a watched order does by itself. It only asks: nothing here sends a call that changes anything. */

export function canAsk({ provider, ownOrderId }: WatchedRecord, { askable }: DecisionContext): boolean {
  return !ownOrderId && (askable?.payments.has(provider) === true || askable?.suppliers.has(provider) === true);
}

interface Question {
  provider: string;
  subject: string;
  request: RequestOf<"find"> | RequestOf<"find_payment">;
}

function paymentQuestions({ reference }: Order, watch: Watch, context: DecisionContext): Question[] {
  return watch.payments
    .filter((payment) => canAsk(payment, context) && payment.status !== "released")
    .map(({ provider, id, amount, disputes }) => ({
      provider,
      subject: id,
      request: { paymentId: id, reference, amount, disputed: disputes.length > 0 || undefined },
    }));
}

/** Each known booking by its own number or, while there is none, each supplier by the order's. */
function bookingQuestions(order: Order, watch: Watch, context: DecisionContext): Question[] {
  const reference = orderKey(watch.number ?? order.reference);
  const known = watch.bookings.filter((booking) => canAsk(booking, context));
  const since = order.createdAt - LEAD_MS;
  const request = { reference, email: order.terms.guest.email, since, until: context.now };
  if (watch.bookings.length > 0 || watch.number === null)
    return known.map(({ provider, id }) => ({
      provider,
      subject: id,
      request: { ...request, supplierReference: id, isOwn: true },
    }));
  const named = watch.shop?.supplier;
  return [...(context.askable?.suppliers.keys() ?? [])]
    .filter((provider) => !named || provider === named)
    .map((provider) => ({ provider, subject: "", request }));
}

/** Asks about one record at a time. The topic is known once all have been asked about since the order last waited. */
export function lookUpWatched(draft: Draft, topic: "payment" | "booking"): Move {
  const { order, progress, context } = draft;
  const questions = (topic === "payment" ? paymentQuestions : bookingQuestions)(order, watchOf(draft), context);
  const { asked = [] } = progress;
  const next = questions.find(({ provider, subject }) => !asked.includes(`${provider} ${subject}`));
  if (!next) {
    progress.fresh[topic] = "known";
    delete progress.hints[topic];
    return "again";
  }
  progress.asked = [...asked, `${next.provider} ${next.subject}`];
  const [step, traits] =
    topic === "payment"
      ? (["find_payment", context.askable?.payments] as const)
      : (["find", context.askable?.suppliers] as const);
  return draft.send(step, draft.keyFor(step), JSON.stringify(next.request), traits?.get(next.provider));
}

/** Scans go by when a record was made, so they miss a change to an old one. These are the times to ask for themselves. */
function nextLookUps({ order, progress, context }: Draft, watch: Watch): { payment: number; booking: number } {
  const holds = watch.payments.filter((payment) => payment.status === "held" && canAsk(payment, context));
  const lapses = holds.flatMap(({ holdExpiresAt, at }) =>
    holdExpiresAt === null
      ? []
      : [holdExpiresAt - LAPSING_WITHIN_MS, holdExpiresAt].filter(
          (time) => time > Math.max(at, progress.comparedAt ?? 0),
        ),
  );
  const open = watch.faults.filter((fault) => !progress.resolved.includes(findingOf(fault)));
  const follow = (unless: FaultKind[]): number =>
    open.some(({ kind }) => !unless.includes(kind))
      ? (progress.comparedAt ?? order.changedAt) + FOLLOW_EVERY_MS
      : Infinity;
  // A supplier allows few calls, and none of its answers could close a case that is only about payments.
  return { payment: Math.min(follow(["booked_twice"]), ...lapses), booking: follow(["charged_twice", "hold_lapsing"]) };
}

export function restWatched(draft: Draft): Move {
  const { progress, now } = draft;
  const next = nextLookUps(draft, watchOf(draft));
  const due = (["payment", "booking"] as const).filter((topic) => next[topic] <= now);
  if (due.length > 0) {
    progress.comparedAt = now;
    for (const topic of due) if (progress.fresh[topic] !== "known") progress.hints[topic] ??= now;
    return "again";
  }
  const times = [next.payment, next.booking, ...askAgainTimes(draft)];
  const dueAt = Math.min(...times);
  return draft.waitUntil(dueAt === Infinity ? null : dueAt);
}
