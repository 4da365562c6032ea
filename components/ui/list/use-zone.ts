import type { Params } from "@/components/ui/address";
import { OWN_ZONE } from "@/components/ui/time";
import { useHydrated } from "@/components/ui/use-hydrated";

/** The browser's, which the server's first paint cannot know. */
export function useOwnZone(): string {
  return useHydrated() ? OWN_ZONE : "UTC";
}

/** The one zone of a list's filter, rows and export. An address with days and no zone means UTC, whoever opens it. */
export function useZone({ zone, from, to, arrives }: Params = {}): string {
  const own = useOwnZone();
  return zone ?? (from || to || arrives ? "UTC" : own);
}
