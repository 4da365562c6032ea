import { groupBy } from "../../../../orders/group-by";
import { amountOf } from "../../../../platform/tables/reading/amounts";
import { type Layout, sheetNotes } from "../../../../platform/tables/reading/layout";
import { linesOf } from "../../../../platform/tables/reading/pass";
import { unlessBad } from "../../../../platform/tables/reading/values";
import { type BalanceKind, runningBalances, type TableLine } from "./balances";
import type { BankField } from "./choices";
import type { BankMapping } from "./columns";
import type { BankReader } from "./rows";
import { accountOf, type Contents, type ReadStatement, spanOf } from "./statement";

/** Null unless the file states just one, since each page of a long statement can bring its own forward. */
function statedBalance({ stated, fields }: BankReader, kind: BalanceKind, currency: string): number | null {
  const figures = stated
    .filter((one) => one.kind === kind && (one.written.currency ?? currency) === currency)
    .map(({ written }) => unlessBad(() => amountOf(written, currency, fields.marks)));
  return new Set(figures).size === 1 ? (figures[0] ?? null) : null;
}

/** A statement for each account and currency in a CSV file or a workbook. */
export async function readTable(
  layout: Layout<BankField>,
  reader: BankReader,
  mapping: BankMapping,
): Promise<Contents> {
  let all: TableLine[] = [];
  for await (const lines of linesOf(layout, reader)) all = lines;
  const groups = [...groupBy(all, ({ account, currency }) => `${currency} ${account}`).values()];
  const statements = groups.map((lines): ReadStatement => {
    const { account, currency } = lines[0] as TableLine;
    const stated = (kind: BalanceKind): number | null =>
      groups.length === 1 ? statedBalance(reader, kind, currency) : null;
    const running = runningBalances(mapping.ignoreBalances ? [] : lines, stated("opening"));
    return {
      name: "The statement",
      format: "csv",
      account: account || accountOf(mapping.account ?? "") || reader.account,
      currency,
      ...spanOf(lines.map(({ day }) => day)),
      opening: stated("opening") ?? running.opening,
      closing: stated("closing") ?? running.closing,
      lines,
    };
  });
  return { statements, skipped: reader.left.skipped, notes: sheetNotes(layout) };
}
