import { groupBy } from "../../../orders/group-by";
import { sameMoney } from "../../../orders/money";
import { providerLabel } from "../../../orders/wording";
import type { Database } from "../../../platform/database/database";
import { Prisma } from "../../../platform/database/generated/client";
import type { Found } from "./findings";
import { foundIn, isOfPayment, judgePayment } from "./judge";
import { paymentsByReference, plainCaptures, recordsOf } from "./records";
import { keyOf, listed, loadRows, rowsForEach, type StoredRow, seenAmount } from "./rows";

const { sql } = Prisma;

async function nameByReference(db: Database, rows: StoredRow[]): Promise<void> {
  const known = await paymentsByReference(
    db,
    rows.flatMap(({ reference }) => reference ?? []),
  );
  for (const row of rows) {
    const payment = known.get(row.reference ?? "");
    row.paymentId ??= payment?.paymentId ?? null;
    row.orderId = payment?.orderId ?? null;
  }
}

async function tieOther({ prisma }: Database, row: StoredRow): Promise<Found[]> {
  const { provider, kind, itemId, category } = row;
  const named = itemId && { provider, OR: [{ id: itemId }, { bankReference: itemId }] };
  const isReturn = kind === "payout_returned";
  if (kind === "fee") row.tie = "fee";
  else if (kind === "carried" || (isReturn && named && (await prisma.payout.findFirst({ where: named }))))
    row.tie = "payout";
  else {
    row.tie = "finding";
    const what = isReturn
      ? "returns a payout that has not been read"
      : `is of a kind that Onceover does not know: "${category}"`;
    return [foundIn(row, ["unknown_row", seenAmount(row), `This row of ${providerLabel(provider)}'s ${what}.`])];
  }
  return [];
}

/** A failed payout's row can be listed again in the next, and is still one row. */
function withSiblings(own: StoredRow[], siblings: StoredRow[] | undefined): StoredRow[] {
  if (own.length === 1 && !siblings) return own;
  const distinct = new Map([...(siblings ?? []), ...own].map((row) => [row.id, row]));
  return [...distinct.values()].sort((left, right) => left.at - right.at || (left.id < right.id ? -1 : 1));
}

/**
 * Sets each row's tie and order, and gives all that is wrong with them and with their payments' other rows. They are
 * every row of `wholePayout`, if that is given.
 */
export async function tieRows(db: Database, provider: string, rows: StoredRow[], wholePayout = ""): Promise<Found[]> {
  const ofPayments = rows.filter(isOfPayment);
  const unnamed = ofPayments.filter(({ paymentId }) => !paymentId);
  await nameByReference(db, unnamed);
  for (const row of unnamed) row.tie = "unnamed";
  const byPayment = groupBy(ofPayments, ({ paymentId }) => paymentId);
  const ids = [...byPayment.keys()];
  const [elsewhere, captures] = await Promise.all([
    loadRows(db, provider, sql`payout_id <> ${wholePayout}`, rowsForEach(listed(ids), sql`payment_id = wanted.id`)),
    plainCaptures(db, provider, ids),
  ]);
  const given = new Set(wholePayout ? [] : rows.map(keyOf));
  const siblings = groupBy(elsewhere, (row) => (isOfPayment(row) && !given.has(keyOf(row)) ? row.paymentId : null));

  for (const capture of captures) {
    const [row, more] = byPayment.get(capture.paymentId) ?? [];
    if (row?.kind !== "payment" || more || siblings.has(capture.paymentId) || !sameMoney(seenAmount(row), capture))
      continue;
    [row.tie, row.orderId] = ["order", capture.orderId];
    byPayment.delete(capture.paymentId);
  }

  const records = await recordsOf(db, provider, [...byPayment.keys()]);
  await nameByReference(
    db,
    [...byPayment].flatMap(([id, own]) => (records.has(id) ? [] : own)),
  );
  const found = [...byPayment].flatMap(([id, own]) => {
    const record = records.get(id);
    const all = withSiblings(own, siblings.get(id));
    for (const row of [...own, ...all])
      [row.tie, row.orderId] = record ? [record.tie, record.orderId] : ["finding", row.orderId];
    return judgePayment(all, record);
  });
  for (const row of rows) if (!isOfPayment(row)) found.push(...(await tieOther(db, row)));
  return found;
}
