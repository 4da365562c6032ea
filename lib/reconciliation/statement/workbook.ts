import { once } from "node:events";
import { createRequire } from "node:module";
import { buffer } from "node:stream/consumers";
import { finished } from "node:stream/promises";
import { Worker } from "node:worker_threads";
import { fromBufferPromise } from "yauzl";
import type { Table } from "./delimited";
import { MAX_UNPACKED_BYTES, MAX_WORKBOOK_BYTES, tooLarge } from "./limits";
import { type Cell, type Row, StatementError, type StatementFile } from "./mapping";

const ADVICE = "Save it as CSV, which can be far larger.";
const HEAD_ROWS = 200;
const BATCH_ROWS = 1000;
const READER_HEAP_MB = 512;

/** Each part is unpacked and thrown away, because yauzl then fails if it is larger than it claims. */
async function checkUnpackedSize(bytes: Buffer): Promise<void> {
  const zip = await fromBufferPromise(bytes);
  let size = 0;
  for await (const entry of zip.eachEntry()) {
    size += entry.uncompressedSize;
    if (size > MAX_UNPACKED_BYTES) throw tooLarge("Unpacked, the workbook", MAX_UNPACKED_BYTES, ADVICE);
    await finished((await zip.openReadStreamPromise(entry)).resume());
  }
}

type Sheet = { sheet: string; data: unknown[][] };

const READER = `
  const { parentPort, workerData } = require("node:worker_threads");
  const library = require(workerData.library);
  (library.default ?? library)(Buffer.from(workerData.bytes)).then((sheets) => parentPort.postMessage(sheets));`;

/** In a thread of its own: checkouts carry on, and one stray cell in a far corner cannot use up the server's memory. */
async function readSheets(bytes: Buffer): Promise<Sheet[]> {
  const library = createRequire(import.meta.url).resolve("read-excel-file/node");
  const resourceLimits = { maxOldGenerationSizeMb: READER_HEAP_MB };
  const worker = new Worker(READER, { eval: true, workerData: { library, bytes }, resourceLimits });
  try {
    return (await once(worker, "message"))[0];
  } finally {
    await worker.terminate();
  }
}

function cellOf(value: unknown): Cell {
  if (value instanceof Date) return value.toJSON()?.slice(0, 10) ?? "#VALUE!";
  return typeof value === "number" ? value : String(value ?? "");
}

function tableOf({ sheet, data }: Sheet): Table {
  const slice = (start: number, count: number): Row[] =>
    data.slice(start, start + count).map((cells, index) => ({ line: start + index + 1, cells: cells.map(cellOf) }));
  return {
    sheet,
    head: slice(0, HEAD_ROWS),
    *rows(): Generator<Row[]> {
      for (let start = 0; start < data.length; start += BATCH_ROWS) yield slice(start, BATCH_ROWS);
    },
  };
}

export async function workbookTables(file: StatementFile): Promise<Table[]> {
  if (file.size > MAX_WORKBOOK_BYTES) throw tooLarge("The workbook", MAX_WORKBOOK_BYTES, ADVICE);
  const bytes = await buffer(file.bytes());
  try {
    await checkUnpackedSize(bytes);
    return (await readSheets(bytes)).map(tableOf);
  } catch (error) {
    if (error instanceof StatementError) throw error;
    if ((error as NodeJS.ErrnoException).code === "ERR_WORKER_OUT_OF_MEMORY") {
      throw new StatementError(`The workbook has too many cells. ${ADVICE}`);
    }
    throw new StatementError("The file is damaged, or is not an xlsx workbook. Save it again as xlsx or CSV.");
  }
}
