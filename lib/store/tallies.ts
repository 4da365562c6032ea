import type { Database } from "./database";

/** Commits only append to the tallies, so that they never wait for each other. This keeps the sums short. */
export async function foldTallies({ prisma }: Database): Promise<void> {
  await prisma.$executeRaw`
    WITH folded AS (
      DELETE FROM tallies
      WHERE (hour, state) IN (SELECT hour, state FROM tallies GROUP BY hour, state HAVING count(*) > 1)
      RETURNING hour, state, orders
    )
    INSERT INTO tallies (hour, state, orders) SELECT hour, state, sum(orders) FROM folded GROUP BY hour, state`;
}
