import type { LedgerAccount, PostedJournal, Posting } from "../../orders/accounts";
import type { Order } from "../../orders/order";
import type { RowOf } from "../../platform/database/columns";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { rowsOf } from "../../platform/database/query";

/** How a journal is read and written, by an order's commit and by finance alike. */

export interface Journal extends Posting {
  /** When it happened. In a closed month, it is posted at the start of the open one. */
  at: number;
  source?: string;
  orderId?: string;
  supplier?: string;
  partnerId?: string;
  /** The id of a payout, a bank line or the like. Never free text, since nothing here can be erased. */
  reference?: string;
  /** The provider's own exchange rate, as it wrote it. */
  rate?: string;
}

/** It has no source, which tells it from what finance posts about the order, such as a provider's fee. */
export function orderJournal({ id, terms, partnerId }: Order, { kind, currency, lines }: Posting, at: number): Journal {
  return { kind, currency, lines, at, orderId: id, supplier: terms.supplier, partnerId };
}

export const JOURNAL_COLUMNS = {
  source: "text",
  kind: "text",
  at: "timestamptz",
  currency: "text",
  accounts: "text",
  amounts: "text",
  orderId: "text",
  supplier: "text",
  partnerId: "text",
  reference: "text",
  rate: "text",
} as const;

/** Each row's two arrays travel as their text, since PostgreSQL has no arrays of arrays. A commit gives its `revision`. */
export function journalRow(journal: Journal, revision?: string): RowOf<typeof JOURNAL_COLUMNS & { revision: "text" }> {
  const { source, kind, at, currency, lines, orderId, supplier, partnerId, reference, rate } = journal;
  const accounts = `{${lines.map(({ account }) => JSON.stringify(account))}}`;
  const amounts = `{${lines.map(({ amount }) => amount)}}`;
  return { revision, source, kind, at, currency, accounts, amounts, orderId, supplier, partnerId, reference, rate };
}

/** By its index. A checkout's connection prices any other plan so high that PostgreSQL would compile it at every commit. */
const OPEN_FROM = "(SELECT until FROM closed_months ORDER BY month DESC LIMIT 1)";

/** `rows` has `JOURNAL_COLUMNS`. */
export function insertJournalsSql(rows: string): string {
  return `
    INSERT INTO journals (source, kind, at, happened_at, currency, accounts, amounts, order_id, supplier, partner_id,
      reference, rate)
    SELECT source, kind, greatest(at, ${OPEN_FROM}), CASE WHEN at < ${OPEN_FROM} THEN at END, currency,
      accounts::text[], amounts::bigint[], "orderId", supplier, "partnerId", reference, rate
    FROM ${rows}`;
}

export type JournalFields = Omit<PostedJournal, "lines"> & { accounts: LedgerAccount[]; amounts: number[] };

/** Of `journals j`. */
export const JOURNAL_FIELDS = Prisma.sql`j.id::text AS id, j.kind, j.currency, j.accounts, j.amounts::float8[] AS amounts,
  (extract(epoch FROM j.at) * 1000)::float8 AS at,
  (extract(epoch FROM coalesce(j.happened_at, j.at)) * 1000)::float8 AS "happenedAt", j.source,
  j.order_id AS "orderId", j.supplier, j.partner_id AS "partnerId", j.reference, j.rate`;

export function toJournal({ accounts, amounts, ...journal }: JournalFields): PostedJournal {
  return Object.assign(journal, {
    lines: accounts.map((account, index) => ({ account, amount: amounts[index] ?? 0 })),
  });
}

/** Oldest first. */
export async function loadOrderJournals(db: Database, orderIds: string[]): Promise<PostedJournal[]> {
  const query = Prisma.sql`SELECT ${JOURNAL_FIELDS} FROM journals j WHERE j.order_id = ANY(${orderIds}) ORDER BY j.at, j.id`;
  return (await rowsOf<JournalFields>(db, query)).map(toJournal);
}
