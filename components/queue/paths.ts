import { address, type Params } from "@/components/ui/address";
import type { Onward } from "@/lib/features/queue/shared";

function listOf({ tab, q, cause, provider, sort }: Params): Params {
  return { tab, q, cause, provider, sort };
}

export function listPath(params: Params): string {
  return address("/queue", listOf(params));
}

/** An order's page, with the list that led to it, so that Next case goes on through the same one. */
export function casePath(orderId: string, params: Params, onward: Onward): string {
  return address(`/orders/${orderId}`, { queue: address("", { ...listOf(params), ...onward }).slice(1) });
}
