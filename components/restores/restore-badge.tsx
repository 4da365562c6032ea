import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { TONES } from "@/components/ui/tone";
import type { RestoreRow } from "@/lib/features/restores/views";

export function RestoreBadge({ sign, closed }: RestoreRow): ReactNode {
  if (sign === "doubt") return <Badge tone={TONES.neutral}>No incident</Badge>;
  return closed ? <Badge tone={TONES.good}>Closed</Badge> : <Badge tone={TONES.bad}>Open incident</Badge>;
}
