import { hotelText, NO_HOTEL } from "../../engine/store/order-listings";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { all, rowsOf } from "../../platform/database/query";
import { containing, wordsOf } from "./spellings";

/** More than this many hotels are not listed together. */
export const MOST_HOTELS = 50;
const MOST_WORDS = 8;

export interface Hotel {
  id: number;
  name: string;
  /** The text is its whole name. */
  isExact: boolean;
}

/** Those whose name has each word, and first the one with that very name: up to one more than `MOST_HOTELS`. */
export async function findHotels(db: Database, typed: string): Promise<Hotel[]> {
  const [whole, words] = [hotelText(typed), wordsOf(typed).slice(0, MOST_WORDS)];
  if (whole === NO_HOTEL || words.length === 0) return [];
  return rowsOf<Hotel>(
    db,
    Prisma.sql`SELECT id::float8, name, text = ${whole} AS "isExact" FROM hotels
      WHERE text = ${whole} OR ${all(words.map(containing))}
      ORDER BY text <> ${whole}, text LIMIT ${MOST_HOTELS + 1}`,
  );
}
