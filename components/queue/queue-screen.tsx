"use client";

import type { ReactNode } from "react";
import { Filters, NoMatch, SearchBox, SelectFilter } from "@/components/list/filters";
import { FIRST_PAGE, Pager } from "@/components/list/pager";
import { Tabs } from "@/components/list/tabs";
import { type ScreenProps, useLive } from "@/components/live/use-live";
import { address } from "@/components/ui/address";
import { PageHeading } from "@/components/ui/page";
import { formatMoney } from "@/lib/model/money";
import { CAUSE_LABELS } from "@/lib/model/wording";
import { CaseTable } from "./case-table";
import { queueHeadline } from "./wording";

export function QueueScreen({ snapshot }: ScreenProps<"queue">): ReactNode {
  const { params } = snapshot;
  const queue = useLive(snapshot);
  const narrowed = params.q || params.cause;
  const tabs = [
    { label: "All open", waiting: undefined, count: queue.needPerson + queue.automatic },
    { label: "Needs a person", waiting: "person", count: queue.needPerson },
    { label: "Being checked", waiting: "check", count: queue.automatic },
  ].map(({ label, waiting, count }) => ({
    label,
    count: narrowed ? undefined : count,
    href: address("/queue", { ...params, ...FIRST_PAGE, waiting }),
    current: params.waiting === waiting,
  }));
  const noMatch = (narrowed || params.waiting) && (
    <NoMatch title="No open case matches" params={params}>
      It may have been settled. Its order keeps the whole story.
    </NoMatch>
  );
  return (
    <>
      <PageHeading title="Queue">
        {queueHeadline(queue)} {queue.atRisk.length > 0 && `At risk: ${queue.atRisk.map(formatMoney).join(", ")}.`}
      </PageHeading>
      <Tabs label="Cases" tabs={tabs} />
      <Filters params={params}>
        <SearchBox label="Search cases" placeholder="Anything that identifies an order" value={params.q} />
        <SelectFilter
          name="cause"
          label="Cause"
          any="Any cause"
          options={Object.entries(CAUSE_LABELS)}
          params={params}
        />
      </Filters>
      <div className="card overflow-hidden">
        <CaseTable key={snapshot.at} rows={queue.rows} empty={noMatch} />
        <Pager page={queue} params={params} labels={["More urgent", "Less urgent"]} />
      </div>
    </>
  );
}
