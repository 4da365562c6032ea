import type { ReactNode } from "react";
import { PageHeading } from "@/components/ui/page";

/** A page's heading, with its controls beside it. */
export function PageTop({
  title,
  summary,
  children,
}: {
  title: string;
  summary: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="flex flex-wrap items-start justify-between gap-3">
      <PageHeading title={title}>{summary}</PageHeading>
      <div className="flex flex-wrap gap-2">{children}</div>
    </div>
  );
}
