import { DAY_MS } from "../../../orders/durations";
import type { Database } from "../../../platform/database/database";
import { Prisma } from "../../../platform/database/generated/client";
import type { Transaction } from "../../keyed-forms";
import type { CoveredList } from "../coverage";
import { markDueSql } from "../due";

const { sql } = Prisma;

/** Takes back what earlier scans concluded, when what they went by has changed. */

export async function withdrawCoverage(client: Transaction, providers: string[], lists: CoveredList[]): Promise<void> {
  const { count } = await client.watchCoverage.deleteMany({
    where: { provider: { in: providers }, list: { in: lists } },
  });
  const atFault = sql`SELECT o.key FROM cases c JOIN watched_orders o USING (order_id) WHERE c.closed_at IS NULL`;
  if (count > 0) await client.$executeRaw(markDueSql(atFault, "suspect"));
}

/** Metadata is not kept, so the payments must be read again. Gives how many days back they go. */
export async function forgetNumbers(client: Transaction, providers: string[], now: number): Promise<number> {
  const listed = sql`kind = 'payment' AND provider = ANY(${providers}::text[])`;
  await client.$executeRaw(markDueSql(sql`SELECT key FROM watched_records WHERE ${listed} AND number IS NOT NULL`));
  await client.$executeRaw`
    UPDATE watched_records SET number = NULL, guest = NULL, key = CASE WHEN linked_by <> 'number' THEN key END,
      linked_by = nullif(linked_by, 'number')
    WHERE ${listed} AND number IS NOT NULL`;
  const [{ oldest }] = await client.$queryRaw<[{ oldest: Date | null }]>`
    SELECT min(made_at) AS oldest FROM watched_records WHERE ${listed}`;
  return Math.ceil((now - (oldest?.getTime() ?? now)) / DAY_MS);
}

export async function judgeAllAgain(client: Transaction): Promise<void> {
  await client.$executeRaw(markDueSql(sql`SELECT key FROM watched_orders`));
}

/** A question can rest on another order's record, whose news does not mark this one. */
export async function judgeQuestionsAgain(client: Transaction): Promise<void> {
  await client.$executeRaw(markDueSql(sql`SELECT key FROM watched_orders WHERE due = 'asking'`, "suspect"));
}

/** A number that nothing bears any more is no order that was checked. */
export async function forgetEmptyOrders({ prisma }: Database): Promise<void> {
  await prisma.$executeRaw`
    DELETE FROM watched_orders o WHERE updated_at IS NULL AND due IS NULL
      AND NOT EXISTS (SELECT FROM watched_records r WHERE r.key = o.key)`;
}
