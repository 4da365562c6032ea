"use client";

import { Landmark } from "lucide-react";
import type { ReactNode } from "react";
import { address } from "@/components/ui/address";
import { buttonClass } from "@/components/ui/button";
import { formatMonth, formatSums } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { type Column, Table } from "@/components/ui/list/table";
import { Tabs } from "@/components/ui/list/tabs";
import { type ScreenProps, SLOW_REFRESH_MS, useLive } from "@/components/ui/live/use-live";
import { Empty, Panel } from "@/components/ui/page";
import type { Figures, Margin, Rows } from "@/lib/features/finance/close/figures";
import { CLOSE_PATH } from "@/lib/features/finance/close/shared";
import { formatMoney } from "@/lib/orders/money";
import { providerLabel } from "@/lib/orders/wording";
import { Bridge } from "./bridge";
import { MonthTop } from "./month-top";

interface MarginsProps {
  by: "supplier" | "partner";
  rows: Margin[];
  currency: string;
  nameOf(id: string): string;
  rowsAt(rows: Rows): string;
}

function Margins({ by, rows, currency, nameOf, rowsAt }: MarginsProps): ReactNode {
  const figure = (
    heading: string,
    field: Exclude<keyof Margin, "id">,
    account?: string,
    phone?: number,
  ): Column<Margin> => ({
    heading,
    width: "w-36",
    right: true,
    phone,
    cell: (row) => (
      <Link href={rowsAt({ [by]: row.id, account })} className={`hover:underline ${account ? "" : "font-semibold"}`}>
        {account && <span className="text-faint md:hidden">{heading} </span>}
        {formatMoney({ amount: row[field], currency })}
      </Link>
    ),
  });
  const columns: Column<Margin>[] = [
    {
      heading: by === "supplier" ? "Supplier" : "Partner",
      phone: 1,
      cell: ({ id }) => <span className="font-medium">{id ? nameOf(id) : `No ${by} named`}</span>,
    },
    figure("Sales", "sales", "sales", 3),
    figure("Cost", "cost", "cost", 4),
    ...(rows.some(({ disputes }) => disputes) ? [figure("Chargebacks", "disputes", "disputes", 5)] : []),
    ...(rows.some(({ writeOffs }) => writeOffs) ? [figure("Write-offs", "writeOffs", "write_offs", 6)] : []),
    figure("Margin", "margin", undefined, 2),
  ];
  const title = `Margin by ${by}`;
  return (
    <Panel title={title} aside="After refunds, and before providers' fees" flush>
      <Table
        key={rowsAt({})}
        label={title}
        columns={columns}
        rows={rows}
        href={({ id }) => rowsAt({ [by]: id })}
        empty={`Nothing was sold or booked in ${currency}.`}
      />
    </Panel>
  );
}

function answerOf(figures: Figures[]): string {
  const sums = (field: "sales" | "received"): string =>
    formatSums(figures.flatMap(({ currency, [field]: amount }) => (amount === 0 ? [] : { currency, amount })));
  const received = sums("received");
  const bank = received ? `${received} reached the bank` : "no receipt is matched at the bank";
  return `Sales come to ${sums("sales") || "nothing"} after refunds, and ${bank}.`;
}

export function MonthScreen({ snapshot }: ScreenProps<"financeMonth">): ReactNode {
  const { figures, ...head } = useLive(snapshot, SLOW_REFRESH_MS);
  const { month, days, verdict, partners } = head;
  const shown = figures.find(({ currency }) => currency === snapshot.params.currency) ?? figures[0];
  const rowsAt = (rows: Rows): string =>
    address("/finance/ledger/rows", { ...rows, currency: shown?.currency, ...days });
  const toClose = verdict !== "running" && verdict !== "empty" && (
    <Link href={address(CLOSE_PATH, { month })} className={buttonClass(verdict === "closed" ? "plain" : "primary")}>
      {verdict === "blocked" ? "See what is in the way" : verdict === "closed" ? "See the close" : "Go to the close"}
    </Link>
  );
  const currencies = figures.map(({ currency }) => ({
    label: currency,
    href: address("/finance", { month, currency }),
    current: currency === shown?.currency,
  }));
  return (
    <>
      <MonthTop head={head} path="/finance" action={toClose}>
        {shown && answerOf(figures)}
      </MonthTop>
      {currencies.length > 1 && (
        <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
          <Tabs label="Currency" tabs={currencies} />
          <p className="text-faint text-xs">A sale and its cost each count under their own currency.</p>
        </div>
      )}
      {shown ? (
        <>
          <Panel
            title="From sales to the bank"
            aside={`What was posted in ${formatMonth(month)}. Only matched bank lines count.`}
            flush
          >
            <Bridge figures={shown} partners={partners} rowsAt={rowsAt} />
          </Panel>
          <Margins
            by="supplier"
            rows={shown.bySupplier}
            nameOf={providerLabel}
            currency={shown.currency}
            rowsAt={rowsAt}
          />
          <Margins
            by="partner"
            rows={shown.byPartner}
            nameOf={(id) => partners[id] ?? id}
            currency={shown.currency}
            rowsAt={rowsAt}
          />
        </>
      ) : (
        <div className="card">
          <Empty icon={Landmark} title={`No postings in ${formatMonth(month)}`}>
            Once an order is booked and paid, this page follows its money from the sale to the bank.
          </Empty>
        </div>
      )}
    </>
  );
}
