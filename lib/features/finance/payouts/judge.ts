import { formatMoney, type Money, sameMoney } from "../../../orders/money";
import { providerLabel } from "../../../orders/wording";
import type { Payout } from "../../../platform/database/generated/client";
import type { Found } from "./findings";
import type { Item, PaymentRecord } from "./records";
import { type StoredRow, seenAmount } from "./rows";
import type { FindingKind } from "./shared";

/** Holds one payment's rows, from every payout, to what its order knows. */

type Difference = [kind: FindingKind, amount: Money, detail: string];

const NOUNS: Readonly<Record<string, string>> = {
  payment: "a payment",
  refund: "a refund",
  refund_returned: "the return of a refund",
  dispute: "a dispute",
  dispute_returned: "the return of a dispute",
};

export function isOfPayment({ kind }: StoredRow): boolean {
  return kind in NOUNS;
}

export function foundIn(row: StoredRow, [kind, amount, detail]: Difference, subject = row.id): Found {
  const { provider, payoutId, id: rowId, orderId, paymentId, at } = row;
  return { id: `${provider}:${kind}:${subject}`, kind, payoutId, rowId, orderId, paymentId, at, amount, detail };
}

export function foundOf(
  payout: Pick<Payout, "provider" | "id" | "currency" | "madeAt">,
  kind: FindingKind,
  amount: bigint,
  detail: string,
): Found {
  const { provider, id: payoutId, currency, madeAt } = payout;
  const about = { payoutId, rowId: null, orderId: null, paymentId: null, at: madeAt.getTime() };
  return {
    id: `${provider}:${kind}:${payoutId}`,
    kind,
    ...about,
    amount: { amount: Number(amount), currency },
    detail,
  };
}

function size({ amount, currency }: Money): Money {
  return { amount: Math.abs(amount), currency };
}

function listing(row: StoredRow): string {
  return `${providerLabel(row.provider)} lists ${NOUNS[row.kind]} of ${formatMoney(size(seenAmount(row)))}`;
}

function inOtherCurrency(row: StoredRow, { currency }: Money): Difference {
  const detail = `${listing(row)}, and the order is in ${currency}. The row does not say what it was in ${currency}, so nothing is compared or exchanged.`;
  return ["not_compared", seenAmount(row), detail];
}

function judgeCapture(rows: StoredRow[], { captured }: PaymentRecord): Found[] {
  const last = rows.at(-1);
  if (!last) return [];
  const foreign = rows.find((row) => seenAmount(row).currency !== captured.currency);
  if (foreign) return [foundIn(foreign, inOtherCurrency(foreign, captured))];
  const settled = rows.reduce((sum, row) => sum + seenAmount(row).amount, 0);
  if (settled === captured.amount) return [];
  const theirs = formatMoney({ ...captured, amount: settled }) + (rows.length > 1 ? ` in ${rows.length} rows` : "");
  const detail = `${providerLabel(last.provider)} settled ${theirs}, and the order has captured ${formatMoney(captured)}.`;
  return [
    foundIn(last, ["amount_differs", { ...captured, amount: settled - captured.amount }, detail], last.paymentId ?? ""),
  ];
}

/** A provider's report need not give an item the id that its events did, so the amount can stand in for it. */
function judgeItems(rows: StoredRow[], items: Item[], mayRepeat: boolean): Found[] {
  const named = new Set(rows.map(({ itemId }) => itemId));
  const left = new Set(items);
  return rows.flatMap((row) => {
    const seen = seenAmount(row);
    const isLike = (one: Item): boolean => one.currency !== seen.currency || sameMoney(one, size(seen));
    const item =
      [...left].find(({ id }) => id !== null && id === row.itemId) ??
      [...left].find((one) => (one.id === null || !named.has(one.id)) && isLike(one));
    if (!item) return foundIn(row, ["not_on_order", seen, `${listing(row)}, which the order does not have.`]);
    if (!mayRepeat) left.delete(item);
    if (item.currency !== seen.currency) return foundIn(row, inOtherCurrency(row, item));
    const amount = seen.amount - (row.kind.endsWith("_returned") ? item.amount : -item.amount);
    const detail = `${listing(row)}, and the order has ${formatMoney(item)}.`;
    return amount === 0 ? [] : foundIn(row, ["amount_differs", { ...seen, amount }, detail]);
  });
}

/** `rows` are oldest first. */
export function judgePayment(rows: StoredRow[], record: PaymentRecord | undefined): Found[] {
  if (!record)
    return rows.map((row) => {
      const whose = row.orderId
        ? "under an order's reference, and that order has no such payment"
        : "that belongs to no order";
      return foundIn(row, ["no_order", seenAmount(row), `${listing(row)} ${whose}.`]);
    });
  const { refunds, disputes } = record;
  const of = (kind: StoredRow["kind"]): StoredRow[] => rows.filter((row) => row.kind === kind);
  // A dispute that was won can be charged back again, and each time it is first returned.
  const isRepeated = of("dispute_returned").length > 0;
  return [
    ...judgeCapture(of("payment"), record),
    ...judgeItems(of("refund"), refunds, false),
    ...judgeItems(
      of("refund_returned"),
      refunds.filter(({ status }) => status === "failed"),
      false,
    ),
    ...judgeItems(
      of("dispute"),
      disputes.filter(({ status }) => status !== "inquiry"),
      isRepeated,
    ),
    ...judgeItems(
      of("dispute_returned"),
      disputes.filter(({ status }) => status === "won" || of("dispute").length > 1),
      false,
    ),
  ];
}
