"use client";

import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { PageHeading } from "@/components/ui/page";
import { CoveragePanel } from "./coverage-panel";
import { FilePanel } from "./file-panel";
import { ImportPanel } from "./import-panel";
import { RepairsPanel } from "./repairs-panel";
import { ScanForm } from "./scan-form";
import { ScanStatus } from "./scan-status";
import { WatchTabs } from "./watch-tabs";

export function SetupScreen({ snapshot }: ScreenProps<"watchSetup">): ReactNode {
  const setup = useLive(snapshot);
  const router = useRouter();
  return (
    <>
      <WatchTabs current="/watch/setup" />
      <PageHeading title="Set-up">
        What Onceover reads of the other checkout, and whether staff may change it.
      </PageHeading>
      <ScanStatus view={setup} />
      <ScanForm view={setup} onStarted={() => router.push("/watch")} />
      {setup.mayAct && (
        <div id="import" className="min-w-0">
          <ImportPanel />
        </div>
      )}
      {setup.ordersCovered.length > 0 && <CoveragePanel {...setup} />}
      {setup.mayAct && setup.takeFiles.length > 0 && <FilePanel providers={setup.takeFiles} />}
      <RepairsPanel {...setup} />
    </>
  );
}
