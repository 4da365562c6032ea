import type { Jobs } from "../../../engine/worker";
import { Refused } from "../../../platform/calls/inputs";
import type { Database } from "../../../platform/database/database";
import { postEarlierOrders } from "./earlier-orders";
import { FOLDED_TO, foldSome, LAST_JOURNAL } from "./fold";
import { postChangedRecords } from "./watched-records";

/** What no order's commit does: posting orders from before the ledger and watched records, and folding the totals. */

const EVERY_MS = 3000;
/** A turn ends by then, so that a process can stop and a page can answer. */
const TURN_MS = 3000;
/** A read adds this many journals to the totals in a few milliseconds. */
const MOST_UNFOLDED = 5000;

interface Backlog {
  orders: boolean;
  records: boolean;
  unfolded: number;
}

async function readBacklog({ pool }: Database): Promise<Backlog> {
  const { rows } = await pool.query<Backlog>(`
    SELECT NOT EXISTS (SELECT FROM ledger_progress WHERE posted_after IS NULL) AS orders,
      (SELECT min(id) FROM unposted_records) IS NOT NULL AS records, (${LAST_JOURNAL} - ${FOLDED_TO})::float8 AS unfolded`);
  return rows[0] as Backlog;
}

/** False if time ran out with something left to post. */
export async function catchUp(db: Database, { withinMs = Infinity, mostUnfolded = 0 } = {}): Promise<boolean> {
  const endAt = performance.now() + withinMs;
  const hasTime = (): boolean => performance.now() < endAt;
  const backlog = await readBacklog(db);
  let { orders, records } = backlog;
  if (!orders && !records && backlog.unfolded <= mostUnfolded) return true;
  while (orders && hasTime()) orders = await postEarlierOrders(db);
  while (records && hasTime()) records = await postChangedRecords(db);
  let { unfolded } = await readBacklog(db);
  while (unfolded > mostUnfolded && (await foldSome(db)) && hasTime() && unfolded > MOST_UNFOLDED)
    ({ unfolded } = await readBacklog(db));
  return !orders && !records;
}

/** No figure is given from a ledger that is known to lack something. */
export async function requireCaughtUp(db: Database): Promise<void> {
  if (!(await catchUp(db, { withinMs: TURN_MS, mostUnfolded: MOST_UNFOLDED })))
    throw new Refused("The ledger is still posting earlier orders, so its figures are not complete. Try again soon.");
}

export function ledgerJobs({ db }: { db: Database }): Jobs {
  const work = async (): Promise<void> => void (await catchUp(db, { withinMs: TURN_MS }));
  return { tasks: {}, loops: [{ name: "posting of the ledger", everyMs: EVERY_MS, work }] };
}
