import type { Jobs } from "../../../engine/worker";
import { DAY_MS } from "../../../orders/durations";
import { addJobSql } from "../../../platform/database/jobs";
import type { EngineContext } from "../../context";
import type { Transaction } from "../../keyed-forms";
import { monthOf, monthSpan } from "../ledger/months";
import { reconcilePayouts } from "./list";
import { reviewPayouts } from "./review";

const TASK = "read_payouts";
/** A payout that was paid can still fail for some working days. */
const OVERLAP_MS = 14 * DAY_MS;

export async function queueReading(transaction: Transaction): Promise<void> {
  await transaction.$executeRawUnsafe(`SELECT ${addJobSql(TASK, "'{}'::json", "now()", "$1")}`, TASK);
}

/** From before the last whole list, or the first time from the start of last month, and back to any payout that is unfinished. */
async function startOfReading({ db: { prisma }, engine }: EngineContext, provider: string): Promise<number> {
  const last = await prisma.payoutReading.findFirst({
    where: { provider, since: { not: null } },
    orderBy: { id: "desc" },
  });
  const OR = [
    { status: { in: ["pending", "in_transit"] } },
    { status: "paid", itemised: { in: ["waiting", "incomplete"] } },
  ];
  const unfinished = await prisma.payout.findFirst({
    where: { provider, stated: true, OR },
    orderBy: { madeAt: "asc" },
  });
  const lastMonth = monthSpan(monthOf(monthSpan(monthOf(engine.now())).from - 1)).from;
  return Math.min(last ? last.at.getTime() - OVERLAP_MS : lastMonth, unfinished?.madeAt.getTime() ?? Infinity);
}

export function payoutJobs(context: EngineContext): Jobs {
  return {
    tasks: {
      async [TASK](): Promise<void> {
        for (const { name, payouts } of context.engine.providers.payments.values()) {
          if (payouts?.api)
            await reconcilePayouts(context, name, { since: await startOfReading(context, name), onlyNew: true });
          else if (payouts) await reviewPayouts(context, name, context.engine.now());
        }
      },
    },
    crontab: [`37 5 * * * ${TASK} ?max=3&fill=1d`],
  };
}
