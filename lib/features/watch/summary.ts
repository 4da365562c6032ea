import { causeOfFault } from "../../orders/differences";
import type { Money } from "../../orders/money";
import { totalsOf } from "../../orders/watch/sums";
import { FAULT_KINDS } from "../../orders/watch/watch";
import type { Database } from "../../platform/database/database";
import { openFaults } from "./findings";
import { type ScanStatus, toScan } from "./scan/scans";
import { loadWatching } from "./settings";

/** Watching in one line, for the overview. */
export interface WatchSummary {
  ordersAtFault: number;
  /** What the report counts, less what a sum of each order's largest case does. */
  beyondLargest: Money[];
  /** The latest, whoever started it. `at` is when it ended, or was last heard from. */
  scan: { status: ScanStatus; isWorking: boolean; at: number } | null;
}

/** Null while nothing is watched and no scan has been tried. */
export async function watchSummary(db: Database): Promise<WatchSummary | null> {
  const [watching, row] = await Promise.all([
    loadWatching(db),
    db.prisma.watchScan.findFirst({ orderBy: { id: "desc" } }),
  ]);
  if (!watching && !row) return null;
  const [faults, counted] = await Promise.all([
    openFaults(db),
    db.prisma.$queryRaw<Money[]>`
      SELECT c.currency, -sum(c.amount)::float8 AS amount FROM cases c JOIN orders o ON o.id = c.order_id
      WHERE closed_at IS NULL AND NOT shadowed AND cause = ANY(${FAULT_KINDS.map(causeOfFault)}::text[]) AND partner_id = ''
      GROUP BY c.currency`,
  ]);
  const scan = row && toScan(row);
  return {
    ordersAtFault: new Set(faults.map(({ orderId }) => orderId)).size,
    beyondLargest: totalsOf([...faults.map(({ atRisk }) => atRisk), ...counted]).filter(({ amount }) => amount > 0),
    scan: scan && { status: scan.status, isWorking: scan.isWorking, at: row.beatAt?.getTime() ?? scan.startedAt },
  };
}
