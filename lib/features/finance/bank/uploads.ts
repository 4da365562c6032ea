import { requiredText } from "../../../platform/calls/inputs";
import { type Problem, problemOf } from "../../../platform/tables/reading/questions";
import type { Remainder } from "../../../platform/tables/reading/terminal";
import { readUpload, uploadSchema } from "../../../platform/tables/upload";
import { defineAction } from "../../feature";
import { keyedForm, transactOnce } from "../../keyed-forms";
import { digestOf, type Imported, importStatements, knownIds } from "./import";
import { bankMapping } from "./read/columns";
import { readBankFile, type Shape } from "./read/file";
import type { ReadLine, ReadStatement } from "./read/statement";
import type { BankSkipReason } from "./shared";

const FIRST_LINES = 8;
const upload = uploadSchema.extend({ mapping: bankMapping });

export interface BankPreview extends Shape, Remainder<BankSkipReason> {
  rows: number;
  /** Those that an earlier file brought. */
  known: number;
  first: ReadLine[];
  statements: Omit<ReadStatement, "lines">[];
  problem: Problem | null;
}

export const previewBankUpload = defineAction({
  permission: "keep_books",
  input: upload,
  handle: ({ db }, _staff, { mapping, ...sent }): Promise<BankPreview> =>
    readUpload(sent, async (file) => {
      let shape: Shape = { headings: [], sheets: [], understood: { columns: {} } };
      try {
        const { statements, ...remainder } = await readBankFile(file, mapping, (found) => {
          shape = found;
        });
        let known = 0;
        for (const statement of statements) known += (await knownIds(db.prisma, statement)).filter(Boolean).length;
        const lines = statements.flatMap((statement) => statement.lines);
        const counts = { rows: lines.length, known, first: lines.slice(0, FIRST_LINES), problem: null };
        return { ...shape, ...remainder, ...counts, statements: statements.map(({ lines: _, ...rest }) => rest) };
      } catch (error) {
        const nothing = { rows: 0, known: 0, first: [], statements: [], skipped: [], notes: [] };
        return { ...shape, ...nothing, problem: problemOf(error) };
      } finally {
        await file.close();
      }
    }),
});

export const importBankUpload = defineAction({
  permission: "keep_books",
  input: upload.extend({ key: requiredText(255) }),
  async handle({ engine }, staff, { mapping, key, ...sent }): Promise<Imported> {
    const { statements } = await readUpload(sent, (file) => readBankFile(file, mapping).finally(file.close));
    const form = { key, statements: statements.map(digestOf) };
    return transactOnce(engine, keyedForm(staff, "POST /finance/bank/import", form), (transaction) =>
      importStatements(transaction, staff, { name: sent.name, statements }, engine.now()),
    );
  },
});
