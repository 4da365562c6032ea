import { excerpt, textOf } from "../cells";
import type { Cell, Row } from "../table";
import { currencyIn, decimalOf, type Written, writtenIn } from "./amounts";
import type { Answers, DateOrder, DecimalMark } from "./answers";
import { dateReader } from "./dates";
import type { Layout } from "./layout";
import { BadValue, Convention, ReadingError, Undecided } from "./questions";

const NOTHING = /^([-–—]+|n\/?a|#n\/a|null|none|nan)$/i;
const SCIENTIFIC = /^\d([.,]\d+)?e\+\d+$/i;

/** Reads one row's cells as fields, and learns the file's habits as it goes. */
export class Values<Field extends string> {
  readonly marks: Convention<DecimalMark>;
  readonly order: Convention<DateOrder>;
  readonly dateOf: (text: string) => string;
  row: Row = { line: 0, cells: [] };
  /** The field being read, for an error to name. */
  field: Field | undefined;

  constructor(
    private readonly layout: Layout<Field>,
    answers: Answers,
  ) {
    this.marks = new Convention("decimal", answers.decimal);
    this.order = new Convention("dates", answers.dates);
    this.dateOf = dateReader(this.order, layout.table.sheet?.date1904);
  }

  /** The columns and habits, whether from the file or from the answers given. */
  get understood(): Pick<Answers, "decimal" | "dates" | "sheet"> & { columns: Partial<Record<Field, string>> } {
    const { columns, headings, table } = this.layout;
    const found = Object.entries<number | undefined>(columns).flatMap(([field, index]) =>
      index === undefined ? [] : [[field, headings[index]]],
    );
    const habits = { decimal: this.marks.choice, dates: this.order.choice, sheet: table.sheet?.name };
    return { columns: Object.fromEntries(found), ...habits };
  }

  /** The error again, with its line and column. */
  placed(error: BadValue): ReadingError {
    const index = (this.field && this.layout.columns[this.field]) ?? 0;
    const value = excerpt(textOf(this.row.cells[index]), 40);
    const place = `Line ${this.row.line}, column "${this.layout.headings[index]}"`;
    const fault = /^=[^"]/.test(value)
      ? "is a formula with no result. Open the file in a spreadsheet program, and save it"
      : error.message;
    const Kind = error instanceof Undecided ? Undecided : ReadingError;
    return new Kind(`${place}: ${value ? `"${value}"` : "an empty cell"} ${fault}.`, error.answer);
  }

  private cell(field: Field): Cell {
    this.field = field;
    const index = this.layout.columns[field];
    const cell = index === undefined ? "" : (this.row.cells[index] ?? "");
    if (typeof cell !== "string") return cell;
    const text = cell.trim();
    // ="…" is how an export stops a spreadsheet from changing a value.
    if (text[0] === "=" && text[1] === '"') return text.slice(2, -1);
    return text.length < 5 && NOTHING.test(text) ? "" : text;
  }

  /** A number is as it is shown, with any leading zeros, unless its format makes a quantity of it. */
  text(field: Field): string {
    const cell = this.cell(field);
    if (typeof cell === "string") return cell;
    if (typeof cell === "number") return String(cell);
    const text = textOf(cell);
    return /\d[.,]\d/.test(text) ? String(cell.value) : text;
  }

  /** An id, of which every character counts. */
  exact(field: Field): string {
    const written = this.text(field);
    const text = written[0] === "'" ? written.slice(1) : written;
    if (SCIENTIFIC.test(text) || (this.layout.table.sheet && this.isHugeNumber(field, text))) {
      throw new BadValue("has been rounded by a spreadsheet. Export the column as text");
    }
    return text;
  }

  private isHugeNumber(field: Field, text: string): boolean {
    return typeof this.cell(field) !== "string" && Math.abs(Number(text)) >= 1e15;
  }

  date(field: Field): string | null {
    const text = this.text(field);
    return text === "" ? null : this.dateOf(text);
  }

  written(field: Field): Written | null {
    const cell = this.cell(field);
    return cell === "" ? null : writtenIn(cell);
  }

  /** By its column or beside the amount. Null for a symbol that several currencies share, and undefined for none. */
  currencyOf(column: Field, amount: Field, written: Written | null): string | null | undefined {
    const text = this.text(column);
    const stated = text ? currencyIn(text) : undefined;
    if (text && stated === undefined) throw new BadValue("is not a currency");
    this.field = amount;
    const beside = written?.currency;
    if (beside && stated && beside !== stated) throw new BadValue(`is not in the row's currency, ${stated}`);
    return stated ?? beside ?? (stated === null || beside === null ? null : undefined);
  }

  /** Reads only for what the row shows of the file's habits. Its faults are reported when its turn comes. */
  glance(amounts: (Written | null)[], dates: readonly Field[]): void {
    for (const { digits } of amounts.filter((one) => one !== null))
      if (typeof digits === "string") unlessBad(() => decimalOf(digits, this.marks));
    for (const field of dates) unlessBad(() => this.date(field));
  }
}

export function unlessBad<Value>(read: () => Value): Value | null {
  try {
    return read();
  } catch (error) {
    if (error instanceof BadValue) return null;
    throw error;
  }
}
