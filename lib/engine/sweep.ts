import type { WorkerUtils } from "graphile-worker";
import { MINUTE_MS } from "../orders/durations";
import { PASSING_STATES } from "../orders/states";
import type { Database } from "../platform/database/database";
import { forgetProcesses, type Lease, lapsedProcesses } from "./lease";

export const ADVANCE_TASK = "advance_order";

/** With the lease, this bounds a takeover. With no backlog, it is also how late a look-up or a resend can be. */
export const SWEEP_EVERY_MS = 250;

/** An order with a call in flight is due within this. Every live booking is due at some later time, and is not read. */
const LONGEST_CALL_MS = 11 * MINUTE_MS;

const ORDERS_PER_SWEEP = 1000;
const ORDERS_CONSIDERED = 5000;

/** For each supplier. Thousands of stuck orders' look-ups would otherwise fill a process that is also selling. */
export const WAITING_ORDERS_BESIDE_CHECKOUTS = 25;

/**
 * Suppliers take turns, and so do their checkouts and their other orders. Only the longest overdue are considered, so a
 * backlog larger than that still holds up the rest.
 */
const OVERDUE = `
  SELECT id, revision, (NOT passing)::int AS priority FROM (
    SELECT *, row_number() OVER (PARTITION BY supplier, passing ORDER BY due_at) AS turn FROM (
      SELECT id, revision, supplier, due_at, state = ANY($2) AS passing FROM orders
      WHERE due_at <= $1 ORDER BY due_at LIMIT ${ORDERS_CONSIDERED}
    ) AS overdue
  ) AS queued WHERE passing OR turn <= $3 ORDER BY turn LIMIT ${ORDERS_PER_SWEEP}`;

interface Due {
  id: string;
  revision: string;
  /** The lowest goes first. */
  priority: number;
}

export async function overdueOrders({ pool }: Database, now: number, isSelling: boolean): Promise<Due[]> {
  const most = isSelling ? WAITING_ORDERS_BESIDE_CHECKOUTS : ORDERS_PER_SWEEP;
  return (await pool.query<Due>(OVERDUE, [new Date(now), PASSING_STATES, most])).rows;
}

export interface SweepOptions {
  db: Database;
  lease: Lease;
  now(): number;
  /** Whether this process has just started a checkout. */
  isSelling(): boolean;
}

/** A job that has not moved its order by then is taken to be lost, and is added again. */
const REQUEUE_AFTER_MS = 2000;

/**
 * Turns every overdue or ownerless order into a job. The order's own row is the truth, so a job that is lost,
 * repeated or late does no harm.
 */
export function createSweep({ db, lease, now, isSelling }: SweepOptions, jobs: WorkerUtils): () => Promise<void> {
  let queuedAt = new Map<string, number>();
  const select = { id: true, revision: true } as const;

  async function ownerless(): Promise<{ id: string; revision: string }[]> {
    const lapsed = await lapsedProcesses(db, lease);
    if (lapsed.length === 0) return [];
    const ids = lapsed.map(({ id }) => id);
    // graphile-worker would keep a dead worker's jobs locked for four hours.
    await jobs.forceUnlockWorkers(lapsed.flatMap(({ workerPool }) => workerPool ?? []));
    const dueAt = { lte: new Date(now() + LONGEST_CALL_MS) };
    const orders = await db.prisma.order.findMany({ where: { dueAt, owner: { in: ids } }, select });
    if (orders.length === 0) await forgetProcesses(db, ids);
    return orders;
  }

  return async () => {
    const orphans = await ownerless();
    const overdue = await overdueOrders(db, now(), isSelling());
    const found = new Map(
      [...overdue, ...orphans.map((order) => ({ ...order, priority: -1 }))].map((order) => [order.id, order]),
    );
    const at = performance.now();
    const recent = new Map([...queuedAt].filter(([, since]) => at - since < REQUEUE_AFTER_MS));
    const fresh = [...found.values()].filter(({ revision }) => !recent.has(revision));
    if (fresh.length > 0) {
      await jobs.addJobs(
        fresh.map(({ id, priority }) => ({ identifier: ADVANCE_TASK, payload: { id }, jobKey: id, priority })),
        true,
      );
    }
    for (const { revision } of fresh) recent.set(revision, at);
    queuedAt = recent;
  };
}
