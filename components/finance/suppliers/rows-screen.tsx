"use client";

import type { ReactNode } from "react";
import { formatMonth } from "@/components/ui/format";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/table";
import type { ScreenProps } from "@/components/ui/live/use-live";
import { Breadcrumb, PageHeading } from "@/components/ui/page";
import type { SupplierOrder } from "@/lib/features/finance/suppliers/orders";
import { FIGURE_LABELS, SUPPLIERS_PATH } from "@/lib/features/finance/suppliers/shared";
import { formatMoney } from "@/lib/orders/money";
import { providerLabel } from "@/lib/orders/wording";

const EXPLAINED = {
  owed: "What each order's bookings, changes and cancellations cost in the month.",
  billed: "What the month's statements charged or credited for each order.",
  queried: "What the month's statements bill beyond what is owed, and nobody has accepted.",
  unbilled: "What was owed and not billed at the month's end. A negative amount is a credit that had yet to come.",
};

export function SupplierRowsScreen({ snapshot }: ScreenProps<"supplierRows">): ReactNode {
  const page = snapshot.data;
  const { supplier, month, currency, figure } = page.wanted;
  const shown = figure === "unbilled" ? (["owed", "billed", "queried", figure] as const) : [figure];
  const columns: Column<SupplierOrder>[] = [
    { heading: "Order", phone: 1, cell: ({ reference }) => <span className="font-mono">{reference}</span> },
    ...shown.map((one) => ({
      ...{ heading: FIGURE_LABELS[one], width: "w-36", right: true, phone: one === figure ? 2 : undefined },
      cell: (row: SupplierOrder): string => formatMoney({ amount: row[one], currency }),
    })),
  ];
  return (
    <>
      <Breadcrumb parent="Suppliers" href={SUPPLIERS_PATH}>
        {providerLabel(supplier)}, {formatMonth(month)}
      </Breadcrumb>
      <PageHeading title={`${FIGURE_LABELS[figure]}: ${formatMoney({ amount: page.total, currency })}`}>
        {EXPLAINED[figure]}
      </PageHeading>
      <PagedTable
        label="Orders"
        snapshot={snapshot}
        page={page}
        columns={columns}
        href={({ id }) => `/orders/${id}`}
        empty={page.next ? "None among these orders. Older ones may have some." : "There is no such order."}
      />
    </>
  );
}
