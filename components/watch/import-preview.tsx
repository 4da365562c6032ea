import type { ReactNode } from "react";
import { formatCount, formatDay, formatMoment, plural, sentenceCase } from "@/components/ui/format";
import type { Column } from "@/components/ui/list/table";
import { FirstLines } from "@/components/ui/upload/first-lines";
import { SkippedLines } from "@/components/ui/upload/skipped-lines";
import type { Imported, OrdersPreview } from "@/lib/features/watch/import/import";
import { ORDER_SKIP_REASONS } from "@/lib/features/watch/shared";
import { HOUR_MS } from "@/lib/orders/durations";
import { formatMoney } from "@/lib/orders/money";

type Line = OrdersPreview["first"][number];

function code(text: string | null | undefined): ReactNode {
  return <span className="font-mono text-xs">{text}</span>;
}

function createdText({ created }: Line): string | null {
  if (!created) return null;
  // Noon, so that the day is the same in UTC as it was written.
  return created.hasTime
    ? formatMoment(created.at)
    : formatDay(new Date(created.at + NOON_MS).toISOString().slice(0, 10));
}

const NOON_MS = 12 * HOUR_MS;

const COLUMNS: Column<Line>[] = [
  { heading: "Line", width: "w-16", cell: ({ line }) => <span className="text-faint tabular-nums">{line}</span> },
  { heading: "Order number", width: "w-32", phone: 1, cell: ({ number }) => code(number) },
  { heading: "Created (UTC)", width: "w-44", phone: 3, cell: createdText },
  { heading: "Status", width: "w-24", phone: 4, cell: ({ status }) => status && sentenceCase(status) },
  { heading: "Payment id", spare: true, cell: ({ paymentId }) => code(paymentId) },
  { heading: "Supplier's reference", spare: true, cell: ({ supplierReference }) => code(supplierReference) },
  { heading: "Check-in", width: "w-28", cell: ({ checkIn }) => checkIn && formatDay(checkIn) },
  { heading: "Cost", width: "w-28", right: true, spare: true, cell: ({ cost }) => cost && formatMoney(cost) },
  { heading: "Amount", width: "w-32", right: true, phone: 2, cell: ({ amount }) => amount && formatMoney(amount) },
];

export function countsText({ added, updated, older }: Imported): string {
  const left = older > 0 ? `, and ${formatCount(older)} with something newer stored` : "";
  return `${plural(added, "new order")}, ${formatCount(updated)} known already${left}`;
}

export function ImportPreview({ preview }: { preview: OrdersPreview }): ReactNode {
  const { first, rows, notes, skipped } = preview;
  return (
    <>
      <FirstLines
        summary={`${plural(rows, "row")}: ${countsText(preview)}.`}
        notes={notes}
        columns={COLUMNS}
        first={first}
      />
      <SkippedLines skipped={skipped} reasons={ORDER_SKIP_REASONS} />
    </>
  );
}
