import type { Payout } from "../../../connectors/contract";
import type { Payout as StoredPayout } from "../../../platform/database/generated/client";
import type { StoredRow } from "./rows";
import type { Itemised } from "./shared";

/** What one reading says of a payout. */
export interface Told extends Omit<Payout, "status"> {
  /** Null from a file, which does not say. */
  status: Payout["status"] | null;
  /** False if its amount is only the sum of its rows. */
  stated: boolean;
  sequence?: number;
  rows: StoredRow[];
  /** `whole` rows are surely all of them. A `file` may have been filtered. `unread` asked for none. */
  extent: "whole" | "file" | "incomplete" | "waiting" | "manual" | "unread";
  undoneAt?: number;
}

export function netOf(rows: StoredRow[]): number {
  return rows.reduce((sum, { gross, fee }) => sum + gross - fee, 0);
}

export function addsUp({ itemised, amount, net }: Pick<StoredPayout, "itemised" | "amount" | "net">): boolean {
  return (itemised === "complete" || itemised === "unnamed") && amount === net;
}

/** A file with fewer columns, or a key with fewer rights, takes nothing away. */
function filled(row: StoredRow, from: StoredRow | undefined): StoredRow {
  if (!from) return row;
  const exchange = row.original === null && row.gross === from.gross ? from : row;
  return {
    ...row,
    original: exchange.original,
    originalCurrency: exchange.originalCurrency,
    rate: row.rate ?? from.rate,
    paymentId: row.paymentId ?? from.paymentId,
    itemId: row.itemId ?? from.itemId,
    reference: row.reference ?? from.reference,
  };
}

/** Rows that are known to add up give way only to others that are surely whole. */
export function mergeRows(old: StoredPayout | null, before: StoredRow[], { rows, extent }: Told): StoredRow[] {
  const known = new Map(before.map((row) => [row.id, { ...row }]));
  const told = new Map(rows.map((row) => [row.id, row]));
  if (extent !== "whole" && old && addsUp(old)) return [...known.values()].map((row) => filled(row, told.get(row.id)));
  const merged = [...told.values()].map((row) => filled(row, known.get(row.id)));
  return extent === "whole" ? merged : [...merged, ...[...known.values()].filter(({ id }) => !told.has(id))];
}

export function itemisedOf({ extent }: Told, rows: StoredRow[], stated: boolean, remainder: number): Itemised {
  if (rows.length === 0 && (extent === "manual" || extent === "waiting")) return extent;
  if (extent !== "whole" && extent !== "file" && (remainder !== 0 || rows.length === 0)) return "incomplete";
  if (rows.some(({ tie }) => tie === "unnamed")) return "unnamed";
  return stated ? "complete" : "unchecked";
}
