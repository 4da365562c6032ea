import type { ReactNode, SubmitEvent } from "react";
import { type Form, useForm } from "@/components/live/use-form";
import { useSubmit } from "@/components/live/use-submit";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import type { Outcome } from "@/lib/runtime/desk/facade";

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

export function FormDialog({ title, draft, action, input, submit, onClose, children }: FormDialogProps): ReactNode {
  const form = useForm(draft);
  const sender = useSubmit(action, () => onClose(true), form);

  function onSubmit(event: SubmitEvent): void {
    event.preventDefault();
    void sender.submit(input);
  }

  return (
    <Dialog title={title} onClose={() => onClose(false)}>
      <form onSubmit={onSubmit} className="grid gap-4">
        {children(form)}
        {sender.problem}
        <Button type="submit" look="primary" aria-disabled={sender.pending} className="md:justify-self-end">
          {submit}
        </Button>
      </form>
    </Dialog>
  );
}
