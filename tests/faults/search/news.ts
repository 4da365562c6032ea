import type { Dispute, PaymentReport } from "../../../lib/orders/calls";
import type { Happening } from "./happenings";
import { bankDecides, hasEvents, newId, post, postDispute } from "./payments";
import type { Story } from "./run";
import { booksOf, HOUR, keptOn, type Posted, PRICE, type World } from "./world";

/**
 * What happens to a payment that we did not ask for, and how the provider tells of it: by a hint, or by a report. `at`
 * is the payment's place in the books, by default the checkout's own.
 */

type Result = Exclude<PaymentReport, { about: "dispute" }>;

function hint(run: Story) {
  const disputes = booksOf(run.world).flatMap((book) => book.disputes.map(({ id }) => id));
  run.tell({ type: "hint", about: "payment", disputes });
}

function tell(run: Story, at: number, report: Result) {
  if (hasEvents(run.setting.payments)) post(run.till(at), report);
  else hint(run);
}

export function releaseElsewhere(run: Story, at = 0) {
  const { world, book } = run.till(at);
  book.payment = "released";
  tell(run, at, { about: "release", id: newId(world), result: "succeeded", amount: book.amount });
}

export function failCapture(run: Story, underOwnId: boolean, at = 0) {
  const { world, book } = run.till(at);
  const id = underOwnId ? newId(world) : (book.captureId ?? "");
  // Whether the hold outlives a failed capture is not known, so one kind of failure keeps it.
  book.payment = underOwnId ? "released" : "held";
  tell(run, at, { about: "capture", id, result: "reversed", amount: book.amount });
}

export function failRefund(run: Story, underOwnId: boolean, at = 0) {
  const { world, book } = run.till(at);
  const { id, amount } = Object.assign(book.refunds.at(-1) as World["refunds"][number], { status: "failed" });
  tell(run, at, { about: "refund", id: underOwnId ? newId(world) : id, result: "reversed", amount });
}

export function refundInDashboard(run: Story, at: number) {
  const { world, book } = run.till(at);
  const [id, amount] = [newId(world), { ...PRICE, amount: Math.min(10_000, keptOn(book)) }];
  book.refunds.push({ id, operation: null, amount, status: "succeeded" });
  tell(run, at, { about: "refund", id, result: "succeeded", amount });
}

export function dispute(run: Story, statuses: Dispute["status"][], amount = { ...PRICE, amount: 5000 }, at = 0) {
  const till = run.till(at);
  const { book, now } = till;
  const opened = { id: `dp_${at * 10 + book.disputes.length}`, amount, openedAt: now, evidenceDueAt: null };
  book.disputes.push({ ...opened, status: statuses.at(-1) ?? "open" });
  if (!hasEvents(till.payments)) return hint(run);
  for (const status of statuses) postDispute(till, { ...opened, status });
}

/** Where there is a look-up, no event says so. */
export function endDispute(run: Story, status: Dispute["status"], at = 0) {
  const till = run.till(at);
  const ended = Object.assign(till.book.disputes.at(-1) as Dispute, { status, evidenceDueAt: null });
  if (hasEvents(till.payments)) postDispute(till, ended);
}

export function guestAnswers(run: Story, status: "held" | "declined", at: number) {
  run.till(at).book.payment = status;
  hint(run);
}

function guestNews(run: Story, at: number): Happening[] {
  const { book, payments } = run.till(at);
  if (book.payment === "processing")
    return [["the bank declines", (r) => bankDecides(r.till(at), "declined"), at === 0 || undefined]];
  if (!payments.canCreate) {
    const hasResult = run.seenAt(at)?.action || run.order.progress.task?.step === "authenticate";
    return hasResult ? [["the guest brings a result", (r) => r.authenticate(), true]] : [];
  }
  if (book.payment !== "action_required") return [];
  return (["held", "declined"] as const).map((status) => [
    `the guest authenticates, and the card is ${status}`,
    (r) => guestAnswers(r, status, at),
  ]);
}

function newsOf(run: Story, at: number): Happening[] {
  const { world, book, payments } = run.till(at);
  const byEvent = hasEvents(payments);
  const news = guestNews(run, at);
  const lastRefund = book.refunds.at(-1)?.status;
  if (lastRefund === "pending" && !world.refundsHang)
    news.push(["the refund stays pending", (r) => void Object.assign(r.world, { refundsHang: true })]);
  // With neither events nor a look-up, nothing could tell of the rest.
  if (!byEvent && !payments.canFind) return news;

  if (book.payment === "held") news.push(["the hold is released elsewhere", (r) => releaseElsewhere(r, at)]);
  const isDisputed = book.disputes.at(-1)?.status === "open";
  if (keptOn(book) > 0 && !isDisputed) {
    news.push(
      ["a part of the charge is disputed", (r) => dispute(r, ["inquiry", "open"], undefined, at)],
      ["a part of the charge is disputed and lost", (r) => dispute(r, ["open", "lost"], undefined, at)],
      ["staff refund in the provider's dashboard", (r) => refundInDashboard(r, at)],
    );
  }
  for (const status of isDisputed ? (["won", "lost"] as const) : [])
    news.push([`the dispute is ${status}`, (r) => endDispute(r, status, at)]);
  for (const underOwnId of byEvent ? [false, true] : [false]) {
    const id = underOwnId ? ", under an id of its own" : "";
    if (lastRefund === "succeeded") news.push([`the refund fails${id}`, (r) => failRefund(r, underOwnId, at)]);
    if (byEvent && book.payment === "captured" && book.disputes.length === 0)
      news.push([`the capture fails${id}`, (r) => failCapture(r, underOwnId, at)]);
  }
  return news;
}

/** Of the checkout's own payment and of the latest. */
export function paymentNews(run: Story): Happening[] {
  const last = run.world.further.length;
  const ofLast = last > 0 ? newsOf(run, last) : [];
  return [...newsOf(run, 0), ...ofLast.map(([name, ...rest]): Happening => [`further payment: ${name}`, ...rest])];
}

function delay({ world, now }: Story, ms: number, events = world.events) {
  world.events = world.events.map((event) => (events.includes(event) ? { ...event, arrivesAt: now + ms } : event));
}

function lose({ world }: Story, event: Posted) {
  world.events = world.events.filter((one) => one !== event);
  world.lost = [...world.lost, event];
}

/** Only the result of a call is waited for. The loss of any other event is a stated limit. */
function isAwaited({ report }: Posted, { stored }: World) {
  if (report.about === "dispute" || report.result === "reversed") return false;
  const isOf = (value: { id: string; acceptedAs?: string }) => (value.acceptedAs ?? value.id) === report.id;
  return Object.values(stored).some(({ answer }) => answer.outcome === "succeeded" && isOf(answer.value as never));
}

/** Repeats cost no fault: every story ends with all of its events coming again. */
export function eventFaults({ world, order, now }: Story): Happening[] {
  const due = world.events.filter(({ arrivesAt }) => arrivesAt <= now);
  const last = due.at(-1);
  if (!last || order.progress.pendingCall) return [];
  const faults: Happening[] = [
    ["the events take most of an hour", (r) => delay(r, 0.9 * HOUR, due), true],
    ["the events take over a day", (r) => delay(r, 30 * HOUR, due)],
  ];
  if (due.length > 1) faults.push(["the events come newest first", (r) => r.deliver(due.toReversed()), true]);
  if (isAwaited(last, world)) faults.push(["the newest event never comes", (r) => lose(r, last)]);
  return faults;
}
