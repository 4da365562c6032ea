import { type Columns, findColumns, headingScore } from "./columns";
import { delimitedTables, type Table } from "./delimited";
import { checkFileSize } from "./limits";
import { type Mapping, type Row, StatementError, type StatementFile } from "./mapping";
import { workbookTables } from "./workbook";

const TITLE_ROWS = 50;
const MAX_COLUMNS = 500;
const OTHER_FORMATS: Readonly<Record<string, string>> = {
  d0cf11e0: "an xls or password-protected workbook",
  "25504446": "a PDF",
  "1f8b0808": "compressed",
  "1f8b0800": "compressed",
};

/** Where a file keeps its table, and what each column means. */
export interface Layout {
  table: Table;
  /** Every sheet of a workbook. */
  sheets: string[];
  headerLine: number;
  headings: string[];
  columns: Columns;
  /** Why the columns cannot be used as they stand. */
  problem: StatementError | null;
}

async function tablesOf(file: StatementFile): Promise<Table[]> {
  checkFileSize(file.size);
  for await (const first of file.bytes()) {
    const magic = first.subarray(0, 4).toString("hex");
    if (OTHER_FORMATS[magic]) throw new StatementError(`The file is ${OTHER_FORMATS[magic]}. Save it as CSV or xlsx.`);
    return magic === "504b0304" ? workbookTables(file) : delimitedTables(file, first);
  }
  return [];
}

interface Candidate {
  table: Table;
  header: Row;
  score: number;
}

function filled({ cells }: Row): number {
  return cells.filter((cell) => String(cell).trim()).length;
}

/** The row that names the most fields or, where none is known, the first of the widest. */
function headerOf(table: Table, mapping: Mapping): Candidate[] {
  const rows = table.head.filter((row) => filled(row) > 1 && row.cells.length <= MAX_COLUMNS).slice(0, TITLE_ROWS);
  const scored = rows.map((header) => {
    const known = headingScore(header, mapping);
    return { table, header, score: (known > 1 ? known : 0) + filled(header) / (MAX_COLUMNS + 1) };
  });
  return scored.sort((left, right) => right.score - left.score).slice(0, 1);
}

function sheetProblem(usable: Candidate[], mapping: Mapping, sheets: string[]): StatementError | null {
  if (sheets.length === 0) return null;
  if (mapping.sheet && !sheets.includes(mapping.sheet)) {
    return new StatementError(`The workbook has no sheet "${mapping.sheet}".`, "sheet");
  }
  const names = usable.filter(({ score }) => score >= 2).map(({ table }) => `"${table.sheet}"`);
  return names.length > 1
    ? new StatementError(`The sheets ${names.join(" and ")} could each be the statement.`, "sheet")
    : null;
}

export async function findLayout(file: StatementFile, mapping: Mapping, prefix: string): Promise<Layout> {
  const tables = await tablesOf(file);
  const sheets = tables.flatMap(({ sheet }) => sheet ?? []);
  const named = tables.filter(({ sheet }) => sheet !== undefined && sheet === mapping.sheet);
  const candidates = (named.length > 0 ? named : tables).flatMap((table) => headerOf(table, mapping));
  const [best] = candidates.sort((left, right) => right.score - left.score);
  if (!best) throw new StatementError("The file holds no table. A statement is CSV, TSV or xlsx, with headings.");

  const { table, header } = best;
  const headings = header.cells.map((cell) =>
    String(cell)
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim()
      .slice(0, 200),
  );
  const ours = new RegExp(`${prefix}[0-9A-Z]{16}`, "i");
  const holdsOurs = (index: number): boolean =>
    table.head.some(({ line, cells }) => line > header.line && ours.test(String(cells[index])));
  const layout = { table, sheets, headerLine: header.line, headings, columns: {} };
  try {
    findColumns(layout.columns, headings, mapping, holdsOurs);
    return { ...layout, problem: sheetProblem(candidates, mapping, sheets) };
  } catch (error) {
    if (!(error instanceof StatementError)) throw error;
    const problem = new StatementError(`Line ${header.line}: ${error.message}`, error.answer);
    return { ...layout, problem: sheetProblem(candidates, mapping, sheets) ?? problem };
  }
}
