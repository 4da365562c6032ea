import { loadOrders } from "../../engine/store/orders";
import { causeOfFault } from "../../orders/differences";
import { exponentOf, type Money } from "../../orders/money";
import type { Order } from "../../orders/order";
import { checkOf, findingOf } from "../../orders/watch/faults";
import { FAULT_KINDS, type Fault, type Question } from "../../orders/watch/watch";
import type { Database } from "../../platform/database/database";
import { Prisma } from "../../platform/database/generated/client";
import { rowsOf } from "../../platform/database/query";
import { MAY_ASK } from "./due";

/** The faults of watched orders that are neither fixed nor answered for. They are found by their cases, so sound orders cost nothing. */

export interface OpenFault extends Fault {
  id: string;
  orderId: string;
  /** When the order was made. */
  madeAt: number;
}

export type OpenQuestion = OpenFault & Question & { finding: string };

interface EvidenceRecord {
  kind: "payment" | "booking";
  provider: string;
  id: string;
  status: string;
  amount: Money;
  /** It is one too many, or lacks its counterpart. */
  isAtFault: boolean;
}

export type Finding<One extends OpenFault = OpenFault> = Omit<One, "records"> & {
  /** Null for a record that bears none. */
  orderNumber: string | null;
  /** Every payment and booking of the order. */
  evidence: EvidenceRecord[];
};

function sizeOf({ atRisk }: Fault): number {
  return atRisk.amount / 10 ** exponentOf(atRisk.currency);
}

export async function openFaults(db: Database): Promise<OpenFault[]> {
  const rows = await rowsOf<{ id: string; madeAt: Date; faults: Fault[]; resolved: string[] | null }>(
    db,
    Prisma.sql`
    SELECT id, created_at AS "madeAt", p.watch->'faults' AS faults, p.resolved
    FROM orders, json_to_record(progress) AS p(watch json, resolved json)
    WHERE id = ANY(ARRAY(SELECT order_id FROM cases WHERE closed_at IS NULL AND cause = ANY(${FAULT_KINDS.map(causeOfFault)}::text[])))
      AND partner_id = ''`,
  );
  const faults = rows.flatMap(({ id, madeAt, faults: all, resolved }) =>
    all
      .map((fault, index) => ({ ...fault, id: `${id}.${index}`, orderId: id, madeAt: madeAt.getTime() }))
      .filter((fault) => !resolved?.includes(findingOf(fault))),
  );
  return largestFirst(faults);
}

export async function openQuestions(db: Database): Promise<OpenQuestion[]> {
  const rows = await rowsOf<{ id: string; madeAt: Date; questions: Question[]; resolved: string[] | null }>(
    db,
    Prisma.sql`
    SELECT id, created_at AS "madeAt", questions, progress -> 'resolved' AS resolved
    FROM orders, json_extract_path(progress, 'watch', 'questions') questions
    WHERE id = ANY(ARRAY(SELECT order_id FROM watched_orders WHERE due = ANY(${MAY_ASK}::text[]))) AND questions IS NOT NULL`,
  );
  return largestFirst(
    rows.flatMap(({ id, madeAt, questions, resolved }) =>
      questions
        .map((one, index) => ({
          ...one,
          id: `${id}.q${index}`,
          orderId: id,
          madeAt: madeAt.getTime(),
          finding: findingOf(one),
        }))
        .filter((one) => !resolved?.includes(checkOf(one))),
    ),
  );
}

/** In the currency that has most faults, and then in each other. */
function largestFirst<One extends OpenFault>(faults: One[]): One[] {
  const counts = new Map<string, number>();
  for (const { atRisk } of faults) counts.set(atRisk.currency, (counts.get(atRisk.currency) ?? 0) + 1);
  const currencies = [...counts]
    .sort(([a, left], [b, right]) => right - left || (a < b ? -1 : 1))
    .map(([code]) => code);
  const rank = ({ atRisk }: Fault): number => currencies.indexOf(atRisk.currency);
  return faults.sort(
    (left, right) => rank(left) - rank(right) || sizeOf(right) - sizeOf(left) || (left.id < right.id ? -1 : 1),
  );
}

/** `shown` gives an order's number as the reader may see it. */
export async function withEvidence<One extends OpenFault>(
  db: Database,
  faults: One[],
  shown: (number: string, order: Order) => string = (number) => number,
): Promise<Finding<One>[]> {
  const orders = await loadOrders(
    db,
    faults.map(({ orderId }) => orderId),
  );
  return faults.map(({ records, ...fault }) => {
    const order = orders.get(fault.orderId);
    const { number = null, payments = [], bookings = [] } = order?.watch ?? {};
    const evidence = [
      ...payments.map((one) => ({ ...one, kind: "payment" as const })),
      ...bookings.map((one) => ({ ...one, kind: "booking" as const, amount: one.cost })),
    ].map(({ kind, provider, id, status, amount }) => ({
      ...{ kind, provider, id, status, amount },
      isAtFault: records.includes(id),
    }));
    return { ...fault, orderNumber: order && number ? shown(number, order) : null, evidence };
  });
}

const BATCH_SIZE = 500;

export async function* inFindings<One extends OpenFault>(
  db: Database,
  faults: One[],
  shown?: Parameters<typeof withEvidence>[2],
): AsyncGenerator<Finding<One>[]> {
  for (let at = 0; at < faults.length; at += BATCH_SIZE)
    yield await withEvidence(db, faults.slice(at, at + BATCH_SIZE), shown);
}

export function evidenceText({ evidence }: Finding): string {
  return evidence.map(({ id, status }) => `${id} (${status})`).join(", ");
}
