import type { Step } from "../orders/calls";
import type { Change } from "../orders/change";
import { SECOND_MS } from "../orders/durations";
import { accountFaultOf } from "../orders/knowledge";
import { ProblemError } from "../orders/problems";
import { coalesce } from "../platform/database/coalesce";
import type { Database } from "../platform/database/database";

/**
 * How many of each one process works on at once. They are counted apart, so that checkouts that wait for a slow
 * supplier shut out neither reads nor providers' events. `checkouts` also counts those that outlast their requests.
 * `arrivals` wait for their API key to be looked up, and `repeats` for the first request with their key.
 */
export const MOST_AT_ONCE = {
  arrivals: 8192,
  changes: 2048,
  repeats: 4096,
  checkouts: 2048,
  reads: 1024,
  events: 1024,
};

/** Every new checkout asks, so that a pause holds in every process from the moment that it is committed. */
export function createPauseReader({ hot }: Database): (supplier: string) => Promise<boolean> {
  return coalesce(async (suppliers: string[]) => {
    const { rows } = await hot.query<{ supplier: string }>({
      name: "paused-suppliers",
      text: "SELECT supplier FROM supplier_pauses",
    });
    return suppliers.map((name) => rows.some(({ supplier }) => supplier === name));
  });
}

const SOONEST_TRIAL_MS = 2 * SECOND_MS;
const LATEST_TRIAL_MS = 30 * SECOND_MS;

/** The steps that every checkout needs. A key that may not refund, say, stops no sale. */
const CHECKOUT_STEPS: readonly Step[] = ["price", "create_payment", "authorise", "book", "capture"];

/**
 * The providers at which this process has met a fault in our own account. New checkouts are turned away, except for one
 * now and then: only the call that failed can show that the fault is mended, or that it was one order's alone.
 */
export class AccountFaults {
  private readonly faults = new Map<string, { step: Step; since: number; trialAt: number }>();

  constructor(private readonly now: () => number) {}

  note({ ended, order }: Change): void {
    if (!ended) return;
    const { provider, step } = ended.pendingCall;
    const { outcome } = ended.answer;
    if (outcome === "succeeded" || outcome === "refused") {
      if (this.faults.get(provider)?.step === step) this.faults.delete(provider);
      return;
    }
    // A retry says nothing new, and one order's retries must not keep the others out.
    const isFirst = order.progress.task?.failedAttempts === 1;
    if (!accountFaultOf(ended) || !isFirst || !CHECKOUT_STEPS.includes(step) || this.faults.has(provider)) return;
    this.faults.set(provider, { step, since: this.now(), trialAt: this.now() + SOONEST_TRIAL_MS });
  }

  /** Throws unless a new checkout may use these providers. */
  admit(providers: (string | undefined)[]): void {
    if (this.faults.size === 0) return;
    const now = this.now();
    const faults = [...this.faults].filter(([provider]) => providers.includes(provider));
    for (const [provider, { trialAt }] of faults) {
      if (now >= trialAt) continue;
      const detail = `There is a fault in our account at ${provider}. Nothing was started or held: send the same request later.`;
      throw new ProblemError("unavailable", detail, {}, Math.ceil((trialAt - now) / SECOND_MS));
    }
    for (const [, fault] of faults)
      fault.trialAt = now + Math.min(LATEST_TRIAL_MS, Math.max(SOONEST_TRIAL_MS, (now - fault.since) / 4));
  }
}
