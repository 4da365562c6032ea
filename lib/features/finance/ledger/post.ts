import { insertJournalsSql, JOURNAL_COLUMNS, type Journal, journalRow } from "../../../engine/store/journals";
import { packColumns, unpackColumnsSql } from "../../../platform/database/columns";
import type { Database } from "../../../platform/database/database";
import type { Prisma } from "../../../platform/database/generated/client";
import type { Transaction } from "../../keyed-forms";
import { monthSpan } from "./months";

export interface NewJournal extends Journal {
  /** Names what it records, such as `payout:stripe:po_1`. A reversal has a source of its own. */
  source: string;
}

const CLOSE_LOCK = "hashtext('onceover close')";
const BATCH_SIZE = 10_000;

const INSERT = `${insertJournalsSql(`${unpackColumnsSql(JOURNAL_COLUMNS, 1)} AS r`)}
  ON CONFLICT (source) WHERE source IS NOT NULL DO NOTHING`;

/**
 * Posts those whose source is new, and gives how many. Lines of zero are left out, and the database refuses a journal
 * that does not balance.
 */
export async function postJournals(transaction: Transaction, journals: NewJournal[]): Promise<number> {
  if (journals.length > 0) await transaction.$executeRawUnsafe(`SELECT pg_advisory_xact_lock_shared(${CLOSE_LOCK})`);
  return insertJournals(transaction, journals);
}

/** For the ledger's own short transactions. Like a checkout, they wait only for `lockMonth`. */
export async function insertJournals(transaction: Transaction, journals: Journal[]): Promise<number> {
  const rows = journals.flatMap((journal) => {
    const lines = journal.lines.filter(({ amount }) => amount !== 0);
    return lines.length > 0 ? journalRow({ ...journal, lines }) : [];
  });
  let posted = 0;
  for (let from = 0; from < rows.length; from += BATCH_SIZE) {
    const values = packColumns(JOURNAL_COLUMNS, rows.slice(from, from + BATCH_SIZE));
    posted += await transaction.$executeRawUnsafe(INSERT, ...values);
  }
  return posted;
}

/** One process at a time works out what the ledger lacks, so that none posts it twice. */
export function catchingUp<Result>(
  { prisma }: Database,
  work: (transaction: Transaction) => Promise<Result>,
): Promise<Result> {
  return prisma.$transaction(async (transaction) => {
    await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('onceover ledger'))`;
    await transaction.$executeRaw`INSERT INTO ledger_progress DEFAULT VALUES ON CONFLICT DO NOTHING`;
    return work(transaction);
  });
}

/** Waits for imports that are posting, and holds back new ones until the transaction ends. Checkouts go on. */
export async function holdPostings(transaction: Transaction): Promise<void> {
  await transaction.$executeRawUnsafe(`SELECT pg_advisory_xact_lock(${CLOSE_LOCK})`);
}

/** Locks this month and all before it. Checkouts wait from here until the transaction ends, so call it last. */
export async function lockMonth(
  transaction: Transaction,
  month: string,
  closedBy: string,
  record: Pick<Prisma.ClosedMonthCreateInput, "askedBy" | "balances" | "unchecked"> = {},
): Promise<void> {
  await holdPostings(transaction);
  await transaction.$executeRaw`LOCK TABLE closed_months`;
  await transaction.closedMonth.create({
    data: { month, until: new Date(monthSpan(month).until), closedBy, ...record },
  });
}
