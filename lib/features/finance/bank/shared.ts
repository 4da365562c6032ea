/** Why something in a bank's file is not one of its lines. */
export const BANK_SKIP_REASONS = {
  title: "Above the headings",
  headings: "The headings again",
  note: "Text, with no amount",
  total: "A total, which adds up",
  balance: "A balance",
  pending: "Not booked by the bank",
  hidden: "Hidden in the workbook",
  asked: "Skipped on request",
} as const;

export type BankSkipReason = keyof typeof BANK_SKIP_REASONS;

export const LINE_STATES = ["open", "matched", "not_ours"] as const;
export type LineState = (typeof LINE_STATES)[number];

export type MatchedBy = "reference" | "amount" | "person";

export const BANK_PATH = "/finance/bank";
