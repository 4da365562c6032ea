"use client";

import type { ReactNode } from "react";
import { countOrders } from "@/components/orders/count-orders";
import { StateIcon } from "@/components/orders/state-badge";
import { CountsDiagram } from "@/components/overview/state-diagram";
import { TripNotice } from "@/components/providers/trip-notice";
import { Attention } from "@/components/queue/attention";
import { CaseTable } from "@/components/queue/case-table";
import { PausedLine } from "@/components/queue/paused-line";
import { queueHeadline } from "@/components/queue/wording";
import { WorkersFigure } from "@/components/queue/workers-figure";
import { buttonClass } from "@/components/ui/button";
import { formatCount, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Figure, Figures, PageHeading, PageTop, Panel } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { PERIODS } from "@/lib/features/overview/shared";
import type { Overview } from "@/lib/features/overview/views";
import { formatMoney } from "@/lib/orders/money";
import { STATES } from "@/lib/orders/states";
import { CAUSE_LABELS, STATE_LABELS } from "@/lib/orders/wording";
import { ScorecardPanel } from "./scorecard";
import { VolumeChart } from "./volume-chart";
import { WatchLine } from "./watch-line";
import { WaysIn } from "./ways-in";

const LISTED_STATES = [...new Set(["pending_reconciliation", ...STATES] as const)];

/** The commonest currency leads. The others follow it, and are never added to it. */
function MoneyFigure({ label, totals, href }: { label: string; totals: Overview["held"]; href: string }): ReactNode {
  const [main, ...others] = totals;
  const heading = (
    <span className="flex flex-wrap justify-between gap-x-2">
      {label}
      <Link href={href} className="link">
        {plural(
          totals.reduce((sum, { orders }) => sum + orders, 0),
          "order",
        )}
      </Link>
    </span>
  );
  return (
    <Figure label={heading} note={others.map((total) => `+\u00a0${formatMoney(total)}`).join(" ")}>
      {main ? formatMoney(main) : "Nothing"}
    </Figure>
  );
}

function Vitals({ held, atRisk, oldest, workers, counts }: Overview): ReactNode {
  const oldestLink = oldest && (
    <Link href={`/orders/${oldest.orderId}`} className="link">
      {CAUSE_LABELS[oldest.cause]}
    </Link>
  );
  return (
    <Figures className="grid-cols-2 md:grid-cols-4">
      <MoneyFigure label="Money at risk" totals={atRisk} href="/queue?tab=all" />
      <MoneyFigure
        label={counts.watched > 0 ? "Money held here" : "Money held"}
        totals={held}
        href="/orders?state=held"
      />
      <Figure label="Oldest open case" note={oldestLink}>
        {oldest ? <Time at={oldest.openedAt} /> : "None"}
      </Figure>
      <WorkersFigure workers={workers} />
    </Figures>
  );
}

/** In place of the diagram, which a phone would shrink past reading. */
function StateList({ counts }: Pick<Overview, "counts">): ReactNode {
  return (
    <ul className="grid gap-x-6 sm:grid-cols-2 md:hidden">
      {LISTED_STATES.filter((state) => counts[state] > 0).map((state) => (
        <li key={state} className="border-t">
          <Link href={`/orders?state=${state}`} className="flex h-10 items-center gap-2">
            <StateIcon state={state} />
            {STATE_LABELS[state]}
            <span className="ml-auto font-semibold tabular-nums">{formatCount(counts[state])}</span>
          </Link>
        </li>
      ))}
    </ul>
  );
}

export function OverviewScreen({ snapshot }: ScreenProps<"overview">): ReactNode {
  const overview = useLive(snapshot);
  const { counts, cases, volume, urgent, watch, incidents, approvals, orderless } = overview;
  const own = countOrders(counts, (state) => state !== "watched");
  if (own + counts.watched === 0)
    return (
      <>
        <PageHeading title="Overview">There are no orders yet. Start in either way, or in both.</PageHeading>
        <PausedLine suppliers={overview.suppliers} />
        {overview.trips.map((one) => (
          <TripNotice key={one.name} {...one} />
        ))}
        {watch && <WatchLine {...overview} />}
        <WaysIn {...overview} />
      </>
    );
  const queueLink = (
    <Link href="/queue" className="link">
      Open the queue
    </Link>
  );
  return (
    <>
      <PageTop title="Overview" summary={queueHeadline(cases)}>
        <Link href="/queue?tab=expiring" className={buttonClass()}>
          Expiring <span className="font-normal text-faint tabular-nums">{formatCount(cases.expiring)}</span>
        </Link>
        <Link href="/queue/handover" className={buttonClass()}>
          Handover
        </Link>
      </PageTop>
      <PausedLine suppliers={overview.suppliers} />
      {overview.trips.map((one) => (
        <TripNotice key={one.name} {...one} />
      ))}
      <Attention label="Incidents and approvals" {...{ incidents, approvals, orderless }} />
      {(urgent.length > 0 || cases.all === 0) && (
        <Panel title="Most urgent" aside={queueLink} flush>
          <CaseTable
            rows={urgent}
            isSplit
            empty={
              watch ? "No case is open. The report on watched orders says what has been read." : "Nothing is stuck."
            }
          />
        </Panel>
      )}
      <Vitals {...overview} />
      <WatchLine {...overview} />
      <ScorecardPanel {...overview.scorecard} period={volume.period} />
      <Panel title="Orders placed" aside={`The last ${PERIODS[volume.period].label}`}>
        <VolumeChart {...volume} hasOwn={own > 0} hasWatched={counts.watched > 0} />
      </Panel>
      {own > 0 && (
        <Panel
          title="Orders by state"
          aside={
            counts.watched > 0
              ? `${formatCount(own)} run here, and ${formatCount(counts.watched)} watched`
              : `${plural(own, "order")} in all`
          }
        >
          <div className="max-md:hidden">
            <CountsDiagram counts={counts} />
          </div>
          <StateList counts={counts} />
        </Panel>
      )}
    </>
  );
}
