import type { Failure, Step } from "../calls";
import type { DecisionContext, EndedCall, Entry, Reply } from "../change";
import { accountFaultOf, followsRestore, providerFor } from "../knowledge";
import type { Money } from "../money";
import type {
  Agreed,
  Amendment,
  Cause,
  Ending,
  Freshness,
  Order,
  PendingCall,
  Progress,
  Seen,
  Task,
  TaskStep,
} from "../order";
import type { OrderPayment } from "../payments/payments";
import type { Actor } from "../roles";
import { isResting, type State, TRANSITIONS } from "../states";
import { backoffMs, SEND_WITHIN_MS } from "./timing";

/** `again`: the order changed, so look at it afresh. `parked`: it waits for an answer, a time or news. */
export type Move = "again" | "parked";

const SYSTEM: Actor = { type: "system" };

/** One decision's working copy of an order, and what the decision has done to it so far. */
export class Draft {
  readonly order: Order;
  readonly agreed: Agreed;
  readonly seen: Seen;
  readonly progress: Progress;
  readonly now: number;
  readonly entries: Entry[] = [];
  readonly replies: Reply[] = [];
  ended: EndedCall | null = null;
  call: PendingCall | null = null;
  /** An amendment that this decision finished, and why if it failed. */
  amended: { amendment: Amendment; failure: Ending | null } | null = null;
  /** The checkout had not ended before this decision, which has not answered it yet. */
  owesCheckoutReply: boolean;

  constructor(
    before: Order,
    public context: DecisionContext,
  ) {
    const progress = { ...before.progress };
    // Only these are changed in place. The rest is replaced whole, so the original is never touched.
    progress.task &&= { ...progress.task };
    progress.command &&= { ...progress.command };
    progress.givingUp &&= { ...progress.givingUp };
    progress.further &&= progress.further.map((payment) => ({ ...payment, seen: { ...payment.seen } }));
    progress.fresh = { ...progress.fresh };
    progress.hints = { ...progress.hints };
    progress.counts = { ...progress.counts };
    progress.looksFirst ||= followsRestore(context);
    this.progress = progress;
    this.agreed = { ...before.agreed };
    this.seen = { ...before.seen };
    this.order = { ...before };
    this.order.agreed = this.agreed;
    this.order.seen = this.seen;
    this.order.progress = progress;
    this.now = context.now;
    this.owesCheckoutReply = !isResting(before.state) && !before.progress.amendment;
  }

  /** By default an entry belongs to whoever's command is being carried out. */
  record(entry: Omit<Entry, "at" | "actor"> & { actor?: Actor }): void {
    const { command } = this.progress;
    const by = command ? { actor: command.actor, keyId: command.keyId } : { actor: SYSTEM };
    this.entries.push({ at: this.now, ...(entry.actor ? { actor: entry.actor } : by), ...entry });
  }

  notice(text: string): void {
    this.record({ kind: "notice", actor: SYSTEM, text });
  }

  /** Puts something to a person that no provider's word can settle. More of the same adds to it. */
  raise(cause: Cause, atRisk: Money, text: string, provider = this.context.supplier.name): void {
    const { flags } = this.progress;
    const before = flags.find(({ finding }) => finding === cause);
    const total = { ...atRisk, amount: atRisk.amount + (before?.atRisk.amount ?? 0) };
    const flag = { cause, finding: cause, provider, atRisk: total };
    this.progress.flags = [...flags.filter((other) => other !== before), flag];
    this.notice(text);
  }

  answerFollowers({ status, body }: Omit<Reply, "keyId">): void {
    for (const keyId of this.progress.followers ?? []) this.replies.push({ keyId, status, body });
    this.progress.followers = undefined;
  }

  moveTo(to: State, detail: Pick<Entry, "text" | "facts" | "keyId"> & { actor?: Actor } = {}): void {
    const from = this.order.state;
    if (from === to) return;
    if (!TRANSITIONS[from].includes(to)) throw new Error(`Order ${this.order.id} cannot go from ${from} to ${to}`);
    this.record({ kind: "transition", from, to, ...detail });
    this.order.state = to;
    this.order.changedAt = this.now;
  }

  /** States that are undoing something, or at rest, keep their name and show the trouble as a case. */
  markPending(task: Task): void {
    if (!TRANSITIONS[this.order.state].includes("pending_reconciliation")) return;
    this.moveTo("pending_reconciliation", { facts: { step: task.step } });
  }

  /** `about` is the payment that the call is for, if that could be a further one. */
  keyFor(step: Step, operation?: string, about: Pick<OrderPayment, "reference"> = this.order): string {
    return [about.reference, step, ...(operation ? [operation] : [])].join("-");
  }

  markPayment({ reference }: OrderPayment, freshness: Freshness): void {
    const { fresh } = this.progress;
    if (reference === this.order.reference) fresh.payment = freshness;
    else fresh.further = { ...fresh.further, [reference]: freshness };
  }

  begin(step: TaskStep, details: Partial<Task> = {}): Move {
    this.progress.task = {
      step,
      key: this.keyFor(step),
      request: null,
      startedAt: this.now,
      failedAttempts: 0,
      lastFailure: null,
      notBefore: 0,
      unknownOutcome: null,
      refusal: null,
      ...details,
    };
    return "again";
  }

  send(step: Step, key: string, request: string, provider = providerFor(step, this.context)): Move {
    const sendBy = this.now + SEND_WITHIN_MS;
    const seq = ++this.progress.counts.calls;
    const deadline = sendBy + provider.timeoutMs;
    this.call = { seq, step, provider: provider.name, key, request, at: this.now, sendBy, deadline };
    this.progress.pendingCall = this.call;
    return "parked";
  }

  waitUntil(dueAt: number | null): Move {
    this.order.dueAt = dueAt;
    return "parked";
  }

  /** After any delay, nothing learnt before it may be acted on. */
  forgetFreshness(): void {
    this.progress.fresh = { quote: "stale", payment: "stale", booking: "stale" };
    this.progress.asked = undefined;
    this.progress.looksFirst = true;
  }
}

export function recordFailedAttempt(
  draft: Draft,
  task: Task,
  provider: string,
  detail: string,
  failure?: Failure,
): void {
  const askedForMs = failure?.outcome === "refused" ? 0 : failure?.retryAfterMs;
  task.notBefore = draft.now + backoffMs(task.failedAttempts, draft.context.jitter, askedForMs);
  task.failedAttempts += 1;
  task.lastFailure = { provider, detail, replayed: failure?.evidence?.replayed ?? false };
  // It may have been a recheck that met the fault.
  if (accountFaultOf(draft.ended)?.provider === provider) task.lastFailure.accountFault = true;
}

/** A refusal from a recheck. An earlier attempt may have taken the last room, so that is looked up first. */
export function ruleOut({ progress }: Draft, refusal: Ending): Move {
  if (progress.task) progress.task.refusal = refusal;
  if (progress.task?.unknownOutcome) progress.fresh.booking = "stale";
  return "again";
}
