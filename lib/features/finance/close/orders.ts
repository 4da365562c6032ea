import { idFloor } from "../../../orders/ids";
import { type Cause, QUERY_CAUSES } from "../../../orders/order";
import { MOVING_STATES } from "../../../orders/states";
import { CAUSE_LABELS } from "../../../orders/wording";
import type { Database } from "../../../platform/database/database";
import { dayAt } from "../bank/expected";
import { daysOf, monthSpan } from "../ledger/months";
import type { Obstacle } from "../obstacle";

/** These leave no doubt about what the books should show. The suppliers' check has the invoice queries. */
const MONEY_IS_KNOWN: readonly Cause[] = [
  "balance_unpaid",
  "disputed",
  "dispute_lost",
  "hold_left",
  "hold_lapsing",
  "dates_differ",
  "escalated",
  "probable_duplicate",
  ...QUERY_CAUSES,
];

interface Group {
  /** Null for the orders that are not at rest. */
  cause: Cause | null;
  count: number;
  orderId: string;
}

/** The orders made since `previous` ended and by the end of `month`, that are unsettled or whose money is in doubt. */
export async function obstacles({ prisma }: Database, month: string, previous?: string): Promise<Obstacle[]> {
  const since = previous ? monthSpan(previous).until : 0;
  const [first, beyond] = [idFloor("ord", since), idFloor("ord", monthSpan(month).until)];
  const groups = await prisma.$queryRaw<Group[]>`
    WITH moving AS (SELECT id FROM orders WHERE state = ANY(${MOVING_STATES}) AND id >= ${first} AND id < ${beyond})
    SELECT cause, count(*)::int, min(id) AS "orderId" FROM (
      SELECT NULL AS cause, id FROM moving
      UNION SELECT cause, order_id FROM cases
      WHERE closed_at IS NULL AND order_id >= ${first} AND order_id < ${beyond} AND cause <> ALL(${MONEY_IS_KNOWN})
        AND order_id NOT IN (SELECT id FROM moving)
    ) AS found GROUP BY cause ORDER BY cause NULLS FIRST`;
  const unsettled = `/orders?state=open${previous ? `&from=${dayAt(since)}` : ""}&to=${daysOf(month).to}&zone=UTC`;
  return groups.map(({ cause, count, orderId }) => {
    const orders = count === 1 ? "an order" : `${count} orders`;
    const text = cause
      ? `The money of ${orders} is in doubt: “${CAUSE_LABELS[cause]}”.`
      : `${count === 1 ? "An order is" : `${orders} are`} not settled.`;
    const list = cause ? `/queue?tab=all&cause=${cause}` : unsettled;
    return { text, count, href: count === 1 ? `/orders/${orderId}` : list };
  });
}
