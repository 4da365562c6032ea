import type { Payout, PayoutLine, Payouts } from "../../../connectors/contract";
import { groupBy } from "../../../orders/group-by";
import { formatMoney } from "../../../orders/money";
import { providerLabel } from "../../../orders/wording";
import { FileError, type SourceFile } from "../../../platform/tables/table";
import type { EngineContext } from "../../context";
import { reportRows } from "../../reconciliation/index";
import { netOf, type Told } from "./merge";
import { endReading, payoutsAt, type Reading } from "./readings";
import { type StoredRow, storedRow } from "./rows";
import { savePayout } from "./save";

/** They are all held in memory. */
const MOST_LINES = 1_000_000;

function rowsIn(provider: string, lines: PayoutLine[], hasRowIds: boolean): StoredRow[] {
  const rows = lines.flatMap((line) => ("row" in line ? storedRow(provider, line.payoutId, line.row) : []));
  return [...groupBy(rows, ({ id }) => id)].flatMap(([id, same]) => {
    if (same.length === 1) return same;
    if (!hasRowIds) return same.map((row, index) => (index === 0 ? row : { ...row, id: `${id}#${index + 1}` }));
    if (same.some(({ gross, fee }) => gross !== same[0]?.gross || fee !== same[0].fee))
      throw new FileError(`The row ${id} is in the file twice, with different amounts.`);
    return same.slice(0, 1);
  });
}

function toldBy(provider: string, id: string, lines: PayoutLine[], { report }: Payouts, now: number): Told {
  const rows = rowsIn(provider, lines, report.hasRowIds);
  const own = lines.flatMap((line) => ("payout" in line ? line.payout : []));
  if (new Set(own.map(({ descriptor }) => descriptor)).size < own.length)
    throw new FileError(`The payout ${id} is in the file twice. Use the file as it was downloaded.`);
  const currencies = new Set([...rows, ...own.map(({ amount }) => amount)].map(({ currency }) => currency));
  const [currency = ""] = currencies;
  if (currencies.size > 1)
    throw new FileError(
      `The payout ${id} has rows in ${[...currencies].join(" and ")}, and can be in only one currency.`,
    );
  const paid = own.reduce((sum, { amount }) => sum + amount.amount, 0);
  const [first] = lines;
  const arrivalDate = first && "row" in first ? first.arrivalDate : undefined;
  const lastRowAt = rows.reduce((last, { at }) => Math.max(last, at), 0);
  const madeAt = own[0]?.madeAt ?? Math.max(lastRowAt, Math.min(now, Date.parse(arrivalDate ?? "") || 0));
  // A batch whose balance is carried forward has no payout, and adds up to nothing.
  const isWhole = report.statesPayouts && paid === netOf(rows);
  return {
    ...{ id, rows, madeAt, sequence: first?.sequence, status: null, stated: report.statesPayouts },
    amount: { amount: paid, currency },
    arrivalDate: arrivalDate ?? new Date(madeAt).toISOString().slice(0, 10),
    bankReference: own[0]?.bankReference ?? null,
    descriptor: own[0]?.descriptor ?? null,
    extent: isWhole && own.length > 0 ? "whole" : "file",
  };
}

/** A file with no totals looks whole when it is filtered, so the provider is asked for each one while it answers. */
function askerOfTotals(
  { engine }: EngineContext,
  provider: string,
  { api }: Payouts,
): (id: string) => Promise<Payout | null> {
  let answers = true;
  return async (id) => {
    if (!api || !answers) return null;
    const answer = await engine.traffic.read(provider, (call) => api.find(id, call));
    answers = answer.outcome === "succeeded" || answer.evidence?.status === 404;
    return answer.outcome === "succeeded" ? answer.value : null;
  };
}

/** The whole file is read first, so one that is refused changes nothing. */
async function readReport(provider: string, file: SourceFile, payouts: Payouts, now: number): Promise<Told[]> {
  const lines: PayoutLine[] = [];
  for await (const batch of reportRows(file, provider, payouts.report)) {
    for (const line of batch) lines.push(line);
    if (lines.length > MOST_LINES)
      throw new FileError(`${file.name} is over the limit of 1,000,000 rows. Split it by payout.`);
  }
  if (lines.length === 0) throw new FileError(`${file.name} has no rows.`);
  return [...groupBy(lines, ({ payoutId }) => payoutId)]
    .map(([id, own]) => toldBy(provider, id, own, payouts, now))
    .sort((left, right) => left.madeAt - right.madeAt);
}

export async function importPayouts(context: EngineContext, provider: string, file: SourceFile): Promise<Reading> {
  const payouts = payoutsAt(context, provider);
  const at = context.engine.now();
  const inFile = await readReport(provider, file, payouts, at);
  const totalsOf = askerOfTotals(context, provider, payouts);
  const notes: string[] = [];
  for (const told of inFile) {
    const known = await totalsOf(told.id);
    const isSame = known?.amount.currency === told.amount.currency;
    const { amount, currency, ...saved } = await savePayout(
      context,
      provider,
      isSame ? { ...told, ...known, stated: true } : told,
    );
    const [paid, listed] = [Number(amount), netOf(told.rows)].map((sum) => formatMoney({ amount: sum, currency }));
    if (paid !== listed)
      notes.push(
        `The payout ${told.id} is of ${paid}, and its rows in the file add up to ${listed}. The file may be filtered or cut short.`,
      );
    if (!saved.stated)
      notes.push(
        `The file has no totals, and ${providerLabel(provider)} did not give them. Each amount is the sum of its rows, which is wrong if the file was filtered.`,
      );
  }
  return endReading(context, provider, inFile, { complete: true, notes, at: new Date(at), fileName: file.name });
}
