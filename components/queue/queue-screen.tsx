"use client";

import { Siren, SlidersHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { MatchNotice } from "@/components/search/match";
import { address, type Params } from "@/components/ui/address";
import { Button, buttonClass } from "@/components/ui/button";
import { formatCount, formatSums } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { ExportButton } from "@/components/ui/list/export-button";
import { Filters, NoMatch, SearchBox, SelectFilter } from "@/components/ui/list/filters";
import { FIRST_PAGE } from "@/components/ui/list/pager";
import { type Tab, Tabs } from "@/components/ui/list/tabs";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Breadcrumb, Empty, Figure, Figures, PageTop } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { DEADLINE_LABELS, originLabel, QUEUE_TABS, SORT_LABELS, TAB_LABELS } from "@/lib/features/queue/shared";
import type { Queue } from "@/lib/features/queue/views";
import { CAUSE_LABELS, providerLabel } from "@/lib/orders/wording";
import { Attention } from "./attention";
import { CaseList } from "./case-list";
import { PausedLine } from "./paused-line";
import { queueHeadline } from "./wording";

type Incident = Queue["incidents"][number];

function IncidentFigures({ incident, held }: { incident: Incident; held: Queue["held"] }): ReactNode {
  const { cases, needPerson, startedAt, deadline } = incident;
  return (
    <Figures className="grid-cols-2 md:grid-cols-4">
      <Figure label="Open cases" note={`${needPerson === cases ? "All" : formatCount(needPerson)} need a person`}>
        {formatCount(cases)}
      </Figure>
      <Figure label="Began">
        <Time at={startedAt} />
      </Figure>
      {/* The sum leaves out watched orders, so an empty one does not show that nothing is held. */}
      {held.length > 0 && <Figure label="Money held">{formatSums(held)}</Figure>}
      <Figure label="Earliest deadline" note={deadline && DEADLINE_LABELS[deadline.kind]}>
        {deadline ? <Time at={deadline.at} /> : "None"}
      </Figure>
    </Figures>
  );
}

function isNarrowed({ q, cause, provider }: Params): boolean {
  return Boolean(q || cause || provider);
}

function tabsFor({ counts, tab: current }: Queue, params: Params): Tab[] {
  return QUEUE_TABS.map((tab) => ({
    label: TAB_LABELS[tab],
    count: isNarrowed(params) ? undefined : counts[tab],
    href: address("/queue", { ...params, ...FIRST_PAGE, tab }),
    current: tab === current,
  }));
}

function emptyFor({ folded, counts, tab, byGuest }: Queue, params: Params): ReactNode {
  if (counts.all === 0 && !params.q) return null;
  if (folded && counts[tab] > 0) {
    return (
      <Empty icon={Siren} title="Nothing beside the incidents">
        Every case on this tab belongs to an incident above.
      </Empty>
    );
  }
  if (isNarrowed(params)) {
    return (
      <NoMatch title="No open case matches" params={params}>
        {params.q && !byGuest && "Your role cannot search by guest or by metadata. "}
        The case may have been settled. Its order keeps the whole story.
      </NoMatch>
    );
  }
  return "No case is on this tab.";
}

function QueueFilters({ queue, params }: { queue: Queue; params: Params }): ReactNode {
  const providers = queue.providers.map((name): [string, string] => [name, providerLabel(name)]);
  return (
    <Filters params={params}>
      <SearchBox label="Search cases" placeholder="Anything that identifies an order" value={params.q} />
      <SelectFilter name="cause" label="Cause" any="Any cause" options={Object.entries(CAUSE_LABELS)} params={params} />
      <SelectFilter name="provider" label="Provider" any="Any provider" options={providers} params={params} />
      <SelectFilter name="sort" label="Sort" any="Most urgent" options={Object.entries(SORT_LABELS)} params={params} />
      <ExportButton name="queue" params={params} />
    </Filters>
  );
}

export function QueueScreen({ snapshot }: ScreenProps<"queue">): ReactNode {
  const { params } = snapshot;
  const queue = useLive(snapshot);
  const { incidents, orderless, approvals, batches, suppliers } = queue;
  const incident = incidents.find(({ cause, provider }) => cause === params.cause && provider === params.provider);
  // On a phone the filters wait behind a button, unless they are in use.
  const [filtering, setFiltering] = useState(!incident && (isNarrowed(params) || !!params.sort));
  return (
    <>
      {incident && (
        <Breadcrumb parent="Queue" href="/queue">
          Incident
        </Breadcrumb>
      )}
      <PageTop
        title={incident ? originLabel(incident) : "Queue"}
        summary={!incident && <span className="max-md:hidden">{queueHeadline(queue.counts)}</span>}
      >
        <Button
          aria-label="Filters"
          aria-expanded={filtering}
          onClick={() => setFiltering(!filtering)}
          className="aria-expanded:bg-hover md:hidden"
        >
          <SlidersHorizontal />
        </Button>
        <Link href="/providers" className={`${buttonClass()} ${incident ? "" : "max-md:hidden"}`}>
          Providers
        </Link>
        <Link href="/queue/batches" className={buttonClass()}>
          Batches
        </Link>
        {!incident && (
          <Link href="/queue/handover" className={buttonClass()}>
            Handover
          </Link>
        )}
      </PageTop>
      <PausedLine suppliers={suppliers} />
      {incident && <IncidentFigures incident={incident} held={queue.held} />}
      <Attention
        label="Incidents, approvals and batches"
        folds={queue.rows.length > 0}
        {...(incident ? { batches } : { incidents, orderless, approvals, batches, unmet: queue.unmet })}
      />
      <Tabs label="Cases" tabs={tabsFor(queue, params)} />
      <div className={filtering ? undefined : "max-md:hidden"}>
        <QueueFilters queue={queue} params={params} />
      </div>
      <MatchNotice q={params.q} list={queue} />
      <CaseList key={snapshot.at} snapshot={snapshot} isIncident={!!incident} empty={emptyFor(queue, params)} />
    </>
  );
}
