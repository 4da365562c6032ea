import { type Providers, providerNamed } from "../../connectors/contract";
import type { Answer, Evidence, Payment, Step, SupplierBooking } from "../../orders/calls";
import { isPaymentStep } from "../../orders/knowledge";
import { formatMoney } from "../../orders/money";
import type { Order } from "../../orders/order";
import { paymentOf } from "../../orders/payments/payments";
import type { Database } from "../../platform/database/database";
import type { Call } from "../../platform/database/generated/client";
import { type Mask, maskedBody, textOf } from "../masking/index";
import { namesOf } from "../staff/index";
import {
  type CallOutline,
  type HistoryLine,
  historyLine,
  latestCalls,
  latestEntries,
  loadCalls,
  MOST_CALLS,
  MOST_ENTRIES,
  peopleIn,
} from "./history";
import { paymentName } from "./payment-lines";

const MOST_ITEMS = 250;

/** The latest of a run of like calls, or the one in flight. */
export interface CallLine {
  id: string;
  step: Step;
  provider: string;
  key: string;
  /** Which payment it is about, on an order that has several. */
  payment: string | null;
  outcome: Answer<unknown>["outcome"] | "in_flight";
  late: boolean;
  times: number;
  firstAt: number;
  sentAt: number;
  endedAt: number | null;
  /** What it came to, in a few words. */
  gist: string | null;
  request: string | null;
  /** The answer as Onceover understood it. */
  answer: string | null;
  evidence: Evidence | null;
}

export interface Timeline {
  /** Oldest first. */
  items: ({ entry: HistoryLine } | { call: CallLine })[];
  /** Whether older ones were left out. */
  cut: boolean;
}

interface RepeatedCalls {
  first: CallOutline;
  last: CallOutline;
  times: number;
}

/**
 * Puts calls between the history entries. Calls with the same step and outcome are shown as one line, even when they
 * alternate with others.
 */
export function weave<Line extends { at: number }>(entries: Line[], calls: CallOutline[]): (Line | RepeatedCalls)[] {
  const items: (Line | RepeatedCalls)[] = [];
  const runs = new Map<string, RepeatedCalls>();
  let next = 0;
  for (const call of calls.toSorted((left, right) => +left.endedAt - +right.endedAt || left.seq - right.seq)) {
    // An answer and what follows from it share one instant, and the answer comes first.
    const precedes = (entry?: Line): entry is Line => !!entry && (entry.at < +call.endedAt || entry.at <= +call.sentAt);
    for (let entry = entries[next]; precedes(entry); entry = entries[++next]) {
      items.push(entry);
      runs.clear();
    }
    // Each look-up has a key of its own, which starts with the reference that it asks about.
    const subject = call.step.startsWith("find") ? call.key.split("-")[0] : call.key;
    const likeness = `${call.step} ${call.outcome} ${call.late} ${subject}`;
    const run = runs.get(likeness) ?? { first: call, last: call, times: 0 };
    if (run.times++ === 0) items.push(run);
    runs.set(likeness, Object.assign(run, { last: call }));
  }
  return [...items, ...entries.slice(next)];
}

function gistOf(step: Step, answer: Answer<unknown>, mask: Mask): string | null {
  if (answer.outcome !== "succeeded") return mask.text(answer.detail);
  // Of an answer about an erased order, only the outcome is stored.
  if (JSON.stringify(answer.value) === "{}") return "The answer is not kept, because the guest was erased.";
  if (step === "find_payment") return `The payment is ${(answer.value as Payment).status.replace("_", " ")}.`;
  if (step !== "find") return null;
  const found = (answer.value as SupplierBooking[]).map((one) => `${one.supplierReference} (${one.status})`);
  return found.length > 0 ? `Found ${found.join(", ")}.` : "No booking under our reference.";
}

function paymentIn(order: Order, step: Step, key: string): string | null {
  if (!order.progress.further || !isPaymentStep(step)) return null;
  const payment = paymentOf(order, { key });
  return `${paymentName(payment)} of ${formatMoney(payment.amount)}`;
}

function callLine(
  order: Order,
  { first, last, times }: RepeatedCalls,
  stored: Call | undefined,
  mask: Mask,
  providers: Providers,
): CallLine {
  const step = last.step as Step;
  const answer: Answer<unknown> | null = JSON.parse(textOf(stored?.answer ?? null) ?? "null");
  const evidence = answer?.evidence;
  const body = evidence?.body && mask.evidence(evidence.body, providerNamed(providers, last.provider));
  return {
    id: `call-${first.seq}${first.late ? "-late" : ""}`,
    step,
    provider: last.provider,
    key: last.key,
    payment: paymentIn(order, step, last.key),
    outcome: last.outcome as CallLine["outcome"],
    late: last.late,
    times,
    firstAt: first.sentAt.getTime(),
    sentAt: last.sentAt.getTime(),
    endedAt: last.endedAt.getTime(),
    gist: answer && gistOf(step, answer, mask),
    request: maskedBody(stored?.request ?? null, mask),
    answer: answer && mask.body(JSON.stringify({ ...answer, evidence: undefined })),
    evidence: evidence ? { ...evidence, target: mask.identifier(evidence.target), body } : null,
  };
}

function inFlight(order: Order, mask: Mask): Timeline["items"] {
  const { pendingCall } = order.progress;
  if (!pendingCall) return [];
  const { seq, step, provider, key, at, request } = pendingCall;
  const unanswered = {
    outcome: "in_flight",
    late: false,
    endedAt: null,
    gist: null,
    answer: null,
    evidence: null,
  } as const;
  return [
    {
      call: {
        id: `call-${seq}`,
        step,
        provider,
        key,
        payment: paymentIn(order, step, key),
        times: 1,
        firstAt: at,
        sentAt: at,
        request: mask.body(request),
        ...unanswered,
      },
    },
  ];
}

export async function timelineOf(db: Database, providers: Providers, order: Order, mask: Mask): Promise<Timeline> {
  const [rows, calls] = await Promise.all([latestEntries(db, order.id), latestCalls(db, order.id)]);
  const nameOf = await namesOf(db, rows.flatMap(peopleIn));
  const woven = weave(
    rows.toReversed().map((row) => historyLine(row, nameOf, mask)),
    calls,
  );
  const kept = woven.slice(-MOST_ITEMS);
  const stored = await loadCalls(
    db,
    order.id,
    kept.flatMap((item) => ("last" in item ? item.last.seq : [])),
  );
  const items = kept.map((item) => {
    if (!("last" in item)) return { entry: item };
    return {
      call: callLine(
        order,
        item,
        stored.find(({ seq, late }) => seq === item.last.seq && late === item.last.late),
        mask,
        providers,
      ),
    };
  });
  // The order was read first, so its call may have ended since.
  const ended = calls.some(({ seq }) => seq === order.progress.pendingCall?.seq);
  return {
    items: ended ? items : [...items, ...inFlight(order, mask)],
    cut: woven.length > MOST_ITEMS || rows.length === MOST_ENTRIES || calls.length === MOST_CALLS,
  };
}
