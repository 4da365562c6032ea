import { randomUUID } from "node:crypto";
import type { Change, EndedCall, Entry } from "../model/change";
import { eventsOf } from "../model/events";
import { newId } from "../model/ids";
import { isHeld } from "../model/knowledge";
import { orderSearchText } from "../model/search-text";
import { isResting } from "../model/states";
import { accountMovement } from "./accounts";
import { type ChainedEntry, chain, EMPTY_STREAM, type Head, saltedDigest } from "./chain";
import { coalesce } from "./coalesce";
import { COMMIT_STATEMENT } from "./commit-statement";
import type { Database } from "./database";
import type { NewKey } from "./keys";
import type { StoredOrder } from "./orders";

/** A change made ready to commit. Committing it twice writes it once. */
export interface Write {
  change: Change;
  /** The order as it stands if this write is applied. */
  after: StoredOrder;
  /** The rows for each of the statement's parameters. */
  rows: object[][];
}

export interface WriteContext {
  /** Null for a new order. */
  before: StoredOrder | null;
  revision: string;
  owner: string | null;
  now: number;
  /** A key record to create in the same commit. */
  key?: NewKey;
}

/** False if the order was written by someone else first, or by an earlier try of this very write. */
export type Commit = (write: Write) => Promise<boolean>;

export function createCommit({ hot }: Database): Commit {
  return coalesce(async (writes: Write[]) => {
    // Processes that lock rows in one order do not deadlock.
    const sorted = writes.toSorted((left, right) =>
      left.after.order.reference < right.after.order.reference ? -1 : 1,
    );
    const values = (sorted[0]?.rows ?? []).map((_, table) => JSON.stringify(sorted.flatMap(({ rows }) => rows[table])));
    const { rows } = await hot.query<{ revision: string }>({ name: "commit", text: COMMIT_STATEMENT, values });
    const applied = new Set(rows.map(({ revision }) => revision));
    return writes.map(({ after }) => applied.has(after.revision));
  });
}

// The rows of every checkout are built without spreads, which cost more here than the decision itself.

export function prepareWrite(change: Change, context: WriteContext): Write {
  const { order, replies } = change;
  const { before, revision, owner, now: at, key } = context;
  const { id: orderId, partnerId } = order;
  const call = change.ended && callRow(revision, orderId, change.ended);
  const history = chainEntries(orderId, before?.head ?? EMPTY_STREAM, change.entries, call);
  const { seq, hash } = history.at(-1) ?? before?.head ?? EMPTY_STREAM;
  const after = { order, revision, owner, head: { seq, hash } };
  // One statement cannot update a row that it inserts, so a new key is inserted with its reply.
  const ownReply = replies.find(({ keyId }) => keyId === key?.id);
  const movement = accountMovement(before?.order, order);
  const rows = [
    [orderRow(before, after)],
    key ? [Object.assign({ revision, orderId, at }, key, ownReply, { request: key.request.toString("base64") })] : [],
    replies
      .filter((reply) => reply !== ownReply)
      .map(({ keyId, status, body }) => ({ revision, keyId, status, body, at })),
    call ? [call] : [],
    history.map((entry) => Object.assign(entry, { revision })),
    change.cases.map((one) => ({
      revision,
      orderId,
      ...one,
      ...one.atRisk,
      deadline: one.deadline?.at,
      deadlineKind: one.deadline?.kind,
    })),
    eventsOf(before?.order ?? order, order).map(({ type, data }) => ({
      revision,
      orderId,
      partnerId,
      type,
      data,
      id: newId("msg", at),
      at,
    })),
    movement ? [{ revision, partnerId, ...movement }] : [],
  ];
  return { change, after, rows };
}

function orderRow(before: StoredOrder | null, { order, revision, owner, head }: StoredOrder): object {
  const { id, state, version, dueAt, createdAt, changedAt, terms, metadata, progress } = order;
  const was = before?.order;
  const moved = was?.state !== state;
  const row = {
    id,
    revision,
    expected: before?.revision,
    state,
    version,
    owner,
    dueAt,
    createdAt,
    changedAt,
    supplierReference: progress.booking?.supplierReference,
    paymentId: terms.card ? progress.payment?.id : undefined,
    held: terms.card !== null && isHeld(order),
    terms: terms === was?.terms ? undefined : terms,
    search: terms === was?.terms ? undefined : orderSearchText(terms),
    metadata: metadata === was?.metadata ? undefined : metadata,
    progress,
    historySeq: head.seq,
    historyHash: head.hash,
    leftRest: moved && was && isResting(was.state) ? was.state : undefined,
    reachedRest: moved && isResting(state) ? state : undefined,
  };
  if (before) return row;
  const { partnerId, reference, keyId } = order;
  const { supplier, clientReference, price } = terms;
  return Object.assign(row, { partnerId, reference, keyId, supplier, clientReference }, price);
}

interface CallRow {
  revision: string;
  orderId: string;
  seq: number;
  late: boolean;
  step: string;
  provider: string;
  key: string;
  sentAt: number;
  endedAt: number;
  outcome: string;
  request: string;
  answer: string;
  salt: string;
}

function callRow(revision: string, orderId: string, { flight, answer, endedAt, late }: EndedCall): CallRow {
  const { seq, step, provider, key, request, at: sentAt } = flight;
  const value = answer.outcome === "succeeded" ? (answer.value as { clientSecret?: string }) : null;
  const kept = value?.clientSecret ? { ...answer, value: { ...value, clientSecret: undefined } } : answer;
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
