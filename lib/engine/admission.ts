import { coalesce } from "../platform/database/coalesce";
import type { Database } from "../platform/database/database";

/**
 * How many of each one process works on at once. They are counted apart, so that checkouts that wait for a slow
 * supplier shut out neither reads nor providers' events. `checkouts` also counts those that outlast their requests.
 * `arrivals` wait for their API key to be looked up, and `repeats` for the first request with their key.
 */
export const MOST_AT_ONCE = {
  arrivals: 8192,
  changes: 2048,
  repeats: 4096,
  checkouts: 2048,
  reads: 1024,
  events: 1024,
};

/** Every new checkout asks, so that a pause holds in every process from the moment that it is committed. */
export function createPauseReader({ hot }: Database): (supplier: string) => Promise<boolean> {
  return coalesce(async (suppliers: string[]) => {
    const { rows } = await hot.query<{ supplier: string }>({
      name: "paused-suppliers",
      text: "SELECT supplier FROM supplier_pauses",
    });
    return suppliers.map((name) => rows.some(({ supplier }) => supplier === name));
  });
}
