import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { plural } from "@/components/ui/format";
import type { Problem } from "@/lib/platform/tables/reading/questions";

interface ImportFooterProps {
  preview: { rows: number; problem: Problem | null } | null;
  /** What is being done with the file just now. */
  work: string | null;
  /** What importing will and will not do. */
  children: ReactNode;
}

export function ImportFooter({ preview, work, children }: ImportFooterProps): ReactNode {
  if (!preview && !work) return null;
  return (
    <div className="flex flex-wrap items-center justify-end gap-3">
      <p role="status" className="flex items-center gap-1.5 text-faint text-xs">
        {work && <LoaderCircle className="size-3.5 animate-spin" />}
        {work ?? children}
      </p>
      {preview && (
        <Button type="submit" look="primary" aria-disabled={!!(work || preview.problem)} className="max-md:w-full">
          {preview.problem ? "Import" : `Import ${plural(preview.rows, "row")}`}
        </Button>
      )}
    </div>
  );
}
