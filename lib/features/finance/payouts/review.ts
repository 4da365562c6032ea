import { DAY_MS } from "../../../orders/durations";
import { formatMoney } from "../../../orders/money";
import type { Database } from "../../../platform/database/database";
import { Prisma } from "../../../platform/database/generated/client";
import { rowsOf } from "../../../platform/database/query";
import type { EngineContext } from "../../context";
import { overdueSpans, PAYOUT_GAP_MS, type Span } from "./coverage";
import { type Found, lockPayouts, syncFindings } from "./findings";
import { tieRows } from "./match";
import { recordsOf } from "./records";
import { loadRows, rowsForEach, type StoredRow, saveRows } from "./rows";
import { IN_BULK, savePayout } from "./save";
import { FOUND_AT_BANK } from "./shared";

/** What follows from all of a provider's payouts together. */

const { sql } = Prisma;

/** A watched payment's record says when it was made, and its capture can come this much later. */
const HOLD_MS = 7 * DAY_MS;

function lacksRow(provider: string, paymentId: Prisma.Sql): Prisma.Sql {
  return sql`NOT EXISTS (SELECT FROM payout_rows p WHERE p.payment_id = ${paymentId} AND p.provider = ${provider} AND p.kind = 'payment')`;
}

interface Suspect {
  paymentId: string;
  /** When its order captured something, and the earliest that the payment may have been made for it to count. */
  at: number;
  from: number;
}

function unpaidIn(db: Database, provider: string, { from, until }: Span): Promise<Suspect[]> {
  const [start, end] = [new Date(from), new Date(until)];
  return rowsOf(
    db,
    sql`WITH sales AS (
      SELECT order_id, at FROM journals
      WHERE at BETWEEN ${start} AND ${end} AND kind IN ('sale', 'payment') AND source IS NULL AND ${`provider:${provider}`} = ANY(accounts)
    ), captures AS (
      SELECT payment_id, at FROM sales JOIN orders ON id = order_id WHERE payment_id IS NOT NULL
      UNION ALL SELECT payment_id, at FROM sales JOIN further_payments USING (order_id)
      UNION ALL SELECT id, made_by FROM watched_records WHERE provider = ${provider} AND kind = 'payment'
        AND status = 'captured' AND made_at >= ${start} AND made_by <= ${new Date(until - HOLD_MS)}
    )
    SELECT payment_id AS "paymentId", date_part('epoch', at) * 1000 AS at, ${from}::float8 AS "from"
    FROM captures c WHERE ${lacksRow(provider, sql`c.payment_id`)} ORDER BY c.at DESC`,
  );
}

async function notPaidOut(db: Database, provider: string, suspects: Suspect[]): Promise<Found[]> {
  const records = await recordsOf(
    db,
    provider,
    suspects.map(({ paymentId }) => paymentId),
  );
  return suspects.flatMap(({ paymentId, at, from }) => {
    const record = records.get(paymentId);
    if (!record || record.captured.amount === 0 || record.madeAt < from || record.madeAt > at) return [];
    const { captured, orderId } = record;
    const detail = `${formatMoney(captured)} was captured, and no payout holds it, though one should by now.`;
    const amount = { ...captured, amount: -captured.amount };
    return {
      id: `${provider}:not_paid_out:${paymentId}`,
      kind: "not_paid_out",
      payoutId: null,
      rowId: null,
      orderId,
      paymentId,
      at,
      amount,
      detail,
    };
  });
}

async function suspectsOf({ db, engine }: EngineContext, provider: string, since: number): Promise<Suspect[]> {
  const lagMs = engine.providers.payments.get(provider)?.payouts?.report.lagMs ?? Infinity;
  const payouts = await db.prisma.payout.findMany({
    where: { provider, status: { not: "canceled" } },
    orderBy: { madeAt: "asc" },
    omit: { kinds: true },
  });
  const readings = await db.prisma.payoutReading.findMany({ where: { provider } });
  const listed = readings.flatMap(({ since, at }) => (since ? { from: since.getTime(), until: at.getTime() } : []));
  const suspects: Suspect[][] = [];
  for (const span of overdueSpans(payouts, listed, lagMs)) {
    const from = Math.max(span.from, since - lagMs - PAYOUT_GAP_MS);
    if (from < span.until) suspects.push(await unpaidIn(db, provider, { ...span, from }));
  }
  const known = await rowsOf<Suspect>(
    db,
    sql`SELECT payment_id AS "paymentId", date_part('epoch', at) * 1000 AS at, 0 AS "from" FROM payout_findings f
    WHERE provider = ${provider} AND kind = 'not_paid_out' AND status <> 'closed' AND ${lacksRow(provider, sql`f.payment_id`)}`,
  );
  return [...suspects.flat(), ...known];
}

/** A report tells of a failed payout only by the row that returns it. */
async function failReturned(context: EngineContext, provider: string, returns: StoredRow[]): Promise<void> {
  const { db } = context;
  for (const { itemId, at, gross } of returns) {
    const OR = [{ id: itemId ?? "" }, { bankReference: itemId ?? "" }];
    const payout = await db.prisma.payout.findFirst({
      where: { provider, OR, amount: gross, status: { notIn: ["failed", "canceled"] } },
    });
    if (!payout) continue;
    const { amount, currency, madeAt, sequence, ...rest } = payout;
    const figures = { amount: { amount: Number(amount), currency }, madeAt: madeAt.getTime() };
    await savePayout(context, provider, {
      ...rest,
      ...figures,
      status: "failed",
      undoneAt: at,
      rows: [],
      extent: "unread",
    });
  }
}

/** Judges again every row with a finding, and looks for captures that the payouts from `since` should have held. */
export async function reviewPayouts(context: EngineContext, provider: string, since: number): Promise<void> {
  const { db } = context;
  await failReturned(context, provider, await loadRows(db, provider, sql`kind = 'payout_returned'`));
  await db.prisma.$transaction(async (transaction) => {
    await lockPayouts(transaction, provider);
    const before = await loadRows(
      db,
      provider,
      sql`true`,
      rowsForEach(
        sql`SELECT DISTINCT payout_id, row_id FROM payout_findings WHERE provider = ${provider} AND status <> 'closed'`,
        sql`payout_id = wanted.payout_id AND id = wanted.row_id`,
      ),
    );
    const rows = before.map((row) => ({ ...row }));
    const ofRows = await tieRows(db, provider, rows);
    const missing = await notPaidOut(db, provider, await suspectsOf(context, provider, since));
    await saveRows(transaction, before, rows);
    const unjudged = ["remainder", "not_itemised", ...FOUND_AT_BANK];
    await syncFindings(transaction, provider, [...ofRows, ...missing], ({ kind }) => !unjudged.includes(kind));
  }, IN_BULK);
}
