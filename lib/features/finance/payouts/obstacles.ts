import { DAY_MS } from "../../../orders/durations";
import { formatMoney } from "../../../orders/money";
import { providerLabel } from "../../../orders/wording";
import type { Database } from "../../../platform/database/database";
import { daysOf, monthSpan } from "../ledger/months";
import { readDayTotals } from "../ledger/totals";
import type { Obstacle } from "../obstacle";
import { joined, PAYOUT_GAP_MS } from "./coverage";
import { FINDINGS, type FindingKind } from "./shared";

/** Lists must reach from that day to the month's end. A file does not say what it covers, so it must hold a payout of that time. */
async function isRead({ prisma }: Database, provider: string, firstDay: number, end: number): Promise<boolean> {
  const readings = await prisma.payoutReading.findMany({ where: { provider, at: { gte: new Date(firstDay) } } });
  const listed = readings.flatMap(({ since, at }) => (since ? { from: since.getTime(), until: at.getTime() } : []));
  if (joined(listed).some(({ from, until }) => from < firstDay + DAY_MS && until >= end)) return true;
  if (!readings.some(({ fileName, at }) => fileName !== null && at.getTime() >= end)) return false;
  const where = { provider, madeAt: { gte: new Date(firstDay) } };
  const first = await prisma.payout.findFirst({ where, orderBy: { madeAt: "asc" }, omit: { kinds: true } });
  if (!first) return false;
  if (first.madeAt.getTime() < end + PAYOUT_GAP_MS) return true;
  return (await prisma.payoutRow.count({ where: { provider, payoutId: first.id, at: { lt: new Date(end) } } })) > 0;
}

async function unreadProviders(db: Database, month: string, reporting?: string[]): Promise<string[]> {
  const { from, to } = daysOf(month);
  const newestFirst = (await readDayTotals(db, from, to)).toReversed();
  const unread: string[] = [];
  for (const [account, firstDay] of new Map(newestFirst.map(({ account, day }) => [account, day]))) {
    const name = /^provider:(.+)/.exec(account)?.[1];
    if (!name || reporting?.includes(name) === false) continue;
    if (!(await isRead(db, name, Date.parse(firstDay), monthSpan(month).until))) unread.push(name);
  }
  return unread.sort();
}

/**
 * What in the payouts stands in the way of closing that month. `reporting` names the providers whose payouts can be read,
 * if not all can.
 */
export async function obstacles(db: Database, month: string, reporting?: string[]): Promise<Obstacle[]> {
  const { prisma } = db;
  const end = new Date(monthSpan(month).until);
  const href = `/finance/payouts?month=${month}`;
  const [open, waiting, unread] = await Promise.all([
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
    unreadProviders(db, month, reporting),
  ]);
  return [
    ...unread.map((name) => ({
      text: `${providerLabel(name)}'s payouts have not been read for the whole month.`,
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
