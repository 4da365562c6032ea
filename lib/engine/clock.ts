import { spanText } from "../orders/wording";

/**
 * Orders keep the database's time. Signatures, sign-ins and the libraries' timers keep the machine's, so a process
 * works only while the two are this close. Providers allow a signature five minutes.
 */
const MAX_OFFSET_MS = 30_000;

/** More than a clock drifts between two heartbeats. */
const JUMP_MS = 500;

export const CLOCK_REMEDY = "Turn on NTP on its machine and on the database's.";

/** The end of a sentence about a clock that is that far ahead of the database's. Null if it is close enough. */
export function offsetProblem(offsetMs: number): string | null {
  if (Math.abs(offsetMs) <= MAX_OFFSET_MS) return null;
  return `is ${spanText(Math.abs(offsetMs))} ${offsetMs > 0 ? "ahead of" : "behind"} the database's`;
}

/** It changes when the machine's clock is set, and when the machine has been suspended. */
function machineOrigin(): number {
  return Date.now() - performance.now();
}

/** The database's time. Between readings it follows a timer that setting the machine's clock does not move. */
export class Clock {
  private origin = machineOrigin();
  private machineOriginThen = this.origin;

  /** `given` stands in for both the database's clock and the machine's. */
  constructor(private readonly given?: () => number) {}

  readonly now = (): number => (this.given ? this.given() : Math.round(this.origin + performance.now()));

  /** How far the machine's clock is ahead. */
  get offsetMs(): number {
    return this.given ? 0 : Math.round(machineOrigin() - this.origin);
  }

  /** Why this process must not work, if so. */
  get problem(): string | null {
    const problem = offsetProblem(this.offsetMs);
    return problem && `This server's clock ${problem}.`;
  }

  /** Until the next reading, a jump may have been a suspension, which `now` has missed. */
  get isSure(): boolean {
    return Math.abs(this.offsetMs) <= MAX_OFFSET_MS && !this.hasJumped(this.machineOriginThen, JUMP_MS);
  }

  /** Gives a test of whether the machine's clock has been right, and has run evenly, each time that it was asked. */
  watch(): () => boolean {
    const first = machineOrigin();
    let isSteady = true;
    return () => {
      isSteady &&= !this.problem && !this.hasJumped(first, MAX_OFFSET_MS);
      return isSteady;
    };
  }

  /** Sets the clock by a question to the database, and gives its answer. */
  async set(readDatabaseTime: () => Promise<number>): Promise<number> {
    const [sentAt, machineOriginThen] = [performance.now(), machineOrigin()];
    const time = await readDatabaseTime();
    // The database read its clock within the round trip. An origin that already fits is left alone, so time is steady.
    this.origin = Math.min(time - sentAt + 1, Math.max(time - performance.now() - 1, this.origin));
    this.machineOriginThen = machineOriginThen;
    return time;
  }

  private hasJumped(since: number, byMs: number): boolean {
    return !this.given && Math.abs(machineOrigin() - since) > byMs;
  }
}

/** For a command that has no heartbeat. */
export async function readClock(client: { query(sql: string): Promise<{ rows: { at: Date }[] }> }): Promise<Clock> {
  const clock = new Clock();
  await clock.set(async () => Number((await client.query("SELECT clock_timestamp() AS at")).rows[0]?.at));
  return clock;
}
