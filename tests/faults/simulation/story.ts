import { orderReferenceOf } from "../../../lib/sandbox/references";
import type { Site } from "../support/site";

const MOST_STORIES = 3;

/** What happened to the first few orders that broke the promise, since the run's database is about to go. */
export async function storiesOf({ db, control }: Site, violations: string[]): Promise<string[]> {
  const named = violations.flatMap((line) => /\((\w+)\)$/.exec(line)?.[1] ?? []);
  const references = [...new Set(named.map((one) => orderReferenceOf(one)))];
  const stories: string[] = [];
  for (const reference of references.slice(0, MOST_STORIES)) {
    const { rows } = await db.pool.query(
      `SELECT concat_ws(' ', at, what) AS line FROM orders o, LATERAL (
        SELECT at, 0 AS kind, seq, concat_ws(' ', kind, to_state, facts) AS what FROM history WHERE stream = o.id
        UNION ALL SELECT sent_at, 1, seq, concat_ws(' ', 'call', step, outcome) FROM calls WHERE order_id = o.id
        UNION ALL SELECT received_at, 2, 0, concat_ws(' ', 'event', type, outcome) FROM provider_events WHERE order_id = o.id
      ) AS happened WHERE o.reference = $1 ORDER BY at, kind, seq`,
      [reference],
    );
    const { bookings, payments } = await control.books();
    const records = [...bookings, ...payments].filter((one) => orderReferenceOf(one.reference) === reference);
    stories.push([reference, ...rows.map(({ line }) => line), ...records.map((one) => JSON.stringify(one))].join("\n"));
  }
  return stories;
}
