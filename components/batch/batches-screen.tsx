"use client";

import { Layers } from "lucide-react";
import type { ReactNode } from "react";
import { type ScreenProps, useLive } from "@/components/live/use-live";
import { Attention } from "@/components/queue/attention";
import { Breadcrumb, Empty, PageHeading } from "@/components/ui/page";

export function BatchesScreen({ snapshot }: ScreenProps<"batches">): ReactNode {
  const batches = useLive(snapshot);
  return (
    <>
      <Breadcrumb parent="Queue" href="/queue">
        Batches
      </Breadcrumb>
      <PageHeading title="Batches">The latest fifty, newest first.</PageHeading>
      <Attention label="Batches" batches={batches} />
      {batches.length === 0 && (
        <div className="card">
          <Empty icon={Layers} title="No batches yet">
            Filter the queue, or open an incident, and choose Check all.
          </Empty>
        </div>
      )}
    </>
  );
}
