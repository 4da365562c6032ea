import type { Database } from "../../platform/database/database";

/** A worker lists a change within a second or two. */
const LATE_MS = 30_000;

/** Why a filtered list can lack orders: those from before an upgrade are still being listed, or no worker is keeping up. */
export type ListingLag = "upgrading" | "behind" | null;

export async function listingLag({ prisma }: Database): Promise<ListingLag> {
  const [marking] = await prisma.$queryRaw<{ isUpgrading: boolean; isBehind: boolean | null }[]>`
    SELECT next_old_id IS NOT NULL AS "isUpgrading", (
      SELECT recorded_at < now() - ${LATE_MS}::int * interval '1 ms' FROM history
      WHERE history.position > order_marking.position ORDER BY history.position LIMIT 1
    ) AS "isBehind" FROM order_marking`;
  return marking?.isBehind ? "behind" : marking?.isUpgrading ? "upgrading" : null;
}
