"use client";

import { Landmark } from "lucide-react";
import { type ReactNode, useState } from "react";
import { FinanceTop } from "@/components/finance/finance-top";
import { address } from "@/components/ui/address";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { formatDay, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { PagedTable } from "@/components/ui/list/paged-table";
import { FIRST_PAGE } from "@/components/ui/list/pager";
import { type Column, Table } from "@/components/ui/list/table";
import { Tabs } from "@/components/ui/list/tabs";
import { type ScreenProps, SLOW_REFRESH_MS, useLive } from "@/components/ui/live/use-live";
import { Notice } from "@/components/ui/notice";
import { Empty, Panel } from "@/components/ui/page";
import { TONES } from "@/components/ui/tone";
import type { Awaited } from "@/lib/features/finance/bank/payouts";
import { BANK_PATH, LINE_STATES } from "@/lib/features/finance/bank/shared";
import type { Bank, LineRow } from "@/lib/features/finance/bank/views";
import { formatMoney } from "@/lib/orders/money";
import { BankImport } from "./bank-import";
import { LineDialog, type LineStep } from "./line-dialog";

const STATE_LABELS = { open: "Unmatched", matched: "Matched", not_ours: "None of ours" };
const HOW = { reference: "By reference", amount: "By amount", person: "By a person" };

function Standing({ state, match, reason }: LineRow): ReactNode {
  if (!match) {
    return (
      <>
        <Badge tone={state === "open" ? TONES.caution : TONES.neutral}>{STATE_LABELS[state]}</Badge>{" "}
        <span className="text-soft">{reason}</span>
      </>
    );
  }
  return (
    <>
      <Badge tone={TONES.good}>{HOW[match.by]}</Badge>{" "}
      {match.href ? (
        <Link href={match.href} className="hover:underline">
          {match.label}
        </Link>
      ) : (
        match.label
      )}
    </>
  );
}

const COLUMNS: Column<LineRow>[] = [
  { heading: "Date", width: "w-30", phone: 3, cell: ({ day }) => formatDay(day) },
  {
    heading: "Description",
    phone: 1,
    cell: ({ description, reference, reversal }) => (
      <span title={`${description} ${reference}`}>
        {reversal && <Badge tone={TONES.info}>Reversal</Badge>} {description}{" "}
        <span className="font-mono text-faint text-xs">{reference}</span>
      </span>
    ),
  },
  { heading: "Amount", width: "w-32", right: true, phone: 2, cell: formatMoney },
  { heading: "Match", phone: 5, cell: (line) => <Standing {...line} /> },
];

const AWAITED: Column<Awaited>[] = [
  { heading: "Payout", phone: 1, cell: ({ label }) => label },
  { heading: "Due", width: "w-32", phone: 3, cell: ({ day }) => formatDay(day) },
  { heading: "Not in the bank", width: "w-36", right: true, phone: 2, cell: formatMoney },
];

function verdictOf({ counts, accounts, awaited, gaps }: Bank): string {
  if (accounts.length === 0) return "No bank statement has been imported yet.";
  const troubles = [
    counts.open > 0 && `${plural(counts.open, "line is", "lines are")} unmatched.`,
    awaited.count > 0 && `The bank does not yet agree with ${plural(awaited.count, "payout")}.`,
    gaps.length > 0 && "A statement may be missing.",
  ].filter(Boolean);
  return troubles.join(" ") || "Every line here is matched, or is none of ours.";
}

function Accounts({ accounts }: Bank): ReactNode {
  return (
    <Panel title="Accounts" aside="As the bank last stated them" flush>
      <ul>
        {accounts.map(({ account, currency, lastDay, closing }) => (
          <li key={currency + account} className="flex flex-wrap gap-x-3 border-t px-4 py-2.5 first:border-t-0">
            <span className="wrap-anywhere font-medium">{account || `${currency} account`}</span>
            <span className="mr-auto text-faint">to {formatDay(lastDay)}</span>
            <span className="tabular-nums">
              {closing === null ? "No balance given" : formatMoney({ amount: closing, currency })}
            </span>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export function BankScreen({ snapshot }: ScreenProps<"bank">): ReactNode {
  const { params } = snapshot;
  const page = useLive(snapshot, SLOW_REFRESH_MS);
  const { counts, show, gaps, awaited, accounts, mayKeep } = page;
  const [chosen, setChosen] = useState<{ line: LineRow; step: LineStep } | null>(null);
  const button = (line: LineRow, step: LineStep, label: string): ReactNode => (
    <Button onClick={() => setChosen({ line, step })}>{label}</Button>
  );
  const steps: Column<LineRow> = {
    ...{ heading: "Action", width: "w-56", right: true, phone: 4 },
    cell: (line) => (
      <div className="flex justify-end gap-2">
        {line.state === "open" && button(line, "match", "Match")}
        {line.state === "open" ? button(line, "dismiss", "None of ours") : button(line, "undo", "Undo")}
      </div>
    ),
  };
  const tabs = [...LINE_STATES, null].map((state) => ({
    label: state ? STATE_LABELS[state] : "All",
    count: state ? counts[state] : undefined,
    href: address(BANK_PATH, { ...params, ...FIRST_PAGE, show: state ?? "all" }),
    current: state === show,
  }));
  const filters = [
    params.month,
    params.posted && `posted in ${params.posted}`,
    params.account,
    params.currency,
    params.line,
    params.q,
  ].filter(Boolean);
  const empty = (
    <Empty icon={Landmark} title={accounts.length > 0 ? "No such line" : "Nothing from the bank yet"}>
      {accounts.length > 0
        ? "The other tabs have the rest."
        : "Its statement shows which payouts arrived, and who was paid."}
    </Empty>
  );
  return (
    <>
      <FinanceTop>{verdictOf(page)}</FinanceTop>
      {gaps.map(({ text }) => (
        <Notice key={text} tone="caution">
          {text}
        </Notice>
      ))}
      <div className="flex flex-wrap gap-4 *:grow *:basis-104 empty:hidden">
        {mayKeep && <BankImport sandbox={page.sandbox} />}
        {accounts.length > 0 && <Accounts {...page} />}
      </div>
      {filters.length > 0 && (
        <p className="wrap-anywhere text-soft">
          Only {filters.join(", ")}.{" "}
          <Link href={BANK_PATH} className="underline hover:text-ink">
            Show everything
          </Link>
        </p>
      )}
      <Tabs label="Bank lines" tabs={tabs} />
      <PagedTable
        label="Bank lines"
        snapshot={snapshot}
        page={page}
        columns={mayKeep ? [...COLUMNS, steps] : COLUMNS}
        empty={empty}
      />
      {awaited.count > 0 && (
        <Panel
          title="Payouts that the bank has yet to show"
          aside={awaited.count > awaited.first.length && `The latest ${awaited.first.length} of ${awaited.count}`}
          flush
        >
          <Table label="Awaited payouts" columns={AWAITED} rows={awaited.first} href={({ href }) => href} />
        </Panel>
      )}
      {chosen && <LineDialog {...chosen} onClose={() => setChosen(null)} />}
    </>
  );
}
