import type { ReactNode } from "react";
import { CopyButton } from "./copy";

function indented(text: string): string {
  try {
    return JSON.stringify(JSON.parse(text), null, 2);
  } catch {
    return text;
  }
}

/** Shows JSON indented, and copies it exactly as it was given. */
export function CodeBlock({ title, text }: { title: string; text: string }): ReactNode {
  return (
    <figure className="min-w-0 overflow-hidden rounded-lg border bg-sunken">
      <figcaption className="flex items-center justify-between gap-2 border-b py-1.5 pr-1.5 pl-3 text-soft text-xs">
        <span className="truncate font-medium">{title}</span>
        <CopyButton text={text} what={title} />
      </figcaption>
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="wrap-anywhere -outline-offset-2 max-h-[28rem] overflow-auto whitespace-pre-wrap p-3 text-xs"
      >
        {indented(text)}
      </pre>
    </figure>
  );
}
