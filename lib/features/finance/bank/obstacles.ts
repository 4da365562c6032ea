import { DAY_MS } from "../../../orders/durations";
import type { Database } from "../../../platform/database/database";
import { monthSpan } from "../ledger/months";
import type { Obstacle } from "../obstacle";
import { dayAt } from "./expected";
import { findGaps } from "./gaps";
import { firstLineId } from "./import";
import { awaitedPayouts } from "./payouts";
import { BANK_PATH } from "./shared";

/** Closing a month closes those before it, so theirs count too. */
export async function obstacles({ prisma }: Database, month: string): Promise<Obstacle[]> {
  const { until } = monthSpan(month);
  const [open, awaited, gaps] = await Promise.all([
    prisma.bankLine.count({ where: { state: "open", id: { lt: firstLineId(until) } } }),
    awaitedPayouts(prisma, dayAt(until)),
    findGaps(prisma),
  ]);
  const lines = open === 1 ? "A bank line is" : `${open} bank lines are`;
  const payouts = awaited.length === 1 ? "a payout" : `${awaited.length} payouts`;
  return [
    { text: `${lines} not matched.`, count: open, href: `${BANK_PATH}?show=open` },
    {
      text: `The bank does not yet agree with ${payouts}.`,
      count: awaited.length,
      href: `${BANK_PATH}?month=${month}`,
    },
    ...gaps
      .filter(({ from }) => Date.parse(from) + DAY_MS < until)
      .map(({ text }) => ({ text, count: 1, href: BANK_PATH })),
  ].filter(({ count }) => count > 0);
}
