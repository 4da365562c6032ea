import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { TONES } from "@/components/ui/tone";

export function KeyStatus({ status }: { status: number | null }): ReactNode {
  if (status === null) return <Badge tone={TONES.info}>Running</Badge>;
  return (
    <Badge tone={status < 300 ? TONES.good : TONES.bad}>{`${status} ${status < 300 ? "Done" : "Not done"}`}</Badge>
  );
}
