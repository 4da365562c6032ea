import type { CallContext, Limits, PaymentProvider, Supplier } from "../../connectors/contract";
import type { Answer, Failure, Step } from "../../orders/calls";
import { SECOND_MS } from "../../orders/durations";
import { pause } from "../../platform/repeat";
import {
  acceptCheckout,
  type Capacity,
  checkoutSpacingMs,
  type Objection,
  objectionTo,
  startTrip,
  tripOf,
  WAITING_COUNTS_MS,
  waitingCalls,
  withdrawCheckout,
} from "./acceptance";
import { CHECKOUT_STEPS, endpointOf, groupOf, type Purpose, purposeOf } from "./endpoints";
import { learnFromFlood, learntRate, lower, tryFaster } from "./learning";
import { TurnQueue } from "./queue";
import { Ramp } from "./ramp";
import { Silence } from "./silence";
import type { SharedState, TrafficState, Trip } from "./state";
import { holdBack, rateOf, spacingMs } from "./turns";

/** Fewer 429s in a second say nothing of a rate: the provider may have had one object locked. */
const FLOOD = 3;

/** For the rest of a flood's 429s to come back. */
const COUNT_FLOOD_AFTER_MS = 250;

/** So many seconds' worth of calls wait with their intent committed. The other orders wait with none. */
const QUEUED_SECONDS: Readonly<Record<Purpose, number>> = {
  finish: 1.25,
  hold: 0.5,
  start: 0.5,
  quote: 1.25,
  list: Infinity,
};
const MOST_QUEUED = 256;

export interface Passage {
  step: Step;
  purpose: Purpose;
  key: string;
  /** How long it may wait for its turn. */
  patienceMs: number;
  signal?: AbortSignal;
}

/** What this process knows of one endpoint. */
class Endpoint {
  readonly ramp = new Ramp();
  readonly silence = new Silence();
  /** By key, oldest first: the orders that wait for a turn with no call committed. */
  readonly parked = new Map<string, string>();
  /** The keys of those that have been told to call again. */
  readonly woken = new Set<string>();
  /** When recent calls were sent, and when those that were throttled were. */
  sent: number[] = [];
  throttled: number[] = [];
  isCounting = false;

  constructor(readonly name: Step) {}
}

interface GateOptions {
  provider: PaymentProvider | Supplier;
  shared: SharedState;
  processId: string;
  now(): number;
  /** Has the order make its call again. Resolves once it next waits or rests. */
  wake(orderId: string): Promise<unknown>;
}

/** Every call to one provider passes here: it waits for its turn, and its answer teaches the limit and the provider's health. */
export class Gate {
  readonly shared: SharedState;
  readonly capacity: Capacity;
  readonly pricesLocally: boolean;
  private readonly limits: Limits;
  private readonly now: () => number;
  private readonly queue: TurnQueue;
  private readonly endpoints = new Map<Step, Endpoint>();

  constructor(private readonly options: GateOptions) {
    const { provider, shared, now } = options;
    this.shared = shared;
    this.now = now;
    this.limits = provider.limits ?? {};
    this.pricesLocally = "pricesLocally" in provider;
    const steps = CHECKOUT_STEPS.filter((step) => step in provider.operations);
    this.capacity = { limits: this.limits, steps, requests: steps.length - Number(this.pricesLocally) };
    this.queue = new TurnQueue(shared, this.limits, now, () => queueMicrotask(() => this.wakeParked()));
  }

  /** `send` is called only in its turn, and at once if no limit is known. It must not reject. */
  async pass<Value>(
    passage: Passage,
    send: (takeTurn: CallContext["takeTurn"]) => Promise<Answer<Value>>,
  ): Promise<Answer<Value>> {
    const endpoint = this.endpoint(passage.step);
    let sentAt = this.now();
    const giveUpAt = sentAt + passage.patienceMs;
    let isPaced = this.isPaced(endpoint, sentAt);
    const ramping = isPaced ? null : endpoint.ramp.enter();
    if (ramping) {
      await ramping;
      sentAt = this.now();
      isPaced = this.isPaced(endpoint, sentAt);
      if (isPaced || sentAt > giveUpAt) endpoint.ramp.leave(false);
      if (sentAt > giveUpAt) return this.notYet(endpoint);
    }
    const wasWoken = endpoint.woken.size > 0 && endpoint.woken.delete(passage.key);
    if (isPaced) {
      const failure = await this.awaitTurn(endpoint, passage, giveUpAt - sentAt, wasWoken);
      if (failure) return failure;
      sentAt = this.now();
    }

    const isOrders = passage.purpose !== "quote" && passage.purpose !== "list";
    if (isOrders) endpoint.silence.sent(passage.key, sentAt);
    this.noteSent(endpoint, sentAt);
    const answer = await send(isPaced ? this.furtherTurns(endpoint, passage) : undefined);
    const isThrottled = answer.outcome === "unsent" && answer.throttled !== undefined;
    if (isThrottled) this.noteThrottled(endpoint, passage.key, sentAt, isPaced);
    else if (isOrders && (answer.outcome === "succeeded" || answer.outcome === "refused"))
      this.noteAnswered(endpoint, sentAt);
    if (!isPaced) endpoint.ramp.leave(isThrottled);
    return answer;
  }

  /** The order has committed that it waits for a turn. */
  park(step: Step, key: string, orderId: string): void {
    this.endpoint(step).parked.set(key, orderId);
    queueMicrotask(() => this.wakeParked());
  }

  trip(reason: Trip["reason"], step: Step): void {
    this.record((state) => startTrip(state, reason, step, this.now()));
  }

  /** Whether a new checkout has to be counted in the shared state. */
  mustAsk(): boolean {
    const now = this.now();
    const { state, isChanging } = this.shared;
    if (this.limits.perDay || isChanging || tripOf(state, now)) return true;
    return checkoutSpacingMs(state, this.capacity, now) > 0;
  }

  objection(partner: string): Objection | null {
    return objectionTo(this.shared.state, this.capacity, partner, this.now());
  }

  accept(partner: string): Promise<Objection | null> {
    return this.shared.change((state) => acceptCheckout(state, this.capacity, partner, this.now()));
  }

  withdraw(): void {
    this.record((state) => withdrawCheckout(state, this.capacity, this.now()));
  }

  /** Tells the other processes what this one has seen. It writes nothing while nothing waits or fails. */
  async report(): Promise<void> {
    const { processId } = this.options;
    const endpoints = [...this.endpoints.values()];
    const failing = endpoints.filter(
      ({ name, silence }) => CHECKOUT_STEPS.includes(name) && silence.isFailing(this.now()),
    );
    const calls = endpoints
      .map(({ name, parked, woken }) => [name, parked.size + woken.size + this.queue.waitingAt(name)] as const)
      .filter(([, count]) => count > 0);
    this.wakeParked();
    await this.shared.change((state) => {
      const now = this.now();
      for (const { name } of failing) startTrip(state, "failing", name, now);
      for (const [id, { at }] of Object.entries(state.waiting))
        if (id === processId || now > at + WAITING_COUNTS_MS) delete state.waiting[id];
      if (calls.length > 0) state.waiting[processId] = { at: now, calls: Object.fromEntries(calls) };
      for (const [name, count] of calls) {
        const learnt = learntRate(state, groupOf(name), now) ?? Infinity;
        // Calls also queue when this process is slow, and then nothing has shown that the rate holds.
        const isUsedUp = (state.schedules[name]?.nextAt ?? 0) > now;
        // A call that a rise gets throttled loses a second, which a shorter queue would not make up.
        if (isUsedUp && count > 2 * learnt) tryFaster(state, groupOf(name), this.limits.perSecond, now);
      }
    });
    for (const { silence } of failing) silence.reset();
  }

  private endpoint(step: Step): Endpoint {
    const name = endpointOf(step);
    let endpoint = this.endpoints.get(name);
    if (!endpoint) {
      endpoint = new Endpoint(name);
      this.endpoints.set(name, endpoint);
    }
    return endpoint;
  }

  private rateAt({ name }: Endpoint, now = this.now()): number {
    return rateOf(this.shared.state, this.limits, name, now);
  }

  private isPaced(endpoint: Endpoint, now: number): boolean {
    return this.limits.perDay !== undefined || this.rateAt(endpoint, now) < Infinity;
  }

  private hasRoom(endpoint: Endpoint, purpose: Purpose): boolean {
    const room = Math.min(MOST_QUEUED, Math.max(2, this.rateAt(endpoint) * QUEUED_SECONDS[purpose]));
    return purpose === "list" || this.queue.waitingAt(endpoint.name) + endpoint.woken.size < room;
  }

  private async awaitTurn(
    endpoint: Endpoint,
    { purpose, signal }: Passage,
    patienceMs: number,
    wasWoken: boolean,
  ): Promise<Failure | null> {
    if (!wasWoken && !this.hasRoom(endpoint, purpose)) return this.notYet(endpoint);
    const isLocal = this.pricesLocally && endpoint.name === "price" && purpose !== "quote";
    const waited = await this.queue.wait({ endpoint: endpoint.name, purpose, isLocal }, patienceMs, signal);
    if (waited === "turn") return null;
    if (waited === "late") return this.notYet(endpoint);
    const detail = "It was not sent, because too little of the day's quota is left.";
    return { outcome: "unsent", detail, retryAfterMs: waited.quotaWaitMs };
  }

  private notYet(endpoint: Endpoint): Failure {
    const ahead = Math.max(endpoint.parked.size, waitingCalls(this.shared.state, this.now(), endpoint.name));
    // This process wakes the order in its turn. The time is for when it has died, so it errs on the late side.
    const retryAfterMs = Math.ceil(5 * SECOND_MS + 3 * ahead * spacingMs(this.rateAt(endpoint)));
    return { outcome: "unsent", detail: "It is waiting for its turn at the provider.", throttled: "us", retryAfterMs };
  }

  /** The call's own turn covers its first request. */
  private furtherTurns({ name }: Endpoint, { purpose, signal }: Passage): CallContext["takeTurn"] {
    let requests = 0;
    const wish = { endpoint: name, purpose: purpose === "list" ? purpose : "finish", continues: true } as const;
    return (patienceMs) => (requests++ === 0 ? undefined : this.queue.wait(wish, patienceMs, signal));
  }

  private wakeParked(): void {
    for (const endpoint of this.endpoints.values()) {
      for (const [key, orderId] of endpoint.parked) {
        // With less room than a new call gets, new calls would keep passing it.
        if (!this.hasRoom(endpoint, purposeOf(endpoint.name))) break;
        endpoint.parked.delete(key);
        endpoint.woken.add(key);
        // If this fails, the order's own due time brings it back.
        void this.options
          .wake(orderId)
          .catch(() => {})
          .then(() => endpoint.woken.delete(key) && this.wakeParked());
      }
    }
  }

  private noteSent(endpoint: Endpoint, now: number): void {
    const { sent } = endpoint;
    if ((sent[0] ?? now) < now - 4 * SECOND_MS) endpoint.sent = sent.filter((at) => at > now - 2 * SECOND_MS);
    endpoint.sent.push(now);
  }

  private noteAnswered({ name, silence }: Endpoint, sentAt: number): void {
    silence.answered(this.now() - sentAt);
    // Only the step that failed can show that it is mended.
    if (this.shared.state.trip?.step !== name) return;
    this.record((state) => {
      if (state.trip?.step === name) state.trip = undefined;
    });
  }

  private noteThrottled(endpoint: Endpoint, key: string, sentAt: number, wasPaced: boolean): void {
    const now = this.now();
    const group = groupOf(endpoint.name);
    endpoint.silence.throttled(key);
    endpoint.throttled = [...endpoint.throttled.filter((at) => at > sentAt - SECOND_MS), sentAt];
    if (endpoint.isCounting) return;
    const { perSecond } = this.limits;
    // What left before the limit was learnt says nothing against it.
    if (wasPaced && (perSecond || learntRate(this.shared.state, group, now)))
      this.record((state) => lower(state, endpoint.name, perSecond, this.now()));
    else if (endpoint.throttled.length >= FLOOD) void endpoint.ramp.closeFor(() => this.countFlood(endpoint, sentAt));
  }

  private async countFlood(endpoint: Endpoint, sentAt: number): Promise<void> {
    const { name } = endpoint;
    endpoint.isCounting = true;
    await pause(COUNT_FLOOD_AFTER_MS);
    const inSecond = (times: number[]): number[] => times.filter((at) => at > sentAt - SECOND_MS);
    const sent = inSecond(endpoint.sent);
    const accepted = Math.max(0, sent.length - inSecond(endpoint.throttled).length);
    // Late 429s can make another flood, which must not count the same calls again.
    [endpoint.sent, endpoint.throttled] = [[], []];
    try {
      await this.shared.change((state) => {
        learnFromFlood(state, name, accepted, this.now());
        holdBack(state, name, sentAt + spacingMs(1));
      });
    } finally {
      endpoint.isCounting = false;
    }
  }

  /** What is lost to a failing database is learnt again from the next answers. */
  private record(apply: (state: TrafficState) => void): void {
    this.shared.change(apply).catch(() => {});
  }
}
