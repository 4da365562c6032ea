"use client";

import { Building2 } from "lucide-react";
import type { ReactNode } from "react";
import { FinanceTop } from "@/components/finance/finance-top";
import { address } from "@/components/ui/address";
import { buttonClass } from "@/components/ui/button";
import { formatCount, formatMonth, formatSums, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { type Column, Table } from "@/components/ui/list/table";
import { type ScreenProps, SLOW_REFRESH_MS, useLive } from "@/components/ui/live/use-live";
import { Empty, Panel } from "@/components/ui/page";
import { BANK_PATH } from "@/lib/features/finance/bank/shared";
import {
  FIGURE_LABELS,
  QUERIES_PATH,
  SUPPLIERS_PATH,
  type SupplierFigure,
} from "@/lib/features/finance/suppliers/shared";
import type { SupplierMonth } from "@/lib/features/finance/suppliers/totals";
import { formatMoney } from "@/lib/orders/money";
import { providerLabel } from "@/lib/orders/wording";

const ON_A_PHONE = { owed: 2, billed: 3, queried: 4, paid: 5, unbilled: 6 };

function rowsPath({ supplier, month, currency }: SupplierMonth, figure: SupplierFigure): string {
  return figure === "paid"
    ? address(BANK_PATH, { show: "matched", account: `supplier:${supplier}`, posted: month, currency })
    : address(`${SUPPLIERS_PATH}/rows`, { supplier, month, currency, figure });
}

const COLUMNS: Column<SupplierMonth>[] = [
  { heading: "Month", phone: 1, cell: ({ month }) => formatMonth(month) },
  ...(Object.keys(FIGURE_LABELS) as SupplierFigure[]).map((figure) => ({
    ...{ heading: FIGURE_LABELS[figure], right: true, phone: ON_A_PHONE[figure] },
    cell: (row: SupplierMonth): ReactNode => (
      <Link href={rowsPath(row, figure)} className={`hover:underline ${row[figure] === 0 ? "text-faint" : ""}`}>
        <span className="text-faint md:hidden">{FIGURE_LABELS[figure]} </span>
        {formatMoney({ ...row, amount: row[figure] })}
      </Link>
    ),
  })),
];

export function SuppliersScreen({ snapshot }: ScreenProps<"suppliers">): ReactNode {
  const { months, queries, mayCheckBills } = useLive(snapshot, SLOW_REFRESH_MS);
  const isOf =
    (one: SupplierMonth) =>
    (other: SupplierMonth): boolean =>
      one.supplier === other.supplier && one.currency === other.currency;
  const latest = months
    .filter((one) => months.find(isOf(one)) === one)
    .sort((left, right) => left.supplier.localeCompare(right.supplier) || left.currency.localeCompare(right.currency));
  const unpaid = latest
    .filter(({ balance }) => balance > 0)
    .map(({ balance, currency }) => ({ amount: balance, currency }));
  const actions = (
    <>
      <Link href={QUERIES_PATH} className={buttonClass(queries.open > 0 ? "primary" : undefined)}>
        Invoice queries <span className="tabular-nums">{formatCount(queries.open)}</span>
      </Link>
      {mayCheckBills && (
        <Link href="/reconciliation" className={buttonClass()}>
          Import a statement
        </Link>
      )}
    </>
  );
  return (
    <>
      <FinanceTop action={actions}>
        {unpaid.length > 0 ? `${formatSums(unpaid)} is left to pay suppliers.` : "Nothing is left to pay suppliers."}{" "}
        {queries.open > 0 && `${plural(queries.open, "invoice query needs", "invoice queries need")} a decision.`}
      </FinanceTop>
      {latest.map((one) => (
        <Panel
          key={one.supplier + one.currency}
          title={`${providerLabel(one.supplier)}, in ${one.currency}`}
          aside={`${formatMoney({ ...one, amount: Math.abs(one.balance) })} ${one.balance < 0 ? "paid beyond what is owed" : "left to pay"}`}
          flush
        >
          <Table
            label={`${providerLabel(one.supplier)} in ${one.currency}`}
            columns={COLUMNS}
            rows={months.filter(isOf(one))}
          />
        </Panel>
      ))}
      {latest.length > 0 ? (
        <p className="text-faint text-xs">
          Owed is the cost posted in the month. A statement is billed in the month that its period ends, and Queried is
          the part of it beyond what is owed. Not yet billed is as at the month's end, with all earlier months.
        </p>
      ) : (
        <div className="card">
          <Empty icon={Building2} title="Nothing has been booked yet">
            A booking's cost is owed to its supplier from the day that it is made.
          </Empty>
        </div>
      )}
    </>
  );
}
