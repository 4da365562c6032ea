import { JOURNAL_FIELDS, type JournalFields, toJournal } from "../../../engine/store/journals";
import type { PostedJournal } from "../../../orders/accounts";
import type { Database } from "../../../platform/database/database";
import { Prisma } from "../../../platform/database/generated/client";
import { type Cursor, PAGE_SIZE } from "../../../platform/database/paging";
import { all, readAhead, rowsOf } from "../../../platform/database/query";
import { IS_UNFOLDED } from "./fold";
import { WATCHED_SOURCE } from "./watched-records";

const { sql, raw } = Prisma;

const BATCH_SIZE = 1000;

export interface JournalFilter {
  account?: string;
  currency?: string;
  kind?: string;
  supplier?: string;
  partner?: string;
  from?: number;
  until?: number;
}

/** A watched record can be linked to an order after it is posted, so its journal does not name one. */
const LINKED_ORDER = sql`CASE WHEN starts_with(j.source, ${WATCHED_SOURCE}) THEN (
  SELECT w.order_id FROM watched_records r
  JOIN watched_records main ON (main.id, main.provider) = (coalesce(r.payment_id, r.id), r.provider)
  JOIN watched_orders w ON w.key = main.key
  WHERE r.id = j.reference AND r.provider = split_part(j.source, ':', 2) LIMIT 1) END`;

/** Newest first, or oldest first from `before`. A `before` of "0" starts with the oldest. */
export async function findJournals(db: Database, filter: JournalFilter & Cursor): Promise<PostedJournal[]> {
  const { account, currency, kind, supplier, partner, from, until, before, after, size = PAGE_SIZE + 1 } = filter;
  const [direction, beyond] = before ? [raw("ASC"), raw(">")] : [raw("DESC"), raw("<")];
  const cursor = before === "0" ? undefined : (before ?? after);
  const cursorAt = sql`(SELECT at FROM journals WHERE id = ${cursor}::bigint)`;
  const matches = all([
    account && sql`${account} = ANY(accounts)`,
    currency && sql`currency = ${currency}`,
    kind && sql`kind = ${kind}`,
    supplier && sql`supplier = ${supplier}`,
    partner && sql`partner_id = ${partner}`,
    from !== undefined && sql`at >= ${new Date(from)}`,
    until !== undefined && sql`at < ${new Date(until)}`,
    cursor && sql`(at, id) ${beyond} (${cursorAt}, ${cursor}::bigint)`,
  ]);
  const isWanted = all([
    from !== undefined && sql`day >= ${new Date(from)}::timestamptz::date`,
    until !== undefined && sql`day <= ${new Date(until)}::timestamptz::date`,
    cursor && sql`day ${beyond}= ${cursorAt}::date`,
  ]);
  // The totals say on which days an account moved, so a rare one needs no index that every checkout would pay for.
  const rows = await rowsOf<JournalFields & { linked: string | null }>(
    db,
    sql`
    SELECT ${JOURNAL_FIELDS}, ${LINKED_ORDER} AS linked FROM (
      SELECT found.* FROM (
        SELECT DISTINCT day FROM (
          SELECT day FROM daily_totals
          WHERE ${all([account && sql`account = ${account}`, currency && sql`currency = ${currency}`])}
          UNION ALL SELECT at::date FROM journals WHERE ${raw(IS_UNFOLDED)}
        ) AS moved WHERE ${isWanted} ORDER BY day ${direction}
      ) AS days, LATERAL (
        SELECT * FROM journals WHERE at >= day::timestamptz AND at < (day + 1)::timestamptz AND ${matches}
        ORDER BY at ${direction}, id ${direction} LIMIT ${size}
      ) AS found LIMIT ${size}
    ) AS j ORDER BY j.at ${direction}, j.id ${direction}`,
  );
  return rows.map(({ linked, ...row }) => toJournal({ ...row, orderId: row.orderId ?? linked }));
}

/** Oldest first. */
export function everyJournal(db: Database, filter: JournalFilter): AsyncGenerator<PostedJournal[]> {
  return readAhead((last) => findJournals(db, { ...filter, before: last?.id ?? "0", size: BATCH_SIZE }));
}
