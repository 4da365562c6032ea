import { readAccounts } from "../../../lib/engine/store/accounts";
import { entryHash } from "../../../lib/engine/store/history";
import { toOrder } from "../../../lib/engine/store/orders";
import type { Stay } from "../../../lib/orders/calls";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../lib/orders/durations";
import { roomCountOf } from "../../../lib/orders/knowledge";
import type { Money } from "../../../lib/orders/money";
import { awaitedResults } from "../../../lib/orders/operations";
import type { Cause, Order } from "../../../lib/orders/order";
import { furtherPayments, openPayment } from "../../../lib/orders/payments/payments";
import { isResting, type State, TRANSITIONS } from "../../../lib/orders/states";
import type { Database } from "../../../lib/platform/database/database";
import type { HistoryEntry, Order as OrderRow } from "../../../lib/platform/database/generated/client";
import type { BookingRecord, Books, PaymentRecord } from "../../../lib/sandbox/records";
import { orderReferenceOf } from "../../../lib/sandbox/references";
import { type Agreement, type Agreements, agreementOf } from "./agreements";
import { LOSS_CAUSES, STUCK_CAUSES } from "./causes";
import { ledgerViolations } from "./ledger";

/** Every final answer that a checkout's client was given, by our reference. */
export type Told = Map<string, number[]>;

interface File {
  row?: OrderRow;
  bookings: BookingRecord[];
  payments: PaymentRecord[];
  history: HistoryEntry[];
  /** The requests to book, oldest first. */
  asked: { sentAt: number; cost: Money; stay: Stay | null }[];
  causes: string[];
  told: number[];
  agreement?: Agreement;
  /** How many requests on the order have no final answer. */
  unanswered: number;
}

const ACCOUNT_PARTS = ["reserved", "charged", "refunded"] as const;

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

function* historyViolations({ row, history }: File & { row: OrderRow }) {
  let [previous, state] = ["", null as string | null];
  for (const [index, entry] of history.entries()) {
    if (entry.seq !== index + 1 || entry.hash !== entryHash(previous, { ...entry, at: entry.at.getTime() }))
      yield "5: the chain is broken";
    previous = entry.hash;
    if (entry.kind !== "transition") continue;
    const legal = state === null || TRANSITIONS[state as State].includes(entry.toState as State);
    if (entry.fromState !== state || !legal)
      yield `5: history goes from ${state} to ${entry.fromState} > ${entry.toState}`;
    state = entry.toState;
  }
  if (state !== row.state || previous !== row.historyHash) yield "5: history does not end where the order stands";
}

function refundEntries(history: HistoryEntry[], status: string): { refund: string; amount: number }[] {
  const entries = history.filter(({ kind }) => kind === "refund").map(({ facts }) => JSON.parse(facts));
  return entries.filter((entry) => entry.status === status);
}

/** A partner's account has no provider, so an order's part of it is read from history, which the balance must match. */
function accountShare({ row, history, agreement }: File) {
  const times = (...states: State[]) => history.filter(({ toState }) => states.includes(toState as State)).length;
  const order = row && toOrder(row);
  if (!order || order.terms.card || order.terms.atHotel || order.watch) return { reserved: 0, charged: 0, refunded: 0 };
  const price = agreement?.upFront ?? order.terms.price.amount;
  // History does not name a top-up's steps.
  const topUps = (status: string) =>
    sum(furtherPayments(order).map(({ seen, amount }) => (seen.payment?.status === status ? amount.amount : 0)));
  return {
    reserved: (times("payment_captured", "price_failed", "supplier_failed", "voiding") ? 0 : price) + topUps("held"),
    charged: times("payment_captured") * price + topUps("captured"),
    refunded: sum(refundEntries(history, "succeeded").map(({ amount }) => amount)),
  };
}

async function balanceViolations(db: Database, files: File[]) {
  const partnerIds = new Set(files.flatMap(({ row }) => row?.partnerId ?? []));
  const left = new Map(
    (await readAccounts(db.pool, [...partnerIds])).map((one) => [`${one.partnerId} ${one.currency}`, one]),
  );
  for (const file of files) {
    const name = `${file.row?.partnerId} ${file.row?.currency}`;
    const balance = left.get(name) ?? { partnerId: "", currency: "", reserved: 0, charged: 0, refunded: 0 };
    const share = accountShare(file);
    for (const part of ACCOUNT_PARTS) balance[part] -= share[part];
    left.set(name, balance);
  }
  return [...left].flatMap(([name, balance]) =>
    ACCOUNT_PARTS.filter((part) => balance[part] !== 0).map(
      (part) => `3: the account has ${balance[part]} ${part} beyond what its orders say (${name})`,
    ),
  );
}

function factsOf(history: HistoryEntry[], wanted: string) {
  return history
    .filter(({ kind }) => kind === wanted)
    .map(({ facts, at }) => ({ ...JSON.parse(facts), at: at.getTime() }));
}

function isUndecided({ status }: PaymentRecord["disputes"][number]) {
  return !["won", "lost", "warning_closed"].includes(status);
}

/** Every agreed field, beside the supplier's books and beside what was asked of the supplier in the first place. */
function* driftViolations({ bookings, history, asked, causes }: File, order: Order) {
  const { state, agreed, seen, terms, progress } = order;
  if (state !== "confirmed" || !agreed.booking) return;
  const { cost, stay, confirmed } = agreed.booking;
  const isRevised =
    factsOf(history, "action").some(({ action }) => action === "accept" || action === "confirm") ||
    history.some(({ toState }) => toState === "modifying");
  const isAsAsked = asked.some(
    (one) => one.cost.amount === cost.amount && (!one.stay || one.stay.checkOut === stay?.checkOut),
  );
  if (!isRevised && asked.length > 0 && !isAsAsked) yield "2: what was agreed changed with no command";
  if (["booking_changed", "paid_unbooked", "booking_cancelled"].some((cause) => causes.includes(cause))) return;
  const own = bookings.find(({ id }) => id === seen.booking?.supplierReference);
  // Rapid gives no name, only its number for the hotel.
  const isSameHotel = own?.hotel === stay?.hotel || stay?.hotel.endsWith(` ${own?.hotelCode}`);
  const fields = {
    status: own?.status === "confirmed" || (own?.status === "pending" && progress.resolved.includes("status:pending")),
    cost: own?.cost.amount === cost.amount,
    stay: own?.checkIn === stay?.checkIn && own?.checkOut === stay?.checkOut && isSameHotel,
    rooms: (own?.rooms.length ?? 0) - (own?.cancelledRooms ?? 0) === (confirmed?.rooms ?? roomCountOf(order)),
    holder: isRevised || own?.holder.surname.toUpperCase() === terms.guest.lastName.toUpperCase(),
  };
  for (const [field, isSame] of Object.entries(fields))
    if (!isSame) yield `3: the booking's ${field} is not as agreed, and it has no case`;
}

/** A wait must be looked at again soon, or be before a person. */
function* waitViolations({ payments, history, asked, causes }: File, order: Order, now: number) {
  const { dueAt, createdAt, progress } = order;
  const actions = factsOf(history, "action");
  const goAheads = [createdAt, ...actions.filter(({ action }) => action === "retry").map(({ at }) => at)];
  // A Retry waits out the call before it, and its own checks can hang.
  const isPrompt = ({ sentAt }: File["asked"][number]) =>
    sentAt <= createdAt + HOUR_MS || goAheads.slice(1).some((at) => at <= sentAt);
  if (!asked.every(isPrompt)) yield "1: a booking started by itself, over an hour after the request";
  // A refund waits for the capture's result, where that comes by event.
  const pauseMs = progress.task?.step === "refund" && order.seen.operations ? HOUR_MS : 10 * MINUTE_MS;
  if (progress.task && !progress.pendingCall && (dueAt ?? Infinity) > now + pauseMs)
    yield "4: a step waits with no end";
  const isAnswered = actions.some(({ action }) => action === "resolve");
  const isSeenTo = (cause: Cause) => causes.includes(cause) || isAnswered || progress.task !== null;
  const refunds = payments.flatMap((payment) => payment.refunds);
  if (
    refunds.some(({ status, createdAt }) => status === "pending" && now > createdAt + 8 * DAY_MS) &&
    !isSeenTo("refund_overdue")
  )
    yield "4: a refund waits with no end";
  if (payments.some(({ disputes }) => disputes.some(isUndecided)) && dueAt === null && !isAnswered)
    yield "4: a dispute is not followed";
}

/** Each payment, beside what the guest agreed to. No case excuses these. */
function* chargeViolations({ payments }: File, { reference }: Order, agreement: Agreement, captured: number) {
  const held = payments.filter(({ holds }) => holds > 0);
  if (captured > agreement.chargeable) yield "1: more was charged than was agreed";
  if (payments.some(({ captures }) => captures > 1)) yield "1: a payment was captured more than once";
  if (new Set(held.map((one) => one.reference)).size < held.length) yield "1: more than one hold for a payment";
  if (agreement.isAtHotel && payments.length > 0) yield "1: a payment for a stay that is paid at the hotel";
  if (payments.some((one) => /_B\d$/.test(one.reference) && one.createdAt < (agreement.balanceDueAt ?? Infinity)))
    yield "1: a balance was tried before its date";
  if (payments.some((one) => one.reference === reference && one.captured > 0 && one.captured !== agreement.upFront))
    yield "2: the capture is not the price agreed";
}

function* violations(file: File, now: number) {
  const { row, bookings, payments, history, causes, told } = file;
  const live = bookings.filter(({ status }) => status !== "cancelled");
  const account = accountShare(file);
  const held = account.reserved + sum(payments.map((payment) => payment.held));
  const captured = account.charged + sum(payments.map((payment) => payment.captured));
  const refunds = payments.flatMap((payment) => payment.refunds);
  const refunded = account.refunded + sum(refunds.map(({ status, amount }) => (status === "failed" ? 0 : amount)));
  if (!row) {
    if (live.length > 0 || held > 0 || captured > 0) yield "3: a booking, hold or charge belongs to no order";
    if (told.length > 0) yield "5: an order that was acknowledged is gone";
    return;
  }
  const order = toOrder(row);
  const { state, agreed, progress, terms } = order;
  if (progress.unreadable || progress.faulted) yield "4: the engine could not process the order";
  const disputes = payments.flatMap((payment) => payment.disputes);
  const isAnswered = factsOf(history, "override").some(({ action }) => action === "resolve");
  const hasCase = (...wanted: Cause[]) => wanted.some((cause) => causes.includes(cause));
  const bookedAgain = history.some(({ kind, facts }) => kind === "override" && JSON.parse(facts).action === "retry");
  const operations = refunds.flatMap(({ metadata }) => metadata.onceover_operation ?? []);
  // An order adopts a refund that it finds under its reference, so only history tells which were asked for.
  const asked = refundEntries(history, "requested").map(({ refund }) => refund);

  if (live.length > 1 && !bookedAgain) yield "1: more than one live booking";
  const agreement = file.agreement ?? agreementOf(terms);
  yield* chargeViolations(file, order, agreement, captured);
  const hasCaptureFailed = payments.some(({ cancellationReason }) => cancellationReason === "capture_failed");
  if (progress.browserData && (held + captured > 0 || progress.ending) && !hasCase("payment_unknown"))
    yield "5: what the browser gave outlived the authorisation";
  if (refunded > captured && !hasCaptureFailed) yield "1: refunds exceed the capture";
  if (
    new Set(operations).size < operations.length ||
    operations.some((id) => !asked.includes(id)) ||
    // A provider that keeps no key with a refund still shows which came from us.
    refunds.filter((refund) => "reference" in refund).length > asked.length
  )
    yield "1: a refund ran twice, or nobody asked for it";
  if (captured > 0 && bookings.length === 0) yield "2: money was captured for no booking";
  if (
    disputes.some(isUndecided) &&
    !hasCase("disputed") &&
    !progress.resolved.some((one) => one.startsWith("dispute") || disputes.some(({ id }) => id === one))
  )
    yield "3: a dispute has no case";
  if (new Set(told).size > 1) yield "5: the key gave different answers";
  const wasConfirmed = history.some(({ toState }) => toState === "confirmed");
  const wasToldFailed = told.some((status) => status >= 400);
  if (told[0] === 201 && !wasConfirmed) yield "5: a confirmation was lost";
  if (wasToldFailed && wasConfirmed) yield "3: the client was told that it failed, and the order was confirmed";
  yield* historyViolations({ ...file, row });
  // It learns and sends nothing until a person acts.
  if (hasCase("crash_loop")) return;
  yield* waitViolations(file, order, now);

  if (!isResting(state) || progress.task) {
    if (!hasCase(...STUCK_CAUSES)) yield `4: left in ${state} with no case`;
    return;
  }
  const isAwaited = hasCase("result_overdue");
  if (file.unanswered > 0 && !isAwaited && !hasCase("hold_left") && !openPayment(order))
    yield "4: a request was never answered";
  // A balance's last try can fall in the run's last moment.
  const isJustSent = awaitedResults(order).some(({ since }) => since >= now);
  const isHoldSeenTo =
    hasCase("hold_left", "capture_failed") ||
    isAwaited ||
    isJustSent ||
    progress.resolved.some((one) => /^hold(:|$)/.test(one));
  if (held > 0 && !isHoldSeenTo) yield "3: a hold outlives its order";
  const ours = sum(progress.refunds.map(({ status, amount }) => (status === "failed" ? 0 : amount.amount)));
  if (ours !== refunded && !isAwaited) yield "3: the order's refunds are not the provider's";
  const kept = captured - refunded - sum(disputes.map(({ status, amount }) => (status === "lost" ? amount : 0)));
  const isOwing =
    hasCase("refund_failed", "paid_unbooked", "paid_twice", "refund_owed") || disputes.some(isUndecided) || isAwaited;
  const hasLost = disputes.some(({ status }) => status === "lost");
  if (refunds.at(-1)?.status === "failed" && kept > 0 && !isOwing && !isAnswered && !hasLost)
    yield "3: a failed refund is owed, and has no case";
  // A person can answer for a refund that was made another way.
  const price = isAnswered || hasCase("booking_changed") ? agreement.chargeable : agreement.price;
  if (kept > Math.min(agreed.keep ?? Infinity, price) && !isOwing)
    yield "1: the guest has paid more than was agreed, and has no case";
  const isConfirmed = state === "confirmed";
  const isForgone = agreed.settledOutside || (agreed.keep ?? 1) <= 0 || agreement.isAtHotel;
  if (isConfirmed && captured === 0 && !isForgone && !hasCase("capture_failed", "result_overdue"))
    yield "3: confirmed, but not charged";
  const toCome =
    now < (agreement.balanceDueAt ?? 0) || openPayment(order) ? Math.max(0, agreement.price - captured) : 0;
  const isLessened =
    isForgone ||
    isAnswered ||
    refunds.length + asked.length > 0 ||
    factsOf(history, "action").some(({ action }) => action === "accept");
  if (isConfirmed && captured + toCome < agreement.price && !isLessened && causes.length === 0)
    yield "3: a part of the price is unpaid, and has no case";
  const billed = agreement.isAtHotel ? 0 : sum(bookings.map(({ cost }) => cost.amount));
  if (state === "cancelled" && billed === 0 && hasCase("balance_unpaid") && !hasCase("fee_waived") && !isAnswered)
    yield "1: the guest is asked to pay for a cancellation that was free";
  const isEarned = isConfirmed ? live.length > 0 : state === "cancelled" && billed > 0;
  if (kept > 0 && !isEarned && !isOwing && !isAnswered)
    yield `3: a ${state} order is paid for, with no booking and no case`;
  const total = (kind: string) => sum(factsOf(history, kind).map(({ amount }) => amount));
  const losses = total("loss") - total("loss_withdrawn");
  const isSettledElsewhere = factsOf(history, "action").some(({ resolution }) => /elsewhere/.test(resolution));
  if (billed - kept - (isConfirmed ? toCome : 0) > losses && !hasCase(...LOSS_CAUSES) && !isSettledElsewhere)
    yield "3: we have lost money that no command recorded, and it has no case";
  yield* driftViolations(file, order);
  // A person has answered for a resolved booking, outside the providers' books.
  const unexplained = live.filter(({ id }) => !progress.resolved.includes(id));
  if (unexplained.length <= (isConfirmed ? 1 : 0) || hasCase("duplicate_booking", "booked_after_void")) return;
  yield `3: a ${state} order does not account for a live booking, and has no case for it`;
  if (wasToldFailed) yield "3: the client was told that it failed, and a booking is live";
}

/** Judges the promise, once everything has had time to settle. Each line starts with the point that is broken. */
export async function checkPromise(
  db: Database,
  books: Books,
  told: Told,
  now = Date.now(),
  agreements: Agreements = new Map(),
): Promise<string[]> {
  const { prisma } = db;
  const files = new Map<string, File>();
  const fileOf = (reference: string) => {
    const file = files.get(reference) ?? {
      bookings: [],
      payments: [],
      history: [],
      asked: [],
      causes: [],
      told: [],
      unanswered: 0,
      agreement: agreements.get(reference),
    };
    files.set(reference, file);
    return file;
  };
  const byId = new Map<string, File>();
  for (const row of await prisma.order.findMany()) byId.set(row.id, Object.assign(fileOf(row.reference), { row }));
  for (const booking of books.bookings) fileOf(booking.reference).bookings.push(booking);
  for (const payment of books.payments) fileOf(orderReferenceOf(payment.reference)).payments.push(payment);
  for (const [reference, statuses] of told) fileOf(reference).told = statuses;
  for (const entry of await prisma.historyEntry.findMany({ orderBy: { seq: "asc" } }))
    byId.get(entry.stream)?.history.push(entry);
  for (const { orderId, sentAt, request } of await prisma.call.findMany({ where: { step: "book" } }))
    byId.get(orderId)?.asked.push({ sentAt: sentAt.getTime(), ...JSON.parse(Buffer.from(request ?? "{}").toString()) });
  for (const { orderId, cause } of await prisma.case.findMany({ where: { closedAt: null } }))
    byId.get(orderId)?.causes.push(cause);
  for (const { orderId } of await prisma.idempotencyKey.findMany({
    where: { status: null },
    select: { orderId: true },
  })) {
    const file = byId.get(orderId ?? "");
    if (file) file.unanswered += 1;
  }
  const broken = [...files].flatMap(([reference, file]) =>
    [...new Set(violations(file, now))].map((violation) => `${violation} (${reference})`),
  );
  return [...broken, ...(await balanceViolations(db, [...files.values()])), ...(await ledgerViolations(db, books))];
}

export function recordTold(told: Told, reference: string, status: number) {
  told.set(reference, [...(told.get(reference) ?? []), status]);
}
