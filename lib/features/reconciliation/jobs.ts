import { z } from "zod";
import type { Jobs } from "../../engine/worker";
import { DAY_MS, HOUR_MS } from "../../orders/durations";
import type { Prisma } from "../../platform/database/generated/client";
import { addJobSql } from "../../platform/database/jobs";
import { dateAt, hasLiveBooking } from "./booking-list";
import { deliverFindings } from "./deliver";
import { compareWithList, type ListSource, listSources, MOST_DAYS, RECENT_DAYS } from "./lists";
import { createRun, type NewRun, type RunContext, WORKING } from "./runs";

const COMPARE_TASK = "compare_with_list";
/** An upcoming run that did not complete is tried again after this long. */
const RETRY_AFTER_MS = 4 * HOUR_MS;

/**
 * Queues a run against a provider's list and gives its id, or the id of the one that is already waiting. It covers the
 * last days, or reaches back to `since` if that is earlier.
 */
export async function queueListRun(
  transaction: Prisma.TransactionClient,
  at: number,
  run: NewRun,
  since: number = at,
): Promise<string> {
  const { provider, source, upcoming = false } = run;
  // The first day can start in any time zone.
  const from = Math.max(since - DAY_MS, at - MOST_DAYS * DAY_MS);
  const periodFrom = from < at - RECENT_DAYS * DAY_MS ? dateAt(from) : undefined;
  await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`queue ${source} ${provider}`}))`;
  const waiting = await transaction.reconciliationRun.findFirst({
    where: { provider, source, upcoming, periodFrom, status: "queued" },
  });
  const { id } = waiting ?? (await createRun(transaction, at, { ...run, periodFrom }));
  await transaction.$executeRawUnsafe(
    `SELECT ${addJobSql(COMPARE_TASK, "$1::json", "now()", "$2")}`,
    JSON.stringify({ id }),
    id,
  );
  return id;
}

/** One is due each day, in UTC, until one completes. Being asked every hour, this makes up a day that was missed. */
async function isUpcomingDue(context: RunContext, source: ListSource): Promise<boolean> {
  const now = context.engine.now();
  const doneToday = { status: "complete", startedAt: { gte: new Date(dateAt(now)) } };
  const triedLately = { startedAt: { gt: new Date(now - RETRY_AFTER_MS) } };
  const where = { ...source, OR: [doneToday, triedLately] };
  if (await context.db.prisma.reconciliationRun.findFirst({ where, select: { id: true } })) return false;
  // A booking made in the last day needs no comparison yet.
  return hasLiveBooking(context, source.provider, now - DAY_MS);
}

/** graphile-worker runs each crontab line once, however many processes there are. */
export function reconciliationJobs(context: RunContext): Jobs {
  const { db, engine } = context;
  const queue = (source: ListSource): Promise<string> =>
    db.prisma.$transaction((transaction) =>
      queueListRun(transaction, engine.now(), { ...source, actor: { type: "system" } }),
    );
  return {
    tasks: {
      async [COMPARE_TASK](payload): Promise<void> {
        const { id } = z.object({ id: z.string() }).parse(payload);
        const run = await db.prisma.reconciliationRun.findFirst({ where: { id, status: { in: [...WORKING] } } });
        if (!run) return;
        const days = run.periodFrom ? Math.floor((engine.now() - Date.parse(run.periodFrom)) / DAY_MS) : RECENT_DAYS;
        await compareWithList(context, run, days);
      },
      async compare_with_lists(): Promise<void> {
        for (const source of listSources(engine.providers)) if (!source.upcoming) await queue(source);
      },
      async compare_upcoming(): Promise<void> {
        for (const source of listSources(engine.providers)) {
          if (source.upcoming && (await isUpcomingDue(context, source))) await queue(source);
        }
      },
      deliver_findings: () => deliverFindings(context),
    },
    crontab: [
      "17 */6 * * * compare_with_lists ?max=3",
      "47 * * * * compare_upcoming ?max=3&fill=1h",
      "* * * * * deliver_findings ?max=1",
    ],
  };
}
