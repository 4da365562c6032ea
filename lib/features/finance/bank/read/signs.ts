import type { Layout } from "../../../../platform/tables/reading/layout";
import { ReadingError, type UnclearLines } from "../../../../platform/tables/reading/questions";
import type { Row } from "../../../../platform/tables/table";
import type { TableLine } from "./balances";
import type { BankField } from "./choices";
import { type BankMapping, directionIn } from "./columns";

interface Clues {
  credit: number;
  debit: number;
  /** Of CR or DR beside the amount. */
  mark: number;
  /** In the direction's column. */
  word: string;
  /** The cells that hold no field. */
  others: string[];
}

type Entry = Omit<Clues, "others"> & { line: TableLine; row: Row };

/** Which way each line's money went. A bank says so by a sign, by a word, or by a column for each way. */
export class Signs {
  private readonly entries: Entry[] = [];
  /** The first place where some other column says that money went out. */
  private hint: { line: number; word: string } | undefined;

  constructor(
    private readonly layout: Layout<BankField>,
    private readonly mapping: BankMapping,
    private readonly unclear: UnclearLines,
  ) {}

  add(line: TableLine, row: Row, { others, ...clues }: Clues): void {
    this.entries.push({ ...clues, line, row });
    const word = this.hint ? undefined : others.find((text) => text !== "-" && directionIn(text) < 0);
    if (word) this.hint = { line: row.line, word };
  }

  /** Gives each line its signed amount. */
  settle(): void {
    const { amount, direction } = this.layout.columns;
    if (amount === undefined) this.byColumn();
    else if (direction !== undefined) this.byWord();
    else this.checkSigned();
  }

  private ask(row: Row, concern: string): void {
    if (this.mapping.lines?.[row.line] !== "read") this.unclear.ask(row, concern);
  }

  /** Some banks write all money out with a minus. */
  private byColumn(): void {
    const usual = Math.sign(this.entries.reduce((sum, { debit }) => sum + Math.sign(debit), 0)) || 1;
    for (const { line, row, credit, debit } of this.entries) {
      line.amount = credit - debit * usual;
      if (credit && debit) this.ask(row, "has both money in and money out. Reading it takes one from the other.");
      else if (debit * usual < 0) this.ask(row, "has money out with the opposite sign. Reading it makes it money in.");
    }
  }

  private byWord(): void {
    const signed = this.entries.some(({ line }) => line.amount < 0);
    for (const { line, row, word } of this.entries) {
      const way = directionIn(word);
      if (signed && way * line.amount < 0)
        this.ask(row, `says "${word}" against its sign. Reading it goes by the sign.`);
      else if (!signed && way === 0 && line.amount !== 0)
        this.ask(row, "does not say whether money came in or went out. Reading it makes it money in.");
      else if (!signed && way < 0) line.amount = 0 - line.amount;
    }
  }

  /** With no line going out, the sign may be somewhere that was not read. */
  private checkSigned(): void {
    const { entries, hint, mapping } = this;
    if (entries.some(({ line }) => line.amount < 0)) return;
    if (hint && mapping.columns.direction === undefined) {
      const question = "Which column gives the direction, if any?";
      throw new ReadingError(
        `No amount has a minus, but line ${hint.line} says "${hint.word}". ${question}`,
        "columns",
      );
    }
    if (!entries.some(({ mark }) => mark > 0)) return;
    for (const { row } of entries.filter(({ mark }) => mark === 0))
      this.ask(row, "has no CR, which other lines have, so it may be money out. Reading it makes it money in.");
  }
}
