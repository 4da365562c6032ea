import type { ReactNode } from "react";
import { CopyButton } from "./copy";

interface MessageProps {
  title: string;
  what: string;
  text: string;
  /** Further buttons. */
  children?: ReactNode;
}

/** Wording that is ready to send to someone outside. `what` names it on its button. */
export function Message({ title, what, text, children }: MessageProps): ReactNode {
  return (
    <figure aria-label={title} className="grid min-w-0 content-start gap-2 rounded-xl border bg-sunken px-4 pt-3 pb-4">
      <figcaption className="flex flex-wrap items-center gap-2">
        <span className="mr-auto font-semibold">{title}</span>
        {children}
        <CopyButton text={text} what={what} labelled />
      </figcaption>
      <p className="wrap-anywhere max-w-3xl whitespace-pre-line">{text}</p>
    </figure>
  );
}
