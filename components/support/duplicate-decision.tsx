import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import type { DuplicateDecision } from "@/lib/features/support/duplicate-decision";

function outcomeText({ outcome, other }: DuplicateDecision): string {
  if (outcome.kind === "parted") return "One has changed since, so they are no longer alike";
  if (outcome.kind === "kept")
    return outcome.resolution === "as_intended"
      ? "Both were kept, as they were meant"
      : "The case was closed as dealt with outside Onceover, and neither was cancelled here";
  if (outcome.undone.length > 1) return "Both were given up";
  return outcome.undone[0]?.id === other.id
    ? "That one was given up, and this one kept"
    : "This one was given up, and that one kept";
}

export function DuplicateDecided(decision: DuplicateDecision): ReactNode {
  const { other, by, at, reason } = decision;
  return (
    <Notice tone="info">
      This order and{" "}
      <Link href={`/orders/${other.id}`} className="font-medium underline">
        {other.reference}
      </Link>{" "}
      looked like one order placed twice. <strong className="font-semibold">{outcomeText(decision)}</strong> (
      {by && `${by}, `}
      <Time at={at} />
      ).{reason && ` Reason: “${reason}”`}
    </Notice>
  );
}
