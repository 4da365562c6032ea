import { useQuery } from "@tanstack/react-query";
import { fetchView } from "@/components/live/use-live";
import type { Params } from "@/components/ui/address";
import type { ViewData, ViewName } from "@/lib/runtime/desk/facade";

const REFRESH_MS = 5000;

/** For a part of a page that the server did not paint. Undefined until its first answer. */
export function useView<Name extends ViewName>(view: Name, params: Params): ViewData<Name> | undefined {
  const queryFn = (): Promise<ViewData<Name>> => fetchView(view, params);
  return useQuery({ queryKey: [view, params], queryFn, refetchInterval: REFRESH_MS, retry: false, networkMode: "always" }).data;
}
