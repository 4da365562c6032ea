import { z } from "zod";

export function text(maxLength: number): z.ZodString {
  return z
    .string()
    .trim()
    .max(maxLength, `must be at most ${maxLength} characters`)
    .regex(/^[^\0]*$/, "must not contain a NUL character");
}

export const id = text(300);

/** Pasted text, without the spaces, quotes and invisible characters that come along with it. */
export const search = text(300).transform((pasted) =>
  pasted.replace(/\p{Cf}/gu, "").replace(/^[\s"'`“”‘’<]+|[\s"'`“”‘’>,;]+$/g, ""),
);

/** Keyset paging: the rows that the list puts before or after this one. */
export const paging = { before: id.optional(), after: id.optional() };
