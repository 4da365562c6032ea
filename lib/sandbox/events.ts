import { setTimeout as sleep } from "node:timers/promises";
import { Agent, request } from "undici";
import type { Disturbance, SentEvent } from "./commands";
import { isUnder } from "./references";
import type { ProviderName } from "./stand-ins";

const LOG_LIMIT = 10_000;
const AT_ONCE = 64;
const RETRY_AFTER_MS = 500;
const ANSWER_WITHIN_MS = 10_000;
/** Events that are to arrive out of order are gathered for this long, and sent newest first. */
const GATHER_MS = 1000;

export interface Event extends SentEvent {
  body: string;
  /** Where it goes, under the receiver's address. */
  path: string;
  /** Those of a delivery made now. */
  headers(): Record<string, string>;
}

/** The providers' side of their webhooks. Like the faults, these are not kept with the books. */
export class Events {
  disturbance: Disturbance = { lateMs: 0, twice: false, reversed: false, held: false };
  courier?: (event: Event) => void;
  sign?: (provider: ProviderName, body: string) => Record<string, string> | undefined;
  private baseUrl: string | null = null;
  private readonly log: Event[] = [];
  private queue: Event[] = [];
  private sending = false;
  private readonly closing = new AbortController();
  private readonly agent = new Agent({ headersTimeout: ANSWER_WITHIN_MS, bodyTimeout: ANSWER_WITHIN_MS });

  emit(news: Omit<Event, "accepted" | "path" | "headers">): void {
    const { provider, body } = news;
    const event: Event = {
      ...news,
      accepted: 0,
      path: `/webhooks/${provider}`,
      headers: () => ({ "content-type": "application/json; charset=utf-8", ...this.sign?.(provider, body) }),
    };
    if (this.log.push(event) >= 2 * LOG_LIMIT) this.log.splice(0, LOG_LIMIT);
    const { lateMs, twice } = this.disturbance;
    const copies = twice ? [event, event] : [event];
    if (this.courier) this.courier(event);
    else if (lateMs > 0) setTimeout(() => this.enqueue(copies), lateMs).unref();
    else this.enqueue(copies);
  }

  /** Events wait until there is an endpoint. */
  sendTo(baseUrl: string): void {
    this.baseUrl = baseUrl.replace(/\/$/, "");
    this.enqueue([]);
  }

  disturb(changes: Partial<Disturbance>): Disturbance {
    Object.assign(this.disturbance, changes);
    this.enqueue([]);
    return this.disturbance;
  }

  /** Oldest first. */
  list(reference?: string): SentEvent[] {
    return this.under(reference).map(({ provider, id, type, reference, accepted }) => ({
      provider,
      id,
      type,
      reference,
      accepted,
    }));
  }

  /** Sends each again, in a random order. */
  replay(reference?: string): number {
    const drawn = this.under(reference).map((event) => ({ event, lot: Math.random() }));
    this.enqueue(drawn.sort((left, right) => left.lot - right.lot).map(({ event }) => event));
    return drawn.length;
  }

  close(): Promise<void> {
    this.closing.abort();
    return this.agent.destroy();
  }

  private under(reference: string | undefined): Event[] {
    return this.log.filter((event) => isUnder(reference, event.reference));
  }

  private enqueue(events: Event[]): void {
    this.queue.push(...events);
    // With nobody listening, the oldest are given up, as a provider's are in the end.
    if (this.queue.length > 4 * LOG_LIMIT) this.queue = this.queue.slice(-2 * LOG_LIMIT);
    if (this.sending || !this.baseUrl) return;
    this.sending = true;
    // Not before the request that caused them is in the books.
    setImmediate(() => this.drain());
  }

  private async drain(): Promise<void> {
    while (this.queue.length > 0 && !this.disturbance.held && !this.closing.signal.aborted) {
      const failed = this.disturbance.reversed
        ? await this.sendReversed()
        : await this.send(this.queue.splice(0, AT_ONCE));
      this.queue.push(...failed);
      if (failed.length > 0) await sleep(RETRY_AFTER_MS, undefined, { ref: false });
    }
    this.sending = false;
  }

  private async sendReversed(): Promise<Event[]> {
    await sleep(GATHER_MS, undefined, { ref: false });
    const failed: Event[] = [];
    for (const event of this.queue.splice(0).reverse()) failed.push(...(await this.send([event])));
    return failed;
  }

  /** Gives those that were not accepted. */
  private async send(events: Event[]): Promise<Event[]> {
    const accepted = await Promise.all(events.map((event) => this.post(event).catch(() => false)));
    return events.filter((_, index) => !accepted[index]);
  }

  private async post(event: Event): Promise<boolean> {
    if (!this.baseUrl) return false;
    const { statusCode, body } = await request(this.baseUrl + event.path, {
      method: "POST",
      headers: event.headers(),
      body: event.body,
      dispatcher: this.agent,
    });
    await body.dump();
    if (statusCode >= 300) return false;
    event.accepted += 1;
    return true;
  }
}
