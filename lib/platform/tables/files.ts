import { randomUUID } from "node:crypto";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { delimitedTables } from "./delimited";
import { checkFileSize, FileError, type SourceFile, type Table } from "./table";
import { workbookTables } from "./workbook";

/** Each read is a wait for another thread, so reads are large. Chunks are small, since nothing else runs while one is parsed. */
const CHUNK_BYTES = 64 * 1024;
const READ_BYTES = 16 * CHUNK_BYTES;

export type OpenFile = SourceFile & { close(): Promise<void> };

function fileOf(handle: FileHandle, name: string, size: number): OpenFile {
  return {
    name,
    size,
    async *bytes(): AsyncGenerator<Buffer> {
      for (let position = 0; position < size; ) {
        const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(READ_BYTES), 0, READ_BYTES, position);
        if (bytesRead === 0) throw new FileError("The file changed while it was being read.");
        position += bytesRead;
        for (let at = 0; at < bytesRead; at += CHUNK_BYTES)
          yield buffer.subarray(at, Math.min(at + CHUNK_BYTES, bytesRead));
      }
    },
    close: () => handle.close(),
  };
}

/** The temporary file is unlinked at once, so the guests' details in it cannot outlive this process. */
export async function receiveFile(name: string, body: AsyncIterable<Uint8Array>): Promise<OpenFile> {
  const path = join(tmpdir(), `onceover-${randomUUID()}`);
  const handle = await open(path, "wx+", 0o600);
  try {
    await unlink(path);
    let size = 0;
    for await (const chunk of body) {
      size += chunk.length;
      checkFileSize(size);
      await handle.writeFile(chunk);
    }
    return fileOf(handle, name, size);
  } catch (error) {
    await handle.close();
    throw error;
  }
}

export async function openFile(path: string): Promise<OpenFile> {
  const handle = await open(path).catch(({ code }: NodeJS.ErrnoException) => {
    throw new FileError(code === "ENOENT" ? `There is no file ${path}.` : `Cannot read ${path} (${code}).`);
  });
  const found = await handle.stat();
  if (found.isFile()) return fileOf(handle, basename(path), found.size);
  if (!found.isDirectory()) return receiveFile(basename(path), handle.createReadStream());
  await handle.close();
  throw new FileError(`${path} is a folder, not a file.`);
}

export function textFile(name: string, text: string | Buffer): SourceFile {
  const bytes = Buffer.from(text);
  return {
    name,
    size: bytes.length,
    async *bytes(): AsyncGenerator<Buffer> {
      for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
    },
  };
}

const WORKBOOKS: Readonly<Record<string, "xlsx" | "xls">> = { "504b0304": "xlsx", d0cf11e0: "xls" };
const OTHER_FORMATS: Readonly<Record<string, string>> = {
  "25504446": "a PDF",
  "1f8b0808": "compressed",
  "1f8b0800": "compressed",
};
const MARKUP = /^\W*<(\?xml|!doctype|html|table)\b/i;

async function read(file: SourceFile): Promise<Table[]> {
  checkFileSize(file.size);
  for await (const first of file.bytes()) {
    const magic = first.toString("hex", 0, 4);
    const other = MARKUP.test(first.toString("latin1", 0, 100)) ? "a web page or XML" : OTHER_FORMATS[magic];
    if (other) throw new FileError(`The file is ${other}. Save it as CSV or xlsx.`);
    return WORKBOOKS[magic] ? workbookTables(file, WORKBOOKS[magic]) : delimitedTables(file, first);
  }
  return [];
}

const opened = new WeakMap<SourceFile, Promise<Table[]>>();

/** Every way to read the file as a table. A workbook is parsed once, however often this is asked. */
export function tablesOf(file: SourceFile): Promise<Table[]> {
  const tables = opened.get(file) ?? read(file);
  opened.set(file, tables);
  return tables;
}
