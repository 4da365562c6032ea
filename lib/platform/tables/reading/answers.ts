import { z } from "zod";
import { currencySchema } from "../../../orders/money-schema";
import { textSchema } from "../../../orders/requests";
import { DATE_ORDERS, DECIMAL_MARKS, TREATMENTS } from "./choices";

export type DecimalMark = (typeof DECIMAL_MARKS)[number];
export type DateOrder = (typeof DATE_ORDERS)[number];

export const MOST_ANSWERS = 1000;
export const nameSchema = textSchema(200);

/** What a person can say about any file. Whatever is left out is read from the file. */
export const answersSchema = z.object({
  /** Each field's heading. An empty one means that the file has no such column. */
  columns: z.partialRecord(z.string(), nameSchema).default({}),
  decimal: z.enum(DECIMAL_MARKS).optional(),
  dates: z.enum(DATE_ORDERS).optional(),
  /** For amounts that name none. */
  currency: currencySchema.optional(),
  sheet: nameSchema.optional(),
  /** A workbook's hidden rows. */
  hidden: z.enum(TREATMENTS).optional(),
  /** By line number. */
  lines: z.record(z.string().regex(/^[1-9]\d{0,8}$/), z.enum(TREATMENTS)).optional(),
});

export type Answers = z.output<typeof answersSchema>;

/** What would settle a question. Each kind of file has its own meanings for `words`. */
export type Answer = keyof Answers | "words" | "ignored" | "balances";
