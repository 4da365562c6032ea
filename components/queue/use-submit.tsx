import { type ReactNode, useState } from "react";
import { useAction } from "@/components/live/use-action";
import { Failure } from "@/components/order/failure";
import { newId } from "@/lib/model/ids";
import type { Outcome } from "@/lib/runtime/desk/facade";

export interface Submitter {
  pending: boolean;
  /** Why the last try failed, ready to show. */
  problem: ReactNode;
  submit(values: object): Promise<void>;
}

/** The key changes only after a success. A refusal leaves it unused, and with no answer a resend must not act twice. */
export function useSubmit<Data>(
  action: (input: unknown) => Promise<Outcome<Data>>,
  onDone?: (data: Data) => void,
): Submitter {
  const { pending, outcome, send } = useAction(action);
  const [key, setKey] = useState(() => newId("form"));
  return {
    pending,
    problem: outcome?.ok === false && <Failure {...outcome} />,
    async submit(values): Promise<void> {
      if (pending) return;
      const answer = await send({ ...values, key });
      if (!answer.ok) return;
      setKey(newId("form"));
      onDone?.(answer.data);
    },
  };
}
