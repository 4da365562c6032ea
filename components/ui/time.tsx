"use client";

import { createContext, type ReactNode, use, useEffect, useMemo, useState } from "react";
import { clockAt } from "@/lib/orders/zones";
import { formatRelative } from "./format";
import { useHydrated } from "./use-hydrated";

const Now = createContext(0);

/** Runs on the server's time, so that a wrong clock on the reader's machine cannot shift a deadline. */
export function Clock({ startsAt, children }: { startsAt: number; children: ReactNode }): ReactNode {
  const [now, setNow] = useState(startsAt);
  useEffect(() => {
    const offset = startsAt - Date.now();
    const timer = setInterval(() => setNow(Date.now() + offset), 1000);
    return () => clearInterval(timer);
  }, [startsAt]);
  return <Now value={now}>{children}</Now>;
}

export function useNow(): number {
  return use(Now);
}

const exact = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "long" });
/** Asking for it is slow, and a list would ask for each row. */
export const OWN_ZONE = exact.resolvedOptions().timeZone;

/** In the reader's own zone, so only the browser can call it. */
export function formatExact(at: number): string {
  return `${exact.format(at)} (${OWN_ZONE})`;
}

export function Time({ at, className = "" }: { at: number; className?: string }): ReactNode {
  const now = useNow();
  const hydrated = useHydrated();
  const title = useMemo(() => (hydrated ? formatExact(at) : undefined), [hydrated, at]);
  return (
    <time dateTime={new Date(at).toISOString()} title={title} className={`whitespace-nowrap tabular-nums ${className}`}>
      {formatRelative(at, now)}
    </time>
  );
}

/** The time of day, for rows whose day and zone are named above them. */
export function ClockTime({ at, zone, className = "" }: { at: number; zone: string; className?: string }): ReactNode {
  const now = useNow();
  return (
    <time
      dateTime={new Date(at).toISOString()}
      title={useHydrated() ? `${formatExact(at)}, ${formatRelative(at, now)}` : undefined}
      className={`whitespace-nowrap tabular-nums ${className}`}
    >
      {clockAt(at, zone).slice(11)}
    </time>
  );
}
