"use client";

import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { formatCount, formatDuration, plural } from "@/components/ui/format";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Notice } from "@/components/ui/notice";
import { Figure, Verdict } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { TONES } from "@/components/ui/tone";
import type { ProviderStatus } from "@/lib/features/providers/status";
import { providerLabel } from "@/lib/orders/wording";
import { PauseButton, PauseNotice } from "./pause";
import { TripNotice } from "./trip-notice";
import { FULL_TEXT, headline, healthOf, limitText } from "./wording";

function ProviderFigures({ recent, inFlight, timeoutMs, traffic }: ProviderStatus): ReactNode {
  const { headroom, waiting, quotaUsed, limits } = traffic;
  const lastCall = recent && (
    <>
      Last called <Time at={recent.lastAt} />
      {recent.throttled > 0 && `. Throttled: ${formatCount(recent.throttled)}`}
    </>
  );
  const quota = quotaUsed !== null && `. ${formatCount(quotaUsed)} of ${formatCount(limits.perDay ?? 0)} a day used`;
  const longest = inFlight.calls > 0 && `, the oldest for ${formatDuration(inFlight.oldestMs)}`;
  return (
    <dl className="grid grid-cols-2 gap-px border-t bg-line lg:grid-cols-4">
      <Figure label="Clear answers" note={lastCall}>
        {recent ? `${formatCount(recent.answered)} of ${plural(recent.calls, "call")}` : "No calls"}
      </Figure>
      <Figure
        label="Typical call"
        note={`${recent ? `95% within ${formatDuration(recent.slowMs)}. ` : ""}Given up after ${timeoutMs / 1000} s`}
      >
        {recent ? formatDuration(recent.medianMs) : "Not known"}
      </Figure>
      <Figure label="Headroom" note={`${limitText(traffic)}${quota || ""}`}>
        {headroom === null ? "Not known" : `${Math.round(headroom * 100)}% free`}
      </Figure>
      <Figure label="Waiting for a turn" note={`${plural(inFlight.calls, "call")} under way${longest || ""}`}>
        {plural(waiting, "call")}
      </Figure>
    </dl>
  );
}

function Provider(provider: ProviderStatus): ReactNode {
  const { name, kind, pause, mayPause, traffic, caveat } = provider;
  const health = healthOf(provider);
  return (
    <li className="card overflow-hidden">
      <div className="grid gap-2 px-4 py-3">
        <div className="flex min-h-8 flex-wrap items-center gap-2">
          <h2 className="font-semibold">{providerLabel(name)}</h2>
          <span className="text-faint">{kind === "supplier" ? "Supplier" : "Payments"}</span>
          <Badge tone={TONES[health.tone]}>{health.label}</Badge>
          {pause && <Badge tone={TONES.caution}>Paused</Badge>}
          <span className="ml-auto">{mayPause && <PauseButton name={name} pause={pause} />}</span>
        </div>
        <PauseNotice name={name} pause={pause} />
        {traffic.trip && <TripNotice name={name} trip={traffic.trip} />}
        {traffic.full && <Notice tone="caution">{FULL_TEXT[traffic.full]}</Notice>}
        {caveat && <p className="text-faint text-xs">{caveat}</p>}
      </div>
      <ProviderFigures {...provider} />
    </li>
  );
}

export function ProvidersScreen({ snapshot }: ScreenProps<"providers">): ReactNode {
  const providers = useLive(snapshot);
  return (
    <>
      <Verdict text={headline(providers)}>
        Over all servers. Answers and times are from the latest 200 orders, and include any short wait for a turn.
      </Verdict>
      <ul aria-label="Providers" className="grid grid-cols-1 gap-4">
        {providers.map((provider) => (
          <Provider key={provider.name} {...provider} />
        ))}
      </ul>
    </>
  );
}
