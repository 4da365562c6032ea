import type { Database } from "../../../platform/database/database";
import { QUERIES } from "../../reconciliation/index";
import { monthSpan } from "../ledger/months";
import type { Obstacle } from "../obstacle";
import { QUERIES_PATH } from "./shared";

/** A query that has been put to the supplier can take months, and a cost that is not yet billed is already posted. */
export async function obstacles({ prisma }: Database, month: string): Promise<Obstacle[]> {
  const [{ count }] = await prisma.$queryRaw<[{ count: number }]>`
    SELECT count(*)::int FROM findings f JOIN orders o ON o.id = f.order_id
    WHERE ${QUERIES.open} AND o.created_at < ${new Date(monthSpan(month).until)}`;
  const text = `${count === 1 ? "An invoice query needs" : `${count} invoice queries need`} a decision.`;
  return count > 0 ? [{ text, count, href: QUERIES_PATH }] : [];
}
