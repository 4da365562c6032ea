import { hash, timingSafeEqual } from "node:crypto";
import { PrometheusExporter } from "@opentelemetry/exporter-prometheus";
import { AggregationTemporality, InstrumentType, MeterProvider } from "@opentelemetry/sdk-metrics";
import type { Engine } from "../../engine/engine";
import { TURN_AWAY_REASONS } from "../../orders/problems";
import type { Database } from "../../platform/database/database";
import type { DatabaseHealth } from "../../platform/database/health";
import { statusOf } from "../../platform/telemetry/observer";
import { addGauges } from "./gauges";
import type { Telemetry } from "./index";
import { addTrafficGauges } from "./traffic-gauges";
import { addWaitGauges } from "./waits";

const OUTCOMES = ["succeeded", "refused", "unknown", "unsent"];

/** Up to the providers' own time limits. */
const advice = { explicitBucketBoundaries: [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 30, 60, 90] };

const digestOf = (text: string): Buffer => hash("sha256", text, "buffer");

/** Left cumulative, a gauge that could not be read would go on showing its last value. */
class Exporter extends PrometheusExporter {
  override selectAggregationTemporality(type: InstrumentType): AggregationTemporality {
    return type === InstrumentType.OBSERVABLE_GAUGE ? AggregationTemporality.DELTA : AggregationTemporality.CUMULATIVE;
  }
}

export function createMetrics(token: string, db: Database, health: DatabaseHealth, engine: Engine): Telemetry {
  const { payments, suppliers } = engine.providers;
  const exporter = new Exporter({
    prefix: "onceover",
    preventServerStart: true,
    withoutScopeInfo: true,
    withoutTargetInfo: true,
  });
  const meter = new MeterProvider({ readers: [exporter] }).getMeter("onceover");
  const requestTime = meter.createHistogram("http_request_duration_seconds", {
    description: "Requests that this process answered",
    advice,
  });
  const callTime = meter.createHistogram("provider_call_duration_seconds", {
    description: "This process's calls to providers, from intent to answer",
    advice,
  });
  const calls = meter.createCounter("provider_calls_total", { description: "This process's calls, by outcome" });
  const throttled = meter.createCounter("provider_throttled_total", {
    description: "This process's calls that a provider throttled",
  });
  // Prometheus sees no increase in a series that first appears at 1.
  for (const provider of [...payments.keys(), ...suppliers.keys()]) {
    for (const outcome of OUTCOMES) calls.add(0, { provider, outcome });
    throttled.add(0, { provider });
  }
  const refusals = meter.createCounter("refusals_total", { description: "Requests turned away to be sent again" });
  for (const reason of TURN_AWAY_REASONS) refusals.add(0, { reason });
  addGauges(meter, db, health);
  addWaitGauges(meter, db, engine);
  addTrafficGauges(meter, engine.traffic);
  const expected = digestOf(token);

  return {
    ended(exchange): void {
      const { route, startedAt, req: request } = exchange;
      if (route === "probe") return;
      if (exchange.turnedAway) refusals.add(1, { reason: exchange.turnedAway });
      const labels = { method: request.method, route, status: statusOf(exchange) };
      requestTime.record((performance.now() - startedAt) / 1000, labels);
    },
    committed({ ended }): void {
      if (!ended) return;
      const { provider, step, at } = ended.pendingCall;
      const heldBackBy = ended.answer.outcome === "unsent" && ended.answer.throttled;
      if (heldBackBy === "us") return;
      if (heldBackBy) throttled.add(1, { provider });
      calls.add(1, { provider, outcome: ended.answer.outcome });
      callTime.record(Math.max(0, ended.endedAt - at) / 1000, { provider, step });
    },
    withMetrics: (next) => (request, response) => {
      if (!request.url?.startsWith("/metrics")) return next(request, response);
      const given = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1] ?? "";
      response.setHeader("Cache-Control", "no-store");
      if (timingSafeEqual(digestOf(given), expected)) return exporter.getMetricsRequestHandler(request, response);
      response.writeHead(401, { "Content-Type": "text/plain", "WWW-Authenticate": "Bearer" });
      response.end("Send ONCEOVER_METRICS_TOKEN as `Authorization: Bearer <token>`.\n");
    },
  };
}
