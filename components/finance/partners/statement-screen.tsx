"use client";

import { Printer } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { formatCount, formatDay } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { ExportButton } from "@/components/ui/list/export-button";
import type { ScreenProps } from "@/components/ui/live/use-live";
import { Breadcrumb, Figure, Figures, PageTop, Panel } from "@/components/ui/page";
import type { AccountEntry } from "@/lib/features/finance/partners/entries";
import { formatMoney } from "@/lib/orders/money";
import { accountAddress } from "./figure-link";
import { ENTRY_COLUMNS } from "./lists";

/** Paper is as narrow as a phone, where a list folds and leaves columns out. This keeps them all, and cuts no text. */
function Entries({ entries }: { entries: AccountEntry[] }): ReactNode {
  const cell = (right?: boolean): string =>
    `px-2.5 py-2 first:pl-4 last:pr-4 ${right ? "whitespace-nowrap text-right tabular-nums" : "text-left"}`;
  return (
    <table aria-label="Entries" className="wrap-anywhere w-full max-sm:text-xs">
      <thead>
        <tr className="text-faint text-xs">
          {ENTRY_COLUMNS.map(({ heading, right }) => (
            <th key={heading} scope="col" className={`font-medium ${cell(right)}`}>
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {entries.map((entry) => (
          <tr key={entry.id} className="break-inside-avoid border-t">
            {ENTRY_COLUMNS.map((column, index) => (
              <td key={column.heading} className={cell(column.right)}>
                {index === 0 && entry.orderId ? (
                  <Link href={`/orders/${entry.orderId}`} className="link">
                    {column.cell(entry)}
                  </Link>
                ) : (
                  column.cell(entry)
                )}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** It shows only what was fixed when it was issued, so it has nothing to refresh. */
export function StatementScreen({ snapshot }: ScreenProps<"partnerStatement">): ReactNode {
  const { id, partnerId, partnerName, firstDay, lastDay, issuedDay, dueDay, note, closing, ...rest } = snapshot.data;
  const { opening, charged, refunded, paid, lines, entries } = rest;
  const figures = {
    "Brought forward": opening,
    Charged: charged,
    Refunded: refunded,
    Paid: paid,
    "Closing balance": closing,
  };
  const earlier = opening.amount > 0 ? " What is brought forward keeps its own due day." : "";
  const request =
    closing.amount > 0
      ? `Please pay ${formatMoney(closing)} by ${formatDay(dueDay)}, quoting ${id}.${earlier}`
      : "There is nothing to pay.";
  const hasLateNews = entries.some(({ day }) => day < firstDay);
  return (
    <>
      <div className="print:hidden">
        <Breadcrumb parent={partnerName} href={accountAddress({ partnerId, currency: closing.currency })}>
          {id}
        </Breadcrumb>
      </div>
      <PageTop
        title={`Statement ${id} for ${partnerName}`}
        summary={`${formatDay(firstDay)} to ${formatDay(lastDay)}, in UTC. Issued on ${formatDay(issuedDay)}.`}
      >
        <div className="flex gap-2 print:hidden">
          <ExportButton name="partner-statement" params={{ id }} />
          <Button onClick={() => window.print()}>
            <Printer />
            Print
          </Button>
        </div>
      </PageTop>
      <Figures className="grid-cols-2 max-md:*:last:col-span-2 md:grid-cols-5 print:grid-cols-5 print:*:last:col-span-1">
        {Object.entries(figures).map(([label, money]) => (
          <Figure key={label} label={label}>
            {formatMoney(money)}
          </Figure>
        ))}
      </Figures>
      <p className="font-medium">{request}</p>
      {note && <p className="wrap-anywhere whitespace-pre-line">{note}</p>}
      <Panel
        title="Entries"
        aside={hasLateNews && "One that is dated before this period came after the last statement was issued"}
        flush
      >
        <Entries entries={entries} />
      </Panel>
      {lines > entries.length && (
        <p className="text-soft">
          These are the first {formatCount(entries.length)} of {formatCount(lines)} entries. The totals and the CSV have
          them all.
        </p>
      )}
    </>
  );
}
