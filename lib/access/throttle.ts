import { createHash } from "node:crypto";
import { RateLimiterPostgres, RateLimiterRes } from "rate-limiter-flexible";
import type { Database } from "../store/database";

const MOST_FAILURES = 10;
const FAILURE_WINDOW_SECONDS = 5 * 60;

const throttles = new WeakMap<Database, RateLimiterPostgres>();

/** The attempt is counted before it is judged, so that parallel guesses cannot slip under the limit. */
export async function mayTry(db: Database, counter: string): Promise<boolean> {
  try {
    await throttleOf(db).consume(keyOf(counter));
    return true;
  } catch (refusal) {
    if (refusal instanceof RateLimiterRes) return false;
    throw refusal;
  }
}

export async function forgetFailures(db: Database, counter: string): Promise<void> {
  await throttleOf(db).delete(keyOf(counter));
}

function throttleOf(db: Database): RateLimiterPostgres {
  const throttle =
    throttles.get(db) ??
    new RateLimiterPostgres({
      storeClient: db.pool,
      storeType: "pool",
      tableName: "rate_limits",
      tableCreated: true,
      keyPrefix: "sign-in",
      points: MOST_FAILURES,
      duration: FAILURE_WINDOW_SECONDS,
    });
  throttles.set(db, throttle);
  return throttle;
}

/** An address can be longer than the column. */
function keyOf(counter: string): string {
  return createHash("sha256").update(counter).digest("hex");
}
