import { type ReactNode, useState } from "react";
import { undoLink } from "@/app/(desk)/watch/actions";
import { Button } from "@/components/ui/button";
import { ReasonField, TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { type Column, Table } from "@/components/ui/list/table";
import { Panel } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { Decided } from "@/lib/features/watch/suggestions";
import { formatMoney } from "@/lib/orders/money";

const LABEL = "Take the decision back";

const COLUMNS: Column<Decided>[] = [
  {
    heading: "Order",
    width: "w-40",
    phone: 1,
    cell: ({ order }) => <span className="font-mono text-xs">{order.number ?? order.id}</span>,
  },
  {
    heading: "Payment or booking",
    phone: 3,
    cell: ({ record }) => (
      <>
        {formatMoney(record.amount)} {record.kind} <span className="font-mono text-soft text-xs">{record.id}</span>
      </>
    ),
  },
  {
    heading: "Decision",
    width: "w-56",
    phone: 2,
    cell: ({ isRight, at }) => (
      <>
        {isRight ? "Accepted" : "Rejected"} {at && <Time at={at} />}
      </>
    ),
  },
];

function UndoDialog({ record, order, isRight, onClose }: Decided & { onClose(): void }): ReactNode {
  const { provider, kind, id } = record;
  return (
    <FormDialog
      title={LABEL}
      draft={`undo link ${id} ${order.id}`}
      action={undoLink}
      fields={["reason"]}
      input={{ orderId: order.id, record: { provider, kind, id }, isRight }}
      submit={LABEL}
      onClose={onClose}
    >
      {(form) => (
        <>
          <p className="wrap-anywhere text-soft">
            {isRight && `${id} will no longer count as this order's ${kind}. `}The link is suggested again, if it is
            still the one clear match. No money moves.
          </p>
          <ReasonField {...form.bind("reason")} />
        </>
      )}
    </FormDialog>
  );
}

export function DecidedLinks({ rows, q, mayAct }: { rows: Decided[]; q?: string; mayAct: boolean }): ReactNode {
  const hydrated = useHydrated();
  const [undoing, setUndoing] = useState<Decided | null>(null);
  const undo: Column<Decided> = {
    heading: "Action",
    width: "w-32",
    right: true,
    phone: 4,
    cell: (row) => (
      <Button disabled={!hydrated} onClick={() => setUndoing(row)}>
        Take back
      </Button>
    ),
  };
  return (
    <Panel title="Decided" aside="The latest first" flush>
      <form className="flex items-end gap-2 border-b px-4 py-3">
        <TextField label="Order number or record id" name="q" defaultValue={q} />
        <Button type="submit">Find</Button>
      </form>
      <Table
        key={q}
        label="Decided links"
        columns={mayAct ? [...COLUMNS, undo] : COLUMNS}
        rows={rows}
        href={({ order }) => `/orders/${order.id}`}
        empty="No decision stands on that order or record."
      />
      {undoing && <UndoDialog {...undoing} onClose={() => setUndoing(null)} />}
    </Panel>
  );
}
