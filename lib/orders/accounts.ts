import type { Money } from "./money";
import { totalsOf } from "./watch/sums";

/** The ledger's accounts and the kinds of journal. Debits are positive. */

export const GENERAL_ACCOUNTS = [
  "guests",
  "sales",
  "cost",
  "fees",
  "disputes",
  "write_offs",
  "exchange",
  "in_transit",
  "bank",
] as const;

export type LedgerAccount = (typeof GENERAL_ACCOUNTS)[number] | `${"provider" | "supplier" | "partner"}:${string}`;

export const JOURNAL_LABELS = {
  sale: "Sale",
  payment: "Payment",
  refund: "Refund",
  dispute: "Dispute",
  write_off: "Write-off",
  cost: "Cost",
  cancellation_fee: "Cancellation fee",
  fee: "Provider's fee",
  exchange: "Exchange",
  payout: "Payout",
  bank: "Bank line",
  adjustment: "Adjustment",
} as const;

export type JournalKind = keyof typeof JOURNAL_LABELS;

export interface Line {
  account: LedgerAccount;
  /** In minor units. */
  amount: number;
}

/** Lines in one currency that sum to zero. */
export interface Posting {
  kind: JournalKind;
  currency: string;
  lines: Line[];
}

/** A journal as it was posted. `at` is the date that it counts under. */
export interface PostedJournal extends Posting {
  id: string;
  at: number;
  happenedAt: number;
  source: string | null;
  orderId: string | null;
  supplier: string | null;
  partnerId: string | null;
  reference: string | null;
  rate: string | null;
}

export function transfer(debit: LedgerAccount, credit: LedgerAccount, amount: number): Line[] {
  return [
    { account: debit, amount },
    { account: credit, amount: -amount },
  ];
}

/** What takes the ledger from one set of postings to another: at most one for each kind and currency. */
export function difference(from: readonly Posting[], to: readonly Posting[]): Posting[] {
  const sums: Posting[] = [];
  const add = ({ kind: given, currency, lines }: Posting, sign: number): void => {
    const kind = given === "payment" ? "sale" : given;
    let sum = sums.find((one) => one.kind === kind && one.currency === currency);
    if (!sum) {
      sum = { kind, currency, lines: [] };
      sums.push(sum);
    }
    for (const { account, amount } of lines) {
      const line = sum.lines.find((one) => one.account === account);
      if (line) line.amount += sign * amount;
      else sum.lines.push({ account, amount: sign * amount });
    }
  };
  for (const posting of to) add(posting, 1);
  for (const posting of from) add(posting, -1);
  for (const sum of sums) {
    sum.lines = sum.lines.filter(({ amount }) => amount !== 0);
    // The sale stands as it was, and only who holds its money has changed.
    if (sum.kind === "sale" && !sum.lines.some(({ account }) => account === "sales")) sum.kind = "payment";
  }
  return sums.filter(({ lines }) => lines.length > 0);
}

/** What postings leave in an account, in each currency where that is something. */
export function sumsIn(postings: readonly Posting[], account: LedgerAccount): Money[] {
  const amounts: Money[] = [];
  for (const { currency, lines } of postings)
    for (const line of lines) if (line.account === account) amounts.push({ amount: line.amount, currency });
  return (amounts.length > 1 ? totalsOf(amounts) : amounts).filter(({ amount }) => amount !== 0);
}

const MARGIN_ACCOUNTS = ["sales", "cost", "disputes", "write_offs"] as const;

/** Before providers' fees. With a cost in another currency it has two parts, since no rate is known. */
export function marginOf(postings: readonly Posting[]): Money[] {
  const parts: Money[] = [];
  for (const account of MARGIN_ACCOUNTS) parts.push(...sumsIn(postings, account));
  return totalsOf(parts.map(({ amount, currency }) => ({ amount: -amount, currency })));
}
