import { randomUUID } from "node:crypto";
import type { Logger } from "pino";
import type { Providers } from "../connectors/contract";
import type { Instruction } from "../orders/actions/index";
import type { Answer, Modification, Quote, RequestOf, ValueOf } from "../orders/calls";
import type { Change, CommandContext, DecisionContext, Fact } from "../orders/change";
import { SEND_WITHIN_MS } from "../orders/decision/timing";
import { SECOND_MS } from "../orders/durations";
import { newId, orderIdFor } from "../orders/ids";
import { accessTo, required, withProvider } from "../orders/knowledge";
import type { Money } from "../orders/money";
import { newOrder } from "../orders/new-order";
import type { Command, CommandResult, Order } from "../orders/order";
import { type Problem, ProblemError } from "../orders/problems";
import type { Actor, Staff } from "../orders/roles";
import { UNOBSERVED, UNOBSERVED_TERMS } from "../orders/watch/observe";
import type { Observation } from "../orders/watch/watch";
import type { Database } from "../platform/database/database";
import { Witness } from "../platform/database/witness";
import { repeat, waitAtMost } from "../platform/repeat";
import { createPauseReader } from "./admission";
import { Caller } from "./caller";
import { callsOf } from "./calls-in-flight";
import { Checkouts } from "./checkouts";
import { Clock } from "./clock";
import {
  CHECKOUT_ROUTE,
  digestOf,
  type KeyedRequest,
  type KeyOutcome,
  Keys,
  MAX_WAIT_MS,
  readBody,
  referenceFor,
  watchedReference,
} from "./keys";
import { Lease } from "./lease";
import { type Advancing, askableOf, PARTNER_ACCOUNT, paymentTraits, Runner, supplierTraits } from "./runner";
import type { Installation } from "./store/installation";
import { createKeyStore, type NewKey } from "./store/keys";
import { TIDY_EVERY_MS } from "./store/under-way";
import { Traffic } from "./traffic/traffic";
import { type Jobs, startWorker } from "./worker";

/** Both waits together stay under the 30 seconds that supervisors commonly allow before they kill. */
const FINISH_ORDERS_MS = 5000;
const FINISH_CALLS_MS = 15_000;

const TURN: Fact = { type: "due", ownerGone: false, isTurn: true };

interface EngineOptions {
  db: Database;
  providers: Providers;
  installation: Installation;
  log: Logger;
  /** The installation's. Without it, a key that another engine erased refuses every body. */
  secret?: string;
  /** Keeps the last heartbeat, which shows a restore that is made while no process runs. */
  heartbeatFile?: string;
  /** In place of the database's clock. */
  now?: () => number;
}

interface StartOptions {
  worker: boolean;
  jobs?: Jobs[];
  /** False for a worker that starts nothing by the time of day. */
  schedule?: boolean;
  /** Told of each change that this process commits. It must not throw. */
  observe?: (change: Change) => void;
}

export interface StaffAction {
  orderId: string;
  /** Minted when the form is shown. */
  key: string;
  staff: Staff;
  instruction: Instruction;
  reason?: string;
  seenVersion?: number;
  approvedBy?: string;
  noOverride?: boolean;
  waitMs?: number;
}

export type PartnerCommand = { instruction: Instruction } & Pick<CommandContext, "browserData" | "thresholds">;

type Partner = Extract<Actor, { type: "partner" }>;
type PartnerRequest = Omit<KeyedRequest, "scope">;

export function createEngine(options: EngineOptions): Engine {
  return new Engine(options);
}

export class Engine {
  readonly clock: Clock;
  readonly now: () => number;
  readonly providers: Providers;
  readonly installation: Installation;
  readonly keys: Keys;
  readonly isPaused: (supplier: string) => Promise<boolean>;
  readonly traffic: Traffic;
  private readonly checkouts: Checkouts;
  private readonly lease: Lease;
  private readonly caller: Caller;
  private readonly runner: Runner;
  private stopWorker?: () => Promise<void>;
  private stopCheckingBloat?: () => Promise<void>;
  private observe: StartOptions["observe"];
  private accepting = true;

  constructor(private readonly options: EngineOptions) {
    const { db, providers, installation, log } = options;
    this.clock = new Clock(options.now);
    this.now = this.clock.now;
    const witness = new Witness(db, log, options.heartbeatFile);
    this.lease = new Lease(db, log, this.clock, () => callsOf(this.runner.calling, this.now()), witness);
    this.providers = providers;
    this.installation = installation;
    this.keys = new Keys(
      createKeyStore(db),
      this.now,
      options.secret ?? randomUUID(),
      async (id) => (await this.tell(id, { type: "hint", about: "payment" }))?.parked,
    );
    this.isPaused = createPauseReader(db);
    this.checkouts = new Checkouts(providers);
    this.traffic = new Traffic({
      ...{ db, providers, log, now: this.now, processId: this.lease.processId },
      wake: async (id) => this.accepting && (await this.tell(id, TURN))?.parked,
      onShared: () => this.relieve(),
    });
    this.caller = new Caller(providers, this.traffic, this.clock, log);
    this.runner = new Runner({
      db,
      log,
      caller: this.caller,
      processId: this.lease.processId,
      contextOf: (order) => this.contextOf(order),
      onCommitted: (change) => {
        this.traffic.note(change);
        this.keys.announce(change);
        this.observe?.(change);
      },
    });
  }

  async start({ worker, jobs = [], schedule = true, observe }: StartOptions): Promise<void> {
    const { db, log } = this.options;
    this.observe = observe;
    await this.lease.take();
    await this.traffic.start();
    this.stopCheckingBloat = repeat("check for bloat", TIDY_EVERY_MS, log, () => this.runner.checkBloat());
    if (worker)
      this.stopWorker = await startWorker({
        db,
        log,
        jobs,
        schedule,
        runner: this.runner,
        lease: this.lease,
        now: this.now,
        isSelling: () => this.checkouts.hasBegunSince(this.now() - SECOND_MS),
      });
  }

  /** Takes no more work, lets what is running finish for a while, and hands the rest to other processes. */
  async stop(): Promise<void> {
    this.accepting = false;
    await waitAtMost(FINISH_ORDERS_MS, Promise.all([this.stopWorker?.(), this.runner.drained()]));
    this.caller.sending = false;
    await waitAtMost(FINISH_CALLS_MS, this.runner.drained());
    this.runner.abandon();
    this.keys.stopWaiting();
    await Promise.all([this.traffic.stop(), this.stopCheckingBloat?.()]);
    await this.lease.giveUp();
  }

  /** Stops without sending another call. */
  halt(): Promise<void> {
    this.caller.sending = false;
    return this.stop();
  }

  /** How many orders this process has a call in flight for. */
  get running(): number {
    return this.runner.running;
  }

  /** Resolves once this process has no call in flight. */
  idle(): Promise<void> {
    return this.runner.drained();
  }

  contextOf(order: Order): DecisionContext {
    const { card, supplier: name } = order.terms;
    const supplier = supplierTraits(name, this.providers.suppliers.get(name), order);
    const payments = card
      ? paymentTraits(card.provider, this.providers.payments.get(card.provider), order)
      : PARTNER_ACCOUNT;
    const now = this.now();
    const context = { now, jitter: Math.random(), supplier, payments, restoredAt: this.lease.restoredAt(now) };
    if (!order.watch) return context;
    return withProvider({ ...context, askable: askableOf(this.providers, order) }, order.progress.task?.provider ?? "");
  }

  /** Tells the watched order under that key what is known of it, and makes the order if there is none. */
  async watch(orderKey: string, orderId: string | null, observation: Observation): Promise<Order> {
    const fact = { type: "observed", observation } as const;
    const told = orderId ? await this.runner.tell(orderId, fact) : null;
    if (told) return told.order;
    const { shop, payments, bookings } = observation;
    const now = this.now();
    const createdAt = Math.min(now, shop?.createdAt ?? payments[0]?.madeAt ?? bookings[0]?.madeAt ?? now);
    const reference = watchedReference(this.installation, orderKey);
    const given = { id: newId("ord", createdAt), partnerId: "", keyId: "", terms: UNOBSERVED_TERMS, metadata: {} };
    const order = {
      ...newOrder({ ...given, reference, createdAt }),
      state: "watched",
      changedAt: now,
      watch: UNOBSERVED,
    } as const;
    const placed = await this.runner.place(order, fact);
    if (placed) return placed.order;
    const { id } = await this.options.db.prisma.order.findUniqueOrThrow({ where: { reference }, select: { id: true } });
    return this.watch(orderKey, id, observation);
  }

  /** `read` is called only for a key that is new, and throws if the request cannot be accepted. */
  checkout(
    partner: Partner,
    request: Omit<PartnerRequest, "route">,
    read: () => Promise<Pick<Order, "terms" | "metadata"> & { browserData?: string }>,
  ): Promise<KeyOutcome> {
    return this.keys.once({ scope: partner.id, route: CHECKOUT_ROUTE, ...request }, async (key) => {
      const { terms, metadata, browserData } = await read();
      const reference = referenceFor(this.installation, partner.id, key.key);
      const { supplier, card } = terms;
      const accepting = this.traffic.accept({ reference, partnerId: partner.id, supplier, payments: card?.provider });
      if (accepting) await accepting;
      this.admit();
      const createdAt = this.now();
      const order = newOrder(
        {
          id: orderIdFor(reference, createdAt),
          partnerId: partner.id,
          reference,
          keyId: key.id,
          createdAt,
          terms,
          metadata,
        },
        browserData,
      );
      const end = this.checkouts.begin(order);
      const placing = this.runner.place(order, { type: "placed", actor: partner }, key);
      void this.endOnceParked(placing, end);
      return (await placing) && { orderId: order.id };
    });
  }

  /** A partner's command on its own order. `read` is as for a checkout. */
  amend(
    partner: Partner,
    orderId: string,
    request: PartnerRequest,
    read: () => Promise<PartnerCommand>,
  ): Promise<KeyOutcome> {
    return this.keys.once({ ...request, scope: partner.id }, async (key) => {
      const { instruction, ...context } = await read();
      return this.command(orderId, key, partner, instruction, context);
    });
  }

  /** Takes what the guest's browser made of 3-D Secure. `read` is as for a checkout, and gives it as JSON. */
  authenticate(partner: Partner, orderId: string, request: PartnerRequest, read: () => string): Promise<KeyOutcome> {
    return this.keys.once({ ...request, scope: partner.id }, async (key) => {
      const operation = digestOf(this.installation, key);
      await this.runner.tell(orderId, { type: "authentication", keyId: key.id, operation, browserData: read() }, key);
      return { orderId };
    });
  }

  async act(action: StaffAction): Promise<CommandResult & { replayed: boolean }> {
    const {
      orderId,
      key,
      staff,
      instruction,
      reason,
      seenVersion,
      approvedBy,
      noOverride,
      waitMs = MAX_WAIT_MS,
    } = action;
    const body = readBody(Buffer.from(JSON.stringify({ ...instruction, reason, seenVersion })));
    const route = `POST /orders/${orderId}/${instruction.action}`;
    const outcome = await this.keys.once({ key, scope: staff.id, route, body, waitMs }, (newKey) => {
      return this.command(orderId, newKey, staff, { ...instruction, approvedBy, noOverride }, { reason, seenVersion });
    });
    if (outcome.kind === "finished") {
      const answer: CommandResult | Problem = JSON.parse(outcome.body);
      const result = "detail" in answer ? ({ ok: false, code: "refused", message: answer.detail } as const) : answer;
      return { ...result, replayed: outcome.replayed };
    }
    if (outcome.kind === "reused") {
      const message =
        "This form was already sent with other values, so nothing more was done. The timeline shows what it did.";
      return { ok: false, code: "stale", message, replayed: false };
    }
    const message =
      "Accepted, and waiting for a provider. It goes on by itself, and the timeline will show how it ends.";
    return { ok: false, code: "in_progress", message, replayed: outcome.replayed };
  }

  /** Tells the order something that is over once recorded, such as a note. A repeat of the key records nothing. */
  tellOnce(orderId: string, fact: Fact, request: Omit<KeyedRequest, "waitMs">): Promise<KeyOutcome> {
    return this.keys.once({ ...request, waitMs: 0 }, async (key) => {
      if (await this.runner.tell(orderId, fact, { ...key, status: 200, body: "{}" })) return { orderId };
      throw new ProblemError("not_found", "There is no such order.");
    });
  }

  /** Null if there is no such order. */
  tell(orderId: string, fact: Fact): Promise<Advancing | null> {
    return this.runner.tell(orderId, fact);
  }

  /** Moves the order on if it is due, as the sweep would. */
  advance(orderId: string): Promise<Advancing | null> {
    return this.runner.advance(orderId);
  }

  /** Asks what a rate costs, for no order. */
  quoteRate(supplier: string, request: RequestOf<"price">): Promise<Answer<Quote>> {
    return this.quote(supplier, "price", randomUUID(), request);
  }

  /** Asks what cancelling one of the order's bookings would cost. */
  quoteCancellation(order: Order, supplierReference: string): Promise<Answer<{ fee: Money }>> {
    const supplier = order.watch?.bookings.find(({ id }) => id === supplierReference)?.provider ?? order.terms.supplier;
    return this.quote(supplier, "quote_cancellation", order.reference, accessTo(order, supplierReference));
  }

  /** Asks what the order's booking would cost after those changes. */
  quoteModification(order: Order, changes: Modification): Promise<Answer<{ cost: Money }>> {
    const { supplierReference, cost } = required(order.seen.booking, "booking");
    const request = { ...accessTo(order, supplierReference), changes, cost, maxCost: order.terms.costLimit };
    return this.quote(order.terms.supplier, "quote_modification", randomUUID(), request);
  }

  /** A quote changes nothing, so it needs no saved intent. */
  private quote<S extends "price" | "quote_cancellation" | "quote_modification">(
    provider: string,
    step: S,
    subject: string,
    request: RequestOf<S>,
  ): Promise<Answer<ValueOf<S>>> {
    const sendBy = this.now() + SEND_WITHIN_MS;
    const intent = { step, provider, key: `${subject}-${step}`, request: JSON.stringify(request), sendBy };
    return this.caller.call(intent, undefined, "quote") as Promise<Answer<ValueOf<S>>>;
  }

  private admit(): void {
    if (this.accepting) return;
    const detail = "This server is stopping. Nothing was started: send the same request again.";
    throw new ProblemError("unavailable", detail, {}, 1);
  }

  private async endOnceParked(placing: Promise<Advancing | null>, end: () => void): Promise<void> {
    // The request reports a failure.
    await (await placing.catch(() => null))?.parked;
    end();
  }

  /** Answers the requests that are held up at a provider which is paused or has tripped. */
  private async relieve(): Promise<void> {
    const { traffic } = this;
    const keyIds = await this.checkouts.relieve(
      this.now(),
      async (supplier, payments) =>
        traffic.hasTripped(supplier) || traffic.hasTripped(payments) || this.isPaused(supplier),
    );
    for (const keyId of keyIds) this.keys.release(keyId);
  }

  private async command(
    orderId: string,
    key: NewKey,
    actor: Actor,
    instruction: Instruction & Pick<Command, "approvedBy" | "noOverride">,
    context: CommandContext,
  ): Promise<{ orderId: string }> {
    const command = { ...instruction, actor, keyId: key.id, operation: digestOf(this.installation, key) };
    if (await this.runner.tell(orderId, { type: "command", command, ...context }, key)) return { orderId };
    throw new ProblemError("not_found", "There is no such order.");
  }
}
