import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";

/** Shows nothing once the run is over. */
export function RunProgress({ run: { status, percent } }: { run: { status: string; percent: number } }): ReactNode {
  if (status === "failed")
    return <Notice tone="caution">This was interrupted, and will be tried again by itself. The log says why.</Notice>;
  return (
    status === "running" && (
      <div className="grid gap-1.5">
        <progress
          aria-label="Progress"
          max={100}
          value={percent}
          className="h-2 w-full appearance-none overflow-hidden rounded-full bg-line [&::-moz-progress-bar]:bg-accent [&::-webkit-progress-bar]:bg-line [&::-webkit-progress-value]:bg-accent"
        />
        <p className="text-soft text-xs">It goes on if you close this page.</p>
      </div>
    )
  );
}
