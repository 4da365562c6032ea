import { EventEmitter, once } from "node:events";
import { type ActiveFault, type Fault, type FaultKind, type Filter, type LoggedRequest, matches } from "./commands";

/** These add to whatever else happens. Of the other kinds, a request suffers only the first that was set. */
const COMBINING: ReadonlySet<FaultKind> = new Set(["hang_before", "hang_after", "delay", "late"]);

/** How long a request counts: against its own operation's rate, or against the quota of all that the fault names. */
const COUNTED_MS: Partial<Record<FaultKind, number>> = { rate_limit: 1000, quota: 86_400_000 };

interface Held {
  request: LoggedRequest;
  faultId: number;
  resume(carryOn: boolean): void;
}

export class Faults {
  active: ActiveFault[] = [];
  private lastId = 0;
  /** When the requests that each limit has let through came. */
  private readonly counted = new Map<string, number[]>();
  private readonly held = new Set<Held>();
  private readonly arrivals = new EventEmitter().setMaxListeners(0);

  set(fault: Fault): ActiveFault {
    this.lastId += 1;
    const active = { ...fault, id: this.lastId };
    this.active.push(active);
    return active;
  }

  clear(id?: number): void {
    this.active = this.active.filter((fault) => id !== undefined && fault.id !== id);
    for (const held of this.held) if (id === undefined || held.faultId === id) held.resume(true);
  }

  /** Uses up the faults that this request suffers. */
  take(request: Required<Filter>, now: number): Map<FaultKind, ActiveFault> {
    const taken = new Map<FaultKind | "outcome", ActiveFault>();
    for (const fault of this.active) {
      const slot = COMBINING.has(fault.kind) ? fault.kind : "outcome";
      if (taken.has(slot) || !matches(fault, request) || this.isWithinLimit(fault, request, now)) continue;
      taken.set(slot, fault);
      if (fault.times !== undefined) fault.times -= 1;
    }
    this.active = this.active.filter((fault) => fault.times !== 0);
    return new Map([...taken.values()].map((fault) => [fault.kind, fault]));
  }

  /** Resolves on release: true to carry on, false to drop the request. */
  hold(request: LoggedRequest, faultId: number): Promise<boolean> {
    return new Promise((resolve) => {
      const held: Held = {
        request,
        faultId,
        resume: (carryOn) => {
          this.held.delete(held);
          resolve(carryOn);
        },
      };
      this.held.add(held);
      this.arrivals.emit("held");
    });
  }

  release(filter: Filter, carryOn: boolean): number {
    const released = this.heldMatching(filter);
    for (const held of released) held.resume(carryOn);
    return released.length;
  }

  async waitForHeld(filter: Filter, timeoutMs: number): Promise<LoggedRequest> {
    const signal = AbortSignal.timeout(timeoutMs);
    for (;;) {
      const [held] = this.heldMatching(filter);
      if (held) return held.request;
      await once(this.arrivals, "held", { signal }).catch(() => {
        throw new Error(`no matching request was held within ${timeoutMs} ms`);
      });
    }
  }

  private isWithinLimit({ id, kind, limit = 0 }: ActiveFault, request: Required<Filter>, now: number): boolean {
    const countedMs = COUNTED_MS[kind];
    if (countedMs === undefined) return false;
    const name = [id, request.provider, kind === "rate_limit" && request.operation].join();
    const times = (this.counted.get(name) ?? []).filter((at) => at > now - countedMs);
    if (times.length >= limit) return false;
    this.counted.set(name, [...times, now]);
    return true;
  }

  private heldMatching(filter: Filter): Held[] {
    return [...this.held].filter((held) => matches(filter, held.request));
  }
}
