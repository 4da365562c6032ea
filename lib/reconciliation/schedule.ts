import { z } from "zod";
import type { Jobs } from "../engine/worker";
import type { Prisma } from "../store/generated/client";
import { addJobSql } from "../store/jobs";
import { deliverFindings } from "./deliver";
import { compareWithList, listSources, RECENT_DAYS } from "./lists";
import { type Context, createRun, type NewRun, WORKING } from "./runs";

const COMPARE_TASK = "compare_with_list";

/** Queues a run against a provider's list and gives its id, or the id of the one that is already waiting. */
export async function queueListRun(transaction: Prisma.TransactionClient, at: number, run: NewRun): Promise<string> {
  const { provider, source } = run;
  await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`queue ${source} ${provider}`}))`;
  const waiting = await transaction.reconciliationRun.findFirst({ where: { provider, source, status: "queued" } });
  const { id } = waiting ?? (await createRun(transaction, at, run));
  await transaction.$executeRawUnsafe(
    `SELECT ${addJobSql(COMPARE_TASK, "$1::json", "now()", "$2")}`,
    JSON.stringify({ id }),
    id,
  );
  return id;
}

/** graphile-worker runs each crontab line once, however many processes there are. */
export function reconciliationJobs(context: Context): Jobs {
  const { db, engine } = context;
  return {
    tasks: {
      async [COMPARE_TASK](payload): Promise<void> {
        const { id } = z.object({ id: z.string() }).parse(payload);
        const run = await db.prisma.reconciliationRun.findFirst({ where: { id, status: { in: [...WORKING] } } });
        if (run) await compareWithList(context, run, RECENT_DAYS);
      },
      async compare_with_lists(): Promise<void> {
        for (const source of listSources(engine.providers)) {
          await db.prisma.$transaction((transaction) =>
            queueListRun(transaction, engine.now(), { ...source, actor: { type: "system" } }),
          );
        }
      },
      deliver_findings: () => deliverFindings(context),
    },
    crontab: ["17 */6 * * * compare_with_lists ?max=3", "* * * * * deliver_findings ?max=1"],
  };
}
