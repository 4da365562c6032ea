import type { Posting } from "../accounts";
import type { Money } from "../money";
import { entry, isPaidOut, isWithheld } from "../postings";
import { foreignPart } from "./standing";
import type { Watch } from "./watch";

/** Each record of another checkout has its own place in the ledger, whichever order it is linked to. */

export interface PostedRecord {
  provider: string;
  kind: "payment" | "refund" | "dispute" | "booking";
  id: string;
  status: string;
  amount: Money;
  /** That of a refund's payment, if it is known. */
  paymentStatus?: string | null;
}

export function recordPosition({ provider, kind, status, amount, paymentStatus }: PostedRecord): Posting[] {
  const collector = `provider:${provider}` as const;
  switch (kind) {
    case "payment":
      return status === "captured" ? entry("sale", collector, "sales", amount) : [];
    case "refund":
      // A provider can list the release of a hold as a refund.
      return isPaidOut(status) && paymentStatus !== "released" ? entry("refund", "sales", collector, amount) : [];
    case "dispute":
      return isWithheld(status) ? entry("dispute", "disputes", collector, amount) : [];
    case "booking":
      if (status === "pending") return [];
      return entry(status === "cancelled" ? "cancellation_fee" : "cost", "cost", `supplier:${provider}`, amount);
  }
}

/** Those that are linked to a watched order, less any that our own checkout made. */
export function recordsOf(watch: Watch): PostedRecord[] {
  const { payments, bookings } = foreignPart(watch);
  return [
    ...bookings.map(({ provider, id, status, cost }) => ({
      kind: "booking" as const,
      provider,
      id,
      status,
      amount: cost,
    })),
    ...payments.flatMap(({ provider, id, status, amount, refunds, disputes }): PostedRecord[] => [
      { kind: "payment", provider, id, status, amount },
      ...refunds.map((refund) => ({ ...refund, kind: "refund" as const, provider, paymentStatus: status })),
      ...disputes.map((dispute) => ({ ...dispute, kind: "dispute" as const, provider })),
    ]),
  ];
}
