import type { Meter } from "@opentelemetry/api";
import type { Traffic } from "../../engine/traffic/traffic";
import { waitAtMost } from "../../platform/repeat";
import { READ_LIMIT_MS } from "./gauges";

/** Each provider's traffic, over all processes. A provider with no such limit has no series for it. */
export function addTrafficGauges(meter: Meter, traffic: Traffic): void {
  const gauge = (name: string, description: string): ReturnType<Meter["createObservableGauge"]> =>
    meter.createObservableGauge(name, { description });
  const gauges = {
    tripped: gauge("provider_tripped", "1 while new checkouts are turned away because the provider is failing"),
    waiting: gauge("provider_waiting_calls", "Calls that wait for their turn"),
    headroom: gauge("provider_headroom_ratio", "The part of the provider's rate limit that is not in use"),
    quota: gauge("provider_quota_left_ratio", "The part of the provider's daily quota that is left"),
  };

  meter.addBatchObservableCallback(async (result) => {
    const reports = await waitAtMost(READ_LIMIT_MS, traffic.reports()).catch(() => undefined);
    for (const [provider, { trip, waiting, headroom, quotaUsed, limits }] of reports ?? []) {
      result.observe(gauges.tripped, trip ? 1 : 0, { provider });
      result.observe(gauges.waiting, waiting, { provider });
      if (headroom !== null) result.observe(gauges.headroom, headroom, { provider });
      if (quotaUsed !== null && limits.perDay)
        result.observe(gauges.quota, Math.max(0, 1 - quotaUsed / limits.perDay), { provider });
    }
  }, Object.values(gauges));
}
