import { type ChangeEvent, useState } from "react";
import { newId } from "@/lib/orders/ids";

interface Bound {
  value: string;
  onChange(event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>): void;
}

interface Draft {
  /** The idempotency key, minted when the form is shown. */
  key: string;
  values: Record<string, string | undefined>;
  /** The order's version in a submission that has had no answer. A resend must name it too, to be the same request. */
  sentVersion?: number;
}

export interface Form<Field extends string = string> extends Draft {
  values: Partial<Record<Field, string>>;
  /** The props of a control. `initial` stands until something is typed. */
  bind(field: Field, initial?: string): Bound;
  set(field: Field, value: string | undefined): void;
  setSentVersion(version: number | undefined): void;
  /** For when the server has given the key its answer, and the next submission is a new request. */
  renewKey(): void;
  clear(): void;
}

function blank(): Draft {
  return { key: newId("form"), values: {} };
}

/**
 * Typed text outlasts a closed dialog and a reload, for as long as the tab is open. The key is kept with it, so a form
 * that is sent again cannot act twice. Only for use in the browser.
 */
export function useForm(name: string): Form {
  const stored = (): Draft | null => JSON.parse(sessionStorage.getItem(name) ?? "null");
  const [draft, setDraft] = useState(() => stored() ?? blank());

  // An answer can come after more was typed, so a change starts from what is stored.
  function change(part: Partial<Draft>): void {
    const next = { ...(stored() ?? draft), ...part };
    sessionStorage.setItem(name, JSON.stringify(next));
    setDraft(next);
  }

  function set(field: string, value: string | undefined): void {
    change({ values: { ...(stored() ?? draft).values, [field]: value } });
  }

  return {
    ...draft,
    set,
    bind: (field, initial = "") => ({
      value: draft.values[field] ?? initial,
      onChange: ({ target }) => set(field, target.value),
    }),
    setSentVersion: (sentVersion) => change({ sentVersion }),
    renewKey: () => change({ key: newId("form"), sentVersion: undefined }),
    clear(): void {
      sessionStorage.removeItem(name);
      setDraft(blank());
    },
  };
}
