import type { Limits } from "../../connectors/contract";
import type { Step } from "../../orders/calls";
import { pause } from "../../platform/repeat";
import { PURPOSES } from "./endpoints";
import type { SharedState } from "./state";
import { type Turn, takeTurn, type Wish } from "./turns";

const ASK_DATABASE_AGAIN_MS = 250;

/** `late`: no turn came in time. */
export type Waited = "turn" | "late" | { quotaWaitMs: number };

interface Waiter extends Wish {
  /** Ends its wait. */
  timer: NodeJS.Timeout;
  end(result: Waited): void;
}

/** This process's calls that wait for a turn at one provider. It takes turns from the shared state only as it needs them. */
export class TurnQueue {
  private readonly waiters = new Set<Waiter>();
  private timer?: NodeJS.Timeout;
  private isAsking = false;
  private hasNews = false;

  constructor(
    private readonly shared: SharedState,
    private readonly limits: Limits,
    private readonly now: () => number,
    /** Told when there is room in the queue. */
    private readonly onRoom: () => void,
  ) {}

  waitingAt(endpoint: Step): number {
    let count = 0;
    for (const waiter of this.waiters) if (waiter.endpoint === endpoint) count++;
    return count;
  }

  wait(wish: Wish, patienceMs: number, signal?: AbortSignal): Promise<Waited> {
    return new Promise((resolve) => {
      const giveUp = (): void => waiter.end("late");
      const timer = setTimeout(giveUp, Math.max(0, patienceMs));
      const waiter: Waiter = {
        ...wish,
        timer,
        end: (result) => {
          clearTimeout(timer);
          signal?.removeEventListener("abort", giveUp);
          if (this.waiters.delete(waiter)) this.onRoom();
          resolve(result);
        },
      };
      signal?.addEventListener("abort", giveUp);
      this.waiters.add(waiter);
      void this.ask();
    });
  }

  private async ask(): Promise<void> {
    this.hasNews = true;
    if (this.isAsking) return;
    this.isAsking = true;
    clearTimeout(this.timer);
    let askAgainAt = Infinity;
    while (this.hasNews && this.waiters.size > 0) {
      this.hasNews = false;
      askAgainAt = await this.takeTurns().catch(() => this.now() + ASK_DATABASE_AGAIN_MS);
    }
    this.isAsking = false;
    if (this.waiters.size === 0) return;
    this.timer = setTimeout(() => void this.ask(), Math.max(1, Math.ceil(askAgainAt - this.now())));
  }

  /** Gives when to ask again. */
  private async takeTurns(): Promise<number> {
    const rank = ({ purpose }: Wish): number => PURPOSES.indexOf(purpose);
    const turns = await this.shared.change((state) => {
      const [now, jitter] = [this.now(), Math.random()];
      return [...this.waiters]
        .sort((left, right) => rank(left) - rank(right))
        .map((waiter): [Waiter, Turn] => [waiter, takeTurn(state, this.limits, waiter, now, jitter)]);
    });
    let askAgainAt = Infinity;
    for (const [waiter, turn] of turns) {
      if ("askAgainAt" in turn) askAgainAt = Math.min(askAgainAt, turn.askAgainAt);
      else if ("at" in turn) void this.give(waiter, turn.at);
      else waiter.end(turn);
    }
    return askAgainAt;
  }

  private async give(waiter: Waiter, at: number): Promise<void> {
    // The turn is only a moment away, and nobody else can have it now.
    clearTimeout(waiter.timer);
    this.waiters.delete(waiter);
    this.onRoom();
    if (at > this.now()) await pause(at - this.now());
    waiter.end("turn");
  }
}
