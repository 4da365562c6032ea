import type { CallContext, ListPage, ReadPage } from "../connectors/contract";
import type { Traffic } from "../engine/traffic/traffic";
import type { Answer } from "../orders/calls";
import { pause } from "../platform/repeat";

const ATTEMPTS = 4;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 120_000;

/** Reads one provider's lists a page at a time. */
export class ListReader {
  constructor(
    private readonly traffic: Traffic,
    protected readonly provider: string,
  ) {}

  /** Yields pages until the list ends or a page cannot be read. */
  async *pages<Row>(first: ReadPage<Row>, signal: AbortSignal): AsyncGenerator<Answer<ListPage<Row>>> {
    for (let next: ReadPage<Row> | null = first; next; ) {
      const answer: Answer<ListPage<Row>> = await this.ask(next, signal);
      yield answer;
      next = answer.outcome === "succeeded" ? answer.value.next : null;
    }
  }

  /** Waits for a turn that no order wants, and tries again after a failure. */
  async ask<Value>(
    read: (context: CallContext) => Promise<Answer<Value>>,
    signal: AbortSignal,
  ): Promise<Answer<Value>> {
    for (let attempt = 1; ; attempt++) {
      signal.throwIfAborted();
      const answer = await this.traffic.read(this.provider, read, { signal });
      if (answer.outcome === "succeeded") return answer;
      const asked = answer.outcome === "unsent" ? (answer.retryAfterMs ?? 0) : 0;
      const isForbidden = answer.evidence?.status === 403;
      if (attempt === ATTEMPTS || asked > LONGEST_PAUSE_MS || isForbidden) return answer;
      await pause(Math.max(asked, FIRST_PAUSE_MS * 2 ** (attempt - 1)), signal);
    }
  }
}
