"use client";

import { Store } from "lucide-react";
import type { ReactNode } from "react";
import { FinanceTop } from "@/components/finance/finance-top";
import { formatSums } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { ExportButton } from "@/components/ui/list/export-button";
import { type Column, Table } from "@/components/ui/list/table";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Empty, Panel } from "@/components/ui/page";
import { AGES } from "@/lib/features/finance/partners/shared";
import type { AccountRow } from "@/lib/features/finance/partners/views";
import { formatMoney } from "@/lib/orders/money";
import { accountAddress, FigureLink } from "./figure-link";

const COLUMNS: Column<AccountRow>[] = [
  { heading: "Partner", width: "w-44", phone: 1, cell: ({ name }) => <span className="font-medium">{name}</span> },
  {
    heading: "Balance",
    right: true,
    phone: 2,
    cell: ({ partnerId, owed }) => <FigureLink partnerId={partnerId} list="entries" money={owed} />,
  },
  {
    heading: "Not yet billed",
    right: true,
    cell: ({ partnerId, unbilled }) => <FigureLink partnerId={partnerId} list="unbilled" money={unbilled} />,
  },
  ...AGES.map(
    ({ id, label }): Column<AccountRow> => ({
      heading: label.replace(" late", ""),
      right: true,
      cell: ({ partnerId, unpaid }) => <FigureLink partnerId={partnerId} age={id} money={unpaid[id]} />,
    }),
  ),
  {
    heading: "Paid ahead",
    right: true,
    spare: true,
    cell: ({ partnerId, ahead }) => <FigureLink partnerId={partnerId} list="paid" money={ahead} />,
  },
  {
    heading: "Credit left",
    right: true,
    cell: ({ left }) => (left ? formatMoney(left) : <span className="text-faint">No limit</span>),
  },
];

function answer(accounts: AccountRow[]): string {
  const owed = formatSums(accounts.map((row) => row.owed).filter(({ amount }) => amount > 0));
  const late = accounts.flatMap(({ unpaid }) => AGES.slice(1).map(({ id }) => unpaid[id]));
  const overdue = formatSums(late.filter(({ amount }) => amount > 0));
  if (!owed && !overdue) return "No partner owes anything on account.";
  return `${owed ? `Partners owe ${owed}. ` : ""}${overdue ? `${overdue} is overdue.` : "Nothing is overdue."}`;
}

export function ReceivablesScreen({ snapshot }: ScreenProps<"receivables">): ReactNode {
  const { accounts, unused } = useLive(snapshot);
  return (
    <>
      <FinanceTop action={<ExportButton name="ageing" />}>{answer(accounts)}</FinanceTop>
      <Panel title="Ageing" aside="Days count from each statement's due day" flush>
        <Table
          label="Partners' accounts"
          columns={COLUMNS}
          rows={accounts}
          href={accountAddress}
          empty={
            <Empty icon={Store} title="Nothing is on account">
              A partner is listed once it has booked on account, or has a credit limit.
            </Empty>
          }
        />
      </Panel>
      {unused.length > 0 && (
        <p className="flex flex-wrap gap-x-3 text-soft">
          May book on account with no limit, and have nothing on it:
          {unused.map(({ id, name }) => (
            <Link key={id} href={accountAddress({ partnerId: id })} className="link">
              {name}
            </Link>
          ))}
        </p>
      )}
    </>
  );
}
