import { z } from "zod";

/** Months are calendar months in UTC, written YYYY-MM. */
export const monthInput = z.string().regex(/^2\d{3}-(0[1-9]|1[0-2])$/, "Give a month as YYYY-MM.");

export function monthOf(at: number | Date): string {
  return new Date(at).toISOString().slice(0, 7);
}

/** `until` is the start of the next month. */
export function monthSpan(month: string): { from: number; until: number } {
  const start = new Date(`${month}-01T00:00:00Z`);
  return { from: start.getTime(), until: Date.UTC(start.getUTCFullYear(), start.getUTCMonth() + 1) };
}

/** Its first and last days. */
export function daysOf(month: string): { from: string; to: string } {
  return { from: `${month}-01`, to: new Date(monthSpan(month).until - 1).toISOString().slice(0, 10) };
}
