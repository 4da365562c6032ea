/**
 * Node accepts one connection in each turn of its event loop, and a batch of orders makes a turn long. A burst would
 * wait unseen in the system's queue, where it can be neither served nor refused. So batches give way to it for a while.
 */

const GIVE_WAY_MS = 100;

/** Connections accepted in this turn or the last. While there are any, more may be waiting. */
let justAccepted = 0;

export function noteConnection(): void {
  justAccepted++;
  setImmediate(() => setImmediate(() => justAccepted--));
}

/** `setImmediate`, put off while connections keep coming. */
export function afterConnections(work: () => void, giveUpAt: number = performance.now() + GIVE_WAY_MS): void {
  setImmediate(() => (justAccepted > 0 && performance.now() < giveUpAt ? afterConnections(work, giveUpAt) : work()));
}
