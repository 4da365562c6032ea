import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { TONES } from "@/components/ui/tone";
import type { KeyRow } from "@/lib/features/keys/list-view";

/** Whoever asks about a key that has refused a request is asking about that one, so the refusal leads. */
export function KeyStatus({ status, repeats }: Pick<KeyRow, "status" | "repeats">): ReactNode {
  if (repeats.refused > 0)
    return (
      <span className="inline-flex flex-wrap items-center gap-x-1.5">
        <Badge tone={TONES.caution}>409 Refused</Badge>{" "}
        <span className="text-faint text-xs">first: {status ?? "running"}</span>
      </span>
    );
  if (status === null) return <Badge tone={TONES.info}>Running</Badge>;
  return (
    <Badge tone={status < 300 ? TONES.good : TONES.bad}>{`${status} ${status < 300 ? "Done" : "Not done"}`}</Badge>
  );
}
