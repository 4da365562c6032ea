import { type Journal, orderJournal } from "../../../engine/store/journals";
import { type Database, withoutLimits } from "../../../platform/database/database";
import { Prisma } from "../../../platform/database/generated/client";
import type { Transaction } from "../../keyed-forms";
import { catchUp } from "./catch-up";
import { isUnposted, journalsFromHistory, readPostedOrders } from "./earlier-orders";
import { FOLDED_TO, forgetTotals, LINES, TOTALS } from "./fold";
import { catchingUp, insertJournals } from "./post";
import { checkRecords, RECORDS_AT_ONCE, type RecordName } from "./watched-records";

const { sql } = Prisma;

/** Works every order's and watched record's postings out afresh, and holds the ledger against them. */

const MOST_LISTED = 100;

export interface LedgerReport {
  ok: boolean;
  orders: number;
  records: number;
  /** The journals that the ledger lacks, and the first of them. */
  missing: number;
  differences: Journal[];
  /** Orders whose record this build cannot read, and so cannot check. */
  unreadable: string[];
  /** Journals of an order that is not there. */
  orphans: number;
  unbalanced: number;
  /** Totals that are not the sum of their journals. */
  wrongTotals: number;
}

type Survey = Pick<LedgerReport, "orders" | "records" | "missing" | "differences" | "unreadable">;

/** `found` runs in the transaction that found them. */
async function survey(
  db: Database,
  now: number,
  found?: (transaction: Transaction, journals: Journal[]) => Promise<unknown>,
): Promise<Survey> {
  const result: Survey = { orders: 0, records: 0, missing: 0, differences: [], unreadable: [] };
  const note = async (transaction: Transaction, journals: Journal[]): Promise<void> => {
    result.missing += journals.length;
    result.differences.push(...journals.slice(0, MOST_LISTED - result.differences.length));
    await found?.(transaction, journals);
  };
  const checkOrders = async (transaction: Transaction, after: string): Promise<string | undefined> => {
    const orders = await readPostedOrders(transaction, after);
    const wrong = orders.filter(({ missing }) => missing.length > 0);
    const corrections = wrong
      .filter((one) => !isUnposted(one))
      .flatMap(({ order, missing }) => missing.map((posting) => orderJournal(order, posting, now)));
    await note(transaction, [...(await journalsFromHistory(transaction, wrong.filter(isUnposted))), ...corrections]);
    result.orders += orders.length;
    result.unreadable.push(...orders.filter(({ order }) => order.progress.unreadable).map(({ order }) => order.id));
    return orders.at(-1)?.order.id;
  };
  const checkWatched = async (transaction: Transaction, after: RecordName): Promise<RecordName | undefined> => {
    const { count, last, missing } = await checkRecords(
      transaction,
      sql`SELECT * FROM watched_records WHERE (id, provider, kind) > (${after.id}, ${after.provider}, ${after.kind})
        ORDER BY id, provider, kind LIMIT ${RECORDS_AT_ONCE}`,
    );
    // One that has changed meanwhile is about to be posted.
    const references = missing.flatMap(({ reference }) => reference ?? []);
    const waiting = await transaction.unpostedRecord.findMany({ where: { recordId: { in: references } } });
    await note(
      transaction,
      missing.filter(({ reference }) => !waiting.some(({ recordId }) => recordId === reference)),
    );
    result.records += count;
    return last;
  };
  await inTurns(db, "", checkOrders);
  await inTurns(db, { id: "", provider: "", kind: "booking" }, checkWatched);
  return result;
}

async function inTurns<Place>(
  db: Database,
  start: Place,
  turn: (transaction: Transaction, after: Place) => Promise<Place | undefined>,
): Promise<void> {
  for (let place: Place | undefined = start; place !== undefined; ) {
    const after: Place = place;
    place = await catchingUp(db, (transaction) => turn(transaction, after));
  }
}

const WRONG_TOTALS = TOTALS.map(
  ({ table, keys, of }) => `(SELECT count(*) FROM (
    SELECT FROM (SELECT ${keys}, amount FROM ${table}
      UNION ALL SELECT ${of}, -amount FROM (${LINES} WHERE id <= ${FOLDED_TO}) AS lines) AS parts
    GROUP BY ${keys} HAVING sum(amount) <> 0) AS wrong)`,
);

const SOUNDNESS = `SELECT (${WRONG_TOTALS.join(" + ")})::int AS "wrongTotals",
  (SELECT count(*)::int FROM journals WHERE NOT sums_to_zero(amounts)) AS unbalanced,
  (SELECT count(*)::int FROM journals j WHERE source IS NULL AND NOT EXISTS (SELECT FROM orders o WHERE o.id = j.order_id)) AS orphans`;

export async function verifyLedger(db: Database): Promise<LedgerReport> {
  await catchUp(db);
  const found = await survey(db, Date.now());
  type Soundness = Omit<LedgerReport, keyof Survey | "ok">;
  const soundness = await withoutLimits(db, async ({ pool }) => (await pool.query(SOUNDNESS)).rows[0] as Soundness);
  const ok = found.missing === 0 && found.unreadable.length === 0 && !Object.values(soundness).some(Boolean);
  return { ok, ...found, ...soundness };
}

/** Nothing is rewritten: what an order lacks is posted today, or from its history if it has no journal. Gives how many. */
export async function rebuildLedger(db: Database, now = Date.now()): Promise<number> {
  await catchUp(db);
  const { missing } = await survey(db, now, insertJournals);
  await forgetTotals(db);
  await catchUp(db);
  return missing;
}
