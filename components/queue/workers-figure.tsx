import type { ReactNode } from "react";
import { plural } from "@/components/ui/format";
import { Figure } from "@/components/ui/page";

export function WorkersFigure({ workers }: { workers: number }): ReactNode {
  const note = workers ? `Stuck orders are checked by ${plural(workers, "worker")}` : "No worker checks stuck orders";
  return (
    <Figure label="Automatic recovery" note={note}>
      <span className={`flex items-center gap-2 ${workers ? "" : "text-danger"}`}>
        <span
          className={`size-2 rounded-full ring-3 ${workers ? "bg-accent ring-accent/20" : "bg-danger ring-danger/20"}`}
        />
        {workers ? "Running" : "Stopped"}
      </span>
    </Figure>
  );
}
