import type { ReactNode } from "react";
import { Figure } from "@/components/ui/page";

export function WorkersFigure({ workers }: { workers: number }): ReactNode {
  return (
    <Figure label="Workers" note={workers ? "Checking and resuming orders" : "Stuck orders are waiting"}>
      <span className={`flex items-center gap-2 ${workers ? "" : "text-danger"}`}>
        <span
          className={`size-2 rounded-full ring-3 ${workers ? "bg-accent ring-accent/20" : "bg-danger ring-danger/20"}`}
        />
        {workers ? `${workers} alive` : "None alive"}
      </span>
    </Figure>
  );
}
