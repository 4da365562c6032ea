import type { Logger } from "pino";
import { hasSmallQuota, type PaymentProvider, type Providers, type Supplier } from "../connectors/contract";
import type { PaymentTraits, SupplierTraits } from "../orders/calls";
import type { Change, DecisionContext, Fact } from "../orders/change";
import { decide, recordFault } from "../orders/decision/decide";
import type { Order } from "../orders/order";
import { FinalRefusal } from "../orders/problems";
import type { Database } from "../platform/database/database";
import { pause } from "../platform/repeat";
import type { Caller } from "./caller";
import { hasResigned, isAlive } from "./lease";
import { type Commit, createCommit, prepareSetAside, prepareWrite, type Write } from "./store/commit";
import { isKeyTaken, type NewKey } from "./store/keys";
import { loadOpenCases, loadStoredOrder, type StoredOrder } from "./store/orders";
import { isUnderWayBloated } from "./store/under-way";

/** Someone is waiting for a first commit, and can safely ask again. */
const REQUEST_PATIENCE_MS = 1000;

/** Only this process has the answer, and a look-up may never replace it, so it outlasts a database restart. */
const ANSWER_PATIENCE_MS = 10 * 60_000;

interface RunnerOptions {
  db: Database;
  caller: Caller;
  processId: string;
  contextOf(order: Order): DecisionContext;
  onCommitted(change: Change): void;
  log: Logger;
}

export interface Advancing {
  /** The order after the first commit. */
  order: Order;
  /** Resolves once the order waits or rests, or another process has taken it. Never rejects. */
  parked: Promise<void>;
}

type FactSource = Fact | ((stored: StoredOrder) => Promise<Fact>);

/** Decides, commits, calls, and repeats. No call is made before the commit of its intent is known to have landed. */
export class Runner {
  /** The orders whose call this process is waiting for. */
  readonly calling = new Set<Order>();
  private readonly commit: Commit;
  private readonly runs = new Set<Promise<void>>();
  private readonly abandoning = new AbortController();
  private revisions = 0;
  private isBloated = false;

  constructor(private readonly options: RunnerOptions) {
    this.commit = createCommit(options.db);
  }

  get running(): number {
    return this.runs.size;
  }

  /** Decides which table new checkouts start in. The heartbeat reports a database that is away. */
  async checkBloat(): Promise<void> {
    this.isBloated = await isUnderWayBloated(this.options.db).catch(() => this.isBloated);
  }

  /** Null if another request has created this order first. */
  async place(order: Order, fact: Fact, key?: NewKey): Promise<Advancing | null> {
    const write = this.prepare(null, order, fact, key);
    if (!write || (await this.land(write, REQUEST_PATIENCE_MS)) !== true) return null;
    return { order: write.after.order, parked: this.carryOn(write) };
  }

  /** Null if there is no such order. */
  async tell(orderId: string, fact: FactSource, key?: NewKey): Promise<Advancing | null> {
    const stored = await loadStoredOrder(this.options.db, orderId);
    if (!stored) return null;
    const write = await this.apply(stored, fact, REQUEST_PATIENCE_MS, key);
    return write
      ? { order: write.after.order, parked: this.carryOn(write) }
      : { order: stored.order, parked: Promise.resolve() };
  }

  advance(orderId: string): Promise<Advancing | null> {
    const { db, processId } = this.options;
    return this.tell(orderId, async ({ owner }) => {
      const ownerGone = owner !== null && owner !== processId && !(await isAlive(db, owner));
      return { type: "due", ownerGone, ownerResigned: ownerGone && (await hasResigned(db, owner)) };
    });
  }

  async drained(): Promise<void> {
    while (this.runs.size > 0) await Promise.all(this.runs);
  }

  /** Stops retrying commits. The sweep of another process finds whatever is left. */
  abandon(): void {
    this.abandoning.abort();
  }

  private carryOn(write: Write): Promise<void> {
    if (!write.change.call) return Promise.resolve();
    const run = this.drive(write)
      .catch((error: Error) => {
        this.options.log.error({ orderId: write.after.order.id, reason: error.message }, "left an order to the sweep");
      })
      .finally(() => this.runs.delete(run));
    this.runs.add(run);
    return run;
  }

  private async drive(first: Write): Promise<void> {
    for (let write: Write | null = first; write?.change.call; ) {
      const pendingCall = write.change.call;
      this.calling.add(write.after.order);
      const answer = await this.options.caller.call(pendingCall, write.after.order.progress.browserData);
      this.calling.delete(write.after.order);
      write = await this.apply(write.after, { type: "answered", pendingCall, answer }, ANSWER_PATIENCE_MS);
    }
  }

  /** Whoever loses a race decides again, on the order as the winner left it. */
  private async apply(from: StoredOrder, source: FactSource, patienceMs: number, key?: NewKey): Promise<Write | null> {
    for (let stored = from; ; ) {
      const fact = typeof source === "function" ? await source(stored) : source;
      let write: Write | null;
      try {
        write = this.prepare(stored, stored.order, fact, key);
      } catch (error) {
        await this.setAside(stored, fact, error as Error);
        if (fact.type === "due" || fact.type === "answered") return null;
        throw error;
      }
      if (!write) return null;
      const landed = await this.land(write, patienceMs);
      if (landed === true) return write;
      if (!landed) throw new Error(`Order ${from.order.id} is no longer in the database`);
      stored = landed;
    }
  }

  /** The same fact would throw again, so the order gets a case and is not left to the sweep. */
  private async setAside(before: StoredOrder, fact: Fact, error: Error): Promise<void> {
    const { db, log, contextOf } = this.options;
    const { order } = before;
    log.error({ orderId: order.id, fact: fact.type, err: error }, "could not decide on an order");
    const context = contextOf(order);
    const { now } = context;
    if (order.progress.unreadable) {
      await this.commit(prepareSetAside(before, await loadOpenCases(db, order.id), now));
      return;
    }
    const change = recordFault(order, fact, context);
    await this.land(
      prepareWrite(change, { before, revision: this.nextRevision(), owner: null, now }),
      REQUEST_PATIENCE_MS,
    );
  }

  private nextRevision(): string {
    return `${this.options.processId.slice(-10)}${(++this.revisions).toString(36)}`;
  }

  private prepare(before: StoredOrder | null, order: Order, fact: Fact, key?: NewKey): Write | null {
    const { processId, contextOf } = this.options;
    const context = contextOf(order);
    const change = decide(order, fact, context);
    if (!change) return null;
    const owner = change.call ? processId : change.order.progress.pendingCall ? (before?.owner ?? null) : null;
    const revision = this.nextRevision();
    if (change.call) change.call.revision = revision;
    return prepareWrite(change, { before, revision, owner, now: context.now, key, isBloated: this.isBloated });
  }

  /** True if the write is in the database. Otherwise what is there instead. */
  private async land(write: Write, patienceMs: number): Promise<true | StoredOrder | null> {
    const { signal } = this.abandoning;
    const startedAt = performance.now();
    for (let failures = 0; ; failures++) {
      try {
        // A try whose acknowledgement was lost may have landed, even under a later write. Only a read can tell.
        const stored = (await this.commit(write))
          ? write.after
          : await loadStoredOrder(this.options.db, write.after.order.id);
        if (![stored?.revision, stored?.order.progress.pendingCall?.revision].includes(write.after.revision))
          return stored;
        this.options.onCommitted(write.change);
        return true;
      } catch (error) {
        if (isKeyTaken(error) || error instanceof FinalRefusal) throw error;
        if (signal.aborted || performance.now() - startedAt > patienceMs) throw error;
        await pause(Math.min(1000, 50 * 2 ** failures), signal);
      }
    }
  }
}

export function supplierTraits(name: string, supplier: Supplier | undefined, { progress }: Order): SupplierTraits {
  // Orders outlive settings. With these traits every call waits, and nothing is concluded, until it is set up again.
  if (!supplier)
    return {
      name,
      timeoutMs: 1000,
      replayMs: null,
      visibilityMs: null,
      canFind: true,
      canCancel: true,
      canModify: true,
    };
  const { timeoutMs, replayMs, visibilityMs, operations } = supplier;
  const isLockedOut = supplier.needsGuest && progress.erasedAt !== undefined;
  const { find, cancel, modify }: Partial<typeof operations> = isLockedOut ? {} : operations;
  return {
    name,
    timeoutMs,
    replayMs,
    visibilityMs,
    canFind: !!find,
    canCancel: !!cancel,
    canModify: !!modify,
    hasSmallQuota: hasSmallQuota(supplier),
  };
}

/** For an order that has no card. Its steps happen in the commit itself. */
export const PARTNER_ACCOUNT: PaymentTraits = {
  name: "account",
  timeoutMs: 0,
  replayMs: null,
  canCreate: true,
  canFind: false,
  resultWithinMs: null,
};

export function paymentTraits(name: string, provider: PaymentProvider | undefined, { seen }: Order): PaymentTraits {
  // As for a supplier, every call waits until it is set up again.
  if (!provider)
    return { name, timeoutMs: 1000, replayMs: null, canCreate: true, canFind: !seen.operations, resultWithinMs: null };
  const { timeoutMs, replayMs, resultWithinMs, operations } = provider;
  const { create_payment: create, find_payment: find } = operations;
  return { name, timeoutMs, replayMs, resultWithinMs, canCreate: !!create, canFind: !!find };
}

/** A supplier with no list finds a booking only by details that its own checkout kept. */
export function askableOf({ payments, suppliers }: Providers, order: Order): DecisionContext["askable"] {
  const finders = [...payments].filter(([, { operations }]) => operations.find_payment);
  const listers = [...suppliers].filter(([, { operations, list }]) => operations.find && list);
  return {
    payments: new Map(finders.map(([name, provider]) => [name, paymentTraits(name, provider, order)])),
    suppliers: new Map(listers.map(([name, supplier]) => [name, supplierTraits(name, supplier, order)])),
  };
}
