import { randomUUID } from "node:crypto";
import { z } from "zod";
import { STEPS } from "../../orders/calls";
import type { Database } from "../../platform/database/database";

/** What all processes know of the traffic to one provider. Times are the database's. */

const time = z.number();

const schedule = z.object({
  /** When the next request may go. */
  nextAt: time,
  /** Recent requests a second, as of `loadAt`. */
  load: z.number(),
  loadAt: time,
});

const learntLimit = z.object({
  /** Where it was first met and when, and how many requests got through in that second. */
  endpoint: z.enum(STEPS),
  since: time,
  accepted: z.number().optional(),
  perSecond: z.number(),
  /** The rate to go back to if a rise draws a 429. */
  held: z.number(),
  /** The rate before the present series of rises. */
  base: z.number(),
  /** No rise is tried before then. */
  riseAt: time,
  fellAt: time,
  throttledAt: time,
  /** By endpoint: the latest 429s that followed each other closely. */
  runs: z.record(z.string(), z.object({ since: time, lastAt: time, count: z.number() })),
});

const counts = z.record(z.string(), z.number());

const trip = z.object({
  reason: z.enum(["account_fault", "failing"]),
  step: z.enum(STEPS),
  since: time,
  /** By partner: when its next checkout is let through, to see whether the provider has recovered. */
  trials: counts,
});

const trafficState = z.object({
  /** By endpoint, and under `account` for the limit on all of them together. */
  schedules: z.record(z.string(), schedule).default(() => ({})),
  learnt: z.record(z.string(), learntLimit).default(() => ({})),
  /** By then, every checkout that has been accepted will have had its turn. */
  acceptedUntil: time.default(0),
  /** Requests by the hour, for a daily quota. */
  used: counts.default(() => ({})),
  /** By the minute of their acceptance: requests that checkouts have yet to make. */
  promised: counts.default(() => ({})),
  /** By process, then by endpoint: the calls that wait for a turn. */
  waiting: z.record(z.string(), z.object({ at: time, calls: counts })).default(() => ({})),
  trip: trip.optional(),
});

export type TrafficState = z.output<typeof trafficState>;
export type Trip = z.output<typeof trip>;

export interface StoredState {
  revision: string;
  state: TrafficState;
}

/** What cannot be read is started afresh, since no order depends on it. */
export function readState(json: unknown = {}): TrafficState {
  return trafficState.safeParse(json).data ?? trafficState.parse({});
}

export async function loadStates({ hot }: Database): Promise<Map<string, StoredState>> {
  const { rows } = await hot.query<{ provider: string; revision: string; state: unknown }>(
    "SELECT provider, revision, state FROM provider_traffic",
  );
  return new Map(rows.map(({ provider, revision, state }) => [provider, { revision, state: readState(state) }]));
}

const SAVE = `
  INSERT INTO provider_traffic (provider, revision, state) VALUES ($1, $2, $3)
  ON CONFLICT (provider) DO UPDATE SET revision = $2, state = $3 WHERE provider_traffic.revision = $4`;

interface Edit {
  apply(state: TrafficState): unknown;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** This process's copy of one provider's row. It writes one statement at a time, and only over what it has read. */
export class SharedState {
  private stored: StoredState = { revision: "", state: readState() };
  private edits: Edit[] = [];
  isChanging = false;

  constructor(
    private readonly db: Database,
    private readonly provider: string,
  ) {}

  get state(): TrafficState {
    return this.stored.state;
  }

  get revision(): string {
    return this.stored.revision;
  }

  /** Takes what was read while the copy was at that revision, unless this process has written since. */
  adopt(stored: StoredState | undefined, revision: string): void {
    if (stored && revision === this.revision) this.stored = stored;
  }

  /** `apply` changes the state in place. It runs again if another process wrote first. */
  change<Result>(apply: (state: TrafficState) => Result): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.edits.push({ apply, resolve: resolve as Edit["resolve"], reject });
      if (!this.isChanging) void this.flush();
    });
  }

  private async flush(): Promise<void> {
    this.isChanging = true;
    while (this.edits.length > 0) {
      const edits = this.edits.splice(0);
      try {
        const results = await this.save(edits);
        for (const [index, { resolve }] of edits.entries()) resolve(results[index]);
      } catch (error) {
        for (const { reject } of edits) reject(error);
      }
    }
    this.isChanging = false;
  }

  private async save(edits: Edit[]): Promise<unknown[]> {
    for (;;) {
      const before = this.stored;
      const state = structuredClone(before.state);
      const results = edits.map(({ apply }) => apply(state));
      const json = JSON.stringify(state);
      if (json === JSON.stringify(before.state)) return results;
      const revision = randomUUID();
      const { rowCount } = await this.db.hot.query(SAVE, [this.provider, revision, json, before.revision]);
      this.stored = rowCount ? { revision, state } : ((await loadStates(this.db)).get(this.provider) ?? before);
      if (rowCount) return results;
    }
  }
}
