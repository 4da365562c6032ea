import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import type { ActionData, Outcome } from "@/lib/runtime/desk/facade";
import { Failure } from "./failure";

export type ActionOutcome = Outcome<ActionData<"act">>;

/** Whether the server took the command on, even if a provider or a second person has yet to answer. */
export function wasAccepted(outcome: ActionOutcome): boolean {
  return outcome.ok && ["done", "in_progress", "awaiting_approval"].includes(outcome.data.code);
}

export function Result({ outcome }: { outcome: ActionOutcome }): ReactNode {
  if (!outcome.ok) return <Failure {...outcome} />;
  const { ok, message, replayed } = outcome.data;
  const accepted = wasAccepted(outcome);
  return (
    <Notice tone={ok ? "good" : accepted ? "info" : "bad"} role={accepted ? "status" : "alert"}>
      {replayed && "This had already been sent, and was not done again. "}
      {message}
    </Notice>
  );
}
