import { type LedgerAccount, transfer } from "../../../orders/accounts";
import type { Payout } from "../../../platform/database/generated/client";
import type { NewJournal } from "../ledger/post";
import { feeOf, type StoredRow } from "./rows";
import { isUndone } from "./shared";

/** Each reading posts the difference from the last, so the same news posts nothing, by whichever way it comes. */

type Figures = Pick<Payout, "provider" | "id" | "amount" | "currency" | "status" | "madeAt" | "revision">;

function prefixOf({ provider, id, revision }: Figures): string {
  return `payout:${provider}:${id}:${revision}`;
}

export function payoutJournals(before: Figures | null, after: Figures, undoneAt: number): NewJournal[] {
  const sent = (payout: Figures | null): number => (payout && !isUndone(payout) ? Number(payout.amount) : 0);
  const amount = sent(after) - sent(before);
  const at = isUndone(after) ? undoneAt : after.madeAt.getTime();
  const lines = transfer("in_transit", `provider:${after.provider}`, amount);
  return amount === 0
    ? []
    : [{ source: prefixOf(after), kind: "payout", at, currency: after.currency, lines, reference: after.id }];
}

function isSameExchange(left: StoredRow | undefined, right: StoredRow | undefined): boolean {
  return (
    left?.gross === right?.gross &&
    left?.original === right?.original &&
    left?.originalCurrency === right?.originalCurrency
  );
}

/** The order has posted its capture, refund or dispute. The row adds the fee, and the exchange at the provider's own figures. */
export function rowJournals(payout: Figures, before: StoredRow[], after: StoredRow[]): NewJournal[] {
  const account: LedgerAccount = `provider:${payout.provider}`;
  const prefix = prefixOf(payout);
  const journals: NewJournal[] = [];

  function post(row: StoredRow, part: string, kind: "fee" | "exchange", currency: string, amount: number): void {
    if (amount === 0) return;
    journals.push({
      source: `${prefix}:${row.id}:${part}`,
      kind,
      at: row.at,
      currency,
      lines: transfer(kind === "fee" ? "fees" : kind, account, amount),
      orderId: row.orderId ?? undefined,
      reference: payout.id,
      rate: (kind === "exchange" && row.rate) || undefined,
    });
  }

  function exchange(row: StoredRow | undefined, sign: 1 | -1): void {
    if (!row?.originalCurrency || row.original === null) return;
    post(row, `from${sign}`, "exchange", row.originalCurrency, sign * row.original);
    post(row, `to${sign}`, "exchange", row.currency, -sign * row.gross);
  }

  function change(old: StoredRow | undefined, row: StoredRow | undefined, either: StoredRow): void {
    post(either, "fee", "fee", either.currency, (row ? feeOf(row) : 0) - (old ? feeOf(old) : 0));
    if (isSameExchange(old, row)) return;
    exchange(old, -1);
    exchange(row, 1);
  }

  const left = new Map(before.map((row) => [row.id, row]));
  for (const row of after) {
    change(left.get(row.id), row, row);
    left.delete(row.id);
  }
  for (const old of left.values()) change(old, undefined, old);
  return journals;
}
