import { formatMoney } from "../../../../orders/money";
import { Account, excerpt, filledCells, fold, textOf } from "../../../../platform/tables/cells";
import { overflows, repeatsHeadings } from "../../../../platform/tables/grid";
import { amountOf, type Written, writtenIn } from "../../../../platform/tables/reading/amounts";
import { FileCurrency } from "../../../../platform/tables/reading/currency";
import { CUT_OFF, Habits, OPEN_END, SHIFTED } from "../../../../platform/tables/reading/habits";
import type { Layout } from "../../../../platform/tables/reading/layout";
import type { Reader } from "../../../../platform/tables/reading/pass";
import { BadValue, ReadingError, UnclearLines, Undecided } from "../../../../platform/tables/reading/questions";
import { isOnlyTotal, labelIn } from "../../../../platform/tables/reading/totals";
import { unlessBad, Values } from "../../../../platform/tables/reading/values";
import type { Row } from "../../../../platform/tables/table";
import type { BankSkipReason } from "../shared";
import { type BalanceKind, balanceIn, type TableLine } from "./balances";
import type { BankField } from "./choices";
import { type BankMapping, directionIn, VOCABULARY } from "./columns";
import { Signs } from "./signs";
import { accountOf, checkCount, MOST_TEXT } from "./statement";

const MONEY = ["amount", "credit", "debit"] as const;
const NOT_BOOKED = /^(pending|vorgemerkt|umsatzvorgemerkt|declined|failed|reverted|cancell?ed|rejected|scheduled)$/;
const IBAN = /\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b/;
const DATE = /\d{1,4}[./-]\d\d?[./-]\d{2,4}/;

/** A row that states a balance. Its figure is read last, once the file's currency and decimal mark are known. */
export interface StatedBalance {
  kind: BalanceKind;
  written: Written;
}

/** Decides what each row is: a line of the account, something to skip for a reason, or a question. */
export class BankReader implements Reader<TableLine> {
  readonly fields: Values<BankField>;
  readonly currency: FileCurrency;
  readonly left = new Account<BankSkipReason>();
  readonly stated: StatedBalance[] = [];
  /** From a title above the headings. */
  account = "";
  private readonly unclear = new UnclearLines();
  private readonly signs: Signs;
  private readonly habits: Habits;
  /** The columns that hold no field. */
  private readonly others: number[];
  private readonly lines: TableLine[] = [];
  private readonly totals: { row: Row; amounts: number[] }[] = [];
  private finished = false;

  constructor(
    private readonly layout: Layout<BankField>,
    private readonly mapping: BankMapping,
    fileName: string,
  ) {
    const { columns, headings } = layout;
    const { amount, credit, debit, balance, date, currency } = columns;
    this.fields = new Values(layout, mapping);
    const priced = { ...layout, columns: { ...columns, amount: amount ?? credit ?? debit } };
    this.currency = new FileCurrency(priced, { given: mapping.currency }, fileName);
    // Texts are of any length, so a short one is no sign that the file was cut off.
    const fixed = { amount: priced.columns.amount, date, currency };
    this.habits = new Habits({ ...layout, columns: fixed }, [amount, credit, debit, balance]);
    this.others = [...headings.keys()].filter((index) => !Object.values(columns).includes(index));
    this.signs = new Signs(layout, mapping, this.unclear);
  }

  read(row: Row): void {
    this.fields.row = row;
    try {
      this.place(row);
    } catch (error) {
      throw error instanceof BadValue ? this.fields.placed(error) : error;
    }
  }

  glance(row: Row): void {
    const { fields, mapping, layout } = this;
    if (mapping.lines?.[row.line] === "skip" || (row.hidden && mapping.hidden === "skip")) return;
    fields.row = row;
    if (row.line <= layout.headingLines[1] || !/\d/.test(fields.text("date"))) {
      this.currency.surveyText(row);
      return;
    }
    const amounts = [...MONEY, "balance" as const].map((field) => unlessBad(() => fields.written(field)));
    fields.glance(amounts, ["date"]);
    // A description names the currency that a payment was made in, which need not be the account's.
    this.currency.surveyRow({ ...row, cells: [] }, amounts.find(Boolean)?.currency);
  }

  finish(): void {
    this.signs.settle();
    const sum = (sign: number): number =>
      this.lines.reduce((all, { amount }) => all + (amount * sign >= 0 ? amount : 0), 0);
    const sums = [sum(0), sum(1), sum(-1)].map(Math.abs);
    for (const { row, amounts } of this.totals) {
      const odd = amounts.find((amount) => !sums.includes(Math.abs(amount)));
      const figure = formatMoney({ amount: odd ?? 0, currency: this.lines[0]?.currency ?? "XXX" });
      if (odd === undefined) this.left.skip(row, "total");
      else this.unclear.ask(row, `has no date, and its ${figure} is not what the lines add up to.`, false);
    }
    this.unclear.close();
    this.finished = true;
  }

  /** Nothing until the end, since a later row can show what an earlier one's sign means. */
  drain(): TableLine[] {
    return this.finished ? this.lines : [];
  }

  private place(row: Row): void {
    const { layout, mapping, left } = this;
    const [first, last] = layout.headingLines;
    const said = mapping.lines?.[row.line];
    const filled = filledCells(row);
    if ((row.line >= first && row.line <= last) || filled.length === 0) return;
    if (said === "skip") left.skip(row, "asked");
    else if (row.hidden && mapping.hidden === "skip") left.skip(row, "hidden");
    else if (row.hidden && !mapping.hidden && row.line > last)
      throw new ReadingError(`Line ${row.line} is hidden in the workbook.`, "hidden");
    else if (said === "read") this.take(row, true);
    else if (repeatsHeadings(layout, row)) left.skip(row, "headings");
    else if (this.takeBalance(row, filled)) left.skip(row, "balance");
    else if (row.line < first) this.placeTitle(row, filled);
    else if (NOT_BOOKED.test(fold(this.fields.text("status"))) || NOT_BOOKED.test(fold(this.fields.text("date"))))
      left.skip(row, "pending");
    else if (this.isDated() && this.hasAmount()) this.take(row);
    else this.placeUnusual(row, filled);
  }

  private isDated(): boolean {
    const text = this.fields.text("date");
    return /\d/.test(text) && !labelIn(text);
  }

  private hasAmount(): boolean {
    return MONEY.some((field) => this.fields.text(field) !== "");
  }

  private placeTitle(row: Row, filled: string[]): void {
    const { fields } = this;
    const isLine = /^\d/.test(fields.text("date")) && DATE.test(fields.text("date"));
    if (isLine && MONEY.some((field) => /\d[.,]\d\d$/.test(fields.text(field)) && !DATE.test(fields.text(field)))) {
      this.unclear.ask(row, "looks like a line of the account, but is above the headings.");
      return;
    }
    this.account ||= accountOf(IBAN.exec(filled.join(";"))?.[0] ?? "");
    this.left.skip(row, "title");
  }

  /** Whether the row is a balance. The label must lead it, since a payment's reference can be "Final balance". */
  private takeBalance(row: Row, filled: string[]): boolean {
    const { fields, layout } = this;
    const words = filled.filter((text) => /\p{L}{4}/u.test(text) && text !== fields.text("date"));
    const label = balanceIn(fields.text("date")) ? fields.text("date") : words.length === 1 ? words[0] : undefined;
    const kind = balanceIn(label ?? "");
    if (!kind) return false;
    const inTable = row.line > layout.headingLines[1];
    if (inTable && this.isDated() && label !== fields.text("date") && this.hasAmount()) {
      const isPlain = /^(opening|closing)|forward|saldo|kontostand|solde/i.test(label ?? "") && kind !== "other";
      const repeatsAmount = MONEY.some((field) => fields.text(field) === fields.text("balance") && fields.text(field));
      if (!isPlain && !repeatsAmount) {
        // A running balance shows whether it moved money.
        if (layout.columns.balance !== undefined) return false;
        this.unclear.ask(row, "could be the account's balance, or a payment that is called one.");
        return true;
      }
    }
    const figures = row.cells.flatMap((cell, index) => {
      const text = textOf(cell);
      const figure = text === label ? text.split(":")[1] : typeof cell === "string" ? text : cell;
      const written = figure === undefined || DATE.test(String(figure)) ? null : unlessBad(() => writtenIn(figure));
      if (!written) return [];
      const isOut = /\bDR\b/i.test(text) || (inTable && index === layout.columns.debit);
      const marked = inTable && directionIn(fields.text("direction")) < 0;
      return { ...written, negative: isOut || marked || (written.negative && !/\bCR\b/i.test(text)) };
    });
    const written = figures.at(-1);
    if (written) this.stated.push({ kind, written });
    return true;
  }

  private placeUnusual(row: Row, filled: string[]): void {
    const { fields, unclear, habits } = this;
    const named = VOCABULARY.fieldsNamedBy(filled);
    const text = filled.join();
    const amounts = MONEY.filter((field) => /\d/.test(fields.text(field)));
    if (named.includes("date") && named.length > 1)
      unclear.ask(row, "has other headings, so the rows below it may be in other columns.", false);
    else if (row.unended && habits.startsLikeTheLast(row)) unclear.ask(row, CUT_OFF, false);
    else if (amounts.some((field) => unlessBad(() => fields.written(field)))) {
      const currency = this.lines.at(-1)?.currency ?? this.currencyOf(amounts[0] as BankField);
      this.totals.push({ row, amounts: amounts.map((field) => this.figure(field, currency) ?? 0) });
    } else if (
      DATE.test(text) &&
      row.cells.length < this.layout.headings.length &&
      /\d[.,]\d\d(?![\d./-])/.test(text.replace(DATE, ""))
    )
      unclear.ask(row, "looks like a line of the account, but its values are not in the file's columns.", false);
    else if (fields.text("balance")) this.left.skip(row, "balance");
    else if (this.isDated() && filled.length > 1 && this.isDate())
      unclear.ask(row, "has a date, but no amount.", false);
    else this.left.skip(row, "note");
  }

  private isDate(): boolean {
    try {
      return this.fields.date("date") !== null;
    } catch (error) {
      if (error instanceof BadValue) return error instanceof Undecided;
      throw error;
    }
  }

  private currencyOf(field: BankField): string {
    const { fields, currency, mapping } = this;
    const own = fields.currencyOf("currency", field, fields.written(field));
    return own ? currency.check(own, Boolean(mapping.columns.currency)) : currency.usual(own === null);
  }

  /** To a bank, CR is money in and DR is money out. */
  private figure(field: BankField, currency: string): number | null {
    const written = this.fields.written(field);
    if (!written) return null;
    if (written.currency && written.currency !== currency)
      throw new BadValue(`is not in the row's currency, ${currency}`);
    const mark = this.markOf(field);
    return amountOf(mark ? { ...written, negative: mark < 0 } : written, currency, this.fields.marks);
  }

  private markOf(field: BankField): number {
    const text = textOf(this.fields.row.cells[this.layout.columns[field] ?? -1]);
    return directionIn(/(?<![a-z])[CD]R(?![a-z])/i.exec(text)?.[0] ?? "");
  }

  private doubtAbout(row: Row, { currency, description }: TableLine): string | undefined {
    const { habits, layout, lines } = this;
    if (row.unended && (row.cells.length < layout.headings.length || textOf(row.cells.at(-1)) !== "")) {
      if (habits.endsEarly(row, currency)) return CUT_OFF;
      if (habits.endsInOpenAmount(row, currency)) return OPEN_END;
    }
    if (habits.isShifted(row)) return SHIFTED;
    const isTotal = lines.length > 0 && isOnlyTotal(description) && this.fields.text("balance") === "";
    return isTotal ? "could be a total, or a payment that is called one." : undefined;
  }

  /** `vouched` is whether a person has said to read it. */
  private take(row: Row, vouched = false): void {
    const { fields, layout } = this;
    if (overflows(layout, row))
      throw new ReadingError(`Line ${row.line} has more values than there are headings. Is a quotation mark missing?`);
    if (MONEY.some((field) => row.merged?.includes(layout.columns[field] ?? -1)))
      throw new ReadingError(`Line ${row.line} shares its amount with another line, in a merged cell.`);
    const day = fields.date("date");
    if (!day) throw new BadValue("is not a date");
    const priced = MONEY.find((field) => fields.text(field) !== "");
    if (!priced) throw new ReadingError(`Line ${row.line} has no amount.`);
    const currency = this.currencyOf(priced);
    const [amount = 0, credit = 0, debit = 0] = MONEY.map((field) => this.figure(field, currency) ?? 0);
    const others = this.others.map((index) => textOf(row.cells[index]));
    const line: TableLine = {
      ...{ line: row.line, day, currency, amount, bankId: "", reversal: false },
      balance: this.figure("balance", currency),
      account: accountOf(fields.text("account")),
      description: excerpt(fields.text("description"), MOST_TEXT),
      reference: excerpt(fields.text("reference"), MOST_TEXT),
      details: excerpt(others.join(" "), MOST_TEXT),
    };
    const doubt = vouched ? undefined : this.doubtAbout(row, line);
    if (doubt) this.unclear.ask(row, doubt);
    this.signs.add(line, row, { credit, debit, mark: this.markOf("amount"), word: fields.text("direction"), others });
    this.habits.learn(row, "");
    checkCount(this.lines.push(line));
  }
}
