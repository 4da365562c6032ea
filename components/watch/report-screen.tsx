"use client";

import { useQueryClient } from "@tanstack/react-query";
import { Printer, ScanSearch } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Button, buttonClass } from "@/components/ui/button";
import { formatSums, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { ExportButton } from "@/components/ui/list/export-button";
import { type ScreenProps, SLOW_REFRESH_MS, useLive } from "@/components/ui/live/use-live";
import { Notice } from "@/components/ui/notice";
import { PageHeading, Verdict } from "@/components/ui/page";
import { Time, useNow } from "@/components/ui/time";
import type { Report } from "@/lib/features/watch/report";
import type { ScanView } from "@/lib/features/watch/scan/views";
import { Findings } from "./findings";
import { Questions } from "./questions";
import { Days, Kinds, Reading, ReportFigures } from "./report-parts";
import { ScanForm } from "./scan-form";
import { ScanStatus } from "./scan-status";
import { WatchTabs } from "./watch-tabs";
import { formatMinute } from "./wording";

function headline({ faults, ordersChecked, money: { recover, owed } }: Report, { scan }: ScanView): string {
  const orders = plural(ordersChecked, "order");
  if (faults === 0) {
    if (scan?.isWorking) return "No fault so far. The scan is still running.";
    if (!scan) return `No fault is open in ${orders}. No provider has been scanned yet.`;
    return `No fault is open in ${orders}.${scan.status === "complete" ? "" : " Not everything was read."}`;
  }
  const sums = [
    recover.count > 0 && `${formatSums(recover.atRisk)} to recover`,
    owed.count > 0 && `${formatSums(owed.atRisk)} owed to guests`,
  ].filter(Boolean);
  return `${plural(faults, "fault")} in ${orders}${scan?.isWorking ? " so far" : ""}.${sums.length > 0 ? ` Up to ${sums.join(", and ")}.` : ""}`;
}

function FailingSchedule({ failing }: Report): ReactNode {
  return (
    failing && (
      <Notice tone="bad">
        <strong className="font-semibold">Scheduled scans are failing, so this may be out of date.</strong> The first
        failure was <Time at={failing.since} />. {failing.reasons.join(" ")}
      </Notice>
    )
  );
}

function AsOf({ zone }: { zone: string }): ReactNode {
  return `Orders that another checkout ran, as they stand on ${formatMinute(useNow(), zone)} ${zone}.`;
}

/** Before there is anything to report. */
function Start({ view }: { view: ScanView }): ReactNode {
  return (
    <>
      <PageHeading title={view.scan?.isWorking ? "Scanning your checkout" : "Watch your checkout"}>
        Onceover reads the providers' lists, links payments and bookings by the shop's order number, and reports double
        charges, double bookings, missing rooms and lapsing holds.
      </PageHeading>
      <ScanStatus view={view} />
      {!view.scan?.isWorking && <ScanForm view={view} />}
      {view.mayAct && (
        <p className="text-soft">
          Wrong amounts, and charges with no order, are found once you{" "}
          <Link href="/watch/setup#import" className="link">
            import the shop's orders
          </Link>
          .
        </p>
      )}
    </>
  );
}

export function ReportScreen({ snapshot }: ScreenProps<"watchReport">): ReactNode {
  const { params, data, at } = snapshot;
  // The report is costly, so it is asked for slowly, and at once when a scan begins or ends.
  const { report, findings, questions, ...reported } = useLive(snapshot, SLOW_REFRESH_MS);
  const live = useLive({ view: "watchScan", params: {}, data, at });
  const client = useQueryClient();
  const isBehind = live.scan?.id !== reported.scan?.id || live.scan?.isWorking !== reported.scan?.isWorking;
  useEffect(() => {
    if (isBehind) void client.invalidateQueries();
  }, [isBehind, client]);
  const view = isBehind ? reported : live;

  const zone = params.zone ?? "UTC";
  const tabs = <WatchTabs current="/watch" suggestions={report.suggestions} />;
  const isEmpty = report.ordersChecked + report.ordersBeforeLists + report.faults === 0;
  if (isEmpty && view.scan?.status !== "complete")
    return (
      <>
        {tabs}
        <Start view={view} />
      </>
    );
  return (
    <>
      {tabs}
      <div className="flex flex-wrap items-start justify-between gap-x-6 gap-y-3">
        <div className="min-w-0 flex-1 basis-96">
          <Verdict
            text={isEmpty ? "No order was found. Nothing that was read bears an order number." : headline(report, view)}
          >
            <AsOf zone={zone} />{" "}
            {questions.total > 0 && (
              <Link href="#questions" className="link">
                {plural(questions.total, "thing")} to check
              </Link>
            )}
          </Verdict>
        </div>
        <div className="flex flex-wrap gap-2 print:hidden">
          {view.mayAct && (
            <Link href="/watch/setup" className={buttonClass()}>
              <ScanSearch />
              Scan or import
            </Link>
          )}
          <Button onClick={() => window.print()} className="max-md:hidden">
            <Printer />
            Print
          </Button>
          <ExportButton name="faults" params={{ ...params, zone }} />
        </div>
      </div>
      <ScanStatus view={view} />
      {(isEmpty || view.scan?.status === "needs_field") && <ScanForm view={view} />}
      <FailingSchedule {...report} />
      <ReportFigures {...report} />
      {report.faults > 0 && (
        <div className="grid gap-4 lg:grid-cols-[minmax(0,2fr)_minmax(0,3fr)]">
          <Kinds kinds={report.kinds} params={params} />
          <Days {...report} zone={zone} />
        </div>
      )}
      <Reading report={report} zone={zone} />
      {report.faults > 0 && <Findings {...{ snapshot, report, findings, zone }} />}
      {questions.total > 0 && <Questions {...questions} zone={zone} mayAct={view.mayAct} />}
    </>
  );
}
