"use client";

import type { ReactNode } from "react";
import { HelpButton } from "@/components/help/help-button";
import { RestoreBanner } from "@/components/restores/restore-banner";
import { TourBar } from "@/components/sandbox/tour-bar";
import { Link } from "@/components/ui/link";
import { Trouble } from "@/components/ui/live/trouble";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Notice } from "@/components/ui/notice";
import { Account } from "./account";
import { Brand } from "./brand";
import { destinationsFor } from "./destinations";
import { GlobalSearch } from "./global-search";
import { ModeBanner } from "./mode-banner";
import { Navigation } from "./navigation";
import { NoFile } from "./no-file";
import { useSinglePresses } from "./use-single-presses";

export function Shell({ snapshot, children }: ScreenProps<"pulse"> & { children: ReactNode }): ReactNode {
  const pulse = useLive(snapshot);
  const { staff, mode, workers, hanging, needPerson } = pulse;
  useSinglePresses();
  const destinations = destinationsFor(pulse);
  return (
    <div className="lg:grid lg:grid-cols-[13.5rem_minmax(0,1fr)] print:block">
      <header className="flex max-lg:h-13 max-lg:items-center max-lg:border-b max-lg:pr-2 max-lg:pl-3 lg:sticky lg:top-0 lg:h-dvh lg:flex-col lg:gap-3 lg:border-r lg:p-3 print:static print:mb-4 print:h-auto print:flex-row print:border-0 print:p-0 print:[&>:not(a[href='/'],p)]:hidden">
        <a href="#content" className="card -top-20 fixed left-2 z-50 px-3 py-2 focus:top-2">
          Skip to content
        </a>
        <Link href="/" className="rounded-lg max-lg:mr-2 lg:px-1.5 lg:pt-2 lg:pb-1">
          <Brand />
        </Link>
        <ModeBanner mode={mode} />
        <GlobalSearch destinations={destinations} />
        <Navigation destinations={destinations.filter(({ nested }) => !nested)} waiting={needPerson} staff={staff} />
        <HelpButton />
        <Account staff={staff} />
      </header>
      <main
        id="content"
        className="mx-auto grid w-full max-w-[84rem] grid-cols-1 content-start gap-4 px-3 pt-4 pb-24 md:px-6 lg:px-8 lg:pt-6 lg:pb-12 print:max-w-none print:p-0"
      >
        {workers === 0 && (
          <Notice tone="bad" role="alert">
            <strong className="font-semibold">No worker is running.</strong> Stuck orders are not being checked or
            resumed until one starts.
          </Notice>
        )}
        {hanging.map(({ provider, words }) => (
          <Notice key={provider} tone="bad" role="status">
            <strong className="font-semibold">Calls are hanging.</strong> {words} Any that get no answer in time are
            checked by Onceover, or go to the queue.
          </Notice>
        ))}
        {pulse.restoreId && <RestoreBanner id={pulse.restoreId} />}
        {mode === "sandbox" && <TourBar />}
        {children}
        <Trouble />
        <NoFile />
      </main>
    </div>
  );
}
