"use client";

import type { ReactNode } from "react";
import { type ScreenProps, useLive } from "@/components/live/use-live";
import { PageHeading } from "@/components/ui/page";
import { ApprovalsSection } from "./approvals-section";

export function SettingsScreen({ snapshot }: ScreenProps<"settings">): ReactNode {
  const { thresholds } = useLive(snapshot);
  return (
    <>
      <PageHeading title="Settings">Every change is recorded in the history, under your name.</PageHeading>
      <div className="grid max-w-3xl grid-cols-1 gap-4">
        <ApprovalsSection thresholds={thresholds} />
      </div>
    </>
  );
}
