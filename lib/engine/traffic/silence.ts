import { SECOND_MS } from "../../orders/durations";

/** It takes this many orders in a row, so no odd order or two can stop a sale. */
export const ORDERS_TO_TRIP = 10;

/** A blip passes sooner. */
const LEAST_PATIENCE_MS = 10 * SECOND_MS;

/** Notices an endpoint that has stopped giving clear answers, whether it hangs or fails. A refusal is a clear answer. */
export class Silence {
  /** By order: when it first called, since the last clear answer to anyone. */
  private readonly unanswered = new Map<string, number>();
  private slowestMs = 0;

  sent(key: string, now: number): void {
    if (this.unanswered.size >= ORDERS_TO_TRIP) return;
    const order = orderOf(key);
    if (!this.unanswered.has(order)) this.unanswered.set(order, now);
  }

  answered(tookMs: number): void {
    this.slowestMs = Math.max(tookMs, this.slowestMs * 0.95);
    this.reset();
  }

  /** The provider is there, and only busy. */
  throttled(key: string): void {
    this.unanswered.delete(orderOf(key));
  }

  reset(): void {
    this.unanswered.clear();
  }

  /** A provider that is always slow gets twice what it has lately taken. */
  isFailing(now: number): boolean {
    if (this.unanswered.size < ORDERS_TO_TRIP) return false;
    return now - Math.max(...this.unanswered.values()) >= Math.max(LEAST_PATIENCE_MS, 2 * this.slowestMs);
  }
}

/** A key starts with its order's reference, which is this long. */
function orderOf(key: string): string {
  return key.slice(0, 20);
}
