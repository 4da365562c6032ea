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

export function transfer(debit: LedgerAccount, credit: LedgerAccount, amount: number): Line[] {
  return [
    { account: debit, amount },
    { account: credit, amount: -amount },
  ];
}
