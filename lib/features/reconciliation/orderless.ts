import type { Money } from "../../orders/money";
import type { Database } from "../../platform/database/database";
import type { Detail, FindingState } from "./shared";

/** A provider's record under our prefix that had no order when a list was read. */
export interface OrderlessRecord {
  /** The finding's. */
  id: string;
  runId: string;
  provider: string;
  kind: "booking" | "hold" | "charge" | "refund";
  reference: string | null;
  theirId: string | null;
  amount: Money;
  checkIn: string | null;
  /** `recreated`: an order has its reference now. `gone`: the provider no longer shows it live. */
  status: "missing" | "recreated" | "decided" | "gone";
  orderId: string | null;
}

export interface Orderless {
  found: number;
  /** How many still have no order, and no decision. */
  missing: number;
  /** Those come first. */
  records: OrderlessRecord[];
}

interface Row extends Pick<OrderlessRecord, "id" | "runId" | "provider" | "orderId">, Omit<Orderless, "records"> {
  detail: Detail;
  state: FindingState;
}

const PAYMENT_KINDS: Partial<Record<string, OrderlessRecord["kind"]>> = { held: "hold", refunded: "refund" };

function recordOf({ id, runId, provider, orderId, state, detail }: Row): OrderlessRecord {
  const { source, reference, supplierReference, theirs } = detail;
  const ended = state === "cleared" ? "gone" : "decided";
  return {
    ...{ id, runId, provider, reference, orderId },
    kind: source === "payments" ? (PAYMENT_KINDS[theirs?.status ?? ""] ?? "charge") : "booking",
    theirId: supplierReference,
    amount: { amount: Math.abs(theirs?.amount ?? 0), currency: theirs?.currency ?? "" },
    checkIn: theirs?.checkIn ?? null,
    status: orderId ? "recreated" : state === "open" ? "missing" : ended,
  };
}

/** What those runs showed, and no run had shown before `since`. With a null `most`, every record is given. */
export async function findOrderless(
  { prisma }: Database,
  runIds: string[],
  since: Date,
  most: number | null,
): Promise<Orderless> {
  // A further payment's reference is its order's twenty characters and a suffix.
  const rows = await prisma.$queryRaw<Row[]>`
    SELECT f.id, f.run_id AS "runId", f.provider, f.detail, f.state, o.id AS "orderId", count(*) OVER ()::int AS found,
      count(*) FILTER (WHERE f.state = 'open' AND o.id IS NULL) OVER ()::int AS missing
    FROM findings f LEFT JOIN orders o ON o.reference = left(f.detail ->> 'reference', 20)
    WHERE f.opened_at >= ${since} AND f.id IN (
      SELECT finding_id FROM reconciliation_items WHERE run_id = ANY(${runIds}::text[]) AND outcome = 'unknown_to_us')
    ORDER BY f.state = 'open' AND o.id IS NULL DESC, f.detail ->> 'reference', f.provider, f.id
    LIMIT ${most === null ? null : most + 1}::int`;
  const { found = 0, missing = 0 } = rows[0] ?? {};
  return { found, missing, records: rows.slice(0, most ?? undefined).map(recordOf) };
}
