export const KINDS = [
  "duplicate_booking",
  "missing_at_supplier",
  "status_differs",
  "amount_differs",
  "dates_differ",
  "unknown_to_us",
  "made_elsewhere",
] as const;

export type Kind = (typeof KINDS)[number];

/** Why nothing is concluded about a row or an order. */
export const ASIDES = ["in_flight", "near_edge", "changed_since", "fee_unknown", "ended", "watched"] as const;

/** `linked` is a row that a person has given its order since the run. */
export type Outcome = Kind | (typeof ASIDES)[number] | "linked";

/** A supplier's list, the payment provider's lists, or a file. */
export type Source = "bookings" | "payments" | "statement";

/** What a person can decide about a finding. */
export const DECIDED_STATES = ["accepted", "disputed"] as const;
export type DecidedState = (typeof DECIDED_STATES)[number];

/** `settled` is never stored: it is an open finding whose case was closed on the order's page. */
export type FindingState = "open" | DecidedState | "linked" | "cleared" | "settled";

/** One row of any source. Amounts are minor units, negative for a credit or a refund. Dates are `YYYY-MM-DD`. */
export interface Line {
  line: number;
  /** The provider's own reference. */
  theirId: string | null;
  /** Kept only if it has our prefix, since other people's references can be guests' names. */
  reference: string | null;
  /** Whatever stands in that column, for a reader that asks for it. */
  number?: string;
  amount: number;
  currency: string;
  status: "confirmed" | "pending" | "cancelled" | "held" | "captured" | "refunded" | null;
  booked: string | null;
  checkIn: string | null;
  checkOut: string | null;
}

export type Figures = Pick<Line, "amount" | "currency" | "status" | "checkIn" | "checkOut">;

/** Both sides of one booking or payment. */
export interface Detail {
  source: Source;
  reference: string | null;
  supplierReference: string | null;
  /** Each row that the provider has for it. */
  rows: { line: number; amount: number }[];
  theirs: Figures | null;
  ours: Figures | null;
  /** It bears the order's reference, and is not the booking or payment that the order knows. */
  extra: boolean;
}

/** The dates by which a source can choose its rows. */
export const BASES = ["booked", "checkIn", "checkOut"] as const;
export type Basis = (typeof BASES)[number];

/** Both days are included. */
export interface Period {
  from: string;
  to: string;
  by: Basis;
}

/** A shared account can have millions of other people's bookings. A run lists this many, and counts the rest. */
export const MOST_LISTED = { elsewhere: 10_000 };

/** `rows` is the sum of the four counts that follow it. */
export interface Summary {
  rows: number;
  matched: number;
  differing: number;
  elsewhere: number;
  setAside: number;
  /** Bookings, not rows, and with orders that have no row. */
  outcomes: Partial<Record<Outcome, number>>;
  /** Bookings made elsewhere that every count includes, and that have no item. */
  unlisted?: number;
  totals: {
    currency: string;
    rows: number;
    theirs: number;
    /** What the same rows should come to, with the orders that are missing. Runs of 0.1.0 lack it. */
    ours?: number;
    /** How much of `theirs` is differences within the tolerance. */
    tolerated?: number;
    /** How much of `theirs` is for the `unlisted` bookings. */
    unlisted?: number;
    inQuestion: number;
  }[];
  period: Period | null;
  tolerance: string;
  /** What was not read, in a run that is complete without it. */
  caveat?: string;
}

/** Picks our reference out of a longer text. Null if it has none. */
export function referenceReader(prefix: string): (text: string) => string | null {
  const clean = new RegExp(`^${prefix}[0-9A-Z]{0,40}$`);
  const embedded = new RegExp(`${prefix}[0-9A-Z]{16}`);
  return (text) => {
    if (clean.test(text)) return text;
    const bare = text.toUpperCase().replace(/[^0-9A-Z]/g, "");
    return embedded.exec(bare)?.[0] ?? (clean.test(bare) ? bare : null);
  };
}

/** Entries in the system's stream whose text is a finding's reason, and so can be about an order's guest. */
export const FINDING_DECISIONS = [
  "findings_accepted",
  "findings_disputed",
  "findings_undone",
  "row_linked",
  "row_unlinked",
];

/** Why a line with anything on it is not compared. */
export const SKIP_REASONS = {
  title: "Above the headings",
  headings: "The headings again",
  note: "Text, with no booking's amount",
  total: "A total, which adds up",
  balance: "A balance",
  payment: "A payment, which bills nothing",
  hidden: "Hidden in the workbook",
  merged: "Shares the amount of the row above",
  asked: "Skipped on request",
} as const;

export type SkipReason = keyof typeof SKIP_REASONS;

export const NO_PERIOD = "The file's charges give no period, so no order counts as missing.";

export function unlistedText(count: number): string {
  return `Bookings made elsewhere that are counted but not listed: ${count.toLocaleString("en-GB")}.`;
}
