// Apart from the reader, so that `onceover --help` loads none of it.

export const BANK_FIELDS = [
  "date",
  "amount",
  "debit",
  "credit",
  "direction",
  "currency",
  "balance",
  "reference",
  "description",
  "account",
  "status",
] as const;

export type BankField = (typeof BANK_FIELDS)[number];
