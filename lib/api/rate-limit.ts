import type { Database } from "../platform/database/database";
import { pause } from "../platform/repeat";

/** A partner that has been quiet may send a second's requests at once. */
const BURST_MS = 1000;
const SHARE_EVERY_MS = 100;
/** Bounds how long a partner can be shut out by a burst at many processes, or by a clock that was set back. */
const MOST_DEBT_MS = 10_000;

// In order of key, so that two processes cannot deadlock. It does not wait for the disk with those rows locked.
const SHARE = `
  INSERT INTO rate_limits AS r (key, points, expire)
  SELECT 'partner:' || id, round(cost), round(since + cost)
  FROM unnest($1::text[], $2::float8[], $3::float8[]) AS used (id, since, cost)
  WHERE (SELECT set_config('synchronous_commit', 'off', true)) IS NOT NULL ORDER BY 1
  ON CONFLICT (key) DO UPDATE SET expire = least($4::float8, greatest(r.expire + excluded.points, excluded.expire))
  RETURNING split_part(key, ':', 2) AS id, expire::float8 AS "paidUpAt"`;

/**
 * Each partner's rate over all processes, by the generic cell rate algorithm: every request puts off the time at which
 * its partner is paid up. A process decides from its own copy of that time, and adds its requests to the database's
 * in the background. What processes let in before they hear of each other is paid back afterwards.
 */
export class RateLimit {
  private readonly paidUpAt = new Map<string, number>();
  private unshared = new Map<string, { since: number; cost: number }>();
  /** Set until the database has been told of every request. */
  sharing?: Promise<void>;

  constructor(
    private readonly db: Database,
    private readonly perSecond: number,
    /** The database's clock. */
    private readonly now: () => number,
  ) {}

  admit(partnerId: string): boolean {
    const now = this.now();
    const cost = 1000 / this.perSecond;
    const debt = Math.min(MOST_DEBT_MS, Math.max(0, (this.paidUpAt.get(partnerId) ?? 0) - now));
    // The half absorbs rounding.
    const isAllowed = debt + cost / 2 <= BURST_MS;
    this.paidUpAt.set(partnerId, now + debt + (isAllowed ? cost : 0));
    if (!isAllowed) return false;
    const used = this.unshared.get(partnerId);
    if (used) used.cost += cost;
    else this.unshared.set(partnerId, { since: now, cost });
    this.sharing ??= this.keepSharing();
    return true;
  }

  private async keepSharing(): Promise<void> {
    while (this.unshared.size > 0) {
      // While the database is away, each process keeps the limit by itself.
      await this.share().catch(() => {});
      await pause(SHARE_EVERY_MS);
    }
    this.sharing = undefined;
  }

  private async share(): Promise<void> {
    const [ids, used] = [[...this.unshared.keys()], [...this.unshared.values()]];
    this.unshared = new Map();
    const values = [ids, used.map(({ since }) => since), used.map(({ cost }) => cost), this.now() + MOST_DEBT_MS];
    const { rows } = await this.db.hot.query<{ id: string; paidUpAt: number }>({
      name: "share-rates",
      text: SHARE,
      values,
    });
    for (const { id, paidUpAt } of rows) this.paidUpAt.set(id, paidUpAt + (this.unshared.get(id)?.cost ?? 0));
  }
}
