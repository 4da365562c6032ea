import type { Posting } from "../../orders/accounts";
import type { RowOf } from "../../platform/database/columns";

/** How a journal is written, by an order's commit and by finance alike. */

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

/** Each row's two arrays travel as their text, since PostgreSQL has no arrays of arrays. */
export function journalRow(journal: Journal): RowOf<typeof JOURNAL_COLUMNS> {
  const { source, kind, at, currency, lines, orderId, supplier, partnerId, reference, rate } = journal;
  const accounts = `{${lines.map(({ account }) => JSON.stringify(account))}}`;
  const amounts = `{${lines.map(({ amount }) => amount)}}`;
  return { source, kind, at, currency, accounts, amounts, orderId, supplier, partnerId, reference, rate };
}

const OPEN_FROM = "(SELECT max(until) FROM closed_months)";

/** `rows` has `JOURNAL_COLUMNS`. */
export function insertJournalsSql(rows: string): string {
  return `
    INSERT INTO journals (source, kind, at, happened_at, currency, accounts, amounts, order_id, supplier, partner_id,
      reference, rate)
    SELECT source, kind, greatest(at, ${OPEN_FROM}), CASE WHEN at < ${OPEN_FROM} THEN at END, currency,
      accounts::text[], amounts::bigint[], "orderId", supplier, "partnerId", reference, rate
    FROM ${rows}`;
}
