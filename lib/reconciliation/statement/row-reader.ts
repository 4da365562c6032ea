import { type Line, referenceReader } from "../../model/findings";
import { amountOf, currencyIn, decimalOf, takeApart, type Written } from "./amounts";
import { fold } from "./columns";
import { Convention, Undecided } from "./convention";
import { dateReader } from "./dates";
import type { Layout } from "./layout";
import {
  BadValue,
  type Cell,
  type DateOrder,
  type DecimalMark,
  type Field,
  type Mapping,
  type Row,
  StatementError,
} from "./mapping";

const TOTAL =
  /^(grand ?|sub[- ]?|sous[- ])?(totals?|totale|totaal|sum|summe|gesamt(summe|betrag)?|zwischensumme|(opening |closing )?balance|saldo)(?![\w-])/i;
const NOTHING = /^([-–—]+|n\/?a|#n\/a|null|none|nan)$/i;
const CANCELLED = /^(cancel|canx|cxl|cnx|void|storn|annul|anulad|geannul)(?!.*(able|bar)$)/;
const CONFIRMED = /^(confirm|booked|ok$|active|bestatigt|gebucht|conferm|bevestigd)/;
const CREDIT = /^(credit(note|memo)?|refund|gutschrift|avoir|abono)$/;
/** Printable ASCII, less the @ of an address. */
const IDENTIFIER = /^[ -?A-~]{1,100}$/;
const SCIENTIFIC = /^\d([.,]\d+)?e\+\d+$/i;

/** What a word in the status or type column says. Any other says nothing, and the amounts decide. */
function meaningOf(word: string): "cancelled" | "confirmed" | "credit" | null {
  const folded = fold(word);
  return CANCELLED.test(folded)
    ? "cancelled"
    : CONFIRMED.test(folded)
      ? "confirmed"
      : CREDIT.test(folded)
        ? "credit"
        : null;
}

/** Turns the rows of one file into lines, and learns the file's habits as it goes. */
export class RowReader {
  readonly marks: Convention<DecimalMark>;
  readonly order: Convention<DateOrder>;
  private readonly dateOf: (cell: Cell) => string;
  private readonly ourReference: (text: string) => string | null;
  private readonly usualCurrency: string | undefined;
  private readonly meanings = new Map<string, ReturnType<typeof meaningOf>>();
  private readonly sums = new Map<string, { rows: number; amount: number }>();
  private cells: Cell[] = [];
  /** The field being read, for an error to name. */
  private field: Field = "amount";

  constructor(
    private readonly layout: Layout,
    mapping: Mapping,
    prefix: string,
    private readonly onlyCurrency?: string,
  ) {
    this.marks = new Convention("decimal", mapping.decimal);
    this.order = new Convention("dates", mapping.dates);
    this.dateOf = dateReader(this.order);
    this.ourReference = referenceReader(prefix);
    const words = layout.headings[layout.columns.amount ?? 0]?.split(/[\s_()[\],/]+/) ?? [];
    this.usualCurrency = words.map(currencyIn).findLast(Boolean) ?? mapping.currency;
  }

  /** Null for a row that is not data: a title, a blank, a note, repeated headings or a total. */
  read({ line, cells }: Row): Line | null {
    if (line <= this.layout.headerLine) return null;
    this.cells = cells;
    try {
      return this.isData() ? this.lineOf(line) : null;
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      const index = this.layout.columns[this.field] ?? 0;
      const value = String(cells[index] ?? "")
        .trim()
        .replace(/\p{Cc}/gu, " ")
        .slice(0, 40);
      const place = `Line ${line}, column "${this.layout.headings[index]}"`;
      const Kind = error instanceof Undecided ? Undecided : StatementError;
      throw new Kind(`${place}: ${value ? `"${value}"` : "an empty cell"} ${error.message}.`, error.answer);
    }
  }

  /** Reads only for what the row shows of the file's habits. Its faults are reported when its turn comes. */
  glance({ line, cells }: Row): void {
    if (line <= this.layout.headerLine) return;
    this.cells = cells;
    for (const field of ["amount", "credit", "booked", "checkIn", "checkOut"] as const) {
      try {
        const written = field === "amount" || field === "credit" ? this.written(field) : this.date(field);
        if (written && typeof written === "object") decimalOf(written.digits, this.marks);
      } catch (error) {
        if (!(error instanceof BadValue)) throw error;
      }
    }
  }

  private cell(field: Field): Cell {
    this.field = field;
    const index = this.layout.columns[field];
    const cell = index === undefined ? "" : (this.cells[index] ?? "");
    if (typeof cell === "number") return cell;
    const text = cell.trim();
    // ="…" is how an export stops a spreadsheet from changing a value.
    if (text.startsWith('="')) return text.slice(2, -1);
    return text.length < 5 && NOTHING.test(text) ? "" : text;
  }

  private isData(): boolean {
    const [ours, theirs] = [String(this.cell("reference")), String(this.cell("supplierReference"))];
    const amount = this.cell("amount");
    if (amount === this.layout.headings[this.layout.columns.amount ?? 0]) return false;
    if (ours && theirs && amount !== "" && !TOTAL.test(ours) && !TOTAL.test(theirs)) return true;
    if (this.ourReference(ours)?.length === 20) return true;
    const filled = this.cells.map((cell) => String(cell).trim()).filter(Boolean);
    if (TOTAL.test(ours) || TOTAL.test(theirs)) return false;
    if (!ours && !theirs && filled.some((cell) => TOTAL.test(cell)))
      return this.cell("checkIn") !== "" && !TOTAL.test(filled[0] ?? "");
    if (amount !== "" || this.cell("credit") !== "") return true;
    // With no amount, only a row that names a booking is one. It is then refused, unless it is cancelled.
    return [ours, theirs].some((text) => /^[^\s:#]*\d[^\s:]*$/.test(text));
  }

  private lineOf(line: number): Line | null {
    const { cells, layout } = this;
    if (
      cells.length > layout.headings.length &&
      cells.slice(layout.headings.length).some((cell) => String(cell).trim())
    ) {
      throw new StatementError(`Line ${line} has more values than there are headings. Is a quotation mark missing?`);
    }
    const [said, type] = [this.meaning("status"), this.meaning("type")];
    const status = said === "cancelled" || type === "cancelled" ? "cancelled" : said === "confirmed" ? said : null;
    const { amount, currency } = this.money(status === "cancelled");
    const read: Line = {
      line,
      theirId: this.theirId(),
      reference: this.ourReference(String(this.cell("reference"))),
      amount: said === "credit" || type === "credit" ? 0 - Math.abs(amount) : amount,
      currency,
      status,
      booked: this.date("booked"),
      checkIn: this.date("checkIn"),
      checkOut: this.date("checkOut"),
    };
    return this.isBareTotal(read) ? null : read;
  }

  /** A total without a label names no booking and no date, and equals the rows above it. */
  private isBareTotal({ theirId, booked, checkIn, checkOut, amount, currency }: Line): boolean {
    const sum = this.sums.get(currency) ?? { rows: 0, amount: 0 };
    const bare = !theirId && !booked && !checkIn && !checkOut && this.cell("reference") === "";
    if (bare && sum.rows > 1 && sum.amount === amount) return true;
    if (sum.rows++ === 0) this.sums.set(currency, sum);
    sum.amount += amount;
    return false;
  }

  private meaning(field: "status" | "type"): ReturnType<typeof meaningOf> {
    const word = String(this.cell(field));
    const known = this.meanings.get(word);
    if (known !== undefined) return known;
    const meaning = meaningOf(word);
    if (this.meanings.size < 100) this.meanings.set(word, meaning);
    return meaning;
  }

  private theirId(): string | null {
    const cell = this.cell("supplierReference");
    if (typeof cell === "number" ? Math.abs(cell) >= 1e15 : SCIENTIFIC.test(cell)) {
      throw new BadValue("has been rounded by a spreadsheet. Export the column as text");
    }
    const text = String(cell).replace(/^'/, "");
    // Words or an address in this column describe a fee, or name a guest. Neither is kept.
    return IDENTIFIER.test(text) && !(text.includes(" ") && !/\d/.test(text)) ? text : null;
  }

  private date(field: Field): string | null {
    const cell = this.cell(field);
    return cell === "" ? null : this.dateOf(cell);
  }

  private written(field: "amount" | "credit"): Written | number | null {
    const cell = this.cell(field);
    return typeof cell === "number" ? cell : cell ? takeApart(cell) : null;
  }

  /** An empty amount needs no currency of its own, and a total without a label often has none. */
  private currencyAbove(empty: boolean): string | undefined {
    const bare = this.cell("reference") === "" && this.cell("supplierReference") === "" && this.sums.size === 1;
    return empty || bare ? [...this.sums.keys()][0] : undefined;
  }

  private money(mayBeEmpty: boolean): { amount: number; currency: string } {
    const stated = String(this.cell("currency"));
    const column = stated ? currencyIn(stated) : null;
    if (column === undefined) throw new BadValue("is not a currency");
    const credit = this.written("credit");
    const debit = this.written("amount");
    if (debit === null && credit === null && !mayBeEmpty) throw new BadValue("is not an amount");
    const either = debit ?? credit;
    const beside = typeof either === "number" ? undefined : either?.currency;
    if (beside && column && beside !== column) throw new BadValue(`is not in the row's currency, ${column}`);
    const unmarked = beside === undefined ? this.onlyCurrency : undefined;
    const currency = column ?? beside ?? this.usualCurrency ?? this.currencyAbove(either === null) ?? unmarked;
    this.field = "amount";
    if (!currency) throw new BadValue("names no currency, and nor does its row", "currency");
    const charged = debit === null ? 0 : amountOf(debit, currency, this.marks);
    this.field = "credit";
    return { amount: charged - (credit === null ? 0 : Math.abs(amountOf(credit, currency, this.marks))), currency };
  }
}
