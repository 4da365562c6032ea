import { type ReactNode, useState } from "react";
import { withdrawPartnerPayment } from "@/app/(desk)/finance/partners/actions";
import type { Params } from "@/components/ui/address";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ReasonField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { formatDay } from "@/components/ui/format";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/table";
import { TONES } from "@/components/ui/tone";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { AccountEntry } from "@/lib/features/finance/partners/entries";
import { ACCOUNT_LISTS, AGES } from "@/lib/features/finance/partners/shared";
import type { AccountPage, AgedRow, RecordedRow, ReservedRow } from "@/lib/features/finance/partners/views";
import { formatMoney, type Money } from "@/lib/orders/money";

const AMOUNT: Column<{ amount: Money }> = {
  heading: "Amount",
  width: "w-36",
  right: true,
  phone: 2,
  cell: ({ amount }) => formatMoney(amount),
};
const DAY: Column<{ day: string }> = { heading: "Date", width: "w-32", phone: 3, cell: ({ day }) => formatDay(day) };

export const ENTRY_COLUMNS: Column<AccountEntry>[] = [
  DAY,
  { heading: "Entry", width: "w-36", phone: 1, cell: ({ label }) => label },
  { heading: "Reference", phone: 4, cell: ({ reference }) => <span className="font-mono text-xs">{reference}</span> },
  { heading: "Client reference", cell: ({ clientReference }) => clientReference },
  AMOUNT,
];

function orderOf({ orderId }: AccountEntry): string | null {
  return orderId && `/orders/${orderId}`;
}

function Standing({ unpaid, age }: AgedRow): ReactNode {
  if (unpaid.amount === 0) return <Badge tone={TONES.good}>Settled</Badge>;
  return <Badge tone={age === "current" ? TONES.neutral : TONES.bad}>{AGES.find(({ id }) => id === age)?.label}</Badge>;
}

const STATEMENT_COLUMNS: Column<AgedRow>[] = [
  { heading: "Statement", width: "w-32", phone: 1, cell: ({ id }) => <span className="font-medium">{id}</span> },
  {
    heading: "Period",
    width: "w-56",
    phone: 3,
    cell: (row) => `${formatDay(row.firstDay)} to ${formatDay(row.lastDay)}`,
  },
  { heading: "Due", cell: ({ dueDay }) => formatDay(dueDay) },
  { heading: "Status", width: "w-40", phone: 4, cell: (row) => <Standing {...row} /> },
  { heading: "Charged", right: true, spare: true, cell: ({ charged }) => formatMoney(charged) },
  { heading: "Closing balance", right: true, spare: true, cell: ({ closing }) => formatMoney(closing) },
  { heading: "Unpaid", right: true, phone: 2, cell: ({ unpaid }) => formatMoney(unpaid) },
];

const RESERVED_COLUMNS: Column<ReservedRow>[] = [
  { heading: "Order", phone: 1, cell: ({ id }) => <span className="font-mono text-xs">{id}</span> },
  AMOUNT,
];

function RecordedStanding({ row, onWithdraw }: { row: RecordedRow; onWithdraw?: () => void }): ReactNode {
  const hydrated = useHydrated();
  if (row.isWithdrawn) return <Badge tone={TONES.neutral}>Taken back</Badge>;
  if (row.banked?.amount === row.amount.amount) return <Badge tone={TONES.good}>In the bank</Badge>;
  if (row.banked) return <Badge tone={TONES.bad}>The bank shows {formatMoney(row.banked)}</Badge>;
  return (
    <span className="flex items-center gap-2">
      <Badge tone={TONES.caution}>No bank line yet</Badge>
      {onWithdraw && (
        <Button look="quiet" disabled={!hydrated} onClick={onWithdraw}>
          Take back
        </Button>
      )}
    </span>
  );
}

interface ListProps {
  snapshot: { at: number; params: Params };
  shown: NonNullable<AccountPage["shown"]>;
  mayKeep: boolean;
}

export function AccountRows({ snapshot, shown, mayKeep }: ListProps): ReactNode {
  const [withdrawn, setWithdrawn] = useState<RecordedRow | null>(null);
  const table = { snapshot, label: ACCOUNT_LISTS[shown.list], empty: "There are none." };
  if (shown.list === "statements") {
    const href = ({ id }: AgedRow): string => `/finance/partners/statements/${id}`;
    return <PagedTable {...table} page={shown.page} columns={STATEMENT_COLUMNS} href={href} />;
  }
  if (shown.list === "reserved")
    return <PagedTable {...table} page={shown.page} columns={RESERVED_COLUMNS} href={({ id }) => `/orders/${id}`} />;
  if (shown.list !== "recorded")
    return <PagedTable {...table} page={shown.page} columns={ENTRY_COLUMNS} href={orderOf} />;
  const columns: Column<RecordedRow>[] = [
    DAY,
    { heading: "Reference", phone: 4, cell: ({ reference }) => reference },
    {
      heading: "Status",
      phone: 1,
      cell: (row) => <RecordedStanding row={row} onWithdraw={mayKeep ? () => setWithdrawn(row) : undefined} />,
    },
    AMOUNT,
  ];
  return (
    <>
      <PagedTable {...table} page={shown.page} columns={columns} />
      {withdrawn && (
        <FormDialog
          title="Take back a recorded payment"
          draft={`withdraw ${withdrawn.id}`}
          action={withdrawPartnerPayment}
          fields={["reason"]}
          input={{ id: withdrawn.id }}
          submit={`Put ${formatMoney(withdrawn.amount)} back on the balance`}
          onClose={() => setWithdrawn(null)}
        >
          {(form) => <ReasonField {...form.bind("reason")} />}
        </FormDialog>
      )}
    </>
  );
}
