"use client";

import { BookOpen } from "lucide-react";
import type { ReactNode } from "react";
import { FinanceTop } from "@/components/finance/finance-top";
import { address } from "@/components/ui/address";
import { buttonClass } from "@/components/ui/button";
import { formatDay, formatSums } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { DateFilter, Filters } from "@/components/ui/list/filters";
import { type Column, Table } from "@/components/ui/list/table";
import { type ScreenProps, SLOW_REFRESH_MS, useLive } from "@/components/ui/live/use-live";
import { Empty, Panel } from "@/components/ui/page";
import type { Balance } from "@/lib/features/finance/ledger/totals";
import type { PartnerNames } from "@/lib/features/finance/ledger/views";
import { formatMoney } from "@/lib/orders/money";
import { ExportPanel } from "./export-panel";
import { accountLabel, accountMeaning, byAccount } from "./wording";

type Row = Balance & { id: string };

/** A phone shows no headings, so there an amount names its side. */
function sideColumn(heading: string, holds: (amount: number) => boolean): Column<Row> {
  return {
    heading,
    width: "w-36",
    right: true,
    phone: heading === "Debit" ? 2 : 4,
    cell: ({ amount, currency }) =>
      holds(amount) && (
        <>
          {formatMoney({ amount: Math.abs(amount), currency })}
          <span className="text-faint md:hidden"> {heading.toLowerCase()}</span>
        </>
      ),
  };
}

function columnsFor(partners: PartnerNames): Column<Row>[] {
  return [
    {
      heading: "Account",
      width: "w-44",
      phone: 1,
      cell: ({ account }) => <span className="font-medium">{accountLabel(account, partners)}</span>,
    },
    {
      heading: "What it records",
      phone: 3,
      cell: ({ account }) => <span className="text-soft">{accountMeaning(account)}</span>,
    },
    sideColumn("Debit", (amount) => amount >= 0),
    sideColumn("Credit", (amount) => amount < 0),
  ];
}

function summaryOf(balances: Balance[], at: string | undefined): string {
  const when = at ? `By the end of ${formatDay(at)}` : "So far";
  const sales = balances
    .filter(({ account }) => account === "sales")
    .map((one) => ({ ...one, amount: -one.amount || 0 }));
  const cost = balances.filter(({ account }) => account === "cost");
  if (balances.length === 0) return `${when}, nothing is posted.`;
  return `${when}, sales come to ${formatSums(sales) || "nothing"} and cost to ${formatSums(cost) || "nothing"}.`;
}

export function LedgerScreen({ snapshot }: ScreenProps<"ledger">): ReactNode {
  const { balances, partners } = useLive(snapshot, SLOW_REFRESH_MS);
  const { params } = snapshot;
  const { at } = params;
  const currencies = [...new Set(balances.map(({ currency }) => currency))];
  const journals = (
    <Link href={address("/finance/ledger/rows", { to: at })} className={buttonClass()}>
      All journals
    </Link>
  );
  return (
    <>
      <FinanceTop action={journals}>{summaryOf(balances, at)}</FinanceTop>
      <Filters params={params}>
        <DateFilter name="at" label="At the end of" params={params} />
      </Filters>
      <div className="grid grid-cols-1 items-start gap-4 xl:grid-cols-[minmax(0,1fr)_21rem]">
        <div className="grid grid-cols-1 gap-4">
          {balances.length === 0 && (
            <div className="card">
              <Empty icon={BookOpen} title="Nothing is posted">
                An order posts its cost when it is booked, and its sale when it is paid.
              </Empty>
            </div>
          )}
          {currencies.map((currency) => {
            const own = balances.filter((one) => one.currency === currency).sort(byAccount);
            const debits = formatSums(own.filter(({ amount }) => amount > 0));
            const credits = formatSums(
              own.filter(({ amount }) => amount < 0).map((one) => ({ ...one, amount: -one.amount })),
            );
            return (
              <Panel
                key={currency}
                title={`Balances in ${currency}`}
                aside={debits && `Debits ${debits}, credits ${credits}`}
                flush
              >
                <Table
                  key={snapshot.at}
                  label={`Balances in ${currency}`}
                  columns={columnsFor(partners)}
                  rows={own.map((one) => ({ ...one, id: one.account }))}
                  href={({ account }) => address("/finance/ledger/rows", { account, currency, to: at })}
                />
              </Panel>
            );
          })}
        </div>
        <ExportPanel currencies={currencies} at={at} />
      </div>
    </>
  );
}
