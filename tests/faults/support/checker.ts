import { isResting, type State, TRANSITIONS } from "../../../lib/model/states";
import type { BookingRecord, Books, PaymentRecord } from "../../../lib/sandbox/records";
import { entryHash } from "../../../lib/store/chain";
import type { Database } from "../../../lib/store/database";
import type { HistoryEntry, Order as OrderRow } from "../../../lib/store/generated/client";
import { toOrder } from "../../../lib/store/orders";

/** Every final answer that a checkout's client was given, by our reference. */
export type Told = Map<string, number[]>;

interface File {
  row?: OrderRow;
  bookings: BookingRecord[];
  payments: PaymentRecord[];
  history: HistoryEntry[];
  causes: string[];
  told: number[];
}

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

function* historyViolations({ row, history }: Required<File>) {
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

function* violations(file: File) {
  const { row, bookings, payments, history, causes, told } = file;
  const live = bookings.filter(({ status }) => status === "confirmed");
  const held = sum(payments.map((payment) => payment.held));
  const captured = sum(payments.map((payment) => payment.captured));
  const refunds = payments.flatMap((payment) => payment.refunds);
  const refunded = sum(refunds.map(({ status, amount }) => (status === "failed" ? 0 : amount)));
  if (!row) {
    if (live.length > 0 || held > 0 || captured > 0) yield "3: a booking, hold or charge belongs to no order";
    if (told.length > 0) yield "5: an order that was acknowledged is gone";
    return;
  }
  const { state, progress, terms } = toOrder(row);
  const overridden = history.some(({ kind }) => kind === "override");
  const operations = refunds.flatMap(({ metadata }) => metadata.onceover_operation ?? []);

  if (live.length > 1 && !(overridden && (causes.length > 0 || progress.resolved.length > 0)))
    yield "1: more than one live booking";
  if (sum(payments.map((payment) => payment.captures)) > 1) yield "1: more than one capture";
  if (refunded > captured) yield "1: refunds exceed the capture";
  if (
    new Set(operations).size < operations.length ||
    operations.some((id) => !progress.refunds.some((refund) => refund.id === id))
  ) {
    yield "1: a refund ran twice, or is not the order's";
  }
  if (captured > 0 && bookings.length === 0) yield "2: money was captured for no booking";
  if (captured > 0 && captured !== terms.price.amount) yield "2: the capture is not the price agreed";
  if (new Set(told).size > 1) yield "5: the key gave different answers";
  if (told[0] === 201 && !history.some(({ toState }) => toState === "confirmed")) yield "5: a confirmation was lost";
  yield* historyViolations({ ...file, row });

  if (causes.length > 0) return;
  if (!isResting(state) || progress.task) yield `4: left in ${state} with no case`;
  if (held > 0) yield "3: a hold outlives its order";
  // A person has answered for these, outside the providers' books.
  if (progress.resolved.length > 0 || progress.settledOutside) return;
  const ours = sum(progress.refunds.map(({ status, amount }) => (status === "failed" ? 0 : amount.amount)));
  if (ours !== refunded) yield "3: the order's refunds are not the provider's";
  if (state === "confirmed") {
    if (captured === 0) yield "3: confirmed, but not charged";
    if (live.length === 0 && captured > refunded) yield "3: confirmed and paid, with no booking";
  } else {
    if (live.length > 0) yield `3: a live booking belongs to a ${state} order, with no case`;
    if (state !== "cancelled" && captured > refunded) yield `3: a charge belongs to a ${state} order, with no case`;
  }
  if ((told[0] ?? 0) >= 400 && live.length > 0) yield "3: the client was told that it failed, and a booking is live";
}

/** Judges the promise, once everything has had time to settle. Each line starts with the point that is broken. */
export async function checkPromise({ prisma }: Database, books: Books, told: Told): Promise<string[]> {
  const files = new Map<string, File>();
  const fileOf = (reference: string) => {
    const file = files.get(reference) ?? { bookings: [], payments: [], history: [], causes: [], told: [] };
    files.set(reference, file);
    return file;
  };
  const byId = new Map<string, File>();
  for (const row of await prisma.order.findMany()) byId.set(row.id, Object.assign(fileOf(row.reference), { row }));
  for (const booking of books.bookings) fileOf(booking.reference).bookings.push(booking);
  for (const payment of books.payments) fileOf(payment.reference).payments.push(payment);
  for (const [reference, statuses] of told) fileOf(reference).told = statuses;
  for (const entry of await prisma.historyEntry.findMany({ orderBy: { seq: "asc" } }))
    byId.get(entry.stream)?.history.push(entry);
  for (const { orderId, cause } of await prisma.case.findMany({ where: { closedAt: null } }))
    byId.get(orderId)?.causes.push(cause);
  return [...files].flatMap(([reference, file]) =>
    [...new Set(violations(file))].map((violation) => `${violation} (${reference})`),
  );
}

export function recordTold(told: Told, reference: string, status: number) {
  told.set(reference, [...(told.get(reference) ?? []), status]);
}
