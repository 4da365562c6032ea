import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import type { Outcome } from "@/lib/runtime/desk/facade";
import { sending } from "./sending";
import { type Form, useForm } from "./use-form";
import { useSubmit } from "./use-submit";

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
  return (
    <Dialog title={title} onClose={() => onClose(false)}>
      <form onSubmit={sending(() => sender.submit(input))} className="grid gap-4">
        {children(form)}
        {sender.problem}
        <Button type="submit" look="primary" aria-disabled={sender.pending} className="md:justify-self-end">
          {submit}
        </Button>
      </form>
    </Dialog>
  );
}
