import { insertJournalsSql, JOURNAL_COLUMNS, type Journal, journalRow } from "../../../engine/store/journals";
import { packColumns, unpackColumnsSql } from "../../../platform/database/columns";
import type { Transaction } from "../../keyed-forms";
import { monthSpan } from "./months";

export interface NewJournal extends Journal {
  /** Names what it records, such as `payout:stripe:po_1`. A reversal has a source of its own. */
  source: string;
}

const CLOSE_LOCK = "hashtext('onceover close')";
const BATCH_SIZE = 10_000;

/** Until the transaction ends, no month is closed. */
export const KEEP_OPEN_SQL = `SELECT pg_advisory_xact_lock_shared(${CLOSE_LOCK})`;

const INSERT = `${insertJournalsSql(`${unpackColumnsSql(JOURNAL_COLUMNS, 1)} AS r`)}
  ON CONFLICT (source) WHERE source IS NOT NULL DO NOTHING`;

/**
 * Posts those whose source is new, and gives how many. Lines of zero are left out, and the database refuses a journal
 * that does not balance.
 */
export async function postJournals(transaction: Transaction, journals: NewJournal[]): Promise<number> {
  const rows = journals.flatMap((journal) => {
    const lines = journal.lines.filter(({ amount }) => amount !== 0);
    return lines.length > 0 ? journalRow({ ...journal, lines }) : [];
  });
  if (rows.length > 0) await transaction.$executeRawUnsafe(KEEP_OPEN_SQL);
  let posted = 0;
  for (let from = 0; from < rows.length; from += BATCH_SIZE) {
    const values = packColumns(JOURNAL_COLUMNS, rows.slice(from, from + BATCH_SIZE));
    posted += await transaction.$executeRawUnsafe(INSERT, ...values);
  }
  return posted;
}

/** Waits for imports that are posting, and holds back new ones until the transaction ends. Checkouts go on. */
export async function holdPostings(transaction: Transaction): Promise<void> {
  await transaction.$executeRawUnsafe(`SELECT pg_advisory_xact_lock(${CLOSE_LOCK})`);
}

/** Locks this month and all before it. Checkouts wait from here until the transaction ends, so call it last. */
export async function lockMonth(transaction: Transaction, month: string, closedBy: string): Promise<void> {
  await holdPostings(transaction);
  await transaction.$executeRaw`LOCK TABLE closed_months`;
  await transaction.closedMonth.create({ data: { month, until: new Date(monthSpan(month).until), closedBy } });
}
