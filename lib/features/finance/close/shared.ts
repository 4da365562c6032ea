export const CLOSE_PATH = "/finance/close";

/** What a month is held against, in the order that money takes. */
export const CHECK_LABELS = {
  months: "Earlier months",
  orders: "Orders",
  payouts: "Payouts",
  bank: "Bank",
  suppliers: "Suppliers",
  partners: "Partners",
  ledger: "Ledger",
} as const;

export type CheckName = keyof typeof CHECK_LABELS;
