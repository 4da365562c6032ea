import type { Meter, ObservableGauge } from "@opentelemetry/api";
import { countByState, countWorkers } from "../../features/orders/totals";
import { oldestOpenCase } from "../../features/queue/queries";
import { openRestores } from "../../features/restores/queries";
import { readWebhookBacklog } from "../../features/webhooks/queries";
import { CAUSES, type Cause } from "../../orders/order";
import { STATES } from "../../orders/states";
import type { Database } from "../../platform/database/database";
import type { DatabaseHealth } from "../../platform/database/health";
import { waitAtMost } from "../../platform/repeat";
import { groupOpenCases, readBacklog } from "../health";

/** Half of the time that Prometheus allows a scrape by default. */
export const READ_LIMIT_MS = 5000;

const UNKNOWN_CAUSES: Cause[] = ["booking_unknown", "payment_unknown", "change_unknown"];

const DESCRIPTIONS = {
  database_up: "1 if this process can read the database and write to it",
  orders: "Orders, by state",
  open_cases: "Open cases, by cause and by whether they need a person",
  oldest_case_age_seconds: "How long the oldest open case has been open",
  unknown_outcomes: "Open cases about a booking, payment or change that may or may not have happened",
  overdue_seconds: "How long the most overdue order has waited for a worker",
  open_restores: "Restores and failovers whose incident nobody has closed",
  webhooks_pending: "Deliveries that are still to be made, by partner, up to 1,000",
  oldest_webhook_age_seconds: "How long ago the oldest of a partner's pending deliveries happened",
  webhook_overdue_seconds: "How long the most overdue delivery has waited for its attempt",
  unapplied_events: "Providers' events that are not yet applied, by whether they wait for a worker or for their order",
  oldest_unapplied_event_age_seconds: "How long ago the oldest of those came",
  workers: "Workers with a recent heartbeat",
  worker_heartbeat_age_seconds: "Time since any worker's latest heartbeat",
};

type Name = keyof typeof DESCRIPTIONS;

/** The whole installation's figures, read at each scrape. None of the reads visits an order at rest. */
export function addGauges(meter: Meter, db: Database, health: DatabaseHealth): void {
  const gauges = Object.fromEntries(
    Object.entries(DESCRIPTIONS).map(([name, description]) => [
      name,
      meter.createObservableGauge(name, { description }),
    ]),
  ) as Record<Name, ObservableGauge>;

  meter.addBatchObservableCallback(async (result) => {
    const reading = Promise.all([
      openRestores(db),
      readWebhookBacklog(db),
      countByState(db),
      groupOpenCases(db),
      oldestOpenCase(db),
      readBacklog(db),
      countWorkers(db),
      health.check(),
    ]);
    const read = await waitAtMost(READ_LIMIT_MS, reading).catch(() => undefined);
    if (!read) return result.observe(gauges.database_up, 0);
    const [restores, webhooks, orders, groups, oldest, backlog, workers, outage] = read;
    result.observe(gauges.database_up, outage ? 0 : 1);
    for (const state of STATES) result.observe(gauges.orders, orders[state], { state });
    for (const cause of CAUSES) {
      for (const needs_person of [true, false]) {
        const group = groups.find((one) => one.cause === cause && one.needsPerson === needs_person);
        result.observe(gauges.open_cases, group?.cases ?? 0, { cause, needs_person });
      }
    }
    result.observe(gauges.oldest_case_age_seconds, oldest ? (Date.now() - oldest.openedAt.getTime()) / 1000 : 0);
    const unknown = groups.reduce((sum, { cause, cases }) => sum + (UNKNOWN_CAUSES.includes(cause) ? cases : 0), 0);
    result.observe(gauges.unknown_outcomes, unknown);
    result.observe(gauges.overdue_seconds, backlog.overdueSeconds);
    result.observe(gauges.open_restores, restores.length);
    for (const { partner, pending, oldestSeconds } of webhooks.partners) {
      result.observe(gauges.webhooks_pending, pending, { partner });
      result.observe(gauges.oldest_webhook_age_seconds, oldestSeconds, { partner });
    }
    result.observe(gauges.webhook_overdue_seconds, webhooks.overdueSeconds);
    for (const { outcome, events, oldestSeconds } of webhooks.unapplied) {
      result.observe(gauges.unapplied_events, events, { outcome });
      result.observe(gauges.oldest_unapplied_event_age_seconds, oldestSeconds, { outcome });
    }
    result.observe(gauges.workers, workers);
    result.observe(gauges.worker_heartbeat_age_seconds, backlog.heartbeatSeconds ?? Infinity);
  }, Object.values(gauges));
}
