import type { ReactNode, SubmitEvent } from "react";
import { useAction } from "@/components/live/use-action";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import type { Outcome } from "@/lib/runtime/desk/facade";
import { Failure } from "./failure";
import { type Form, useForm } from "./use-form";

interface FormDialogProps {
  title: string;
  /** Names the typed text, which is kept until it has been sent. */
  draft: string;
  action: (input: unknown) => Promise<Outcome<unknown>>;
  /** Sent with the typed values and the key. */
  input: object;
  submit: string;
  onClose: (sent: boolean) => void;
  children: (form: Form) => ReactNode;
}

/** For work that is over as soon as the server has recorded it. */
export function FormDialog({ title, draft, action, input, submit, onClose, children }: FormDialogProps): ReactNode {
  const form = useForm(draft);
  const { send, pending, outcome } = useAction(action);

  async function onSubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (pending) return;
    const answer = await send({ ...form.values, ...input, key: form.key });
    if (answer.ok) {
      form.clear();
      onClose(true);
    } else if (answer.problem === "invalid") form.renewKey();
  }

  return (
    <Dialog title={title} onClose={() => onClose(false)}>
      <form onSubmit={onSubmit} className="grid gap-4">
        {children(form)}
        {outcome?.ok === false && <Failure {...outcome} />}
        <Button type="submit" look="primary" aria-disabled={pending} className="md:justify-self-end">
          {submit}
        </Button>
      </form>
    </Dialog>
  );
}
