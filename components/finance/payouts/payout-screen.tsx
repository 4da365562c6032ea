"use client";

import type { ReactNode } from "react";
import { address } from "@/components/ui/address";
import { formatDay, plural, sentenceCase } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Pager } from "@/components/ui/list/pager";
import { type Column, Table } from "@/components/ui/list/table";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Breadcrumb, Facts, Panel, Verdict } from "@/components/ui/page";
import type { StoredRow } from "@/lib/features/finance/payouts/rows";
import { type Itemised, payoutPath, ROW_KIND_LABELS, type Tie } from "@/lib/features/finance/payouts/shared";
import type { PayoutPage } from "@/lib/features/finance/payouts/views";
import { formatMoney, type Money } from "@/lib/orders/money";
import { providerLabel } from "@/lib/orders/wording";
import { FindingList } from "./findings";
import { PayoutStatus } from "./status";

const TIES: Record<Tie, string> = {
  order: "An order",
  watched: "A watched order",
  fee: "Fees",
  payout: "Another payout",
  finding: "A finding",
  unnamed: "It does not say",
};

const GAPS: Record<Exclude<Itemised, "complete">, string> = {
  unchecked: "That is the sum of a file's rows, which the provider has not confirmed.",
  unnamed: "Some rows do not say whose payment they are.",
  incomplete: "Its rows could not all be read.",
  waiting: "The provider has yet to itemise it.",
  manual: "It was made by hand, so it is not itemised.",
};

function conversion({ original, originalCurrency, rate }: StoredRow): string {
  if (original === null || !originalCurrency) return "";
  return formatMoney({ amount: original, currency: originalCurrency }) + (rate ? ` at ${rate}` : "");
}

const COLUMNS: Column<StoredRow>[] = [
  {
    heading: "Row",
    phone: 1,
    cell: ({ category, paymentId, itemId, id }) => (
      <>
        {sentenceCase(category)} <span className="font-mono text-soft text-xs">{paymentId ?? itemId ?? id}</span>
      </>
    ),
  },
  { heading: "Date", width: "w-28", spare: true, cell: ({ at }) => formatDay(new Date(at).toISOString().slice(0, 10)) },
  { heading: "Belongs to", width: "w-32", phone: 3, cell: ({ tie }) => TIES[tie] },
  { heading: "Converted from", width: "w-40", right: true, phone: 4, cell: conversion },
  {
    heading: "Gross",
    width: "w-28",
    right: true,
    spare: true,
    cell: ({ gross, currency }) => formatMoney({ amount: gross, currency }),
  },
  { heading: "Fee", width: "w-24", right: true, cell: ({ fee, currency }) => formatMoney({ amount: fee, currency }) },
  {
    heading: "Net",
    width: "w-28",
    right: true,
    phone: 2,
    cell: ({ gross, fee, currency }) => formatMoney({ amount: gross - fee, currency }),
  },
];

function verdictOf({ provider, amount, status, itemised, remainder, rows }: PayoutPage): string {
  const [name, sum] = [providerLabel(provider), formatMoney(amount)];
  if (status === "failed" || status === "canceled")
    return `${name}'s payout of ${sum} ${status === "failed" ? "failed" : "was cancelled"}.`;
  const adding =
    remainder.amount === 0
      ? `That is the sum of its ${plural(rows, "row")}.`
      : `Its rows leave a remainder of ${formatMoney(remainder)}.`;
  return `${name} ${status === "pending" ? "is to pay" : "paid"} out ${sum}. ${itemised === "complete" ? adding : GAPS[itemised]}`;
}

function Sum({ amount, strong, children }: { amount: Money; strong?: boolean; children: ReactNode }): ReactNode {
  return (
    <div className={`flex justify-between gap-4 ${strong ? "border-t pt-2 font-semibold" : ""}`}>
      <dt>{children}</dt>
      <dd className="tabular-nums">{formatMoney(amount)}</dd>
    </div>
  );
}

function Sums(payout: PayoutPage): ReactNode {
  const { kinds, fees, remainder, amount } = payout;
  const alone = kinds.find(({ kind }) => kind === "fee")?.gross.amount ?? 0;
  const order = Object.keys(ROW_KIND_LABELS);
  return (
    <dl className="grid gap-2">
      {kinds
        .toSorted((left, right) => order.indexOf(left.kind) - order.indexOf(right.kind))
        .map(({ kind, count, gross }) => (
          <Sum key={kind} amount={gross}>
            <Link href={address(payoutPath(payout), { kind })} scroll={false} className="link">
              {ROW_KIND_LABELS[kind]}
            </Link>{" "}
            <span className="text-faint text-xs">{plural(count, "row")}</span>
          </Sum>
        ))}
      <Sum amount={{ ...fees, amount: 0 - fees.amount - alone }}>Fees on those rows</Sum>
      <Sum amount={remainder}>Unexplained remainder</Sum>
      <Sum amount={amount} strong>
        Payout
      </Sum>
    </dl>
  );
}

export function PayoutScreen({ snapshot }: ScreenProps<"payout">): ReactNode {
  const payout = useLive(snapshot);
  const { params } = snapshot;
  const { id, findings, page } = payout;
  const facts = {
    Status: <PayoutStatus {...payout} />,
    Due: formatDay(payout.arrivalDate),
    Reference: payout.bankReference,
    Descriptor: payout.descriptor,
  };
  const everyRow = params.kind && (
    <Link href={payoutPath(payout)} scroll={false} className="link">
      Show every row
    </Link>
  );
  return (
    <>
      <Breadcrumb parent="Payouts" href="/finance/payouts">
        <span className="wrap-anywhere font-mono text-xs">{id}</span>
      </Breadcrumb>
      <Verdict text={verdictOf(payout)} />
      {findings.count > 0 && (
        <Panel title="Findings" flush>
          <FindingList {...findings} />
        </Panel>
      )}
      <div className="grid grid-cols-1 gap-4 lg:grid-cols-2">
        <Panel title="How it adds up">
          <Sums {...payout} />
        </Panel>
        <Panel title="For the bank">
          <Facts facts={facts} />
        </Panel>
      </div>
      <Panel title="Rows" aside={everyRow} flush>
        <Table
          key={JSON.stringify(params)}
          label="Rows"
          columns={COLUMNS}
          rows={page.rows}
          href={({ orderId }) => orderId && `/orders/${orderId}`}
          empty="There are none."
        />
        <Pager page={page} params={params} labels={["Previous", "Next"]} />
      </Panel>
    </>
  );
}
