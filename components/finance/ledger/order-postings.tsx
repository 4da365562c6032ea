"use client";

import type { ReactNode } from "react";
import { formatSums } from "@/components/ui/format";
import { Table } from "@/components/ui/list/table";
import { useSlowView } from "@/components/ui/live/use-live";
import { Panel } from "@/components/ui/page";
import { journalColumns } from "./journal-columns";

/** An order's journals and margin. Nothing if it has none. A new `state` asks again at once. */
export function OrderPostings({ orderId, state }: { orderId: string; state: string }): ReactNode {
  const postings = useSlowView("orderPostings", { orderId, state }).data;
  if (!postings?.journals.length) return null;
  const { journals, margin, fees, partners } = postings;
  const aside = (
    <>
      Margin <span className="font-semibold text-ink text-sm tabular-nums">{formatSums(margin) || "nil"}</span>, before{" "}
      {fees.length > 0 ? `${formatSums(fees)} of` : "any"} provider's fees
    </>
  );
  return (
    <Panel title="Postings" aside={aside} flush>
      <Table label="Postings" columns={journalColumns(partners)} rows={journals} />
    </Panel>
  );
}
