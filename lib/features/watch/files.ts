import { type Providers, providerNamed, type ReportLayout } from "../../connectors/contract";
import type { Span } from "../../orders/watch/watch";
import { openFile } from "../../platform/tables/files";
import { ReadingError } from "../../platform/tables/reading/questions";
import { FileError, type SourceFile } from "../../platform/tables/table";
import type { EngineContext } from "../context";
import { reportRows, statementLines } from "../reconciliation/index";
import { type Billed, saveBilled } from "./billed-bookings";
import { type ForeignReport, saveReports } from "./reported-payments";
import type { StandIns } from "./scan/scan";

/** Takes a provider's own report, or a supplier's statement, in place of the list that it does not have. */

const ROWS_AT_ONCE = 1000;

interface ProviderFile {
  /** How many were about another checkout's payments or bookings. */
  rows: number;
  /** The time whose records it would all show, if it leaves none out. Null if its rows do not say when they were made. */
  span: Span | null;
}

async function takeReport(
  { db, engine }: EngineContext,
  provider: string,
  file: SourceFile,
  layout: ReportLayout,
): Promise<ProviderFile> {
  async function* batches(): AsyncGenerator<ForeignReport[]> {
    for await (const rows of reportRows(file, provider, layout)) {
      const foreign = rows.filter(({ number }) => !number?.startsWith(engine.installation.prefix));
      yield foreign.map((row) => ({ ...row, madeAt: row.at - layout.lagMs, madeBy: row.at }));
    }
  }
  let [rows, first, last] = [0, Infinity, -Infinity];
  // It is read to its end first, so that a file which is refused stores nothing.
  for await (const reports of batches()) {
    rows += reports.length;
    for (const { madeBy } of reports) [first, last] = [Math.min(first, madeBy), Math.max(last, madeBy)];
  }
  for await (const reports of batches()) {
    for (let from = 0; from < reports.length; from += ROWS_AT_ONCE)
      await saveReports(db, provider, reports.slice(from, from + ROWS_AT_ONCE), engine.now);
  }
  // Payments of its last days may not have settled yet.
  return { rows, span: rows > 0 ? { from: first, until: last - layout.lagMs } : null };
}

async function takeStatement(context: EngineContext, supplier: string, file: SourceFile): Promise<ProviderFile> {
  const { db, engine } = context;
  const byBooking = new Map<string, Billed>();
  for await (const lines of statementLines(context, supplier, file)) {
    for (const line of lines) {
      if (line.reference) continue;
      if (!line.theirId)
        throw new FileError(
          `Line ${line.line} of ${file.name} has no booking number of the supplier's, which a scan needs.`,
        );
      byBooking.set(line.theirId, [...(byBooking.get(line.theirId) ?? []), line] as Billed);
    }
  }
  const all = [...byBooking];
  for (let from = 0; from < all.length; from += ROWS_AT_ONCE)
    await saveBilled(db, supplier, all.slice(from, from + ROWS_AT_ONCE), engine.now());
  const days = [...byBooking.values()].map(([{ booked }]) => booked).sort();
  const [first, last] = [days[0], days.at(-1)];
  // Its last day may have gone on after the file was made.
  const span = first && last && days.every(Boolean) ? { from: Date.parse(first), until: Date.parse(last) } : null;
  return { rows: all.length, span };
}

/** A scan has no options for reading a statement, so it goes by the answers that reconciliation has saved. */
function withAdvice(error: unknown, { name }: SourceFile): never {
  if (!(error instanceof ReadingError) || !error.answer) throw error;
  throw new FileError(
    `${name}: ${error.message} Import it once for reconciliation, and save how it is read: on /reconciliation, or with onceover statement import --save.`,
  );
}

export function fileProviders({ payments, suppliers }: Providers): string[] {
  return [...[...payments].flatMap(([name, { report }]) => (report ? name : [])), ...suppliers.keys()];
}

/** Throws a `FileError`, with nothing stored, unless every line can be read for certain. */
export function takeProviderFile(context: EngineContext, provider: string, file: SourceFile): Promise<ProviderFile> {
  const { payments, suppliers } = context.engine.providers;
  const layout = payments.get(provider)?.report;
  if (layout) return takeReport(context, provider, file, layout);
  if (suppliers.has(provider)) return takeStatement(context, provider, file).catch((error) => withAdvice(error, file));
  const known = fileProviders(context.engine.providers);
  throw new FileError(`No file can be read for "${provider}". Name one of: ${known.join(", ")}.`);
}

/**
 * For `PROVIDER=FILE` arguments. A file of one payout, or of the stays that have ended, looks like a whole list. So only
 * a person can say that the files are `complete`.
 */
export function filesAsLists(context: EngineContext, given: string[], complete: boolean): StandIns {
  const paths = new Map<string, string[]>();
  for (const text of given) {
    const [, name, path] = /^([^=]+)=(.+)$/.exec(text) ?? [];
    const provider = name?.toLowerCase() ?? "";
    if (!path || !providerNamed(context.engine.providers, provider))
      throw new Error(`--file must be a provider that is set up, then = and a file. "${text}" is not.`);
    paths.set(provider, [...(paths.get(provider) ?? []), path]);
  }
  const take = async (provider: string, all: string[]): Promise<Span | null> => {
    const spans: Span[] = [];
    for (const path of all) {
      const file = await openFile(path);
      const { span } = await takeProviderFile(context, provider, file).finally(file.close);
      if (span) spans.push(span);
    }
    const [from, until] = [Math.min(...spans.map((span) => span.from)), Math.max(...spans.map((span) => span.until))];
    return complete && from < until ? { from, until } : null;
  };
  return new Map([...paths].map(([provider, all]) => [provider, () => take(provider, all)]));
}
