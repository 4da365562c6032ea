import { useState } from "react";

/** Typed text that outlasts a closed dialog and a reload, for as long as the tab is open. Only for use in the browser. */
export function useDraft(name: string): [text: string, setText: (text: string) => void] {
  const [text, setText] = useState(() => sessionStorage.getItem(name) ?? "");
  return [
    text,
    (next) => {
      setText(next);
      if (next) sessionStorage.setItem(name, next);
      else sessionStorage.removeItem(name);
    },
  ];
}
