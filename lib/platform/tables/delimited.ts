import { ReadableStream, type TransformStream } from "node:stream/web";
import iconv from "iconv-lite";
import { Splitter } from "./splitter";
import { FileError, MAX_ROW_LENGTH, type Row, type SourceFile, type Table } from "./table";

export const DELIMITERS = [",", ";", "\t", "|"];
const HEAD_LENGTH = 32 * 1024;
/** A program that adds a carriage return to each line feed makes two of them where there was one. */
const LINE_ENDING = /\r{1,2}\n|\r/g;
/** Given every encoding to choose from, a detector takes a few accented names for another alphabet. */
const ENCODINGS = ["ascii", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"];

async function encodingOf(start: Buffer): Promise<string> {
  // Its model is large, and most processes never read a file.
  const { chardet } = await import("jschardet");
  const { encoding } = chardet.detect(start, { includeEncodings: ENCODINGS });
  if (!encoding) throw new FileError("The file is not text. Save it as CSV or xlsx.");
  return encoding === "ascii" ? "utf-8" : encoding;
}

function decoded(file: SourceFile, encoding: string): AsyncIterable<string> {
  const decoder = iconv.decodeWebStream(encoding) as TransformStream<Uint8Array, string>;
  return ReadableStream.from(file.bytes()).pipeThrough(decoder);
}

/** For a file that is not a table. */
export async function textIn(file: SourceFile, firstBytes: Buffer): Promise<AsyncIterable<string>> {
  return decoded(file, await encodingOf(firstBytes));
}

async function* rowsOf(text: AsyncIterable<string> | string[], delimiter: string): AsyncGenerator<Row[]> {
  const splitter = new Splitter(delimiter);
  let rest = "";
  for await (const chunk of text) {
    // Returns at the end may be half of a line ending.
    const whole = rest + chunk;
    const end = whole.length - (whole.endsWith("\r\r") ? 2 : whole.endsWith("\r") ? 1 : 0);
    const lines = whole.includes("\r") ? whole.slice(0, end).replace(LINE_ENDING, "\n") : whole;
    const last = lines.lastIndexOf("\n");
    rest = lines.slice(last + 1) + whole.slice(end);
    if (last >= 0) yield splitter.split(lines.slice(0, last));
    if (rest.length > MAX_ROW_LENGTH) throw new FileError(`Line ${splitter.line} is over 1 MB long.`);
  }
  const rows = [...(rest ? splitter.split(rest.replace(/\r+$/, "")) : []), ...splitter.flush()];
  const last = rows.at(-1);
  if (last && rest && !rest.endsWith("\r")) last.unended = true;
  yield rows;
}

/** A fault under one delimiter must not refuse a file that has another. It is met again if this one is chosen. */
async function headOf(start: string, delimiter: string): Promise<Row[]> {
  const head: Row[] = [];
  try {
    for await (const rows of rowsOf(start.split(/(?<=\n)/), delimiter)) head.push(...rows);
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
  }
  return head;
}

/** The file under each usual delimiter. Its headings decide between them. */
export async function delimitedTables(file: SourceFile, firstBytes: Buffer): Promise<Table[]> {
  const encoding = await encodingOf(firstBytes);
  let start = "";
  for await (const chunk of decoded(file, encoding)) {
    start = (start + chunk).slice(0, HEAD_LENGTH);
    if (start.length === HEAD_LENGTH) break;
  }
  return Promise.all(
    DELIMITERS.map(async (delimiter) => ({
      head: await headOf(start, delimiter),
      rows: () => rowsOf(decoded(file, encoding), delimiter),
    })),
  );
}
