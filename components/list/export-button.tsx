"use client";

import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { address, type Params } from "@/components/ui/address";
import { buttonClass } from "@/components/ui/button";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { ExportName } from "@/lib/runtime/desk/facade";
import { FIRST_PAGE } from "./pager";

interface ExportButtonProps {
  name: ExportName;
  /** The list's current filters. */
  params?: Params;
  children?: ReactNode;
}

/** Downloads every page of the list, with its times in the reader's own zone. */
export function ExportButton({ name, params, children = "Export CSV" }: ExportButtonProps): ReactNode {
  const zone = useHydrated() ? new Intl.DateTimeFormat().resolvedOptions().timeZone : "UTC";
  return (
    <a
      href={address(`/export/${name}`, { ...params, ...FIRST_PAGE, zone })}
      title={`Every row that matches, with times in ${zone}`}
      className={buttonClass()}
    >
      <Download />
      {children}
    </a>
  );
}
