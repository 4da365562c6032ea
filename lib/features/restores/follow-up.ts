import { appendSystemEntry } from "../../engine/store/history";
import { MINUTE_MS } from "../../orders/durations";
import type { Restore } from "../../platform/database/generated/client";
import type { Context } from "../context";
import type { Transaction } from "../keyed-forms";
import { findRuns, lagOf, listSources, queueListRun } from "../reconciliation/index";
import { findLost, OPEN_INCIDENT } from "./queries";

type FollowUpContext = Pick<Context, "db" | "engine" | "log">;

const SYSTEM = { type: "system" } as const;

/** A call that was in flight at the restore has ended by then. */
const CALLS_END_MS = 2 * MINUTE_MS;

/** Nothing is called lost that a list cannot show yet, so the lists are read at once and again when they must be whole. */
async function compare({ engine }: FollowUpContext, transaction: Transaction, restore: Restore): Promise<void> {
  const now = engine.now();
  // Only a loss is worth reading every coming stay for, which is how a lost cancellation of an old booking shows.
  const sources = listSources(engine.providers).filter(({ upcoming }) => !upcoming || restore.sign !== "doubt");
  const runIds = new Set(restore.runIds);
  for (const source of sources) {
    const since = source.upcoming ? undefined : restore.keptUntil.getTime();
    runIds.add(await queueListRun(transaction, now, { ...source, actor: SYSTEM }, since));
  }
  const lagMs = Math.max(...sources.map((source) => lagOf(engine.providers, source)));
  const wholeAt = restore.noticedAt.getTime() + CALLS_END_MS + lagMs;
  const data = { runIds: [...runIds], compareAt: now < wholeAt ? new Date(wholeAt) : null };
  await transaction.restore.update({ where: { id: restore.id }, data });
}

async function announce({ engine, log }: FollowUpContext, transaction: Transaction, restore: Restore): Promise<void> {
  const { id, sign, keptUntil } = restore;
  const facts = { restore: id, sign, keptUntil: keptUntil.toISOString() };
  await transaction.restore.update({ where: { id }, data: { announcedAt: new Date(engine.now()) } });
  await appendSystemEntry(transaction, { kind: "restore_noticed", actor: SYSTEM, facts });
  log.error({ restoreId: id, sign }, "a restore is an open incident");
}

/** The providers are the last witness: a doubt becomes an incident if they hold what the database does not. */
async function weigh({ db, engine }: FollowUpContext, doubt: Restore): Promise<void> {
  // Before the findings, so that none can come between the two.
  const runs = await findRuns(db, { where: { id: { in: doubt.runIds } } });
  const { missing } = await findLost(db, doubt, 0);
  const where = { id: doubt.id, sign: "doubt" };
  // A crash is often followed by a failover, whose own incident lists the same records.
  const later = { sign: { not: "doubt" }, noticedAt: { gt: doubt.noticedAt } };
  if (missing > 0 && !(await db.prisma.restore.findFirst({ where: later }))) {
    await db.prisma.restore.updateMany({ where, data: { sign: "providers", compareAt: new Date(engine.now()) } });
  } else if (!doubt.compareAt && !runs.some(({ working }) => working)) {
    await db.prisma.restore.updateMany({ where, data: { dispelled: true } });
  }
}

/** Does whatever is due for the restores on record. Any number of workers can run this at once. */
export async function followUpRestores(context: FollowUpContext): Promise<void> {
  const { db, engine } = context;
  const isUnannounced = ({ sign, announcedAt }: Restore): boolean => sign !== "doubt" && !announcedAt;
  const isDue = ({ compareAt }: Restore): boolean => compareAt !== null && compareAt.getTime() <= engine.now();
  const unfinished = [OPEN_INCIDENT, { sign: "doubt", dispelled: false }, { compareAt: { not: null } }];
  for (const found of await db.prisma.restore.findMany({ where: { OR: unfinished }, orderBy: { id: "asc" } })) {
    if (isUnannounced(found) || isDue(found)) {
      await db.prisma.$transaction(async (transaction) => {
        await transaction.$executeRaw`SELECT FROM restores WHERE id = ${found.id} FOR UPDATE`;
        const restore = await transaction.restore.findUniqueOrThrow({ where: { id: found.id } });
        if (isDue(restore)) await compare(context, transaction, restore);
        if (isUnannounced(restore)) await announce(context, transaction, restore);
      });
    } else if (found.sign === "doubt") await weigh(context, found);
  }
}
