import { readAccounts } from "../../../engine/store/accounts";
import { formatMoney } from "../../../orders/money";
import type { Database } from "../../../platform/database/database";
import { dayAt } from "../bank/expected";
import { monthSpan } from "../ledger/months";
import type { Obstacle } from "../obstacle";
import { ANY_JOURNAL, findEntries } from "./entries";
import { bankLinesOf, recordedAddress } from "./expected";
import { latestStatement } from "./statements";

/** An unpaid statement is no obstacle, since the books are right to show it as owed. */
export async function obstacles({ prisma }: Database, month: string): Promise<Obstacle[]> {
  const lastDay = dayAt(monthSpan(month).until - 1);
  const names = new Map((await prisma.partner.findMany()).map(({ id, name }) => [id, name]));
  const found: Obstacle[] = [];
  for (const { partnerId, currency } of await readAccounts(prisma, [...names.keys()])) {
    const since = await latestStatement(prisma, { partnerId, currency });
    const unbilled = {
      partnerId,
      currency,
      since,
      within: { toJournal: ANY_JOURNAL, lastDay },
      only: "orders",
    } as const;
    if ((await findEntries(prisma, unbilled, { size: 1 }, "oldest")).length === 0) continue;
    const text = `${names.get(partnerId)} has charges or refunds in ${currency} that are on no statement.`;
    found.push({ text, count: 1, href: `/finance/partners/${partnerId}?currency=${currency}&list=unbilled` });
  }
  // No bank line can show what was paid before the first statement of the bank's.
  const { _min: earliest } = await prisma.bankStatement.aggregate({ _min: { firstDay: true } });
  const days = { gte: earliest.firstDay ?? undefined, lte: lastDay };
  const recorded = await prisma.partnerPayment.findMany({ where: { withdrawnAt: null, day: days } });
  const banked = await bankLinesOf(prisma, recorded);
  for (const payment of recorded) {
    const { id, partnerId, currency, day } = payment;
    const [amount, shown] = [Number(payment.amount), banked.get(id)];
    if (shown === amount) continue;
    const bank =
      shown === undefined ? "no bank line shows it" : `the bank shows ${formatMoney({ amount: shown, currency })}`;
    const text = `${formatMoney({ amount, currency })} from ${names.get(partnerId)} is recorded for ${day}, and ${bank}.`;
    found.push({ text, count: 1, href: recordedAddress(payment) });
  }
  return found;
}
