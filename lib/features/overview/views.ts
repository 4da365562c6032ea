import { z } from "zod";
import type { Mode } from "../../engine/store/installation";
import type { Trip } from "../../engine/traffic/state";
import { HOUR_MS } from "../../orders/durations";
import type { Money } from "../../orders/money";
import type { Cause } from "../../orders/order";
import { may, type Staff } from "../../orders/roles";
import { isResting, type State } from "../../orders/states";
import { totalsOf } from "../../orders/watch/sums";
import { text } from "../../platform/calls/inputs";
import { type WaitingApproval, waitingRequests } from "../approvals/index";
import type { Handler } from "../feature";
import {
  countByHour,
  countByState,
  countWorkers,
  type HourlyCount,
  sumAtRisk,
  sumHeld,
  type Total,
} from "../orders/index";
import {
  type CaseRow,
  caseRows,
  countOpenCases,
  findHanging,
  findIncidents,
  type Hanging,
  type Incident,
  type OpenCaseCounts,
  oldestOpenCase,
  type SupplierState,
  supplierStates,
} from "../queue/index";
import { countOrderlessFindings } from "../reconciliation/index";
import { openRestores } from "../restores/index";
import { type WatchSummary, watchSummary } from "../watch/index";
import { readScorecard, type Scorecard, startOf } from "./scorecard";
import { PERIODS, type Period } from "./shared";

const URGENT_CASES = 5;

const input = z.object({ period: z.enum(["24h", "7d", "30d"]).default("24h"), provider: text(100).optional() });

/** The orders created in one stretch of time, by where they stand now. */
interface Bar {
  at: number;
  confirmed: number;
  open: number;
  ended: number;
  watched: number;
}

export interface Overview {
  cases: OpenCaseCounts;
  incidents: Incident[];
  approvals: WaitingApproval[];
  /** Findings of reconciliation that have no order to carry a case. */
  orderless: number;
  suppliers: SupplierState[];
  /** The providers at which new checkouts are being turned away. */
  trips: { name: string; trip: Trip }[];
  counts: Record<State, number>;
  held: Total[];
  atRisk: Total[];
  oldest: { orderId: string; cause: Cause; openedAt: number } | null;
  workers: number;
  volume: { period: Period; bars: Bar[] };
  scorecard: Scorecard;
  /** The top of the queue's first tab. */
  urgent: CaseRow[];
  watch: WatchSummary | null;
  isSandbox: boolean;
  mayAct: boolean;
}

function toBars(counts: HourlyCount[], start: number, barMs: number, length: number): Bar[] {
  const bars = Array.from({ length }, (_, index) => ({
    at: start + index * barMs,
    confirmed: 0,
    open: 0,
    ended: 0,
    watched: 0,
  }));
  for (const { hour, state, orders } of counts) {
    const bar = bars[Math.floor((hour.getTime() - start) / barMs)];
    if (bar) bar[state === "confirmed" || state === "watched" ? state : isResting(state) ? "ended" : "open"] += orders;
  }
  return bars;
}

/** A watched order's faults are each about other money, so all of them count, as in the report. */
function withEveryFault(largest: Total[], beyond: Money[] = []): Total[] {
  return totalsOf([...largest, ...beyond]).map((total) => ({
    ...total,
    orders: largest.find(({ currency }) => currency === total.currency)?.orders ?? 0,
  }));
}

export const overview: Handler<z.output<typeof input>, Overview> = {
  permission: "read",
  input,
  async handle(context, staff, { period, provider }): Promise<Overview> {
    const { db, engine } = context;
    const viewpoint = { userId: staff.id, now: engine.now() };
    const { bars, hours } = PERIODS[period];
    const barMs = hours * HOUR_MS;
    const start = startOf(period, viewpoint.now);
    const [incidents, approvals, orderless, scorecard] = await Promise.all([
      findIncidents(db),
      waitingRequests(db, staff),
      countOrderlessFindings(db),
      readScorecard(db, period, start, provider),
    ]);
    const [counts, cases, held, atRisk, oldest, workers, hourly, urgent, suppliers, watch] = await Promise.all([
      countByState(db),
      countOpenCases(db, viewpoint),
      sumHeld(db),
      sumAtRisk(db),
      oldestOpenCase(db),
      countWorkers(db),
      countByHour(db, new Date(start)),
      caseRows(context, staff, { ...viewpoint, tab: "person", except: incidents, size: URGENT_CASES }),
      supplierStates(context),
      watchSummary(db),
    ]);
    return {
      cases,
      counts,
      held,
      atRisk: withEveryFault(atRisk, watch?.beyondLargest),
      oldest: oldest && { orderId: oldest.orderId, cause: oldest.cause as Cause, openedAt: oldest.openedAt.getTime() },
      workers,
      volume: { period, bars: toBars(hourly, start, barMs, bars) },
      urgent,
      incidents,
      approvals,
      orderless,
      scorecard,
      suppliers,
      trips: [...(await context.engine.traffic.reports())].flatMap(([name, { trip }]) => (trip ? { name, trip } : [])),
      watch,
      isSandbox: context.sandbox !== null,
      mayAct: may(staff.role, "act"),
    };
  },
};

export interface Pulse {
  staff: Staff;
  mode: Mode;
  workers: number;
  needPerson: number;
  hanging: Hanging[];
  /** The oldest restore that is an open incident. */
  restoreId: string | null;
}

/** What the frame around every page shows. */
export const pulse: Handler<unknown, Pulse> = {
  permission: "read",
  input: z.unknown(),
  async handle({ db, engine, installation }, staff): Promise<Pulse> {
    const [workers, hanging, counts, [restore]] = await Promise.all([
      countWorkers(db),
      findHanging(db),
      countOpenCases(db, { userId: staff.id, now: engine.now() }, ["person"]),
      openRestores(db),
    ]);
    return {
      staff,
      mode: installation.mode,
      workers,
      hanging,
      needPerson: counts.person,
      restoreId: restore?.id ?? null,
    };
  },
};
