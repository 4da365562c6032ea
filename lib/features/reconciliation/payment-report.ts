import type { ReportLayout } from "../../connectors/contract";
import { storableText } from "../../orders/storable";
import { providerLabel } from "../../orders/wording";
import { excerpt, filledCells, fold, textOf } from "../../platform/tables/cells";
import { tablesOf } from "../../platform/tables/files";
import { gridsOf, overflows, repeatsHeadings } from "../../platform/tables/grid";
import { FileError, MAX_ROWS, type SourceFile } from "../../platform/tables/table";
import type { EngineContext } from "../context";
import { applyEvents, createInbox, type EventOutcome } from "../webhooks/index";
import type { Kind } from "./shared";

/** A payment provider with no list is compared by its own report, whose rows say again what its events said. */

/** The rows that the layout wants, in batches. Throws a `FileError` at the first line that cannot be read for certain. */
export async function* reportRows<Row>(
  file: SourceFile,
  provider: string,
  { headings, read }: ReportLayout<Row>,
): AsyncGenerator<Row[]> {
  const wanted = headings.map(fold);
  const [grid] = gridsOf(await tablesOf(file), (names) => names.filter((name) => wanted.includes(fold(name))).length);
  const columns = new Map<string, number>();
  function columnOf(heading: string): number {
    const column = columns.get(heading) ?? grid?.headings.findIndex((name) => fold(name) === fold(heading)) ?? -1;
    columns.set(heading, column);
    return column;
  }
  const has = (heading: string): boolean => columnOf(heading) !== -1;
  const missing = headings.filter((heading) => !has(heading));
  if (!grid || missing.length > 0)
    throw new FileError(
      `${file.name} is not ${providerLabel(provider)}'s report: it has no column "${missing.join('", "')}".`,
    );
  let count = 0;
  for await (const rows of grid.table.rows()) {
    const reports: Row[] = [];
    for (const row of rows) {
      if (row.line <= grid.headingLines[1] || filledCells(row).length === 0 || repeatsHeadings(grid, row)) continue;
      if (++count > MAX_ROWS) throw new FileError(`${file.name} is over the limit of 5,000,000 rows.`);
      const isWhole = !overflows(grid, row) && (grid.table.sheet || row.cells.length >= grid.headings.length);
      const said = isWhole
        ? read((heading) => storableText(textOf(row.cells[columnOf(heading)])), has)
        : "it does not have the columns of the headings";
      if (typeof said === "string")
        throw new FileError(`Line ${row.line} of ${file.name} cannot be read: ${excerpt(said, 300)}.`);
      if (said) reports.push(said);
    }
    yield reports;
  }
}

export interface ReportResult {
  rows: number;
  matched: number;
  findings: { kind: Kind; orderId: string | null; supplierReference: string }[];
}

const KINDS: Readonly<Partial<Record<EventOutcome, Kind>>> = {
  applied: "status_differs",
  stray: "amount_differs",
  unused: "amount_differs",
  parked: "unknown_to_us",
  orphaned: "unknown_to_us",
  foreign: "made_elsewhere",
};

/**
 * Takes each row as the event that it repeats, so an order learns what a lost event would have told it, and gets a case if
 * that calls for one. A report is of one payout, so nothing is called missing from it.
 */
export async function compareWithReport(
  { db, engine }: EngineContext,
  provider: string,
  file: SourceFile,
  layout: ReportLayout,
): Promise<ReportResult> {
  const result: ReportResult = { rows: 0, matched: 0, findings: [] };
  // It is read to its end first, so that a file which is refused changes nothing.
  for await (const rows of reportRows(file, provider, layout)) result.rows += rows.length;
  const store = createInbox(db);
  for await (const rows of reportRows(file, provider, layout)) {
    const events = rows.map(({ paymentId, number, report }) => {
      const id = [
        "report",
        paymentId,
        report.about,
        report.id,
        report.about === "dispute" ? report.stage : report.result,
      ].join(":");
      const reference = number?.startsWith(engine.installation.prefix) ? number : null;
      return {
        id,
        provider,
        type: `Report: ${report.about}`,
        paymentId,
        reference,
        claim: { about: "report", report } as const,
        at: engine.now(),
      };
    });
    const ours = events.filter(({ reference }) => reference);
    const ids = ours.map(({ id }) => id);
    await Promise.all(ours.map(store));
    await applyEvents(db, engine, ids);
    const stored = new Map(
      (await db.prisma.providerEvent.findMany({ where: { id: { in: ids } } })).map((row) => [row.id, row]),
    );
    for (const { id, paymentId } of events) {
      const { outcome = "foreign", orderId = null } = stored.get(id) ?? {};
      const kind = outcome === "parked" && orderId ? "status_differs" : KINDS[outcome as EventOutcome];
      if (kind) result.findings.push({ kind, orderId, supplierReference: paymentId });
      else result.matched++;
    }
  }
  return result;
}
