"use client";

import type { ReactNode } from "react";
import { ExportButton } from "@/components/ui/list/export-button";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { AuditTop } from "./audit-top";
import { Entries, EntryFilters } from "./entries";

export function AuditScreen({ snapshot }: ScreenProps<"audit">): ReactNode {
  const { params } = snapshot;
  const page = useLive(snapshot);
  return (
    <>
      <AuditTop params={params} action={<ExportButton name="history" params={params} />}>
        Every change of state and staff action, newest first. Entries are only ever added.
      </AuditTop>
      <EntryFilters page={page} params={params} byState />
      <Entries snapshot={snapshot} page={page} />
    </>
  );
}
