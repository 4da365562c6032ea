import type { Database } from "../../../platform/database/database";
import type { ClosedMonth } from "../../../platform/database/generated/client";
import { requireCaughtUp } from "../ledger/catch-up";
import { monthOf } from "../ledger/months";

export interface Calendar {
  current: string;
  /** The months with a journal, oldest first. */
  posted: string[];
  /** Oldest first. Each also closed the months before it. */
  closes: Omit<ClosedMonth, "balances">[];
}

/** One step along the index for each month. */
const POSTED_MONTHS = `
  WITH RECURSIVE months AS (
    SELECT date_trunc('month', min(at)) AS start FROM journals
    UNION ALL SELECT (SELECT date_trunc('month', min(at)) FROM journals WHERE at >= start + interval '1 month')
    FROM months WHERE start IS NOT NULL
  ) SELECT to_char(start, 'YYYY-MM') AS month FROM months WHERE start IS NOT NULL ORDER BY start`;

/** Refuses while the ledger lacks something, since that could lie in any month. */
export async function readCalendar(db: Database, now: number): Promise<Calendar> {
  const { pool, prisma } = db;
  await requireCaughtUp(db);
  const [{ rows }, closes] = await Promise.all([
    pool.query<{ month: string }>(POSTED_MONTHS),
    prisma.closedMonth.findMany({ omit: { balances: true }, orderBy: { month: "asc" } }),
  ]);
  return { current: monthOf(now), posted: rows.map(({ month }) => month), closes };
}

/** The close that locked this month. */
export function closeOf({ closes }: Calendar, month: string): Calendar["closes"][number] | undefined {
  return closes.find((close) => close.month >= month);
}

/** Those that have ended, have postings and are open, oldest first. */
export function monthsToClose(calendar: Calendar): string[] {
  return calendar.posted.filter((month) => month < calendar.current && !closeOf(calendar, month));
}

/** The latest month before this one that answers for itself. This month's close also answers for any between them. */
export function previousMonth({ posted, closes }: Calendar, month: string): string | undefined {
  const all = [...posted, ...closes.map((close) => close.month)];
  return all.sort().findLast((one) => one < month);
}
