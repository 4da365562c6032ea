import { z } from "zod";
import { type SupplierState, supplierStates } from "../../cases/pauses";
import { HOUR_MS } from "../../model/durations";
import type { Cause } from "../../model/order";
import { isResting, type State } from "../../model/states";
import { countOpenCases, type OpenCaseCounts } from "../../store/reads/case-counts";
import { findIncidents, type Incident, oldestOpenCase } from "../../store/reads/cases";
import {
  countByHour,
  countByState,
  countWorkers,
  type HourlyCount,
  sumAtRisk,
  sumHeld,
  type Total,
} from "../../store/reads/totals";
import type { Entry } from "./entry";
import { type CaseRow, caseRows } from "./queue";

const URGENT_CASES = 5;

const PERIODS = { "24h": { bars: 24, hours: 1 }, "7d": { bars: 28, hours: 6 }, "30d": { bars: 30, hours: 24 } };

const input = z.object({ period: z.enum(["24h", "7d", "30d"]).default("24h") });

/** The orders created in one stretch of time, by where they stand now. */
export interface Bar {
  at: number;
  confirmed: number;
  open: number;
  ended: number;
}

export interface Overview {
  cases: OpenCaseCounts;
  incidents: Incident[];
  suppliers: SupplierState[];
  counts: Record<State, number>;
  held: Total[];
  atRisk: Total[];
  oldest: { orderId: string; cause: Cause; openedAt: number } | null;
  workers: number;
  volume: { period: keyof typeof PERIODS; bars: Bar[] };
  urgent: CaseRow[];
}

function toBars(counts: HourlyCount[], start: number, barMs: number, length: number): Bar[] {
  const bars = Array.from({ length }, (_, index) => ({ at: start + index * barMs, confirmed: 0, open: 0, ended: 0 }));
  for (const { hour, state, orders } of counts) {
    const bar = bars[Math.floor((hour.getTime() - start) / barMs)];
    if (bar) bar[state === "confirmed" ? state : isResting(state) ? "ended" : "open"] += orders;
  }
  return bars;
}

export const overview: Entry<z.output<typeof input>, Overview> = {
  permission: "read",
  input,
  async handle(runtime, staff, { period }): Promise<Overview> {
    const { db, engine } = runtime;
    const viewpoint = { userId: staff.id, now: engine.now() };
    const { bars, hours } = PERIODS[period];
    const barMs = hours * HOUR_MS;
    const start = (Math.floor(Date.now() / barMs) + 1 - bars) * barMs;
    const [counts, cases, held, atRisk, oldest, workers, hourly, urgent, incidents, suppliers] = await Promise.all([
      countByState(db),
      countOpenCases(db, viewpoint),
      sumHeld(db),
      sumAtRisk(db),
      oldestOpenCase(db),
      countWorkers(db),
      countByHour(db, new Date(start)),
      caseRows(runtime, staff, { ...viewpoint, tab: "all", size: URGENT_CASES }),
      findIncidents(db),
      supplierStates(runtime),
    ]);
    return {
      cases,
      counts,
      held,
      atRisk,
      oldest: oldest && { orderId: oldest.orderId, cause: oldest.cause as Cause, openedAt: oldest.openedAt.getTime() },
      workers,
      volume: { period, bars: toBars(hourly, start, barMs, bars) },
      urgent,
      incidents,
      suppliers,
    };
  },
};
