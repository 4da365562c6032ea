import { formatMoney } from "../../../orders/money";
import { providerLabel } from "../../../orders/wording";
import type { Database } from "../../../platform/database/database";
import { monthSpan } from "../ledger/months";
import { readMonthTotals } from "../ledger/totals";
import type { Obstacle } from "../obstacle";
import { FINDINGS, type FindingKind } from "./shared";

/**
 * What in the payouts stands in the way of closing that month. `reporting` names the providers whose payouts can be read,
 * if not all can.
 */
export async function obstacles(db: Database, month: string, reporting?: string[]): Promise<Obstacle[]> {
  const { prisma } = db;
  const end = new Date(monthSpan(month).until);
  const href = `/finance/payouts?month=${month}`;
  const [open, waiting, readings, totals] = await Promise.all([
    prisma.payoutFinding.groupBy({
      by: ["kind", "currency"],
      where: { status: "open", at: { lt: end } },
      orderBy: [{ kind: "asc" }, { currency: "asc" }],
      _count: true,
      _sum: { amount: true },
    }),
    prisma.payout.count({
      where: { itemised: "waiting", status: { notIn: ["failed", "canceled"] }, madeAt: { lt: end } },
    }),
    prisma.payoutReading.groupBy({
      by: "provider",
      where: { at: { gte: end }, OR: [{ since: { lt: end } }, { fileName: { not: null } }] },
    }),
    readMonthTotals(db, month),
  ]);
  const used = new Set(totals.flatMap(({ account }) => /^provider:(.+)/.exec(account)?.[1] ?? []));
  const unread = [...used].filter(
    (name) => reporting?.includes(name) !== false && !readings.some(({ provider }) => provider === name),
  );
  return [
    ...unread.map((name) => ({
      text: `${providerLabel(name)}'s payouts have not been read since the month ended.`,
      count: 1,
      href,
    })),
    ...(waiting > 0 ? [{ text: "The provider has yet to itemise a payout.", count: waiting, href }] : []),
    ...open.map(({ kind, currency, _count: count, _sum }) => ({
      text: `${count === 1 ? "A finding is" : "Findings are"} open in the payouts: ${FINDINGS[kind as FindingKind].label.toLowerCase()}, for ${formatMoney({ amount: Number(_sum.amount), currency })}.`,
      count,
      href,
    })),
  ];
}
