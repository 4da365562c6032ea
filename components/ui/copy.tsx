"use client";

import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "./link";

const CONFIRMATION_MS = 1500;

export function CopyButton({ text, what }: { text: string; what: string }): ReactNode {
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
      className="-my-0.5 grid size-6 shrink-0 place-items-center rounded-md text-faint hover:bg-hover hover:text-ink"
    >
      {copied ? <Check className="size-3.5 text-accent" /> : <Copy className="size-3.5" />}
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
