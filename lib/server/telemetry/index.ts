import type { RequestListener } from "node:http";
import type { Lifetime } from "../../platform/lifetime";
import type { Observer } from "../../platform/telemetry/observer";
import { logObserver } from "../../platform/telemetry/observer";
import type { ServerContext } from "../context";

export interface Telemetry extends Observer {
  /** Answers /metrics, if metrics are on, and passes everything else on. */
  withMetrics(next: RequestListener): RequestListener;
}

/** OpenTelemetry is loaded only for what the settings ask for. */
export async function openTelemetry(
  { settings, db, health, engine, log }: ServerContext,
  lifetime: Lifetime,
): Promise<Telemetry> {
  const token = settings.metricsToken;
  const metrics = token ? (await import("./metrics")).createMetrics(token, db, health, engine) : null;
  const traces =
    settings.traces &&
    (await (await import("../../platform/telemetry/traces")).openTraces(settings.traces, log, lifetime));
  const observers = [logObserver(log), metrics, traces].filter((observer) => observer !== null);
  return {
    around: traces?.around,
    ended(exchange): void {
      for (const observer of observers) observer.ended(exchange);
    },
    committed(change): void {
      for (const observer of observers) observer.committed(change);
    },
    withMetrics: metrics?.withMetrics ?? ((next) => next),
  };
}
