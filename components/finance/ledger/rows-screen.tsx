"use client";

import type { ReactNode } from "react";
import { FinanceTop } from "@/components/finance/finance-top";
import { formatDay } from "@/components/ui/format";
import { DateFilter, Filters, SelectFilter } from "@/components/ui/list/filters";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/table";
import { type ScreenProps, SLOW_REFRESH_MS, useLive } from "@/components/ui/live/use-live";
import { Breadcrumb } from "@/components/ui/page";
import { JOURNAL_LABELS, type PostedJournal } from "@/lib/orders/accounts";
import { formatMoney } from "@/lib/orders/money";
import { providerLabel } from "@/lib/orders/wording";
import { journalColumns } from "./journal-columns";
import { accountLabel, byAccount } from "./wording";

const ABOUT: Column<PostedJournal> = {
  heading: "Order or record",
  width: "w-64",
  spare: true,
  cell: ({ orderId, reference }) => <span className="font-mono text-soft text-xs">{orderId ?? reference}</span>,
};

export function RowsScreen({ snapshot }: ScreenProps<"ledgerRows">): ReactNode {
  const { balances, partners, ...page } = useLive(snapshot, SLOW_REFRESH_MS);
  const { params } = snapshot;
  const { account, currency, to, supplier, partner } = params;
  const name = account ? accountLabel(account, partners) : "Every account";
  const own = balances.filter((one) => one.account === account && one.currency === (currency ?? one.currency));
  const stands = own.map(
    (one) =>
      `${formatMoney({ ...one, amount: Math.abs(one.amount) })}${one.amount > 0 ? " in debit" : one.amount < 0 ? " in credit" : ""}`,
  );
  const accounts = [...new Set(balances.toSorted(byAccount).map((one) => one.account))];
  const only = [supplier && providerLabel(supplier), partner && (partners[partner] ?? partner)].filter(Boolean);
  const columns = journalColumns(partners, account);
  return (
    <>
      <FinanceTop>
        {stands.length > 0
          ? `The balance of ${name} ${to ? "was" : "is"} ${stands.join(" and ")}${to ? ` at the end of ${formatDay(to)}` : ""}.`
          : "The journals, newest first."}
        {only.length > 0 && ` Only the journals of ${only.join(" and ")} are listed.`}
      </FinanceTop>
      <Breadcrumb parent="Ledger" href="/finance/ledger">
        {name}
      </Breadcrumb>
      <Filters params={params}>
        <SelectFilter
          name="account"
          label="Account"
          any="Every account"
          params={params}
          options={accounts.map((one) => [one, accountLabel(one, partners)])}
        />
        <SelectFilter
          name="currency"
          label="Currency"
          any="Every currency"
          params={params}
          options={[...new Set(balances.map((one) => one.currency))].map((one) => [one, one])}
        />
        <SelectFilter
          name="kind"
          label="Kind"
          any="Every kind"
          params={params}
          options={Object.entries(JOURNAL_LABELS)}
        />
        <DateFilter name="from" label="From" params={params} />
        <DateFilter name="to" label="To" params={params} />
      </Filters>
      <PagedTable
        label="Journals"
        snapshot={snapshot}
        page={page}
        columns={columns.toSpliced(-1, 0, ABOUT)}
        href={({ orderId }) => orderId && `/orders/${orderId}`}
        empty="No journal matches."
      />
    </>
  );
}
