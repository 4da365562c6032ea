import type { ReactNode } from "react";
import { KeyStatus } from "@/components/keys/key-status";
import { Badge } from "@/components/ui/badge";
import { type Column, Table } from "@/components/ui/list/table";
import { Panel } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { TONES } from "@/components/ui/tone";
import type { KeyPage } from "@/lib/features/keys/key-view";
import type { KeyRow } from "@/lib/features/keys/list-view";

export function Namesakes({ id, namesakes }: KeyPage): ReactNode {
  if (namesakes.length < 2) return null;
  const columns: Column<KeyRow>[] = [
    {
      heading: "Sent by",
      phone: 1,
      cell: (row) => (
        <>
          <span className={row.id === id ? "mr-1 font-medium" : "link"}>{row.sender}</span>{" "}
          {row.id === id && <Badge tone={TONES.info}>Shown here</Badge>}
        </>
      ),
    },
    { heading: "Key", spare: true, cell: (row) => <span className="font-mono text-xs">{row.key}</span> },
    { heading: "Sent to", phone: 3, cell: (row) => <span className="font-mono text-soft text-xs">{row.route}</span> },
    {
      heading: "Answer",
      width: "w-42",
      phone: 2,
      cell: (row) => <KeyStatus status={row.status} repeats={row.repeats} />,
    },
    { heading: "Refused", width: "w-20", right: true, cell: (row) => row.repeats.refused },
    { heading: "First seen", width: "w-28", right: true, phone: 4, cell: (row) => <Time at={row.createdAt} /> },
  ];
  return (
    <Panel
      title={`${namesakes.length} keys have this text`}
      aside="They do not affect each other. Check who is asking."
      flush
    >
      <Table
        label="Keys with this text"
        columns={columns}
        rows={namesakes}
        href={(row) => (row.id === id ? null : `/keys/${row.id}`)}
      />
    </Panel>
  );
}
