import { hasSmallQuota, type Supplier } from "../../../connectors/contract";
import { DAY_MS, HOUR_MS } from "../../../orders/durations";
import { LEAD_MS } from "../../../orders/watch/faults";
import type { Span } from "../../../orders/watch/watch";
import type { Database } from "../../../platform/database/database";
import type { Covered } from "../coverage";
import type { ScanKind } from "./scans";

/** Which times each kind of scan reads. */

/** About 18 months. */
const STAYS_AHEAD_MS = 548 * DAY_MS;
const STAYS_AHEAD_ON_SMALL_QUOTA_MS = 25 * DAY_MS;

/** A payment is listed by when it was begun, which can be hours before it is paid. */
const OVERLAP_MS = { payments: DAY_MS, refunds: DAY_MS, bookings: HOUR_MS };

function dayStart(at: number): number {
  return Math.floor(at / DAY_MS) * DAY_MS;
}

export class Periods {
  constructor(
    private readonly kind: ScanKind,
    private readonly days: number,
    private readonly now: number,
    private readonly covered: Covered,
  ) {}

  get from(): number {
    return this.now - this.days * DAY_MS - LEAD_MS;
  }

  /** A scheduled scan goes on from where the list was left, however long ago that was. */
  made(provider: string, list: keyof typeof OVERLAP_MS): Span {
    const { kind, now, from } = this;
    if (kind === "asked") return { from, until: now };
    const left = (this.covered.around(provider, list, now)?.until ?? now) - OVERLAP_MS[list];
    return { from: kind === "recent" ? left : Math.min(left, from), until: now };
  }

  /** A balance or a rebooking can belong to a booking of any age, and so can a cancellation. */
  async checkIns({ prisma }: Database, supplier: Supplier): Promise<Span | null> {
    const { name } = supplier;
    const { kind, now } = this;
    if (kind === "recent") return null;
    if (kind === "asked") return { from: dayStart(this.from), until: dayStart(now + STAYS_AHEAD_MS) };
    // New bookings come by the other list, so there is nothing to learn beyond the last known stay.
    const { _max: last } = await prisma.watchedRecord.aggregate({
      where: { provider: name, kind: "booking", status: { not: "cancelled" } },
      _max: { checkIn: true },
    });
    const furthest = now + (hasSmallQuota(supplier) ? STAYS_AHEAD_ON_SMALL_QUOTA_MS : STAYS_AHEAD_MS);
    const until = last.checkIn ? dayStart(Math.min(Date.parse(last.checkIn), furthest)) + DAY_MS : 0;
    return until > now ? { from: dayStart(now), until } : null;
  }
}
