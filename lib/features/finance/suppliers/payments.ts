import { providerLabel } from "../../../orders/wording";
import { Prisma } from "../../../platform/database/generated/client";
import type { Summary } from "../../reconciliation/index";
import { type Counterparty, dayAfter, dayAt, type Expected } from "../bank/expected";
import { UNFOLDED_LINES } from "../ledger/fold";

/** How long after its period a statement can be paid, and still be matched by its amount alone. */
const DAYS_TO_PAY = 90;

interface Run {
  id: string;
  provider: string;
  fileName: string | null;
  startedAt: Date;
  summary: Summary;
}

/** A statement's file is often named for its invoice. A date is no such number. */
function numbersIn(fileName: string): string[] {
  const words = fileName.replace(/\.\w+$/, "").match(/[a-z]*[-_]?\d[\d-]{3,}\d/gi) ?? [];
  return words.filter((word) => !/^\D*(20\d\d-?\d\d(-?\d\d)?|(\d\d-?){1,2}20\d\d)$/.test(word));
}

/** A statement is paid in full, or for what we make it. */
function expectedOf({ id, provider, fileName, startedAt, summary: { period, totals } }: Run): Expected[] {
  const imported = dayAt(startedAt);
  const { from, to } = period ?? { from: dayAfter(imported, -DAYS_TO_PAY), to: imported };
  return totals.map(({ currency, theirs, ours }) => ({
    id: `statement:${provider}:${period ? `${from}:${to}` : theirs}:${currency}`,
    label: `${providerLabel(provider)} statement ${period ? `for ${from} to ${to}` : `of ${imported}`}`,
    href: `/reconciliation/${id}`,
    account: `supplier:${provider}`,
    ...{ currency, amount: -theirs, otherAmount: ours ? -ours : undefined },
    references: numbersIn(fileName ?? ""),
    days: { from: dayAt(Math.min(Date.parse(from), +startedAt)), to: dayAfter(to, DAYS_TO_PAY) },
  }));
}

export const suppliers: Counterparty = {
  async expected(transaction): Promise<Expected[]> {
    const runs = await transaction.$queryRaw<Run[]>`
      SELECT id, provider, file_name AS "fileName", started_at AS "startedAt", summary FROM reconciliation_runs
      WHERE source = 'statement' AND summary IS NOT NULL ORDER BY id`;
    // A statement that is imported again takes the place of its earlier self.
    return [...new Map(runs.flatMap(expectedOf).map((one) => [one.id, one])).values()];
  },
  async accounts(transaction): ReturnType<Counterparty["accounts"]> {
    const known = await transaction.$queryRaw<{ supplier: string }[]>`
      SELECT substr(account, 10) AS supplier FROM monthly_totals WHERE account LIKE 'supplier:%'
      UNION SELECT supplier FROM (${Prisma.raw(UNFOLDED_LINES)}) unfolded WHERE supplier <> ''
      UNION SELECT provider FROM reconciliation_runs WHERE source = 'statement' ORDER BY 1`;
    return known.map(({ supplier }) => ({
      account: `supplier:${supplier}`,
      label: `${providerLabel(supplier)}, on account`,
    }));
  },
};
