import { buffer } from "node:stream/consumers";
import { fromBufferPromise } from "yauzl";
import { textFile } from "./files";
import { FileError, MAX_UNPACKED_BYTES, type SourceFile, tooLarge } from "./table";

const MOST_FILES = 2000;
const WORKBOOK_PART = /^(\[Content_Types\]\.xml|mimetype)$/;
/** Folders, and what a file manager adds by itself. */
const CLUTTER = /\/$|^__MACOSX\/|(^|\/)(\.[^/]*|Thumbs\.db)$/;
const ADVICE = "Unpack it, and import its files one by one.";

export async function firstBytesOf(file: SourceFile): Promise<Buffer> {
  for await (const first of file.bytes()) return first;
  return Buffer.alloc(0);
}

async function unpack(file: SourceFile): Promise<SourceFile[] | null> {
  const zip = await fromBufferPromise(await buffer(file.bytes()));
  const files: SourceFile[] = [];
  let size = 0;
  for await (const entry of zip.eachEntry()) {
    if (WORKBOOK_PART.test(entry.fileName)) return null;
    if (CLUTTER.test(entry.fileName)) continue;
    if (entry.isEncrypted()) throw new FileError(`The zip file has a password. ${ADVICE}`);
    if (files.length === MOST_FILES) throw new FileError(`The zip file holds over ${MOST_FILES} files. Split it.`);
    size += entry.uncompressedSize;
    if (size > MAX_UNPACKED_BYTES) throw tooLarge("Unpacked, the file", MAX_UNPACKED_BYTES, ADVICE);
    files.push(textFile(entry.fileName, await buffer(await zip.openReadStreamPromise(entry))));
  }
  return files.sort((left, right) => left.name.localeCompare(right.name, "en", { numeric: true }));
}

/** The files in a zip, by name. Null for any other file, and for a workbook, which is a zip too. */
export async function filesInZip(file: SourceFile): Promise<SourceFile[] | null> {
  if (!/^504b(0304|0506)/.test((await firstBytesOf(file)).toString("hex", 0, 4))) return null;
  if (file.size > MAX_UNPACKED_BYTES) throw tooLarge("The zip file", MAX_UNPACKED_BYTES, ADVICE);
  return unpack(file).catch((error) => {
    throw error instanceof FileError ? error : new FileError("The file is damaged. Download or save it again.");
  });
}
