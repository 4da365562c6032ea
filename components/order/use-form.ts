import { type ChangeEvent, useState } from "react";
import { newId } from "@/lib/model/ids";
import { useDraft } from "./use-draft";

export interface Bound {
  value: string;
  onChange(event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>): void;
}

export interface Form {
  /** The idempotency key, minted when the form is shown. */
  key: string;
  values: Record<string, string | undefined>;
  /** The props of a control. `initial` stands until something is typed. */
  bind(field: string, initial?: string): Bound;
  /** For when the server has given the key its answer, and the next submission is a new request. */
  renewKey(): void;
  clear(): void;
}

/** The key is kept with the typed text, so a form that is sent again after a reload cannot act twice. */
export function useForm(name: string): Form {
  const [fresh, setFresh] = useState(() => newId("form"));
  const [draft, setDraft] = useDraft(name);
  const { key, values }: Pick<Form, "key" | "values"> = draft ? JSON.parse(draft) : { key: fresh, values: {} };
  return {
    key,
    values,
    bind: (field, initial = "") => ({
      value: values[field] ?? initial,
      onChange: ({ target }) => setDraft(JSON.stringify({ key, values: { ...values, [field]: target.value } })),
    }),
    renewKey: () => setDraft(JSON.stringify({ key: newId("form"), values })),
    clear(): void {
      setFresh(newId("form"));
      setDraft("");
    },
  };
}
