/** Few enough that a provider with a low limit throttles only a handful. */
const FIRST_WIDTH = 4;

/** About as long as a 429 takes to come back. */
const WIDEN_AFTER_MS = 200;

/**
 * While no limit is known, a burst larger than any before it goes out in doubling steps, so that its first 429s come
 * back before the rest has left. Up to the largest burst so far, nothing waits.
 */
export class Ramp {
  private width = FIRST_WIDTH;
  private inFlight = 0;
  private queue: (() => void)[] = [];
  private timer?: NodeJS.Timeout;
  private isClosed = false;
  private wasThrottled = false;

  /** Null if the call may go at once. Either way it must `leave`. */
  enter(): Promise<void> | null {
    if (this.inFlight < this.width && !this.isClosed && this.queue.length === 0) {
      this.inFlight++;
      return null;
    }
    this.widenLater();
    return new Promise((resolve) => this.queue.push(resolve));
  }

  /** A call that was throttled lets no other follow it. */
  leave(wasThrottled: boolean): void {
    this.inFlight--;
    if (wasThrottled) this.wasThrottled = true;
    else this.letThrough();
  }

  /** Holds every call back until `work` ends, and then lets them all through to the limit that it has learnt. */
  async closeFor(work: () => Promise<unknown>): Promise<void> {
    this.isClosed = true;
    await work().catch(() => {});
    this.isClosed = false;
    this.width = Infinity;
    this.letThrough();
    this.width = FIRST_WIDTH;
  }

  private widenLater(): void {
    this.timer ??= setTimeout(() => {
      // Answers that have arrived are read first.
      setImmediate(() => {
        this.timer = undefined;
        if (!this.isClosed && !this.wasThrottled) this.width *= 2;
        this.wasThrottled = false;
        this.letThrough();
        if (this.queue.length > 0) this.widenLater();
      });
    }, WIDEN_AFTER_MS);
  }

  private letThrough(): void {
    if (this.isClosed || this.queue.length === 0) return;
    for (const resolve of this.queue.splice(0, Math.max(0, this.width - this.inFlight))) {
      this.inFlight++;
      resolve();
    }
  }
}
