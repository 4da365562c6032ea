import type { PayoutRow } from "../../../connectors/contract";

/** How much is known of a payout's rows. `unchecked` is a file's, with no total to hold them to. */
export type Itemised = "complete" | "unchecked" | "unnamed" | "incomplete" | "waiting" | "manual";

/** What a row is tied to. One that is `unnamed` does not say whose payment it is. */
export type Tie = "order" | "watched" | "fee" | "payout" | "finding" | "unnamed";

export const ROW_KIND_LABELS: Readonly<Record<PayoutRow["kind"], string>> = {
  payment: "Payments",
  refund: "Refunds",
  refund_returned: "Refunds that came back",
  dispute: "Disputes",
  dispute_returned: "Disputes won",
  fee: "Fees charged by themselves",
  carried: "Carried between payouts",
  payout_returned: "Payouts that came back",
  other: "Other",
};

/** Only one whose amount is missing from the ledger can be accepted. */
export const FINDINGS = {
  not_paid_out: { label: "Not paid out", mayAccept: true },
  no_order: { label: "No order", mayAccept: true },
  amount_differs: { label: "Amount differs", mayAccept: true },
  not_on_order: { label: "Not on its order", mayAccept: true },
  unknown_row: { label: "Unknown row", mayAccept: true },
  remainder: { label: "Does not add up", mayAccept: true },
  bank_differs: { label: "Bank differs", mayAccept: true },
  not_compared: { label: "In another currency", mayAccept: false },
  not_itemised: { label: "Not itemised", mayAccept: false },
  payout_failed: { label: "Payout failed", mayAccept: false },
} as const;

/** These follow the bank's lines, so a reading of payouts does not judge them. */
export const FOUND_AT_BANK = ["payout_failed", "bank_differs"];

export type FindingKind = keyof typeof FINDINGS;
export type FindingStatus = "open" | "accepted" | "explained" | "closed";

export function isUndone({ status }: { status: string }): boolean {
  return status === "failed" || status === "canceled";
}

export function payoutPath({ id }: { id: string }): string {
  return `/finance/payouts/${encodeURIComponent(id)}`;
}
