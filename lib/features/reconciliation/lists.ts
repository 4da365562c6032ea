import type { Providers } from "../../connectors/contract";
import { DAY_MS } from "../../orders/durations";
import type { ReconciliationRun } from "../../platform/database/generated/client";
import { pause } from "../../platform/repeat";
import { BookingList, dateAt, upcomingPeriod } from "./booking-list";
import { LineReader } from "./line-reader";
import { UNKNOWN_LAG_MS } from "./match/match";
import { Session, sql } from "./match/session";
import { DisputeList, paymentLines } from "./payment-list";
import { carryOut, type Reading, type RunContext, type Watcher } from "./runs";
import { loadTolerance } from "./settings";
import type { Period, Source } from "./shared";

export const RECENT_DAYS = 7;
export const MOST_DAYS = 366;

const TRY_TURN_EVERY_MS = 500;

export interface ListSource {
  provider: string;
  source: Exclude<Source, "statement">;
  upcoming: boolean;
}

/** The comparisons that providers' own lists allow. */
export function listSources({ payments, suppliers }: Providers): ListSource[] {
  const sources: ListSource[] = [];
  for (const [provider, { list, listByCheckIn }] of suppliers) {
    if (list) sources.push({ provider, source: "bookings", upcoming: false });
    if (list ?? listByCheckIn) sources.push({ provider, source: "bookings", upcoming: true });
  }
  for (const [provider, { lists }] of payments)
    if (lists) sources.push({ provider, source: "payments", upcoming: false });
  return sources;
}

/** How long a new record can take to show in the list. */
export function lagOf({ payments, suppliers }: Providers, { provider, source }: Omit<ListSource, "upcoming">): number {
  const lagMs = source === "payments" ? payments.get(provider)?.lists?.lagMs : suppliers.get(provider)?.visibilityMs;
  return lagMs ?? UNKNOWN_LAG_MS;
}

/**
 * Compares the last `days` with the provider's own list or, for an upcoming run, every stay that is still to come. Runs
 * for one provider take turns, across processes, so that no list is read twice at once.
 */
export async function compareWithList(
  context: RunContext,
  run: ReconciliationRun,
  days: number,
  watcher: Watcher = {},
): Promise<void> {
  const { db, engine } = context;
  const { provider } = run;
  const source = run.source as ListSource["source"];
  const tolerance = source === "bookings" ? await loadTolerance(db, provider) : "0";
  // Nothing counts as missing on the period's first day, so that day is added to those asked for.
  const recent: Period = { from: dateAt(engine.now() - days * DAY_MS), to: dateAt(engine.now()), by: "booked" };
  const period = run.upcoming ? await upcomingPeriod(context, provider) : recent;
  const lagMs = lagOf(engine.providers, { provider, source });
  const session = await Session.open(db);
  const reader = new LineReader(engine.traffic, provider);
  const turn = async (signal: AbortSignal): Promise<void> => {
    const lock = sql`SELECT WHERE pg_try_advisory_lock(hashtext(${`list ${source} ${provider}`}))`;
    while (!signal.aborted && (await session.query(lock)).length === 0) await pause(TRY_TURN_EVERY_MS, signal);
  };
  const read = (how: Pick<Reading, "lagMs" | "lines" | "stragglers" | "caveat">): Promise<void> =>
    carryOut(context, session, run, { ...how, period, tolerance, turn, gap: () => reader.gap }, watcher);
  if (source === "payments") {
    const disputes = new DisputeList(context, provider, reader);
    await read({
      lagMs,
      lines: (signal) => paymentLines(context, provider, reader, disputes, period, signal),
      caveat: () => disputes.caveat,
    });
    return disputes.tellOrders();
  }

  const bookings = new BookingList(context, provider, reader, period);
  await read({
    lagMs,
    lines: (signal) => bookings.lines(signal),
    stragglers: (startedAt, signal) => bookings.moved(session, new Date(startedAt.getTime() - lagMs), signal),
  });
  await bookings.tellOfCancelledRooms();
}
