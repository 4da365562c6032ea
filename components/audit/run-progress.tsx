import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import { Progress } from "@/components/ui/progress";

/** Shows nothing once the run is over. */
export function RunProgress({ run: { status, percent } }: { run: { status: string; percent: number } }): ReactNode {
  if (status === "failed")
    return <Notice tone="caution">This was interrupted, and will be tried again by itself. The log says why.</Notice>;
  return (
    status === "running" && (
      <Progress max={100} value={percent}>
        It goes on if you close this page.
      </Progress>
    )
  );
}
