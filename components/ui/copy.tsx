"use client";

import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { buttonClass } from "./button";
import { Link } from "./link";

const CONFIRMATION_MS = 1500;
const ICON_ONLY = "-my-0.5 grid size-6 shrink-0 place-items-center rounded-md text-faint hover:bg-hover hover:text-ink";

interface CopyButtonProps {
  text: string;
  what: string;
  /** Says what it copies in words, for where copying is the main thing to do. */
  labelled?: boolean;
}

export function CopyButton({ text, what, labelled }: CopyButtonProps): ReactNode {
  const [copied, setCopied] = useState(false);

  async function copy(): Promise<void> {
    // Browsers keep the clipboard from pages that are served over plain HTTP.
    if (!window.isSecureContext) return void window.prompt(`Copy ${what}`, text);
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRMATION_MS);
  }

  return (
    <button
      type="button"
      onClick={copy}
      aria-label={copied ? "Copied" : `Copy ${what}`}
      title={`Copy ${what}`}
      className={labelled ? `${buttonClass()} text-ink text-sm` : ICON_ONLY}
    >
      {copied ? <Check className="size-3.5 text-accent" /> : <Copy className="size-3.5" />}
      {labelled && (copied ? "Copied" : `Copy ${what}`)}
    </button>
  );
}

export function Identifier({ value, what, href }: { value: string; what: string; href?: string }): ReactNode {
  return (
    <span className="inline-flex max-w-full items-start gap-1 align-top">
      <span className="wrap-anywhere min-w-0 font-mono text-xs leading-5">
        {href ? (
          <Link href={href} className="link">
            {value}
          </Link>
        ) : (
          value
        )}
      </span>
      <CopyButton text={value} what={what} />
    </span>
  );
}
