import { z } from "zod";
import { DAY_MS } from "../../model/durations";
import { textSchema } from "../../model/requests";

export function text(maxLength: number): z.ZodString {
  return textSchema(maxLength).trim();
}

export function requiredText(maxLength: number): z.ZodString {
  return text(maxLength).min(1, "must not be empty");
}

export const id = text(300);

/** What every list takes: a search, and the row that its page comes before or after. */
export const listInput = z.object({ q: text(300).optional(), before: id.optional(), after: id.optional() });

const day = z.iso.date("must be a date such as 2027-01-31").transform(Date.parse);

/** Days in UTC, so that a shared address means the same to everyone. `to` includes its day. */
export const periodInput = { from: day.optional(), to: day.transform((start) => start + DAY_MS).optional() };
