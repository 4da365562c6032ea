/** How far past its due day a statement is. Each holds up to that many days. */
export const AGES = [
  { id: "current", label: "Not yet due", days: 0 },
  { id: "30", label: "1–30 days late", days: 30 },
  { id: "60", label: "31–60 days late", days: 60 },
  { id: "older", label: "Over 60 days late", days: Number.POSITIVE_INFINITY },
] as const;

export type Age = (typeof AGES)[number]["id"];

/** The lists of an account. Each figure opens one. */
export const ACCOUNT_LISTS = {
  statements: "Statements",
  unbilled: "Not yet billed",
  entries: "All entries",
  paid: "Payments",
  recorded: "Recorded by hand",
  reserved: "Reserved",
} as const;

export type AccountList = keyof typeof ACCOUNT_LISTS;

/** What the partner is asked to quote when it pays. */
export function statementNumber(number: number): string {
  return `ST-${String(number).padStart(6, "0")}`;
}
