import { loadOrderJournals } from "../../engine/store/journals";
import { marginOf, type PostedJournal, sumsIn } from "../../orders/accounts";
import type { Money } from "../../orders/money";
import type { Order } from "../../orders/order";
import { collectorOf, ledgerPosition } from "../../orders/postings";
import { recordPosition, recordsOf } from "../../orders/watch/postings";
import { foreignPart } from "../../orders/watch/standing";
import type { Watch } from "../../orders/watch/watch";
import type { Database } from "../../platform/database/database";

/** What an order has cost and earned, and when, as the ledger has it. */

/** The first booking and capture, and the latest refund. */
type Dates = Partial<Record<"bookedAt" | "capturedAt" | "refundedAt" | "cancelledAt", number>>;

/** All but `cost` are in the price's currency. An amount is null if it has a part in another, or is not known. */
export type OrderResult = Record<"cost" | "margin" | "disputed" | "writtenOff", Money | null> & Dates;

function ownDates(order: Order, journals: PostedJournal[]): Dates {
  const collected = (journal: PostedJournal): number => sumsIn([journal], collectorOf(order))[0]?.amount ?? 0;
  const own = journals.filter(({ source }) => source === null);
  return {
    bookedAt: own.find(({ kind }) => kind === "cost")?.happenedAt,
    capturedAt: own.find((one) => collected(one) > 0)?.happenedAt,
    refundedAt: own.findLast((one) => one.kind === "refund" && collected(one) < 0)?.happenedAt,
    cancelledAt: order.state === "cancelled" ? order.changedAt : undefined,
  };
}

/** A provider's list says when a record was made, and not when it was captured, refunded or cancelled. */
function watchedDates(watch: Watch): Dates {
  return { bookedAt: foreignPart(watch).bookings[0]?.madeAt };
}

function resultOf(order: Order, journals: PostedJournal[]): OrderResult {
  const { watch, terms } = order;
  const records = watch && recordsOf(watch);
  const position = records ? records.flatMap(recordPosition) : ledgerPosition(order);
  const { currency } = terms.price;
  const sole = ([first = { amount: 0, currency }, second]: Money[]): Money | null => (second ? null : first);
  const inPrice = (sums: Money[]): Money | null => (sums.every((one) => one.currency === currency) ? sole(sums) : null);
  const lacks = (kind: string): boolean => records?.every((record) => record.kind !== kind) ?? false;
  const dates = watch ? watchedDates(watch) : ownDates(order, journals);
  return Object.assign(dates, {
    cost: lacks("booking") ? null : sole(sumsIn(position, "cost")),
    margin: lacks("booking") || lacks("payment") ? null : inPrice(marginOf(position)),
    disputed: lacks("payment") ? null : inPrice(sumsIn(position, "disputes")),
    writtenOff: watch ? null : inPrice(sumsIn(position, "write_offs")),
  });
}

/** Reads those orders' journals, and gives the result of any of them. */
export async function resultsFor(db: Database, orderIds: string[]): Promise<(order: Order) => OrderResult> {
  const journals = new Map(orderIds.map((id) => [id, [] as PostedJournal[]]));
  for (const journal of await loadOrderJournals(db, orderIds)) journals.get(journal.orderId ?? "")?.push(journal);
  return (order) => resultOf(order, journals.get(order.id) ?? []);
}
