import type { ReactNode, SubmitEvent } from "react";
import { useDraft } from "@/components/order/use-draft";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import type { Outcome } from "@/lib/runtime/desk/facade";
import { useForm } from "./use-form";

interface ReasonFormProps<Data> {
  /** Names the typed text, which outlasts a reload. */
  draft: string;
  label?: string;
  hint: string;
  button: string;
  action(input: unknown): Promise<Outcome<Data>>;
  values(reason: string, fields: FormData): object;
  onDone?(data: Data): void;
  children?: ReactNode;
}

/** A form that ends with the person's reason. Only for use in the browser. */
export function ReasonForm<Data>(props: ReasonFormProps<Data>): ReactNode {
  const { draft, label = "Reason", hint, button, action, values, onDone, children } = props;
  const [reason, setReason] = useDraft(draft);
  const form = useForm(action, (data) => {
    setReason("");
    onDone?.(data);
  });

  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    void form.submit(values(reason, new FormData(event.currentTarget)));
  }

  return (
    <form onSubmit={submit} className="grid gap-4">
      {children}
      <Field label={label} hint={hint}>
        {(control) => (
          <textarea
            {...control}
            required
            rows={2}
            maxLength={2000}
            value={reason}
            onChange={(event) => setReason(event.target.value)}
            className={`${control.className} py-1.5`}
          />
        )}
      </Field>
      {form.problem}
      <Button type="submit" look="primary" aria-disabled={form.pending} className="md:justify-self-end">
        {button}
      </Button>
    </form>
  );
}
