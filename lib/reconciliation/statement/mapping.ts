import { z } from "zod";
import { currencySchema } from "../../model/money-schema";
import { textSchema } from "../../model/requests";
import { DATE_ORDERS, DECIMAL_MARKS, FIELDS } from "./choices";

export type Field = (typeof FIELDS)[number];
export type DecimalMark = (typeof DECIMAL_MARKS)[number];
export type DateOrder = (typeof DATE_ORDERS)[number];

/** What a person has said about a supplier's files. Whatever is left out is read from the file. */
export const mappingSchema = z.object({
  /** Each field's heading. An empty one means that the file has no such column. */
  columns: z.partialRecord(z.enum(FIELDS), textSchema(200)).default({}),
  decimal: z.enum(DECIMAL_MARKS).optional(),
  dates: z.enum(DATE_ORDERS).optional(),
  /** For amounts that name none. */
  currency: currencySchema.optional(),
  sheet: textSchema(200).optional(),
});

export type Mapping = z.output<typeof mappingSchema>;

/** A workbook's numbers stay numbers, since they need no decimal mark. Its dates become ISO text. */
export type Cell = string | number;

export interface Row {
  line: number;
  cells: Cell[];
}

export interface StatementFile {
  name: string;
  size: number;
  /** From the start, each time that it is called. */
  bytes(): AsyncIterable<Buffer>;
}

/** The file cannot be imported as it stands. `answer` is the part of the mapping that would settle it. */
export class StatementError extends Error {
  constructor(
    message: string,
    readonly answer?: keyof Mapping,
  ) {
    super(message);
  }
}

/** One value cannot be read. Whoever knows its line and column makes a `StatementError` of it. */
export class BadValue extends StatementError {}
