import { JOURNAL_FIELDS, type Journal, type JournalFields, toJournal } from "../../../engine/store/journals";
import { difference, type PostedJournal } from "../../../orders/accounts";
import { type PostedRecord, recordPosition } from "../../../orders/watch/postings";
import type { Database } from "../../../platform/database/database";
import { Prisma } from "../../../platform/database/generated/client";
import type { Transaction } from "../../keyed-forms";
import { catchingUp, insertJournals } from "./post";

const { sql } = Prisma;

/** Posts another checkout's payments, refunds, disputes and bookings. A record's journals are numbered in their sources. */

export const RECORDS_AT_ONCE = 2000;
export const WATCHED_SOURCE = "watched:";

export type RecordName = Pick<PostedRecord, "provider" | "kind" | "id">;

function sourceOf({ provider, kind, id }: RecordName, place: number): string {
  return `${WATCHED_SOURCE}${provider}:${kind}:${id}:${place}`;
}

/** Each record's journals, oldest first. Most have one, so this takes two or three rounds. */
export async function loadRecordJournals(client: Transaction, records: RecordName[]): Promise<PostedJournal[][]> {
  const all = records.map((record) => ({ record, journals: [] as PostedJournal[] }));
  for (let place = 0, open = all; open.length > 0; place++) {
    const bySource = new Map(open.map(({ record, journals }) => [sourceOf(record, place), journals]));
    const rows = await client.$queryRaw<JournalFields[]>`
      SELECT ${JOURNAL_FIELDS} FROM journals j WHERE j.source = ANY(${[...bySource.keys()]})`;
    for (const row of rows) bySource.get(row.source ?? "")?.push(toJournal(row));
    open = open.filter(({ journals }) => journals.length > place);
  }
  return all.map(({ journals }) => journals);
}

interface RecordRow extends Omit<PostedRecord, "amount"> {
  amount: number;
  currency: string;
  madeAt: number;
  seenAt: number;
  isOwn: boolean;
}

/** A scan leaves out what bears our reference, but a dispute bears none, and a file can lack it. */
const IS_OWN = sql`CASE WHEN r.kind = 'booking'
  THEN EXISTS (SELECT FROM ONLY orders o WHERE o.supplier_reference = r.id AND o.supplier = r.provider AND o.partner_id <> '' OFFSET 0)
    OR coalesce((r.id, r.provider) IN (SELECT supplier_reference, supplier FROM orders_under_way), false)
  ELSE EXISTS (SELECT FROM ONLY orders o WHERE o.payment_id = coalesce(r.payment_id, r.id) AND o.partner_id <> '' OFFSET 0)
    OR coalesce(coalesce(r.payment_id, r.id) IN (SELECT payment_id FROM orders_under_way), false)
    OR EXISTS (SELECT FROM further_payments f WHERE f.payment_id = coalesce(r.payment_id, r.id) OFFSET 0) END`;

/** `records` selects rows of `watched_records`. Gives the last one's name, and the journals that they lack. */
export async function checkRecords(
  client: Transaction,
  records: Prisma.Sql,
): Promise<{ count: number; last: RecordName | undefined; missing: Journal[] }> {
  const rows = await client.$queryRaw<RecordRow[]>`
    SELECT provider, kind, id, status, amount::float8, currency, ${IS_OWN} AS "isOwn",
      coalesce((details ->> 'openedAt')::float8, extract(epoch FROM made_at) * 1000) AS "madeAt",
      (extract(epoch FROM seen_at) * 1000)::float8 AS "seenAt",
      (SELECT status FROM watched_records p WHERE (p.id, p.provider, p.kind) = (r.payment_id, r.provider, 'payment')) AS "paymentStatus"
    FROM (${records}) AS r ORDER BY id, provider, kind`;
  const posted = await loadRecordJournals(client, rows);
  const missing = rows.flatMap((row, index) => {
    const journals = posted[index] ?? [];
    const position = row.isOwn
      ? []
      : recordPosition({ ...row, amount: { amount: row.amount, currency: row.currency } });
    const at = journals.length === 0 ? row.madeAt : row.seenAt;
    return difference(journals, position).map((posting, place) => {
      return { ...posting, at, source: sourceOf(row, journals.length + place), reference: row.id };
    });
  });
  return { count: rows.length, last: rows.at(-1), missing };
}

/** True if there may be more. */
export function postChangedRecords(db: Database): Promise<boolean> {
  return catchingUp(db, async (transaction) => {
    const taken = await transaction.$queryRaw<{ id: string }[]>`
      DELETE FROM unposted_records WHERE id = ANY(ARRAY(SELECT id FROM unposted_records ORDER BY id LIMIT ${RECORDS_AT_ONCE}))
      RETURNING record_id AS id`;
    const ids = taken.map(({ id }) => id);
    const changed = sql`SELECT * FROM watched_records WHERE id = ANY(${ids}) OR payment_id = ANY(${ids})`;
    await insertJournals(transaction, (await checkRecords(transaction, changed)).missing);
    return taken.length === RECORDS_AT_ONCE;
  });
}
