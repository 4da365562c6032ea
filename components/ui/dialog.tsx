"use client";

import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** Modal for as long as it is mounted. The browser traps focus, handles Escape and gives focus back. */
export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>("input, textarea")?.focus();
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      onClose={onClose}
      aria-labelledby={id}
      className="mx-auto mt-(--top) max-h-[calc(100dvh-var(--top)-0.75rem)] w-[min(32rem,100%-1.5rem)] max-w-none overflow-y-auto overscroll-contain rounded-2xl border bg-card p-5 text-ink shadow-float [--top:0.75rem] backdrop:bg-[rgb(10_14_13/0.45)] md:[--top:min(8vh,5rem)]"
    >
      <div className="mb-3 flex items-start justify-between gap-3">
        <h2 id={id} className="font-semibold text-lg tracking-tight">
          {title}
        </h2>
        <button
          type="button"
          aria-label="Close"
          onClick={() => dialog.current?.close()}
          className="grid size-7 shrink-0 place-items-center rounded-md text-faint hover:bg-hover hover:text-ink"
        >
          <X className="size-4" />
        </button>
      </div>
      {children}
    </dialog>
  );
}
