import { flags } from "../../../platform/calls/inputs";
import { openFile } from "../../../platform/tables/files";
import {
  type Advice,
  adviceFor,
  answersOf,
  type ReadingFlags,
  refusalOf,
  remainderJson,
  remainderLines,
} from "../../../platform/tables/reading/terminal";
import { FileError } from "../../../platform/tables/table";
import type { Terminal } from "../../command";
import { importStatements } from "./import";
import { BANK_FIELDS } from "./read/choices";
import { type BankMapping, bankMapping } from "./read/columns";
import { readBankFile } from "./read/file";
import { BANK_SKIP_REASONS } from "./shared";

type Flags = ReadingFlags & Pick<BankMapping, "account" | "ignoreBalances"> & { json: boolean };

const ADVICE: Advice = {
  ...adviceFor(BANK_FIELDS),
  balances: "Download it again, or give --ignore-balances if it leaves lines out on purpose.",
};

export async function bankImport(path: string, given: Flags, { lifetime, openDatabase }: Terminal): Promise<void> {
  const { account, ignoreBalances } = given;
  const mapping = flags(bankMapping, { ...answersOf(given, BANK_FIELDS), account, ignoreBalances });
  const file = await openFile(path);
  lifetime.onEnd(file.close);
  const contents = await readBankFile(file, mapping).catch((error) => {
    throw error instanceof FileError ? refusalOf(error, ADVICE) : error;
  });
  const { db } = await openDatabase();
  const imported = await db.prisma.$transaction(
    (transaction) => importStatements(transaction, { type: "system" }, { ...contents, name: file.name }, Date.now()),
    { timeout: 600_000 },
  );
  const { rows, matched, added, gaps } = imported;
  const lines = [
    `Lines: ${rows}. New: ${added}. Matched: ${matched}.`,
    ...gaps.map(({ text }) => text),
    ...remainderLines(contents, BANK_SKIP_REASONS),
  ];
  console.log(given.json ? JSON.stringify({ ...imported, ...remainderJson(contents) }) : lines.join("\n"));
}
