import { Readable } from "node:stream";
import { ReadableStream, type TransformStream } from "node:stream/web";
import iconv from "iconv-lite";
import Papa from "papaparse";
import { MAX_ROW_LENGTH } from "./limits";
import { type Row, StatementError, type StatementFile } from "./mapping";

const DELIMITERS = [",", ";", "\t", "|"];
const HEAD_LENGTH = 32 * 1024;
/** Given every encoding to choose from, a detector takes a few accented names for another alphabet. */
const ENCODINGS = ["ascii", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"];

/** One way to read a file as a table: a delimiter, or a sheet of a workbook. */
export interface Table {
  sheet?: string;
  head: Row[];
  /** Every row from the first, in batches. */
  rows(): AsyncIterable<Row[]> | Iterable<Row[]>;
}

type Dialect = { delimiter: string; newline: "\n" | "\r" };

async function encodingOf(start: Buffer): Promise<string> {
  // Its model is large, and most processes never read a statement.
  const { chardet } = await import("jschardet");
  const { encoding } = chardet.detect(start, { includeEncodings: ENCODINGS });
  if (!encoding) throw new StatementError("The file is not text. Save it as CSV or xlsx.");
  return encoding === "ascii" ? "utf-8" : encoding;
}

function textOf(file: StatementFile, encoding: string): Readable {
  const decoder = iconv.decodeWebStream(encoding) as TransformStream<Uint8Array, string>;
  return Readable.from(ReadableStream.from(file.bytes()).pipeThrough(decoder), { highWaterMark: 1 });
}

/** Numbers records by the line on which each starts, as an editor would. */
function numberer(): { rowsOf(records: string[][]): Row[]; next(): number } {
  let next = 1;
  const rowOf = (cells: string[]): Row => {
    const line = next++;
    for (const cell of cells) if (cell.includes("\n")) next += cell.split("\n").length - 1;
    return { line, cells };
  };
  return { rowsOf: (records) => records.map(rowOf), next: () => next };
}

function batchesOf(text: Readable, dialect: Dialect): AsyncIterable<Row[]> {
  const batches = new Readable({ objectMode: true, highWaterMark: 2, read: () => text.resume() });
  batches.once("close", () => text.destroy());
  const lines = numberer();
  const refuse = (line: number, why: string): void => void batches.destroy(new StatementError(`Line ${line} ${why}.`));
  let length = 0;
  text.on("data", (chunk: string) => (length += chunk.length));
  Papa.parse<string[]>(text, {
    ...dialect,
    chunk({ data, errors, meta }): void {
      const rows = lines.rowsOf(data);
      // An error past the last row is about one that the next chunk completes.
      const broken = errors.map(({ row }) => rows[row ?? 0]).find(Boolean);
      if (broken) refuse(broken.line, "has a quotation mark that is not closed properly");
      else if (length - meta.cursor > MAX_ROW_LENGTH)
        refuse(lines.next(), "is over 1 MB long, or has an open quotation mark");
      else if (!batches.push(rows)) text.pause();
    },
    complete: () => batches.push(null),
    error: (error) => batches.destroy(error),
  });
  return batches;
}

/** The file under each usual delimiter. Its headings decide between them. */
export async function delimitedTables(file: StatementFile, start: Buffer): Promise<Table[]> {
  const encoding = await encodingOf(start);
  let head = "";
  for await (const chunk of textOf(file, encoding)) {
    head += chunk;
    if (head.length >= HEAD_LENGTH) break;
  }
  const newline = head.includes("\n") ? "\n" : "\r";
  return DELIMITERS.map((delimiter) => ({
    head: numberer().rowsOf(Papa.parse<string[]>(head.slice(0, HEAD_LENGTH), { delimiter, newline }).data),
    rows: () => batchesOf(textOf(file, encoding), { delimiter, newline }),
  }));
}
