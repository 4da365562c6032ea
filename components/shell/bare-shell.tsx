import type { ReactNode } from "react";
import { Brand } from "./brand";
import { ModeBanner } from "./mode-banner";

/** The frame for when nobody is known to be signed in. */
export function BareShell({ mode, children }: { mode: string; children: ReactNode }): ReactNode {
  return (
    <main className="mx-auto grid min-h-dvh max-w-md content-center gap-5 px-4 pb-20">
      <div className="flex items-center justify-between gap-3">
        <Brand />
        <ModeBanner mode={mode} />
      </div>
      <div className="card">{children}</div>
    </main>
  );
}
