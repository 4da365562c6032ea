import { type TurnAwayReason, TurnedAway } from "../orders/problems";
import { MOST_AT_ONCE } from "./admission";

/**
 * A holder may have this many places for each that is free. Alone it gets 15 of every 16. Holders that all want more
 * end up with equal shares, and some places stay free for one that wants few.
 */
const HELD_FOR_EACH_FREE = 15;

// Refusals are made once, since a flood would spend its time on stack traces.
const OVER_SHARE = new TurnedAway(
  "partner_share",
  "You have as many requests under way as this server can give one partner. This one changed nothing: send it again.",
);

/** Room for one kind of work, shared between partners. */
export class Places {
  private readonly held = new Map<string, number>();
  private readonly full: TurnedAway;
  private free: number;

  constructor(
    kind: keyof typeof MOST_AT_ONCE,
    private readonly heldForEachFree = HELD_FOR_EACH_FREE,
  ) {
    const detail = "This server is at capacity. This request changed nothing: send it again.";
    this.full = new TurnedAway(`capacity_${kind}` satisfies TurnAwayReason, detail);
    this.free = MOST_AT_ONCE[kind];
  }

  /** Null if there is a place for this holder. */
  refusalFor(holder: string): TurnedAway | null {
    if (this.free <= 0) return this.full;
    return (this.held.get(holder) ?? 0) < this.heldForEachFree * this.free ? null : OVER_SHARE;
  }

  /** Throws if there is none. */
  take(holder: string): void {
    const refusal = this.refusalFor(holder);
    if (refusal) throw refusal;
    this.held.set(holder, (this.held.get(holder) ?? 0) + 1);
    this.free--;
  }

  release(holder: string): void {
    const left = (this.held.get(holder) ?? 0) - 1;
    if (left > 0) this.held.set(holder, left);
    else this.held.delete(holder);
    this.free++;
  }

  /** Work holds its place until it ends, even if its client has hung up, so no queue behind this can outgrow it. */
  async during<Result>(holder: string, work: () => Promise<Result>): Promise<Result> {
    this.take(holder);
    try {
      return await work();
    } finally {
      this.release(holder);
    }
  }
}
