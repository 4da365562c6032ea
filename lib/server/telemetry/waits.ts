import type { Meter } from "@opentelemetry/api";
import { everyProvider } from "../../connectors/contract";
import { HANGING_AFTER_MS, sumCalls } from "../../engine/calls-in-flight";
import type { Engine } from "../../engine/engine";
import { callsInFlight } from "../../engine/lease";
import { scheduleAgeSeconds } from "../../engine/schedule";
import { countUnfinishedHolds } from "../../features/orders/totals";
import type { Database } from "../../platform/database/database";
import { waitAtMost } from "../../platform/repeat";
import { READ_LIMIT_MS } from "./gauges";

/** What can stand still with no error and no case: a call, the schedule, and a process whose clock is wrong. */
export function addWaitGauges(meter: Meter, db: Database, { clock, providers }: Engine): void {
  const gauge = (name: string, description: string): ReturnType<Meter["createObservableGauge"]> =>
    meter.createObservableGauge(name, { description });
  gauge("clock_offset_seconds", "How far this process's clock is ahead of the database's").addCallback((result) =>
    result.observe(clock.offsetMs / 1000),
  );
  const gauges = {
    schedule: gauge("schedule_age_seconds", "Time since the every-minute schedule last ran"),
    holds: gauge("unfinished_holds", "Orders that are not at rest and have a hold"),
    calls: gauge("calls_in_flight", "Orders' calls that have no answer yet, by provider"),
    oldest: gauge("oldest_call_age_seconds", "How long the oldest of those has waited"),
    cards: gauge("cards_on_hanging_calls", `Cards held or being authorised on calls over ${HANGING_AFTER_MS} ms old`),
  };

  meter.addBatchObservableCallback(async (result) => {
    const reading = Promise.all([scheduleAgeSeconds(db), countUnfinishedHolds(db), callsInFlight(db)]);
    const read = await waitAtMost(READ_LIMIT_MS, reading).catch(() => undefined);
    if (!read) return;
    const [scheduleAge, holds, inFlight] = read;
    result.observe(gauges.schedule, scheduleAge);
    result.observe(gauges.holds, holds);
    const idle = everyProvider(providers).map(({ name }) => ({ provider: name, calls: 0, oldestMs: 0, cards: 0 }));
    for (const { provider, calls, oldestMs, cards } of sumCalls([...idle, ...inFlight])) {
      result.observe(gauges.calls, calls, { provider });
      result.observe(gauges.oldest, oldestMs / 1000, { provider });
      result.observe(gauges.cards, cards, { provider });
    }
  }, Object.values(gauges));
}
