import { groupBy } from "../../../../orders/group-by";
import { filesInZip, firstBytesOf } from "../../../../platform/tables/archive";
import { excerpt } from "../../../../platform/tables/cells";
import { textIn } from "../../../../platform/tables/delimited";
import type { Answers } from "../../../../platform/tables/reading/answers";
import { checkFileSize, FileError, type SourceFile } from "../../../../platform/tables/table";
import type { BankSkipReason } from "../shared";
import { readCamt } from "./camt";
import { type BankMapping, findBankLayout } from "./columns";
import { BankReader } from "./rows";
import { type Contents, checkBalances, checkCount } from "./statement";
import { readTable } from "./table";

/** For a person to correct how a table is read. */
export interface Shape {
  headings: string[];
  sheets: string[];
  understood: Answers;
}

/** Banks pack a printable copy or a signature beside the statement. */
const NO_STATEMENT = /\.(pdf|html?|xsl|xsd|sig|p7s)$/i;
const OTHER_FORMAT = /^(OFXHEADER|:20:|\{1:F01|!Type:)/m;

async function readAsGiven(file: SourceFile, mapping: BankMapping, onShape: (shape: Shape) => void): Promise<Contents> {
  const first = await firstBytesOf(file);
  const start = first.toString("latin1", 0, 200).replaceAll("\0", "");
  if (OTHER_FORMAT.test(start)) throw new FileError("The file is MT940, OFX or QIF. Ask the bank for CSV or camt.053.");
  if (/^[^\w"<]*<[?!\w]/.test(start)) return readCamt(await textIn(file, first), mapping.account);
  const layout = await findBankLayout(file, mapping);
  const reader = new BankReader(layout, mapping, file.name);
  try {
    return await readTable(layout, reader, mapping);
  } finally {
    const understood = { ...reader.fields.understood, currency: mapping.currency };
    onShape({ headings: layout.headings, sheets: layout.sheets, understood });
  }
}

async function readOne(file: SourceFile, mapping: BankMapping, onShape: (shape: Shape) => void): Promise<Contents> {
  const contents = await readAsGiven(file, mapping, onShape);
  for (const statement of contents.statements) {
    if (mapping.ignoreBalances) [statement.opening, statement.closing] = [null, null];
    checkBalances(statement);
  }
  return contents;
}

async function readZip(files: SourceFile[], mapping: BankMapping, onShape: (shape: Shape) => void): Promise<Contents> {
  const wanted = files.filter(({ name }) => !NO_STATEMENT.test(name));
  if (wanted.length === 0) throw new FileError("The zip file holds no statement.");
  if (wanted.length > 1 && Object.keys(mapping.lines ?? {}).length > 0)
    throw new FileError("A line's number could be in any of the zip's files. Unpack it, and import them one by one.");
  const parts: Contents[] = [];
  for (const file of wanted) {
    const part = await readOne(file, mapping, onShape).catch((error) => {
      if (error instanceof FileError) error.message = `In ${excerpt(file.name, 100)}: ${error.message}`;
      throw error;
    });
    parts.push(part);
    checkCount(parts.flatMap(({ statements }) => statements).reduce((sum, { lines }) => sum + lines.length, 0));
  }
  const unread = files.filter((file) => !wanted.includes(file)).map(({ name }) => excerpt(name, 100));
  const skipped = groupBy(
    parts.flatMap((part) => part.skipped),
    ({ reason }) => reason,
  );
  return {
    statements: parts.flatMap(({ statements }) => statements),
    skipped: [...skipped].map(([reason, groups]) => ({
      reason: reason as BankSkipReason,
      count: groups.reduce((sum, { count }) => sum + count, 0),
      lines: groups[0]?.lines ?? [],
    })),
    notes: [
      ...new Set(parts.flatMap(({ notes }) => notes)),
      ...(unread.length > 0 ? [`Not read: ${unread.slice(0, 5).join(", ")}${unread[5] ? " and more" : ""}.`] : []),
    ],
  };
}

/** Throws a `FileError` unless every line can be read for certain, and every statement adds up. */
export async function readBankFile(
  file: SourceFile,
  mapping: BankMapping,
  onShape: (shape: Shape) => void = () => {},
): Promise<Contents> {
  checkFileSize(file.size);
  const files = await filesInZip(file);
  const contents = await (files ? readZip(files, mapping, onShape) : readOne(file, mapping, onShape));
  const unchecked = contents.statements.some(({ opening, closing }) => opening === null || closing === null);
  if (unchecked) contents.notes.push("With no opening and closing balance, nothing shows whether a line is missing.");
  return contents;
}
