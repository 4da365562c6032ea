import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { TONES, type ToneName } from "@/components/ui/tone";
import type { PayoutSummary } from "@/lib/features/finance/payouts/queries";

const STATUSES: Record<PayoutSummary["status"], [ToneName, string]> = {
  pending: ["info", "Pending"],
  in_transit: ["info", "Sent"],
  paid: ["good", "Paid"],
  failed: ["bad", "Failed"],
  canceled: ["neutral", "Cancelled"],
};

export function PayoutStatus({ status }: Pick<PayoutSummary, "status">): ReactNode {
  const [tone, label] = STATUSES[status];
  return <Badge tone={TONES[tone]}>{label}</Badge>;
}
