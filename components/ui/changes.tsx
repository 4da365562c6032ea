import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";

export interface OldAndNew {
  what: string;
  was: string;
  now: string;
}

/** Made of spans, so that it can sit in a summary. */
export function Changes({ changes }: { changes: OldAndNew[] }): ReactNode {
  return (
    <span className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-3 gap-y-0.5">
      {changes.map(({ what, was, now }) => (
        <span key={what} className="contents">
          <span className="text-faint">{what}</span>{" "}
          <span className="wrap-anywhere">
            <del className="text-soft">{was || "None"}</del>{" "}
            <ArrowRight role="img" aria-label="to" className="inline size-3 align-[-1px] text-faint" />{" "}
            <ins className="inline-block font-medium text-ink no-underline">{now || "None"}</ins>
          </span>
        </span>
      ))}
    </span>
  );
}
