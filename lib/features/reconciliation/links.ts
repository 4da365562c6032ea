import { appendSystemEntry } from "../../engine/store/history";
import type { Staff } from "../../orders/roles";
import { type Finding, Prisma, type ReconciliationItem } from "../../platform/database/generated/client";
import { refuse, type Transaction } from "../keyed-forms";
import { toleranceIn } from "./match/match";
import { findingId, upsertFindings } from "./match/record";
import { tallyItems } from "./match/summary";
import type { Detail, Kind, Summary } from "./shared";

/** A person's word that a row with no order belongs to an order with no row. Later runs remember it. */

const { sql } = Prisma;

export interface Link {
  findingId: string;
  orderId: string;
  reason: string;
}

/** So that no run records its findings meanwhile. */
async function lockFindings(transaction: Transaction, provider: string): Promise<void> {
  await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`findings ${provider}`}))`;
}

function kindsOf({ theirs, ours }: Detail, tolerance: string): Kind[] {
  if (!theirs || !ours) return [];
  const differs = (field: "status" | "checkIn" | "checkOut"): boolean =>
    theirs[field] !== null && theirs[field] !== ours[field];
  if (differs("status")) return ["status_differs"];
  const isOff = Math.abs(theirs.amount - ours.amount) > toleranceIn(tolerance, ours.currency);
  return [
    ...(theirs.currency !== ours.currency || isOff ? (["amount_differs"] as const) : []),
    ...(differs("checkIn") || differs("checkOut") ? (["dates_differ"] as const) : []),
  ];
}

async function summaryOf(transaction: Transaction, id: string): Promise<Summary> {
  return (await transaction.reconciliationRun.findUniqueOrThrow({ where: { id } })).summary as unknown as Summary;
}

type Part = "matched" | "differing" | "elsewhere";

function partOf({ kind }: Finding): Part {
  return kind === "made_elsewhere" ? "elsewhere" : "differing";
}

/** Brings a run's counts into line with its items, after the rows of one have moved between its parts. */
async function recount(transaction: Transaction, item: ReconciliationItem, from: Part, to: Part): Promise<void> {
  const { runId } = item;
  const { rows } = item.detail as unknown as Detail;
  const summary = await summaryOf(transaction, runId);
  summary[from] -= rows.length;
  summary[to] += rows.length;
  const items = sql`(SELECT * FROM reconciliation_items WHERE run_id = ${runId})`;
  const tally = await tallyItems((query) => transaction.$queryRaw(query), items, summary);
  await transaction.reconciliationRun.update({
    where: { id: runId },
    data: { summary: { ...summary, ...tally } as object },
  });
}

function absenceIn(transaction: Transaction, runId: string, orderId: string): Promise<ReconciliationItem | null> {
  const where = { runId, orderId, outcome: { in: ["missing_at_supplier", "near_edge"] } };
  return transaction.reconciliationItem.findFirst({ where });
}

/** The order and the row are compared as any pair is, so a link cannot hide a difference. */
async function linkInRun(transaction: Transaction, row: Finding, orderId: string, runId: string): Promise<void> {
  const items = transaction.reconciliationItem;
  const item = await items.findFirst({ where: { runId, outcome: row.kind, findingId: row.id } });
  const absent = await absenceIn(transaction, runId, orderId);
  if (!item || !absent) return;
  const [seen, order] = [item.detail, absent.detail] as unknown as [Detail, Detail];
  const supplierReference = seen.supplierReference ?? order.supplierReference;
  const detail = { ...seen, reference: order.reference, supplierReference, ours: order.ours };
  const kinds = kindsOf(detail, (await summaryOf(transaction, runId)).tolerance);
  const pair = sql`(SELECT *, ${findingId(row.provider)} AS finding_id FROM (
    SELECT unnest(${kinds}::text[]) AS outcome, ${orderId}::text AS order_id, ${row.rowKey}::text AS row_key,
      ${JSON.stringify(detail)}::jsonb AS detail) pair)`;
  const run = { runId, provider: row.provider, source: seen.source, startedAt: new Date() };
  await transaction.$executeRaw(upsertFindings(run, pair));
  await transaction.$executeRaw`
    INSERT INTO reconciliation_items (run_id, seq, outcome, finding_id, order_id, detail)
    SELECT ${runId}, (SELECT max(seq) FROM reconciliation_items WHERE run_id = ${runId}) + row_number() OVER (),
      outcome, finding_id, order_id, detail FROM ${pair} items`;
  await items.updateMany({ where: { runId, seq: { in: [item.seq, absent.seq] } }, data: { outcome: "linked" } });
  await recount(transaction, item, partOf(row), kinds.length > 0 ? "differing" : "matched");
}

/** The statements that show the row, the latest last. */
function runsOf({ shownIn, runId }: Finding): string[] {
  return shownIn.length > 0 ? shownIn : [runId];
}

export async function linkRow(
  transaction: Transaction,
  staff: Staff,
  { findingId: id, orderId, reason }: Link,
): Promise<void> {
  const row = await transaction.finding.findUnique({ where: { id } });
  if (!row) refuse("There is no such finding.");
  await lockFindings(transaction, row.provider);
  const order = (await absenceIn(transaction, row.runId, orderId))?.detail as unknown as Detail | undefined;
  if (order?.source !== "statement" || (await transaction.finding.count({ where: { linkedTo: orderId } })) > 0) {
    refuse("A row can be linked only to an order that its statement leaves out, and that has no other row.");
  }
  const settled = { state: "linked", reason, settledBy: staff.id, settledAt: new Date() };
  const linked = await transaction.finding.updateMany({
    where: { id, orderId: null, state: "open" },
    data: { ...settled, linkedTo: orderId },
  });
  if (linked.count === 0) refuse("Nothing was changed, because the row is already settled.");
  // A row in a file does not explain why the supplier's own list lacks the booking.
  await transaction.finding.updateMany({
    where: { orderId, kind: "missing_at_supplier", state: "open", seenBy: { equals: ["statement"] } },
    data: { ...settled, told: false },
  });
  for (const runId of runsOf(row)) await linkInRun(transaction, row, orderId, runId);
  await appendSystemEntry(transaction, {
    kind: "row_linked",
    actor: staff,
    facts: { finding: id, order: orderId },
    text: reason,
  });
}

async function unlinkInRun(transaction: Transaction, row: Finding, orderId: string, runId: string): Promise<void> {
  const items = transaction.reconciliationItem;
  const item = await items.findFirst({ where: { runId, outcome: "linked", findingId: row.id } });
  if (!item) return;
  const pair = await transaction.$executeRaw`
    DELETE FROM reconciliation_items WHERE run_id = ${runId} AND outcome <> 'linked'
      AND finding_id IN (SELECT id FROM findings WHERE order_id = ${orderId} AND row_key = ${row.rowKey})`;
  await transaction.$executeRaw`
    UPDATE reconciliation_items SET outcome = CASE WHEN order_id IS NULL THEN ${row.kind}
      WHEN finding_id IS NULL THEN 'near_edge' ELSE 'missing_at_supplier' END
    WHERE run_id = ${runId} AND outcome = 'linked' AND (seq = ${item.seq} OR order_id = ${orderId})`;
  await recount(transaction, item, pair > 0 ? "differing" : "matched", partOf(row));
}

/** Undoes a link. Findings from comparing the row with that order are closed, whatever was decided about them. */
export async function unlinkRow(
  transaction: Transaction,
  staff: Staff,
  { findingId: id, orderId, reason }: Link,
): Promise<void> {
  const { provider } = await transaction.finding.findUniqueOrThrow({ where: { id } });
  await lockFindings(transaction, provider);
  const row = await transaction.finding.findFirst({ where: { id, linkedTo: orderId } });
  if (!row) refuse("Nothing was changed, because the link is already undone.");
  await transaction.finding.update({
    where: { id },
    data: { state: "open", linkedTo: null, reason: null, settledBy: null, settledAt: null },
  });
  const undone = { reopening: "linked", reason, settledBy: staff.id, settledAt: new Date(), told: false };
  await transaction.finding.updateMany({ where: { orderId, state: "linked" }, data: { ...undone, state: "open" } });
  await transaction.finding.updateMany({
    where: { orderId, rowKey: row.rowKey, state: { not: "cleared" } },
    data: { ...undone, state: "cleared", seenBy: [], shownIn: [] },
  });
  for (const runId of runsOf(row)) await unlinkInRun(transaction, row, orderId, runId);
  await appendSystemEntry(transaction, {
    kind: "row_unlinked",
    actor: staff,
    facts: { finding: id, order: orderId },
    text: reason,
  });
}
