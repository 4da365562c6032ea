import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import type { ActionData, Outcome } from "@/lib/runtime/desk/facade";

export type ActionOutcome = Outcome<ActionData<"act">>;

/** Whether the server took the command on, even if a provider has yet to answer. */
export function wasAccepted(outcome: ActionOutcome): boolean {
  return outcome.ok && (outcome.data.ok || outcome.data.code === "in_progress");
}

export function Result({ outcome }: { outcome: ActionOutcome }): ReactNode {
  if (!outcome.ok) {
    return (
      <Notice tone="bad" role="alert">
        {outcome.message}{" "}
        {outcome.problem === "failed" && "It may have gone through. Sending it again is safe: it cannot happen twice."}
      </Notice>
    );
  }
  const { ok, message, replayed } = outcome.data;
  const accepted = wasAccepted(outcome);
  return (
    <Notice tone={ok ? "good" : accepted ? "info" : "bad"} role={accepted ? "status" : "alert"}>
      {replayed && "This had already been sent, and was not done again. "}
      {message}
    </Notice>
  );
}
