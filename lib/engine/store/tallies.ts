import { HOUR_MS } from "../../orders/durations";
import { isHeld } from "../../orders/knowledge";
import type { Money } from "../../orders/money";
import type { Order } from "../../orders/order";
import { paymentsOf, upFrontOf } from "../../orders/payments/payments";
import { isResting, PASSING_STATES, type State } from "../../orders/states";
import type { Database } from "../../platform/database/database";

/**
 * Running sums, so that no page counts a long list row by row. The commit appends what each change adds and takes away,
 * and a job folds the rows. Nothing else writes to them.
 */

/** An order as its row has it. */
export interface Counted {
  order: Order;
  held: boolean;
}

/** The guest's money that is on hold for an unfinished order. */
export function holdOf({ order, held }: Counted): Money | null {
  if (!held || isResting(order.state)) return null;
  if (!order.progress.further) return upFrontOf(order.terms);
  const holds = paymentsOf(order).filter(isHeld);
  return { ...order.terms.price, amount: holds.reduce((sum, { amount }) => sum + amount.amount, 0) };
}

interface OrderTally {
  hour: number;
  state: State;
  holdCurrency: string | undefined;
  orders: number;
  holdAmount: number;
}

/** Passing orders are few, and are counted from their rows. So a checkout is tallied once, as it ends. */
export function orderTallies(before: Counted | null, after: Counted): OrderTally[] {
  const rows: OrderTally[] = [];
  if (before?.order.state === after.order.state && holdOf(before)?.amount === holdOf(after)?.amount) return rows;
  const count = (one: Counted, sign: number): void => {
    const { state, createdAt } = one.order;
    if (PASSING_STATES.includes(state)) return;
    const [hour, hold] = [Math.floor(createdAt / HOUR_MS) * HOUR_MS, holdOf(one)];
    rows.push({ hour, state, holdCurrency: hold?.currency, orders: sign, holdAmount: hold ? sign * hold.amount : 0 });
  };
  if (before) count(before, -1);
  count(after, 1);
  return rows;
}

/** Only columns that the commit alone writes. People own and snooze few cases, and those are counted from their rows. */
const DEADLINE_KEYS = ["cause", "provider", "shadowed"];
const CASE_KEYS = [...DEADLINE_KEYS, "needs_person", "currency", "hold_currency"];

/** Clauses of a WITH. `cases` selects rows of cases with a `sign`: 1 to add one, and -1 to take it away. */
export function tallyCasesSql(cases: string): string {
  return `signed_cases AS MATERIALIZED (${cases}),
    by_kind AS (
      INSERT INTO case_tallies (${CASE_KEYS}, cases, amount, hold_amount)
      SELECT ${CASE_KEYS}, sum(sign), sum(sign * amount), sum(sign * hold_amount) FROM signed_cases
      WHERE closed_at IS NULL GROUP BY ${CASE_KEYS}
    ), by_deadline AS (
      INSERT INTO deadline_tallies (hour, ${DEADLINE_KEYS}, cases)
      SELECT date_trunc('hour', deadline, 'UTC'), ${DEADLINE_KEYS}, sum(sign) FROM signed_cases
      WHERE closed_at IS NULL GROUP BY 1, ${DEADLINE_KEYS}
    )`;
}

const TALLIES: Ledger[] = [
  // The overview's longest chart is 30 days.
  { table: "tallies", keys: ["hour", "state", "hold_currency"], sums: ["orders", "hold_amount"], hoursKept: "32 days" },
  { table: "case_tallies", keys: CASE_KEYS, sums: ["cases", "amount", "hold_amount"] },
  { table: "deadline_tallies", keys: [...DEADLINE_KEYS, "hour"], sums: ["cases"], hoursKept: "0" },
];

export async function foldTallies(db: Database): Promise<void> {
  for (const ledger of TALLIES) await fold(db, ledger);
}

interface Ledger {
  table: string;
  /** Rows that agree on these become one. */
  keys: string[];
  sums: string[];
  /** Hours further back than this interval are no longer told apart. */
  hoursKept?: string;
}

/** Commits only append to running sums, so that they never wait for each other. This keeps the sums short. */
async function fold({ pool }: Database, { table, keys, sums, hoursKept }: Ledger): Promise<void> {
  const hour = `CASE WHEN hour < now() - interval '${hoursKept}' THEN 'epoch' ELSE hour END`;
  const groups = keys.map((key) => (key === "hour" ? hour : key));
  const totals = sums.map((column) => `sum(${column})`);
  await pool.query(`
    WITH folded AS (
      DELETE FROM ${table} WHERE id = ANY(ARRAY(
        SELECT unnest(array_agg(id)) FROM ${table} GROUP BY ${groups} HAVING count(*) > 1))
      RETURNING *
    )
    INSERT INTO ${table} (${keys}, ${sums}) SELECT ${groups}, ${totals} FROM folded
    GROUP BY ${groups} HAVING 0 <> ANY(ARRAY[${totals}])`);
}
