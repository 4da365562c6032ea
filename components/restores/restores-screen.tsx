"use client";

import type { ReactNode } from "react";
import { type Column, Table } from "@/components/ui/list/table";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { PageHeading, Panel } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { restorePath, SIGN_WORDS } from "@/lib/features/restores/shared";
import type { RestoreRow } from "@/lib/features/restores/views";
import { RestoreBadge } from "./restore-badge";

const COLUMNS: Column<RestoreRow>[] = [
  { heading: "What", phone: 1, cell: ({ sign }) => SIGN_WORDS[sign].label },
  { heading: "Status", phone: 2, cell: (row) => <RestoreBadge {...row} /> },
  { heading: "Closed by", cell: ({ closed }) => closed?.by },
  { heading: "Noticed", right: true, phone: 3, cell: ({ noticedAt }) => <Time at={noticedAt} /> },
];

export function RestoresScreen({ snapshot }: ScreenProps<"restores">): ReactNode {
  const rows = useLive(snapshot);
  return (
    <>
      <PageHeading title="Database restores">Each time that the database may have lost writes.</PageHeading>
      <Panel title="Latest first" flush>
        <Table
          label="Restores"
          columns={COLUMNS}
          rows={rows}
          href={({ id }) => restorePath(id)}
          empty="None has been noticed."
        />
      </Panel>
    </>
  );
}
