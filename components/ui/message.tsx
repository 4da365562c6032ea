import type { ReactNode } from "react";
import { CopyButton } from "./copy";

/** Wording that is ready to send to someone outside. `what` names it on its button. */
export function Message({ title, what, text }: { title: string; what: string; text: string }): ReactNode {
  return (
    <figure aria-label={title} className="grid min-w-0 gap-1 rounded-lg border bg-sunken px-3 pt-2 pb-3">
      <figcaption className="flex items-center justify-between gap-3 text-faint text-xs">
        {title}
        <CopyButton text={text} what={what} />
      </figcaption>
      <p className="wrap-anywhere max-w-3xl whitespace-pre-line">{text}</p>
    </figure>
  );
}
