import { useQuery } from "@tanstack/react-query";
import { address, type Params } from "@/components/ui/address";
import type { Outcome, ViewData, ViewName } from "@/lib/runtime/desk/facade";

const REFRESH_MS = 2000;
const TIMEOUT_MS = 10_000;

/** A view as the server first painted it, with what is needed to ask for it again. */
export interface Snapshot<Name extends ViewName> {
  view: Name;
  params: Params;
  data: ViewData<Name>;
  at: number;
}

export interface ScreenProps<Name extends ViewName> {
  snapshot: Snapshot<Name>;
}

async function fetchView<Name extends ViewName>(view: Name, params: Params): Promise<ViewData<Name>> {
  const response = await fetch(address(`/data/${view}`, params), { signal: AbortSignal.timeout(TIMEOUT_MS) });
  const outcome: Outcome<ViewData<Name>> = await response.json();
  if (!outcome.ok) throw new Error(outcome.message, { cause: outcome.problem });
  return outcome.data;
}

/** Keeps the last data that arrived when a refresh fails. `Trouble` tells the reader. */
export function useLive<Name extends ViewName>({ view, params, data, at }: Snapshot<Name>): ViewData<Name> {
  const query = useQuery({
    queryKey: [view, params, at],
    queryFn: () => fetchView(view, params),
    initialData: () => data,
    initialDataUpdatedAt: at,
    staleTime: REFRESH_MS,
    refetchInterval: REFRESH_MS,
    gcTime: 0,
    retry: false,
    // The server may be on this machine, so the browser's idea of being offline says nothing.
    networkMode: "always",
  });
  return query.data ?? data;
}
