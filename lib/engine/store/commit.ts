import { randomUUID } from "node:crypto";
import type pg from "pg";
import type { Payment } from "../../orders/calls";
import type { Change, EndedCall, Entry } from "../../orders/change";
import { reservedBy } from "../../orders/credit";
import { RETRY_FAULT_MS } from "../../orders/decision/timing";
import { eventsOf } from "../../orders/events";
import { newId } from "../../orders/ids";
import { isHeld } from "../../orders/knowledge";
import type { OpenCase, Order } from "../../orders/order";
import { furtherPayments } from "../../orders/payments/payments";
import { agreedFee, postingsOf } from "../../orders/postings";
import { orderSearchText, phoneDigits } from "../../orders/search-text";
import { isOnHappyPath, isResting, type State } from "../../orders/states";
import { coalesce } from "../../platform/database/coalesce";
import type { Database } from "../../platform/database/database";
import { type Claim, createLimitedCommit, createLimitedReader } from "./accounts";
import { commitQuery, type Row, type Rows } from "./commit-statement";
import { type ChainedEntry, chain, EMPTY_STREAM, type Head, isRoutine, saltedDigest } from "./history";
import { journalRow, orderJournal } from "./journals";
import type { NewKey } from "./keys";
import { type StoredOrder, unreadableRevision } from "./orders";
import { toStoredProgress } from "./progress";
import { holdOf, orderTallies } from "./tallies";
import { staysUnderWay } from "./under-way";

/** A change made ready to commit. Committing it twice writes it once. */
export interface Write {
  change: Change;
  /** The order as it stands if this write is applied. */
  after: StoredOrder;
  rows: Rows;
  /** What a new request reserves on its partner's account. */
  claim?: Claim;
}

interface WriteContext {
  /** Null for a new order. */
  before: StoredOrder | null;
  revision: string;
  owner: string | null;
  now: number;
  /** A key record to create in the same commit. */
  key?: NewKey;
  /** Keeps a new order out of `orders_under_way`. */
  isBloated?: boolean;
}

/**
 * False if the order was written by someone else first, or by an earlier try of this very write. It rejects with a
 * `FinalRefusal` if the write's claim is past a credit limit.
 */
export type Commit = (write: Write) => Promise<boolean>;

/** Processes that lock rows in one order do not deadlock. New orders meet on their reference, and the rest on their id. */
function lockOf({ rows, after }: Write): string {
  return rows.started || rows.created ? after.order.reference : after.order.id;
}

async function writeAll(client: pg.Pool | pg.PoolClient, writes: Write[]): Promise<boolean[]> {
  const sorted = writes.toSorted((left, right) => (lockOf(left) < lockOf(right) ? -1 : 1));
  const { rows } = await client.query<{ revision: string }>(commitQuery(sorted.map((write) => write.rows)));
  const applied = new Set(rows.map(({ revision }) => revision));
  return writes.map(({ after }) => applied.has(after.revision));
}

export function createCommit(db: Database): Commit {
  const commit = coalesce((writes: Write[]) => writeAll(db.hot, writes));
  const isLimited = createLimitedReader(db);
  const commitLimited = createLimitedCommit<Required<Write>>(db, writeAll);
  async function commitClaim(write: Write, claim: Claim): Promise<boolean> {
    const result = await ((await isLimited(claim.partnerId)) ? commitLimited({ ...write, claim }) : commit(write));
    if (typeof result === "boolean") return result;
    throw result;
  }
  return (write) => (write.claim ? commitClaim(write, write.claim) : commit(write));
}

// The rows of every checkout are built without spreads, which cost more here than the decision itself.

export function prepareWrite(change: Change, context: WriteContext): Write {
  const { order } = change;
  const { before, revision, owner, now: at } = context;
  const { id: orderId, partnerId, terms } = order;
  const was = before?.order;
  const call = change.ended && callRow(revision, orderId, change.ended);
  const history = chainEntries(orderId, before?.head ?? EMPTY_STREAM, change.entries, call);
  const { seq, hash } = history.at(-1) ?? before?.head ?? EMPTY_STREAM;
  const after = {
    order,
    revision,
    owner,
    held: terms.card !== null && (isHeld(order) || furtherPayments(order).some(isHeld)),
    head: { seq, hash },
    underWay: staysUnderWay(before, order, context.isBloated),
  };
  const own = orderRow(before, after);
  const added = before ? undefined : [withFixedColumns(own, order)];
  const changed = before ? [own] : undefined;
  const reserved = reservedBy(order);
  const rise = reserved - reservedBy(was);
  const { currency } = terms.price;
  const rows: Rows = {
    started: after.underWay ? added : undefined,
    stepped: after.underWay ? changed : undefined,
    moved: before?.underWay && !after.underWay ? changed : undefined,
    created: after.underWay ? undefined : added,
    updated: before?.underWay ? undefined : changed,
    searchable: terms === was?.terms ? undefined : [searchRow(revision, order)],
    keyed: context.key && [keyRow(change, context, context.key)],
    journalled: call ? [call] : undefined,
    recorded: history.map((entry) => {
      const routine = entry.toState !== null && isRoutine(entry.toState as State, entry.actor);
      return Object.assign(entry, { revision, routine });
    }),
    tallied: orderTallies(before, after).map((row) => Object.assign(row, { revision })),
    replied: change.replies
      .filter(({ keyId }) => keyId !== context.key?.id)
      .map(({ keyId, status, body }) => ({ revision, keyId, status, body, at })),
    announced: eventsOf(was ?? order, order).map(({ type, data }) => {
      return { revision, id: newId("msg", at), partnerId, orderId, type, data, at };
    }),
    figured: isResting(order.state) && !order.watch ? [figuresRow(revision, order)] : undefined,
    staleFigures: was && isResting(was.state) && !isResting(order.state) ? [{ revision, orderId }] : undefined,
    unusual: unusualRows(before, after),
    usualAgain: was && !isOnHappyPath(was.state) && isOnHappyPath(order.state) ? [{ revision, orderId }] : undefined,
    queued: caseRows(before, after, change.cases),
    paid: furtherPaymentRows(revision, was, order),
    entered: postingsOf(was, order).map((posting) => journalRow(orderJournal(order, posting, at), revision)),
    reserved: rise && reserved ? [{ revision, orderId, partnerId, currency, amount: reserved }] : undefined,
    unreserved: rise && !reserved ? [{ revision, orderId }] : undefined,
  };
  return { change, after, rows, claim: context.key && rise > 0 ? { partnerId, currency, amount: rise } : undefined };
}

type OrderRow = Row<"updated">;

function orderRow(before: StoredOrder | null, { order, revision, owner, held, head }: StoredOrder): OrderRow {
  const { id, state, version, dueAt, changedAt, terms, metadata, seen } = order;
  return {
    revision,
    id,
    state,
    version,
    owner,
    dueAt,
    changedAt,
    supplierReference: seen.booking?.supplierReference,
    paymentId: terms.card ? seen.payment?.id : undefined,
    held,
    terms: terms === before?.order.terms ? undefined : terms,
    metadata: metadata === before?.order.metadata ? undefined : metadata,
    progress: toStoredProgress(order),
    historySeq: head.seq,
    historyHash: head.hash,
    expected: before?.revision,
  };
}

function withFixedColumns(row: OrderRow, { partnerId, reference, keyId, createdAt, terms }: Order): Row<"created"> {
  const { supplier, clientReference, price } = terms;
  const { amount, currency } = price;
  return Object.assign({ partnerId, reference, keyId, createdAt, supplier, clientReference, amount, currency }, row);
}

/** One statement cannot update a row that it inserts, so a new key is inserted with its reply. */
function keyRow({ order, replies }: Change, { revision, now: at }: WriteContext, newKey: NewKey): Row<"keyed"> {
  const { id, key, scope, route, fingerprint, request } = newKey;
  const { status, body } = replies.find(({ keyId }) => keyId === id) ?? newKey;
  return { revision, id, key, scope, route, fingerprint, request, orderId: order.id, status, body, at };
}

/** Each further payment, once its provider has named it. */
function furtherPaymentRows(revision: string, was: Order | undefined, order: Order): Row<"paid">[] | undefined {
  return order.progress.further?.flatMap(({ reference, card, seen, at }, index) => {
    const paymentId = card && seen.payment?.id;
    const isNews = paymentId && paymentId !== was?.progress.further?.[index]?.seen.payment?.id;
    return isNews ? [{ revision, reference, orderId: order.id, paymentId, at }] : [];
  });
}

function searchRow(revision: string, { id: orderId, terms }: Order): Row<"searchable"> {
  const { phone } = terms.guest;
  return { revision, orderId, text: orderSearchText(terms), phone: (phone && phoneDigits(phone)) || undefined };
}

/** A search under a state off the happy path reads this copy of the text, and need not look up each order's. */
function unusualRows(before: StoredOrder | null, { order, held, revision }: StoredOrder): Row<"unusual">[] | undefined {
  const { id: orderId, state, partnerId, terms } = order;
  const isSame = before?.order.state === state && before.held === held && before.order.terms === terms;
  if (isSame || isOnHappyPath(state)) return undefined;
  return [{ revision, orderId, state, held, partnerId, text: orderSearchText(terms) }];
}

/**
 * An open case's row repeats its order's hold and search text, and all but the order's largest are shadowed, so that a
 * sum counts each order once. So a change to any of those writes every open case.
 */
function caseRows(before: StoredOrder | null, after: StoredOrder, changed: Change["cases"]): Row<"queued">[] {
  const { order, revision } = after;
  const hold = holdOf(after);
  if (changed.length === 0 && before?.order.terms === order.terms && holdOf(before)?.amount === hold?.amount) return [];
  const unchanged = order.progress.cases.filter(({ id }) => !changed.some((one) => one.id === id));
  const cases: Change["cases"] = [...changed, ...unchanged.map((one) => ({ ...one, closedAt: null }))];
  const [largest] = cases
    .filter(({ closedAt }) => closedAt === null)
    .sort((left, right) => right.atRisk.amount - left.atRisk.amount || (left.id < right.id ? 1 : -1));
  const earlier = before?.order.progress.cases.map(({ id }) => id) ?? [];
  return cases.map(({ atRisk, deadline, follows, ...one }) => ({
    revision,
    orderId: order.id,
    ...one,
    ...atRisk,
    deadline: deadline?.at,
    deadlineKind: deadline?.kind,
    shadowed: one.closedAt === null && one.id !== largest?.id,
    holdCurrency: hold?.currency,
    holdAmount: hold?.amount ?? 0,
    text: one.closedAt === null ? orderSearchText(order.terms) : null,
    // A case that follows, joins or replaces another goes to the same owner.
    follows: follows ? [follows, ...earlier] : earlier,
  }));
}

/**
 * Opens the case of an order whose progress cannot be read, and has it tried again. The progress is left as it is, for a
 * build that can read it, so `open` gives the order's cases as their rows have them.
 */
export function prepareSetAside(stored: StoredOrder, open: OpenCase[], now: number): Write {
  const { order } = stored;
  const { cases: own } = order.progress;
  const before = { ...stored, order: { ...order, progress: { ...order.progress, cases: open } } };
  const after = { ...before, revision: unreadableRevision(order, now), owner: null };
  const cases = own.map((one) => ({ ...one, openedAt: now, closedAt: null }));
  const rows: Rows = {
    postponed: [{ revision: after.revision, id: order.id, dueAt: now + RETRY_FAULT_MS, expected: stored.revision }],
    queued: caseRows(before, after, cases),
  };
  return { change: { order, entries: [], ended: null, call: null, cases, replies: [] }, after, rows };
}

type CallRow = Row<"journalled"> & { seq: number; salt: string };

function callRow(revision: string, orderId: string, { pendingCall, answer, endedAt, late }: EndedCall): CallRow {
  const { seq, step, provider, key, request, at: sentAt } = pendingCall;
  const value = answer.outcome === "succeeded" ? (answer.value as Partial<Payment>) : null;
  const isSecret = value?.clientSecret ?? value?.action;
  const kept = isSecret ? { ...answer, value: { ...value, clientSecret: undefined, action: undefined } } : answer;
  return {
    revision,
    orderId,
    seq,
    late,
    step,
    provider,
    key,
    sentAt,
    endedAt,
    outcome: answer.outcome,
    request,
    answer: JSON.stringify(kept),
    salt: randomUUID(),
  };
}

/** Entries that an answer caused name that call and its digest, so the evidence cannot be swapped either. */
function chainEntries(stream: string, from: Head, entries: Entry[], call: CallRow | null): ChainedEntry[] {
  if (entries.length === 0) return [];
  const evidence = call && {
    call: call.seq,
    ...(call.late && { late: true }),
    evidence: saltedDigest(call.salt, `${call.request}\n${call.answer}`),
  };
  let head = from;
  return entries.map((entry) => {
    const row = chain(stream, head, entry, evidence);
    head = row;
    return row;
  });
}

/** What an order at rest has agreed with its supplier. Matching reads this narrow row instead of the order's JSON. */
function figuresRow(revision: string, order: Order): Row<"figured"> {
  const { booking, others } = order.seen;
  const { booking: agreed } = order.agreed;
  // A person has answered for a booking that outlived its order, so it is expected as it stands.
  const isKept = booking?.status !== "cancelled" && order.progress.resolved.includes(booking?.supplierReference ?? "");
  const isLive = order.state === "confirmed" || isKept;
  const cost = booking && (isLive ? agreed?.cost : agreedFee(order, booking));
  const cancelled = others.filter(({ status }) => status === "cancelled");
  const unquoted = [...others, isLive ? null : booking].flatMap((one) =>
    one?.feeUnknown ? one.supplierReference.toUpperCase() : [],
  );
  return {
    revision,
    orderId: order.id,
    supplier: order.terms.supplier,
    reference: order.reference,
    theirId: booking?.supplierReference,
    status: booking && (isLive ? "confirmed" : "cancelled"),
    amount: cost?.amount,
    currency: cost?.currency,
    quoted: agreed?.cost.amount,
    extraFees: cancelled.reduce((sum, one) => sum + agreedFee(order, one).amount, 0),
    unquoted: unquoted.length > 0 ? unquoted : null,
    checkIn: booking && agreed?.stay?.checkIn,
    checkOut: booking && agreed?.stay?.checkOut,
    attested: booking?.attested === true,
    atHotel: order.terms.atHotel === true,
    settled: order.progress.task?.step !== "cancel",
    madeAt: order.createdAt,
    changedAt: order.changedAt,
  };
}
