import { ON_ACCOUNT_SQL, OWED_SQL, PAYMENT_KINDS } from "../../../engine/store/accounts";
import type { JournalKind } from "../../../orders/accounts";
import type { Money } from "../../../orders/money";
import type { Terms } from "../../../orders/order";
import type { PartnerStatement } from "../../../platform/database/generated/client";
import { type Cursor, PAGE_SIZE } from "../../../platform/database/paging";
import type { Transaction } from "../../keyed-forms";
import { maskOf } from "../../masking/index";

/** The journals on a partner's account. They never change, so a statement needs only to say where it stopped. */

export interface AccountKey {
  partnerId: string;
  currency: string;
}

/** A statement and those before it hold every journal up to `toJournal` that is dated up to `lastDay`. */
type Reach = Pick<PartnerStatement, "toJournal" | "lastDay">;

export interface Selection extends AccountKey {
  /** Leaves out what this statement and those before it hold. */
  since?: (Reach & Pick<PartnerStatement, "nextJournal">) | null;
  within?: Reach;
  only?: "payments" | "orders";
}

export const ANY_JOURNAL = BigInt(Number.MAX_SAFE_INTEGER);

// Its parameters are `valuesOf`. The session is in UTC.
const SELECTED = `journals WHERE partner_id = $1 AND ${ON_ACCOUNT_SQL} AND currency = $2
  AND id BETWEEN $3::bigint AND $4::bigint AND (id > $5::bigint OR at::date > $6::text::date)
  AND ($9::boolean IS NULL OR (kind = ANY ($8::text[])) = $9)`;
const IS_IN_PERIOD = "at::date <= $7::text::date";

function valuesOf({ partnerId, currency, since, within, only }: Selection): unknown[] {
  const range = [since?.nextJournal ?? 0n, within?.toJournal ?? ANY_JOURNAL];
  const held = [since?.toJournal ?? 0n, since?.lastDay ?? "infinity"];
  const kinds = [PAYMENT_KINDS, only ? only === "payments" : null];
  return [partnerId, currency, ...range, ...held, within?.lastDay ?? "infinity", ...kinds];
}

export interface Sums extends Record<"charged" | "refunded" | "paid" | "lines", number> {
  firstDay: string | null;
  /** The first journal in its range that is dated after its period. */
  firstLeft: bigint | null;
}

export async function sumEntries(client: Transaction, selection: Selection): Promise<Sums> {
  const sum = (filter: string): string => `coalesce(sum(owed) FILTER (WHERE counts AND ${filter}), 0)::float8`;
  const [sums] = await client.$queryRawUnsafe<[Sums]>(
    `SELECT ${sum("kind <> $10 AND kind <> ALL ($8)")} AS charged, 0 - ${sum("kind = $10")} AS refunded,
       0 - ${sum("kind = ANY ($8)")} AS paid, count(*) FILTER (WHERE counts)::int AS lines,
       min(at) FILTER (WHERE counts)::date::text AS "firstDay", min(id) FILTER (WHERE NOT counts) AS "firstLeft"
     FROM (SELECT id, at, kind, ${OWED_SQL} AS owed, ${IS_IN_PERIOD} AS counts FROM ${SELECTED}) AS selected`,
    ...valuesOf(selection),
    "refund" satisfies JournalKind,
  );
  return sums;
}

export interface AccountEntry {
  /** The journal's number. */
  id: string;
  /** When it happened, which for late news is before the statement's period. */
  day: string;
  label: string;
  /** Positive if it adds to the debt. */
  amount: Money;
  orderId: string | null;
  /** The order's, or the id of the bank line or the recorded payment. */
  reference: string | null;
  clientReference?: string;
}

type Found = Pick<AccountEntry, "id" | "day" | "orderId" | "reference"> & {
  kind: JournalKind;
  owed: number;
  terms: Terms | null;
};

function labelOf({ kind, owed }: Found): string {
  if (PAYMENT_KINDS.includes(kind)) return owed < 0 ? "Payment received" : "Payment reversed";
  if (kind === "refund") return owed < 0 ? "Refund" : "Refund reversed";
  return owed > 0 ? "Charge" : "Charge reversed";
}

/** Nearest to the cursor first. A list runs from the newest, and a statement from the oldest. */
export async function findEntries(
  client: Transaction,
  selection: Selection,
  { before, after, size = PAGE_SIZE + 1 }: Cursor,
  from: "newest" | "oldest" = "newest",
): Promise<AccountEntry[]> {
  const rises = (from === "oldest") === !before;
  const order = rises ? "ASC" : "DESC";
  const rows = await client.$queryRawUnsafe<Found[]>(
    `SELECT j.id::text AS id, day, kind, owed, order_id AS "orderId", coalesce(o.reference, j.reference) AS reference,
       CASE WHEN o.client_reference IS NOT NULL THEN o.terms END AS terms
     FROM (
       SELECT id, coalesce(happened_at, at)::date::text AS day, kind, ${OWED_SQL}::float8 AS owed, order_id, reference
       FROM ${SELECTED} AND ${IS_IN_PERIOD} AND id ${rises ? ">" : "<"} $10::bigint ORDER BY id ${order} LIMIT $11::int
     ) AS j LEFT JOIN orders o ON o.id = j.order_id ORDER BY j.id ${order}`,
    ...valuesOf(selection),
    BigInt(before ?? after ?? (rises ? 0 : ANY_JOURNAL)),
    size,
  );
  return rows.map((row) => {
    const { id, day, owed, orderId, reference, terms } = row;
    // Masked for every role, so that a statement reads the same whoever prints it.
    const named = terms && maskOf([terms]).value({ clientReference: terms.clientReference });
    const amount = { amount: owed, currency: selection.currency };
    return { id, day, label: labelOf(row), amount, orderId, reference, ...named };
  });
}
