import { formatCount } from "@/components/ui/format";
import type { PartnerPermission } from "@/lib/features/partners/shared";
import type { PartnerRow } from "@/lib/features/partners/views";

export const PERMISSIONS: { id: PartnerPermission; label: string; risk: string }[] = [
  {
    id: "mayUseAccount",
    label: "Book on account",
    risk: "Rooms are booked with no card, and the price goes on the partner's balance. Only a credit limit bounds that.",
  },
  {
    id: "trustedMaxCost",
    label: "Set a cost limit in another currency",
    risk: "The limit can also be above the price, as for a coupon, so the partner could book at a loss to you.",
  },
  {
    id: "mayRefund",
    label: "Refund more than the supplier does",
    risk: "With or without cancelling, the partner can refund the whole price of a room that the supplier still bills, at a loss to you.",
  },
];

export function undeliveredText({ undelivered }: PartnerRow, status: "pending" | "failed"): string {
  const count = undelivered[status];
  return formatCount(count) + (count === undelivered.countedTo ? "+" : "");
}
