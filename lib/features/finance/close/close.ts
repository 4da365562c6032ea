import { appendSystemEntry } from "../../../engine/store/history";
import { type Actor, may, type Role, type Staff } from "../../../orders/roles";
import type { CloseRequest } from "../../../platform/database/generated/client";
import { loadThresholds } from "../../approvals/index";
import type { EngineContext } from "../../context";
import { refuse, type Transaction } from "../../keyed-forms";
import { daysOf } from "../ledger/months";
import { holdPostings, lockMonth } from "../ledger/post";
import { sumBalances } from "../ledger/totals";
import { readCalendar } from "./calendar";
import { digestOf, isClosable, type Standing, standingOf } from "./standing";

export interface Attempt {
  /** `needs_people` is all that the command line gets where approvals are on. */
  result: "closed" | "asked" | "needs_people" | "not_closable";
  /** As it stood before. */
  standing: Standing;
}

const CHANGED = "Nothing was done, because the month's balances have changed. Look at them again.";

export async function needsSecondPerson(prisma: Transaction): Promise<boolean> {
  return (await loadThresholds({ prisma })).length > 0;
}

/** A request lapses if the balances change, or if whoever made it no longer keeps the books. */
export async function waitingRequest(prisma: Transaction, { month, balances }: Standing): Promise<CloseRequest | null> {
  const request = await prisma.closeRequest.findUnique({ where: { month, digest: digestOf(balances) } });
  const asker = request && (await prisma.user.findUnique({ where: { id: request.askedBy, disabledAt: null } }));
  return asker && may(asker.role as Role, "keep_books") ? request : null;
}

async function ask(transaction: Transaction, actor: Staff, { month, balances }: Standing, now: number): Promise<void> {
  const request = { month, digest: digestOf(balances), askedBy: actor.id, askedAt: new Date(now) };
  await transaction.closeRequest.upsert({ where: { month }, create: request, update: request });
  await appendSystemEntry(transaction, { kind: "close_requested", actor, facts: { month, balances: request.digest } });
}

async function lock(transaction: Transaction, actor: Actor, standing: Standing, askedBy?: string): Promise<void> {
  const { month, balances, checks } = standing;
  const unchecked = checks.flatMap((check) => check.unchecked);
  const digest = digestOf(balances);
  await transaction.closeRequest.deleteMany({ where: { month: { lte: month } } });
  const facts = { month, balances: digest, unchecked: unchecked.length, ...(askedBy && { requestedBy: askedBy }) };
  await appendSystemEntry(transaction, { kind: "month_closed", actor, facts });
  const record = { balances: balances.map((one) => ({ ...one })), unchecked, askedBy };
  await lockMonth(transaction, month, actor.type === "system" ? "system" : actor.id, record);
  // Orders and watched records went on posting until the lock.
  if (digestOf(await sumBalances(transaction, daysOf(month).to)) !== digest) refuse(CHANGED);
}

/** Closes the month, or asks a second person to. `seen` is the digest of the balances that a person was shown. */
export async function attemptClose(
  context: EngineContext,
  transaction: Transaction,
  { month, actor, seen }: { month: string; actor: Actor; seen?: string },
): Promise<Attempt> {
  const now = context.engine.now();
  await holdPostings(transaction);
  const standing = await standingOf(context, await readCalendar(context.db, now), month);
  if (!isClosable(standing.verdict)) return { result: "not_closable", standing };
  if (seen !== undefined && seen !== digestOf(standing.balances)) refuse(CHANGED);
  let request: CloseRequest | null = null;
  if (await needsSecondPerson(transaction)) {
    if (actor.type !== "staff") return { result: "needs_people", standing };
    request = await waitingRequest(transaction, standing);
    if (request?.askedBy === actor.id) refuse("You asked for this, so someone else must approve it.");
    if (!request) {
      await ask(transaction, actor, standing, now);
      return { result: "asked", standing };
    }
  }
  await lock(transaction, actor, standing, request?.askedBy);
  return { result: "closed", standing };
}
