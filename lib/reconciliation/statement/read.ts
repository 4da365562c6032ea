import { setImmediate as breathe } from "node:timers/promises";
import type { Line } from "../../model/findings";
import { Undecided } from "./convention";
import { findLayout, type Layout } from "./layout";
import { MAX_ROWS } from "./limits";
import { type Field, type Mapping, type Row, StatementError, type StatementFile } from "./mapping";
import { RowReader } from "./row-reader";

const PREVIEW_ROWS = 6;

/** Reads ahead until some row settles the doubt. */
async function settle(layout: Layout, reader: RowReader, doubt: Undecided): Promise<void> {
  const convention = doubt.answer === "dates" ? reader.order : reader.marks;
  for await (const rows of layout.table.rows()) {
    for (const row of rows) reader.glance(row);
    if (convention.choice) return;
  }
  throw doubt;
}

async function readBatch(layout: Layout, reader: RowReader, rows: Row[]): Promise<Line[]> {
  const lines: Line[] = [];
  for (let index = 0; index < rows.length; ) {
    try {
      const line = reader.read(rows[index] as Row);
      if (line) lines.push(line);
      index++;
    } catch (error) {
      if (!(error instanceof Undecided)) throw error;
      await settle(layout, reader, error);
    }
  }
  return lines;
}

async function* linesOf(layout: Layout, reader: RowReader): AsyncGenerator<Line[]> {
  if (layout.problem) throw layout.problem;
  let count = 0;
  for await (const rows of layout.table.rows()) {
    const lines = await readBatch(layout, reader, rows);
    count += lines.length;
    if (count > MAX_ROWS) throw new StatementError("The file is over the limit of 5,000,000 rows. Split it by date.");
    yield lines;
    // Checkouts share this process.
    await breathe();
  }
  if (count === 0) throw new StatementError(`The file has no rows under its headings on line ${layout.headerLine}.`);
}

/** Gives the currency of all the supplier's bookings, if they have only one. */
export type OnlyCurrency = () => Promise<string | undefined>;

async function readerOf(layout: Layout, mapping: Mapping, prefix: string, only?: OnlyCurrency): Promise<RowReader> {
  return new RowReader(layout, mapping, prefix, layout.columns.currency === undefined ? await only?.() : undefined);
}

/** The statement's data rows, in batches. It throws a `StatementError` at the first that cannot be read for certain. */
export async function* readStatement(
  file: StatementFile,
  mapping: Mapping,
  prefix: string,
  only?: OnlyCurrency,
): AsyncGenerator<Line[]> {
  const layout = await findLayout(file, mapping, prefix);
  yield* linesOf(layout, await readerOf(layout, mapping, prefix, only));
}

export interface Preview {
  headings: string[];
  sheets: string[];
  /** What was understood, whether from the file or from the mapping given. */
  understood: Mapping;
  first: Line[];
  rows: number;
  totals: { currency: string; rows: number; amount: number }[];
  problem: { message: string; answer?: keyof Mapping } | null;
}

/** Reads the whole file and keeps nothing of it. */
export async function previewStatement(
  file: StatementFile,
  mapping: Mapping,
  prefix: string,
  only?: OnlyCurrency,
): Promise<Preview> {
  const layout = await findLayout(file, mapping, prefix);
  const reader = await readerOf(layout, mapping, prefix, only);
  const first: Line[] = [];
  const totals = new Map<string, Preview["totals"][number]>();
  let problem: Preview["problem"] = null;
  try {
    for await (const lines of linesOf(layout, reader)) {
      first.push(...lines.slice(0, PREVIEW_ROWS - first.length));
      for (const { currency, amount } of lines) {
        const total = totals.get(currency) ?? { currency, rows: 0, amount: 0 };
        totals.set(currency, { currency, rows: total.rows + 1, amount: total.amount + amount });
      }
    }
  } catch (error) {
    if (!(error instanceof StatementError)) throw error;
    problem = { message: error.message, answer: error.answer };
  }
  const { headings, sheets, table } = layout;
  const found = Object.entries(layout.columns).flatMap(([field, index]) =>
    index === undefined ? [] : [[field, headings[index]]],
  );
  const columns: Partial<Record<Field, string>> = Object.fromEntries(found);
  return {
    headings,
    sheets,
    understood: { ...mapping, columns, decimal: reader.marks.choice, dates: reader.order.choice, sheet: table.sheet },
    first,
    rows: [...totals.values()].reduce((sum, { rows }) => sum + rows, 0),
    totals: [...totals.values()],
    problem,
  };
}
