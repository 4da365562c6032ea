"use client";

import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { FindingList } from "@/components/reconciliation/finding-list";
import { address } from "@/components/ui/address";
import { Pager } from "@/components/ui/list/pager";
import { Tabs } from "@/components/ui/list/tabs";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Breadcrumb, Empty, PageHeading } from "@/components/ui/page";
import { QUERIES_PATH, SUPPLIERS_PATH } from "@/lib/features/finance/suppliers/shared";

const TABS = [
  ["open", "To decide"],
  ["asked", "With the supplier"],
] as const;

export function QueriesScreen({ snapshot }: ScreenProps<"invoiceQueries">): ReactNode {
  const page = useLive(snapshot);
  const tabs = TABS.map(([show, label]) => ({
    label,
    count: page.counts[show],
    href: address(QUERIES_PATH, { show }),
    current: show === page.show,
  }));
  return (
    <>
      <Breadcrumb parent="Suppliers" href={SUPPLIERS_PATH}>
        Invoice queries
      </Breadcrumb>
      <PageHeading title="Invoice queries">
        Bookings that a supplier bills twice, or at another amount. Anything that could leave a guest without a room is
        in the operations queue.
      </PageHeading>
      <Tabs label="Queries" tabs={tabs} />
      <div className="card overflow-hidden">
        {page.rows.length > 0 ? (
          <FindingList {...page} items={page.rows} on="overview" />
        ) : (
          <Empty icon={CircleCheck} title="No query here">
            A supplier's statement raises one for each booking that it bills wrongly.
          </Empty>
        )}
        <Pager page={page} params={snapshot.params} labels={["Previous", "Next"]} />
      </div>
    </>
  );
}
