import { type ReactNode, useState } from "react";
import { checkQuestion } from "@/app/(desk)/watch/actions";
import { Button } from "@/components/ui/button";
import { ReasonField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { formatCount } from "@/components/ui/format";
import { ExportButton } from "@/components/ui/list/export-button";
import { type Column, Table } from "@/components/ui/list/table";
import { Panel } from "@/components/ui/page";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { ReportView } from "@/lib/features/watch/scan/views";
import { ORDER_COLUMN } from "./findings";

type Asked = ReportView["questions"];

type Row = Asked["rows"][number];

const LABEL = "Mark as checked";

const COLUMNS: Column<Row>[] = [
  { heading: "What was seen", phone: 1, cell: ({ text }) => <span className="block whitespace-normal">{text}</span> },
  { ...ORDER_COLUMN, phone: 2 },
  {
    heading: "To settle it",
    width: "w-1/4",
    phone: 3,
    cell: ({ settledBy }) => <span className="block whitespace-normal text-soft">{settledBy}</span>,
  },
];

function CheckDialog({ orderId, finding, text, onClose }: Row & { onClose(): void }): ReactNode {
  return (
    <FormDialog
      title={LABEL}
      draft={`question ${finding}`}
      action={checkQuestion}
      fields={["reason"]}
      input={{ orderId, finding }}
      submit={LABEL}
      onClose={onClose}
    >
      {(form) => (
        <>
          <p className="wrap-anywhere">{text}</p>
          <p className="text-soft">
            Say what you found. It leaves this list, and nothing else changes. If it is a fault, put it right in the
            shop.
          </p>
          <ReasonField {...form.bind("reason")} />
        </>
      )}
    </FormDialog>
  );
}

export function Questions({ rows, total, zone, mayAct }: Asked & { zone: string; mayAct: boolean }): ReactNode {
  const hydrated = useHydrated();
  const [checking, setChecking] = useState<Row | null>(null);
  const check: Column<Row> = {
    heading: "Action",
    width: "w-40",
    right: true,
    phone: 4,
    cell: (row) => (
      <Button disabled={!hydrated} onClick={() => setChecking(row)} className="print:hidden">
        Mark as checked
      </Button>
    ),
  };
  const aside = (
    <span className="flex flex-wrap items-center gap-x-3 gap-y-1">
      Each could be a fault or a sound order, so none is counted above.
      {rows.length < total && ` The largest ${rows.length} of ${formatCount(total)}.`}
      <span className="text-ink print:hidden">
        <ExportButton name="questions" params={{ zone }}>
          Export these
        </ExportButton>
      </span>
    </span>
  );
  return (
    <div id="questions" className="min-w-0 [&_tr]:break-inside-avoid">
      <Panel title="To check" aside={aside} flush>
        <Table
          label="To check"
          columns={mayAct ? [...COLUMNS, check] : COLUMNS}
          rows={rows}
          href={({ orderId }) => `/orders/${orderId}`}
        />
      </Panel>
      {checking && <CheckDialog {...checking} onClose={() => setChecking(null)} />}
    </div>
  );
}
