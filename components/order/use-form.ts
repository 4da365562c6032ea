import { type ChangeEvent, useState } from "react";
import { newId } from "@/lib/model/ids";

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

/** Typed text that outlasts a closed dialog and a reload, for as long as the tab is open. Only for use in the browser. */
export function useForm(name: string): Form {
  const [key, setKey] = useState(() => newId("form"));
  const [values, setValues] = useState<Form["values"]>(() => JSON.parse(sessionStorage.getItem(name) ?? "{}"));
  return {
    key,
    values,
    bind: (field, initial = "") => ({
      value: values[field] ?? initial,
      onChange({ target }): void {
        const next = { ...values, [field]: target.value };
        setValues(next);
        sessionStorage.setItem(name, JSON.stringify(next));
      },
    }),
    renewKey: () => setKey(newId("form")),
    clear(): void {
      setValues({});
      sessionStorage.removeItem(name);
    },
  };
}
