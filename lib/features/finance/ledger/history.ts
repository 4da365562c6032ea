import { z } from "zod";
import { difference, type JournalKind, type Posting } from "../../../orders/accounts";
import { capturedOn, inPriceCurrency } from "../../../orders/balance";
import type { Order } from "../../../orders/order";
import { furtherPayments } from "../../../orders/payments/payments";
import { collectorOf, entry, isPaidOut, isWithheld } from "../../../orders/postings";
import type { Transaction } from "../../keyed-forms";

/** Dates an order's postings from its history. The record says how much there is in all, and history says when. */

const money = z.object({ amount: z.number(), currency: z.string() });
const item = money.extend({ status: z.string(), refund: z.string().optional(), dispute: z.string().optional() });
const bookRequest = z.object({ cost: money });

interface Happening {
  at: number;
  kind: string;
  fromState: string | null;
  toState: string | null;
  facts: unknown;
}

type Dated = Posting & { at: number };

interface Past {
  happenings: Happening[];
  /** What the supplier was asked to book at, before any change. Erasure takes it. */
  bookedCost: z.infer<typeof money> | undefined;
}

export async function loadPasts(client: Transaction, ids: string[]): Promise<(orderId: string) => Past> {
  const pasts = new Map<string, Past>(ids.map((id) => [id, { happenings: [], bookedCost: undefined }]));
  const pastOf = (id: string): Past => pasts.get(id) as Past;
  if (ids.length === 0) return pastOf;
  const entries = await client.$queryRaw<(Happening & { stream: string })[]>`
    SELECT stream, (extract(epoch FROM at) * 1000)::float8 AS at, kind, from_state AS "fromState", to_state AS "toState",
      facts::json
    FROM history WHERE stream = ANY(${ids}) AND kind IN ('transition', 'refund', 'dispute', 'loss', 'override') ORDER BY stream, seq`;
  for (const one of entries) pastOf(one.stream).happenings.push(one);
  const changed = entries.filter(({ toState }) => toState === "modifying").map(({ stream }) => stream);
  const calls = await client.call.findMany({
    where: { orderId: { in: changed }, step: "book" },
    orderBy: { seq: "asc" },
  });
  for (const { orderId, request } of calls)
    if (request)
      pastOf(orderId).bookedCost = bookRequest.safeParse(JSON.parse(Buffer.from(request).toString())).data?.cost;
  return pastOf;
}

/** Names the sale, cost, refund or dispute that a happening is about, and gives where it then stood. */
function positionAfter(
  order: Order,
  { bookedCost }: Past,
  { kind, toState, facts }: Happening,
): [string, Posting[]] | null {
  const collector = collectorOf(order);
  const supplier = `supplier:${order.terms.supplier}` as const;
  const cost = bookedCost ?? order.agreed.booking?.cost;
  if (toState === "supplier_booked" && cost) return ["cost", entry("cost", "cost", supplier, cost)];
  if (toState === "payment_captured")
    return ["sale", entry("sale", collector, "sales", money.safeParse(facts).data ?? order.terms.price)];
  const { data } = item.safeParse(facts);
  if (!data) return null;
  if (kind === "refund")
    return [`refund ${data.refund}`, isPaidOut(data.status) ? entry("refund", "sales", collector, data) : []];
  if (kind !== "dispute") return null;
  return [`dispute ${data.dispute}`, isWithheld(data.status) ? entry("dispute", "disputes", collector, data) : []];
}

/** The record dates these itself. Unless it is a top-up, the guest owed its amount from the checkout on. */
function furtherCharges(order: Order, until: number): Dated[] {
  return furtherPayments(order).flatMap((payment) => {
    const { at, purpose } = payment;
    const amount = inPriceCurrency(order, at < until ? capturedOn(payment) : 0);
    const [kind, credit] = purpose === "top_up" ? (["sale", "sales"] as const) : (["payment", "guests"] as const);
    return entry(kind, collectorOf(order), credit, amount).map((posting) => ({ ...posting, at }));
  });
}

/** What can account for the rest of each kind of journal. */
function explains(kind: JournalKind, { kind: happened, fromState, toState }: Happening): boolean {
  const isEnd = toState === "cancelled" || toState === "voided";
  if (kind === "cost" || kind === "cancellation_fee") return isEnd || fromState === "modifying";
  if (kind === "refund" || kind === "dispute") return happened === kind;
  const isSold = toState === "confirmed" && fromState !== "modifying" && fromState !== "cancelling";
  return isSold || (kind !== "sale" && (happened === "loss" || happened === "override"));
}

/** Postings that add up to `missing`. From `until` on, the order's commits posted for themselves. */
export function replay(order: Order, past: Past, missing: Posting[], until: number): Dated[] {
  const happenings = past.happenings.filter(({ at }) => at < until);
  const positions = new Map<string, Posting[]>();
  const dated = happenings.flatMap((happening) => {
    const [name, position] = positionAfter(order, past, happening) ?? [];
    if (!name || !position) return [];
    const moved = difference(positions.get(name) ?? [], position);
    positions.set(name, position);
    return moved.map((posting) => ({ ...posting, at: happening.at }));
  });
  dated.push(...furtherCharges(order, until));
  const rest = difference(dated, missing).map((posting) => {
    const cause = happenings.findLast((one) => explains(posting.kind, one)) ?? happenings.at(-1);
    return { ...posting, at: cause?.at ?? order.createdAt };
  });
  return [...dated, ...rest].sort((left, right) => left.at - right.at);
}
