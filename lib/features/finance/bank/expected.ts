import type { LedgerAccount } from "../../../orders/accounts";
import { DAY_MS } from "../../../orders/durations";
import type { Money } from "../../../orders/money";
import type { BankLine } from "../../../platform/database/generated/client";
import type { Transaction } from "../../keyed-forms";

/** A payment that the bank ought to show. Its amount is positive for money in. */
export interface Expected extends Money {
  /** The same each time, and unlike any other's, such as `payout:stripe:po_1`. */
  id: string;
  label: string;
  href: string;
  /** What a matched line posts to, against `bank`. */
  account: LedgerAccount;
  /** Texts that name it alone. */
  references: string[];
  /** The first and last days on which a line of its amount is taken for it, with no reference. Null if on none. */
  days: { from: string; to: string } | null;
  /** Another amount that would settle it. */
  otherAmount?: number;
  /** A line that names it may pay only a part. */
  inParts?: boolean;
}

/** One kind of party that money moves to or from. Each is listed in `counterparties.ts`. */
export interface Counterparty {
  /** Paid or not: the matcher knows which lines it has matched to each. */
  expected(transaction: Transaction): Promise<Expected[]>;
  /** What a person can match a line to, with no expected payment. */
  accounts(transaction: Transaction): Promise<Pick<Expected, "account" | "label">[]>;
  /** Why a person may not post that line to that account. */
  objections?(transaction: Transaction, line: BankLine, account: LedgerAccount): Promise<string[]>;
}

export function dayAt(at: number | Date): string {
  return new Date(at).toISOString().slice(0, 10);
}

export function dayAfter(day: string, days: number): string {
  return dayAt(Date.parse(day) + days * DAY_MS);
}
