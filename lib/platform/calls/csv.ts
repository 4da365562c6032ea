import { z } from "zod";
import { type Money, toDecimal } from "../../orders/money";
import { type Clock, clockIn } from "./clock";

type Maybe<Value> = Value | null | undefined;

export interface Column<Row> {
  heading: string;
  /** Its heading then names the zone. */
  zoned?: boolean;
  cell(row: Row, clock: Clock): Maybe<string | number>;
}

function isZone(zone: string): boolean {
  try {
    return Boolean(clockIn(zone));
  } catch {
    return false;
  }
}

export const timeZone = z.string().max(100).refine(isZone, "must be a time zone such as Europe/Paris or UTC");

const FORMULA = /^(?:\s*[=+\-@＝＋－＠]|[\t\r\n'])/;
const NUMBER = /^[\s($€£¥]*[\d.,][\d\s.,]*(?:e[+-]?\d+)?[%)\s]*$/i;
const MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}";
const DATE = new RegExp(
  `^\\s*(?:\\d{1,4}(?:[-/: T]\\d{1,4}){1,5}|(?:\\d{1,2}[-/ ]?)?${MONTH}[-/ ]?\\d{1,4}|\\d{1,2}[-/ ]?${MONTH})\\s*$`,
  "i",
);
const TRUTH = /^(?:true|false)$/i;
const NOT_TEXT = new RegExp([FORMULA, NUMBER, DATE, TRUTH].map(({ source }) => source).join("|"), "i");

/** Quotes do not stop a spreadsheet from running `=1+1`, or from reading `007` as 7. An apostrophe does. */
function asText(text: string): string {
  return text && NOT_TEXT.test(text) ? `'${text}` : text;
}

export function textColumn<Row>(heading: string, read: (row: Row) => Maybe<string>): Column<Row> {
  return { heading, cell: (row) => asText(read(row) ?? "") };
}

export function numberColumn<Row>(heading: string, read: (row: Row) => Maybe<number>): Column<Row> {
  return { heading, cell: read };
}

/** A calendar date, `YYYY-MM-DD`, which belongs to no zone. */
export function dayColumn<Row>(heading: string, read: (row: Row) => Maybe<string>): Column<Row> {
  return {
    heading,
    cell(row): string {
      const day = read(row) ?? "";
      return /^\d{4}-\d\d-\d\d$/.test(day) ? day : asText(day);
    },
  };
}

/** Unix milliseconds or a `Date`. */
export function timeColumn<Row>(heading: string, read: (row: Row) => Maybe<number | Date>): Column<Row> {
  return {
    heading,
    zoned: true,
    cell(row, clock): string {
      const at = read(row);
      return at ? clock(typeof at === "number" ? at : at.getTime()) : "";
    },
  };
}

/** Exact major units. Give its currency a `textColumn` beside it. */
export function amountColumn<Row>(heading: string, read: (row: Row) => Maybe<Money>): Column<Row> {
  return {
    heading,
    cell(row): string {
      const money = read(row);
      return money ? toDecimal(money) : "";
    },
  };
}

/** Excel splits on semicolons or tabs in some locales. */
const NEEDS_QUOTES = /[",;\t\r\n\ufeff]|^ | $/;

function field(cell: Maybe<string | number>): string {
  if (typeof cell !== "string") return String(cell ?? "");
  return cell && NEEDS_QUOTES.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

/** Each row is written before the next is drawn, so rows that are made as they are asked for never pile up. */
export function csvWriter<Row>(
  columns: Column<Row>[],
  zone: string,
): { headings: string; lines(rows: Iterable<Row>): string } {
  const clock = clockIn(zone);
  const headings = columns.map(({ heading, zoned }) => field(zoned ? `${heading} (${zone})` : heading));
  return {
    // Without the byte order mark, Excel does not read the file as UTF-8.
    headings: `\ufeff${headings.join(",")}\r\n`,
    lines(rows): string {
      let text = "";
      const cells: Maybe<string | number>[] = columns.map(() => "");
      const fields = columns.map(() => "");
      for (const row of rows) {
        for (let index = 0; index < columns.length; index++) {
          const cell = (columns[index] as Column<Row>).cell(row, clock);
          // Most cells of a sorted list repeat the one above.
          if (cell === cells[index]) continue;
          cells[index] = cell;
          fields[index] = field(cell);
        }
        text += `${fields.join(",")}\r\n`;
      }
      return text;
    },
  };
}
