import type { PaymentProvider, Supplier } from "../../connectors/contract";
import { HANGING_AFTER_MS, sumCalls } from "../../engine/calls-in-flight";
import { callsInFlight } from "../../engine/lease";
import type { TrafficReport } from "../../engine/traffic/traffic";
import { may, type Staff } from "../../orders/roles";
import type { EngineContext } from "../context";
import { type SupplierState, supplierStates } from "../queue/index";

/** Calls are indexed by order, so the latest orders are a sample that costs the same at any size. */
const ORDERS_SAMPLED = 200;

/** A step that sent no request says nothing of the provider: it waited for a turn or for quota, or was priced here. */
const RECENT_CALLS = `
  WITH recent AS (
    SELECT provider, ended_at, outcome IN ('succeeded', 'refused') AS answered,
      extract(epoch FROM ended_at - sent_at) * 1000 AS ms,
      CASE WHEN outcome = 'unsent' THEN convert_from(answer, 'UTF8')::json END AS unsent
    FROM calls WHERE NOT (step = 'price' AND provider = ANY ($1)) AND order_id = ANY (ARRAY(SELECT id FROM orders ORDER BY id DESC LIMIT ${ORDERS_SAMPLED})))
  SELECT provider, count(*)::int AS calls, count(*) FILTER (WHERE answered)::int AS answered,
    count(unsent -> 'throttled')::int AS throttled,
    (extract(epoch FROM max(ended_at)) * 1000)::float8 AS "lastAt",
    (array_agg(answered ORDER BY ended_at DESC))[1] AS "lastAnswered",
    (array_agg(unsent -> 'throttled' IS NOT NULL ORDER BY ended_at DESC))[1] AS "lastThrottled",
    (percentile_disc(0.5) WITHIN GROUP (ORDER BY ms))::int AS "medianMs",
    (percentile_disc(0.95) WITHIN GROUP (ORDER BY ms))::int AS "slowMs"
  FROM recent WHERE unsent IS NULL OR unsent ->> 'throttled' = 'provider'
    OR coalesce(unsent -> 'evidence', unsent -> 'accountFault') IS NOT NULL
  GROUP BY provider`;

interface RecentCalls {
  provider: string;
  calls: number;
  answered: number;
  throttled: number;
  lastAt: number;
  lastAnswered: boolean;
  lastThrottled: boolean;
  medianMs: number;
  slowMs: number;
}

export interface ProviderStatus extends SupplierState {
  kind: "supplier" | "payments";
  timeoutMs: number;
  mayPause: boolean;
  /** Null if the latest orders made no call to it. */
  recent: RecentCalls | null;
  inFlight: { calls: number; oldestMs: number; isHanging: boolean };
  traffic: TrafficReport;
  /** What the operator should know about how it is set up. */
  caveat: string | null;
}

function paymentsCaveat({ operations, events }: PaymentProvider): string | null {
  if (operations.find_payment) return null;
  return `It has no look-up, so a payment is known only by its answers${events ? " and events" : ""}.`;
}

function supplierCaveat({ replayMs, operations, visibilityMs }: Supplier): string | null {
  if (replayMs !== null) return null;
  if (!operations.find) return "It has no look-up, so a person settles every booking whose outcome is unknown.";
  return visibilityMs === null
    ? "No visibility window is set, so a person decides when a booking cannot be found."
    : null;
}

/** From calls already made. It asks no provider anything, since some ration their requests. */
export async function providerStatuses(context: EngineContext, { role }: Staff): Promise<ProviderStatus[]> {
  const { db, engine } = context;
  const { payments, suppliers } = engine.providers;
  const pricedHere = [...suppliers.values()].flatMap(({ name, pricesLocally }) => (pricesLocally ? name : []));
  const [{ rows }, states, reports, underWay] = await Promise.all([
    db.pool.query<RecentCalls>(RECENT_CALLS, [pricedHere]),
    supplierStates(context),
    engine.traffic.reports(),
    callsInFlight(db).then(sumCalls),
  ]);
  const listed = [
    ...[...suppliers.values()].map((one) => [one, "supplier", supplierCaveat(one)] as const),
    ...[...payments.values()].map((one) => [one, "payments", paymentsCaveat(one)] as const),
  ];
  return listed.map(([{ name, timeoutMs }, kind, caveat]) => {
    const { calls = 0, oldestMs = 0 } = underWay.find(({ provider }) => provider === name) ?? {};
    return {
      ...{ name, kind, timeoutMs, caveat },
      pause: states.find((state) => state.name === name)?.pause ?? null,
      mayPause: kind === "supplier" && may(role, "act"),
      recent: rows.find(({ provider }) => provider === name) ?? null,
      inFlight: { calls, oldestMs, isHanging: oldestMs > HANGING_AFTER_MS },
      traffic: reports.get(name) as TrafficReport,
    };
  });
}
