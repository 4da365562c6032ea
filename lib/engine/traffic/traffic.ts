import { randomUUID } from "node:crypto";
import type { Logger } from "pino";
import { type CallContext, everyProvider, type Limits, type Providers } from "../../connectors/contract";
import { type Answer, STEPS } from "../../orders/calls";
import type { Change } from "../../orders/change";
import { MINUTE_MS, SECOND_MS } from "../../orders/durations";
import { accountFaultOf } from "../../orders/knowledge";
import { TurnedAway } from "../../orders/problems";
import type { Database } from "../../platform/database/database";
import { repeat } from "../../platform/repeat";
import { fullness, type Objection, tripOf, waitingCalls } from "./acceptance";
import { CHECKOUT_STEPS } from "./endpoints";
import { Gate } from "./gate";
import { quotaUsed } from "./quota";
import { loadStates, readState, SharedState, type Trip } from "./state";
import { headroomOf, rateOf } from "./turns";

/** How late a process can hear that a provider has tripped, or that another process has learnt its limit. */
const SHARE_EVERY_MS = SECOND_MS;

/** A list gives way to every order, and a sale ends. */
const LIST_PATIENCE_MS = 2 * MINUTE_MS;

const OBJECTIONS: Readonly<Record<Objection["reason"], (provider: string) => string>> = {
  account_fault: (provider) => `There is a fault in our account at ${provider}.`,
  failing: (provider) => `Calls to ${provider} are failing or going unanswered.`,
  busy: (provider) => `Too many checkouts are waiting for their turn at ${provider}.`,
  quota: (provider) => `Too little of the day's quota at ${provider} is left.`,
};

interface TrafficOptions {
  db: Database;
  providers: Providers;
  processId: string;
  log: Logger;
  now(): number;
  wake(orderId: string): Promise<unknown>;
  /** Told after each exchange with the other processes. */
  onShared(): Promise<void>;
}

interface Applicant {
  reference: string;
  partnerId: string;
  supplier: string;
  payments?: string;
}

/** One provider's traffic, over all processes. */
export interface TrafficReport {
  limits: Limits;
  /** Requests a second to each endpoint of a checkout, where 429s have shown it to be under any that is set. */
  learntPerSecond: number | null;
  /** The part of the tightest limit that is not in use, from 0 to 1. Null while no limit is known. */
  headroom: number | null;
  waiting: number;
  /** Requests that count against the daily quota, if there is one. */
  quotaUsed: number | null;
  trip: Trip | null;
  /** Why a new checkout would be turned away, apart from a trip. */
  full: "busy" | "quota" | null;
}

/** Paces the calls to every provider, and turns new checkouts away from one that is failing or full. */
export class Traffic {
  private readonly gates = new Map<string, Gate>();
  /** By reference: the checkouts that were lately accepted, so that copies of one request count once. */
  private readonly accepted = new Map<string, Promise<void>>();
  private stopSharing?: () => Promise<void>;

  constructor(private readonly options: TrafficOptions) {
    for (const { name } of everyProvider(options.providers)) this.gateOf(name);
  }

  async start(): Promise<void> {
    await this.share();
    this.stopSharing = repeat("pacing", SHARE_EVERY_MS, this.options.log, () => this.share());
  }

  async stop(): Promise<void> {
    await this.stopSharing?.();
  }

  /** Throws for a provider that is not set up. */
  gateOf(name: string): Gate {
    const known = this.gates.get(name);
    if (known) return known;
    const provider = everyProvider(this.options.providers).find((one) => one.name === name);
    if (!provider) throw new Error(`No provider named ${name} is set up`);
    const gate = new Gate({ ...this.options, provider, shared: new SharedState(this.options.db, name) });
    this.gates.set(name, gate);
    return gate;
  }

  /** Reads what the other processes have learnt, and tells them what this one has. */
  async share(): Promise<void> {
    this.accepted.clear();
    const gates = [...this.gates].map(([name, gate]) => ({ name, gate, revision: gate.shared.revision }));
    const states = await loadStates(this.options.db);
    for (const { name, gate, revision } of gates) gate.shared.adopt(states.get(name), revision);
    await Promise.all(gates.map(({ gate }) => gate.report()));
    await this.options.onShared();
  }

  hasTripped(provider: string): boolean {
    const gate = this.gates.get(provider);
    return gate !== undefined && tripOf(gate.shared.state, this.options.now()) !== null;
  }

  note({ ended, order }: Change): void {
    if (ended?.answer.outcome !== "unsent") return;
    const { provider, step, key } = ended.pendingCall;
    if (order.progress.throttled?.by === "us") this.gates.get(provider)?.park(step, key, order.id);
    // The provider has said that the fault is ours, so one order is enough. Its retries must not keep the others out.
    const isFirst = order.progress.task?.failedAttempts === 1;
    if (accountFaultOf(ended) && isFirst && CHECKOUT_STEPS.includes(step))
      this.gates.get(provider)?.trip("account_fault", step);
  }

  /** Rejects unless a new checkout may use these providers. Null if there is nothing to ask. */
  accept({ reference, partnerId, supplier, payments }: Applicant): Promise<void> | null {
    if (!this.gateOf(supplier).mustAsk() && !(payments && this.gateOf(payments).mustAsk())) return null;
    const accepting =
      this.accepted.get(reference) ??
      this.acceptAt(payments ? [supplier, payments] : [supplier], partnerId).catch((error) => {
        this.accepted.delete(reference);
        throw error;
      });
    this.accepted.set(reference, accepting);
    return accepting;
  }

  /** One page of a list, or any other read that is for no order. */
  read<Value>(
    provider: string,
    read: (context: CallContext) => Promise<Answer<Value>>,
    { signal, purpose = "list" }: { signal?: AbortSignal; purpose?: "list" | "quote" } = {},
  ): Promise<Answer<Value>> {
    const key = randomUUID();
    const step = this.options.providers.suppliers.has(provider) ? "find" : "find_payment";
    return this.gateOf(provider).pass({ step, purpose, key, patienceMs: LIST_PATIENCE_MS, signal }, (takeTurn) =>
      read({ key, maySend: () => true, signal, takeTurn }),
    );
  }

  async reports(): Promise<Map<string, TrafficReport>> {
    const states = await loadStates(this.options.db);
    const now = this.options.now();
    return new Map(
      [...this.gates].map(([name, { capacity }]) => {
        const state = states.get(name)?.state ?? readState();
        const { limits } = capacity;
        const rate = rateOf(state, limits, "price", now);
        const report: TrafficReport = {
          limits,
          learntPerSecond: rate < (limits.perSecond ?? Infinity) ? rate : null,
          headroom: headroomOf(state, limits, [...STEPS], now),
          waiting: waitingCalls(state, now),
          quotaUsed: limits.perDay ? quotaUsed(state, now) : null,
          trip: tripOf(state, now),
          full: fullness(state, capacity, now)?.reason ?? null,
        };
        return [name, report];
      }),
    );
  }

  private async acceptAt(providers: string[], partner: string): Promise<void> {
    // A checkout that one provider is known to refuse must not use up a place, or the trial, at the other.
    for (const name of providers)
      if (!this.gateOf(name).shared.isChanging) refuseFor(name, this.gateOf(name).objection(partner));
    for (const [index, name] of providers.entries()) {
      const objection = await this.gateOf(name).accept(partner);
      if (objection) for (const earlier of providers.slice(0, index)) this.gateOf(earlier).withdraw();
      refuseFor(name, objection);
    }
  }
}

function refuseFor(provider: string, objection: Objection | null): void {
  if (!objection) return;
  const { reason, waitMs } = objection;
  const detail = `${OBJECTIONS[reason](provider)} Nothing was started or held: send the same request later.`;
  throw new TurnedAway(
    reason === "busy" || reason === "quota" ? "provider_busy" : "provider_tripped",
    detail,
    Math.max(1, Math.ceil(waitMs / SECOND_MS)),
  );
}
