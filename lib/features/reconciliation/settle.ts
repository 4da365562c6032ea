import { appendSystemEntry } from "../../engine/store/history";
import { may, type Staff } from "../../orders/roles";
import { isOverThreshold } from "../../orders/stakes";
import { Prisma } from "../../platform/database/generated/client";
import { loadThresholds } from "../approvals/index";
import { refuse, type Transaction } from "../keyed-forms";
import { amountInQuestion } from "./explain";
import { IS_QUERY, STATE } from "./finding-states";
import { unlinkRow } from "./links";
import { countOpen } from "./queries";
import type { DecidedState, Detail, Kind } from "./shared";

/** What people do about findings. Each runs in its key's transaction, and the orders are told afterwards. */

const { sql } = Prisma;

export interface Decision {
  /** One finding, or every one of a kind in a run. */
  about: { findingId: string } | { runId: string; kind: Kind };
  state: DecidedState;
  reason: string;
  /** How many findings the person was told it is for. With any other number, nothing is done. */
  count?: number;
}

/** Whoever may not act on orders decides only a statement's invoice queries. */
function chosenBy(about: Decision["about"], { role }: Staff): Prisma.Sql {
  const named =
    "findingId" in about
      ? sql`f.id = ${about.findingId}`
      : sql`f.id IN (SELECT finding_id FROM reconciliation_items WHERE run_id = ${about.runId} AND outcome = ${about.kind})`;
  return may(role, "act") ? named : sql`${named} AND ${IS_QUERY} AND f.detail ->> 'source' = 'statement'`;
}

/** The runs that a person may stop or sign off. */
function runsFor({ role }: Staff): Prisma.ReconciliationRunWhereInput {
  return may(role, "act") ? {} : { source: "statement" };
}

function requireCount(count: number, expected: number | undefined): void {
  if (count !== (expected ?? count))
    refuse(`Nothing was changed, because it would now be for ${count} and not ${expected}. Close this and look again.`);
}

/** A decision here would close the order's case with no second person. Querying a supplier's bill gives up nothing. */
async function needingApproval(
  transaction: Transaction,
  chosen: Prisma.Sql,
  state: Decision["state"],
): Promise<string[]> {
  const thresholds = await loadThresholds({ prisma: transaction });
  if (thresholds.length === 0) return [];
  const open = await transaction.$queryRaw<{ id: string; detail: Detail; amount: bigint; currency: string }[]>`
    SELECT f.id, f.detail, c.amount, c.currency FROM findings f
    JOIN cases c ON c.order_id = f.order_id AND c.cause = f.cause AND c.closed_at IS NULL
    WHERE ${chosen} AND f.state = 'open'`;
  return open.flatMap(({ id, detail, amount, currency }) => {
    if (state === "disputed" && detail.source !== "payments") return [];
    const stakes = [{ amount: Number(amount), currency }, amountInQuestion(detail)];
    return stakes.some((stake) => stake && isOverThreshold(stake, thresholds)) ? id : [];
  });
}

/** The open findings that a decision is about: those that it settles, and those that must be left to their orders' pages. */
export interface Scope {
  count: number;
  /** Accepting a second booking would leave it booked. */
  toCancel: number;
  overThreshold: number;
}

async function sortOut(
  transaction: Transaction,
  { about, state }: Pick<Decision, "about" | "state">,
  staff: Staff,
): Promise<Record<keyof Scope, Prisma.Sql>> {
  const open = sql`${chosenBy(about, staff)} AND ${STATE} = 'open' AND f.reopening IS NULL`;
  const booked = sql`(${state} = 'accepted' AND coalesce(cause, '') IN ('duplicate_booking', 'booked_after_void'))`;
  const reserved = sql`f.id = ANY(${await needingApproval(transaction, chosenBy(about, staff), state)}::text[])`;
  return {
    count: sql`${open} AND NOT ${booked} AND NOT ${reserved}`,
    toCancel: sql`${open} AND ${booked}`,
    overThreshold: sql`${open} AND NOT ${booked} AND ${reserved}`,
  };
}

export async function scopeOf(
  transaction: Transaction,
  decision: Pick<Decision, "about" | "state">,
  staff: Staff,
): Promise<Scope> {
  const { count, toCancel, overThreshold } = await sortOut(transaction, decision, staff);
  const counted = (where: Prisma.Sql): Prisma.Sql => sql`(SELECT count(*)::int FROM findings f WHERE ${where})`;
  const [scope] = await transaction.$queryRaw<[Scope]>`
    SELECT ${counted(count)} AS count, ${counted(toCancel)} AS "toCancel", ${counted(overThreshold)} AS "overThreshold"`;
  return scope;
}

/** Gives the number of findings settled. */
export async function decideFindings(transaction: Transaction, staff: Staff, decision: Decision): Promise<number> {
  const { about, state, reason } = decision;
  const count = await transaction.$executeRaw`
    UPDATE findings f SET state = ${state}, reason = ${reason}, settled_by = ${staff.id}, settled_at = now(),
      told = order_id IS NULL
    WHERE ${(await sortOut(transaction, decision, staff)).count}`;
  if (count === 0 && (await scopeOf(transaction, decision, staff)).overThreshold > 0)
    refuse("Nothing was changed: that is over the approval threshold, so it must be settled on the order's page.");
  if (count === 0 && !may(staff.role, "act"))
    refuse("Nothing was changed: it is already settled, or is for operations.");
  if (count === 0) refuse("Nothing was changed: it is already settled, or is a booking to cancel on its order's page.");
  requireCount(count, decision.count);
  await appendSystemEntry(transaction, {
    kind: `findings_${state}`,
    actor: staff,
    facts: { ...about, count },
    text: reason,
  });
  return count;
}

export interface Undoing extends Omit<Decision, "state"> {
  /** The decision to undo. */
  state: Decision["state"] | "linked";
}

/** The findings that stand so decided. */
export interface UndoScope {
  count: number;
  /** No comparison shows them any longer, so they do not open again. */
  gone: number;
  /** Their orders keep what was accepted. */
  adopted: number;
}

export async function undoScopeOf(
  transaction: Transaction,
  { about, state }: Pick<Undoing, "about" | "state">,
  staff: Staff,
): Promise<UndoScope> {
  const [scope] = await transaction.$queryRaw<[UndoScope]>`
    SELECT count(*)::int AS count, count(*) FILTER (WHERE seen_by = '{}')::int AS gone,
      count(*) FILTER (WHERE adopted AND state = 'accepted')::int AS adopted
    FROM findings f WHERE ${chosenBy(about, staff)} AND state = ${state}`;
  return scope;
}

/** A link is undone from its row, or from its order's finding. */
async function undoLink(transaction: Transaction, staff: Staff, { about, reason }: Undoing): Promise<number> {
  const [link] = await transaction.$queryRaw<{ findingId: string; orderId: string }[]>`
    SELECT link.id AS "findingId", link.linked_to AS "orderId"
    FROM findings f JOIN findings link ON link.provider = f.provider AND link.linked_to = coalesce(f.linked_to, f.order_id)
    WHERE ${"findingId" in about ? chosenBy(about, staff) : sql`false`} AND f.state = 'linked'`;
  if (!link) refuse("Nothing was changed, because there is no such link to undo.");
  await unlinkRow(transaction, staff, { ...link, reason });
  return 1;
}

/** Gives the number of decisions undone. */
export async function undoDecisions(transaction: Transaction, staff: Staff, undoing: Undoing): Promise<number> {
  const { about, state, reason } = undoing;
  if (state === "linked" && !may(staff.role, "act")) refuse("Only operations can undo a link.");
  if (state === "linked") return undoLink(transaction, staff, undoing);
  // The finding keeps the reason only until its order has been told.
  const count = await transaction.$executeRaw`
    UPDATE findings f SET state = CASE WHEN seen_by = '{}' THEN 'cleared' ELSE 'open' END, told = order_id IS NULL,
      reopening = CASE WHEN order_id IS NOT NULL THEN state END, reason = CASE WHEN order_id IS NOT NULL THEN ${reason} END,
      settled_by = ${staff.id}, settled_at = now()
    WHERE ${chosenBy(about, staff)} AND state = ${state}`;
  if (count === 0)
    refuse(`Nothing was changed, because nothing here stands as ${state === "disputed" ? "queried" : state}.`);
  requireCount(count, undoing.count);
  await appendSystemEntry(transaction, {
    kind: "findings_undone",
    actor: staff,
    facts: { ...about, was: state, count },
    text: reason,
  });
  return count;
}

/** Says that a person has been through the run. Findings that are still open stay in the queue, and are counted. */
export async function signOff(transaction: Transaction, staff: Staff, runId: string): Promise<void> {
  const signed = await transaction.reconciliationRun.updateMany({
    where: { ...runsFor(staff), id: runId, signedBy: null, note: null, summary: { not: Prisma.DbNull } },
    data: { signedBy: staff.id, signedAt: new Date() },
  });
  if (signed.count === 0) refuse("Only a complete run that is not signed off can be signed off.");
  const open = Object.values(await countOpen(transaction, runId)).reduce((sum, count) => sum + count, 0);
  await appendSystemEntry(transaction, {
    kind: "reconciliation_signed_off",
    actor: staff,
    facts: { run: runId, open },
  });
}

export async function withdrawSignOff(
  transaction: Transaction,
  staff: Staff,
  { runId, reason }: { runId: string; reason: string },
): Promise<void> {
  const withdrawn = await transaction.reconciliationRun.updateMany({
    where: { ...runsFor(staff), id: runId, signedBy: { not: null } },
    data: { signedBy: null, signedAt: null },
  });
  if (withdrawn.count === 0) refuse("Nothing was changed, because the run is not signed off.");
  const entry = { kind: "reconciliation_sign_off_undone", actor: staff, facts: { run: runId }, text: reason };
  await appendSystemEntry(transaction, entry);
}

/** The process that carries the run out hears of this at its next heartbeat. */
export async function stopRun(transaction: Transaction, staff: Staff, runId: string): Promise<void> {
  const where = {
    ...runsFor(staff),
    id: runId,
    status: { in: ["queued", "reading", "matching"] },
    summary: { equals: Prisma.DbNull },
  };
  const stopped = await transaction.reconciliationRun.updateMany({ where, data: { status: "stopped" } });
  if (stopped.count === 0) refuse("The run has already reached its result.");
  await appendSystemEntry(transaction, { kind: "reconciliation_stopped", actor: staff, facts: { run: runId } });
}
