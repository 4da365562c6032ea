import type { Judgement } from "../../orders/watch/watch";
import { Prisma } from "../../platform/database/generated/client";

const { sql } = Prisma;

/**
 * Why an order has yet to be told what is stored about it. `changed`: something is new. `suspect`: that, and it is not
 * plainly sound, so it goes first. `waiting`: nothing is new, but a later list could show that something is missing.
 * `asking`: nothing is new, and it has a question. That opens no case, so this is how it is found.
 */
export type Due = "changed" | "suspect" | "waiting" | "asking";

/** Every order with a question is one of these, unless it has news and looks sound. */
export const MAY_ASK: Due[] = ["suspect", "waiting", "asking"];

export function dueOnceTold(judgement: Judgement | undefined): Due | null {
  if (judgement?.waiting) return "waiting";
  return judgement?.questions ? "asking" : null;
}

/** `keys` selects a column of order keys, which may repeat or be null. They are locked in order, so writers do not deadlock. */
export function markDueSql(keys: Prisma.Sql, due: Due = "changed"): Prisma.Sql {
  return sql`
    INSERT INTO watched_orders AS o (key, due)
    SELECT DISTINCT key, ${due}::text FROM (${keys}) AS marked (key) WHERE key IS NOT NULL ORDER BY 1
    ON CONFLICT (key) DO UPDATE SET due = excluded.due, changes = o.changes + 1`;
}
