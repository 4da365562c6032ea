"use client";

import { createContext, type ReactNode, use, useEffect, useState } from "react";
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

/** In the reader's own zone, so only the browser can call it. */
export function formatExact(at: number): string {
  return `${exact.format(at)} (${exact.resolvedOptions().timeZone})`;
}

export function Time({ at, className = "" }: { at: number; className?: string }): ReactNode {
  const now = useNow();
  const hydrated = useHydrated();
  return (
    <time
      dateTime={new Date(at).toISOString()}
      title={hydrated ? formatExact(at) : undefined}
      className={`whitespace-nowrap tabular-nums ${className}`}
    >
      {formatRelative(at, now)}
    </time>
  );
}
